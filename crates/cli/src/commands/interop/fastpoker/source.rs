//! Where `verify` and `show` get a table's records.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cutcard_chains::fastpoker::Severity::Incomplete;
use cutcard_chains::fastpoker::files::{self, FileError};
use cutcard_chains::fastpoker::{
    Accounts, Address, Auditor, Finding, Hash, Proofs, Records, Scope, Seeds,
};
use cutcard_indexer::{Outcome, Store, fetch_indexer_report};
use cutcard_rpc::solana::Node;
use indicatif::ProgressBar;

use super::print::Printer;
use super::{CrawlArgs, build_client};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("records").required(true))]
pub struct SourceArgs {
    /// The table's address; a file of one table's chunks needs none
    #[arg(required_unless_present = "chunks")]
    table: Option<String>,
    /// Crawl this Solana node, which should keep its whole history
    #[arg(long, group = "records", value_name = "URL")]
    rpc: Option<String>,
    /// Read saved results of getTransaction: a JSON array, or one after another
    #[arg(long, group = "records", value_name = "FILE")]
    transactions: Option<PathBuf>,
    /// Read bare chunks, one a line in hex; who wrote them is unchecked
    #[arg(long, group = "records", value_name = "FILE")]
    chunks: Option<PathBuf>,
    /// Read one hand from a fast.poker indexer; its JSON is lossy, so the verdict is at best
    /// incomplete
    #[arg(long, group = "records", value_name = "URL", requires = "hand")]
    indexer: Option<String>,
    /// Only this hand
    #[arg(long, value_name = "N", conflicts_with = "from")]
    hand: Option<u64>,
    /// Only the hands from this one on
    #[arg(long, value_name = "N")]
    from: Option<u64>,
    /// The rolling hash before the first hand, in hex, if the records do not go back to hand 1
    #[arg(long, value_name = "HASH", value_parser = parse_hash)]
    previous: Option<Hash>,
    /// Merkle proofs of the shown cards; without them, the cards are unchecked
    #[arg(long, value_name = "FILE")]
    proofs: Option<PathBuf>,
    /// A saved SlimBuffer: the reply of getAccountInfo, or hex
    #[arg(long, value_name = "FILE")]
    slim_buffer: Option<PathBuf>,
    /// A saved SngDuelState: the reply of getAccountInfo, or hex
    #[arg(long, value_name = "FILE")]
    duel_state: Option<PathBuf>,
    /// A saved HandReportBuffer: the reply of getAccountInfo, or hex
    #[arg(long, value_name = "FILE")]
    report_buffer: Option<PathBuf>,
    /// Read the HandReportBuffer from this rollup node, to detect a hand that is not on Solana yet
    #[arg(long, value_name = "URL", conflicts_with = "report_buffer")]
    rollup: Option<String>,
    #[command(flatten)]
    crawl: CrawlArgs,
}

fn parse_hash(text: &str) -> Result<Hash, &'static str> {
    hex::FromHex::from_hex(text.trim().trim_start_matches("0x"))
        .map_err(|_| "a hash is 64 hex digits")
}

fn parse_file<T>(path: &Path, parse: impl FnOnce(&str) -> Result<T, FileError>) -> Result<T> {
    let parsed = std::fs::read_to_string(path)
        .map_err(anyhow::Error::from)
        .and_then(|text| Ok(parse(&text)?));
    parsed.with_context(|| format!("cannot read {}", path.display()))
}

