//! A player's multi-transaction operations on a vault: withdrawal and exit.

use cutcard_chains::escrow::{RemainingFunds, Stage, VaultView};
use cutcard_protocol::Id;
use cutcard_protocol::funding::{Address, Certificate};

use super::{Error, Escrow, Receipt, Status, Wallet};

/// A vault, its last known status, and the newest certificate that a player has.
pub struct VaultSession {
    /// The verified contract.
    pub escrow: Escrow,
    /// The status at the last refresh.
    pub status: Status,
    /// The newest verified certificate, which the contract may not have yet.
    pub certificate: Option<Certificate>,
}

/// Progress of an operation. It is reported at once, because a later transaction may fail.
#[derive(Debug)]
pub enum VaultEvent {
    /// A checkpoint was submitted.
    CheckpointSubmitted {
        /// Index of the checkpoint's ledger page.
        page: u64,
        /// Receipt of the submission.
        receipt: Receipt,
    },
    /// The contract rejected the newest checkpoint, and the exit continues without it.
    CheckpointRejected(Error),
    /// A withdrawal was mined.
    Withdrawn(Receipt),
    /// An exit was started.
    ExitStarted(Receipt),
}

/// The result of [`VaultSession::withdraw_funds`].
#[derive(Clone, Copy, Debug)]
pub struct Withdrawal {
    /// Chips paid, which may be zero.
    pub chips: u64,
    /// Funds that stay in the vault, or `None` if it has closed.
    pub remaining: Option<RemainingFunds>,
}

impl VaultSession {
    /// Reads the status of `escrow`.
    pub async fn open(escrow: Escrow, certificate: Option<Certificate>) -> Result<Self, Error> {
        let status = escrow.get_status().await?;
        Ok(Self { escrow, status, certificate })
    }

    /// Returns the state from which operations are planned.
    pub fn get_view(&self) -> VaultView<'_> {
        let Status { vault, block, .. } = &self.status;
        VaultView { vault, now: block.timestamp, certificate: self.certificate.as_ref() }
    }

    /// Reads the status in the newest block.
    pub async fn refresh_status(&mut self) -> Result<(), Error> {
        self.status = self.escrow.get_status().await?;
        Ok(())
    }

    /// Returns the total chips deposited into the account of `id` and `payout`.
    pub async fn get_deposited(&self, id: Id, payout: Address) -> Result<u64, Error> {
        Ok(self.escrow.get_account(id.0.into(), payout.0.into()).await?.deposited)
    }

    /// Pays all that the account of `id` and `payout` can withdraw to `recipient`. Submits the
    /// certificate first if that releases more.
    pub async fn withdraw_funds(
        &mut self,
        wallet: &Wallet,
        id: Id,
        payout: Address,
        recipient: Address,
        mut on_event: impl FnMut(VaultEvent),
    ) -> Result<Withdrawal, Error> {
        let identity = id.0.into();
        let payout = payout.0.into();
        let account = self.escrow.get_account(identity, payout).await?;
        if self.get_view().find_releasing_certificate(id, &account).is_some() {
            self.submit_certificate(wallet, &mut on_event).await?;
        }
        let mut chips = 0;
        if self.escrow.get_withdrawable(identity, payout).await? > 0 {
            let (paid, receipt) =
                self.escrow.withdraw_chips(wallet, identity, payout, recipient.0.into()).await?;
            chips = paid;
            on_event(VaultEvent::Withdrawn(receipt));
        }
        let remaining = (self.status.stage != Stage::Closed)
            .then(|| self.get_view().compute_remaining_funds(id, account.deposited));
        Ok(Withdrawal { chips, remaining })
    }

    /// Submits the certificate if the contract lacks it, then starts an exit if the timeout has
    /// elapsed.
    pub async fn advance_exit(
        &mut self,
        wallet: &Wallet,
        mut on_event: impl FnMut(VaultEvent),
    ) -> Result<(), Error> {
        match self.submit_certificate(wallet, &mut on_event).await {
            // A checkpoint may count a deposit that a reorganisation has removed. That must not
            // block the exit.
            Err(error @ Error::Reverted(_)) => on_event(VaultEvent::CheckpointRejected(error)),
            result => result?,
        }
        if self.get_view().can_start_exit() {
            on_event(VaultEvent::ExitStarted(self.escrow.start_exit(wallet).await?));
            self.refresh_status().await?;
        }
        Ok(())
    }

    async fn submit_certificate(
        &mut self,
        wallet: &Wallet,
        on_event: &mut impl FnMut(VaultEvent),
    ) -> Result<(), Error> {
        let Some(certificate) = self.get_view().find_unsubmitted_certificate() else {
            return Ok(());
        };
        let page = certificate.checkpoint.page;
        let result = self.escrow.submit_certificate(wallet, certificate).await;
        // An exit continues after a rejection, so the status is refreshed in either case.
        self.refresh_status().await?;
        // There is no receipt if a cashier submitted the checkpoint first.
        if let Some(receipt) = result? {
            on_event(VaultEvent::CheckpointSubmitted { page, receipt });
        }
        Ok(())
    }
}
