//! The state of a seat's connections to the cashiers.

use crate::config::Cashiers;
use crate::entry::Signers;
use crate::state::Certificate;

/// The seat reaches too few cashiers to prevent a false timeout, so it posts no key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct CashierShortfall {
    /// How many cashiers the seat is connected to.
    pub reached: usize,
    /// `n - m + 1`, the fewest cashiers that overlap every quorum.
    pub required: usize,
}

#[derive(Default)]
pub(crate) struct CashierLinks {
    /// The connected cashiers that have sent their whole log.
    caught_up: Signers,
    /// Whether a cashier has ever delivered entries before the host did.
    has_overtaken_host: bool,
    closing_certificate: Option<Box<Certificate>>,
}

impl CashierLinks {
    pub fn caught_up_count(&self) -> usize {
        self.caught_up.len()
    }

    pub fn is_caught_up(&self, cashier_index: usize) -> bool {
        self.caught_up.contains(cashier_index)
    }

    /// Returns `false` if the cashier was already caught up.
    pub fn mark_caught_up(&mut self, cashier_index: usize) -> bool {
        self.caught_up.insert(cashier_index)
    }

    pub fn clear_caught_up(&mut self, cashier_index: usize) {
        self.caught_up.remove(cashier_index);
    }

    /// Returns the shortfall, if the unreached members of `cashiers` could form a quorum.
    pub fn get_shortfall(&self, cashiers: &Cashiers) -> Option<CashierShortfall> {
        let required = cashiers.members.len() + 1 - usize::from(cashiers.quorum);
        let reached = self.caught_up_count();
        (reached < required).then_some(CashierShortfall { reached, required })
    }

    pub fn has_overtaken_host(&self) -> bool {
        self.has_overtaken_host
    }

    pub fn mark_host_overtaken(&mut self) {
        self.has_overtaken_host = true;
    }

    pub fn get_closing_certificate(&self) -> Option<&Certificate> {
        self.closing_certificate.as_deref()
    }

    /// The caller must have verified `certificate`.
    pub fn set_closing_certificate(&mut self, certificate: Box<Certificate>) {
        self.closing_certificate = Some(certificate);
    }
}
