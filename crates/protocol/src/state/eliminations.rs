//! The levels, eliminations and prizes of a sit-and-go.

use cutcard_rules::{Chips, Tournament};

use super::{Event, EventBuffer, TableState, TournamentTracker};
use crate::config::VerifiedTableConfig;

const NOT_STARTED: &str = "places are assigned only after the sit-and-go has started";

impl TableState {
    pub(super) fn start_tournament(&mut self, events: &mut EventBuffer) {
        self.tournament = Some(TournamentTracker::default());
        self.pending_players.clear();
        events.push_event(Event::Started);
    }

    /// Returns the index of the current level in `tournament.levels`.
    pub fn get_level(&self, tournament: &Tournament) -> usize {
        let start_time =
            self.tournament.as_ref().and_then(|tracker| tracker.started).unwrap_or(self.time);
        tournament.get_level_index(self.hands, self.time.saturating_sub(start_time) / 1000)
    }

    pub(super) fn update_level(&mut self, config: &VerifiedTableConfig) {
        if let Some(tournament) = &config.settings.tournament {
            self.stakes = tournament.levels[self.get_level(tournament)];
        }
    }

    /// Eliminates `losers` together, each given as a seat and the stack that ranks it. If at most
    /// one player remains, awards the prizes. It does nothing outside a running sit-and-go.
    pub(super) fn eliminate_players(
        &mut self,
        config: &VerifiedTableConfig,
        losers: &[(usize, Chips)],
        events: &mut EventBuffer,
    ) {
        let Some(tournament) = &config.settings.tournament else { return };
        if self.tournament.is_none() || losers.is_empty() {
            return;
        }
        self.assign_places(losers, events);
        let remaining = self.list_stacks();
        if remaining.len() <= 1 {
            self.assign_places(&remaining, events);
            let prizes = tournament.compute_prizes(&self.list_places());
            self.award_prizes(&prizes, events);
        }
    }

    /// Ends a sit-and-go early. Each remaining player receives the Independent Chip Model value of
    /// their stack, so that an owner gains nothing by closing the table while ahead.
    pub(super) fn chop_prizes(&mut self, tournament: &Tournament, events: &mut EventBuffer) {
        let remaining = self.list_stacks();
        let mut places = self.list_places();
        places.extend(1..=remaining.len());
        let mut prizes = tournament.compute_prizes(&places);
        let undecided_prizes = prizes.split_off(places.len() - remaining.len());
        let stacks: Vec<_> = remaining.iter().map(|&(_, stack)| stack).collect();
        prizes.extend(Tournament::compute_icm_chop(&undecided_prizes, &stacks));
        self.assign_places(&remaining, events);
        self.award_prizes(&prizes, events);
    }

    fn list_stacks(&self) -> Vec<(usize, Chips)> {
        self.iter_occupants().map(|(seat, occupant)| (seat, occupant.stack)).collect()
    }

    fn list_places(&self) -> Vec<usize> {
        let finishes = &self.tournament.as_ref().expect(NOT_STARTED).finishes;
        finishes.iter().map(|finish| finish.place.into()).collect()
    }

    fn assign_places(&mut self, finishers: &[(usize, Chips)], events: &mut EventBuffer) {
        let stacks: Vec<_> = finishers.iter().map(|&(_, stack)| stack).collect();
        let remaining_count = self.seats.count_occupants() - finishers.len();
        let places = Tournament::compute_places(&stacks, remaining_count);
        for (&(seat, _), place) in finishers.iter().zip(places) {
            // Tournament chips have no cash value.
            let (id, name) = self.cash_out(seat, 0);
            self.tournament.as_mut().expect(NOT_STARTED).record_finish(id, place);
            events.push_event(Event::Placed { id, name, place });
        }
    }

    /// Pays `prizes`, which are in the order of the finishes, and closes the table.
    fn award_prizes(&mut self, prizes: &[Chips], events: &mut EventBuffer) {
        let finishes = &self.tournament.as_ref().expect(NOT_STARTED).finishes;
        for (finish, &prize) in finishes.iter().zip(prizes).filter(|(_, prize)| **prize > 0) {
            let name = self.accounts.add_cashed_out(finish.id, prize).name.clone();
            events.push_event(Event::Prize { name, prize });
        }
        self.mark_closed();
    }
}
