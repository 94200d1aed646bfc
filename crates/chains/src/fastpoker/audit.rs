//! A streaming audit of a table. It takes hands in ascending order, and retains only the head of
//! the hash chain.

use std::collections::BTreeMap;

use cutcard_protocol::Verdict;

use super::Severity::{Incomplete, Invalid, Unchecked, Warning};
use super::chain::Chain;
use super::selection::collect_reports;
use super::{
    Accounts, Address, Audit, DuelState, Evidence, Finding, GENESIS, HandAudit, Hash, Opening,
    Receipt, Records, ReportBuffer, Scope, Settle, SlimBuffer, Sourced, compute_verdict, duel,
    play,
};

/// Bounds the memory that receipts without a report can use.
const MAX_UNMATCHED_RECEIPTS: usize = 64;

/// The proofs of face-up cards, by hand number.
pub type Proofs = BTreeMap<u64, Vec<Opening>>;

impl Records {
    /// Audits records that are all in memory. [`Auditor`] does the same for a stream.
    pub fn audit_hands(&self, scope: Scope, accounts: &Accounts, proofs: &Proofs) -> Audit {
        let mut auditor = Auditor::new(self.table, scope, accounts, proofs);
        let hands: Vec<_> = self
            .hands
            .iter()
            .filter_map(|(&hand, evidence)| auditor.audit_hand(hand, evidence))
            .collect();
        let mut findings: Vec<_> =
            hands.iter().flat_map(|hand| &hand.findings).chain(&self.findings).cloned().collect();
        findings.extend(auditor.finish_audit());
        Audit { verdict: compute_verdict(&findings), hands, findings }
    }
}

/// The state of a streaming audit.
pub struct Auditor<'a> {
    scope: Scope,
    proofs: &'a Proofs,
    chain: Chain,
    slim: Option<SlimBuffer>,
    /// The hand that the rollup's buffer holds.
    pending: Option<u64>,
    /// Whether the SlimBuffer's head has been compared with a hand's.
    is_anchored: bool,
    /// Whether the chain broke after the scope, so that the SlimBuffer says nothing about the hands
    /// within it.
    is_broken: bool,
    /// The last hand in scope that had chunks.
    last: Option<u64>,
    last_root: Option<Hash>,
    /// Hand number and rolling hash of receipts whose hand has no report. A later hand may have
    /// that hash.
    unmatched_receipts: Vec<(u64, Hash)>,
    unproved_cards: usize,
    proved_hands: usize,
    findings: Vec<Finding>,
}

impl<'a> Auditor<'a> {
    /// Starts an audit, and checks the accounts.
    pub fn new(table: Address, scope: Scope, accounts: &Accounts, proofs: &'a Proofs) -> Self {
        let mut findings = Vec::new();
        let slim = decode_account(
            &accounts.slim_buffer,
            SlimBuffer::decode,
            |slim| slim.table == table,
            &mut findings,
        );
        let buffer = decode_account(
            &accounts.report_buffer,
            ReportBuffer::decode,
            |buffer| buffer.table == table,
            &mut findings,
        );
        // This account's layout is known only from fast.poker's front end, so a different layout is
        // only a warning.
        let decode = |data: &[u8]| {
            DuelState::decode(data).map_err(|finding| Finding { severity: Warning, ..finding })
        };
        let duels = decode_account(
            &accounts.duel_state,
            decode,
            |state| state.table == table,
            &mut findings,
        );
        findings.extend(duels.and_then(|state| state.check_points()));
        let chain = match scope.previous.filter(|&previous| previous != GENESIS) {
            Some(previous) => Chain { next: scope.from, heads: vec![previous] },
            None => Chain { next: Some(1), heads: vec![GENESIS] },
        };
        Self {
            scope,
            proofs,
            chain,
            slim,
            pending: buffer.filter(|buffer| !buffer.payload.is_empty()).map(|buffer| buffer.hand),
            is_anchored: false,
            is_broken: false,
            last: None,
            last_root: None,
            unmatched_receipts: Vec::new(),
            unproved_cards: 0,
            proved_hands: 0,
            findings,
        }
    }

    /// Returns the range of hands being audited.
    pub fn scope(&self) -> Scope {
        self.scope
    }

