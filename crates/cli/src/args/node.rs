//! The options that name an EVM node, and the account that signs.

use std::path::PathBuf;

use anyhow::Context;
use cutcard_rpc::evm::{Chain, Wallet};

use crate::args::keystore;

#[derive(clap::Args)]
pub struct NodeArgs {
    /// URL of the EVM node. Other users of this machine can see arguments, so pass a URL with an
    /// API key in the environment variable
    #[arg(
        long,
        help_heading = "The chain",
        value_name = "URL",
        env = "CUTCARD_RPC",
        hide_env_values = true
    )]
    rpc: Option<String>,
    /// The encrypted keystore of the account that signs; its password is in
    /// CUTCARD_KEYSTORE_PASSWORD
    #[arg(long, help_heading = "The chain", value_name = "FILE", env = "CUTCARD_KEYSTORE")]
    keystore: Option<PathBuf>,
    /// Read the keystore's password from the first line of this file
    #[arg(long, help_heading = "The chain", value_name = "FILE")]
    password_file: Option<PathBuf>,
}

impl NodeArgs {
    pub fn has_account(&self) -> bool {
        self.keystore.is_some()
    }

    pub async fn connect_chain(&self) -> anyhow::Result<Chain> {
        let rpc = self.rpc.as_ref().context("name an EVM node with --rpc or CUTCARD_RPC")?;
        Ok(Chain::connect(rpc.parse().context("--rpc")?).await?)
    }

    pub fn load_wallet(&self) -> anyhow::Result<Wallet> {
        let path = self
            .keystore
            .as_ref()
            .context("name your keystore with --keystore; `cutcard escrow key` makes one")?;
        keystore::load_wallet(path, self.password_file.as_deref())
    }
}
