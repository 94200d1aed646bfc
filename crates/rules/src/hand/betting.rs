//! Forced bets, turn order and legal bet sizes.

use super::{Hand, Move, Phase, PlayerSet, Posted, Returned, Status, Step};
use crate::card::build_card_set;
use crate::{Chips, Choices, Face, Limit, Raise, RuleError};

/// A bet and four raises.
const FIXED_LIMIT_CAP: u8 = 5;

/// The state of one betting round.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct BettingRound {
    pub turn: usize,
    /// The last raiser, or else the opener. This player shows first.
    pub aggressor: usize,
    /// The bet to match. A short blind or bring-in counts in full.
    bet: Chips,
    /// The last bet that counted as a full bet.
    full_bet: Chips,
    /// The size of a full raise.
    increment: Chips,
    /// The number of full bets and raises.
    bet_count: u8,
    /// The players who have acted since the last full bet or raise.
    acted: PlayerSet,
    bring_in_owed: bool,
    /// Whether any player may open, because an imported history omits an up card.
    anyone_opens: bool,
}

impl Hand {
    /// Returns the legal actions of the player to act, or `None` if no bet is due.
    #[inline(always)]
    pub fn get_choices(&self) -> Option<Choices> {
        (self.phase == Phase::Bet).then(|| self.compute_choices(self.round.turn))
    }

    #[inline(always)]
    pub(super) fn compute_choices(&self, player: usize) -> Choices {
        let owed = self.round.bring_in_owed;
        Choices {
            player,
            fold: !owed,
            call: (!owed).then(|| self.get_call_amount(player)),
            bring_in: owed.then(|| self.setup.bring_in.min(self.players[player].stack)),
            raise: self.compute_raise_range(player).ok(),
        }
    }

    pub(super) fn post_forced_bets(&mut self) {
        for index in 0..self.player_count() {
            let Posted { ante, blind, post, dead_blind } = self.get_posted(index);
            let trimmed = if self.setup.ante_trimming { ante } else { 0 };
            let player = &mut self.players[index];
            player.stack = self.setup.stacks[index] - ante - blind - post - dead_blind;
            player.collected = trimmed;
            player.bet = blind + post;
            self.dead_chips += ante - trimmed + dead_blind;
        }
        // With ante trimming, the unmatched part of the largest ante is returned.
        if let Some((player, unmatched)) = self.find_unmatched_amount(|player| player.collected) {
            self.players[player].collected -= unmatched;
            self.return_chips(player, unmatched);
        }
        self.with_chips = self.live.filter_by(|player| self.players[player].stack > 0);
    }

    pub(super) fn open_round(&mut self) {
        self.phase = Phase::Bet;
        self.waiting = self.with_chips;
        let size = self.setup.get_bet_size(self.current_street().big_bet);
        let mut round = BettingRound { increment: size, ..BettingRound::default() };
        if self.get_game().is_stud() {
            let opener = self.find_stud_opener();
            round.turn = opener.unwrap_or(0);
            round.anyone_opens = opener.is_none();
            round.bring_in_owed = self.street == 0 && self.setup.bring_in > 0;
        } else if self.street == 0 {
            round.turn = self.find_first_after_blinds();
            round.bet = (0..self.player_count())
                .map(|player| self.get_forced_bet(player))
                .max()
                .unwrap_or(0);
            round.full_bet = round.bet;
            round.bet_count = u8::from(round.bet > 0);
            if self.get_game().get_limit() != Limit::Fixed {
                round.increment = size.max(round.bet);
            }
        }
        // A street without betting leaves the showdown order as it was.
        round.aggressor = if self.with_chips.has_multiple() || self.street == 0 {
            round.turn
        } else {
            self.round.aggressor
        };
        self.round = round;
    }

    /// Returns the live bet that the setup requires of `player`, even if the stack is smaller.
    fn get_forced_bet(&self, player: usize) -> Chips {
        self.setup.blinds.get(player).unwrap_or(&0) + self.setup.posts.get(player).unwrap_or(&0)
    }

    fn find_first_after_blinds(&self) -> usize {
        match self.setup.blinds[..] {
            // Heads-up with equal blinds, the button still acts first.
            [big, small] if big == small && big > 0 => 1,
            ref blinds => (0..blinds.len())
                .max_by_key(|&player| blinds[player])
                .map_or(0, |largest| (largest + 1) % blinds.len()),
        }
    }

