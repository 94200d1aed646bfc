//! The verdict on several hands.

use alloy_primitives::Address;
use cutcard_protocol::Verdict;
use serde::Serialize;

use super::{Check, Failure, Record};

/// The result of an audit. The first three fields come from the first hand with the most severe
/// verdict.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// The verdict on the whole.
    pub verdict: Verdict,
    /// The first check that failed.
    pub check: Option<Check>,
    /// The lowest seat whose salt is wrong or missing.
    pub seat: Option<usize>,
    /// Who anchored the hands, if they were read from a chain.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub referee: Option<Address>,
    /// Each hand, in order.
    pub hands: Vec<HandReport>,
    /// What the verdict does not cover.
    pub unchecked: Vec<&'static str>,
}

/// The outcome for one hand.
#[derive(Clone, Debug, Serialize)]
pub struct HandReport {
    /// The hand's number, if the record could be parsed.
    pub round: Option<u64>,
    /// The verdict that `check` implies.
    pub verdict: Verdict,
    /// The first check that failed.
    pub check: Option<Check>,
    /// The lowest seat whose salt is wrong or missing.
    pub seat: Option<usize>,
    /// A human-readable failure or note.
    pub message: Option<String>,
    /// How many claimed cards were compared with the deck.
    pub cards: usize,
}

impl HandReport {
    /// Audits one of the results of [`Record::read_all`].
    pub fn from_record(record: &Result<Record, Failure>) -> Self {
        match record {
            Ok(record) => Self::new(Some(record.round), record.verify()),
            Err(failure) => Self::new(None, Err(failure.clone())),
        }
    }

    pub(super) fn new(round: Option<u64>, outcome: Result<usize, Failure>) -> Self {
        match outcome {
            Ok(cards) => Self {
                round,
                verdict: Verdict::Valid,
                check: None,
                seat: None,
                message: None,
                cards,
            },
            Err(Failure { check, seat, message }) => Self {
                round,
                verdict: check.to_verdict(),
                check: Some(check),
                seat,
                message: Some(message),
                cards: 0,
            },
        }
    }
}

impl Report {
    /// Summarizes the `hands` of a file.
    pub fn from_file_hands(hands: Vec<HandReport>) -> Self {
        Self::new(hands, "who made the record, and when")
    }

    pub(super) fn new(hands: Vec<HandReport>, unproven: &'static str) -> Self {
        let most_severe = hands.iter().rev().max_by_key(|hand| hand.verdict);
        let empty_result = (Verdict::Incomplete, Some(Check::Incomplete), None);
        let (verdict, check, seat) =
            most_severe.map_or(empty_result, |hand| (hand.verdict, hand.check, hand.seat));
        let mut unchecked = vec![unproven, "bets and payouts"];
        if hands.iter().any(|hand| hand.verdict == Verdict::Valid && hand.cards == 0) {
            unchecked.push("the cards that players were given, where none are claimed");
        }
        Self { verdict, check, seat, referee: None, hands, unchecked }
    }
}
