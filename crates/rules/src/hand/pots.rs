//! Divides the chips into a main pot and side pots, and awards them.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::{Hand, Phase, PlayerSet, Status};
use crate::card::iter_cards;
use crate::ranking::CardPool;
use crate::{Chips, Holding, MAX_PLAYERS, Ranking};

/// The result of a finished hand.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Outcome {
    /// Each player's chips after the hand.
    pub stacks: Vec<Chips>,
    /// The unmatched bets and antes that were returned.
    pub returned: Vec<Returned>,
    /// The main pot, then the side pots. A pot that was contested on two boards appears once for
    /// each board.
    pub pots: Vec<Pot>,
    /// Whether hands were compared.
    pub showdown: bool,
}

/// Unmatched chips that were returned to a player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Returned {
    /// The index of the player.
    pub player: usize,
    /// The number of chips.
    pub amount: Chips,
    /// The number of actions applied before the return; 0 for part of an ante.
    pub after: usize,
}

/// The main pot or a side pot, before it is awarded.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SidePot {
    /// The chips in the pot.
    pub amount: Chips,
    /// The indices of the players who can win the pot.
    pub contenders: Vec<usize>,
}

/// An awarded pot, or one board's half of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Pot {
    /// 0 for the main pot, 1 for the first side pot, and so on.
    pub index: usize,
    /// 1 for the half that the second board decided, or else 0.
    pub run: usize,
    /// The chips in this pot or half.
    pub amount: Chips,
    /// The indices of the eligible live players, or if there are none, of the eligible players who
    /// left last.
    pub contenders: Vec<usize>,
    /// The winners and their amounts.
    pub awards: Vec<Award>,
}

/// A player's winnings from one pot.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Award {
    /// The index of the winner.
    pub player: usize,
    /// The chips won.
    pub amount: Chips,
    /// The part of the pot that was won.
    pub half: Half,
    /// The winning cards, if there was a showdown.
    #[cfg_attr(feature = "schema", schemars(with = "Option<crate::ranking::SerializedHolding>"))]
    pub holding: Option<Holding>,
}

/// A part of a pot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum Half {
    /// The pot was not split between high and low.
    Whole,
    /// The high half.
    High,
    /// The low half.
    Low,
}

impl Hand {
    /// The collected pots, excluding this street's bets. Empty after they have been awarded.
    pub fn side_pots(&self) -> Vec<SidePot> {
        let pot = |(amount, contenders): (Chips, PlayerSet)| SidePot {
            amount,
            contenders: contenders.iter().collect(),
        };
        if self.is_over() { Vec::new() } else { self.iter_pot_layers().map(pot).collect() }
    }

    /// Iterates over each pot's chips and contenders. A player can win at most the player's own
    /// contribution from each opponent. A pot with no live contender goes to those who left it
    /// last.
    fn iter_pot_layers(&self) -> impl Iterator<Item = (Chips, PlayerSet)> {
        let players = self.get_dealt_players();
        let max_contribution = |player: usize| {
            players[player].collected
                + if self.is_live(player) { players[player].get_all_in_amount() } else { 0 }
        };
        let exit = |player: usize| players[player].exit.map_or(u8::MAX, |(order, _)| order);
        // A side pot was already formed for a player who mucks while all-in.
        let mucked_all_in = |player: usize| {
            players[player].stack == 0 && matches!(players[player].exit, Some((_, Status::Mucked)))
        };
        let top = players.iter().map(|player| player.collected).max().unwrap_or(0);
        let mut floor = 0;
        let mut dead = self.dead_chips;
        let mut claimants = PlayerSet::from_count(players.len());
        std::iter::from_fn(move || {
            let last = claimants.iter().map(exit).max()?;
            let contenders = claimants.filter_by(|player| exit(player) == last);
            let level = claimants
                .iter()
                .filter(|&player| contenders.contains(player) || mucked_all_in(player))
                .map(max_contribution)
                .min()?;
            let bets: Chips =
                players.iter().map(|player| player.collected.clamp(floor, level) - floor).sum();
            floor = level;
            claimants = if level < top {
                claimants.filter_by(|player| max_contribution(player) > level)
            } else {
                PlayerSet::NONE
            };
            Some((bets + std::mem::take(&mut dead), contenders))
        })
        .filter(|&(amount, _)| amount > 0)
    }

