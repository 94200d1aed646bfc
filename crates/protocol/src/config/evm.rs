//! Recovers the signer of an EVM signature, as the escrow contract does.
//!
//! Without this check, one cashier could invalidate every quorum with a signature that only the
//! contract rejects.

use k256::ecdsa::{RecoveryId, Signature, VerifyingKey};
use k256::elliptic_curve::scalar::IsHigh;
use serde::Serialize;

pub use crate::primitives::Address;

/// An ECDSA signature in the EVM's layout: `r`, low `s`, and a recovery byte of 27 or 28.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(type = "string"))]
pub struct EvmSignature(#[serde(with = "hex")] pub [u8; 65]);

/// Recovers the address that signed `digest`, if the contract accepts the signature's form.
pub fn recover_address(digest: [u8; 32], EvmSignature(bytes): &EvmSignature) -> Option<Address> {
    let parity = bytes[64].checked_sub(27).filter(|parity| *parity <= 1)?;
    let signature = Signature::from_slice(&bytes[..64])
        .ok()
        .filter(|signature| !bool::from(signature.s().is_high()))?;
    let key =
        VerifyingKey::recover_from_prehash(&digest, &signature, RecoveryId::from_byte(parity)?)
            .ok()?;
    Some(Address::from_public_key(&key))
}
