//! Streaming output of an audit, because a table's history may not fit in memory.

use std::io::{self, BufWriter, Seek, Stdout, Write};

use cutcard_chains::fastpoker::{Finding, HandAudit};
use cutcard_indexer::Outcome;
use cutcard_protocol::Verdict;
use serde::Serialize;
use tempfile::SpooledTempFile;

use crate::output::escape_controls;

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    /// The findings and the verdict.
    Findings,
    /// The findings, the verdict and each hand's history.
    Histories,
    Json,
}

pub struct Printer {
    style: Style,
    out: BufWriter<Stdout>,
    verdict: Verdict,
    /// Number of hands with each verdict, in ascending severity.
    verdict_counts: [u64; 3],
    /// The first and the last hand.
    hand_range: Option<(u64, u64)>,
    /// The JSON starts with the verdict, so its arrays are buffered until the audit ends.
    hands: SpooledJsonArray,
    findings: SpooledJsonArray,
}

/// The items of a JSON array, which move from memory to a temporary file as they grow.
struct SpooledJsonArray {
    items: BufWriter<SpooledTempFile>,
    separator: &'static [u8],
}

impl SpooledJsonArray {
    fn new() -> Self {
        Self { items: BufWriter::new(SpooledTempFile::new(256 << 10)), separator: b"" }
    }

    fn push(&mut self, item: &impl Serialize) -> io::Result<()> {
        self.items.write_all(std::mem::replace(&mut self.separator, b","))?;
        Ok(serde_json::to_writer(&mut self.items, item)?)
    }

    fn copy_to(mut self, out: &mut impl Write) -> io::Result<u64> {
        self.items.rewind()?;
        io::copy(self.items.get_mut(), out)
    }
}

#[derive(Serialize)]
struct HandJson {
    hand: u64,
    verdict: Verdict,
    payload_sha256: Option<String>,
    rolling_hash: Option<String>,
}

impl Printer {
    pub fn new(style: Style) -> Self {
        let out = BufWriter::new(io::stdout());
        let hands = SpooledJsonArray::new();
        let findings = SpooledJsonArray::new();
        Self {
            style,
            out,
            verdict: Verdict::Valid,
            verdict_counts: [0; 3],
            hand_range: None,
            hands,
            findings,
        }
    }

    pub fn print_outcome(&mut self, outcome: Outcome) -> io::Result<()> {
        match outcome {
            Outcome::Hand(audit) => self.print_hand(&audit),
            Outcome::Finding(finding) => self.print_finding(&finding),
        }
    }

    fn print_hand(&mut self, audit: &HandAudit) -> io::Result<()> {
        let &HandAudit { hand, verdict, .. } = audit;
        self.verdict_counts[verdict as usize] += 1;
        self.hand_range.get_or_insert((hand, hand)).1 = hand;
        match self.style {
            Style::Findings => {}
            Style::Histories => {
                audit.format_history().iter().try_for_each(|line| writeln!(self.out, "{line}"))?
            }
            Style::Json => {
                let rolling_hash = audit
                    .report
                    .as_ref()
                    .and_then(|report| Some(hex::encode(report.find_settle().ok()?.rolling_hash)));
                self.hands.push(&HandJson {
                    hand,
                    verdict,
                    payload_sha256: audit.payload_hash.map(hex::encode),
                    rolling_hash,
                })?;
            }
        }
        audit.findings.iter().try_for_each(|finding| self.print_finding(finding))?;
        if self.style == Style::Histories { writeln!(self.out) } else { Ok(()) }
    }

    fn print_finding(&mut self, finding: &Finding) -> io::Result<()> {
        self.verdict = self.verdict.max(finding.compute_verdict());
        match self.style {
            Style::Json => self.findings.push(finding),
            _ => writeln!(self.out, "{}", escape_controls(&finding.to_string())),
        }
    }

    pub fn print_summary(self) -> io::Result<Verdict> {
        let Self {
            style,
            mut out,
            verdict,
            verdict_counts: [valid, incomplete, invalid],
            hand_range,
            hands,
            findings,
        } = self;
        match hand_range {
            _ if style == Style::Json => {
                write!(out, r#"{{"verdict":"{verdict}","hands":["#)?;
                hands.copy_to(&mut out)?;
                write!(out, r#"],"findings":["#)?;
                findings.copy_to(&mut out)?;
                writeln!(out, "]}}")?;
            }
            None => writeln!(out, "{verdict}: no hands")?,
            Some((first, last)) if first == last => writeln!(out, "{verdict}: hand {first}")?,
            Some((first, last)) => {
                writeln!(
                    out,
                    "{verdict}: hands {first} to {last} ({valid} valid, {incomplete} incomplete, \
                    {invalid} invalid)"
                )?;
            }
        }
        out.flush().map(|()| verdict)
    }
}