impl SourceArgs {
    pub async fn run_audit(self, printer: &mut Printer) -> Result<()> {
        let scope = Scope { from: self.hand.or(self.from), to: self.hand, previous: self.previous };
        ensure!(scope.from != Some(0), "hands are numbered from 1");
        let mut proofs = self
            .proofs
            .as_ref()
            .map(|path| parse_file(path, files::read_proofs))
            .transpose()?
            .unwrap_or_default();
        let requested_table = self.table.as_deref().map(super::parse_table_address).transpose()?;
        let table = || requested_table.context("name the table");
        let records = match &self {
            Self { rpc: Some(url), .. } => {
                return self.crawl_and_audit(url, table()?, scope, &proofs, printer).await;
            }
            Self { chunks: Some(path), .. } => parse_file(path, |text| {
                for (hand, openings) in files::read_inline_proofs(text)? {
                    proofs.entry(hand).or_default().extend(openings);
                }
                files::read_chunks(text, requested_table)
            })?,
            Self { transactions: Some(path), .. } => {
                let table = table()?;
                parse_file(path, |text| files::read_transactions(text, table, self.crawl.program))?
            }
            Self { indexer: Some(url), hand: Some(hand), .. } => {
                fetch_indexer_report(&build_client(url).context("--indexer")?, table()?, *hand)
                    .await
            }
            _ => anyhow::bail!("say where the records are"),
        };
        let Records { table, hands, mut findings } = records;
        findings.retain(|finding| finding.hand.is_none_or(|hand| scope.contains(hand)));
        let mut auditor =
            Auditor::new(table, scope, &self.load_accounts(table, &mut findings).await?, &proofs);
        if findings.iter().any(|finding| finding.check == "missing_transaction") {
            auditor.expect_gaps();
        }
        for audit in hands.iter().filter_map(|(&hand, evidence)| auditor.audit_hand(hand, evidence))
        {
            printer.print_outcome(Outcome::Hand(audit.into()))?;
        }
        Ok(findings
            .into_iter()
            .chain(auditor.finish_audit())
            .try_for_each(|finding| printer.print_outcome(Outcome::Finding(finding)))?)
    }

    async fn crawl_and_audit(
        &self,
        url: &str,
        table: Address,
        scope: Scope,
        proofs: &Proofs,
        printer: &mut Printer,
    ) -> Result<()> {
        let crawler = self.crawl.build_crawler(url)?;
        let store = Store::open_temporary().await?;
        let mut findings = Vec::new();
        let provided = self.load_accounts(table, &mut findings).await?;
        let bar = ProgressBar::new_spinner();
        let crawled = crawler
            .crawl_table(&store, table, scope.from, &|count| {
                bar.set_message(format!("{count} transactions"))
            })
            .await?;
        bar.finish_and_clear();
        let Accounts { slim_buffer, duel_state, .. } = store.load_accounts(table).await?;
        let slim_buffer = provided.slim_buffer.or(slim_buffer);
        let duel_state = provided.duel_state.or(duel_state);
        let accounts = Accounts { slim_buffer, duel_state, report_buffer: provided.report_buffer };
        let mut auditor = Auditor::new(table, scope, &accounts, proofs);
        if !crawled.findings.is_empty() {
            auditor.expect_gaps();
        }
        store
            .audit_table(table, auditor, u64::MAX, |outcome| printer.print_outcome(outcome))
            .await?;
        Ok(findings
            .into_iter()
            .chain(crawled.findings)
            .try_for_each(|finding| printer.print_outcome(Outcome::Finding(finding)))?)
    }

    /// Loads the accounts given by flags. A failure to read the rollup is appended to `findings`.
    async fn load_accounts(&self, table: Address, findings: &mut Vec<Finding>) -> Result<Accounts> {
        let program = self.crawl.program;
        let load_saved = |path: &Option<PathBuf>| {
            path.as_ref().map_or(Ok(None), |path| {
                parse_file(path, |text| files::read_account(text, program))
            })
        };
        let slim_buffer = load_saved(&self.slim_buffer)?;
        let duel_state = load_saved(&self.duel_state)?;
        let mut report_buffer = load_saved(&self.report_buffer)?;
        if let Some(url) = &self.rollup {
            match Node(build_client(url).context("--rollup")?)
                .get_account_data(Seeds::ReportBuffer(table).derive_address(program).0, program)
                .await
            {
                Ok(data) => report_buffer = data,
                Err(error) => findings.push(
                    Incomplete
                        .build_finding("rpc_error", format!("cannot read the rollup: {error}")),
                ),
            }
        }
        Ok(Accounts { slim_buffer, duel_state, report_buffer })
    }
}
