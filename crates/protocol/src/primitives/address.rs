//! EVM addresses.

use std::{fmt, str::FromStr};

use borsh::{BorshDeserialize, BorshSerialize};
use k256::ecdsa::VerifyingKey;
use serde::{Deserialize, Serialize};
use sha3::{Digest, Keccak256};

/// An EVM address, written as `0x` and 40 hex digits.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    BorshSerialize,
    BorshDeserialize,
    Serialize,
    Deserialize,
)]
#[serde(try_from = "String", into = "String")]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(type = "string"))]
pub struct Address(pub [u8; 20]);

impl Address {
    /// The zero address, which as a token denotes the chain's native coin.
    pub const ZERO: Self = Self([0; 20]);

    /// Derives the address of `key`.
    pub fn from_public_key(key: &VerifyingKey) -> Self {
        let hash = compute_keccak(&key.to_sec1_point(false).as_bytes()[1..]);
        Self(hash[12..].try_into().expect("20 bytes are left"))
    }

    pub(crate) fn to_abi_word(self) -> [u8; 32] {
        let mut word = [0; 32];
        word[12..].copy_from_slice(&self.0);
        word
    }
}

impl fmt::Display for Address {
    /// Writes the address with its EIP-55 mixed-case checksum.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = hex::encode(self.0);
        let checksum = hex::encode(compute_keccak(&digits));
        let apply_case = |(digit, nibble): (char, char)| {
            if nibble >= '8' { digit.to_ascii_uppercase() } else { digit }
        };
        write!(f, "0x{}", digits.chars().zip(checksum.chars()).map(apply_case).collect::<String>())
    }
}

impl FromStr for Address {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let syntax_error = "an address is 0x and 40 hex digits";
        let digits = text.trim().strip_prefix("0x").ok_or(syntax_error)?;
        let address = Self(hex::FromHex::from_hex(digits).map_err(|_| syntax_error)?);
        let is_single_case = digits == digits.to_lowercase() || digits == digits.to_uppercase();
        // An address in a single case has no checksum.
        if is_single_case || address.to_string()[2..] == *digits {
            Ok(address)
        } else {
            Err("the address has a typing error: its capitals do not match its checksum")
        }
    }
}

impl TryFrom<String> for Address {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Address> for String {
    fn from(address: Address) -> Self {
        address.to_string()
    }
}

pub(crate) fn compute_keccak(bytes: impl AsRef<[u8]>) -> [u8; 32] {
    Keccak256::digest(bytes).into()
}
