//! Human-readable hand histories. They contain only numbers, cards and addresses, and no untrusted
//! text.

use cutcard_rules::Ranking;

use super::event::{code, kind};
use super::{Action, Duel, Event, HandAudit, NONE, Receipt, Report, Settle, card};

impl Report {
    /// The hand's history, a line at a time. Amounts are in the table's smallest unit.
    pub fn format_history(&self) -> Vec<String> {
        let mut lines = vec![format!("Hand {} at table {}", self.hand, self.table)];
        lines.extend(
            (0..)
                .zip(self.list_wallets())
                .filter_map(|(seat, wallet)| Some(format!("Seat {seat}: {}", wallet?))),
        );
        let board = self.find_settle().map_or([NONE; 5], |settle| settle.board);
        for event in &self.events {
            match event {
                Event::Action(action) => lines.extend(format_action(action, &board)),
                Event::Duel(duel) => format_duel(duel, &mut lines),
                Event::Settle(settle) => format_settle(settle, &mut lines),
            }
        }
        lines
    }
}

impl HandAudit {
    /// The report's history, if there is one, and the jackpots.
    pub fn format_history(&self) -> Vec<String> {
        let mut lines = self.report.as_ref().map(Report::format_history).unwrap_or_default();
        for receipt in &self.receipts {
            let Receipt { mini_hit, mini_total, mini_per_seat, grand_hit, grand_amount, .. } =
                receipt.value;
            lines.extend(
                (mini_hit == 1).then(|| {
                    format!("Mini jackpot: {mini_total} lamports, {mini_per_seat} a seat")
                }),
            );
            lines.extend(
                (grand_hit == 1)
                    .then(|| format!("Grand jackpot: {grand_amount} millionths of $FP")),
            );
        }
        lines
    }
}

fn format_action(action: &Action, board: &[u8; 5]) -> Option<String> {
    let Action { actor, amount, pot, .. } = *action;
    let description = match (action.kind, action.code) {
        (kind::START, _) => return Some("Blinds".into()),
        (kind::ROSTER | kind::CRANK, _) | (kind::DEAL, 1) => return None,
        (kind::DEAL, _) => return Some("Hole cards".into()),
        (kind::BOARD, _) => {
            let (street, cards) = match action.street {
                1 | 8 => ("Flop", 3),
                2 | 9 => ("Turn", 4),
                3 | 10 => ("River", 5),
                _ => ("Board", 5),
            };
            return Some(format!("{street}: {} (pot {pot})", card::format_cards(&board[..cards])));
        }
        (kind::BLIND, 0) => format!("posts the small blind, {amount}"),
        (kind::BLIND, _) => format!("posts the big blind, {amount}"),
        (kind::PLAY, code::FOLD) => "folds".into(),
        (kind::PLAY, code::CHECK) => "checks".into(),
        (kind::PLAY, code::CALL) => format!("calls {amount}"),
        (kind::PLAY, code::BET) => format!("bets {amount}"),
        (kind::PLAY, code::RAISE) => format!("raises, adding {amount}"),
        (kind::PLAY, code::ALL_IN) => format!("goes all-in, adding {amount}"),
        (kind::PLAY, code::SIT_OUT) => "sits out".into(),
        (kind::PLAY, code::RETURN) => "returns".into(),
        (kind::PLAY, code::LEAVE) => "leaves".into(),
        (kind::PLAY, code::REBUY) => format!("buys {amount} more"),
        (kind::TIMEOUT, _) if action.is_fold() => "times out and folds".into(),
        (kind::TIMEOUT, code::CHECK) => "times out and checks".into(),
        (kind::TIMEOUT, code::ALL_IN) => format!("times out and is put all-in, adding {amount}"),
        (kind, code) => {
            format!("makes an unknown move (kind {kind}, code {code}, amount {amount})")
        }
    };
    Some(format!("  seat {actor} {description}"))
}

fn format_shown_cards(seat: u8, hole: [u8; 2], board: [u8; 5]) -> String {
    let best = card::decode_seven_cards(hole, board)
        .and_then(|cards| Ranking::High.find_best_holding(&cards));
    format!(
        "  seat {seat} shows {}{}",
        card::format_cards(&hole),
        best.map(|best| format!(": {}", best.format_name())).unwrap_or_default()
    )
}

fn format_duel(duel: &Duel, lines: &mut Vec<String>) {
    let [a, b] = duel.seats;
    let round = duel.round;
    if duel.is_resolution() {
        lines.push(format!(
            "Duel of seats {a} and {b} for {}: {}",
            duel.stake,
            card::format_cards(&duel.board)
        ));
        lines.extend(
            [0, 1].map(|side| format_shown_cards(duel.seats[side], duel.holes[side], duel.board)),
        );
        let result = if duel.flags & Duel::TIE != 0 {
            "a tie".into()
        } else {
            format!("seat {} wins", duel.winner)
        };
        let point = if duel.flags & Duel::POINT != 0 { " and takes a bounty point" } else { "" };
        lines.push(format!(
            "  {result}{point}; the stacks are {} and {}",
            duel.stacks[0], duel.stacks[1]
        ));
    } else if let Some(side) = duel.seats.iter().position(|&seat| seat == duel.actor) {
        let choice = match duel.choices[side] {
            1 => "plays these cards",
            2 => "asks for new cards",
            _ => "has not chosen",
        };
        lines.push(format!("Duel, round {round}: seat {} {choice}", duel.actor));
    }
}

fn format_settle(settle: &Settle, lines: &mut Vec<String>) {
    let board: Vec<u8> = settle.board.into_iter().filter(|&card| card != NONE).collect();
    let ending = if settle.fold_win == 0 { "Showdown" } else { "Won by folds" };
    lines.push(if board.is_empty() {
        ending.into()
    } else {
        format!("{ending}: {}", card::format_cards(&board))
    });
    let shown = (0..).zip(settle.shown).filter(|(_, hole)| *hole != [NONE; 2]);
    lines.extend(shown.map(|(seat, hole)| format_shown_cards(seat, hole, settle.board)));
    let winners: Vec<String> = settle.winning_seats().map(|seat| format!("seat {seat}")).collect();
    let winners = if winners.is_empty() { "nobody".into() } else { winners.join(" and ") };
    lines.push(format!("Pot {}, rake {}, won by {winners}", settle.pot, settle.rake));
}
