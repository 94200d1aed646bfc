//! Startup and shutdown of a host.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use cutcard_client::HostUrl;
use cutcard_platform::Lock;
use cutcard_protocol::messages::HostInfo;
use cutcard_protocol::{Identity, VERSION};
use cutcard_server::{ConnectionLimiter, RateLimiter, accept_connections, bind_listener};
use futures_util::future::OptionFuture;
use tokio::net::TcpListener;
use tokio::time::timeout;

use crate::cluster::{ClusterMembership, Proxy};
use crate::config::{Config, DEFAULT_PORT};
use crate::error::Error;
use crate::http::{self, AppState};
use crate::limits;
use crate::metrics::Metrics;
use crate::services::anchoring::AnchorService;
use crate::services::directory::DirectoryService;
use crate::services::house_bots::HouseBotPool;
use crate::store::{Location, Store};
use crate::table::TableManager;

/// The timeout of each shutdown step: releasing the lease, closing connections, closing the store.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(2);

/// A host whose store and listening socket are open.
pub struct Host {
    listener: TcpListener,
    local_url: String,
    /// The URL at which the cluster's other hosts reach this one, or `None` on SQLite.
    peer_url: Option<String>,
    state: Arc<AppState>,
    _lock: Option<Lock>,
}

/// Finds a private IPv4 address of this machine. Container bridges usually use 172.16/12, so that
/// range has the lowest priority.
fn find_lan_address() -> Result<IpAddr, Error> {
    if_addrs::get_if_addrs()?
        .into_iter()
        .filter_map(|interface| match interface.ip() {
            IpAddr::V4(ip) if ip.is_private() => Some(ip),
            _ => None,
        })
        .min_by_key(|ip| [192, 10, 172].iter().position(|&octet| octet == ip.octets()[0]))
        .map(IpAddr::V4)
        .ok_or(Error::NoLan)
}

fn format_operator_link(url: &str, operator_token: &str) -> String {
    format!("{url}/#operator={operator_token}")
}

/// Returns the secret link that lets a browser create tables at the host at `url`, whose store is
/// at `location`.
pub async fn get_operator_link(location: &Location, url: &HostUrl) -> Result<String, Error> {
    let operator_token = Store::open_existing(location).await?.load_operator_token().await?;
    Ok(format_operator_link(&url.to_string(), &operator_token))
}

