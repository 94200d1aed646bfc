//! The first line of a hand, and the `Setup` that follows from it and from the forced bets.

use std::sync::LazyLock;

use cutcard_rules::{Chips, Game, Limit, Setup};

use super::format_game_name;
use super::line::{Annotation, Line, PlayerAction, Post, extract_amount, is_currency};
use crate::amount::{Amount, ChipUnit};
use crate::error::ReplayError;
use crate::excerpt::Excerpt;

pub(super) struct Header {
    pub game: Game,
    /// The two blinds, or in fixed limit the two bet sizes.
    pub stakes: [Amount; 2],
    /// The maximum that a player can lose in the hand.
    pub cap: Option<Amount>,
    /// Whether the stakes have a currency symbol.
    pub has_currency: bool,
}

impl Header {
    pub fn parse(title: &str) -> Result<Header, ReplayError> {
        static NAMES: LazyLock<[(Game, String); Game::ALL.len()]> =
            LazyLock::new(|| Game::ALL.map(|game| (game, format_game_name(game))));
        let best_match = NAMES
            .iter()
            .filter_map(|(game, name)| Some((name.len(), *game, title.split_once(name.as_str())?)));
        // The longest name wins. "5 Card Omaha" contains a supported name, but is another game.
        let best_match = best_match.max().filter(|(_, _, (before, _))| !before.ends_with(" Card "));
        let (_, game, (_, rest)) = best_match
            .ok_or_else(|| ReplayError::UnsupportedGame { header: Excerpt::new(title) })?;
        let tokens = || rest.split([' ', '(', ')', ',']);
        let (token, stakes) = tokens()
            .find_map(|token| {
                token.split_once('/').and_then(|(low, high)| {
                    Some((token, [extract_amount(low).ok()?, extract_amount(high).ok()?]))
                })
            })
            .ok_or_else(|| ReplayError::MissingStakes { header: Excerpt::new(title) })?;
        let cap = tokens()
            .zip(tokens().skip(1))
            .find(|&(_, next)| next == "Cap")
            .map(|(cap, _)| extract_amount(cap));
        Ok(Header {
            game,
            stakes,
            cap: cap.transpose()?,
            has_currency: token.starts_with(is_currency),
        })
    }

    /// Builds the setup from the starting `stacks` and the forced bets in `lines`.
    pub fn build_setup<'a>(
        &self,
        stacks: &[Chips],
        lines: impl Iterator<Item = &'a Line>,
        unit: ChipUnit,
    ) -> Setup {
        let [low, high] = self.stakes.map(|stake| unit.to_chips(stake));
        let cap = self.cap.map_or(Chips::MAX, |cap| unit.to_chips(cap));
        let zeros = || vec![0; stacks.len()];
        let mut setup = Setup {
            game: self.game,
            stacks: stacks.iter().map(|&stack| stack.min(cap)).collect(),
            antes: zeros(),
            blinds: zeros(),
            posts: zeros(),
            dead_blinds: zeros(),
            ..Setup::default()
        };
        let big_blind = match self.game.get_limit() {
            Limit::Fixed => {
                setup.small_bet = low;
                setup.big_bet = high;
                low
            }
            Limit::No | Limit::Pot => {
                setup.min_bet = high;
                high
            }
        };
        let chips = |amounts: &[Amount]| {
            amounts.iter().map(|&amount| unit.to_chips(amount)).collect::<Vec<_>>()
        };
        let mut small_posted = false;
        let mut big_posted = false;
        let mut annotations = Vec::new();
        for line in lines {
            match *line {
                Line::Post(player, post, amount) => {
                    let amount = unit.to_chips(amount);
                    let all_in = amount.saturating_add(setup.antes[player]) == setup.stacks[player];
                    // A short stack posts less than the big blind, but the other players owe it in
                    // full.
                    let required = if all_in { amount.max(big_blind) } else { amount };
                    match post {
                        Post::Ante => setup.antes[player] = amount,
                        Post::Small if small_posted || big_posted => {
                            setup.dead_blinds[player] = amount
                        }
                        Post::Small => {
                            setup.blinds[player] = amount;
                            small_posted = true;
                        }
                        Post::Big if big_posted => setup.posts[player] = required,
                        Post::Big => {
                            setup.blinds[player] = required;
                            big_posted = true;
                        }
                        Post::SmallAndBig => {
                            setup.posts[player] = big_blind;
                            setup.dead_blinds[player] = amount.saturating_sub(big_blind);
                        }
                        Post::Straddle => setup.blinds[player] = amount,
                    }
                }
                Line::Action(_, PlayerAction::BringIn(amount)) => {
                    setup.bring_in = unit.to_chips(amount)
                }
                Line::Annotation(ref annotation) => annotations.push(annotation),
                _ => {}
            }
        }
        // An ante by exactly one player is a big-blind ante, which is not trimmed.
        setup.ante_trimming = setup.antes.iter().filter(|&&ante| ante > 0).count() != 1;
        // Annotations override what was inferred from the posts.
        for annotation in annotations {
            match annotation {
                Annotation::Blinds(blinds) => setup.blinds = chips(blinds),
                Annotation::Posts(posts) => setup.posts = chips(posts),
                Annotation::DeadBlinds(blinds) => setup.dead_blinds = chips(blinds),
                Annotation::Trimming(trimming) => setup.ante_trimming = *trimming,
                Annotation::BringIn(amount) => setup.bring_in = unit.to_chips(*amount),
                Annotation::Timeout { .. } | Annotation::Redeal { .. } => {}
            }
        }
        setup
    }
}
