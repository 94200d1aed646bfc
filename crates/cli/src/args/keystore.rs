//! Opening an EVM account's encrypted keystore, with a password that is never an argument.

use std::path::Path;

use anyhow::Context;
use cutcard_rpc::evm::Wallet;
use zeroize::Zeroizing;

fn read_secret_file(path: &Path) -> anyhow::Result<Zeroizing<String>> {
    std::fs::read_to_string(path)
        .map(Zeroizing::new)
        .with_context(|| format!("cannot read {}", path.display()))
}

/// Reads the password from the first line of `file`, or else from `CUTCARD_KEYSTORE_PASSWORD`.
pub fn read_password(file: Option<&Path>) -> anyhow::Result<Zeroizing<String>> {
    match file {
        Some(path) => Ok(Zeroizing::new(
            read_secret_file(path)?
                .trim_start_matches('\u{feff}')
                .lines()
                .next()
                .unwrap_or("")
                .into(),
        )),
        None => std::env::var("CUTCARD_KEYSTORE_PASSWORD").ok().map(Zeroizing::new).context(
            "the keystore needs a password: put it in CUTCARD_KEYSTORE_PASSWORD, or in a \
            password file",
        ),
    }
}

pub fn load_wallet(keystore: &Path, password_file: Option<&Path>) -> anyhow::Result<Wallet> {
    let password = read_password(password_file)?;
    let wallet = Wallet::from_keystore(read_secret_file(keystore)?.as_bytes(), password.as_bytes());
    wallet.with_context(|| format!("cannot open {}", keystore.display()))
}
