//! State changes at the start and the end of a hand, at a timeout, and at a page boundary.

use cutcard_rules::{Chips, Entrant, Hand};

use super::{Account, Event, EventBuffer, InternalEvent, TableState, TimeoutRecord};
use crate::config::VerifiedTableConfig;
use crate::hand::{HandRecord, Player};
use crate::primitives::{
    EntryViolation, HandViolation, Hash, Millis, Parties, Step, Violation, require,
};

/// The exclusive bound on the host's timestamps, which keeps deadlines from overflowing.
const MAX_TIME: Millis = 1 << 48;

impl TableState {
    /// Advances the ledger time to `time`, which must not be earlier.
    pub(crate) fn set_time(&mut self, time: Millis) -> Result<(), Violation> {
        require!(
            (self.time..MAX_TIME).contains(&time),
            EntryViolation::InvalidTime { time, previous: self.time }
        );
        self.time = time;
        Ok(())
    }

    pub(crate) fn sit_out(&mut self, seat: usize, events: &mut EventBuffer) {
        if self.seats.set_sitting_out(seat, true) {
            events.push_event(Event::SatOut(self.get_seat_account(seat).name.clone()));
        }
    }

    /// Sits out `seat`, which did not respond to the `step` that `step_hash` identifies.
    pub(crate) fn apply_timeout(
        &mut self,
        seat: usize,
        step_hash: Hash,
        step: Step,
        events: &mut EventBuffer,
    ) {
        self.seats.set_sitting_out(seat, true);
        let &Account { id, ref name, .. } = self.get_seat_account(seat);
        let record = TimeoutRecord { step_hash, step, id, name: name.clone() };
        events.push(InternalEvent::Timeout(record));
        events.push_event(Event::TimedOut { id, name: name.clone() });
    }

    /// Moves the button and posts the blinds for a hand among `entrant_seats`.
    pub(crate) fn start_hand(
        &mut self,
        config: &VerifiedTableConfig,
        entrant_seats: Parties,
    ) -> Result<HandRecord, Violation> {
        if let Some(tournament) = &mut self.tournament {
            tournament.record_hand_start(self.time);
        }
        self.update_level(config);
        let absent_seats: Vec<_> = self
            .seats
            .iter_occupied_seats()
            .filter(|&seat| !entrant_seats.contains(seat))
            .collect();
        let build_entrant = |seat| {
            let occupant = self.seats.expect_occupant(seat);
            let straddle = occupant.straddle && config.settings.straddle;
            Entrant { seat, stack: occupant.stack, straddle }
        };
        let entrants: Vec<_> = entrant_seats.iter().map(build_entrant).collect();
        let game = config.settings.get_game_after(self.hands);
        let lineup = self
            .button
            .start_hand(game, self.stakes, &entrants, &absent_seats)
            .map_err(HandViolation::Setup)?;
        let build_player = |&seat: &usize| {
            let Account { id, name, kind, .. } = self.get_seat_account(seat).clone();
            Player { id, name, kind, seat }
        };
        Ok(HandRecord {
            table: config.clone(),
            number: self.hands + 1,
            page: self.page,
            time: self.time,
            stakes: self.stakes,
            button: lineup.button,
            players: lineup.seats.iter().map(build_player).collect(),
            hand: Hand::new(lineup.setup).map_err(HandViolation::Setup)?,
            redeals: 0,
            referee: None,
        })
    }

    /// Applies a finished hand's `stacks`, which are in the order of `record.players`.
    pub(crate) fn apply_hand_result(
        &mut self,
        config: &VerifiedTableConfig,
        record: &HandRecord,
        stacks: &[Chips],
        events: &mut EventBuffer,
    ) {
        let mut busted = Vec::new();
        for (player, &stack) in record.players.iter().zip(stacks) {
            let starting_stack = self.seats.replace_stack(player.seat, stack);
            if stack == 0 {
                busted.push((player.seat, starting_stack));
            }
        }
        self.collect_rake(config, record, events);
        self.hands += 1;
        self.eliminate_players(config, &busted, events);
    }

    /// Deducts the rake from the winners of `record`, whose final stacks are already applied.
    fn collect_rake(
        &mut self,
        config: &VerifiedTableConfig,
        record: &HandRecord,
        events: &mut EventBuffer,
    ) {
        let Some(rake) = config.get_escrow().and_then(|escrow| escrow.rake) else { return };
        let winnings: Vec<_> = std::iter::zip(record.players.iter(), &record.hand.setup().stacks)
            .map(|(player, &starting_stack)| {
                self.seats.expect_occupant(player.seat).stack.saturating_sub(starting_stack)
            })
            .collect();
        let shares = record.players.iter().zip(rake.compute_shares(&winnings));
        for (player, chips) in shares.filter(|(_, chips)| *chips > 0) {
            let stack = self.seats.expect_occupant(player.seat).stack;
            self.seats.replace_stack(player.seat, stack - chips);
            if let Some(funding) = &mut self.funding {
                funding.add_rake(chips);
            }
            events.push_event(Event::Raked { name: player.name.clone(), chips });
        }
    }

    /// Returns the earliest time at which an idle player is due to be cashed out.
    pub(crate) fn next_absence_deadline(&self, config: &VerifiedTableConfig) -> Option<Millis> {
        let idle_since = self.seats.find_earliest_idle_time()?;
        Some(idle_since.saturating_add(config.settings.timeouts.absence))
    }

    /// Cashes out absent players, expires receipts, and becomes the next page's initial state.
    ///
    /// `log_hash` is the log hash after the page's last entry, so it covers the whole page.
    pub(crate) fn start_next_page(
        &mut self,
        config: &VerifiedTableConfig,
        log_hash: Hash,
        events: &mut EventBuffer,
    ) {
        self.seats.update_idle_times(self.time, self.paused);
        let absent_seats =
            self.seats.list_absent_seats(self.time, config.settings.timeouts.absence);
        self.unseat_players(config, &absent_seats, events);
        self.expire_receipts(config, events);
        self.update_level(config);
        self.head = self.head.compute_next_head(self.page, log_hash);
        self.log_hash = log_hash;
        self.page += 1;
    }
}
