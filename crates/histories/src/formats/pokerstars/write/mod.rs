//! Exports a hand as PokerStars text. This module writes the header and the forced bets.

mod actions;
mod results;

use cutcard_rules::{Chips, Hand, Limit, Move, Step};

use super::{ANNOTATION_PREFIX, format_game_name, names};
use crate::date::Date;
use crate::history::{History, pad_with_zeros};

/// Formats a hand, with its trailing blank lines. Concatenated hands form a history file.
pub fn format_hand<'a>(history: impl Into<History<'a>>) -> String {
    let history = history.into();
    let hand = history.hand;
    let names = names::sanitize_names(&history.names);
    let mut writer =
        Writer { history, hand, names, output: String::with_capacity(2048), street: None };
    writer.write_header();
    writer.write_forced_bets();
    let mucks = writer.write_actions();
    writer.write_showdown(&mucks);
    if let Some(outcome) = hand.outcome() {
        writer.write_summary(outcome);
    }
    writer.output + "\n\n\n"
}

/// Appends a formatted line to the output of a `Writer`.
macro_rules! write_line {
    ($writer:expr, $($format:tt)*) => {{
        let line = format!($($format)*);
        $writer.output.push_str(&line);
        $writer.output.push('\n');
    }};
}
use write_line;

struct Writer<'a> {
    history: History<'a>,
    hand: &'a Hand,
    names: Vec<String>,
    output: String,
    /// The last street whose heading was written.
    street: Option<u8>,
}

