//! Handles disputes. A result depends only on the ledger, the cashier's own clock and its payouts.

use super::components::Source;
use super::dispute_status::{ClosingCause, DisputeStatus};
use super::{Cashier, VaultStage};
use crate::messages::{DisputeRequest, DisputeResult, Reason, SignedDisputeResult};
use crate::primitives::{Id, Millis, RoleViolation, Violation, require};
use crate::state::{Checkpoint, CheckpointAccount};

impl Cashier {
    /// Handles `dispute`, including its pages and its claim. If the host is silent, a funded
    /// player's dispute is a request to close the table.
    pub fn handle_dispute(
        &mut self,
        dispute: DisputeRequest,
        now: Millis,
    ) -> Result<(), Violation> {
        let table_id = self.table().id();
        require!(dispute.is_signed(table_id), RoleViolation::InvalidDisputeSignature);
        let maximum = DisputeRequest::MAX_PAGES;
        require!(dispute.pages.len() <= maximum, RoleViolation::TooManyDisputePages { maximum });
        let DisputeRequest { player, reason, claim, pages, .. } = dispute;
        require!(
            claim.is_none_or(|claim| claim.player == player && claim.is_signed(table_id)),
            RoleViolation::DisputeClaimMismatch
        );
        for page in pages {
            self.handle_log_message(Source::PlayerCopy, page, now)?;
        }
        if self.is_funded_player(player) {
            self.closing.request_close();
            if self.disputes.record_dispute(player, reason) {
                self.outputs.request_persist();
            }
        }
        let Some(claim) = claim else { return Ok(()) };
        // A depositor may ask to close even if the host has never admitted them to the ledger.
        if claim.is_refund() && self.vault.covers_claim(&claim) {
            self.closing.request_close();
        }
        self.claims.add_claim(claim, self.log.table(), &self.vault, now)
    }

    /// Whether the open page changes what `player` is due by `checkpoint`, or contains the pay-in
    /// that their claim would have to name.
    fn awaits_page(&self, player: Id, checkpoint: &Checkpoint) -> bool {
        let state = self.table().state();
        let account = state.find_account(player);
        let paid_in = account.map_or(0, |account| account.paid_in);
        let cashed_out = account.map_or(0, |account| account.cashed_out);
        let refunded = state
            .funding
            .as_ref()
            .and_then(|funding| funding.find_account(player))
            .map_or(0, |account| account.refunded);
        let certified_paid_in = self
            .get_certificate()
            .and_then(|certificate| certificate.checkpoint.find_account(player))
            .map_or(0, |account| account.paid_in);
        self.table().is_leaving(player)
            || cashed_out + refunded
                > checkpoint
                    .find_account(player)
                    .map_or(0, |account| checkpoint.compute_amount_due(account))
            || (paid_in > certified_paid_in && self.disputes.has_dispute(player))
    }

    /// Whether a quorum has signed a receipt for `player`, even if only on the open page.
    fn is_funded_player(&self, player: Id) -> bool {
        let account =
            self.table().state().funding.as_ref().and_then(|funding| funding.find_account(player));
        account.is_some_and(|account| account.empty_until.is_none())
    }

    /// Returns the signed status of the last dispute of `player`, or of their payouts if they have
    /// made none.
    pub fn get_dispute_result(&self, player: Id, now: Millis) -> SignedDisputeResult {
        let dispute_reason = self.disputes.get_reason(player).unwrap_or(Reason::NoPayout);
        let checkpoint = match self.attestations.get_closing_certificate() {
            Some(certificate) => certificate.checkpoint.clone(),
            None => self.log.initial_state().build_checkpoint(self.get_config()),
        };
        let status = self.evaluate_dispute(player, dispute_reason, &checkpoint, now);
        DisputeResult {
            table: self.table().id(),
            cashier: self.identity.id(),
            player,
            dispute_reason,
            outcome: status.get_outcome(),
            chips: self.payouts.get_paid_total(player),
            // The head is zero until the first page has closed.
            pages: if checkpoint.head == Default::default() { 0 } else { checkpoint.page + 1 },
            head: checkpoint.head,
            reason: status.to_string(),
        }
        .sign(&self.identity)
    }

