//! The arguments that name a player who claims money, and their copy of the ledger.

use std::path::PathBuf;

use cutcard_client::audit::Ledger;
use cutcard_client::disputes::Evidence;
use cutcard_client::{Home, Link};
use cutcard_protocol::{Identity, Name};

use crate::ledgers::print_findings;
use crate::runtime::block_on;

#[derive(clap::Args)]
pub struct ClaimArgs {
    /// The table's link
    pub link: Link,
    /// Act for the bot with this name in your home directory, not for yourself
    #[arg(long, value_name = "NAME")]
    bot: Option<Name>,
    /// Use this ledger file instead of your own copy
    #[arg(long, value_name = "FILE")]
    ledger: Option<PathBuf>,
}

impl ClaimArgs {
    pub fn load_identity(&self, home: &Home) -> anyhow::Result<Identity> {
        Ok(match &self.bot {
            Some(name) => home.load_first_bot_identity(name, self.link.table)?,
            None => home.load_identity()?,
        })
    }

    /// Audits `--ledger` or the player's own copy, and prints any findings.
    pub fn load_evidence(&self, home: &Home) -> anyhow::Result<Evidence> {
        let player = self.load_identity(home)?.id();
        let evidence = match &self.ledger {
            Some(path) => Evidence::from_ledger(self.link.table, Ledger::open_file(path)?)?,
            None => {
                block_on(async { Ok(Evidence::load_from_home(&self.link, home, player).await?) })?
            }
        };
        evidence.report.iter().for_each(print_findings);
        Ok(evidence)
    }
}
