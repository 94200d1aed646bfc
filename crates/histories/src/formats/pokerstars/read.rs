//! Replays one PokerStars hand.

use cutcard_rules::{Chips, Hand, MAX_PLAYERS};

use super::header::Header;
use super::interpreter::LineInterpreter;
use super::line::{Line, extract_amount};
use crate::amount::{Amount, AmountError, ChipUnit};
use crate::error::ReplayError;
use crate::replay::{Replay, start_hand};

pub(super) fn replay_hand(text: &str, replay: &mut Replay) -> Result<(), ReplayError> {
    let mut lines =
        text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty()).peekable();
    let title = lines.next().unwrap_or_default();
    replay.hand = title.split(['#', ':']).nth(1).map(str::to_owned);
    let header = Header::parse(title)?;
    replay.game = Some(header.game);
    let table = lines.next_if(|line| line.starts_with("Table ")).unwrap_or_default();
    let button =
        table.rsplit_once("Seat #").and_then(|(_, rest)| rest.split(' ').next()?.parse().ok());
    let mut seats = Vec::new();
    while let Some(seat) = lines.peek().and_then(|line| Seat::parse(line)) {
        let seat = seat?;
        if seats.len() == MAX_PLAYERS
            || seats
                .iter()
                .any(|other: &Seat| other.name == seat.name || other.number == seat.number)
        {
            return Err(ReplayError::InvalidSeat { seat: seat.number });
        }
        seats.push(seat);
        lines.next();
    }
    if button.is_none() && !header.game.is_stud() || seats.is_empty() {
        return Err(ReplayError::MissingSeats);
    }

    let names: Vec<&str> = seats.iter().map(|seat| seat.name).collect();
    let mut body = Vec::new();
    for text in lines.by_ref().take_while(|&line| line != "*** SUMMARY ***") {
        if text == "Hand cancelled" {
            return Err(ReplayError::Cancelled);
        }
        if let Some(mut line) = Line::parse(text, &names)
            .map_err(|error| ReplayError::at_action(body.len(), text, error))?
        {
            line.player_mut().into_iter().for_each(|&mut seat| seats[seat].mentioned = true);
            body.push((text, line));
        }
    }
    let summary = Summary::parse(lines, &mut seats)?;

    // The rules order players from the button's left. A player who sits out may have a seat line
    // and no other line, and is excluded.
    let dealt_in =
        |&seat: &usize| seats[seat].mentioned || (summary.is_none() && !seats[seat].out_of_hand);
    let mut order: Vec<usize> = (0..seats.len()).filter(dealt_in).collect();
    order.sort_by_key(|&seat| (Some(seats[seat].number) <= button, seats[seat].number));
    for player in body.iter_mut().filter_map(|(_, line)| line.player_mut()) {
        *player = order.iter().position(|seat| seat == player).unwrap_or_default();
    }
    let seats: Vec<&Seat> = order.iter().map(|&seat| &seats[seat]).collect();
    replay.players = seats.iter().map(|seat| seat.name.to_owned()).collect();

    let mut unit = if header.has_currency { ChipUnit::CENT } else { ChipUnit::default() };
    let amounts = body
        .iter()
        .filter_map(|(_, line)| line.extract_amount())
        .chain(seats.iter().map(|seat| seat.stack));
    amounts
        .chain(header.stakes)
        .chain(header.cap)
        .chain(summary.map(|summary| summary.rake))
        .for_each(|amount| unit.extend_precision(amount));
    let stacks: Vec<Chips> = seats.iter().map(|seat| unit.to_chips(seat.stack)).collect();
    let setup = header.build_setup(&stacks, body.iter().map(|(_, line)| line), unit);
    let mut paid: Vec<Chips> = vec![0; seats.len()];
    let mut interpreter = LineInterpreter::new(
        start_hand(setup, unit)?,
        unit,
        seats.iter().map(|seat| seat.number).collect(),
    );
    for (index, (text, line)) in body.into_iter().enumerate() {
        if let Line::Paid(player, amount) = line {
            paid[player] = paid[player].saturating_add(unit.to_chips(amount));
        }
        interpreter
            .handle_line(line)
            .map_err(|error| ReplayError::at_action(index, text, error))?;
    }
    interpreter.deal_hole_cards(true).map_err(ReplayError::FinalDeal)?;

    let hand = &interpreter.hand;
    replay.record_final_stacks(hand, unit)?;
    // Chips above the cap were not in play, so they are added back.
    let uncapped_stack = |player: usize| {
        (stacks[player] - hand.setup().stacks[player]).saturating_add(hand.get_stack(player))
    };
    replay.stacks = Some(
        (0..hand.player_count()).map(|player| unit.to_amount(uncapped_stack(player))).collect(),
    );
    if text.contains(" cashed out the hand for ") {
        return Err(ReplayError::CashedOut);
    }
    let summary = summary.ok_or(ReplayError::MissingSummary)?;
    // Older histories return an uncalled bet without a line for it.
    if !text.contains("Uncalled bet (") && unit.to_chips(summary.pot) == hand.pot() {
        hand.returned()
            .iter()
            .for_each(|bet| paid[bet.player] = paid[bet.player].saturating_add(bet.amount));
    }
    summary.check_payouts(hand, &paid, unit, replay)
}