    /// Declares that records may be missing, so the first hand found need not follow
    /// [`Scope::previous`].
    pub fn expect_gaps(&mut self) {
        self.chain.next.get_or_insert(1);
    }

    /// Audits `hand`, which must be higher than the previous one. Returns `None` if it is out of
    /// scope.
    pub fn audit_hand(&mut self, hand: u64, evidence: &Evidence) -> Option<HandAudit> {
        let is_before_scope = self.scope.from.is_some_and(|from| hand < from);
        let is_after_scope = !is_before_scope && !self.scope.contains(hand);
        if is_before_scope && self.scope.previous.is_some()
            || is_after_scope && (self.is_broken || self.last != self.scope.to)
        {
            return None;
        }
        let mut findings = Vec::new();
        let mut reports = collect_reports(evidence, &mut findings);
        let settles: Vec<&Settle> =
            reports.iter().filter_map(|(report, _)| report.find_settle().ok()).collect();
        let next = self.chain.next;
        let heads = self.chain.heads.clone();
        let link = self.chain.advance_head(hand, &settles);
        if is_before_scope {
            return None;
        }
        let is_linked = settles.len() == 1
            && link.as_ref().is_none_or(|link| link.compute_verdict() == Verdict::Valid);
        if is_after_scope {
            self.is_broken = !is_linked;
            // Apart from the SlimBuffer, only the next hand's link authenticates the last audited
            // hand's hash.
            let link_failure =
                link.filter(|link| link.severity == Invalid && self.scope.to == Some(hand - 1));
            let anchor =
                if is_linked { self.check_slim_buffer(hand, next, &settles) } else { None };
            self.findings.extend(
                link_failure.into_iter().chain(anchor).map(|finding| finding.with_hand(hand)),
            );
            return None;
        }
        findings.extend(link);
        findings.extend(self.check_slim_buffer(hand, next.filter(|_| is_linked), &settles));
        for (report, _) in &reports {
            duel::check_duels(report, &mut findings);
        }
        if let ([(report, _)], [settle]) = (&reports[..], &settles[..]) {
            let openings = self.proofs.get(&hand);
            self.proved_hands += usize::from(openings.is_some());
            self.unproved_cards += play::check_report(
                report,
                settle,
                openings.map_or(&[], Vec::as_slice),
                &mut findings,
            );
            if self.last_root.replace(settle.root) == Some(settle.root) {
                findings.push(Warning.build_finding(
                    "repeated_deck",
                    "it has the same deck and salt as the hand before",
                ));
            }
        }
        self.bind_receipts(hand, evidence, &settles, &heads, &mut findings);
        if !evidence.chunks.is_empty() || evidence.indexer_report.is_some() {
            self.last = Some(hand);
        }
        findings.iter_mut().for_each(|finding| finding.hand = Some(hand));
        let (report, payload_hash) = reports.pop().filter(|_| reports.is_empty()).unzip();
        let verdict = compute_verdict(&findings);
        let receipts = evidence.receipts.clone();
        Some(HandAudit {
            hand,
            verdict,
            report,
            payload_hash: payload_hash.flatten(),
            receipts,
            findings,
        })
    }

    /// Compares the SlimBuffer with its hand, or with a chain that links from before `skipped_from`
    /// past it.
    fn check_slim_buffer(
        &mut self,
        hand: u64,
        skipped_from: Option<u64>,
        settles: &[&Settle],
    ) -> Option<Finding> {
        let slim = self.slim.as_ref()?;
        let message = if slim.hand == hand && !settles.is_empty() {
            self.is_anchored = true;
            settles.iter().all(|settle| settle.rolling_hash != slim.rolling_hash).then(|| {
                "its rolling hash is not the SlimBuffer's: this hand or an earlier one was \
                changed or removed"
                    .into()
            })
        } else if skipped_from.is_some_and(|from| (from..hand).contains(&slim.hand)) {
            self.is_anchored = true;
            Some(format!(
                "the chain leaves out hand {}, which the SlimBuffer has settled",
                slim.hand
            ))
        } else {
            None
        };
        message.map(|message: String| Invalid.build_finding("slim_buffer_head", message))
    }

