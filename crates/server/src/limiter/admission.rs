//! Counts open connections, and selects the one to evict when a limit is reached. Time is an
//! argument.

use std::collections::{BTreeSet, HashMap};
use std::net::IpAddr;
use std::time::{Duration, Instant};

use super::Limits;

/// The age before which a connection of [`Priority::Anonymous`] is not evicted, so that it has time
/// to log in.
const ANONYMOUS_GRACE_PERIOD: Duration = Duration::from_secs(2);

/// Determines whether a connection is evicted to admit a new one. The oldest evictable connection
/// goes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Priority {
    /// An HTTP connection, or a socket that has not joined a table. Evictable after a grace period.
    Anonymous,
    /// A socket whose identity has no role at its table. Evictable at once.
    Spectator,
    /// A socket of a player, an owner or a cashier. Never evicted.
    Protected,
}

/// The limit that causes a connection to be rejected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ExceededLimit {
    /// [`Limits::connections`].
    #[error("this server has too many connections")]
    Connections,
    /// [`Limits::connections_per_address`].
    #[error("this server has too many connections from your address")]
    ConnectionsPerAddress,
}

pub type PermitId = u64;

/// The open connections, each with a handle of type `T`.
pub struct AdmissionTracker<T> {
    next_id: PermitId,
    connections: HashMap<PermitId, Connection<T>>,
    all: Pool,
    by_address: HashMap<IpAddr, Pool>,
}

struct Connection<T> {
    address: Option<IpAddr>,
    accepted_at: Instant,
    priority: Priority,
    handle: T,
}

impl<T> Connection<T> {
    /// The time from which the connection may be evicted.
    fn get_eviction_time(&self) -> Option<Instant> {
        match self.priority {
            Priority::Anonymous => Some(self.accepted_at + ANONYMOUS_GRACE_PERIOD),
            Priority::Spectator => Some(self.accepted_at),
            Priority::Protected => None,
        }
    }
}

/// The connections that count against one limit.
#[derive(Default)]
struct Pool {
    connection_count: usize,
    eviction_queue: BTreeSet<(Instant, PermitId)>,
}

impl Pool {
    fn insert(&mut self, id: PermitId, eviction_time: Option<Instant>) {
        self.connection_count += 1;
        self.eviction_queue.extend(eviction_time.map(|time| (time, id)));
    }

    fn remove(&mut self, id: PermitId, eviction_time: Option<Instant>) {
        self.connection_count -= 1;
        if let Some(time) = eviction_time {
            self.eviction_queue.remove(&(time, id));
        }
    }
}

impl<T> AdmissionTracker<T> {
    pub fn new() -> Self {
        Self {
            next_id: 0,
            connections: HashMap::new(),
            all: Pool::default(),
            by_address: HashMap::new(),
        }
    }

    pub fn count_connections(&self) -> usize {
        self.all.connection_count
    }

    /// Checks whether a connection from `address` fits, and returns the connection that must be
    /// removed first, if any.
    pub fn check_admission(
        &self,
        address: Option<IpAddr>,
        limits: &Limits,
        now: Instant,
    ) -> Result<Option<PermitId>, ExceededLimit> {
        let (pool, limit) = match address.and_then(|address| self.by_address.get(&address)) {
            // An eviction from the address's pool frees capacity under both limits.
            Some(pool) if pool.connection_count >= limits.connections_per_address => {
                (pool, ExceededLimit::ConnectionsPerAddress)
            }
            _ if self.all.connection_count >= limits.connections => {
                (&self.all, ExceededLimit::Connections)
            }
            _ => return Ok(None),
        };
        match pool.eviction_queue.first() {
            Some(&(eviction_time, id)) if eviction_time <= now => Ok(Some(id)),
            _ => Err(limit),
        }
    }

    /// Adds a connection of [`Priority::Anonymous`].
    pub fn insert(&mut self, address: Option<IpAddr>, handle: T, now: Instant) -> PermitId {
        self.next_id += 1;
        self.attach_connection(
            self.next_id,
            Connection { address, accepted_at: now, priority: Priority::Anonymous, handle },
        );
        self.next_id
    }

