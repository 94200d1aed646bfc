//! The options with which a host anchors referee tables on an EVM chain.

use std::path::PathBuf;

use anyhow::Context;
use cutcard_host::AnchorConfig;

use crate::args::keystore;

#[derive(clap::Args)]
#[command(next_help_heading = "Anchoring referee tables")]
pub struct AnchorArgs {
    /// URL of the EVM node. Other users of this machine can see arguments, so pass a URL with an
    /// API key in the environment variable
    #[arg(long, value_name = "URL", env = "CUTCARD_ANCHOR_RPC", hide_env_values = true)]
    anchor_rpc: Option<String>,
    /// The encrypted keystore of the account that pays the gas; its password is in
    /// CUTCARD_KEYSTORE_PASSWORD
    #[arg(long, value_name = "FILE", requires = "anchor_rpc")]
    anchor_keystore: Option<PathBuf>,
    /// Read the keystore's password from the first line of this file
    #[arg(long, value_name = "FILE", requires = "anchor_keystore")]
    anchor_password_file: Option<PathBuf>,
}

impl AnchorArgs {
    /// Decrypts the keystore. Returns `None` without `--anchor-rpc`.
    pub fn load_anchoring(&self) -> anyhow::Result<Option<AnchorConfig>> {
        let Some(rpc) = &self.anchor_rpc else { return Ok(None) };
        let path = self
            .anchor_keystore
            .as_deref()
            .context("anchoring needs an account: give --anchor-keystore")?;
        let rpc = rpc.parse().context("--anchor-rpc")?;
        Ok(Some(AnchorConfig {
            rpc,
            wallet: keystore::load_wallet(path, self.anchor_password_file.as_deref())?,
        }))
    }
}
