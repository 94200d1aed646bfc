//! A bot's table management: taking a seat, rebuying, returning after a timeout, and leaving.

use cutcard_protocol::{Event, Id, Kind, Name, Notice, Output, Request, Seat, SeatRequest};
use cutcard_rules::{Chips, Stakes};

use crate::{Error, SeatRefusal};

/// The seating policy of a bot. Pass every output of the bot's seat to [`Regular::handle_output`],
/// in order.
pub struct Regular {
    seat_request: SeatRequest,
    is_renamed: bool,
    /// The number of hands still to be dealt, or `None` without a limit.
    hands_left: Option<u64>,
    /// Prevents double counting, because a seat that resumes reports the open hand again.
    last_counted_hand: u64,
    was_seated: bool,
    /// Whether to request a seat when the bot has none.
    needs_seat: bool,
    refusal: Option<SeatRefusal>,
    /// The largest big blind to accept. `None` accepts no increase after joining.
    max_big_blind: Option<Chips>,
    suspicious_timeout_count: u32,
}

/// A bot leaves a cash table after this many of its timeouts may have been false.
const MAX_SUSPICIOUS_TIMEOUTS: u32 = 3;

/// Why a [`Regular`] has finished.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ExitReason {
    /// The hand limit was reached, the game is over, or the owner removed the bot.
    Done,
    /// The bot did not get a seat or chips.
    Refused(SeatRefusal),
    /// The bot left a cash table because three of its timeouts may have been false.
    SuspiciousTimeouts,
}

impl ExitReason {
    /// Converts every reason except [`ExitReason::Done`] into an error.
    pub fn into_result(self) -> Result<(), Error> {
        match self {
            Self::Done => Ok(()),
            Self::Refused(reason) => Err(Error::RequestRejected(reason)),
            Self::SuspiciousTimeouts => {
                Err(Error::SuspiciousTimeouts { count: MAX_SUSPICIOUS_TIMEOUTS })
            }
        }
    }
}

/// Whether `seat` has no chips at a table that cashiers fund.
fn is_unfunded(seat: &Seat) -> bool {
    let state = seat.get_table().map(|table| table.state()).filter(|state| state.funding.is_some());
    state.is_some_and(|state| {
        state.iter_occupants().all(|(_, occupant)| occupant.id != seat.id() || occupant.stack == 0)
    })
}

impl Regular {
    /// Returns a policy that sits under `name`, and leaves after `hand_limit` hands, if given.
    pub fn new(name: Name, kind: Kind, hand_limit: Option<u64>) -> Self {
        Self::with_seat_request(SeatRequest { name, kind, seat: None, buy_in: None }, hand_limit)
    }

    /// Like [`Regular::new`], with the seat index and buy-in of `seat_request`.
    pub fn with_seat_request(seat_request: SeatRequest, hand_limit: Option<u64>) -> Self {
        Self {
            seat_request,
            is_renamed: false,
            hands_left: hand_limit,
            last_counted_hand: 0,
            was_seated: false,
            needs_seat: true,
            refusal: None,
            max_big_blind: None,
            suspicious_timeout_count: 0,
        }
    }

    /// Plays a cash game at any stakes whose big blind and ante are at most `max_big_blind`, and at
    /// no others.
    pub fn with_max_big_blind(self, max_big_blind: Option<Chips>) -> Self {
        Self { max_big_blind, ..self }
    }

    /// Whether the bot plays at `stakes`. Without a limit, those are the stakes at which it joined.
    fn permits_stakes(&self, seat: &Seat, stakes: Stakes) -> bool {
        // The ledger, unlike this process, records an earlier join across a restart.
        let has_joined =
            seat.get_table().is_some_and(|table| table.state().find_account(seat.id()).is_some());
        match self.max_big_blind {
            _ if self.seat_request.kind == Kind::HouseBot => true,
            Some(limit) => stakes.big_blind.max(stakes.ante) <= limit,
            None => {
                !has_joined
                    || seat
                        .get_accepted_stakes()
                        .is_some_and(|accepted| !stakes.is_higher_than(&accepted))
            }
        }
    }