impl Host {
    /// Opens the store and the listening socket. In a cluster, it also acquires a lease.
    pub async fn bind(config: Config) -> Result<Self, Error> {
        let location = Location::new(config.database.as_deref(), &config.data_directory)?;
        let lock = location.acquire_lock()?;
        let metrics = Arc::<Metrics>::default();
        let store = Store::open(&location, config.limits.store_megabytes, metrics.clone()).await?;
        let identity = Identity::new(store.load_or_create_secret("identity").await?);
        let host_id = identity.id();
        let operator_token = store.load_operator_token().await?;

        let interface = if config.lan { Ipv4Addr::UNSPECIFIED } else { Ipv4Addr::LOCALHOST };
        let address = config.listen.unwrap_or((interface, DEFAULT_PORT).into());
        let listener = bind_listener(address).map_err(|cause| Error::Listen { address, cause })?;
        let bound_address = listener.local_addr()?;
        let bound_ip = bound_address.ip();
        let format_url = |ip| format!("http://{}", SocketAddr::new(ip, bound_address.port()));
        let public_url = match config.public_url {
            Some(url) => Some(url.to_string()),
            None if !config.lan => None,
            None if bound_ip.is_unspecified() => Some(format_url(find_lan_address()?)),
            None if bound_ip.is_loopback() => return Err(Error::LanOnLoopback),
            None => Some(format_url(bound_ip)),
        };
        let local_url = format_url(if bound_ip.is_unspecified() {
            Ipv4Addr::LOCALHOST.into()
        } else {
            bound_ip
        });
        let peer_url = match config.peer_url {
            _ if !location.is_shared() => None,
            Some(url) => Some(url.to_string()),
            None if bound_ip.is_unspecified() => {
                Some(format_url(find_lan_address().map_err(|_| Error::NoPeerUrl)?))
            }
            None => Some(local_url.clone()),
        };

        let connection_limiter = ConnectionLimiter::new(config.limits.server, {
            let metrics = metrics.clone();
            move |limit_name| metrics.limited.increment_label(limit_name)
        })?;
        let membership = ClusterMembership::new(store.clone(), metrics.clone());
        let proxy = Proxy::new(
            peer_url.as_ref().unwrap_or(&local_url),
            connection_limiter.clone(),
            membership.clone(),
        )?;
        let anchor_service =
            config.anchoring.map(|config| AnchorService::new(config, store.clone()));
        let state = AppState {
            info: HostInfo { id: host_id, version: VERSION, open: config.open, public_url },
            operator: config.operator,
            operator_token,
            limits: config.limits,
            connection_limiter,
            table_creation_limiter: RateLimiter::new(limits::TABLE_CREATION_RATE),
            proxy,
            directory: DirectoryService::new(
                store.clone(),
                host_id,
                config.operator,
                config.directory,
            ),
            house_bots: HouseBotPool::new(local_url.parse()?, config.data_directory.join("house")),
            tables: TableManager::new(identity, store, metrics, membership, anchor_service),
        };
        if let Some(url) = &peer_url {
            state.tables.membership.acquire_lease(url).await?;
        }
        tracing::info!(
            address = %bound_address,
            store = %location,
            identity = host_id.format_short(),
            connections = state.connection_limiter.max_connections(),
            "listening"
        );
        Ok(Self { listener, local_url, peer_url, state: Arc::new(state), _lock: lock })
    }

    /// The URL at which this machine reaches the host.
    pub fn local_url(&self) -> &str {
        &self.local_url
    }

    /// The URL that links contain.
    pub fn url(&self) -> &str {
        self.state.info.public_url.as_deref().unwrap_or(&self.local_url)
    }

    /// Returns the secret link that lets a browser create tables.
    pub fn get_operator_link(&self) -> String {
        format_operator_link(self.url(), &self.state.operator_token)
    }

    /// Serves until `shutdown` completes, then notifies the clients and releases the lease.
    ///
    /// Every entry is stored before it is sent, so a host that is killed instead loses nothing.
    pub async fn serve_until(self, shutdown: impl Future<Output = ()>) -> Result<(), Error> {
        let AppState { tables, connection_limiter, house_bots, .. } = &*self.state;
        house_bots.resume_bots();
        let router = http::build_router(self.state.clone());
        let server = accept_connections(self.listener, connection_limiter.clone(), router);
        // The store rejects the writes of a lost table, but an idle one must also disconnect.
        let on_expiry = || tables.stop_running_tables(|| Error::Moved);
        let lease_loop =
            self.peer_url.as_deref().map(|url| tables.membership.maintain_lease(url, on_expiry));
        let reveal_loop = tables.anchor_service.as_deref().map(AnchorService::run_reveal_loop);
        tokio::select! {
            never = server => match never {},
            Some(never) = OptionFuture::from(lease_loop) => match never {},
            Some(()) = OptionFuture::from(reveal_loop) => {}
            () = shutdown => tracing::info!("stopping"),
        }
        tables.shut_down();
        tables.membership.clear_live_hosts();
        if self.peer_url.is_some() {
            // If this fails, the lease expires by itself.
            let _ = timeout(SHUTDOWN_TIMEOUT, tables.membership.release_lease()).await;
        }
        let _ = timeout(SHUTDOWN_TIMEOUT, connection_limiter.wait_until_idle()).await;
        let _ = timeout(SHUTDOWN_TIMEOUT, tables.store.close()).await;
        Ok(())
    }
}
