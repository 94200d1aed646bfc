//! The tables that this cashier serves, each with one actor.

mod actor;
mod connections;

use std::sync::Arc;
use std::time::Duration;

use cutcard_protocol::{Hash, Identity, VerifiedTableConfig};
use cutcard_server::{TableRegistry, format_short_id};
use tokio::sync::mpsc;
use tokio::time::timeout;

pub use self::actor::Command;
use crate::config::Config;
use crate::error::Error;
use crate::store::CashierStore;

const INBOX_CAPACITY: usize = 64;

/// The delay before a failed table restarts from the store.
const RESTART_DELAY: Duration = Duration::from_secs(5);

pub type TableHandle = cutcard_server::TableHandle<Command>;

/// Starts and stops tables, and holds what their actors and the request handlers share.
pub struct TableManager {
    pub identity: Identity,
    pub store: CashierStore,
    pub config: Config,
    registry: Arc<TableRegistry<Command, VerifiedTableConfig>>,
}

impl TableManager {
    pub fn new(identity: Identity, store: CashierStore, config: Config) -> Arc<Self> {
        Arc::new(Self { identity, store, config, registry: TableRegistry::new(INBOX_CAPACITY) })
    }

    /// Returns the table `table_id`, and starts it if necessary. Returns `None` if it is not
    /// registered.
    pub async fn get_or_start(
        self: &Arc<Self>,
        table_id: Hash,
    ) -> Result<Option<TableHandle>, Error> {
        if let Some((actor, config)) = self.registry.find_actor(table_id) {
            return Ok(Some(TableHandle { config, actor }));
        }
        let Some(stored) = self.store.load_table(table_id).await? else { return Ok(None) };
        let supervise = |inbox| self.clone().supervise_table(table_id, inbox);
        let actor = self.registry.get_or_spawn(table_id, stored.config.clone(), supervise);
        Ok(Some(TableHandle { config: stored.config, actor: actor.ok_or(Error::Stopped)? }))
    }

    /// Runs the table, and restarts it after each failure. `inbox` stays open throughout, so the
    /// registry never starts a second actor that could sign for the same table.
    async fn supervise_table(self: Arc<Self>, table_id: Hash, mut inbox: mpsc::Receiver<Command>) {
        while let Err(error) = actor::run_table(&self, table_id, &mut inbox).await {
            tracing::error!(
                table = format_short_id(table_id),
                %error,
                "the table has stopped, and will be restarted"
            );
            // Dropping a command drops its reply channel, so its request fails without waiting.
            let discard_commands = async { while inbox.recv().await.is_some() {} };
            let _ = timeout(RESTART_DELAY, discard_commands).await;
        }
    }

    pub async fn shut_down(&self) {
        self.registry.abort_actors().await;
    }
}
