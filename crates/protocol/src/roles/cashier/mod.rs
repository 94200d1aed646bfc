//! A cashier's role at one table: it applies the log itself, and signs only what follows from it.
//!
//! [`Cashier`] does no I/O. Its state is in `components`, each of which has private fields. The
//! other modules implement the methods of `Cashier` that coordinate those components.
//! `docs/reference/cashiers.md` gives the rules.

mod attestations;
mod closing;
mod components;
mod dispute_status;
mod disputes;
mod output;
mod replication;
mod snapshot;
mod timeouts;

use cutcard_rules::Chips;

use self::components::{
    AttestationPool, ClaimRegistry, ClosingState, DisputeRegistry, HostLink, IntervalMonitor,
    LogReplica, PayoutRecord, TimeoutMonitor, VaultView,
};
pub use self::components::{ClosedPage, TimeViolation, Vault, VaultStage};
use self::output::OutputQueue;
pub use self::output::{CashierOutput, CashierWarning, ReconnectReason};
use self::snapshot::CashierSnapshot;
use crate::config::{EvmSignature, VerifiedTableConfig};
use crate::entry::{Attestation, Body, Entry};
use crate::messages::ToHost;
use crate::primitives::{ConfigViolation, Id, Identity, Millis, RoleViolation, Violation};
use crate::state::{Certificate, Checkpoint};
use crate::table::Table;

/// Signs a checkpoint for the escrow contract.
pub type EvmSigner = Box<dyn Fn(&Checkpoint) -> EvmSignature + Send + Sync>;

/// One cashier at one table.
///
/// Pass it each message, then call [`Cashier::poll`] until it returns `None`.
pub struct Cashier {
    identity: Identity,
    /// This cashier's index in the table configuration.
    member_index: usize,
    evm_signer: Option<EvmSigner>,
    outputs: OutputQueue,

    // These are in the snapshot. `OutputQueue::request_persist` makes a change to them durable.
    log: LogReplica,
    attestations: AttestationPool,
    closing: ClosingState,
    payouts: PayoutRecord,
    disputes: DisputeRegistry,
    intervals: IntervalMonitor,

    host: HostLink,
    vault: VaultView,
    timeout_monitor: TimeoutMonitor,
    claims: ClaimRegistry,
}

impl Cashier {
    /// Creates the cashier `identity` at the table `config`, from its last persisted `snapshot` if
    /// it has one.
    pub fn new(
        identity: Identity,
        config: VerifiedTableConfig,
        evm_signer: Option<EvmSigner>,
        snapshot: Option<&[u8]>,
        now: Millis,
    ) -> Result<Self, Violation> {
        let member_index =
            config.find_cashier_index(identity.id()).ok_or(ConfigViolation::UnknownCashier)?;
        let snapshot = match snapshot {
            Some(bytes) => CashierSnapshot::decode(bytes).map_err(|error| {
                RoleViolation::UndecodableSnapshot { reason: error.to_string() }
            })?,
            None => CashierSnapshot::new(&config),
        };
        let CashierSnapshot { history, attestations, mut closing, payouts, disputes, intervals } =
            snapshot;
        let vault = VaultView::new(&config);
        let log = LogReplica::open(config, history)?;
        let mut intervals = intervals.unwrap_or_else(|| IntervalMonitor::new(log.table()));
        intervals.resume_at(now);
        closing.restart_window(now);
        let mut outputs = OutputQueue::default();
        // A crash may have occurred between the checkpoint and its payments.
        if let Some(certificate) = attestations.get_certificate() {
            outputs.push(CashierOutput::Pay(Box::new(certificate.clone())));
        }
        Ok(Self {
            identity,
            member_index,
            evm_signer,
            outputs,
            host: HostLink::new(now),
            vault,
            timeout_monitor: TimeoutMonitor::new(
                log.table(),
                intervals.ignored_durations().clone(),
                now,
            ),
            claims: ClaimRegistry::default(),
            log,
            attestations,
            closing,
            payouts,
            disputes,
            intervals,
        })
    }

    /// Returns the table after the last entry that the cashier has verified.
    pub fn table(&self) -> &Table {
        self.log.table()
    }

