//! Checks of the dealer's settlement against the rules and the pay-ins.

use super::betting::ReplayedHand;
use super::{Check, Evidence, Findings, Game, Outcome};

pub(super) fn check_winner(game: &Game, played: Option<&ReplayedHand>, findings: &mut Findings) {
    let Some(order) = &game.settlement else {
        return findings.add_unchecked(Check::Winner, "the dealer has named no winner");
    };
    let Some((played, outcome)) = played.and_then(|played| Some((played, played.hand.outcome()?)))
    else {
        return findings.add_unchecked(
            Check::Winner,
            "it takes legal bets, the whole board and every live hand",
        );
    };
    let (severity, caveat) = match played.is_ambiguous {
        true => (Outcome::Unchecked, ", unless a late answer was a timeout"),
        false => (Outcome::Failed, ""),
    };
    let mut best: Vec<usize> =
        outcome.pots.iter().take(1).flat_map(|pot| &pot.awards).map(|it| it.player).collect();
    best.sort_unstable();
    if order.winners != best {
        let message = format!(
            "the dealer names seats {:?} as winners, and it should be {best:?}{caveat}",
            order.winners
        );
        findings.add_finding(Check::Winner, severity, message);
    }
    for ((player, &paid), &due) in
        game.players.iter().zip(&order.settle_amounts).zip(&outcome.stacks)
    {
        // `bet` drops the odd chips of a split pot, which `check_sums` notes.
        let odd_chips =
            if best.contains(&player.seating.seat) { best.len() as i128 - 1 } else { 0 };
        if !(0..=odd_chips).contains(&(i128::from(due) - i128::from(paid))) {
            findings.add_finding(
                Check::Winner,
                severity,
                format!("{player} gets {paid} chips, and is due {due}{caveat}"),
            );
        }
    }
}

pub(super) fn check_sums(game: &Game, evidence: &Evidence, findings: &mut Findings) {
    let check = Check::Payouts;
    for (seat, player) in game.players.iter().enumerate() {
        let txid = &player.seating.payin_tx;
        let stake = player.stake;
        if let Some(other) = game.players[..seat]
            .iter()
            .find(|other| other.seating.payin_tx.eq_ignore_ascii_case(txid))
        {
            findings.add_failure(check, format!("{other} and {player} cite the same pay-in"));
        }
        match evidence.pay_ins.get(txid) {
            Some(&paid) if paid == stake => {}
            Some(paid) => findings.add_failure(
                check,
                format!("{player} got {stake} chips, and paid the cashier for {paid}"),
            ),
            None => findings.add_unchecked(
                check,
                format!("the pay-in of {player} to the cashier was not found"),
            ),
        }
    }
    let Some(order) = &game.settlement else {
        return findings.add_unchecked(check, "the dealer has ordered no payout");
    };
    let names = game.players.iter().map(|player| &player.seating.name);
    if !names.eq(&order.player_ids) || order.settle_amounts.len() != game.players.len() {
        findings.add_failure(
            check,
            format!("the order pays {:?}, which is not one amount for each seat", order.player_ids),
        );
    }
    if let Some(amount) = order.settle_amounts.iter().find(|amount| **amount < 0) {
        findings.add_failure(check, format!("the order has an amount of {amount}"));
    }
    let paid_in: i128 = game.players.iter().map(|player| i128::from(player.stake)).sum();
    let paid_out: i128 = order.settle_amounts.iter().map(|&amount| i128::from(amount)).sum();
    match paid_in - paid_out {
        0 => {}
        odd if odd > 0 && odd < order.winners.len().min(game.players.len()) as i128 => {
            findings
                .add_note(check, format!("the cashier keeps the {odd} odd chips of a split pot"));
        }
        _ => findings.add_failure(
            check,
            format!("the order pays out {paid_out} chips, and {paid_in} were paid in"),
        ),
    }
    let Some(result) = &game.result else {
        return findings.add_unchecked(check, "the cashier has reported no payout");
    };
    for (player, &amount) in
        game.players.iter().zip(&order.settle_amounts).filter(|(_, amount)| **amount > 0)
    {
        match result.payout_txs.get(player.seating.seat).map_or("", String::as_str) {
            "" | "failed" => findings
                .add_failure(check, format!("the cashier did not pay {player} the {amount} chips")),
            "pending" => findings.add_unchecked(
                check,
                format!("the cashier's payment to {player} was still pending"),
            ),
            _ => {}
        }
    }
}