    /// Returns the connection's handle, or `None` if it was removed earlier.
    pub fn remove(&mut self, id: PermitId) -> Option<T> {
        self.detach_connection(id).map(|connection| connection.handle)
    }

    pub fn set_priority(&mut self, id: PermitId, priority: Priority) {
        if let Some(connection) = self.detach_connection(id) {
            self.attach_connection(id, Connection { priority, ..connection });
        }
    }

    fn attach_connection(&mut self, id: PermitId, connection: Connection<T>) {
        self.all.insert(id, connection.get_eviction_time());
        if let Some(address) = connection.address {
            self.by_address.entry(address).or_default().insert(id, connection.get_eviction_time());
        }
        self.connections.insert(id, connection);
    }

    fn detach_connection(&mut self, id: PermitId) -> Option<Connection<T>> {
        let connection = self.connections.remove(&id)?;
        self.all.remove(id, connection.get_eviction_time());
        if let Some(address) = connection.address
            && let Some(pool) = self.by_address.get_mut(&address)
        {
            pool.remove(id, connection.get_eviction_time());
            if pool.connection_count == 0 {
                self.by_address.remove(&address);
            }
        }
        Some(connection)
    }
}

#[cfg(test)]
mod tests {
    use std::net::Ipv4Addr;

    use super::*;

    const ADDRESS: Option<IpAddr> = Some(IpAddr::V4(Ipv4Addr::new(192, 0, 2, 1)));

    /// Returns a tracker whose connections have the ids 1, 2 and so on, and limits that it has
    /// reached.
    fn fill_tracker(priorities: &[Priority], now: Instant) -> (AdmissionTracker<()>, Limits) {
        let mut tracker = AdmissionTracker::new();
        for &priority in priorities {
            let id = tracker.insert(None, (), now);
            tracker.set_priority(id, priority);
        }
        (tracker, Limits { connections: priorities.len(), ..Limits::default() })
    }

    #[test]
    fn evicts_oldest_spectator() {
        let now = Instant::now();
        let (tracker, limits) =
            fill_tracker(&[Priority::Protected, Priority::Spectator, Priority::Spectator], now);
        assert_eq!(tracker.check_admission(None, &limits, now), Ok(Some(2)));
    }

    #[test]
    fn never_evicts_protected_connection() {
        let now = Instant::now();
        let (tracker, limits) = fill_tracker(&[Priority::Protected], now);
        let result = tracker.check_admission(None, &limits, now + Duration::from_secs(3600));
        assert_eq!(result, Err(ExceededLimit::Connections));
    }

    #[test]
    fn evicts_anonymous_connection_only_after_grace_period() {
        let now = Instant::now();
        let (tracker, limits) = fill_tracker(&[Priority::Anonymous], now);
        assert_eq!(tracker.check_admission(None, &limits, now), Err(ExceededLimit::Connections));
        assert_eq!(
            tracker.check_admission(None, &limits, now + ANONYMOUS_GRACE_PERIOD),
            Ok(Some(1))
        );
    }

    #[test]
    fn address_limit_evicts_only_from_same_address() {
        let now = Instant::now();
        let (mut tracker, _) = fill_tracker(&[Priority::Spectator], now);
        let limits = Limits { connections_per_address: 1, ..Limits::default() };
        let id = tracker.insert(ADDRESS, (), now);
        assert_eq!(
            tracker.check_admission(ADDRESS, &limits, now),
            Err(ExceededLimit::ConnectionsPerAddress)
        );
        tracker.set_priority(id, Priority::Spectator);
        assert_eq!(tracker.check_admission(ADDRESS, &limits, now), Ok(Some(id)));
    }

    #[test]
    fn removes_connection_once() {
        let mut tracker = AdmissionTracker::new();
        let id = tracker.insert(ADDRESS, (), Instant::now());
        assert_eq!(tracker.remove(id), Some(()));
        assert_eq!(tracker.remove(id), None);
        assert_eq!(tracker.count_connections(), 0);
        assert!(tracker.by_address.is_empty());
    }
}
