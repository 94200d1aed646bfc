//! Claims in the log. The request limits do not apply to them, since a host could exhaust a limit
//! to withhold a player's funds.

use std::sync::Arc;

use super::Table;
use crate::entry::{Claim, ClaimKind, Request, Signers};
use crate::primitives::{ClaimViolation, Id, Violation, require};
use crate::state::EventBuffer;

impl Table {
    /// Applies the attestation of `claim` by `cashier`. A leave needs one attestation; a refund
    /// needs a quorum to confirm the deposit.
    pub(super) fn apply_claim_attestation(
        &mut self,
        cashier: usize,
        claim: &Claim,
        events: &mut EventBuffer,
    ) -> Result<(), Violation> {
        require!(claim.is_signed(self.id()), ClaimViolation::InvalidSignature);
        if claim.is_refund() {
            self.check_claim(claim)?;
            if !self.add_signer(cashier, claim)?.is_quorum(&self.config) {
                return Ok(());
            }
        }
        self.apply_claim(claim, events)
    }

    fn add_signer(&mut self, cashier: usize, claim: &Claim) -> Result<Signers, Violation> {
        let known_index = self.iter_claimed_refunds().position(|other| other.is_equivalent(claim));
        if known_index.is_none() {
            let maximum = Claim::MAX_INTRODUCED_REFUNDS;
            require!(
                self.may_introduce(cashier),
                ClaimViolation::TooManyIntroducedRefunds { maximum }
            );
            self.attestations
                .iter_mut()
                .for_each(|attestations| Arc::make_mut(attestations).introduced[cashier] += 1);
            Arc::make_mut(&mut self.refunds).push((*claim, Signers::default()));
        }
        let index = known_index.unwrap_or(self.refunds.len() - 1);
        let (_, signers) = &mut Arc::make_mut(&mut self.refunds)[index];
        require!(signers.insert(cashier), ClaimViolation::DuplicateRefundAttestation);
        Ok(*signers)
    }

    /// Whether `cashier` may still be the first to attest a refund. Attesting a refund that is
    /// already in the page is always allowed, so the limit cannot block its quorum.
    pub(crate) fn may_introduce(&self, cashier: usize) -> bool {
        self.attestations.as_ref().is_some_and(|attestations| {
            attestations.introduced[cashier] < Claim::MAX_INTRODUCED_REFUNDS
        })
    }

    /// The refunds that some cashier has attested in the open page.
    pub(crate) fn iter_claimed_refunds(&self) -> impl Iterator<Item = &Claim> {
        self.refunds.iter().map(|(claim, _)| claim)
    }

    /// Checks that `claim` could be applied now. A stale claim fails with
    /// [`Check::LogPosition`](crate::Check::LogPosition).
    pub(crate) fn check_claim(&self, claim: &Claim) -> Result<(), Violation> {
        self.clone().apply_claim(claim, &mut EventBuffer::default())
    }

    /// Whether `player` has a queued request to leave.
    pub(crate) fn is_leaving(&self, player: Id) -> bool {
        self.get_queued_requests().contains(&(player, Request::Leave))
    }

    fn apply_claim(
        &mut self,
        &Claim { player, kind, .. }: &Claim,
        events: &mut EventBuffer,
    ) -> Result<(), Violation> {
        require!(!self.state.closed, ClaimViolation::TableClosed);
        match kind {
            ClaimKind::Leave { paid_in } => {
                let is_seated = self.state.find_seat(player).is_some() && !self.is_leaving(player);
                // A free seat leaves `paid_in` unchanged, so the claim could be replayed against
                // the player's next seat.
                let is_same_total = paid_in > 0
                    && self
                        .state
                        .find_account(player)
                        .is_some_and(|account| account.paid_in == paid_in);
                require!(is_seated && is_same_total, ClaimViolation::SeatNotHeld);
                require!(self.state.tournament.is_none(), ClaimViolation::TournamentStarted);
                self.apply_or_queue_request(player, &Request::Leave, events)
            }
            ClaimKind::Refund { payout, drawn, chips } => {
                // An open receipt can expire and lower the drawn total. Without one the total only
                // increases, so the claim cannot be replayed.
                let has_open_receipt = self
                    .state
                    .funding
                    .iter()
                    .any(|funding| funding.iter_pending_buy_ins(player).next().is_some());
                require!(!has_open_receipt, ClaimViolation::ReceiptOpen);
                require!(
                    self.state.get_drawn_total(player) == drawn,
                    ClaimViolation::DrawnTotalChanged
                );
                Arc::make_mut(&mut self.state).refund_deposit(&self.config, player, payout, chips)
            }
        }
    }
}
