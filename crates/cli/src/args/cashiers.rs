//! The options with which a new table names its cashiers and its escrow.

use anyhow::Context;
use cutcard_chains::escrow::CONTRACT;
use cutcard_client::{HostUrl, cashiers};
use cutcard_protocol::VERSION;
use cutcard_protocol::funding::{
    Address, CashierMember, Cashiers, ChainInfo, EscrowSettings, Rake,
};
use cutcard_rules::MAX_CHIPS;

const DAY: u32 = 24 * 60 * 60;

#[derive(clap::Args)]
#[command(next_help_heading = "Outside cashiers")]
pub struct CashierArgs {
    /// A cashier that holds the stakes and witnesses timeouts; may be repeated
    #[arg(long = "cashier", value_name = "URL")]
    cashiers: Vec<HostUrl>,
    /// How many of them must sign; 3 of 4 is recommended [default: more than two thirds]
    #[arg(long, value_name = "M", requires = "cashiers")]
    quorum: Option<u8>,
    /// Seconds that the host must be silent before they close the table at a player's request
    #[arg(long, value_name = "S", default_value_t = 300, requires = "cashiers")]
    silence: u32,
    /// Seconds that they then wait for longer ledgers
    #[arg(long, value_name = "S", default_value_t = 120, requires = "cashiers")]
    window: u32,
    #[command(flatten)]
    escrow: EscrowArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Stakes in an escrow, on the cashiers' chain")]
struct EscrowArgs {
    /// Play for money: what a chip is worth, in wei or in the token's smallest units
    #[arg(long, value_name = "UNITS", requires = "cashiers")]
    chip_size: Option<u128>,
    /// An ERC-20 token [default: the chain's own coin]
    #[arg(long, value_name = "ADDRESS", requires = "chip_size")]
    token: Option<Address>,
    /// Confirmations that a deposit needs before it buys chips
    #[arg(long, value_name = "N", default_value_t = 64, requires = "chip_size")]
    depth: u32,
    /// Seconds without a checkpoint on the chain before anyone may start an exit
    #[arg(long, value_name = "S", default_value_t = DAY, requires = "chip_size")]
    exit_timeout: u32,
    /// Seconds in which a newer checkpoint cancels an exit
    #[arg(long, value_name = "S", default_value_t = 3 * DAY, requires = "chip_size")]
    exit_window: u32,
    /// Hundredths of a percent of each hand's net winnings that the house takes [default: none]
    #[arg(long, value_name = "N", requires_all = ["chip_size", "rake_to"])]
    rake: Option<u16>,
    /// The maximum rake in one hand [default: no limit]
    #[arg(long, value_name = "CHIPS", requires = "rake")]
    rake_cap: Option<u64>,
    /// Who is paid the rake, when the table closes
    #[arg(long, value_name = "ADDRESS", requires = "rake")]
    rake_to: Option<Address>,
}

impl EscrowArgs {
    fn build_settings(&self, chain_id: u64) -> Option<EscrowSettings> {
        let rake = self.rake.filter(|&rake| rake > 0).zip(self.rake_to);
        Some(EscrowSettings {
            chain_id,
            contract: Address(CONTRACT.address.into()),
            token: self.token.unwrap_or(Address::ZERO),
            chip_size: self.chip_size?,
            depth: self.depth,
            timeout: self.exit_timeout,
            window: self.exit_window,
            rake: rake.map(|(basis_points, to)| Rake {
                basis_points,
                cap: self.rake_cap.unwrap_or(MAX_CHIPS),
                to,
            }),
        })
    }
}

impl CashierArgs {
    /// Fetches each cashier's identity and chain. Returns `None` if no cashier is named.
    pub async fn fetch_cashiers(&self) -> anyhow::Result<Option<Cashiers>> {
        let mut members = Vec::new();
        let mut chain_id = None;
        for url in &self.cashiers {
            let info = cashiers::fetch_info(url).await?;
            anyhow::ensure!(
                info.version == VERSION,
                "the cashier at {url} uses format version {}",
                info.version
            );
            let format_no_chain_error = || {
                format!("the cashier at {url} holds only play chips: it needs --keystore and --rpc")
            };
            let chain = self
                .escrow
                .chip_size
                .map(|_| info.chain.with_context(format_no_chain_error))
                .transpose()?;
            if let Some(ChainInfo { id, .. }) = chain {
                anyhow::ensure!(
                    *chain_id.get_or_insert(id) == id,
                    "the cashiers are on different chains"
                );
            }
            members.push(CashierMember {
                id: info.id,
                url: url.to_string(),
                address: chain.map(|chain| chain.address),
            });
        }
        Ok((!members.is_empty()).then(|| Cashiers {
            quorum: self.quorum.unwrap_or_else(|| Cashiers::compute_default_quorum(members.len())),
            members,
            silence: 1000 * u64::from(self.silence),
            window: 1000 * u64::from(self.window),
            escrow: chain_id.and_then(|chain_id| self.escrow.build_settings(chain_id)),
        }))
    }
}
