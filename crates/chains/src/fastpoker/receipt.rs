//! JPV1 jackpot receipts.

use base64::prelude::{BASE64_STANDARD, Engine};
use borsh::{BorshDeserialize, BorshSerialize};

use super::Severity::Warning;
use super::{Address, Finding, Hash, encode};

const HEADER: [u8; 5] = *b"JPV1\x01";

/// A memo that records a jackpot hit.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Receipt {
    /// Address of the table.
    pub table: Address,
    /// The hand's number.
    pub hand: u64,
    /// The seats in play, a bit each.
    pub active: u16,
    /// The seats that opted in to the Mini.
    pub mini_opt_in: u16,
    /// 1 if the Mini ("Lucky") hit.
    pub mini_hit: u8,
    /// What the Mini paid, in lamports.
    pub mini_total: u64,
    /// What it paid each seat.
    pub mini_per_seat: u64,
    /// 1 if the Grand ("Royal") hit.
    pub grand_hit: u8,
    /// The Grand's pool, in millionths of $FP.
    pub grand_amount: u64,
    /// The increase of the Grand's accumulator.
    pub grand_increase: u128,
    /// The hit's number, from 1.
    pub sequence: u64,
    /// The rolling hash that the hand settled with.
    pub rolling_hash: Hash,
}

impl Receipt {
    /// Prefix of every receipt memo.
    pub const PREFIX: &str = "JPV1B64:";

    /// Decodes the instruction data `memo`.
    pub fn decode(memo: &[u8]) -> Result<Self, Finding> {
        let bytes = memo
            .strip_prefix(Self::PREFIX.as_bytes())
            .and_then(|text| BASE64_STANDARD.decode(text).ok());
        bytes.and_then(|bytes| borsh::from_slice(bytes.strip_prefix(&HEADER)?).ok()).ok_or_else(
            || {
                Warning.build_finding(
                    "malformed_receipt",
                    "a jackpot memo is ignored: it is not 131 bytes of JPV1, version 1",
                )
            },
        )
    }

    /// Encodes the receipt as memo text.
    pub fn encode(&self) -> String {
        format!("{}{}", Self::PREFIX, BASE64_STANDARD.encode(encode(&(HEADER, self))))
    }
}
