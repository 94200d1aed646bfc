//! The referee's operations that require the host key, which decrypts the sealed salts.

use cutcard_deck::referee::{self, Salt, SealedSalt, derive_address};
use cutcard_deck::{Context, HandKey};
use zeroize::Zeroizing;

use super::{Delivery, RefereeState, Slot};
use crate::entry::StepResponse;
use crate::hand::{PublicHand, Step};
use crate::primitives::{Hash, RefereeViolation, Violation, require};

impl RefereeState {
    /// Rejects a sealed salt that does not match its commitment. Only the host can check this, and
    /// it could not reveal such a salt later, so it must not log one.
    pub fn check_sealed_salt(
        &self,
        seat: usize,
        context: &Context,
        sealed: &SealedSalt,
        key: &HandKey,
    ) -> Result<(), Violation> {
        let salt = sealed.open(context, key)?;
        let matches_commitment = self.commits[seat]
            == Some(Hash(self.round.commit_salt(&derive_address(&context.author), &salt)));
        require!(matches_commitment, RefereeViolation::SealedSaltMismatch);
        Ok(())
    }

    /// Builds the host's response to `step`.
    pub fn build_host_response(
        &self,
        step: Step,
        public: &PublicHand,
        key: &HandKey,
    ) -> Option<StepResponse> {
        let seats: Vec<_> = self
            .list_salted_players(public)
            .into_iter()
            .map(|player| public.get_player_seat(player))
            .collect();
        let open_salt = |&seat: &usize| {
            self.sealed_salts[seat]
                .and_then(|(context, sealed)| Some(*sealed.open(&context, key).ok()?))
        };
        let salts = Zeroizing::new(seats.iter().map(open_salt).collect::<Option<Vec<Salt>>>()?);
        let deal = referee::Deal::new(&self.round.derive_seed(&salts));
        let deliver = |Slot { position, down_to }| match down_to {
            Some(seat) => deal
                .seal_card(position, &salts[seats.iter().position(|&other| other == seat)?])
                .map(Delivery::Down),
            None => deal.get_opening(position).map(Delivery::Up),
        };
        match step {
            Step::Receipt => Some(StepResponse::Receipt {
                receipt: self.compute_receipt(public, deal.leaves()),
                leaves: Box::new(*deal.leaves()),
            }),
            Step::Deal => self
                .list_due_cards(public)
                .ok()?
                .into_iter()
                .flat_map(|(_, slots)| slots)
                .map(deliver)
                .collect::<Option<_>>()
                .map(StepResponse::Cards),
            Step::RevealSalts => Some(StepResponse::Salts(salts.to_vec())),
            _ => None,
        }
    }
}
