//! Monitors one table's vault. It reads deposits once they reach the required depth, and submits
//! the checkpoints that release funds, cancel an exit or are due.
//!
//! After a restart, the deposit scan resumes from its stored cursor. After a deep reorganisation it
//! restarts from the vault's creation, and the ledger determines how much of the deposits has been
//! used.

use std::collections::BTreeMap;
use std::time::Instant;

use cutcard_chains::escrow::{Account, Stage};
use cutcard_protocol::funding::{Address, Certificate, CheckpointAccount, Vault, VaultStage};
use cutcard_protocol::{Id, VerifiedTableConfig};
use cutcard_rpc::evm::{self, Escrow, Status};
use cutcard_rules::Chips;

use super::chain_client::ChainClient;
use crate::fault_injection::crash_if_requested;
use crate::store::DepositScan;

/// The number of polls for which each cashier defers to the previous one, so that usually only one
/// pays the gas.
const POLLS_PER_CASHIER: usize = 5;

/// The cached state of one table's vault.
pub(crate) struct EscrowMonitor {
    pub client: ChainClient,
    config: VerifiedTableConfig,
    /// This cashier's index in the table configuration.
    cashier_index: usize,
    escrow: Option<Escrow>,
    scan: DepositScan,
    /// Whether `scan` was loaded from the store, and has not been compared with the vault's deposit
    /// count yet.
    is_scan_unverified: bool,
    /// The contract's accounts, cached while the vault's state is `accounts_version`.
    accounts: BTreeMap<(Id, Address), Account>,
    /// The vault's `checkpointed`, `page` and `closesAt` when `accounts` was read.
    accounts_version: (bool, u64, u64),
    /// The newest block's timestamp, and when it was first seen.
    head_time: (u64, Instant),
    /// The number of consecutive polls in which a checkpoint has needed to be submitted.
    pending_poll_count: usize,
}

impl EscrowMonitor {
    pub fn new(client: ChainClient, config: VerifiedTableConfig, cashier_index: usize) -> Self {
        Self {
            client,
            config,
            cashier_index,
            escrow: None,
            scan: DepositScan::default(),
            is_scan_unverified: false,
            accounts: BTreeMap::new(),
            accounts_version: (false, 0, 0),
            head_time: (0, Instant::now()),
            pending_poll_count: 0,
        }
    }

    pub fn get_scan(&self) -> &DepositScan {
        &self.scan
    }

    /// Resumes from a stored `scan`. The next [`poll_vault`](Self::poll_vault) verifies it against
    /// the chain before using it.
    pub fn restore_scan(&mut self, scan: DepositScan) {
        self.scan = scan;
        self.is_scan_unverified = true;
    }

    async fn connect_escrow(&mut self) -> Result<Escrow, evm::Error> {
        match &self.escrow {
            Some(escrow) => Ok(escrow.clone()),
            None => Ok(self
                .escrow
                .insert(Escrow::from_config(self.client.chain.clone(), &self.config).await?)
                .clone()),
        }
    }

    /// Reads the vault, and the deposits that have reached the configured depth.
    pub async fn poll_vault(&mut self) -> Result<(Status, Vault), evm::Error> {
        let escrow = self.connect_escrow().await?;
        let depth = self.config.get_escrow().map_or(0, |escrow| escrow.depth);
        let result = escrow.poll_deposits(self.scan.cursor, depth.into()).await;
        if matches!(result, Err(evm::Error::Reorganised(_) | evm::Error::Reply(_))) {
            self.scan = DepositScan::default();
        }
        let (deposits, cursor) = result?;
        self.scan.cursor = cursor;
        for deposit in deposits {
            let total = self
                .scan
                .totals
                .entry((Id(deposit.identity.0), Address(deposit.payout.into())))
                .or_default();
            *total = total.saturating_add(deposit.chips);
        }
        // An event that a node once omitted would otherwise stay missing across restarts.
        if self.is_scan_unverified
            && cursor.blocks.last.is_some()
            && !escrow.is_cursor_complete(cursor).await?
        {
            self.scan = DepositScan::default();
        }
        self.is_scan_unverified = false;
        let status = escrow.get_status().await?;
        // A chain that has become shorter may have lost a deposit that was already counted.
        if status.vault.deposits < cursor.deposits
            || status.block.number.saturating_add(1) < cursor.blocks.next
        {
            self.scan = DepositScan::default();
        }
        let stage = match status.stage {
            Stage::Unopened | Stage::Open { .. } => VaultStage::Open,
            Stage::Exiting { .. } => VaultStage::Exiting,
            // A closing checkpoint closes the vault in the same second.
            Stage::Closed if status.vault.closesAt == status.vault.heardAt => VaultStage::Settled,
            Stage::Closed => VaultStage::Exited,
        };
        Ok((status, Vault { deposited: self.scan.totals.clone(), stage }))
    }

