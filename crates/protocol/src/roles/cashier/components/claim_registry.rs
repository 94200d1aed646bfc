//! The claims that a cashier attests on each page until the ledger has granted them.

use std::collections::BTreeMap;

use super::host_link::HOST_TOLERANCE;
use super::vault::VaultView;
use crate::entry::Claim;
use crate::primitives::{Check, Id, Millis, Violation};
use crate::table::Table;

struct PendingClaim {
    claim: Claim,
    /// Orders the claims when a page cannot hold them all.
    queued_at: Millis,
    /// Since when the host has been able to log the claim. `None` while it waits for the next page.
    submitted_at: Option<Millis>,
}

impl PendingClaim {
    fn new(claim: Claim, now: Millis) -> Self {
        Self { claim, queued_at: now, submitted_at: None }
    }
}

#[derive(Default)]
pub(crate) struct ClaimRegistry {
    /// Keyed by the player and by whether the claim is a refund.
    claims: BTreeMap<(Id, bool), PendingClaim>,
    /// The refunds that this cashier attested on the open page before the log contained them.
    introduced: Vec<Claim>,
}

fn is_logged(table: &Table, claim: &Claim) -> bool {
    table.iter_claimed_refunds().any(|logged| logged.is_equivalent(claim))
}

impl ClaimRegistry {
    pub fn is_empty(&self) -> bool {
        self.claims.is_empty()
    }

    pub fn has_claim(&self, player: Id) -> bool {
        self.claims.keys().any(|&(id, _)| id == player)
    }

    /// Registers `claim` if it is valid and funded. Returns an error only for a refund that waiting
    /// cannot make valid.
    pub fn add_claim(
        &mut self,
        claim: Claim,
        table: &Table,
        vault: &VaultView,
        now: Millis,
    ) -> Result<(), Violation> {
        match table.check_claim(&claim) {
            Ok(()) if vault.covers_claim(&claim) => {
                self.claims
                    .entry((claim.player, claim.is_refund()))
                    .or_insert(PendingClaim::new(claim, now));
            }
            Err(violation) if claim.is_refund() && violation.check != Check::LogPosition => {
                return Err(violation);
            }
            _ => {}
        }
        Ok(())
    }

    /// Drops the granted and invalid claims, and returns those that the cashier at `member_index`
    /// must attest.
    ///
    /// It returns no more than the open page can hold, so the host is blamed only for claims that
    /// it can log.
    pub fn poll_claims(
        &mut self,
        table: &Table,
        vault: &VaultView,
        member_index: usize,
        now: Millis,
    ) -> Vec<Claim> {
        let mut claims = std::mem::take(&mut self.claims);
        claims.retain(|_, pending| self.is_active(&pending.claim, table, vault));
        // A refund that was submitted to only one cashier must get its quorum too, or that cashier
        // would blame the host.
        let mut due_claims: Vec<_> = table
            .iter_claimed_refunds()
            .copied()
            .filter(|claim| self.is_active(claim, table, vault))
            .collect();
        for &claim in &due_claims {
            // Of a player's conflicting refunds all cashiers retain the least, so that they attest
            // the same one on the next page.
            let pending =
                claims.entry((claim.player, true)).or_insert(PendingClaim::new(claim, now));
            if claim.kind < pending.claim.kind {
                pending.claim = claim;
            }
        }
        let mut queue: Vec<_> = claims.values_mut().collect();
        queue.sort_by_key(|pending| pending.queued_at);
        for pending in queue {
            if self.try_reserve_slot(&pending.claim, table, member_index) {
                pending.submitted_at.get_or_insert(now);
                due_claims.push(pending.claim);
            } else {
                pending.submitted_at = None;
            }
        }
        self.claims = claims;
        due_claims
    }

    /// Moves the refund of `player` to the back of the queue, after a request that may have delayed
    /// it.
    pub fn restart_refund_wait(&mut self, player: Id, now: Millis) {
        if let Some(pending) = self.claims.get_mut(&(player, true)) {
            *pending = PendingClaim::new(pending.claim, now);
        }
    }

    pub fn handle_page_close(&mut self) {
        self.introduced.clear();
    }

    /// Returns the longest time by which the host has exceeded [`HOST_TOLERANCE`] on a claim.
    pub fn get_overdue_duration(&self, now: Millis) -> Option<Millis> {
        self.claims
            .values()
            .filter_map(|pending| now.checked_sub(pending.submitted_at? + HOST_TOLERANCE))
            .max()
    }

    fn has_introduced(&self, claim: &Claim) -> bool {
        self.introduced.iter().any(|introduced| introduced.is_equivalent(claim))
    }

    fn is_active(&self, claim: &Claim, table: &Table, vault: &VaultView) -> bool {
        // A claim that occupies a slot stays active until it is logged, or nothing would force the
        // page to close.
        let is_ignored = || self.has_introduced(claim) && !is_logged(table, claim);
        (vault.covers_claim(claim) || is_ignored()) && table.check_claim(claim).is_ok()
    }

    /// Returns whether the open page can hold this cashier's attestation of `claim`.
    ///
    /// The cashier introduces no more refunds than the page holds, or the host could exclude one by
    /// logging the others first.
    fn try_reserve_slot(&mut self, claim: &Claim, table: &Table, member_index: usize) -> bool {
        if !claim.is_refund() || is_logged(table, claim) {
            return true;
        }
        if !self.has_introduced(claim) && self.introduced.len() < Claim::MAX_INTRODUCED_REFUNDS {
            self.introduced.push(*claim);
        }
        // The log may hold more, from before a restart.
        self.has_introduced(claim) && table.may_introduce(member_index)
    }
}
