//! The accounts that an audit reads: SlimBuffer, HandReportBuffer and SngDuelState.

use base64::prelude::{BASE64_STANDARD, Engine};
use borsh::{BorshDeserialize, BorshSerialize};

use super::Severity::{Invalid, Warning};
use super::{Address, DELEGATION_PROGRAM, Finding, Hash, SEATS, encode};

/// The result of `getAccountInfo` with the encoding `base64`.
#[derive(Debug, serde::Deserialize)]
pub struct AccountInfo {
    /// `deserialize_with` makes the field required: a reply without it does not show that the
    /// account is absent.
    #[serde(deserialize_with = "serde::Deserialize::deserialize")]
    value: Option<Account>,
}

#[derive(Debug, serde::Deserialize)]
struct Account {
    owner: String,
    #[serde(deserialize_with = "read_base64")]
    data: Vec<u8>,
}

fn read_base64<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
    match <[String; 2] as serde::Deserialize>::deserialize(deserializer)? {
        [data, encoding] if encoding == "base64" => {
            BASE64_STANDARD.decode(data).map_err(serde::de::Error::custom)
        }
        _ => Err(serde::de::Error::custom("the account's encoding is not base64")),
    }
}

impl AccountInfo {
    /// Returns the account's data if `program` wrote it. Anyone can fund a closed address, which
    /// creates an empty account.
    pub fn into_data(self, program: Address) -> Option<Vec<u8>> {
        let owned = |account: &Account| {
            account.owner == DELEGATION_PROGRAM || account.owner == program.to_string()
        };
        self.value.filter(owned).map(|account| account.data).filter(|data| !data.is_empty())
    }
}

/// The raw data of a table's accounts, each `None` if it was not found.
#[derive(Clone, Debug, Default)]
pub struct Accounts {
    /// A [`SlimBuffer`].
    pub slim_buffer: Option<Vec<u8>>,
    /// A [`DuelState`].
    pub duel_state: Option<Vec<u8>>,
    /// A [`ReportBuffer`].
    pub report_buffer: Option<Vec<u8>>,
}

/// Reads an account that starts with Anchor's discriminator, the start of `sha256("account:" ‖
/// name)`.
fn decode_anchor<T: BorshDeserialize>(
    name: &str,
    discriminator: [u8; 8],
    data: &[u8],
) -> Result<T, Finding> {
    match borsh::from_slice::<([u8; 8], T)>(data) {
        Ok((found, account)) if found == discriminator => Ok(account),
        Ok(_) => Err(Invalid.build_finding(
            "discriminator",
            format!("the account does not start as a {name} does"),
        )),
        Err(_) => Err(Invalid
            .build_finding("length", format!("an account of {} bytes is no {name}", data.len()))),
    }
}

/// The head of a table's rolling hash chain. Its copy on Solana may lag behind the reports, or be
/// deleted.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct SlimBuffer {
    /// Address of the table.
    pub table: Address,
    /// The bump of the account's address.
    pub bump: u8,
    /// The last settled hand.
    pub hand: u64,
    /// That hand's rolling hash.
    pub rolling_hash: Hash,
}

impl SlimBuffer {
    const DISCRIMINATOR: [u8; 8] = 0xa1a8_c54a_225a_5c11_u64.to_be_bytes();

    /// Reads the account's 81 bytes.
    pub fn decode(data: &[u8]) -> Result<Self, Finding> {
        decode_anchor("SlimBuffer", Self::DISCRIMINATOR, data)
    }

    /// Encodes the account's data.
    pub fn encode(&self) -> Vec<u8> {
        encode(&(Self::DISCRIMINATOR, self))
    }
}

/// The report that the rollup is writing. It is pending, never final, even when it says
/// `finalized`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReportBuffer {
    /// 1 once the hand is over and awaits its copy to Solana.
    pub finalized: u8,
    /// The bytes at offsets 1 and 3, whose meaning is unknown.
    pub unknown: [u8; 2],
    /// Maximum payload size, in bytes.
    pub capacity: u32,
    /// The hand's number.
    pub hand: u64,
    /// Address of the table.
    pub table: Address,
    /// The events so far.
    pub payload: Vec<u8>,
    /// The unused bytes after `payload`.
    pub spare: Vec<u8>,
}

