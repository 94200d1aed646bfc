//! The checks within one report: cards, proofs, winners and pot.

use cutcard_rules::{Ranking, Strength};

use super::Severity::{Invalid, Unchecked, Warning};
use super::event::kind;
use super::{Finding, NONE, Opening, ProofChecker, Report, SEATS, Settle, card};

/// Checks a report that has this settle event, and returns how many face-up cards have no proof.
pub(super) fn check_report(
    report: &Report,
    settle: &Settle,
    openings: &[Opening],
    findings: &mut Vec<Finding>,
) -> usize {
    if let Some(event) = report.events.iter().find(|event| event.hand_number() != report.hand) {
        findings.push(Warning.build_finding(
            "event_hand",
            format!("one of its events names hand {}", event.hand_number()),
        ));
    }
    let cards = check_cards(settle.iter_face_up_cards().map(|(_, card)| card));
    findings.extend(cards.clone().err());
    let unproved = check_openings(settle, openings, findings);
    let betting = Betting::from_report(report);
    if cards.is_ok() {
        findings.extend(check_winners(settle, &betting).err());
    }
    if settle.rake > settle.pot {
        let message = format!("the rake, {}, is more than the pot, {}", settle.rake, settle.pot);
        findings.push(Invalid.build_finding("rake_exceeds_pot", message));
    }
    findings.extend(check_pot(settle, &betting).err());
    unproved
}

/// Checks that each of `bytes` is a card or [`NONE`], and that no card repeats.
pub(super) fn check_cards(bytes: impl Iterator<Item = u8>) -> Result<(), Finding> {
    let mut seen = 0u64;
    for byte in bytes.filter(|&byte| byte != NONE) {
        if card::decode(byte).is_none() {
            return Err(Invalid.build_finding("card_range", format!("the byte {byte} is no card")));
        }
        if seen >> byte & 1 == 1 {
            return Err(Invalid.build_finding(
                "duplicate_card",
                format!("{} appears twice", card::format_card(byte)),
            ));
        }
        seen |= 1 << byte;
    }
    Ok(())
}

pub(super) fn compute_strength(hole: [u8; 2], board: [u8; 5]) -> Option<Strength> {
    Ranking::High.compute_strength(&card::decode_seven_cards(hole, board)?)
}

fn check_openings(settle: &Settle, openings: &[Opening], findings: &mut Vec<Finding>) -> usize {
    let mut checker = ProofChecker::new(&settle.root, &settle.salt);
    let mut positions = [None; 256];
    let failure = openings.iter().find_map(|opening| {
        let label = || card::format_card(opening.card);
        if let Err(finding) = checker.check_opening(opening) {
            return Some(finding);
        }
        if !settle.iter_face_up_cards().any(|shown| shown == (opening.seat, opening.card)) {
            let holder = opening.seat.map_or("the board".to_owned(), |seat| format!("seat {seat}"));
            let message = format!("{} is proved for {holder}, which does not show it", label());
            return Some(Invalid.build_finding("opening_not_in_record", message));
        }
        let position = opening.position as u8;
        let other = positions[usize::from(opening.card)]
            .replace(position)
            .filter(|&other| other != position)?;
        Some(Invalid.build_finding(
            "duplicate_card",
            format!("the deck holds {} at both {other} and {position}", label()),
        ))
    });
    findings.extend(failure);
    settle.iter_face_up_cards().filter(|&(_, card)| positions[usize::from(card)].is_none()).count()
}

/// Per-seat betting totals. Sets of seats are bit masks.
#[derive(Default)]
struct Betting {
    /// Whether the report has any betting: old ones hold only their settle event.
    recorded: bool,
    total: u128,
    paid: [u128; SEATS],
    bettors: u16,
    rostered: u16,
    folded: u16,
}

