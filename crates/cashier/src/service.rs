//! Startup and shutdown of a cashier.

use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use cutcard_platform::Lock;
use cutcard_protocol::Identity;
use cutcard_server::{ConnectionLimiter, Limits, accept_connections, bind_listener};
use tokio::net::TcpListener;

use crate::config::Config;
use crate::error::Error;
use crate::http;
use crate::store::CashierStore;
use crate::table::TableManager;

/// Longer than the default, because the body of a dispute can be several megabytes.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(60);

/// A cashier whose store and listening socket are open.
pub struct Service {
    listener: TcpListener,
    url: String,
    tables: Arc<TableManager>,
    /// Two processes with one store could sign two checkpoints for the same page.
    _lock: Lock,
}

impl Service {
    /// Opens the store and the listening socket, and resumes every table that is not finished.
    pub async fn bind(config: Config) -> Result<Self, Error> {
        let directory = config.home.path();
        let lock = Lock::try_new(&directory.join("cashier.lock"))?
            .ok_or_else(|| Error::InUse(directory.to_owned()))?;
        let identity = config.home.load_identity()?;
        let store = CashierStore::open_or_create(directory).await?;
        let address = config.listen;
        let listener = bind_listener(address).map_err(|cause| Error::Listen { address, cause })?;
        let mut local_address = listener.local_addr()?;
        if local_address.ip().is_unspecified() {
            local_address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        let tables = TableManager::new(identity, store, config);
        for table_id in tables.store.list_unfinished_tables().await? {
            tables.get_or_start(table_id).await?;
        }
        Ok(Self { listener, url: format!("http://{local_address}"), tables, _lock: lock })
    }

    /// The URL at which this machine reaches the cashier.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// The key pair with which the cashier signs.
    pub fn get_identity(&self) -> &Identity {
        &self.tables.identity
    }

    /// Serves until `shutdown` completes. Every signature and payment is already stored, so
    /// stopping loses nothing.
    pub async fn serve_until(self, shutdown: impl Future<Output = ()>) -> Result<(), Error> {
        let limits = Limits { request_timeout: REQUEST_TIMEOUT, ..Limits::default() };
        let limiter = ConnectionLimiter::new(limits, drop)?;
        let router = http::build_router(self.tables.clone());
        tokio::select! {
            never = accept_connections(self.listener, limiter, router) => match never {},
            () = shutdown => self.tables.shut_down().await,
        }
        Ok(())
    }
}
