//! `cutcard cashier`: runs a cashier, or prints its accounts.

use std::net::SocketAddr;
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use cutcard_cashier::{CashierStore, ChainClient, Config, Service, Statement};
use cutcard_client::{HostUrl, directory};
use cutcard_platform::now_millis;
use cutcard_protocol::directory::{Advert, Offer};
use cutcard_protocol::{Identity, Millis, Name};

use crate::args::node::NodeArgs;
use crate::runtime::{block_on, listen_for_interrupt};
use crate::{GlobalArgs, log, output};

/// A cashier that has crashed stays listed for at most this long.
const ADVERTISEMENT_TTL: Millis = 60 * 60 * 1000;
const RENEWAL_INTERVAL: Duration = Duration::from_secs(10 * 60);
const PUBLISH_TIMEOUT: Duration = Duration::from_secs(5);

/// Be a cashier for other people's tables: check their ledgers, witness their timeouts and pay
/// their players
#[derive(clap::Args)]
#[command(
    args_conflicts_with_subcommands = true,
    after_help = "The cashier is its home's identity, and keeps its store there. That \
        identity cannot play at its tables. With --keystore and --rpc, it also \
        serves tables whose stakes are in an escrow.\n\nExamples:\n  \
        cutcard cashier --home ~/.cutcard-cashier --host https://cards.example\n  \
        cutcard cashier book --home ~/.cutcard-cashier"
)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// The address and port to listen on [default: 127.0.0.1:7353]
    #[arg(long, value_name = "ADDR")]
    listen: Option<SocketAddr>,
    /// Serve the tables of this host, as its links name it; may be repeated
    #[arg(long = "host", value_name = "HOST_URL")]
    hosts: Vec<HostUrl>,
    /// Serve anyone's table. The cashier then connects to any address that it is given
    #[arg(long)]
    open: bool,
    /// Advertise the cashier in this directory while it runs
    #[arg(long, value_name = "HOST_URL")]
    directory: Option<HostUrl>,
    /// The name in that advertisement [default: the one from `cutcard id name`, or "Cashier"]
    #[arg(long, requires = "directory")]
    name: Option<Name>,
    /// The address in that advertisement [default: where it listens]
    #[arg(long, value_name = "URL", requires = "directory")]
    public_url: Option<HostUrl>,
    #[command(flatten)]
    log: log::Args,
    #[command(flatten)]
    node: NodeArgs,
    /// The interval between reads of each table's vault, in milliseconds
    #[arg(long, help_heading = "The chain", value_name = "MS", default_value_t = 4000)]
    #[arg(value_parser = clap::value_parser!(u64).range(10..=600_000))]
    poll: u64,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Print what each player has paid in and been paid, table by table
    #[command(name = "book")]
    #[command(after_help = "Example:\n  cutcard cashier book --home ~/.cutcard-cashier --json")]
    Statements {
        /// Print a JSON array
        #[arg(long)]
        json: bool,
    },
}

pub fn run(args: Args, global: &GlobalArgs) -> anyhow::Result<ExitCode> {
    let home = global.resolve_home()?;
    if let Some(Command::Statements { json }) = args.command {
        print_statements(home.path(), json)?;
        return Ok(ExitCode::SUCCESS);
    }
    let name = args.name.or(home.load_name()?).map_or_else(|| "Cashier".parse(), Ok)?;
    let wallet = args.node.has_account().then(|| args.node.load_wallet()).transpose()?;
    let defaults = Config::new(home);
    let mut config = Config {
        listen: args.listen.unwrap_or(defaults.listen),
        hosts: args.hosts,
        open: args.open,
        ..defaults
    };
    args.log.init_logging();
    block_on(async {
        if let Some(wallet) = wallet {
            config.chain_client = Some(ChainClient {
                chain: args.node.connect_chain().await?,
                wallet: wallet.into(),
                poll_interval: Duration::from_millis(args.poll),
            });
        }
        let service = Service::bind(config).await?;
        let stop = listen_for_interrupt()?;
        let identity = service.get_identity().clone();
        let local_url = service.url().to_owned();
        let url = args.public_url.map_or(local_url.clone(), |url| url.to_string());
        let advertiser = args.directory.map(|directory| Advertiser {
            directory,
            identity: identity.clone(),
            name,
            url,
        });
        if let Some(advertiser) = &advertiser {
            advertiser.publish_advertisement(ADVERTISEMENT_TTL).await;
        }
        output::print_line(format_args!(
            "Cashier {} is serving at {local_url}",
            identity.id().format_short()
        ))?;
        let renew = async {
            loop {
                tokio::time::sleep(RENEWAL_INTERVAL).await;
                if let Some(advertiser) = &advertiser {
                    advertiser.publish_advertisement(ADVERTISEMENT_TTL).await;
                }
            }
        };
        tokio::select! {
            result = service.serve_until(stop) => result?,
            () = renew => {}
        }
        if let Some(advertiser) = &advertiser {
            advertiser.publish_advertisement(0).await;
        }
        Ok(ExitCode::SUCCESS)
    })
}

struct Advertiser {
    directory: HostUrl,
    identity: Identity,
    name: Name,
    url: String,
}

impl Advertiser {
    /// Publishes the advertisement, or withdraws it if `lifetime` is 0. A failure is only logged,
    /// because an unavailable directory must not stop a cashier that holds funds.
    async fn publish_advertisement(&self, lifetime: Millis) {
        let author = self.identity.id();
        let name = self.name.clone();
        let url = self.url.clone();
        let advertisement = Advert {
            author,
            offer: Offer::Cashier,
            name,
            url,
            issued: now_millis(),
            life: lifetime,
        }
        .sign(&self.identity);
        let result = tokio::time::timeout(
            PUBLISH_TIMEOUT,
            directory::publish_advertisement(&self.directory, &advertisement),
        )
        .await;
        let reason = match result {
            Ok(Ok(_)) => return,
            Ok(Err(error)) => error.to_string(),
            Err(_) => format!("no response within {PUBLISH_TIMEOUT:?}"),
        };
        tracing::warn!(directory = %self.directory, ?reason, "cannot publish the advertisement");
    }
}

fn print_statements(directory: &Path, as_json: bool) -> anyhow::Result<()> {
    let statements =
        block_on(async { Ok(CashierStore::open(directory).await?.list_statements().await?) })?;
    if as_json {
        output::print_json(&statements)?;
    } else if statements.is_empty() {
        eprintln!("Nobody has paid in yet.");
    } else {
        statements.iter().try_for_each(print_statement)?;
    }
    Ok(())
}

fn print_statement(statement: &Statement) -> std::io::Result<()> {
    let Statement { table, finished, held, accounts } = statement;
    output::print_line(format_args!(
        "Table {table}, {}",
        if *finished { "finished" } else { "open" }
    ))?;
    output::print_line(format_args!(
        "{:>10} {:>10} {:>10}  Account",
        "Paid in", "Paid out", "Net"
    ))?;
    for account in accounts {
        output::print_line(format_args!(
            "{:>10} {:>10} {:>+10}  {}",
            account.paid_in,
            account.paid_out,
            account.net,
            account.id.format_short()
        ))?;
    }
    output::print_line(format_args!("{:>10} {:>10} {held:>+10}  at the table\n", "", ""))
}