impl Betting {
    fn from_report(report: &Report) -> Self {
        let mut betting = Self::default();
        for action in report.iter_actions() {
            let wager = action.get_wager().map(u128::from);
            betting.recorded |= wager.is_some();
            betting.total += wager.unwrap_or(0);
            if let Some(paid) = betting.paid.get_mut(usize::from(action.actor)) {
                *paid += wager.unwrap_or(0);
                betting.bettors |= u16::from(wager.is_some()) << action.actor;
                betting.rostered |= u16::from(action.kind == kind::ROSTER) << action.actor;
                betting.folded |= u16::from(action.is_fold()) << action.actor;
            }
        }
        betting
    }
}

fn check_winners(settle: &Settle, betting: &Betting) -> Result<(), Finding> {
    let reject = |message: String| Err(Invalid.build_finding("wrong_winner", message));
    let warn = |message: String| Err(Warning.build_finding("doubtful_winner", message));
    if settle.winners == 0 || settle.winners >> SEATS != 0 {
        return reject(format!(
            "the winner mask, {:#b}, is not a set of the {SEATS} seats",
            settle.winners
        ));
    }
    if let Some(seat) = settle.winning_seats().find(|seat| betting.folded >> seat & 1 == 1) {
        return reject(format!("seat {seat} wins after folding"));
    }
    let absent =
        |seat: &u8| betting.rostered != 0 && (betting.rostered | betting.bettors) >> seat & 1 == 0;
    if let Some(seat) = settle.winning_seats().find(absent) {
        return reject(format!("seat {seat} wins, but is not in the hand"));
    }
    let strengths: [Option<Strength>; SEATS] = std::array::from_fn(|seat| {
        compute_strength(settle.shown[seat], settle.board)
            .filter(|_| betting.folded >> seat & 1 == 0)
    });
    // `fold_win` does not skip the showdown check if the actions and the cards both show a
    // showdown.
    if settle.fold_win != 0 && !(betting.recorded && strengths.iter().flatten().count() > 1) {
        let remaining_count = (betting.bettors & !betting.folded | settle.winners).count_ones();
        return if remaining_count > 1 {
            warn(format!("the hand is won by folds, but {remaining_count} seats are left in it"))
        } else {
            Ok(())
        };
    }
    // The best hand wins at least the main pot, whatever the stacks were.
    let best = strengths.iter().copied().max().flatten();
    if let Some(seat) = (0..SEATS)
        .find(|&seat| best.is_some() && strengths[seat] == best && settle.winners >> seat & 1 == 0)
    {
        return reject(format!(
            "seat {seat} shows the best hand, {}, and wins nothing",
            card::format_cards(&settle.shown[seat])
        ));
    }
    for seat in settle.winning_seats().map(usize::from) {
        if strengths[seat].is_none() {
            return warn(format!("seat {seat} wins a showdown without a whole hand shown"));
        }
        let covers = |other: &usize| {
            strengths[*other] > strengths[seat] && betting.paid[*other] >= betting.paid[seat]
        };
        if let Some(other) = (0..SEATS).find(covers).filter(|_| betting.recorded) {
            return warn(format!(
                "seat {seat} wins, though seat {other} shows a better hand and paid in as much"
            ));
        }
    }
    Ok(())
}

fn check_pot(settle: &Settle, betting: &Betting) -> Result<(), Finding> {
    if !betting.recorded {
        return Err(Unchecked.build_finding("pot_sum", "the report has no betting to add up"));
    }
    // fast.poker does not document whether the pot includes an uncalled bet, so both totals are
    // accepted.
    let mut paid = betting.paid;
    paid.sort_unstable();
    let uncalled = paid[SEATS - 1] - paid[SEATS - 2];
    if [betting.total, betting.total - uncalled].contains(&settle.pot.into()) {
        return Ok(());
    }
    Err(Warning.build_finding(
        "pot_sum",
        format!("the pot is {}, but the bets add up to {}", settle.pot, betting.total),
    ))
}
