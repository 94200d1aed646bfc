//! Hosts that share a PostgreSQL database: their leases, and the proxying of requests between them.

mod membership;
mod proxy;

pub use self::membership::ClusterMembership;
pub use self::proxy::{PROXY_TARGET_HEADER, Proxy};