    /// Returns the player who brings in or has the best up cards, or `None` if an up card is
    /// unknown.
    fn find_stud_opener(&self) -> Option<usize> {
        let ranking = self.get_game().get_rankings()[0];
        let is_low = ranking.is_low();
        let mut best = None;
        for player in self.live.iter() {
            let up_cards =
                self.players[player].get_hole_cards().iter().filter(|hole| hole.face == Face::Up);
            up_cards.clone().try_for_each(|hole| hole.card.map(drop))?;
            let up_cards = up_cards.filter_map(|hole| hole.card);
            let highest = i16::from(up_cards.clone().map(|card| card.get_sort_key(is_low)).max()?);
            let better = if is_low { -highest } else { highest };
            let key = match self.street {
                0 => (None, -better),
                _ => (
                    ranking.compute_pool_strength(
                        self.get_game().get_variant().build_card_pool(build_card_set(up_cards), 0),
                    ),
                    better,
                ),
            };
            best = best.max(Some((key, player)));
        }
        best.map(|(_, player)| player)
    }

    /// Passes the turn to the next waiting player. Returns false if nobody has a decision left.
    #[inline(always)]
    pub(super) fn advance_turn(&mut self) -> bool {
        if self.waiting.is_empty() {
            return false;
        }
        self.round.turn = self.waiting.find_next_from(self.round.turn);
        self.with_chips.has_multiple() || self.get_call_amount(self.round.turn) > 0
    }

    #[inline(always)]
    fn get_call_amount(&self, player: usize) -> Chips {
        let bet = match self.with_chips.has_multiple() {
            true => self.round.bet,
            // The last player with chips only has to match the all-in bets.
            false => self.live.iter().map(|other| self.players[other].bet).max().unwrap_or(0),
        };
        (bet - self.players[player].bet).min(self.players[player].stack)
    }

    #[inline(always)]
    fn compute_raise_range(&self, player: usize) -> Result<Raise, RuleError> {
        let round = &self.round;
        let limit = self.get_game().get_limit();
        let all_in = self.players[player].get_all_in_amount();
        if all_in <= round.bet || (round.bring_in_owed && all_in <= self.setup.bring_in) {
            return Err(RuleError::NoChipsToRaise);
        }
        if !self
            .with_chips
            .without_player(player)
            .iter()
            .any(|other| self.players[other].get_all_in_amount() > round.bet)
        {
            return Err(RuleError::NobodyToRaise);
        }
        if limit == Limit::Fixed && round.bet_count >= FIXED_LIMIT_CAP {
            return Err(RuleError::Capped);
        }
        if round.acted.contains(player)
            && !self.is_full_raise(round.bet - self.players[player].faced)
        {
            return Err(RuleError::NotReopened);
        }
        let min = self.get_raise_base() + round.increment;
        let max = match limit {
            Limit::No => all_in,
            Limit::Pot => min.max(
                2 * round.bet - self.players[player].bet + self.pot() + self.sum_unposted_blinds(),
            ),
            Limit::Fixed => min,
        };
        Ok(Raise { min: min.min(all_in), max: max.min(all_in) })
    }

    /// Returns the part of the blinds that short stacks could not post. The pot limit includes it
    /// on the first street.
    fn sum_unposted_blinds(&self) -> Chips {
        let players = if self.street == 0 { self.player_count() } else { 0 };
        (0..players)
            .map(|player| self.get_forced_bet(player).saturating_sub(self.players[player].bet))
            .sum()
    }

    /// Returns whether this street has a bring-in and no full bet yet.
    #[inline]
    fn is_completing(&self) -> bool {
        self.street == 0 && self.setup.bring_in > 0 && self.round.bet_count == 0
    }

    /// Returns the amount to which a full raise is added. A bring-in, or less than half a bet in
    /// fixed limit, is completed rather than raised.
    #[inline]
    fn get_raise_base(&self) -> Chips {
        if self.get_game().get_limit() == Limit::Fixed || self.is_completing() {
            self.round.full_bet
        } else {
            self.round.bet
        }
    }

    /// Returns whether `raise` reopens the betting. In fixed limit, half a bet is enough.
    #[inline]
    fn is_full_raise(&self, raise: Chips) -> bool {
        (if self.get_game().get_limit() == Limit::Fixed { 2 * raise } else { raise })
            >= self.round.increment
    }

    #[inline(always)]
    fn check_turn(&self, player: usize) -> Result<(), RuleError> {
        let round = &self.round;
        if self.phase == Phase::Bet
            && (player == round.turn || round.anyone_opens && self.waiting.contains(player))
        {
            return Ok(());
        }
        self.check_live(player)?;
        Err(if self.with_chips.contains(player) {
            self.build_out_of_turn_error()
        } else {
            RuleError::AllIn
        })
    }

