//! A table's records, sorted by hand and not yet checked.

use std::collections::BTreeMap;

use super::Severity::Warning;
use super::assemble::assemble_reports;
use super::{Address, AssembledReport, Chunk, Finding, Receipt, Report, Sourced};

/// The unverified records of one hand.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    /// The chunks that name it.
    pub chunks: Vec<Sourced<Chunk>>,
    /// The jackpot receipts that name it.
    pub receipts: Vec<Sourced<Receipt>>,
    /// An indexer's report, which has no payload hash to verify.
    pub indexer_report: Option<Report>,
}

impl Evidence {
    /// The reports that the chunks make up. More than one is a conflict.
    pub fn assemble_reports(&self) -> impl Iterator<Item = AssembledReport> + use<> {
        assemble_reports(&self.chunks, &mut Vec::new()).into_iter().flatten()
    }
}

/// Some or all of a table's records.
#[derive(Clone, Debug)]
pub struct Records {
    /// Address of the table.
    pub table: Address,
    /// The evidence, by hand number.
    pub hands: BTreeMap<u64, Evidence>,
    /// Findings about records that were rejected or could not be read.
    pub findings: Vec<Finding>,
}

impl Records {
    /// Creates an empty set of records for `table`.
    pub fn new(table: Address) -> Self {
        Self { table, hands: BTreeMap::new(), findings: Vec::new() }
    }

    /// Adds `chunk` without checking its writer. [`Records::add_transaction`] does check.
    pub fn add_chunk(&mut self, chunk: Sourced<Chunk>) {
        let header = &chunk.value.header;
        if header.table == self.table {
            self.hands.entry(header.hand).or_default().chunks.push(chunk);
        } else {
            let finding = Warning.build_finding(
                "other_table",
                format!("chunks of the table {} are ignored", header.table),
            );
            if self.findings.last() != Some(&finding) {
                self.findings.push(finding);
            }
        }
    }

    /// Adds `receipt` without checking its writer or its table.
    pub fn add_receipt(&mut self, receipt: Sourced<Receipt>) {
        self.hands.entry(receipt.value.hand).or_default().receipts.push(receipt);
    }

    pub(super) fn merge(&mut self, other: Self) {
        for (hand, evidence) in other.hands {
            let own = self.hands.entry(hand).or_default();
            own.chunks.extend(evidence.chunks);
            own.receipts.extend(evidence.receipts);
        }
        self.findings.extend(other.findings);
    }
}
