//! Signs receipts, payments, claims and checkpoints, and collects the quorum on each checkpoint.

use super::components::get_checkpoint_digest;
use super::{Cashier, CashierOutput, VaultStage};
use crate::config::MAX_CASHIERS;
use crate::entry::{Attestation, Body, Entry};
use crate::messages::Mail;
use crate::primitives::Millis;
use crate::state::{Certificate, Checkpoint};

impl Cashier {
    pub(super) fn submit_claims(&mut self, now: Millis) {
        for claim in self.claims.poll_claims(self.log.table(), &self.vault, self.member_index, now)
        {
            self.send_attestation(Attestation::Claim(claim));
        }
    }

    pub(super) fn sign_receipts(&mut self) {
        let state = self.table().state().clone();
        for buy_in in state.funding.iter().flat_map(|funding| &funding.pending_buy_ins) {
            let receipt = buy_in.receipt;
            // Every receipt counts against the deposits permanently, so no deposit is played twice.
            let drawn_total = state.get_drawn_total(receipt.player);
            if self.vault.covers_amount(receipt.player, receipt.payout, drawn_total)
                && !buy_in.signers.is_quorum(self.get_config())
                && !buy_in.signers.contains(self.member_index)
            {
                self.send_attestation(Attestation::Receipt(receipt));
            }
        }
    }

    pub(super) fn report_payments(&mut self) {
        for (player, total) in self.payouts.list_unlogged() {
            self.send_attestation(Attestation::Paid { player, total });
        }
    }

    /// Signs the checkpoint of the last closed page.
    ///
    /// The open page only ever advances to a page that extends it, and is persisted before the
    /// signature is sent, so no page gets two checkpoints.
    pub(super) fn sign_checkpoint(&mut self) {
        let state = self.log.initial_state().clone();
        let own_id = self.identity.id();
        // The contract would reject a checkpoint that counts a reverted deposit, so no hand may
        // depend on one.
        let is_funded = self.vault.covers_accounts(&state);
        // Without the host, the others may have closed the table, and a late signature could
        // complete a conflicting quorum.
        let may_sign = state.closed || (is_funded && self.host.is_connected());
        if state.page == 0 || !may_sign {
            return;
        }
        if self.attestations.find_checkpoint_signature(own_id, state.page).is_none() {
            self.publish_checkpoint_attestation(
                state.page,
                &state.build_checkpoint(self.get_config()),
            );
        }
        if let Some((digest, evm)) = self.attestations.find_checkpoint_signature(own_id, state.page)
        {
            let hold = self.vault.is_in_stage(VaultStage::Exiting);
            self.send_attestation(Attestation::Checkpoint { digest, evm: evm.clone(), hold });
        }
    }

    /// Signs `checkpoint`, and sends the attestation to the other cashiers.
    pub(super) fn publish_checkpoint_attestation(&mut self, page: u64, checkpoint: &Checkpoint) {
        let evm = self.evm_signer.as_ref().map(|sign| Box::new(sign(checkpoint)));
        // Any recipient could log this attestation, so it must not let a hand begin during an exit.
        let hold = self.vault.is_in_stage(VaultStage::Exiting);
        let entry = self.sign_attestation(
            page,
            Attestation::Checkpoint { digest: checkpoint.compute_digest(), evm, hold },
        );
        self.outputs.send_entry_to_peers(&entry);
        self.add_checkpoint_attestation(&entry, true);
    }

    /// Adds `entry` if it attests a checkpoint that follows from this cashier's ledger, and accepts
    /// the checkpoint once it has a quorum.
    ///
    /// `is_verified` is whether the signatures of `entry` are already known to be valid.
    pub(super) fn add_checkpoint_attestation(&mut self, entry: &Entry, is_verified: bool) {
        let Body::Attest { page, .. } = entry.body else { return };
        let Some(digest) = get_checkpoint_digest(entry) else { return };
        if self.attestations.iter_by_digest(digest).any(|known| known.author == entry.author) {
            return;
        }
        let Some(checkpoint) = self.log.find_checkpoint(page, digest) else { return };
        let is_newer = self.attestations.is_newer(&checkpoint);
        let is_own = entry.author == self.identity.id();
        if !(is_newer || is_own)
            || !(is_verified || checkpoint.find_signer_index(self.get_config(), entry).is_some())
        {
            return;
        }
        self.attestations.add_attestation(entry.clone());
        // A peer's attestation needs no write of its own: the peer would resend it after a crash.
        if is_own {
            self.outputs.request_persist();
        }
        let attestations: Vec<_> = self.attestations.iter_by_digest(digest).cloned().collect();
        if is_newer && attestations.len() >= self.get_config().get_quorum() {
            self.accept_certificate(Certificate { checkpoint, attestations });
        }
    }

    /// Handles the certificate with which the other cashiers have closed the table.
    ///
    /// One that does not follow from this cashier's ledger counts only after a fork, which may have
    /// left this cashier on the branch without a quorum.
    pub(super) fn handle_closing_certificate(&mut self, certificate: Certificate) {
        for entry in certificate.attestations.iter().take(MAX_CASHIERS) {
            self.add_checkpoint_attestation(entry, false);
        }
        if certificate.checkpoint.closing
            && self.attestations.is_newer(&certificate.checkpoint)
            && self.closing.is_forked()
            && certificate.verify(self.get_config()).is_ok()
        {
            self.accept_certificate(certificate);
        }
    }

    fn accept_certificate(&mut self, certificate: Certificate) {
        let checkpoint = &certificate.checkpoint;
        // The other cashiers have measured the interval, and their quorum binds this one.
        let was_outvoted = self.intervals.clear_violation_through(checkpoint.page);
        let changes_payouts = self
            .get_certificate()
            .is_none_or(|last| last.checkpoint.compute_totals() != checkpoint.compute_totals());
        if was_outvoted || changes_payouts || checkpoint.closing {
            self.outputs.request_persist();
        }
        self.attestations.set_certificate(certificate.clone());
        if checkpoint.closing {
            self.outputs
                .push(CashierOutput::Broadcast(Mail::Settled(Box::new(certificate.clone()))));
        }
        self.outputs.push(CashierOutput::Pay(Box::new(certificate)));
    }
}
