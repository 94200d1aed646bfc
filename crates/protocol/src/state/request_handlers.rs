//! Applies players' requests to the table state.

use cutcard_rules::Chips;

use super::{Event, EventBuffer, MAX_ACCOUNTS, TableState};
use crate::config::{GameSettings, VerifiedTableConfig};
use crate::entry::{Request, SeatRequest};
use crate::primitives::{Id, Name, RequestViolation, Violation, require};

/// The result of validating a [`SeatRequest`].
struct SeatAssignment {
    seat: usize,
    stack: Chips,
    /// The chips to pay. In a sit-and-go this is the entry fee, and differs from `stack`.
    price: Chips,
}

impl TableState {
    /// Applies `request` by `author`. A rejected request changes nothing.
    pub(crate) fn apply_request(
        &mut self,
        config: &VerifiedTableConfig,
        author: Id,
        request: &Request,
        events: &mut EventBuffer,
    ) -> Result<(), Violation> {
        require!(!self.closed, RequestViolation::TableClosed);
        match request {
            Request::Sit(seat_request) => {
                self.handle_seat_request(config, author, seat_request, events)?
            }
            Request::TopUp { chips } => self.top_up(config, author, *chips, events)?,
            Request::Leave => {
                if let Some(seat) = self.cancel_requests(config, author)? {
                    self.unseat_players(config, &[seat], events);
                }
            }
            Request::SitOut => self.sit_out(self.seats.require_seat(author)?, events),
            Request::SitIn => {
                let seat = self.seats.require_seat(author)?;
                if self.seats.set_sitting_out(seat, false) {
                    events.push_event(Event::SatIn(self.get_seat_account(seat).name.clone()));
                }
            }
            &Request::Straddle { on } => {
                require!(config.settings.straddle, RequestViolation::StraddleNotAllowed);
                let seat = self.seats.require_seat(author)?;
                self.seats.set_straddle(seat, on);
                let name = self.get_seat_account(seat).name.clone();
                events.push_event(Event::Straddles { name, on });
            }
            Request::Refund { chips } => self.request_refund(config, author, *chips, events)?,
            Request::Payout { address } => self.set_payout_address(config, author, *address)?,
            Request::OwnerCommand { command } => {
                self.handle_owner_command(config, author, command, events)?
            }
        }
        Ok(())
    }

    /// Cancels the pending buy-in and seat request of player `id`, who is leaving. Returns the
    /// seat to vacate, or `None` if the player was only waiting for one.
    pub(super) fn cancel_requests(
        &mut self,
        config: &VerifiedTableConfig,
        id: Id,
    ) -> Result<Option<usize>, Violation> {
        let was_awaiting_receipt = self.cancel_buy_in(config, id) && self.find_seat(id).is_none();
        let was_awaiting_approval = self.pending_players.remove_player(id).is_some();
        if was_awaiting_receipt || was_awaiting_approval {
            return Ok(None);
        }
        self.seats.require_seat(id).map(Some)
    }

    fn handle_seat_request(
        &mut self,
        config: &VerifiedTableConfig,
        id: Id,
        seat_request: &SeatRequest,
        events: &mut EventBuffer,
    ) -> Result<(), Violation> {
        // A returning player was approved before, unless the owner has removed them since.
        let needs_approval = id != self.owner
            && self.find_account(id).map_or(config.settings.approve, |account| account.barred);
        if !needs_approval {
            return self.seat_player(config, id, seat_request, events);
        }
        self.validate_seat_request(config, id, seat_request)?;
        self.pending_players.add_player(id, seat_request)?;
        events.push_event(Event::SeatRequested(seat_request.name.clone()));
        Ok(())
    }

    fn validate_seat_request(
        &self,
        config: &VerifiedTableConfig,
        id: Id,
        seat_request: &SeatRequest,
    ) -> Result<SeatAssignment, Violation> {
        let name = &seat_request.name;
        require!(id != config.host, RequestViolation::HostCannotSit);
        require!(config.find_cashier_index(id).is_none(), RequestViolation::CashierCannotSit);
        require!(self.find_seat(id).is_none(), RequestViolation::AlreadySeated);
        require!(self.tournament.is_none(), RequestViolation::TournamentStarted);
        require!(!self.is_name_taken(id, name), RequestViolation::NameTaken { name: name.clone() });
        require!(
            self.accounts.can_admit(id),
            RequestViolation::TooManyAccounts { maximum: MAX_ACCOUNTS }
        );
        let seat = self.seats.select_seat(seat_request.seat)?;
        let assignment = match &config.settings.tournament {
            Some(tournament) => {
                SeatAssignment { seat, stack: tournament.starting_stack, price: tournament.buy_in }
            }
            None => {
                let chips = resolve_buy_in(&config.settings, seat_request.buy_in)?;
                SeatAssignment { seat, stack: chips, price: chips }
            }
        };
        self.accounts.check_chip_supply(assignment.price)?;
        Ok(assignment)
    }

