//! The results of an audit: the verdict, and the settlement that the ledger supports.

use serde::Serialize;

use super::{CorrectionTracker, UncheckedItem, UncheckedKind};
use crate::config::DealMode;
use crate::hand::HandRecord;
use crate::primitives::{Hash, Verdict, Violation};
use crate::state::Settlement;
use crate::table::Table;

/// The maximum number of findings in a report.
const MAX_FINDINGS: usize = 100;

/// The result of an audit.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Report {
    /// The most severe verdict of any finding.
    pub verdict: Verdict,
    /// The table id, if the header is valid.
    pub table: Option<Hash>,
    /// The table's deal mode, if the header is valid.
    pub deal: Option<DealMode>,
    /// Number of hands that passed every check.
    pub hands: u64,
    /// The number of the first such hand.
    pub first_hand: Option<u64>,
    /// The number of the last such hand. The verdict covers no later hand.
    pub last_hand: Option<u64>,
    /// Number of re-deals in those hands.
    pub redeals: u64,
    /// Head of the hash chain after the last valid page.
    pub head: Hash,
    /// The defects found, in order.
    pub findings: Vec<Violation>,
    /// The properties that this file cannot prove.
    #[cfg_attr(feature = "typescript", ts(as = "Vec<String>"))]
    pub unchecked: Vec<UncheckedItem>,
}

impl Report {
    pub(super) fn new() -> Self {
        Self {
            verdict: Verdict::Valid,
            table: None,
            deal: None,
            hands: 0,
            first_hand: None,
            last_hand: None,
            redeals: 0,
            head: Hash::default(),
            findings: Vec::new(),
            unchecked: Vec::new(),
        }
    }

    pub(super) fn add_hand(&mut self, record: &HandRecord) {
        self.hands += 1;
        self.redeals += u64::from(record.redeals);
        self.first_hand.get_or_insert(record.number);
        self.last_hand = Some(record.number);
    }

    /// Records `violation`, unless it is listed already, and raises the verdict to at least
    /// `verdict`.
    pub fn add_finding(&mut self, verdict: Verdict, violation: Violation) {
        self.verdict = self.verdict.max(verdict);
        if self.findings.len() < MAX_FINDINGS && !self.findings.contains(&violation) {
            self.findings.push(violation);
        }
    }

    /// Records a check of the caller's own that could not be made, unless it is listed already.
    pub fn add_unchecked(&mut self, description: String) {
        self.add_unchecked_kind(UncheckedKind::External(description));
    }

    pub(super) fn add_unchecked_kind(&mut self, kind: UncheckedKind) {
        if self.unchecked.iter().all(|item| *item.kind() != kind) {
            self.unchecked.push(kind.into());
        }
    }
}

/// A finished audit.
pub struct Conclusion {
    /// The verdict and the findings.
    pub report: Report,
    /// The table after the last valid page.
    pub table: Option<Table>,
    pub(super) corrections: CorrectionTracker,
    /// The index of the first page, if the ledger omits earlier pages that affect the accounts.
    pub(super) excerpt_start: Option<u64>,
}

/// Why a ledger supports no settlement.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SettlementError {
    /// The ledger did not pass its audit.
    #[error("no settlement: the ledger is {0}")]
    NotValid(Verdict),
    /// The ledger is valid, but its initial balances are unverified.
    #[error(
        "no debts are computed: the ledger is an excerpt that starts at page {first_page}, so its \
         opening balances are unverified; use the table's link or a ledger that starts at page 0"
    )]
    Excerpt {
        /// The index of the excerpt's first page.
        first_page: u64,
        /// The balances after its last page, without debts.
        settlement: Settlement,
    },
}

impl Conclusion {
    /// Computes the settlement, without the unplayed chips that stack corrections added.
    pub fn compute_settlement(&self) -> Result<Settlement, SettlementError> {
        if self.report.verdict != Verdict::Valid {
            return Err(SettlementError::NotValid(self.report.verdict));
        }
        // Only an excerpt without pages has no table.
        let mut settlement = match &self.table {
            Some(table) => table.state().compute_settlement(&table.config().settings),
            None => Settlement { balances: Vec::new(), debts: Vec::new() },
        };
        self.corrections.adjust_settlement(&mut settlement);
        match self.excerpt_start {
            Some(first_page) => Err(SettlementError::Excerpt {
                first_page,
                settlement: Settlement { debts: Vec::new(), ..settlement },
            }),
            None => Ok(settlement),
        }
    }
}
