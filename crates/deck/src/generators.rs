//! The card points and commitment bases. They are derived by hashing to the group, so no discrete
//! logarithm relation among them is known.

use std::sync::LazyLock;

use curve25519_dalek::RistrettoPoint;
use sha2::{Digest, Sha512};

use crate::CARDS;
use crate::point::Point;
use crate::transcript::encode_domain;

/// `M_0` to `M_51`.
pub(crate) static CARD_POINTS: LazyLock<Vec<Point>> = LazyLock::new(|| {
    (0..CARDS as u8).map(|card| Point::encode(hash_to_group("card", card))).collect()
});

/// `H`, then `G_1` to `G_52`.
pub(crate) static BASES: LazyLock<Vec<RistrettoPoint>> =
    LazyLock::new(|| (0..=CARDS as u8).map(|index| hash_to_group("base", index)).collect());

fn hash_to_group(label: &str, index: u8) -> RistrettoPoint {
    RistrettoPoint::from_hash(
        encode_domain(label).fold(Sha512::new(), Digest::chain_update).chain_update([index]),
    )
}