    /// Accepts raised stakes within the bot's limit, and a corrected stack up to the bot's own
    /// buy-in.
    fn review_consent(&self, seat: &mut Seat) {
        let Some((consent, table)) = seat.get_required_consent().zip(seat.get_table()) else {
            return;
        };
        let buy_in = self.seat_request.buy_in.unwrap_or(table.config().settings.stack);
        // A house bot has no owner whose chips are at risk.
        let permits_stack = |stack| stack <= buy_in || self.seat_request.kind == Kind::HouseBot;
        if consent.increases_risk()
            && consent.stakes.is_none_or(|stakes| self.permits_stakes(seat, stakes))
            && consent.stack.is_none_or(permits_stack)
        {
            seat.accept_consent(&consent);
        }
    }

    /// Leaves as soon as the hand in progress allows.
    pub fn request_leave(&mut self, seat: &mut Seat) {
        self.hands_left = Some(0);
        self.submit_due_request(seat);
    }

    /// Updates the policy with `output`, and submits any request that is now due to `seat`.
    pub fn handle_output(&mut self, seat: &mut Seat, output: &Output) {
        match output {
            Output::Event(Event::HandBegan(record))
                if record.find_player_index(seat.id()).is_some()
                    && record.number > self.last_counted_hand =>
            {
                self.last_counted_hand = record.number;
                self.hands_left = self.hands_left.map(|left| left.saturating_sub(1));
            }
            Output::Notice(Notice::Logged(Request::Sit(_))) => self.needs_seat = false,
            Output::Notice(Notice::Refused { request: Some(Request::Sit(_)), .. })
                if self.retry_with_suffix(seat.id()) => {}
            Output::Notice(Notice::Refused {
                request: Some(Request::Sit(_) | Request::TopUp { .. }),
                reason,
            }) => {
                self.refusal = Some(SeatRefusal::Rejected { reason: reason.clone() });
            }
            // Another request would only create another receipt that no deposit covers.
            Output::Event(Event::RequestExpired { id, reason, .. })
                if *id == seat.id() && is_unfunded(seat) =>
            {
                self.refusal = Some(SeatRefusal::Rejected { reason: reason.clone() });
            }
            Output::Event(Event::TimedOut { id, .. }) if *id == seat.id() => self.needs_seat = true,
            Output::Notice(Notice::SuspiciousTimeout { opponent: None, .. }) => {
                self.suspicious_timeout_count += 1;
                if self.distrusts_host(seat) {
                    self.hands_left = Some(0);
                }
            }
            Output::Notice(Notice::ConsentRequired(_)) => {}
            Output::Event(Event::PageClosed(_) | Event::Seated { .. } | Event::SatOut(_))
            | Output::Notice(Notice::CaughtUp | Notice::Logged(_)) => {}
            _ => return,
        }
        self.submit_due_request(seat);
    }

    /// Appends a prefix of `id` to the name, which another bot may have taken. Returns whether to
    /// retry, which is true only the first time.
    fn retry_with_suffix(&mut self, id: Id) -> bool {
        let stem: String = self.seat_request.name.as_str().chars().take(35).collect();
        if let Ok(name) = format!("{stem} {}", &id.format_short()[..4]).parse() {
            self.seat_request.name = name;
        }
        !std::mem::replace(&mut self.is_renamed, true)
    }

    fn distrusts_host(&self, seat: &Seat) -> bool {
        let is_cash_game =
            seat.get_table().is_some_and(|table| table.config().settings.tournament.is_none());
        is_cash_game && self.suspicious_timeout_count >= MAX_SUSPICIOUS_TIMEOUTS
    }

    fn submit_due_request(&mut self, seat: &mut Seat) {
        self.review_consent(seat);
        let Some(table) = seat
            .get_table()
            .filter(|table| seat.is_live() && !table.state().closed && self.refusal.is_none())
        else {
            return;
        };
        let state = table.state();
        let settings = &table.config().settings;
        let occupant = state.find_seat(seat.id()).and_then(|index| state.get_occupant(index));
        let is_pending =
            state.pending_players.iter().any(|pending_player| pending_player.id == seat.id());
        self.was_seated |= occupant.is_some();
        // A seat that is sitting out may still be removed, and must then be requested again.
        self.needs_seat &= occupant.is_none_or(|occupant| occupant.sitting_out);
        let request = match occupant {
            _ if self.hands_left == Some(0) && (occupant.is_some() || is_pending) => Request::Leave,
            None if self.hands_left != Some(0)
                && self.needs_seat
                && !is_pending
                && !self.has_lost_seat(seat) =>
            {
                // Taking a seat accepts the current stakes, also when the bot returns after an
                // absence.
                if settings.tournament.is_none() && !self.permits_stakes(seat, state.stakes) {
                    self.refusal = Some(SeatRefusal::StakesTooHigh { stakes: state.stakes });
                    return;
                }
                Request::Sit(self.seat_request.clone())
            }
            Some(occupant) if occupant.stack == 0 && settings.tournament.is_none() => {
                Request::TopUp { chips: settings.stack }
            }
            Some(occupant) if occupant.sitting_out => Request::SitIn,
            _ => return,
        };
        // At most one request of each kind is pending.
        if !seat
            .iter_pending_requests()
            .any(|pending| std::mem::discriminant(pending) == std::mem::discriminant(&request))
        {
            seat.submit_request(request);
        }
    }