    /// Returns whether a player other than `id` has, or has requested, a name similar to `name`.
    fn is_name_taken(&self, id: Id, name: &Name) -> bool {
        self.iter_names()
            .chain(self.iter_buy_in_names())
            .any(|(other_id, other_name)| other_id != id && other_name.is_similar_to(name.as_str()))
    }

    /// Seats player `id` without requiring approval, or opens a receipt if they have yet to pay.
    pub(super) fn seat_player(
        &mut self,
        config: &VerifiedTableConfig,
        id: Id,
        seat_request: &SeatRequest,
        events: &mut EventBuffer,
    ) -> Result<(), Violation> {
        let SeatAssignment { seat, stack, price } =
            self.validate_seat_request(config, id, seat_request)?;
        let is_paid =
            self.charge_buy_in(config, id, price, || Request::Sit(seat_request.clone()), events)?;
        self.pending_players.remove_player(id);
        if !is_paid {
            return Ok(());
        }
        let SeatRequest { name, kind, .. } = seat_request.clone();
        self.accounts.register_player(id, name.clone(), kind);
        self.accounts.add_paid_in(id, price);
        self.seats.occupy_seat(seat, id, stack);
        events.push_event(Event::Seated { id, name, seat, stack });
        if config.settings.tournament.is_some() && self.seats.is_full() {
            self.start_tournament(events);
        }
        Ok(())
    }

    /// Adds `requested_chips` to the stack of player `id`, or as many as `max_buy_in` allows.
    fn top_up(
        &mut self,
        config: &VerifiedTableConfig,
        id: Id,
        requested_chips: Chips,
        events: &mut EventBuffer,
    ) -> Result<(), Violation> {
        let settings = &config.settings;
        let seat = self.seats.require_seat(id)?;
        let stack = self.seats.expect_occupant(seat).stack;
        require!(settings.tournament.is_none(), RequestViolation::TournamentTopUp);
        require!(requested_chips > 0, RequestViolation::ZeroTopUp);
        require!(
            stack > 0 || requested_chips >= settings.min_buy_in,
            RequestViolation::RebuyBelowMinimum {
                chips: requested_chips,
                minimum: settings.min_buy_in
            }
        );
        require!(
            stack < settings.max_buy_in,
            RequestViolation::StackAtMaximum { maximum: settings.max_buy_in }
        );
        let chips = requested_chips.min(settings.max_buy_in - stack);
        self.accounts.check_chip_supply(chips)?;
        if self.charge_buy_in(config, id, chips, || Request::TopUp { chips }, events)? {
            self.seats.replace_stack(seat, stack + chips);
            let name = self.accounts.add_paid_in(id, chips).name.clone();
            events.push_event(Event::ToppedUp { name, chips });
        }
        Ok(())
    }

    /// Vacates `seats`. In a running sit-and-go their players take the lowest remaining places;
    /// otherwise they are cashed out.
    pub(super) fn unseat_players(
        &mut self,
        config: &VerifiedTableConfig,
        seats: &[usize],
        events: &mut EventBuffer,
    ) {
        if self.tournament.is_some() {
            let losers: Vec<_> =
                seats.iter().map(|&seat| (seat, self.seats.expect_occupant(seat).stack)).collect();
            return self.eliminate_players(config, &losers, events);
        }
        for &seat in seats {
            let chips = self.get_cash_out_amount(&config.settings, seat);
            let (id, name) = self.cash_out(seat, chips);
            events.push_event(Event::Left { id, name, chips });
        }
    }

    /// Returns what leaving `seat` pays outside a running sit-and-go: the stack in a cash game,
    /// or the entry fee before a sit-and-go starts.
    pub(super) fn get_cash_out_amount(&self, settings: &GameSettings, seat: usize) -> Chips {
        match &settings.tournament {
            Some(tournament) => tournament.buy_in,
            None => self.seats.expect_occupant(seat).stack,
        }
    }

    /// Vacates `seat` and credits `chips` to its player, whose id and name it returns.
    pub(super) fn cash_out(&mut self, seat: usize, chips: Chips) -> (Id, Name) {
        let id = self.seats.vacate_seat(seat).id;
        self.button.vacate_seat(seat);
        (id, self.accounts.add_cashed_out(id, chips).name.clone())
    }
}

/// Returns `requested_chips`, or the default stack, if it is within the buy-in limits.
fn resolve_buy_in(
    settings: &GameSettings,
    requested_chips: Option<Chips>,
) -> Result<Chips, Violation> {
    let chips = requested_chips.unwrap_or(settings.stack);
    let minimum = settings.min_buy_in;
    let maximum = settings.max_buy_in;
    require!(
        (minimum..=maximum).contains(&chips),
        RequestViolation::BuyInOutOfRange { chips, minimum, maximum }
    );
    Ok(chips)
}