    /// Returns the status of every dispute while the table is being closed without its host.
    fn get_closing_status(&self, now: Millis) -> Option<DisputeStatus> {
        if self.is_settled() {
            None
        } else if !self.closing.is_closing() {
            let fork_status = self.closing.is_forked().then_some(DisputeStatus::Forked);
            fork_status.or(self.time_violation().map(DisputeStatus::TimeViolation))
        } else if self.closing.has_signed_checkpoint() {
            Some(DisputeStatus::AwaitingClosingQuorum)
        } else if self.is_behind() {
            Some(DisputeStatus::MissingPages { first_page: self.log.page_index() })
        } else {
            let remaining = self.closing.get_deadline(self.get_config()).saturating_sub(now);
            Some(DisputeStatus::Closing { remaining })
        }
    }

    fn evaluate_dispute(
        &self,
        player: Id,
        reason: Reason,
        checkpoint: &Checkpoint,
        now: Millis,
    ) -> DisputeStatus {
        if self.vault.is_in_stage(VaultStage::Exited) {
            return DisputeStatus::VaultExited;
        }
        if let Some(status) = self.get_closing_status(now) {
            return status;
        }
        let account = checkpoint.find_account(player);
        let has_claim = self.claims.has_claim(player) && !checkpoint.closing;
        if account.is_none()
            && !has_claim
            && !self.disputes.has_dispute(player)
            && !self.is_funded_player(player)
        {
            return DisputeStatus::NoPayIn;
        }
        let due = account.map_or(0, |account| checkpoint.compute_amount_due(account));
        let is_unpaid = due > self.payouts.get_paid_total(player);
        // The host's silence does not concern a player who only disputes a payout that is complete.
        let needs_closing = has_claim
            || is_unpaid
            || account.is_none_or(|account| account.balance > 0)
            || reason != Reason::NoPayout;
        if needs_closing
            && self.closing.is_close_requested()
            && !checkpoint.closing
            && let Some(silence) = self.get_silence_duration(now)
        {
            return match self.get_silence_timeout().saturating_sub(silence) {
                0 => DisputeStatus::AwaitingVotes,
                remaining => DisputeStatus::HostSilent { remaining },
            };
        }
        if has_claim {
            return DisputeStatus::ClaimPending;
        }
        if !checkpoint.closing && self.awaits_page(player, checkpoint) {
            return DisputeStatus::AwaitingCheckpoint;
        }
        if is_unpaid {
            return DisputeStatus::PaymentDue { due };
        }
        let Some(&CheckpointAccount { balance, cashed_out, refunded, .. }) = account else {
            return if checkpoint.closing {
                DisputeStatus::PayInDiscarded
            } else {
                DisputeStatus::PayInOnOpenPage
            };
        };
        let has_left = checkpoint.closing || (balance == 0 && cashed_out > 0);
        match reason {
            _ if checkpoint.closing && balance > 0 => {
                let cause = if self.closing.is_forked() {
                    ClosingCause::Fork
                } else if self.time_violation().is_some() {
                    ClosingCause::TimeViolation
                } else {
                    ClosingCause::Silence
                };
                DisputeStatus::BalanceReturned { cause, balance, cashed_out, refunded }
            }
            Reason::GameAborted if !has_left => DisputeStatus::HostResponsive,
            Reason::Timeout if !has_left => DisputeStatus::TimeoutsWitnessed,
            _ if cashed_out > 0 => DisputeStatus::Paid { balance, cashed_out, refunded },
            _ if refunded > 0 => DisputeStatus::Refunded { refunded },
            _ => DisputeStatus::NothingCashedOut { balance },
        }
    }
}
