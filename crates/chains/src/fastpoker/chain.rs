//! Verification of the links between consecutive hands.

use super::Severity::{Incomplete, Invalid, Warning};
use super::{Finding, Hash, Settle, compute_rolling_hash};

/// The position reached in the hash chain.
pub(super) struct Chain {
    /// The number that the next hand should have, if it is known.
    pub next: Option<u64>,
    /// The hashes that the next hand may link to: normally one, none after a hand without a report,
    /// and several after an invalid hand, so that its failure does not propagate.
    pub heads: Vec<Hash>,
}

impl Chain {
    /// Verifies the link of `hand` and advances past it. `settles` has one event, unless the report
    /// is missing or conflicts with another.
    pub fn advance_head(&mut self, hand: u64, settles: &[&Settle]) -> Option<Finding> {
        let gap = self.next.filter(|&next| next < hand).map(|next| match hand - 1 {
            last if last == next => format!("hand {next}"),
            last => format!("hands {next} to {last}"),
        });
        let missing = |gap| {
            Incomplete
                .build_finding("missing_hand", format!("no report was found for {gap}, before it"))
        };
        let mut heads: Vec<Hash> = settles.iter().map(|settle| settle.rolling_hash).collect();
        let finding = if let [settle] = settles {
            let due = self.heads.iter().map(|head| compute_rolling_hash(head, hand, &settle.root));
            match (due.clone().any(|due| due == settle.rolling_hash), gap) {
                (true, None) => None,
                (true, Some(gap)) => {
                    let message = format!(
                        "the chain leaves out {gap}: either the numbers were skipped, or hands \
                        removed"
                    );
                    Some(Warning.build_finding("skipped_hand", message))
                }
                (false, Some(gap)) => Some(missing(gap)),
                (false, None) if self.heads.is_empty() => Some(Incomplete.build_finding(
                    "missing_hand",
                    "its link needs the hand before, which has no usable report",
                )),
                (false, None) => {
                    heads.extend(due.take(1));
                    Some(Invalid.build_finding(
                        "chain_link",
                        "the rolling hash does not follow from the one before",
                    ))
                }
            }
        } else {
            gap.map(missing)
        };
        *self = Self { next: Some(hand.saturating_add(1)), heads };
        finding
    }
}
