//! The tables that run on this host. A table starts at its first request and stops when it is idle.

mod actor;
mod close_reason;
mod command;
mod connections;
mod quorum;

use std::sync::Arc;

use cutcard_protocol::{HandRecord, Hash, Identity};
use cutcard_server::TableRegistry;

pub use self::close_reason::CloseReason;
pub use self::command::{Command, JoinRequest, TableLookupError};
use crate::cluster::ClusterMembership;
use crate::error::Error;
use crate::metrics::Metrics;
use crate::services::anchoring::AnchorService;
use crate::store::Store;

/// The number of commands that a table queues, and handles in one batch.
const INBOX_CAPACITY: usize = 32;

pub type TableHandle = cutcard_server::TableHandle<Command>;

/// Starts and stops tables, and holds what their actors share.
pub struct TableManager {
    pub identity: Identity,
    pub store: Store,
    pub metrics: Arc<Metrics>,
    pub membership: ClusterMembership,
    pub anchor_service: Option<Arc<AnchorService>>,
    registry: Arc<TableRegistry<Command>>,
}

impl TableManager {
    pub fn new(
        identity: Identity,
        store: Store,
        metrics: Arc<Metrics>,
        membership: ClusterMembership,
        anchor_service: Option<Arc<AnchorService>>,
    ) -> Arc<Self> {
        let registry = TableRegistry::new(INBOX_CAPACITY);
        Arc::new(Self { identity, store, metrics, membership, anchor_service, registry })
    }

    /// Returns the table `table_id`, and starts it if no host runs it.
    pub async fn get_or_start(
        self: &Arc<Self>,
        table_id: Hash,
    ) -> Result<TableHandle, TableLookupError> {
        let actor = self
            .registry
            .get_or_spawn(table_id, (), |inbox| actor::run_table(self.clone(), table_id, inbox))
            .ok_or(Error::Stopping)?;
        let config = actor.send_query(Command::GetConfig).await.map_err(Error::from)??;
        Ok(TableHandle { config, actor })
    }

    /// Stops each running table with the error from `build_cause`, after it has stored and sent the
    /// entries that it is processing.
    pub fn stop_running_tables(&self, build_cause: fn() -> Error) {
        self.registry.broadcast_command(|| Command::Stop(build_cause()));
    }

    /// Stops all tables, and prevents new ones from starting.
    pub fn shut_down(&self) {
        self.registry.close();
        self.stop_running_tables(|| Error::Stopping);
    }

    /// Anchors `hand`, and then notifies its table. A table that has stopped by then repeats the
    /// request when it starts again.
    fn anchor_hand(&self, hand: &HandRecord) {
        let table_id = hand.table.id();
        let Some(anchor_service) = &self.anchor_service else {
            return tracing::warn!(
                "table {table_id:.8} is anchored, and deals no cards until the host has \
                --anchor-rpc"
            );
        };
        let registry = self.registry.clone();
        let hand_number = hand.number;
        anchor_service.anchor_hand(hand, async move {
            if let Some((actor, ())) = registry.find_actor(table_id) {
                let _ = actor.send_command(Command::Anchored { hand_number }).await;
            }
        });
    }
}
