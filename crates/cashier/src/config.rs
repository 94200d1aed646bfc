//! The operator's settings for a cashier.

use std::net::{Ipv4Addr, SocketAddr};

use cutcard_client::{Home, HostUrl};

use crate::escrow::ChainClient;

/// The port that [`Config::new`] selects.
pub const DEFAULT_PORT: u16 = 7353;

/// The settings of a [`Service`](crate::Service).
pub struct Config {
    /// The listen address.
    pub listen: SocketAddr,
    /// The directory of the identity and the store. They must stay together, because only the store
    /// records what the identity has signed.
    pub home: Home,
    /// The hosts whose tables are served. Tables that the cashier's own identity creates are always
    /// served.
    pub hosts: Vec<HostUrl>,
    /// Whether to serve tables of any host, which lets anyone make the cashier connect to any
    /// address.
    pub open: bool,
    /// The node and key that are needed to serve tables with an escrow.
    pub chain_client: Option<ChainClient>,
}

impl Config {
    /// Configures a cashier on loopback, without a chain, that serves only its own tables.
    pub fn new(home: Home) -> Self {
        Self {
            listen: (Ipv4Addr::LOCALHOST, DEFAULT_PORT).into(),
            home,
            hosts: Vec::new(),
            open: false,
            chain_client: None,
        }
    }
}
