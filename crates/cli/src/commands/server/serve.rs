//! `cutcard serve`: runs a host.

use std::net::SocketAddr;
use std::process::ExitCode;

use cutcard_client::HostUrl;
use cutcard_host::{Config, Host, Limits, ServerLimits};

use super::store::StoreArgs;
use crate::args::anchoring::AnchorArgs;
use crate::runtime::listen_for_interrupt;
use crate::{GlobalArgs, log, output};

/// Host tables
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
        cutcard serve --lan\n  \
        cutcard serve --public-url https://cards.example")]
pub struct Args {
    /// The address and port to listen on [default: 127.0.0.1:7352, or with --lan 0.0.0.0:7352]
    #[arg(long, value_name = "ADDR")]
    listen: Option<SocketAddr>,
    /// Accept connections from the local network, and use this machine's address on it in links
    #[arg(long)]
    lan: bool,
    /// The address of your proxy or tunnel, for links
    #[arg(long, value_name = "URL")]
    public_url: Option<HostUrl>,
    /// Let anyone create tables, not only you
    #[arg(long)]
    open: bool,
    /// Run a directory in which anyone may advertise dealers, cashiers and tables
    #[arg(long)]
    directory: bool,
    #[command(flatten)]
    store: StoreArgs,
    /// The address at which the other hosts on the same PostgreSQL database reach this one
    /// [default: where it listens]
    #[arg(long, value_name = "URL", env = "CUTCARD_PEER_URL")]
    peer_url: Option<HostUrl>,
    #[command(flatten)]
    log: log::Args,
    #[command(flatten)]
    anchor: AnchorArgs,
    #[command(flatten)]
    limits: LimitArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Limits")]
struct LimitArgs {
    /// The maximum number of connections
    #[arg(long, value_name = "N", default_value_t = ServerLimits::default().connections)]
    max_connections: usize,
    /// The maximum number of connections from one public address
    #[arg(long, value_name = "N")]
    #[arg(default_value_t = ServerLimits::default().connections_per_address)]
    max_per_address: usize,
    /// The maximum number of open tables that were used in the last day. You are exempt
    #[arg(long, value_name = "N", default_value_t = Limits::default().max_tables)]
    max_tables: u32,
    /// The maximum size of a SQLite store, beyond which tables stop as on a full disk [default: no
    /// limit]
    #[arg(long, value_name = "MB", value_parser = clap::value_parser!(u32).range(1..))]
    max_store: Option<u32>,
}

pub fn run(args: Args, global: &GlobalArgs) -> anyhow::Result<ExitCode> {
    let anchoring = args.anchor.load_anchoring()?;
    let referee = anchoring.as_ref().map(|anchoring| anchoring.wallet.address());
    let config = Config {
        listen: args.listen,
        lan: args.lan,
        public_url: args.public_url,
        open: args.open,
        directory: args.directory,
        data_directory: args.store.get_data_directory(global)?,
        database: args.store.database,
        peer_url: args.peer_url,
        limits: Limits {
            server: ServerLimits {
                connections: args.limits.max_connections,
                connections_per_address: args.limits.max_per_address,
                ..ServerLimits::default()
            },
            max_tables: args.limits.max_tables,
            store_megabytes: args.limits.max_store,
        },
        anchoring,
        operator: global.resolve_home()?.load_identity()?.id(),
    };
    args.log.init_logging();
    // Cryptography runs on the host's compute pool. More I/O threads would only wake each other to
    // steal work.
    let thread_count =
        std::thread::available_parallelism().map_or(1, |core_count| core_count.get().div_ceil(2));
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(thread_count)
        .enable_all()
        .build()?;
    let result = runtime.block_on(async {
        let host = Host::bind(config).await?;
        let stop = listen_for_interrupt()?;
        output::print_line(format_args!("Cutcard is serving at {}", host.url()))?;
        // A log collector may also capture standard output, so the secret link is not printed.
        if args.log.is_collected() {
            output::print_line(format_args!(
                "For the link that opens tables: cutcard store operator-link {}",
                host.url()
            ))?;
        } else {
            output::print_line(format_args!(
                "Open tables in a browser (keep this link to yourself): {}",
                host.get_operator_link()
            ))?;
        }
        output::print_line(format_args!(
            "Or open one with: cutcard table new {}",
            host.local_url()
        ))?;
        if let Some(referee) = referee {
            output::print_line(format_args!("Anchoring as referee {referee}"))?;
        }
        host.serve_until(stop).await?;
        Ok(ExitCode::SUCCESS)
    });
    // Dropping the runtime would wait for blocking tasks.
    runtime.shutdown_background();
    result
}
