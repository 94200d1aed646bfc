//! `cutcard escrow key`

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, ensure};
use cutcard_rpc::evm::{Cost, Wallet};
use zeroize::Zeroizing;

use crate::args::keystore;
use crate::output;

/// Create an encrypted keystore, and print its address
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cutcard escrow key wallet.json --password-file password.txt")]
pub struct Args {
    /// Path of the new keystore
    file: PathBuf,
    /// Read a private key of 64 hex digits from standard input, instead of generating one
    #[arg(long)]
    import: bool,
    /// Read the password from the first line of this file, instead of CUTCARD_KEYSTORE_PASSWORD
    #[arg(long, value_name = "FILE")]
    password_file: Option<PathBuf>,
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let password = keystore::read_password(args.password_file.as_deref())?;
    ensure!(!password.is_empty(), "the password is empty");
    let wallet = if args.import { import_wallet()? } else { Wallet::generate(&mut rand::rng()) };
    let text = wallet.to_keystore(password.as_bytes(), Cost::Standard, &mut rand::rng());
    let write = || {
        let mut file =
            tempfile::NamedTempFile::new_in(std::path::absolute(&args.file)?.with_file_name(""))?;
        file.write_all(text.as_bytes())?;
        file.as_file().sync_all()?;
        // Overwriting an existing keystore would lose its funds.
        file.persist_noclobber(&args.file).map_err(|failure| failure.error)
    };
    write().with_context(|| format!("cannot make {}", args.file.display()))?;
    Ok(output::print_line(wallet.address())?)
}

fn import_wallet() -> anyhow::Result<Wallet> {
    let mut line = Zeroizing::new(String::with_capacity(256));
    let mut secret = Zeroizing::new([0; 32]);
    std::io::stdin().read_line(&mut line)?;
    let digits = line.trim_start_matches('\u{feff}').trim().trim_start_matches("0x");
    let wallet =
        hex::decode_to_slice(digits, &mut *secret).ok().and_then(|()| Wallet::from_secret(&secret));
    wallet.context("standard input is not a private key of 64 hex digits")
}
