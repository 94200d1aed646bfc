//! Encrypted key files.

use cutcard_rpc::evm::{Cost, KeystoreError, Wallet};
use rand::SeedableRng;
use rand::rngs::StdRng;
use serde_json::{Value, json};

/// Made with Node's `crypto` and viem, for the password `pässword`.
fn build_external_keystores() -> [Value; 2] {
    let salt = "01".repeat(32);
    let file = |kdf, params, ciphertext, mac| {
        json!({ "version": 3, "Crypto": {
            "cipher": "aes-128-ctr", "cipherparams": { "iv": "ff".repeat(16) },
            "kdf": kdf, "kdfparams": params, "ciphertext": ciphertext, "mac": mac,
        }})
    };
    [
        file(
            "scrypt",
            json!({ "dklen": 32, "n": 16, "r": 8, "p": 2, "salt": salt }),
            "9f551dd49e35d644e78f10d15c8e3690cce5f697c3245019bbd273f630e3aad0",
            "df15d3b162263dbf6edeb8fe41d04726198ce25cee7cb0e1e9108937d32dfcff",
        ),
        file(
            "pbkdf2",
            json!({ "dklen": 32, "c": 100, "prf": "hmac-sha256", "salt": salt }),
            "06053bb2434a436050ec236c735aa6054bdcc7a53403ff009a50172e8bae5d58",
            "de1eb525bc46049be566d3c398925fb3aada455ec5251b5b845184678f58115e",
        ),
    ]
}

fn open_keystore(file: &Value, password: &str) -> Result<String, KeystoreError> {
    Ok(Wallet::from_keystore(file.to_string().as_bytes(), password.as_bytes())?
        .address()
        .to_string())
}

#[test]
fn external_keystores_require_password() {
    for file in build_external_keystores() {
        assert_eq!(
            open_keystore(&file, "pässword").unwrap(),
            "0x4a62316623ad457F02cDC5D997deD67a383EC569"
        );
        assert_eq!(open_keystore(&file, "password"), Err(KeystoreError::Password));
    }
}

#[test]
fn new_keystore_round_trips() {
    let mut rng = StdRng::seed_from_u64(1);
    let wallet = Wallet::generate(&mut rng);
    let file = serde_json::from_str(&wallet.to_keystore(b"secret", Cost::Test, &mut rng)).unwrap();
    assert_eq!(open_keystore(&file, "secret").unwrap(), wallet.address().to_string());
}

#[test]
fn rejects_costly_or_malformed_keystore() {
    for (kdf, field, value) in
        [(0, "n", 1 << 30), (0, "n", 15), (0, "r", 0), (0, "p", u32::MAX), (1, "c", u32::MAX)]
    {
        let mut file = build_external_keystores()[kdf].clone();
        file["Crypto"]["kdfparams"][field] = json!(value);
        assert_eq!(open_keystore(&file, "pässword"), Err(KeystoreError::Cost), "{field}");
    }
    assert_eq!(open_keystore(&json!("07".repeat(32)), ""), Err(KeystoreError::Format));
}