impl ReportBuffer {
    /// Reads the account, which has no discriminator.
    pub fn decode(mut data: &[u8]) -> Result<Self, Finding> {
        let build_length_finding =
            |_| Invalid.build_finding("length", "the HandReportBuffer is shorter than its header");
        let ([version, first, finalized, second], capacity, cursor, hand, table) =
            <([u8; 4], u32, u32, u64, Address)>::deserialize(&mut data)
                .map_err(build_length_finding)?;
        if version != 1 {
            return Err(Invalid.build_finding(
                "version",
                format!("the HandReportBuffer has version {version}, not 1"),
            ));
        }
        let (payload, spare) = data
            .split_at_checked(cursor as usize)
            .filter(|_| cursor <= capacity)
            .ok_or_else(|| {
                Invalid.build_finding(
                    "cursor",
                    format!("the HandReportBuffer's cursor, {cursor}, lies past its end"),
                )
            })?;
        Ok(Self {
            finalized,
            unknown: [first, second],
            capacity,
            hand,
            table,
            payload: payload.into(),
            spare: spare.into(),
        })
    }

    /// Encodes the account's data.
    pub fn encode(&self) -> Vec<u8> {
        let flags = [1, self.unknown[0], self.finalized, self.unknown[1]];
        let header =
            encode(&(flags, self.capacity, self.payload.len() as u32, self.hand, self.table));
        [&header[..], &self.payload, &self.spare].concat()
    }
}

/// A sit-and-go's bounty points, and its current duel.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct DuelState {
    /// Address of the table.
    pub table: Address,
    /// The layout's version.
    pub version: u8,
    /// The bump of the account's address.
    pub bump: u8,
    /// Number of seats at the table.
    pub seats: u8,
    /// 1 once the prizes are paid.
    pub paid: u8,
    /// The last blind level.
    pub final_level: u8,
    /// The last hand whose knockouts are credited.
    pub credited_hand: u64,
    /// The last hand accounted for.
    pub accounted_hand: u64,
    /// Each seat's points, in [`Self::POINT`]s.
    pub points: [u64; SEATS],
    /// Each seat's weight in the $FP prize.
    pub weights: [u64; SEATS],
    /// Unused.
    pub unused: [u64; SEATS],
    /// The blind level at which each seat was eliminated.
    pub bust_levels: [u8; SEATS],
    /// How often each seat asked for new cards.
    pub fold_counts: [u16; SEATS],
    /// The level of the last duel.
    pub last_duel_level: u8,
    /// 1 during a duel.
    pub active: u8,
    /// Round of the current duel.
    pub round: u8,
    /// The two seats in the current duel.
    pub duel_seats: [u8; 2],
    /// Each seat's choice, as in [`Duel::choices`](super::Duel::choices).
    pub choices: [u8; 2],
    /// The hand at which the current duel started.
    pub start_hand: u64,
    /// Entropy of the current duel.
    pub entropy: Hash,
    /// Deadline of the current duel, in Unix seconds.
    pub deadline: i64,
    /// 1 once each entrant has a point.
    pub seeded: u8,
    /// The rules in force.
    pub ruleset: u8,
    /// How many entrants got a point.
    pub seeded_count: u8,
    /// Undocumented bytes, preserved for re-encoding.
    pub gap: [u8; 5],
    /// When play paused for the duel.
    pub pause_start: i64,
    /// Undocumented bytes, preserved for re-encoding.
    pub tail: [u8; 40],
}

impl DuelState {
    const DISCRIMINATOR: [u8; 8] = 0xbb69_d75c_6a7f_d3b8_u64.to_be_bytes();
    /// The units in one point.
    pub const POINT: u64 = 1_000_000;

    /// Reads the account's 415 bytes.
    pub fn decode(data: &[u8]) -> Result<Self, Finding> {
        decode_anchor("SngDuelState", Self::DISCRIMINATOR, data)
    }

    /// Encodes the account's data.
    pub fn encode(&self) -> Vec<u8> {
        encode(&(Self::DISCRIMINATOR, self))
    }

    /// Checks that points are conserved: they total one for each of the six or nine entrants.
    pub fn check_points(&self) -> Option<Finding> {
        let total: u128 = self.points.iter().map(|&units| u128::from(units)).sum();
        let count = self.seeded_count;
        let due = u128::from(self.seeded_count) * u128::from(Self::POINT);
        if self.seeded == 0 {
            (total != 0).then(|| {
                Warning.build_finding(
                    "points_sum",
                    "seats hold bounty points, but none were handed out",
                )
            })
        } else if total != due {
            let message = format!(
                "the bounty points total {total} units, but {count} entrants brought {due}"
            );
            Some(Invalid.build_finding("points_sum", message))
        } else {
            let message = format!(
                "the table has {count} bounty points, and fast.poker documents only 6 or 9"
            );
            (count != 6 && count != 9).then(|| Warning.build_finding("points_sum", message))
        }
    }
}