    pub(super) fn finish_hand(&mut self) {
        self.collect_bets();
        let showdown = self.live.has_multiple();
        let mut pots = Vec::new();
        for (index, (total, contenders)) in self.iter_pot_layers().enumerate() {
            let compares_hands = showdown && self.is_live(contenders.find_next_from(0));
            let is_contested = compares_hands && contenders.has_multiple();
            let parts = if is_contested { self.boards.runs.split_pot(total) } else { [total, 0] };
            for (run, amount) in parts.into_iter().enumerate().filter(|&(_, amount)| amount > 0) {
                let mut pot = Pot {
                    index,
                    run,
                    amount,
                    contenders: contenders.iter().collect(),
                    awards: Vec::new(),
                };
                if compares_hands {
                    self.award_pot(&mut pot, contenders);
                } else {
                    self.split_pot(&mut pot, amount, contenders, Half::Whole, None);
                }
                pots.push(pot);
            }
        }
        for award in pots.iter().flat_map(|pot| &pot.awards) {
            self.players[award.player].stack += award.amount;
        }
        let stacks = self.get_dealt_players().iter().map(|player| player.stack).collect();
        self.outcome = Some(Outcome { stacks, returned: self.returned.clone(), pots, showdown });
        self.phase = Phase::Over;
    }

    fn build_card_pool(&self, player: usize, run: usize) -> CardPool {
        self.get_game()
            .get_variant()
            .build_card_pool(self.players[player].get_known_cards(), self.boards.get_card_set(run))
    }

    /// Awards `pot` to the best hands among `contenders`.
    fn award_pot(&self, pot: &mut Pot, contenders: PlayerSet) {
        let best = |ranking: Ranking| {
            let mut strengths = [None; MAX_PLAYERS];
            contenders.iter().for_each(|player| {
                strengths[player] =
                    ranking.compute_pool_strength(self.build_card_pool(player, pot.run))
            });
            let best = strengths.into_iter().max()??;
            Some((ranking, contenders.filter_by(|player| strengths[player] == Some(best))))
        };
        let rankings = self.get_game().get_rankings();
        let (ranking, winners) = best(rankings[0]).unwrap_or((rankings[0], contenders));
        match rankings.get(1).filter(|_| contenders.has_multiple()).copied().and_then(best) {
            Some((low, low_winners)) => {
                let half = pot.amount / 2;
                self.split_pot(pot, pot.amount - half, winners, Half::High, Some(ranking));
                self.split_pot(pot, half, low_winners, Half::Low, Some(low));
            }
            None => self.split_pot(pot, pot.amount, winners, Half::Whole, Some(ranking)),
        }
    }

    /// Divides `amount` among tied `winners`. Odd chips go one each, starting left of the button,
    /// or in stud by the best card.
    fn split_pot(
        &self,
        pot: &mut Pot,
        amount: Chips,
        winners: PlayerSet,
        half: Half,
        ranking: Option<Ranking>,
    ) {
        let count = winners.len() as Chips;
        let precedence = |player: usize| match ranking.filter(|_| self.get_game().is_stud()) {
            Some(ranking) => {
                let sort_keys = iter_cards(self.players[player].get_known_cards())
                    .map(|card| card.get_sort_key(ranking.is_low()));
                if ranking.is_low() {
                    (sort_keys.min(), Reverse(None))
                } else {
                    (None, Reverse(sort_keys.max()))
                }
            }
            None => (Some(player as u8), Reverse(None)),
        };
        for player in winners.iter() {
            let ahead = winners
                .without_player(player)
                .iter()
                .filter(|&other| precedence(other) < precedence(player))
                .count();
            let amount = amount / count + Chips::from((ahead as Chips) < amount % count);
            if amount > 0 {
                let holding = ranking.and_then(|ranking| {
                    ranking.find_best_in_pool(self.build_card_pool(player, pot.run))
                });
                pot.awards.push(Award { player, amount, half, holding });
            }
        }
    }
}
