//! The audit of a `bet` game's records.

mod betting;
mod cards;
mod evidence;
mod payouts;
mod revisions;

use std::collections::BTreeMap;
use std::fmt;

use cutcard_protocol::Verdict;
pub use evidence::Evidence;
use evidence::Game;
use serde::Serialize;

use super::{GameId, GameState};

/// What no audit of a `bet` game can check.
pub const UNCHECKABLE: &[&str] = &[
    "the shuffle: it has no proof, and the dealer and every player can work out the other hands",
    "shown cards: nothing ties them to the deck, so a player can claim any two",
    "the cashier's payments: its result names wallet operations, not transactions",
];

/// One part of the audit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Check {
    /// Every record can be read.
    Records,
    /// The bets are legal, and the dealer's stacks match them.
    Bets,
    /// The table and the players name the same board.
    Board,
    /// No card is duplicated.
    Cards,
    /// The best hands win, and get what they are due.
    Winner,
    /// The payouts add up to the pay-ins, and those were really paid.
    Payouts,
    /// No writer changed an earlier record.
    Revisions,
}

/// The outcome of a check, in ascending severity.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// The check passed. A finding with this outcome is a note.
    Passed,
    /// Required data is missing.
    Unchecked,
    /// The records are inconsistent or break the rules.
    Failed,
}

/// One failure, missing input or note.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    /// The check that found it.
    pub check: Check,
    /// What it means for that check.
    pub outcome: Outcome,
    /// A human-readable description. It contains untrusted text.
    pub message: String,
}

/// The audit of one game.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// The verdict on the checks. It never covers `unchecked`.
    pub verdict: Verdict,
    /// The table's name.
    pub table: String,
    /// The id of the audited game.
    pub game: GameId,
    /// The game's last recorded stage.
    pub state: GameState,
    /// The most severe outcome of each check.
    pub checks: BTreeMap<Check, Outcome>,
    /// The findings that determine `checks`.
    pub findings: Vec<Finding>,
    /// [`UNCHECKABLE`].
    pub unchecked: &'static [&'static str],
}

#[derive(Default)]
struct Findings(Vec<Finding>);

impl Findings {
    fn add_finding(&mut self, check: Check, outcome: Outcome, message: impl Into<String>) {
        self.0.push(Finding { check, outcome, message: message.into() });
    }

    fn add_failure(&mut self, check: Check, message: impl Into<String>) {
        self.add_finding(check, Outcome::Failed, message);
    }

    fn add_unchecked(&mut self, check: Check, message: impl Into<String>) {
        self.add_finding(check, Outcome::Unchecked, message);
    }

    fn add_note(&mut self, check: Check, message: impl Into<String>) {
        self.add_finding(check, Outcome::Passed, message);
    }
}

/// Runs every check for which `evidence` has the data.
pub fn audit_game(evidence: &Evidence) -> Report {
    use Check::*;
    let mut findings = Findings::default();
    let state = evidence.get_game_state(&mut findings);
    revisions::check_revisions(evidence, &mut findings);
    if let Some(game) = Game::from_evidence(evidence, &mut findings) {
        cards::check_board(&game, &mut findings);
        let cards = cards::check_duplicates(&game, &mut findings);
        let played = betting::replay_betting(&game, cards, &mut findings);
        payouts::check_winner(&game, played.as_ref(), &mut findings);
        payouts::check_sums(&game, evidence, &mut findings);
    } else {
        for check in [Bets, Board, Cards, Winner, Payouts] {
            findings.add_unchecked(check, "the table has no usable list of 2 to 9 players");
        }
    }
    let Findings(findings) = findings;
    let outcome = |check| findings.iter().filter(|it| it.check == check).map(|it| it.outcome).max();
    let checks = [Records, Bets, Board, Cards, Winner, Payouts, Revisions];
    let checks =
        BTreeMap::from(checks.map(|check| (check, outcome(check).unwrap_or(Outcome::Passed))));
    let verdict = match checks.values().max() {
        Some(Outcome::Failed) => Verdict::Invalid,
        Some(Outcome::Unchecked) => Verdict::Incomplete,
        _ => Verdict::Valid,
    };
    let table = evidence.table.name.clone();
    Report { verdict, table, game: evidence.game, state, checks, findings, unchecked: UNCHECKABLE }
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Records => "the records can be read",
            Self::Bets => "the bets are legal",
            Self::Board => "all agree on the board",
            Self::Cards => "no card comes twice",
            Self::Winner => "the best hands get the pots",
            Self::Payouts => "payouts match pay-ins",
            Self::Revisions => "no record was revised",
        })
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Passed => "passed",
            Self::Unchecked => "unchecked",
            Self::Failed => "FAILED",
        })
    }
}
