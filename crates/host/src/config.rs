//! The operator's settings for a host.

use std::net::SocketAddr;
use std::path::PathBuf;

use cutcard_client::HostUrl;
use cutcard_protocol::Id;

use crate::limits::Limits;
use crate::services::anchoring::AnchorConfig;

/// The port that a host listens on if [`Config::listen`] is `None`.
pub const DEFAULT_PORT: u16 = 7352;

/// The settings of a [`Host`](crate::Host).
pub struct Config {
    /// The listen address. The default is [`DEFAULT_PORT`] on loopback, or on every interface if
    /// `lan` is set.
    pub listen: Option<SocketAddr>,
    /// Whether to accept connections from the local network, and use the LAN address in links.
    pub lan: bool,
    /// The URL of a reverse proxy or tunnel, for use in links.
    pub public_url: Option<HostUrl>,
    /// Whether anyone may create tables. Otherwise only the operator may.
    pub open: bool,
    /// Whether anyone may publish advertisements. Otherwise only the operator and the owners of
    /// this host's tables may.
    pub directory: bool,
    /// The directory of the SQLite store and of the house bots' state.
    pub data_directory: PathBuf,
    /// The URL of a database that replaces the SQLite store in `data_directory`. Hosts that share a
    /// PostgreSQL database form a cluster.
    pub database: Option<String>,
    /// The URL at which the cluster's other hosts reach this one. The default is the listen
    /// address.
    pub peer_url: Option<HostUrl>,
    /// The limits on connections, tables and storage.
    pub limits: Limits,
    /// The public key that may always create tables, and is exempt from the limits on them.
    pub operator: Id,
    /// The chain on which referee tables are anchored, or `None` to reject anchored tables.
    pub anchoring: Option<AnchorConfig>,
}

impl Config {
    /// Configures a host on loopback, with a SQLite store in `data_directory`, at which only
    /// `operator` creates tables.
    pub fn new(data_directory: PathBuf, operator: Id) -> Self {
        Self {
            listen: None,
            lan: false,
            public_url: None,
            open: false,
            directory: false,
            data_directory,
            database: None,
            peer_url: None,
            limits: Limits::default(),
            operator,
            anchoring: None,
        }
    }
}
