//! A secp256k1 key that signs transactions and checkpoints.

use std::fmt;

use alloy_primitives::{Address, B256};
use cutcard_chains::escrow::{Checkpoint, Signature, derive_address};
use k256::ecdsa::SigningKey;
use rand::CryptoRng;
use tokio::sync::Mutex;
use zeroize::Zeroizing;

/// A secret key and its address. `Debug` prints only the address, and the key is zeroized on drop.
pub struct Wallet {
    pub(super) key: SigningKey,
    address: Address,
    /// Held from nonce selection until the receipt arrives.
    pub(super) send_lock: Mutex<()>,
}

impl Wallet {
    /// Returns the wallet of `secret`, or `None` if it is zero or not below the curve order.
    pub fn from_secret(secret: &[u8; 32]) -> Option<Self> {
        let key = SigningKey::from_slice(secret).ok()?;
        Some(Self { address: derive_address(key.verifying_key()), key, send_lock: Mutex::new(()) })
    }

    /// Generates a wallet with a random key.
    pub fn generate(rng: &mut impl CryptoRng) -> Self {
        let mut secret = Zeroizing::new([0; 32]);
        loop {
            rng.fill_bytes(&mut *secret);
            if let Some(wallet) = Self::from_secret(&secret) {
                return wallet;
            }
        }
    }

    /// Returns the address derived from the public key.
    pub fn address(&self) -> Address {
        self.address
    }

    /// Signs `checkpoint` as a cashier. The signature is deterministic.
    pub fn sign_checkpoint(&self, chain_id: u64, checkpoint: &Checkpoint) -> Signature {
        self.sign_digest(checkpoint.compute_digest(chain_id)).as_bytes().into()
    }

    pub(super) fn sign_digest(&self, digest: B256) -> alloy_primitives::Signature {
        let (signature, recovery) = self.key.sign_prehash_recoverable(digest.as_slice());
        alloy_primitives::Signature::from_bytes_and_parity(
            &signature.to_bytes(),
            recovery.is_y_odd(),
        )
    }
}

impl fmt::Debug for Wallet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Wallet").field(&self.address).finish()
    }
}