impl Writer<'_> {
    /// Returns the big blind, which equals the smallest bet.
    fn get_big_blind(&self) -> Chips {
        let setup = self.hand.setup();
        if setup.game.get_limit() == Limit::Fixed { setup.small_bet } else { setup.min_bet }
    }

    /// Returns the players who post the small and the big blind. If the blinds are equal, the
    /// posting order decides.
    fn find_blind_players(&self) -> (Option<usize>, Option<usize>) {
        let blinds = &self.hand.setup().blinds;
        let order: Vec<usize> =
            if blinds.len() == 2 { vec![1, 0] } else { (0..blinds.len()).collect() };
        let big = order.iter().copied().rfind(|&player| blinds[player] == self.get_big_blind());
        (
            order.into_iter().find(|&player| {
                Some(player) != big && (1..=self.get_big_blind()).contains(&blinds[player])
            }),
            big,
        )
    }

    fn list_players_by_seat(&self) -> Vec<usize> {
        let mut players: Vec<usize> = (0..self.hand.player_count()).collect();
        players.sort_by_key(|&player| self.history.get_seat_number(player));
        players
    }

    /// Returns the button's seat number. It is the table's button, which may be an empty seat, if
    /// player 0 is the next player after it.
    fn get_button_seat(&self) -> usize {
        let seats = self.list_players_by_seat();
        let next = |button| {
            seats
                .iter()
                .copied()
                .find(|&player| self.history.get_seat_number(player) > button)
                .unwrap_or(seats[0])
        };
        let button =
            self.history.record.map(|record| record.button + 1).filter(|&button| next(button) == 0);
        button.unwrap_or(self.history.get_seat_number(self.hand.player_count() - 1))
    }

    fn write_header(&mut self) {
        let setup = self.hand.setup();
        let record = self.history.record;
        let posted = self.find_blind_players().0.map(|player| setup.blinds[player]);
        let small = posted
            .or(record.map(|record| record.stakes.small_blind))
            .unwrap_or(self.get_big_blind() / 2);
        let (low, high) = match setup.game.get_limit() {
            Limit::Fixed => (setup.small_bet, setup.big_bet),
            Limit::No | Limit::Pot => (small, setup.min_bet),
        };
        let Date { year, month, day, time } =
            Date::from_millis(record.map_or(0, |record| record.time));
        let id = self.history.get_id();
        let game = format_game_name(setup.game);
        write_line!(
            self,
            "PokerStars Hand #{id}:  {game} ({low}/{high}) - {year}/{month:02}/{day:02} {time} UTC"
        );
        let table = record.map_or_else(String::new, |record| format!(" {:.8}", record.table.id()));
        let button = match setup.game.is_stud() && self.list_players_by_seat()[0] == 0 {
            true => String::new(),
            false => format!(" Seat #{} is the button", self.get_button_seat()),
        };
        write_line!(
            self,
            "Table 'Cutcard{table}' {}-max (Play Money){button}",
            self.history.seat_count()
        );
        for player in self.list_players_by_seat() {
            write_line!(
                self,
                "Seat {}: {} ({} in chips)",
                self.history.get_seat_number(player),
                self.names[player],
                setup.stacks[player]
            );
        }
    }

    fn write_forced_bets(&mut self) {
        let hand = self.hand;
        let setup = self.hand.setup();
        let players = self.hand.player_count();
        let (small, big) = self.find_blind_players();
        let mut remaining = setup.stacks.clone();
        let mut post = |writer: &mut Self, player: usize, label: &str, amount: Chips| {
            if amount > 0 {
                remaining[player] -= amount;
                write_line!(
                    writer,
                    "{}: posts {label} {amount}{}",
                    writer.names[player],
                    format_all_in_suffix(remaining[player] == 0)
                );
            }
        };
        self.list_players_by_seat()
            .into_iter()
            .for_each(|player| post(self, player, "the ante", hand.get_posted(player).ante));
        small
            .into_iter()
            .for_each(|player| post(self, player, "small blind", hand.get_posted(player).blind));
        big.into_iter()
            .for_each(|player| post(self, player, "big blind", hand.get_posted(player).blind));
        for player in 0..players {
            let posted = hand.get_posted(player);
            if ![small, big].contains(&Some(player)) {
                post(self, player, "straddle", posted.blind);
            }
            if posted.post == self.get_big_blind() && posted.dead_blind > 0 {
                post(self, player, "small & big blinds", posted.post + posted.dead_blind);
            } else {
                post(self, player, "big blind", posted.post);
                post(self, player, "small blind", posted.dead_blind);
            }
        }

        // Annotations record what the lines above omit: the amounts that short stacks were required
        // to post, and whether antes are trimmed.
        let blinds = pad_with_zeros(&setup.blinds, players);
        let posts = pad_with_zeros(&setup.posts, players);
        let has_short_post = (0..players)
            .any(|p| (hand.get_posted(p).blind, hand.get_posted(p).post) != (blinds[p], posts[p]));
        if has_short_post
            || (big.is_none() && (!setup.game.is_stud() || !setup.dead_blinds.is_empty()))
        {
            for (label, list) in [
                ("blinds", blinds),
                ("posts", posts),
                ("dead blinds", pad_with_zeros(&setup.dead_blinds, players)),
            ] {
                write_line!(self, "{ANNOTATION_PREFIX}{label} {}", join_with_spaces(list));
            }
        }
        let antes = (0..players).filter(|&player| hand.get_posted(player).ante > 0).count();
        if antes > 0 && setup.ante_trimming != (antes > 1) {
            write_line!(
                self,
                "{ANNOTATION_PREFIX}antes are {}",
                if setup.ante_trimming { "trimmed" } else { "not trimmed" }
            );
        }
        let is_full_bring_in =
            |step: &Step| step.kind == Move::BringIn && step.added == setup.bring_in;
        if setup.game.is_stud() && !hand.steps().iter().any(is_full_bring_in) {
            write_line!(self, "{ANNOTATION_PREFIX}bring-in {}", setup.bring_in);
        }
        self.write_returned_bets(0);
    }

    /// Writes the bets that were returned after `after` actions.
    fn write_returned_bets(&mut self, after: usize) {
        for returned in self.hand.returned().iter().filter(|returned| returned.after == after) {
            write_line!(
                self,
                "Uncalled bet ({}) returned to {}",
                returned.amount,
                self.names[returned.player]
            );
        }
    }
}

const RUN_LABELS: [&str; 2] = ["FIRST ", "SECOND "];

fn format_all_in_suffix(is_all_in: bool) -> &'static str {
    if is_all_in { " and is all-in" } else { "" }
}

fn join_with_spaces(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(" ")
}
