//! What the user has agreed to risk. A hand key commits chips, so a seat posts none beyond that
//! agreement.

use borsh::{BorshDeserialize, BorshSerialize};
use cutcard_rules::{Chips, Stakes};
use serde::{Deserialize, Serialize};

use super::timing::TimeoutCause;
use crate::config::GameSettings;
use crate::primitives::Id;
use crate::state::TableState;

/// What the user must accept before the seat is dealt in again. At least one field is set.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Consent {
    /// The current stakes, if they exceed the accepted stakes.
    pub stakes: Option<Stakes>,
    /// The current stack, if it includes chips that the user did not buy or accept on this device.
    pub stack: Option<Chips>,
    /// Why the seat's last timeout may have been false, if the user has not confirmed it.
    pub timeout: Option<TimeoutCause>,
}

impl Consent {
    /// Whether accepting increases the amount at risk.
    pub fn increases_risk(&self) -> bool {
        self.stakes.is_some() || self.stack.is_some()
    }
}

/// The persisted record of what the user has accepted at one table.
#[derive(Clone, Default, PartialEq, BorshSerialize, BorshDeserialize)]
pub(crate) struct ConsentTracker {
    /// `None` stands for the table's initial stakes, which the link commits to.
    accepted_stakes: Option<Stakes>,
    /// The part of the buy-in total that the user has neither requested nor accepted.
    unaccepted_chips: Chips,
    unconfirmed_timeout: Option<TimeoutCause>,
}

/// Whether the owner can change stakes and stacks. `Table::apply` refuses both commands at any
/// other table.
fn is_owner_adjustable(settings: &GameSettings) -> bool {
    settings.tournament.is_none() && settings.cashiers.is_none()
}

impl ConsentTracker {
    /// Handles the first table state on a device with no store. If `id` is already seated, the
    /// origin of anything beyond one default buy-in is unknown.
    pub fn handle_initial_state(&mut self, settings: &GameSettings, state: &TableState, id: Id) {
        let account = state.find_seat(id).and_then(|_| state.find_account(id));
        self.unaccepted_chips =
            account.map_or(0, |account| account.paid_in.saturating_sub(settings.stack));
    }

    pub fn accept_stakes(&mut self, stakes: Stakes) {
        self.accepted_stakes = Some(stakes);
    }

    pub fn get_accepted_stakes(&self, settings: &GameSettings) -> Stakes {
        self.accepted_stakes.unwrap_or(settings.stakes)
    }

    /// A decrease cancels unaccepted chips first, so an owner can undo a mistyped correction.
    pub fn handle_correction(&mut self, old_stack: Chips, new_stack: Chips) {
        self.unaccepted_chips =
            self.unaccepted_chips.saturating_add(new_stack).saturating_sub(old_stack);
    }

    pub fn handle_leave(&mut self) {
        self.unaccepted_chips = 0;
        self.unconfirmed_timeout = None;
    }

    pub fn handle_suspicious_timeout(&mut self, cause: TimeoutCause) {
        self.unconfirmed_timeout = Some(cause);
    }

    pub fn confirm_timeout(&mut self) {
        self.unconfirmed_timeout = None;
    }

    /// Accepts the fields that are set in `consent`.
    pub fn accept_consent(&mut self, consent: &Consent) {
        self.accepted_stakes = consent.stakes.or(self.accepted_stakes);
        if consent.stack.is_some() {
            self.unaccepted_chips = 0;
        }
        if consent.timeout.is_some() {
            self.confirm_timeout();
        }
    }

    /// Returns what `id` must accept, or `None` if it has no seat or may be dealt in.
    pub fn get_required_consent(
        &self,
        settings: &GameSettings,
        state: &TableState,
        id: Id,
    ) -> Option<Consent> {
        let occupant = state.get_occupant(state.find_seat(id)?)?;
        let is_adjustable = is_owner_adjustable(settings);
        let has_higher_stakes =
            is_adjustable && state.stakes.is_higher_than(&self.get_accepted_stakes(settings));
        let has_unaccepted_chips = is_adjustable && self.unaccepted_chips > 0;
        let consent = Consent {
            stakes: has_higher_stakes.then_some(state.stakes),
            stack: has_unaccepted_chips.then_some(occupant.stack),
            timeout: self.unconfirmed_timeout,
        };
        (consent.increases_risk() || consent.timeout.is_some()).then_some(consent)
    }
}
