//! Limits on the number of connections, in total and per address.

mod admission;

use std::net::{IpAddr, Ipv6Addr};
use std::num::NonZeroU32;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tokio::sync::{OwnedSemaphorePermit, Semaphore, SetOnce};
use tokio::time::sleep;

use self::admission::{AdmissionTracker, PermitId};
pub use self::admission::{ExceededLimit, Priority};

/// File descriptors that are reserved for the store, and for rejected and evicted connections.
pub(crate) const RESERVED_FILE_DESCRIPTORS: usize = 128;

/// The limits that a server applies to its connections.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The maximum number of connections. The system's limit on open files may lower it.
    pub connections: usize,
    /// The maximum number of connections from one public address. Private addresses are exempt,
    /// because reverse proxies connect from them.
    pub connections_per_address: usize,
    /// The timeout for receiving the headers of a request.
    pub header_timeout: Duration,
    /// The timeout from the headers of a request to the start of its response.
    pub request_timeout: Duration,
    /// How long writes may stay blocked because the client does not read.
    pub write_timeout: Duration,
    /// Bytes per second that a client must read. A slower client accumulates blocked time towards
    /// `write_timeout`.
    pub min_read_rate: NonZeroU32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            connections: 20_000,
            connections_per_address: 256,
            header_timeout: Duration::from_secs(10),
            request_timeout: Duration::from_secs(30),
            write_timeout: Duration::from_secs(30),
            min_read_rate: const { NonZeroU32::new(8 << 10).unwrap() },
        }
    }
}

/// Admits, rejects and evicts connections according to [`Limits`].
pub struct ConnectionLimiter {
    limits: Limits,
    tracker: Mutex<AdmissionTracker<EvictionSignal>>,
    /// Bounds the connections that are evicted, and so no longer counted, but have not closed yet.
    spare_files: Arc<Semaphore>,
    on_limit: Box<dyn Fn(&'static str) + Send + Sync>,
}

/// Set on eviction, to the spare file descriptor that the connection occupies until it has closed.
type EvictionSignal = Arc<SetOnce<OwnedSemaphorePermit>>;

/// Counts one connection against the limits until it is dropped. Each request carries its
/// connection's permit as an `Arc<ConnectionPermit>` extension.
pub struct ConnectionPermit {
    limiter: Arc<ConnectionLimiter>,
    id: PermitId,
    eviction: EvictionSignal,
}

/// Returns the key of the per-address limit, or `None` if `address` is private. An IPv6 address
/// maps to its /64 prefix, which is what one subscriber is assigned.
fn to_limit_key(address: IpAddr) -> Option<IpAddr> {
    match address.to_canonical() {
        IpAddr::V4(ip) => (!ip.is_loopback() && !ip.is_private()).then_some(ip.into()),
        IpAddr::V6(ip) => (!ip.is_loopback() && !ip.is_unique_local())
            .then(|| Ipv6Addr::from_bits(ip.to_bits() >> 64 << 64).into()),
    }
}

impl ConnectionLimiter {
    /// Raises the process's limit on open files as far as `limits` requires and the system allows.
    /// `on_limit` receives the name of each limit that a client reaches.
    pub fn new(
        mut limits: Limits,
        on_limit: impl Fn(&'static str) + Send + Sync + 'static,
    ) -> std::io::Result<Arc<Self>> {
        let file_limit = rlimit::increase_nofile_limit(
            limits.connections.saturating_add(RESERVED_FILE_DESCRIPTORS) as u64,
        )?;
        limits.connections =
            limits.connections.min((file_limit as usize).saturating_sub(RESERVED_FILE_DESCRIPTORS));

        Ok(Arc::new(Self {
            limits,
            tracker: Mutex::new(AdmissionTracker::new()),
            spare_files: Arc::new(Semaphore::new(RESERVED_FILE_DESCRIPTORS / 4)),
            on_limit: Box::new(on_limit),
        }))
    }

    /// The effective value of [`Limits::connections`].
    pub fn max_connections(&self) -> usize {
        self.limits.connections
    }

    /// The number of open connections, without those that have been evicted.
    pub fn connection_count(&self) -> usize {
        self.lock_tracker().count_connections()
    }

    fn lock_tracker(&self) -> MutexGuard<'_, AdmissionTracker<EvictionSignal>> {
        self.tracker.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Admits a connection. At a limit it evicts another, so that spectators and idle clients
    /// cannot lock players out.
    fn acquire_permit(
        self: &Arc<Self>,
        address: Option<IpAddr>,
    ) -> Result<ConnectionPermit, ExceededLimit> {
        let mut tracker = self.lock_tracker();
        let now = Instant::now();
        let evicted_id = tracker
            .check_admission(address, &self.limits, now)
            .map_err(|limit| self.report_rejection(limit))?;
        if let Some(id) = evicted_id {
            let spare_file = self.spare_files.clone().try_acquire_owned();
            let spare_file =
                spare_file.map_err(|_| self.report_rejection(ExceededLimit::Connections))?;
            if let Some(eviction) = tracker.remove(id) {
                let _ = eviction.set(spare_file);
            }
            (self.on_limit)("evicted");
        }
        let eviction = EvictionSignal::default();
        Ok(ConnectionPermit {
            limiter: self.clone(),
            id: tracker.insert(address, eviction.clone(), now),
            eviction,
        })
    }

    fn report_rejection(&self, limit: ExceededLimit) -> ExceededLimit {
        (self.on_limit)(match limit {
            ExceededLimit::Connections => "connections",
            ExceededLimit::ConnectionsPerAddress => "connections_per_address",
        });
        limit
    }

    /// Admits a connection from the client at `address`.
    pub(crate) fn acquire_inbound_permit(
        self: &Arc<Self>,
        address: IpAddr,
    ) -> Result<ConnectionPermit, ExceededLimit> {
        self.acquire_permit(to_limit_key(address))
    }

    /// Admits a connection to another host. It is never evicted.
    pub fn acquire_outbound_permit(self: &Arc<Self>) -> Result<ConnectionPermit, ExceededLimit> {
        self.acquire_permit(None).inspect(|permit| permit.set_priority(Priority::Protected))
    }

    /// Waits until every connection has closed.
    pub async fn wait_until_idle(&self) {
        while self.connection_count() > 0 {
            sleep(Duration::from_millis(10)).await;
        }
    }
}

impl ConnectionPermit {
    /// Sets whether the connection may be evicted to admit another.
    pub fn set_priority(&self, priority: Priority) {
        self.limiter.lock_tracker().set_priority(self.id, priority);
    }