    /// Whether the bot has lost its seat permanently: the owner barred it, or it was eliminated
    /// from a sit-and-go.
    fn has_lost_seat(&self, seat: &Seat) -> bool {
        let is_barred = |table: &cutcard_protocol::Table| {
            table.state().find_account(seat.id()).is_some_and(|account| account.barred)
        };
        self.was_seated
            && seat
                .get_table()
                .is_some_and(|table| is_barred(table) || table.state().tournament.is_some())
    }

    /// Returns the reason to disconnect, or `None` while the bot should stay.
    pub fn get_exit_reason(&self, seat: &Seat) -> Option<ExitReason> {
        if let Some(reason) = &self.refusal {
            return Some(ExitReason::Refused(reason.clone()));
        }
        let table = seat.get_table().filter(|_| seat.is_caught_up())?;
        let state = table.state();
        let is_present = state.find_seat(seat.id()).is_some()
            || state.pending_players.iter().any(|pending_player| pending_player.id == seat.id());
        match (is_present || seat.iter_pending_requests().next().is_some()) && !state.closed {
            true => None,
            false if self.distrusts_host(seat) => Some(ExitReason::SuspiciousTimeouts),
            false if self.was_seated || self.hands_left == Some(0) => Some(ExitReason::Done),
            false if state.closed => Some(ExitReason::Refused(SeatRefusal::TableClosed)),
            false => (!self.needs_seat).then_some(ExitReason::Refused(SeatRefusal::NotGranted)),
        }
    }

    /// Whether the bot has hands left to play but all its opponents have left, so that it would
    /// wait indefinitely.
    pub fn is_last_player(&self, seat: &Seat) -> bool {
        let is_alone =
            seat.get_table().is_some_and(|table| table.state().iter_occupants().count() == 1);
        is_alone && self.last_counted_hand > 0 && self.hands_left.is_some_and(|left| left > 0)
    }
}

#[cfg(test)]
mod tests {
    use cutcard_protocol::{Form, TimeoutCause};
    use rand::SeedableRng;

    use super::*;
    use crate::{LocalOutput, LocalTable};

    /// Seats a bot, reports `timeout_count` suspicious timeouts to it, and returns why it stops, if
    /// it does.
    fn report_timeouts(options: &Form, timeout_count: usize) -> Option<ExitReason> {
        let rng = rand::rngs::StdRng::seed_from_u64(1);
        let mut table = LocalTable::new(options.terms().unwrap(), 1, 0, rng).unwrap();
        let mut policy = Regular::new("Ada".parse().unwrap(), Kind::Bot, None);
        let warning = Output::Notice(Notice::SuspiciousTimeout {
            opponent: None,
            cause: TimeoutCause::ResponseIgnored,
        });
        for warning_count in [0, timeout_count] {
            (0..warning_count).for_each(|_| policy.handle_output(table.seat_mut(0), &warning));
            while let Some(step) = table.poll_output().unwrap() {
                if let LocalOutput::Output(_, output) = step {
                    policy.handle_output(table.seat_mut(0), &output);
                }
            }
        }
        policy.get_exit_reason(table.seat_mut(0))
    }

    #[test]
    fn leaves_cash_table_after_three_timeouts() {
        assert_eq!(report_timeouts(&Form::default(), 2), None);
        assert_eq!(report_timeouts(&Form::default(), 3), Some(ExitReason::SuspiciousTimeouts));
    }

    #[test]
    fn stays_in_tournament_after_three_timeouts() {
        assert_eq!(report_timeouts(&Form { sit_and_go: Some(10), ..Form::default() }, 3), None);
    }
}
