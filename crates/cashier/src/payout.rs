//! Makes the payments that a certified checkpoint requires, in three steps: the intent, the payment
//! and the result. Each step uses running totals and is idempotent, so after a crash all three are
//! repeated and nothing is paid twice.

use std::convert::Infallible;
use std::time::{Duration, Instant};

use cutcard_protocol::funding::{Certificate, Vault};
use cutcard_protocol::{Hash, Id};
use cutcard_rpc::evm::DepositCursor;
use cutcard_rules::Chips;
use cutcard_server::format_short_id;
use tokio::sync::{mpsc, watch};

use crate::error::Error;
use crate::escrow::EscrowMonitor;
use crate::fault_injection::crash_if_requested;
use crate::store::CashierStore;

/// How often a deposit cursor that has only passed empty blocks is stored.
const SCAN_SAVE_INTERVAL: Duration = Duration::from_secs(60);

/// A notification from a [`PayoutWorker`] to its table's actor.
pub enum PayoutEvent {
    /// The player has been paid up to this running total.
    Paid(Id, Chips),
    /// The vault's state, or `None` if the chain cannot be read.
    Vault(Option<Vault>),
    Warning(String),
}

/// Makes one table's payments concurrently with its actor, so that a slow payment delays no hand.
pub struct PayoutWorker {
    store: CashierStore,
    table: Hash,
    events: mpsc::UnboundedSender<PayoutEvent>,
    /// The totals of the last checkpoint whose intents are recorded.
    recorded_totals: Vec<(Id, Chips, Chips)>,
    /// The player and running total of each intent that has not been fulfilled.
    pending_payments: Vec<(Id, Chips)>,
    /// The deposit cursor that this process last stored, and when.
    saved_cursor: Option<(DepositCursor, Instant)>,
}

impl PayoutWorker {
    pub fn new(
        store: CashierStore,
        table: Hash,
        events: mpsc::UnboundedSender<PayoutEvent>,
    ) -> Self {
        Self {
            store,
            table,
            events,
            recorded_totals: Vec::new(),
            pending_payments: Vec::new(),
            saved_cursor: None,
        }
    }

    /// Processes each new certificate until the store fails. `monitor` is present if the stakes are
    /// in an escrow.
    pub async fn run_payouts(
        mut self,
        mut monitor: Option<EscrowMonitor>,
        mut certificates: watch::Receiver<Option<Certificate>>,
    ) -> Result<Infallible, Error> {
        for (player, total) in self.store.list_intents(self.table, true).await? {
            self.send_event(PayoutEvent::Paid(player, total));
        }
        if let Some(monitor) = &mut monitor
            && let Some(scan) = self.store.load_deposit_scan(self.table).await?
        {
            monitor.restore_scan(scan);
        }
        loop {
            let certificate = certificates.borrow_and_update().clone();
            if let Some(certificate) = &certificate {
                self.record_intents(certificate).await?;
            }
            let Some(monitor) = &mut monitor else {
                for (player, total) in std::mem::take(&mut self.pending_payments) {
                    self.pay_player(player, total).await?;
                }
                certificates.changed().await.map_err(|_| Error::Stopped)?;
                continue;
            };
            match self.pay_on_chain(monitor, certificate.as_ref()).await {
                // The submitted checkpoint may have released payments, so the next poll is
                // immediate.
                Ok(true) => continue,
                Ok(false) => {}
                Err(Error::Chain(error)) => {
                    self.send_event(PayoutEvent::Warning(error.to_string()))
                }
                Err(error) => return Err(error),
            }
            tokio::time::sleep(monitor.client.poll_interval).await;
        }
    }

    fn send_event(&self, event: PayoutEvent) {
        let _ = self.events.send(event);
    }

    async fn record_intents(&mut self, certificate: &Certificate) -> Result<(), Error> {
        let totals = certificate.checkpoint.compute_totals();
        // Most hands change only balances, which requires no write.
        if totals != self.recorded_totals {
            if totals.iter().any(|&(_, _, due)| due > 0) {
                crash_if_requested("before-intent");
            }
            self.store.record_intents(certificate).await?;
            self.recorded_totals = totals;
            self.pending_payments = self.store.list_intents(self.table, false).await?;
        }
        Ok(())
    }

    async fn pay_player(&self, player: Id, total: Chips) -> Result<(), Error> {
        crash_if_requested("before-payment");
        self.store.record_payment(self.table, player, total).await?;
        crash_if_requested("after-payment");
        self.store.mark_intents_done(self.table, player, total).await?;
        crash_if_requested("before-result");
        tracing::info!(
            table = format_short_id(self.table),
            player = player.format_short(),
            total,
            "paid"
        );
        self.send_event(PayoutEvent::Paid(player, total));
        Ok(())
    }

    /// Stores the scan of `monitor` if its deposit count has changed, or if its cursor has advanced
    /// and [`SCAN_SAVE_INTERVAL`] has passed.
    async fn save_scan(&mut self, monitor: &EscrowMonitor) -> Result<(), Error> {
        let scan = monitor.get_scan();
        let is_due = self.saved_cursor.is_none_or(|(saved, saved_at)| {
            saved.deposits != scan.cursor.deposits
                || (saved != scan.cursor && saved_at.elapsed() >= SCAN_SAVE_INTERVAL)
        });
        if is_due {
            self.store.save_deposit_scan(self.table, scan).await?;
            self.saved_cursor = Some((scan.cursor, Instant::now()));
        }
        Ok(())
    }

    /// Polls the vault once. A payment is recorded when the contract lets the player withdraw,
    /// regardless of who submitted the checkpoint. Returns whether this cashier submitted one.
    async fn pay_on_chain(
        &mut self,
        monitor: &mut EscrowMonitor,
        certificate: Option<&Certificate>,
    ) -> Result<bool, Error> {
        let poll_result = monitor.poll_vault().await;
        self.save_scan(monitor).await?;
        self.send_event(PayoutEvent::Vault(
            poll_result.as_ref().ok().map(|(_, vault)| vault.clone()),
        ));
        let (status, _) = poll_result?;
        let Some(certificate) = certificate else { return Ok(false) };
        for (player, total) in self.pending_payments.clone() {
            if let Some(account) = certificate.checkpoint.find_account(player)
                && monitor.has_released(&status, account, total).await?
            {
                self.pay_player(player, total).await?;
                self.pending_payments.retain(|&(pending_player, _)| pending_player != player);
            }
        }
        Ok(monitor.submit_checkpoint(&status, certificate).await?)
    }
}
