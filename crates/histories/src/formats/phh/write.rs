//! Writes a hand as one table of a `.phhs` file.

use std::fmt::{self, Display, Write};

use cutcard_rules::{Action, Card, Hand, Limit};
use toml_writer::{ToTomlValue, TomlStringBuilder};

use super::{DEAD_BLINDS_KEY, EVENTS_KEY, POSTS_KEY, reverse_heads_up};
use crate::date::Date;
use crate::history::{History, iter_discarded_cards, pad_with_zeros, replay_actions};

/// Formats a hand as a TOML table named by its number, followed by a blank line. Concatenated
/// tables form a `.phhs` file.
pub fn format_hand<'a>(history: impl Into<History<'a>>) -> String {
    let mut text = String::with_capacity(1024);
    write_table(&mut text, &history.into()).expect("writing to a string cannot fail");
    text
}

fn write_table(output: &mut String, history: &History) -> fmt::Result {
    let hand = history.hand;
    let setup = history.hand.setup();
    let players = history.hand.player_count();
    writeln!(output, "[{}]\nvariant = '{}'", history.number, setup.game.get_code())?;
    writeln!(output, "ante_trimming_status = {}", setup.ante_trimming)?;
    write_list(output, "antes", reverse_heads_up(pad_with_zeros(&setup.antes, players)))?;
    let blinds = pad_with_zeros(&setup.blinds, players);
    let posts = pad_with_zeros(&setup.posts, players);
    // PHH writes a post as a negative blind, which cannot express a post in addition to a blind.
    let needs_posts_field = blinds.iter().zip(&posts).any(|(&blind, &post)| blind > 0 && post > 0);
    if setup.game.is_stud() {
        writeln!(output, "bring_in = {}", setup.bring_in)?;
    } else {
        let signed = |(&blind, &post): (&u64, &u64)| {
            i128::from(blind) - if needs_posts_field { 0 } else { post.into() }
        };
        write_list(
            output,
            "blinds_or_straddles",
            reverse_heads_up(blinds.iter().zip(&posts).map(signed).collect()),
        )?;
    }
    match setup.game.get_limit() {
        Limit::Fixed => {
            writeln!(output, "small_bet = {}\nbig_bet = {}", setup.small_bet, setup.big_bet)?
        }
        Limit::No | Limit::Pot => writeln!(output, "min_bet = {}", setup.min_bet)?,
    }
    write_list(output, "starting_stacks", &setup.stacks)?;
    let (actions, events) = format_actions(hand);
    write_list(output, "actions", actions)?;
    writeln!(output, "hand = {}", history.get_id())?;
    if let Some(record) = history.record {
        let Date { year, month, day, time } = Date::from_millis(record.time);
        writeln!(output, "venue = 'Cutcard'\ntable = '{}'", record.table.id())?;
        writeln!(
            output,
            "time = {time}\ntime_zone = 'UTC'\nday = {day}\nmonth = {month}\nyear = {year}"
        )?;
        write_list(output, "seats", (0..players).map(|player| history.get_seat_number(player)))?;
        writeln!(output, "seat_count = {}", history.seat_count())?;
    }
    write_list(
        output,
        "players",
        history.names.iter().map(|name| TomlStringBuilder::new(name).as_basic().to_toml_value()),
    )?;
    if let Some(outcome) = hand.outcome() {
        write_list(output, "finishing_stacks", &outcome.stacks)?;
    }
    if needs_posts_field {
        write_list(output, POSTS_KEY, posts)?;
    }
    if setup.dead_blinds.iter().any(|&blind| blind > 0) {
        write_list(output, DEAD_BLINDS_KEY, &setup.dead_blinds)?;
    }
    if !events.is_empty() {
        write_list(output, EVENTS_KEY, events)?;
    }
    writeln!(output)
}

fn write_list(
    output: &mut String,
    key: &str,
    items: impl IntoIterator<Item = impl Display>,
) -> fmt::Result {
    write!(output, "{key} = [")?;
    for (index, item) in items.into_iter().enumerate() {
        write!(output, "{}{item}", if index == 0 { "" } else { ", " })?;
    }
    writeln!(output, "]")
}

/// Returns the quoted strings of `actions` and of `_cutcard_events`.
fn format_actions(hand: &Hand) -> (Vec<String>, Vec<String>) {
    let mut actions = Vec::new();
    let mut events = Vec::new();
    let show = |player: usize, cards: String| format!("'p{} sm {cards}'", player + 1);
    replay_actions(hand, |before, action, _| {
        let index = actions.len();
        match *action {
            Action::DealHole { player, ref cards } => {
                actions.push(format!(
                    "'d dh p{} {}'",
                    player + 1,
                    join_cards(cards.iter().copied())
                ));
            }
            Action::DealBoard { ref cards } => {
                actions.push(format!("'d db {}'", join_cards(cards.iter().copied().map(Some))))
            }
            Action::BringIn { player } => actions.push(format!("'p{} pb'", player + 1)),
            Action::Fold { player } => actions.push(format!("'p{} f'", player + 1)),
            Action::Call { player } => actions.push(format!("'p{} cc'", player + 1)),
            Action::Raise { player, to } => actions.push(format!("'p{} cbr {to}'", player + 1)),
            Action::Discard { player, slots: 0 } => actions.push(format!("'p{} sd'", player + 1)),
            Action::Discard { player, slots } => {
                actions.push(format!(
                    "'p{} sd {}'",
                    player + 1,
                    join_cards(iter_discarded_cards(before, player, slots))
                ));
            }
            Action::Show { player, ref cards } => {
                let holes = cards.iter().zip(before.get_hole_cards(player));
                let public_cards: Vec<_> = holes
                    .map(|(card, hole)| card.or(hole.card.filter(|_| hole.is_public())))
                    .collect();
                // PokerKit rejects a hand whose winner shows only some cards, so a partial show is
                // written as an event.
                match public_cards.contains(&None) {
                    true => events.push(format!(
                        "'{index} show p{} {}'",
                        player + 1,
                        join_cards(cards.iter().copied())
                    )),
                    false => actions.push(show(player, join_cards(public_cards.into_iter()))),
                }
            }
            Action::Muck { player } => actions.push(format!("'p{} sm'", player + 1)),
            Action::Forfeit { ref players } => {
                let players: Vec<String> =
                    players.iter().map(|player| format!("p{}", player + 1)).collect();
                events.push(format!("'{index} forfeit {}'", players.join(" ")));
            }
            Action::Redeal => events.push(format!("'{index} redeal'")),
            Action::RunTwice => events.push(format!("'{index} run_twice'")),
        }
    });
    // In PHH, a stud hand that was tabled all-in is shown again after its last card.
    if hand.outcome().is_some_and(|outcome| outcome.showdown) {
        let needs_second_show = |&player: &usize| {
            hand.is_tabled(player) && hand.get_hole_cards(player).iter().any(|hole| !hole.shown)
        };
        let cards = |player| join_cards(hand.get_hole_cards(player).iter().map(|hole| hole.card));
        actions.extend(
            (0..hand.player_count())
                .filter(needs_second_show)
                .map(|player| show(player, cards(player))),
        );
    }
    (actions, events)
}

fn join_cards(cards: impl Iterator<Item = Option<Card>>) -> String {
    cards.map(|card| card.map_or_else(|| "??".to_owned(), |card| card.to_string())).collect()
}