    /// Like `check_turn`, but also fails while the bring-in is owed.
    #[inline(always)]
    fn check_unforced_turn(&self, player: usize) -> Result<(), RuleError> {
        self.check_turn(player)?;
        if self.round.bring_in_owed {
            Err(RuleError::BringInOwed(self.setup.bring_in))
        } else {
            Ok(())
        }
    }

    pub(super) fn apply_bring_in(&mut self, player: usize) -> Result<Step, RuleError> {
        self.check_turn(player)?;
        if !self.round.bring_in_owed {
            return Err(RuleError::NoBringIn);
        }
        self.round.bet = self.setup.bring_in;
        // A bring-in as large as a full bet counts as the first bet.
        if self.round.bet == self.round.increment {
            self.round.full_bet = self.round.bet;
            self.round.bet_count = 1;
        }
        Ok(self.complete_turn(player, Move::BringIn, self.round.bet))
    }

    pub(super) fn apply_fold(&mut self, player: usize) -> Result<Step, RuleError> {
        self.check_unforced_turn(player)?;
        let step = self.complete_turn(player, Move::Fold, 0);
        self.remove_players(PlayerSet::from_player(player), Status::Folded);
        Ok(step)
    }

    #[inline(always)]
    pub(super) fn apply_call(&mut self, player: usize) -> Result<Step, RuleError> {
        self.check_unforced_turn(player)?;
        let amount = self.get_call_amount(player);
        Ok(self.complete_turn(player, if amount == 0 { Move::Check } else { Move::Call }, amount))
    }

    pub(super) fn apply_raise(&mut self, player: usize, to: Chips) -> Result<Step, RuleError> {
        self.check_turn(player)?;
        let Raise { min, max } = self.compute_raise_range(player)?;
        match self.players[player].get_all_in_amount() {
            _ if to < min => return Err(RuleError::BelowMinimum { to, min }),
            all_in if to > all_in => return Err(RuleError::AboveStack { to, all_in }),
            _ if to > max => return Err(RuleError::AboveLimit { to, max }),
            _ => {}
        }
        let kind = match self.round.bet {
            _ if self.is_completing() && to <= self.round.increment => Move::Complete,
            0 => Move::Bet,
            _ => Move::Raise,
        };
        let raise = to - self.get_raise_base();
        let raised_by = to - self.round.bet;
        if self.is_full_raise(raise) {
            self.round.full_bet = to;
            self.round.bet_count = self.round.bet_count.saturating_add(1);
        }
        if raise >= self.round.increment {
            self.round.increment = raise;
            self.round.acted = PlayerSet::NONE;
        }
        self.round.bet = to;
        self.round.aggressor = player;
        self.waiting = self.with_chips;
        Ok(Step { raised_by, ..self.complete_turn(player, kind, to - self.players[player].bet) })
    }

    /// Ends the turn of player `index`, moving up to `amount` chips from the stack to the bet.
    #[inline(always)]
    fn complete_turn(&mut self, index: usize, kind: Move, amount: Chips) -> Step {
        let player = &mut self.players[index];
        let round = &mut self.round;
        let added = player.take_chips(amount);
        player.bet += added;
        player.faced = round.bet;
        if player.stack == 0 {
            self.with_chips.remove(index);
        }
        self.waiting.remove(index);
        round.acted.insert(index);
        round.turn = index;
        round.bring_in_owed = false;
        round.anyone_opens = false;
        Step { added, to: player.bet, all_in: player.stack == 0, ..Step::new(kind, Some(index)) }
    }

    /// Returns a live player's uncalled bet, and moves the other bets into the pot.
    pub(super) fn collect_bets(&mut self) {
        if let Some((player, uncalled)) = self
            .find_unmatched_amount(|player| player.bet)
            .filter(|&(player, _)| self.is_live(player))
        {
            self.players[player].bet -= uncalled;
            self.return_chips(player, uncalled);
        }
        for player in &mut self.players[..self.setup.stacks.len()] {
            player.collected += std::mem::take(&mut player.bet);
        }
        self.waiting = PlayerSet::NONE;
    }

    /// Returns the player whose `amount` is strictly the largest, and its excess over the second
    /// largest.
    fn find_unmatched_amount(
        &self,
        amount: impl Fn(&super::Player) -> Chips,
    ) -> Option<(usize, Chips)> {
        let mut leader = 0;
        let mut largest = 0;
        let mut second = 0;
        for (player, amount) in self.get_dealt_players().iter().map(amount).enumerate() {
            second = second.max(amount.min(largest));
            if amount > largest {
                leader = player;
                largest = amount;
            }
        }
        (largest > second).then_some((leader, largest - second))
    }

    fn return_chips(&mut self, player: usize, amount: Chips) {
        self.players[player].stack += amount;
        self.returned.push(Returned { player, amount, after: self.actions.len() });
    }
}