    /// Waits until the connection is evicted. The owner of its stream must then close it.
    pub async fn wait_for_eviction(&self) {
        self.eviction.wait().await;
    }

    pub(crate) fn get_limits(&self) -> &Limits {
        &self.limiter.limits
    }

    pub(crate) fn report_limit(&self, name: &'static str) {
        (self.limiter.on_limit)(name);
    }
}

impl Drop for ConnectionPermit {
    fn drop(&mut self) {
        self.limiter.lock_tracker().remove(self.id);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_limiter() -> Arc<ConnectionLimiter> {
        let limits = Limits { connections_per_address: 2, ..Limits::default() };
        ConnectionLimiter::new(limits, drop).unwrap()
    }

    #[test]
    fn limits_connections_per_public_address() {
        let limiter = create_limiter();
        let acquire = |address: &str| limiter.acquire_inbound_permit(address.parse().unwrap());
        for [first, second, third] in [
            ["192.0.2.1", "::ffff:192.0.2.1", "192.0.2.1"],
            ["2001:db8::1", "2001:db8::2", "2001:db8::3"],
        ] {
            let first = acquire(first).unwrap();
            let _second = acquire(second).unwrap();
            assert_eq!(acquire(third).err(), Some(ExceededLimit::ConnectionsPerAddress));
            assert!(acquire("192.0.2.2").is_ok());
            assert!(acquire("2001:db8:0:1::1").is_ok());
            drop(first);
            assert!(acquire(third).is_ok());
        }
    }

    #[test]
    fn exempts_private_address() {
        let limiter = create_limiter();
        let address = IpAddr::from([10, 0, 0, 1]);
        let permits: Result<Vec<_>, _> =
            (0..3).map(|_| limiter.acquire_inbound_permit(address)).collect();
        assert!(permits.is_ok());
    }
}
