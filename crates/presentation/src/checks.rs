//! The checks that a client has run on a hand: their counts, and their English descriptions.

use cutcard_protocol::{Body, Entry, HostAction, StepResponse};
use serde::Serialize;

/// A class of checks. Browsers store these names in their hand summaries.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum CheckKind {
    /// The signature of an entry.
    Signature,
    /// The proof of a player's key for the hand.
    Key,
    /// The proof of a shuffle.
    Shuffle,
    /// The proof of decryption shares.
    Shares,
    /// The proof of a blinding in a redeal.
    Blinding,
    /// A player's commitment to a salt, at a referee's table.
    Commitment,
    /// The revealed salts, at a referee's table.
    Deck,
    /// The legality of a player's action.
    Action,
    /// The seats that a timeout names.
    Timeout,
    /// The stacks with which the host closed the hand.
    Payout,
}

/// How many entries of a hand passed the checks of one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct CheckCount {
    /// The class of checks.
    pub kind: CheckKind,
    /// The number of entries, which is at least 1.
    pub count: usize,
}

/// The English for a [`CheckKind`].
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct CheckDescription {
    /// The class of checks.
    pub kind: CheckKind,
    /// A plural noun, such as "Shuffles".
    pub title: &'static str,
    /// What passing these checks proves, as a clause without a full stop.
    pub guarantee: &'static str,
}

/// The description of every [`CheckKind`], in display order.
pub const CHECK_DESCRIPTIONS: [CheckDescription; 10] = [
    CheckDescription {
        kind: CheckKind::Signature,
        title: "Signatures",
        guarantee: "each step is signed by its author, for this point in this table's history",
    },
    CheckDescription {
        kind: CheckKind::Key,
        title: "Keys",
        guarantee: "each player proved a fresh key, and all lock the deck",
    },
    CheckDescription {
        kind: CheckKind::Shuffle,
        title: "Shuffles",
        guarantee: "each is proved to hold the same cards, with none added, dropped or swapped",
    },
    CheckDescription {
        kind: CheckKind::Shares,
        title: "Unlockings",
        guarantee: "each is proved to be made with its author's key, so every card is the one \
                    that was shuffled there",
    },
    CheckDescription {
        kind: CheckKind::Blinding,
        title: "Blindings",
        guarantee: "the new deck holds no card that is in a hand",
    },
    CheckDescription {
        kind: CheckKind::Commitment,
        title: "Commitments",
        guarantee: "each player fixed a salt before the referee made the deck",
    },
    CheckDescription {
        kind: CheckKind::Deck,
        title: "Decks",
        guarantee: "the salts give the deck that the referee fixed before any bet, and every card \
                    dealt is from it",
    },
    CheckDescription {
        kind: CheckKind::Action,
        title: "Moves",
        guarantee: "each was made in turn and by the rules",
    },
    CheckDescription {
        kind: CheckKind::Timeout,
        title: "Timeouts",
        guarantee: "each names seats that owed a step, but no check can show that they really \
                    were late",
    },
    CheckDescription {
        kind: CheckKind::Payout,
        title: "Payouts",
        guarantee: "the stacks that the host recorded are those that the cards and bets give",
    },
];

/// Returns the checks that an entry with `body` passes, besides that of its signature.
fn list_body_checks(body: &Body) -> &'static [CheckKind] {
    match body {
        Body::Response { response, .. } => match response {
            StepResponse::Key(_) => &[CheckKind::Key],
            StepResponse::Shuffle(_) => &[CheckKind::Shuffle],
            StepResponse::Shares(_) | StepResponse::Show { .. } => &[CheckKind::Shares],
            // A fold carries the shares that the other players need to finish the hand.
            StepResponse::Fold(_) => &[CheckKind::Shares, CheckKind::Action],
            StepResponse::Blinding(_) => &[CheckKind::Blinding],
            StepResponse::Commit(_) => &[CheckKind::Commitment],
            StepResponse::Salts(_) => &[CheckKind::Deck],
            StepResponse::Call
            | StepResponse::BringIn
            | StepResponse::Raise(_)
            | StepResponse::Discard(_) => &[CheckKind::Action],
            _ => &[],
        },
        Body::HostAction { action: HostAction::Timeout { .. }, .. } => &[CheckKind::Timeout],
        // A page without a finished hand closes with no stacks.
        Body::HostAction { action: HostAction::Close { stacks, .. }, .. } if !stacks.is_empty() => {
            &[CheckKind::Payout]
        }
        _ => &[],
    }
}

/// Counts the checks that `entries` have passed, omitting kinds with none. It verifies nothing, so
/// pass only entries that a [`Table`](cutcard_protocol::Table) has accepted.
pub fn count_checks(entries: &[Entry]) -> Vec<CheckCount> {
    CHECK_DESCRIPTIONS
        .iter()
        .map(|&CheckDescription { kind, .. }| {
            let is_checked = |entry: &&Entry| {
                kind == CheckKind::Signature || list_body_checks(&entry.body).contains(&kind)
            };
            CheckCount { kind, count: entries.iter().filter(is_checked).count() }
        })
        .filter(|check| check.count > 0)
        .collect()
}
