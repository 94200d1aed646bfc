//! `cutcard play`: plays at a table in the terminal, or serves the web client locally.

use std::net::SocketAddr;
use std::process::ExitCode;

use cutcard_client::{Link, Session};
use cutcard_protocol::Name;
use cutcard_rules::Chips;

use crate::runtime::{block_on, listen_for_interrupt};
use crate::terminal::{HELP, JoinOptions, TerminalClient};
use crate::{GlobalArgs, output};

/// Play at a table in the terminal
#[derive(clap::Args)]
#[command(after_help = format!("{HELP}\n\nExample:\n  cutcard play \"$LINK\" --name Alice"))]
pub struct Args {
    /// The table's link
    link: Link,
    /// Your display name [default: the one from `cutcard id name`, or your last at this table]
    #[arg(long)]
    name: Option<Name>,
    /// The buy-in, in chips [default: the table's starting stack]
    #[arg(long, value_name = "N")]
    buy_in: Option<Chips>,
    /// The seat number, from 1 [default: the first free seat]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=9))]
    seat: Option<u8>,
    /// Watch without taking a seat
    #[arg(long)]
    watch: bool,
    /// Play in a browser, with the web client served by this program instead of the host
    #[arg(long, conflicts_with_all = ["name", "buy_in", "seat", "watch"])]
    web: bool,
    /// The local address of the web client. A browser stores one identity for each address, so
    /// reuse the same one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7354", requires = "web")]
    listen: SocketAddr,
}

pub fn run(args: Args, global: &GlobalArgs) -> anyhow::Result<ExitCode> {
    if args.web {
        return block_on(serve_web_client(&args.link, args.listen));
    }
    let home = global.resolve_home()?;
    let options = JoinOptions {
        name: args.name.or(home.load_name()?),
        buy_in: args.buy_in,
        seat_index: args.seat.map(|seat_number| seat_number - 1),
        is_observer: args.watch,
    };
    let identity = home.load_identity()?;
    block_on(async {
        let session = if args.watch {
            Session::new_observer(args.link, identity)
        } else {
            Session::play(args.link, identity, &home).await?.with_eager_verification()
        };
        TerminalClient::new(session, options).run_until_exit().await?;
        Ok(ExitCode::SUCCESS)
    })
}

async fn serve_web_client(link: &Link, address: SocketAddr) -> anyhow::Result<ExitCode> {
    let server = cutcard_host::LocalWebServer::bind(address).await?;
    let interrupt = listen_for_interrupt()?;
    let url = server.format_table_url(link)?;
    output::print_line(format_args!("Open this in a browser: {url}"))?;
    server.serve_until(interrupt).await?;
    Ok(ExitCode::SUCCESS)
}
