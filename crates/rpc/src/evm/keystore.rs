//! Encrypted key files in the Web3 Secret Storage format, version 3, as geth and `cast wallet`
//! write them.
//!
//! `alloy-signer-local` is not used: it does not bound the key derivation's cost, compares the MAC
//! in variable time, and reads and writes files itself, without private permissions or an atomic
//! rename.

use aes::Aes128;
use aes::cipher::{KeyIvInit, StreamCipher};
use alloy_primitives::{B128, B256, Bytes, Keccak256, hex};
use rand::{CryptoRng, RngExt};
use serde::Deserialize;
use serde_json::json;
use sha2::Sha256;
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use super::Wallet;

/// Maximum `n * r * p`: four times geth's default, which needs 1 GiB.
const MAX_SCRYPT_WORK: u128 = 4 * (8 << 18);
const MAX_PBKDF2_ROUNDS: u32 = 10_000_000;

/// The scrypt cost of a new keystore.
#[derive(Clone, Copy, Debug, Default)]
pub enum Cost {
    /// geth's default: 256 MiB and about a second.
    #[default]
    Standard,
    /// A negligible cost, for tests.
    Test,
}

/// Why a keystore does not open.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum KeystoreError {
    /// The file has another format. Its contents are not quoted, because they may be an unencrypted
    /// key.
    #[error("the file is not a version 3 keystore with AES-128-CTR and scrypt or PBKDF2-SHA256")]
    Format,
    /// The key derivation parameters are out of range.
    #[error(
        "the keystore's key derivation is faulty, or asks for far more memory or time than \
        wallets do"
    )]
    Cost,
    /// The MAC does not match.
    #[error("the password is wrong, or the keystore is damaged")]
    Password,
}

#[derive(Deserialize)]
struct File {
    version: u8,
    #[serde(alias = "Crypto")]
    crypto: Crypto,
}

#[derive(Deserialize)]
struct Crypto {
    cipher: String,
    cipherparams: CipherParams,
    ciphertext: B256,
    mac: B256,
    #[serde(flatten)]
    kdf: Kdf,
}

#[derive(Deserialize)]
struct CipherParams {
    iv: B128,
}

/// `dklen` is left out: only the first 32 bytes are used, and they do not depend on it.
#[derive(Deserialize)]
#[serde(tag = "kdf", content = "kdfparams", rename_all = "lowercase")]
enum Kdf {
    Scrypt { n: u32, r: u32, p: u32, salt: Bytes },
    Pbkdf2 { c: u32, prf: String, salt: Bytes },
}

impl Kdf {
    fn derive_key(&self, password: &[u8]) -> Result<Zeroizing<[u8; 32]>, KeystoreError> {
        let mut key = Zeroizing::new([0; 32]);
        match *self {
            Self::Scrypt { n, r, p, ref salt } => {
                let work = u128::from(n) * u128::from(r) * u128::from(p);
                if n < 2 || !n.is_power_of_two() || work > MAX_SCRYPT_WORK {
                    return Err(KeystoreError::Cost);
                }
                let params =
                    scrypt::Params::new(n.ilog2() as u8, r, p).map_err(|_| KeystoreError::Cost)?;
                scrypt::scrypt(password, salt, &params, &mut *key)
                    .expect("32 bytes is a valid length");
            }
            Self::Pbkdf2 { ref prf, .. } if prf != "hmac-sha256" => {
                return Err(KeystoreError::Format);
            }
            Self::Pbkdf2 { c: c @ 1..=MAX_PBKDF2_ROUNDS, ref salt, .. } => {
                pbkdf2::pbkdf2_hmac::<Sha256>(password, salt, c, &mut *key);
            }
            Self::Pbkdf2 { .. } => return Err(KeystoreError::Cost),
        }
        Ok(key)
    }
}

/// Encrypts or decrypts, with the first half of the derived key.
fn apply_cipher(key: &[u8; 32], iv: B128, text: &mut [u8]) {
    ctr::Ctr128BE::<Aes128>::new_from_slices(&key[..16], &iv.0)
        .expect("both are 16 bytes")
        .apply_keystream(text);
}

fn compute_mac(key: &[u8; 32], ciphertext: &[u8]) -> B256 {
    let mut hash = Keccak256::new();
    hash.update(&key[16..]);
    hash.update(ciphertext);
    hash.finalize()
}

impl Wallet {
    /// Decrypts the keystore `json` with `password`. This takes about a second, so an async caller
    /// must use `spawn_blocking`.
    pub fn from_keystore(json: &[u8], password: &[u8]) -> Result<Self, KeystoreError> {
        let File { version, crypto } =
            serde_json::from_slice(json).map_err(|_| KeystoreError::Format)?;
        if version != 3 || crypto.cipher != "aes-128-ctr" {
            return Err(KeystoreError::Format);
        }
        let key = crypto.kdf.derive_key(password)?;
        if !bool::from(compute_mac(&key, &crypto.ciphertext.0).0.ct_eq(&crypto.mac.0)) {
            return Err(KeystoreError::Password);
        }
        let mut secret = Zeroizing::new(crypto.ciphertext.0);
        apply_cipher(&key, crypto.cipherparams.iv, &mut *secret);
        Self::from_secret(&secret).ok_or(KeystoreError::Format)
    }

    /// Encrypts this wallet's key with `password`, and returns the keystore's JSON.
    pub fn to_keystore(&self, password: &[u8], cost: Cost, rng: &mut impl CryptoRng) -> String {
        let n = match cost {
            Cost::Standard => 1 << 18,
            Cost::Test => 1 << 4,
        };
        let (salt, iv, id): ([u8; 32], [u8; 16], [u8; 16]) = rng.random();
        let key = Kdf::Scrypt { n, r: 8, p: 1, salt: salt.into() }
            .derive_key(password)
            .expect("the cost is in range");
        let mut ciphertext = self.key.to_bytes();
        apply_cipher(&key, iv.into(), &mut ciphertext);
        let id = hex::encode(id);
        // A version 4 UUID.
        let uuid =
            format!("{}-{}-4{}-8{}-{}", &id[..8], &id[8..12], &id[13..16], &id[17..20], &id[20..]);
        let file = json!({
            "version": 3,
            "id": uuid,
            "address": hex::encode(self.address()),
            "crypto": {
                "cipher": "aes-128-ctr",
                "cipherparams": { "iv": hex::encode(iv) },
                "ciphertext": hex::encode(ciphertext),
                "kdf": "scrypt",
                "kdfparams": { "dklen": 32, "n": n, "r": 8, "p": 1, "salt": hex::encode(salt) },
                "mac": hex::encode(compute_mac(&key, &ciphertext)),
            },
        });
        file.to_string()
    }
}