    fn bind_receipts(
        &mut self,
        hand: u64,
        evidence: &Evidence,
        settles: &[&Settle],
        heads: &[Hash],
        findings: &mut Vec<Finding>,
    ) {
        let is_settled_hash =
            |hash: &Hash| settles.iter().any(|settle| settle.rolling_hash == *hash);
        let unbound = |message: String| Invalid.build_finding("jackpot_binding", message);
        for Sourced { value: Receipt { rolling_hash, .. }, .. } in &evidence.receipts {
            if settles.is_empty() && !heads.contains(rolling_hash) {
                self.unmatched_receipts.extend(
                    (self.unmatched_receipts.len() < MAX_UNMATCHED_RECEIPTS)
                        .then_some((hand, *rolling_hash)),
                );
            } else if !is_settled_hash(rolling_hash) {
                findings.push(unbound(
                    "its jackpot receipt does not carry this hand's rolling hash".into(),
                ));
            }
        }
        for (other, _) in self.unmatched_receipts.iter().filter(|(_, hash)| is_settled_hash(hash)) {
            findings.push(unbound(format!(
                "a jackpot receipt for hand {other} carries this hand's rolling hash"
            )));
        }
    }

    /// Ends the audit, and returns the findings about the table as a whole.
    pub fn finish_audit(mut self) -> Vec<Finding> {
        let mut add = |finding| self.findings.push(finding);
        match (self.last, self.scope.to) {
            (None, _) => add(Incomplete.build_finding("no_usable_chunk", "no report was found")),
            (Some(last), Some(to)) if last < to => {
                add(Incomplete.build_finding(
                    "missing_hand",
                    format!("no report was found after hand {last}"),
                ));
            }
            _ => {}
        }
        let unanchored = |message: String| Unchecked.build_finding("slim_buffer_head", message);
        match (&self.slim, self.last) {
            (Some(slim), _)
                if self.scope.to.is_none()
                    && self.scope.contains(slim.hand)
                    && slim.hand > self.last.unwrap_or(0) =>
            {
                let message = format!(
                    "the SlimBuffer has settled hand {}, and the reports end before it",
                    slim.hand
                );
                add(Incomplete.build_finding("behind_slim_buffer", message));
            }
            (_, None) => {}
            (None, _) => add(unanchored(
                "there is no SlimBuffer, so a rewritten or shortened chain would pass".into(),
            )),
            (Some(slim), Some(last)) if slim.hand < last => {
                add(unanchored(format!(
                    "the SlimBuffer lags at hand {}, and vouches for no later one",
                    slim.hand
                )));
            }
            (Some(slim), _) if !self.is_anchored => {
                add(unanchored(format!(
                    "the chain was not followed as far as the SlimBuffer's hand {}",
                    slim.hand
                )));
            }
            _ => {}
        }
        if let Some(hand) =
            self.pending.filter(|&hand| self.scope.contains(hand) && Some(hand) > self.last)
        {
            add(Incomplete
                .build_finding(
                    "pending",
                    "the report is only in the rollup's buffer, and may change",
                )
                .with_hand(hand));
        }
        if self.unproved_cards > 0 {
            let message = format!(
                "face-up cards with no proof that they were in the deck: {}",
                self.unproved_cards
            );
            add(Unchecked.build_finding("merkle_proof", message));
        }
        let unused = self.proofs.keys().filter(|&&hand| self.scope.contains(hand)).count()
            - self.proved_hands;
        if unused > 0 {
            add(Warning.build_finding(
                "unused_proofs",
                format!("hands that have proofs but no usable report: {unused}"),
            ));
        }
        self.findings
    }
}

fn decode_account<T>(
    data: &Option<Vec<u8>>,
    decode: fn(&[u8]) -> Result<T, Finding>,
    is_for_table: impl Fn(&T) -> bool,
    findings: &mut Vec<Finding>,
) -> Option<T> {
    match decode(data.as_ref()?) {
        Ok(account) if is_for_table(&account) => return Some(account),
        Ok(_) => findings
            .push(Invalid.build_finding("other_table", "an account belongs to another table")),
        Err(finding) => findings.push(finding),
    }
    None
}
