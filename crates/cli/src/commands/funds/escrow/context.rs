//! The flags that select a player's account, and the state that they resolve to.

use cutcard_chains::escrow::select_newest_certificate;
use cutcard_client::{Home, Link, cashiers};
use cutcard_protocol::funding::{Address, Certificate};
use cutcard_protocol::{Identity, VerifiedTableConfig};
use cutcard_rpc::evm::{Escrow, VaultSession, Wallet};
use tokio::task::JoinSet;

use crate::GlobalArgs;
use crate::args::claim::ClaimArgs;
use crate::args::node::NodeArgs;
use crate::runtime::block_on;

#[derive(clap::Args)]
pub struct AccountArgs {
    #[command(flatten)]
    claim: ClaimArgs,
    /// The account's payout address [default: the one of your first deposit, or else the
    /// keystore's]
    #[arg(long, value_name = "ADDRESS")]
    payout: Option<Address>,
    #[command(flatten)]
    pub node: NodeArgs,
}

/// A player, and a vault that has been verified against its table's configuration.
pub struct EscrowContext {
    pub home: Home,
    pub link: Link,
    pub identity: Identity,
    pub config: VerifiedTableConfig,
    pub session: VaultSession,
    /// The payout address from `--payout`, the newest certificate or a stored deposit, in that
    /// order of precedence.
    pub payout: Option<Address>,
}

impl AccountArgs {
    /// Resolves the flags, and runs `command` on the async runtime.
    pub fn with_escrow_context(
        &self,
        global: &GlobalArgs,
        command: impl AsyncFnOnce(EscrowContext) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let home = global.resolve_home()?;
        let identity = self.claim.load_identity(&home)?;
        let evidence = self.claim.load_evidence(&home)?;
        let config = evidence.config;
        let link = self.claim.link.clone();
        let stored = home.load_escrow_account(link.table, identity.id())?;
        block_on(async {
            let escrow = Escrow::from_config(self.node.connect_chain().await?, &config).await?;
            let certificate = fetch_newest_certificate(&config, evidence.certificate).await;
            let session = VaultSession::open(escrow, certificate).await?;
            let certified = session.get_view().find_certified_account(identity.id());
            let payout =
                self.payout.or(certified.map(|it| it.payout)).or(stored.map(|it| it.payout));
            command(EscrowContext { home, link, identity, config, session, payout }).await
        })
    }
}

impl EscrowContext {
    /// Returns the known payout address, or else the address of `wallet`.
    pub fn resolve_payout(&self, wallet: &Wallet) -> Address {
        self.payout.unwrap_or(Address(wallet.address().into()))
    }

    /// Fetches the newest certificate and the vault's status again.
    pub async fn refresh_session(&mut self) -> anyhow::Result<()> {
        let current = self.session.certificate.take();
        self.session.certificate = fetch_newest_certificate(&self.config, current).await;
        Ok(self.session.refresh_status().await?)
    }

    pub fn format_stage(&self) -> String {
        let status = &self.session.status;
        status.stage.format_description(status.block.timestamp)
    }
}

/// Returns the newest of `current` and the certificates of the cashiers that respond.
async fn fetch_newest_certificate(
    config: &VerifiedTableConfig,
    current: Option<Certificate>,
) -> Option<Certificate> {
    let members = config.get_cashiers().into_iter().flat_map(|cashiers| cashiers.members.clone());
    let requests = members.map(|cashier| {
        let config = config.clone();
        async move { cashiers::fetch_certificate(&cashier, &config).await.ok().flatten() }
    });
    let responses = requests.collect::<JoinSet<_>>().join_all().await;
    select_newest_certificate(responses.into_iter().flatten().chain(current))
}
