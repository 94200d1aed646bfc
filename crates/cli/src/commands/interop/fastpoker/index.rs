//! `cutcard fastpoker index`.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use cutcard_chains::fastpoker::{Address, Finding, compute_verdict};
use cutcard_indexer::{Crawler, Store, serve_index};
use tokio::net::TcpListener;

use super::CrawlArgs;
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// The tables to follow; with none, those that the index holds
    #[arg(value_name = "TABLE", requires = "rpc")]
    tables: Vec<String>,
    /// The Solana node to read; without one, the index is only served
    #[arg(long, value_name = "URL")]
    rpc: Option<String>,
    /// The index's SQLite file
    #[arg(long, value_name = "FILE", default_value = "fastpoker.sqlite")]
    database: PathBuf,
    /// Address of the HTTP server
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:3001")]
    listen: SocketAddr,
    /// Seconds between polls of the node
    #[arg(
        long,
        value_name = "S",
        default_value_t = 10,
        value_parser = clap::value_parser!(u32).range(1..)
    )]
    interval: u32,
    /// Fetch what is new and stop, with exit 3 if something could not be read
    #[arg(long, requires = "rpc", conflicts_with_all = ["listen", "interval"])]
    once: bool,
    #[command(flatten)]
    crawl: CrawlArgs,
}

pub async fn run(args: Args) -> Result<ExitCode> {
    let mut tables = args
        .tables
        .iter()
        .map(|text| super::parse_table_address(text))
        .collect::<Result<Vec<_>>>()?;
    let crawler = args.rpc.as_ref().map(|url| args.crawl.build_crawler(url)).transpose()?;
    let path = args.database.display();
    ensure!(
        !tables.is_empty() || args.database.exists(),
        "there is no index at {path} yet: name a table, and --rpc"
    );
    let store = Store::open(&args.database).await.with_context(|| format!("cannot open {path}"))?;
    if tables.is_empty() {
        tables = store.list_tables().await?;
    }
    let mut findings = Vec::new();
    if let Some(crawler) = crawler.as_ref().filter(|_| args.once) {
        for &table in &tables {
            let (transactions, new_findings) = update_index(crawler, &store, table).await?;
            output::print_line(format_args!("{table}: {transactions} new transactions"))?;
            new_findings.iter().try_for_each(|finding| {
                output::print_line(output::escape_controls(&finding.to_string()))
            })?;
            findings.extend(new_findings);
        }
    } else {
        let listener = TcpListener::bind(args.listen)
            .await
            .with_context(|| format!("cannot listen on {}", args.listen))?;
        output::print_line(format_args!("http://{}/", listener.local_addr()?))?;
        let polling = async {
            let Some(crawler) = &crawler else { return std::future::pending().await };
            poll_tables(crawler, &store, &tables, Duration::from_secs(args.interval.into())).await
        };
        tokio::select! {
            result = serve_index(listener, store.clone()) => result?,
            result = polling => result?,
            result = tokio::signal::ctrl_c() => result?,
        }
    }
    store.close().await;
    Ok(output::to_exit_code(compute_verdict(&findings)))
}

/// Crawls `table`, and returns the number of new transactions and the findings about unread data.
async fn update_index(
    crawler: &Crawler,
    store: &Store,
    table: Address,
) -> Result<(u64, Vec<Finding>)> {
    let bar = indicatif::ProgressBar::new_spinner();
    let mut crawled = crawler
        .crawl_table(store, table, None, &|count| bar.set_message(format!("{count} transactions")))
        .await?;
    bar.finish_and_clear();
    crawled.findings.extend(store.find_gaps(table).await?);
    Ok((crawled.transactions, crawled.findings))
}

async fn poll_tables(
    crawler: &Crawler,
    store: &Store,
    tables: &[Address],
    interval: Duration,
) -> Result<()> {
    let mut reported = vec![Vec::new(); tables.len()];
    loop {
        for (&table, reported) in tables.iter().zip(&mut reported) {
            let (transactions, new_findings) = update_index(crawler, store, table).await?;
            if transactions > 0 {
                eprintln!("{table}: {transactions} new transactions");
            }
            for finding in new_findings.iter().filter(|finding| !reported.contains(*finding)) {
                eprintln!("{table}: {}", output::escape_controls(&finding.to_string()));
            }
            *reported = new_findings;
        }
        tokio::time::sleep(interval).await;
    }
}