    /// Returns the contract's account for `checkpoint_account`. It is cached until the vault's
    /// checkpoint changes, which includes a reorganisation that drops it. A later deposit adds
    /// equally to `deposited` and `claim`, which changes no decision.
    async fn get_account(
        &mut self,
        status: &Status,
        checkpoint_account: &CheckpointAccount,
    ) -> Result<Account, evm::Error> {
        let version = (status.vault.checkpointed, status.vault.page, status.vault.closesAt.to());
        if self.accounts_version != version {
            self.accounts_version = version;
            self.accounts.clear();
        }
        if let Some(account) =
            self.accounts.get(&(checkpoint_account.id, checkpoint_account.payout))
        {
            return Ok(account.clone());
        }
        let escrow = self.connect_escrow().await?;
        let account = escrow
            .get_account_at(
                checkpoint_account.id.0.into(),
                checkpoint_account.payout.0.into(),
                status.block.number,
            )
            .await?;
        self.accounts.insert((checkpoint_account.id, checkpoint_account.payout), account.clone());
        Ok(account)
    }

    /// Returns whether the contract lets `checkpoint_account` withdraw a running total of `total`.
    pub async fn has_released(
        &mut self,
        status: &Status,
        checkpoint_account: &CheckpointAccount,
        total: Chips,
    ) -> Result<bool, evm::Error> {
        let account = self.get_account(status, checkpoint_account).await?;
        Ok(total <= if status.stage == Stage::Closed { account.claim } else { account.released })
    }

    /// The chain's time. Some chains produce no block while they are idle, so the time since the
    /// newest one is added.
    fn estimate_chain_time(&mut self, status: &Status) -> u64 {
        if self.head_time.0 != status.block.timestamp {
            self.head_time = (status.block.timestamp, Instant::now());
        }
        status.block.timestamp.saturating_add(self.head_time.1.elapsed().as_secs())
    }

    /// Submits `certificate` if the vault needs it and the earlier cashiers have not submitted it.
    /// Returns whether a transaction was sent.
    pub async fn submit_checkpoint(
        &mut self,
        status: &Status,
        certificate: &Certificate,
    ) -> Result<bool, evm::Error> {
        let checkpoint = &certificate.checkpoint;
        let now = self.estimate_chain_time(status);
        let mut accounts = Vec::new();
        if status.vault.would_accept(checkpoint, now) {
            for checkpoint_account in &checkpoint.accounts {
                accounts.push(self.get_account(status, checkpoint_account).await?);
            }
        }
        let Some(reason) = status.vault.get_submission_reason(checkpoint, &accounts, now) else {
            self.pending_poll_count = 0;
            return Ok(false);
        };
        self.pending_poll_count += 1;
        if self.pending_poll_count <= self.cashier_index * POLLS_PER_CASHIER {
            return Ok(false);
        }
        crash_if_requested("before-release");
        let receipt = self
            .connect_escrow()
            .await?
            .submit_certificate(&self.client.wallet, certificate)
            .await?;
        crash_if_requested("after-release");
        self.pending_poll_count = 0;
        let Some(receipt) = receipt else { return Ok(false) };
        tracing::info!(
            table = format!("{:.8}", checkpoint.table),
            page = checkpoint.page,
            ?reason,
            gas = receipt.gas_used,
            transaction = %receipt.transaction_hash,
            "submitted a checkpoint"
        );
        Ok(true)
    }
}
