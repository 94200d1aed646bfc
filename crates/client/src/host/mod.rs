//! Requests to a host's HTTP API: host information, table creation and ledger downloads.

mod download;

use cutcard_protocol::messages::HostInfo;
use cutcard_protocol::{CreateTableRequest, GameSettings, Identity};
use cutcard_transport::http::{build_request, read_json, send_request};
use reqwest::Method;

pub use self::download::{DownloadError, download_ledger};
use crate::{Error, HostUrl, Link, cashiers};

/// The limit on a response body other than a ledger.
const MAX_RESPONSE_BYTES: usize = 64 << 10;

/// Fetches the host's id, public URL and other unsigned information.
pub async fn fetch_host_info(host: &HostUrl) -> Result<HostInfo, Error> {
    let request = build_request(Method::GET, format!("{host}/api/host"))?;
    Ok(read_json(request, MAX_RESPONSE_BYTES, host).await?)
}

/// Creates a table for `owner` on `host`, and registers it with its cashiers. The table id is
/// computed locally, so the host cannot alter `settings`.
pub async fn open_table(
    host: &HostUrl,
    owner: &Identity,
    settings: GameSettings,
) -> Result<Link, Error> {
    let info = fetch_host_info(host).await?;
    let request = CreateTableRequest::new(owner, info.id, settings, &mut rand::rng());
    send_request(build_request(Method::POST, format!("{host}/api/tables"))?.json(&request)).await?;
    let link = Link {
        host: info.public_url.map_or(Ok(host.clone()), |url| url.parse())?,
        table: request.config.id(),
    };
    for cashier in request.config.get_cashiers().iter().flat_map(|cashiers| &cashiers.members) {
        cashiers::register_table(cashier, owner, &link).await?;
    }
    Ok(link)
}
