//! Records referee deals in the anchor contract: the commitments and the receipt before the first
//! card, and the salts after the hand.
//!
//! No state in memory is needed for recovery. A hand is recorded in the store before it is
//! submitted, its salts are read from its closed page, and the contract is queried before each
//! transaction.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use cutcard_chains::falken::Record;
use cutcard_chains::falken::anchor::CONTRACT;
use cutcard_protocol::{Event, GameSettings, HandRecord, Hash, Table};
use cutcard_rpc::evm::{self, Anchor, Chain, Progress, Wallet};
use cutcard_rpc::jsonrpc::Endpoint;
use tokio::sync::{Notify, OnceCell};

use crate::compute::run_on_compute_pool;
use crate::error::Error;
use crate::store::Store;

/// The longest reveal deadline that the contract allows, so that a hand that is delayed by timeouts
/// or a restart does not miss it.
const REVEAL_DEADLINE_SECONDS: u32 = 24 * 60 * 60;

const INITIAL_RETRY_DELAY: Duration = Duration::from_millis(250);
const MAX_RETRY_DELAY: Duration = Duration::from_secs(30);

/// The chain that a host anchors on, and the account that pays the gas.
pub struct AnchorConfig {
    /// The JSON-RPC endpoint of an EVM node.
    pub rpc: Endpoint,
    /// The referee's key.
    pub wallet: Wallet,
}

pub struct AnchorService {
    config: AnchorConfig,
    store: Store,
    contract: OnceCell<Anchor>,
    /// The table id and hand number of each submission in progress.
    pending_hands: Mutex<HashSet<(Hash, u64)>>,
    page_closed: Notify,
}

#[derive(Debug, thiserror::Error)]
pub enum AnchorRejection {
    #[error("this host cannot anchor: start it with --anchor-rpc and --anchor-keystore")]
    NotConfigured,
    #[error("anchoring costs the host gas, so only its operator may open an anchored table")]
    NotOperator,
    #[error("this host anchors only at Cutcard's anchor contract")]
    UnknownContract,
}

/// Checks that the host may create a table with the anchoring that `settings` requests, if any.
pub fn check_anchor_settings(
    settings: &GameSettings,
    can_anchor: bool,
    is_operator: bool,
) -> Result<(), AnchorRejection> {
    match settings.anchor {
        None => Ok(()),
        Some(_) if !can_anchor => Err(AnchorRejection::NotConfigured),
        Some(_) if !is_operator => Err(AnchorRejection::NotOperator),
        Some(contract) if CONTRACT.address != contract => Err(AnchorRejection::UnknownContract),
        Some(_) => Ok(()),
    }
}

/// Repeats `attempt` until it succeeds. `operation` describes it in the log.
async fn retry_with_backoff<F: Future<Output = Result<(), Error>>>(
    operation: &str,
    attempt: impl Fn() -> F,
) {
    let mut delay = INITIAL_RETRY_DELAY;
    while let Err(error) = attempt().await {
        tracing::warn!("cannot {operation} yet, and will try again: {error}");
        tokio::time::sleep(delay).await;
        delay = (2 * delay).min(MAX_RETRY_DELAY);
    }
}

impl AnchorService {
    pub fn new(config: AnchorConfig, store: Store) -> Arc<Self> {
        Arc::new(Self {
            config,
            store,
            contract: OnceCell::new(),
            pending_hands: Mutex::default(),
            page_closed: Notify::new(),
        })
    }

    fn lock_pending_hands(&self) -> MutexGuard<'_, HashSet<(Hash, u64)>> {
        self.pending_hands.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Submits the receipt of `hand` in a new task, retries until it is on the chain, and then runs
    /// `on_anchored`. Does nothing if a submission of `hand` is in progress.
    pub fn anchor_hand(
        self: &Arc<Self>,
        hand: &HandRecord,
        on_anchored: impl Future<Output = ()> + Send + 'static,
    ) {
        let table = hand.table.id();
        let hand_number = hand.number;
        let page_index = hand.page;
        if !self.lock_pending_hands().insert((table, hand_number)) {
            return;
        }
        let service = self.clone();
        let record = Record::from_hand(hand);
        tokio::spawn(async move {
            let operation = format!("anchor hand {hand_number} of table {table:.8}");
            retry_with_backoff(&operation, || async {
                let record = record.as_ref().ok_or(Error::MissingReceipt { hand_number })?;
                service.store.add_pending_reveal(table, page_index).await?;
                Ok(service.submit_record(record, Progress::Begun).await?)
            })
            .await;
            service.lock_pending_hands().remove(&(table, hand_number));
            on_anchored.await;
        });
    }

    /// Wakes the reveal loop. Call it after a page's closing entry has been stored.
    pub fn notify_page_closed(&self) {
        self.page_closed.notify_one();
    }

    /// Reveals the salts of each finished hand, starting with those from before a restart.
    pub async fn run_reveal_loop(&self) {
        loop {
            retry_with_backoff("reveal the salts of a finished hand", || async {
                // A hand that fails must not delay the reveals of the others.
                let mut result = Ok(());
                for (table, page_index) in self.store.list_due_reveals().await? {
                    result = result.and(self.reveal_salts(table, page_index).await);
                }
                result
            })
            .await;
            // The timeout covers another host of the cluster that failed between a page's close and
            // its reveal.
            let _ = tokio::time::timeout(MAX_RETRY_DELAY, self.page_closed.notified()).await;
        }
    }

    async fn reveal_salts(&self, table: Hash, page_index: u64) -> Result<(), Error> {
        let config = self.store.load_signed_config(table).await?;
        let page = self.store.load_page(table, page_index).await?;
        let replay =
            move || Table::open(config.verify()?, page.initial_state)?.apply_all(&page.entries);
        for event in run_on_compute_pool(replay).await?? {
            if let Event::HandEnded(hand) = event
                && let Some(record) = Record::from_hand(&hand)
            {
                self.submit_record(&record, Progress::Revealed).await?;
            }
        }
        self.store.remove_pending_reveal(table, page_index).await
    }

    /// Sends the transactions that are still needed to advance `record` to `target`.
    async fn submit_record(&self, record: &Record, target: Progress) -> Result<(), evm::Error> {
        let AnchorConfig { rpc, wallet } = &self.config;
        let connect = || async {
            let chain = Chain::connect(rpc.clone()).await?;
            if let Some(receipt) = chain.deploy_contract(wallet, &CONTRACT).await? {
                tracing::info!(
                    chain = chain.id(),
                    gas = receipt.gas_used,
                    "deployed the anchor contract"
                );
            }
            Anchor::connect(chain, CONTRACT.address).await
        };
        let contract = self.contract.get_or_try_init(connect).await?;
        let progress = contract.get_progress(wallet.address(), record).await?;
        if progress == Progress::Absent {
            contract.begin_hand(wallet, record, REVEAL_DEADLINE_SECONDS).await?;
        }
        if target == Progress::Revealed && progress != Progress::Revealed {
            contract.reveal_salts(wallet, wallet.address(), record).await?;
        }
        Ok(())
    }
}
