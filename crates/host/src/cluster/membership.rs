//! This host's lease, and the list of hosts whose leases are valid.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{sleep, timeout};

use crate::error::Error;
use crate::metrics::Metrics;
use crate::store::{HostId, LEASE_DURATION, Store};

const LEASE_RENEWAL_INTERVAL: Duration = Duration::from_secs(1);

/// The cluster as of the last lease renewal.
#[derive(Default)]
struct Snapshot {
    own_id: HostId,
    live_hosts: Vec<HostId>,
}

/// This host's view of its cluster. Clones share it.
#[derive(Clone)]
pub struct ClusterMembership {
    store: Store,
    pub(super) metrics: Arc<Metrics>,
    snapshot: watch::Sender<Snapshot>,
}

impl ClusterMembership {
    pub fn new(store: Store, metrics: Arc<Metrics>) -> Self {
        Self { store, metrics, snapshot: watch::Sender::default() }
    }

    /// The id of this host's lease, or 0 if it has none because its store is SQLite.
    pub fn get_own_id(&self) -> HostId {
        self.snapshot.borrow().own_id
    }

    /// Acquires a new lease. The other hosts reach this one at `peer_url`.
    pub async fn acquire_lease(&self, peer_url: &str) -> Result<(), Error> {
        let own_id = self.store.acquire_lease(peer_url).await?;
        self.snapshot.send_modify(|snapshot| snapshot.own_id = own_id);
        Ok(())
    }

    pub async fn release_lease(&self) -> Result<(), Error> {
        self.store.release_lease(self.get_own_id()).await
    }

    /// Renews the lease until the future is dropped. If the lease has expired, it acquires a new
    /// one and then calls `on_expiry`.
    pub async fn maintain_lease(&self, peer_url: &str, on_expiry: impl Fn()) -> Infallible {
        loop {
            let result = timeout(LEASE_DURATION, self.renew_lease(peer_url, &on_expiry))
                .await
                .unwrap_or_else(|elapsed| Err(std::io::Error::from(elapsed).into()));
            let was_healthy = self.metrics.healthy.set(result.is_ok().into()) == 1;
            // Only transitions are logged, since this runs every second.
            match result {
                Err(error) if was_healthy => tracing::error!(%error, "cannot renew the lease"),
                Ok(()) if !was_healthy => tracing::info!("the database is available again"),
                _ => {}
            }
            sleep(LEASE_RENEWAL_INTERVAL).await;
        }
    }

    async fn renew_lease(&self, peer_url: &str, on_expiry: &impl Fn()) -> Result<(), Error> {
        let own_id = self.get_own_id();
        let live_hosts = self.store.renew_lease(own_id).await?;
        if !live_hosts.contains(&own_id) {
            tracing::warn!("the lease expired, so other hosts may have claimed this host's tables");
            self.acquire_lease(peer_url).await?;
            on_expiry();
        }
        self.snapshot.send_if_modified(|snapshot| {
            std::mem::replace(&mut snapshot.live_hosts, live_hosts) != snapshot.live_hosts
        });
        Ok(())
    }

    /// Treats every host as gone, which ends all proxied sockets at shutdown.
    pub fn clear_live_hosts(&self) {
        self.snapshot.send_modify(|snapshot| snapshot.live_hosts.clear());
    }

    /// Waits until `host_id` has lost its lease, or this host is stopping. A suspended host closes
    /// no socket, so this is the only sign of its failure.
    pub async fn wait_for_lease_loss(&self, host_id: HostId) {
        let mut receiver = self.snapshot.subscribe();
        // A host that has just started may be absent from this snapshot, but not from the next.
        if !receiver.borrow_and_update().live_hosts.contains(&host_id) {
            let _ = receiver.changed().await;
        }
        let _ = receiver.wait_for(|snapshot| !snapshot.live_hosts.contains(&host_id)).await;
    }
}