struct Seat<'a> {
    number: usize,
    name: &'a str,
    stack: Amount,
    out_of_hand: bool,
    /// Whether any later line refers to the player.
    mentioned: bool,
}

impl<'a> Seat<'a> {
    /// Splits a line such as `Seat 3: …` into the seat number and the remainder.
    fn split_line(line: &str) -> Option<(usize, &str)> {
        let (number, rest) = line.strip_prefix("Seat ")?.split_once(": ")?;
        Some((number.parse().ok()?, rest))
    }

    fn parse(line: &'a str) -> Option<Result<Seat<'a>, AmountError>> {
        let (number, rest) = Seat::split_line(line)?;
        let (before, after) = rest.rsplit_once(" in chips")?;
        let (name, stack) = before.rsplit_once(" (")?;
        let out_of_hand = after.contains("out of hand") || after.contains("sitting out");
        Some(extract_amount(stack).map(|stack| Seat {
            number,
            name,
            stack,
            out_of_hand,
            mentioned: false,
        }))
    }
}

#[derive(Clone, Copy)]
struct Summary {
    pot: Amount,
    rake: Amount,
}

impl Summary {
    fn parse<'a>(
        lines: impl Iterator<Item = &'a str>,
        seats: &mut [Seat],
    ) -> Result<Option<Summary>, AmountError> {
        let mut summary = None;
        for line in lines {
            if let Some((pot, rake)) =
                line.strip_prefix("Total pot ").and_then(|rest| rest.split_once("| Rake "))
            {
                summary = Some(Summary { pot: extract_amount(pot)?, rake: extract_amount(rake)? });
            } else if let Some((number, result)) = Seat::split_line(line) {
                let seat = seats.iter_mut().find(|seat| seat.number == number && !seat.out_of_hand);
                seat.into_iter()
                    .for_each(|seat| seat.mentioned |= !result.ends_with("is sitting out"));
            }
        }
        Ok(summary)
    }

    /// Checks the amounts in `paid` against the awards of `hand`. Each player's part of the rake is
    /// not checked.
    fn check_payouts(
        self,
        hand: &Hand,
        paid: &[Chips],
        unit: ChipUnit,
        replay: &mut Replay,
    ) -> Result<(), ReplayError> {
        let rake = unit.to_chips(self.rake);
        let awards = || {
            hand.outcome().into_iter().flat_map(|outcome| &outcome.pots).flat_map(|pot| &pot.awards)
        };
        let mut total: Chips = 0;
        for (player, &paid) in paid.iter().enumerate() {
            let won = awards().filter(|award| award.player == player).map(|award| award.amount);
            let uncalled = hand.returned().iter().filter(|returned| returned.player == player);
            let expected =
                won.clone().chain(uncalled.map(|returned| returned.amount)).sum::<Chips>();
            // The rake is deducted before a pot is split, which can move each odd chip.
            let tolerance = if rake > 0 { won.count() as Chips } else { 0 };
            if paid > expected + tolerance
                || paid.saturating_add(rake).saturating_add(tolerance) < expected
            {
                return Err(ReplayError::PayoutMismatch {
                    player: replay.get_player_name(player),
                    paid: unit.to_amount(paid),
                    expected: unit.to_amount(expected),
                });
            }
            total += paid;
        }
        let pot: Chips = awards().map(|award| award.amount).sum();
        let uncalled: Chips = hand.returned().iter().map(|returned| returned.amount).sum();
        let recorded = unit.to_chips(self.pot);
        // A history may count an uncalled bet as part of the pot.
        if total.saturating_add(rake) != pot + uncalled
            || !(pot..=pot + uncalled).contains(&recorded)
        {
            return Err(ReplayError::PotMismatch {
                expected: unit.to_amount(pot),
                recorded: self.pot,
                paid: unit.to_amount(total.saturating_sub(uncalled)),
                rake: self.rake,
            });
        }
        replay.message =
            (rake > 0).then(|| format!("the stacks are before a rake of {}", self.rake));
        Ok(())
    }
}