    /// Returns the newest checkpoint that has a quorum, with its attestations.
    pub fn get_certificate(&self) -> Option<&Certificate> {
        self.attestations.get_certificate()
    }

    /// Whether a quorum has signed the table's closing checkpoint.
    pub fn is_settled(&self) -> bool {
        self.attestations.get_closing_certificate().is_some()
    }

    /// Whether the table is settled, and every amount due has been paid.
    pub fn is_finished(&self) -> bool {
        self.attestations
            .get_closing_certificate()
            .is_some_and(|certificate| self.payouts.has_paid_all(&certificate.checkpoint))
    }

    /// Returns why this cashier has rejected a page, unless a quorum of the others has signed that
    /// page's checkpoint.
    pub fn time_violation(&self) -> Option<TimeViolation> {
        self.intervals.violation()
    }

    /// Sets the state of the table's vault. While it is `None` or closed, the cashier signs no
    /// receipt and lets no hand begin.
    pub fn set_vault(&mut self, vault: Option<Vault>) {
        self.vault.set_vault(vault);
    }

    /// Records that the payments to `player` add up to `total`. The cashier then attests that in
    /// the ledger.
    pub fn record_payment(&mut self, player: Id, total: Chips) {
        if self.payouts.record_payment(player, total) {
            self.outputs.request_persist();
        }
    }

    /// Returns the next output. Call it until it returns `None`, after every other call and at
    /// [`Cashier::next_wakeup`].
    pub fn poll(&mut self, now: Millis) -> Option<CashierOutput> {
        if self.outputs.is_empty() {
            self.update_clock(now);
            if self.is_serving() {
                // Claims precede the checkpoint, without which the page cannot close, so they
                // cannot miss the page.
                self.submit_claims(now);
            }
            self.advance_closing(now);
            if self.is_serving() {
                // Receipts go first, so that a rebuy is logged before the checkpoint lets the next
                // hand begin.
                self.sign_receipts();
                self.report_payments();
                self.sign_checkpoint();
                self.witness_timeouts(now);
            }
            if self.next_save_at(now).is_some_and(|save_at| save_at <= now) {
                self.outputs.request_persist();
            }
        }
        // The snapshot precedes all queued outputs, so no signature is sent before it is durable.
        match self.outputs.take_persist_request() {
            Some(pages) => {
                Some(CashierOutput::Persist { pages, snapshot: self.encode_snapshot(now) })
            }
            None => self.outputs.pop(),
        }
    }

    /// Returns when [`Cashier::poll`] must next be called, if no message arrives first.
    pub fn next_wakeup(&self, now: Millis) -> Option<Millis> {
        let timeout_at = self.timeout_monitor.next_wakeup(now).filter(|_| self.is_serving());
        timeout_at
            .into_iter()
            .chain(self.next_closing_wakeup(now))
            .chain(self.next_save_at(now))
            .min()
    }

    /// Whether the cashier still signs for hands.
    fn is_serving(&self) -> bool {
        !self.has_host_misbehaved() && !self.closing.is_closing() && !self.is_settled()
    }

    /// Whether the host has forked or has falsified the time. The cashier then votes to close
    /// without a request.
    fn has_host_misbehaved(&self) -> bool {
        self.closing.is_forked() || self.time_violation().is_some()
    }

    /// Whether the cashier holds a quorum checkpoint for the last closed page.
    fn is_last_page_certified(&self) -> bool {
        self.get_certificate()
            .is_some_and(|certificate| certificate.checkpoint.page + 1 == self.log.page_index())
    }

    fn get_config(&self) -> &VerifiedTableConfig {
        self.table().config()
    }

    fn sign_attestation(&self, page: u64, attestation: Attestation) -> Entry {
        Entry::sign(&self.identity, self.table().id(), Body::Attest { page, attestation })
    }

    /// Sends `attestation` to the host, once for each page and connection.
    fn send_attestation(&mut self, attestation: Attestation) {
        if !self.table().is_over() && self.host.try_mark_sent(&attestation) {
            let entry = self.sign_attestation(self.log.page_index(), attestation);
            self.outputs.send_to_host(ToHost::Entry(entry));
        }
    }
}
