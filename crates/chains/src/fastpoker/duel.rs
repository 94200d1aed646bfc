//! The checks on sit-and-go duels: cards, stakes and bounty points.

use super::Severity::{Invalid, Warning};
use super::play::{check_cards, compute_strength};
use super::{Duel, Finding, Report};

pub(super) fn check_duels(report: &Report, findings: &mut Vec<Finding>) {
    let mut previous: Option<&Duel> = None;
    for duel in report.iter_duels() {
        findings.extend(
            check_cards(duel.board.into_iter().chain(duel.holes.into_iter().flatten())).err(),
        );
        if duel.is_resolution() {
            let before = previous
                .filter(|step| step.seats == duel.seats && !step.is_resolution())
                .map(|step| step.stacks);
            let checks = [check_point(duel), check_stake(duel, before), check_winner(duel, before)];
            findings.extend(checks.into_iter().filter_map(Result::err));
        }
        previous = Some(duel);
    }
}

fn has_flag(duel: &Duel, flag: u8) -> bool {
    duel.flags & flag != 0
}

/// Returns the winner's index in `duel.seats`, or `None` for a tie or an unknown seat.
fn find_winner_index(duel: &Duel) -> Option<usize> {
    duel.seats.iter().position(|&seat| seat == duel.winner).filter(|_| !has_flag(duel, Duel::TIE))
}

/// Only a knockout moves a point.
fn check_point(duel: &Duel) -> Result<(), Finding> {
    let is_loser_busted =
        find_winner_index(duel).map_or(duel.stacks.contains(&0), |side| duel.stacks[1 - side] == 0);
    let knockout = is_loser_busted && !has_flag(duel, Duel::TIE);
    if has_flag(duel, Duel::POINT) && !knockout {
        Err(Invalid.build_finding(
            "point_without_knockout",
            "a duel moves a bounty point, but knocks nobody out",
        ))
    } else if has_flag(duel, Duel::POINT) != knockout || has_flag(duel, Duel::BUSTED) != knockout {
        Err(Warning.build_finding(
            "duel_flags",
            "a duel's knockout and point flags disagree with the loser's stack",
        ))
    } else {
        Ok(())
    }
}

/// A decided duel moves its stake and a tie moves nothing. The stake is capped by the shorter
/// stack.
fn check_stake(duel: &Duel, before: Option<[u64; 2]>) -> Result<(), Finding> {
    let stake = duel.stake;
    let after = duel.stacks;
    let moved = if has_flag(duel, Duel::TIE) { 0 } else { stake };
    let undo = |side: usize| {
        let mut stacks = after;
        stacks[side] = after[side].checked_sub(moved)?;
        stacks[1 - side] = after[1 - side].checked_add(moved)?;
        Some(stacks).filter(|stacks| before.is_none_or(|before| before == *stacks))
    };
    let side = find_winner_index(duel).unwrap_or(0);
    let Some(shorter) = undo(side).or_else(|| undo(1 - side)).map(|[a, b]| a.min(b)) else {
        let message = format!(
            "a duel leaves stacks of {} and {}, which moving {moved} does not give",
            after[0], after[1]
        );
        return Err(Invalid.build_finding("duel_stake", message));
    };
    if stake > shorter {
        return Err(Invalid.build_finding(
            "duel_stake",
            format!("a duel's stake, {stake}, is above the shorter stack, {shorter}"),
        ));
    }
    // The stake is also at least eight big blinds, but the record does not say what those are at
    // this level.
    let min_stake =
        if duel.level < 2 { 0 } else { 375 * (2 + u64::from(duel.level.saturating_sub(3))) / 2 };
    if !has_flag(duel, Duel::TIE) && stake < min_stake.min(shorter) {
        let message = format!(
            "a duel's stake, {stake}, is below the {min_stake} of blind level {}",
            duel.level
        );
        return Err(Warning.build_finding("duel_stake", message));
    }
    Ok(())
}

fn check_winner(duel: &Duel, before: Option<[u64; 2]>) -> Result<(), Finding> {
    let [Some(a), Some(b)] = duel.holes.map(|hole| compute_strength(hole, duel.board)) else {
        return Err(
            Warning.build_finding("doubtful_winner", "a duel ends without both hands and a board")
        );
    };
    let by_cards = (a != b).then_some(usize::from(b > a));
    let by_chips = before.and_then(|before| (0..2).find(|&side| duel.stacks[side] > before[side]));
    let reported_winner = find_winner_index(duel);
    if reported_winner.is_none()
        && !has_flag(duel, Duel::TIE)
        && by_chips.is_none_or(|side| Some(side) == by_cards)
    {
        return Err(
            Warning.build_finding("doubtful_winner", "a duel's winner is neither of its seats")
        );
    }
    if reported_winner != by_cards || by_chips.is_some_and(|side| Some(side) != by_cards) {
        let [a, b] = duel.seats;
        return Err(Invalid.build_finding(
            "wrong_winner",
            format!("the duel of seats {a} and {b} does not go as its cards do"),
        ));
    }
    Ok(())
}
