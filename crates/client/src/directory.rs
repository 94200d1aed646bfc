//! Requests to a directory's HTTP API: reading and publishing advertisements.

use cutcard_platform::now_millis;
use cutcard_protocol::directory::{
    Advert, Adverts, Listing, Offer, Section, SignAdvertisementRequest, SignedAdvert,
};
use cutcard_protocol::{Hash, Identity};
use cutcard_transport::http::{build_request, read_json, send_request};
use reqwest::Method;

use crate::{Error, HostUrl};

/// About twice the size of a full list of the largest advertisements.
const MAX_LIST_BYTES: usize = 32 << 20;

/// Fetches the listings of `section`. Advertisements that fail verification are omitted.
pub async fn fetch_listings(directory: &HostUrl, section: Section) -> Result<Vec<Listing>, Error> {
    let listings = fetch_advertisements(directory, section).await?.listings(now_millis());
    Ok(listings.into_iter().filter(|listing| listing.section == section).collect())
}

async fn fetch_advertisements(directory: &HostUrl, section: Section) -> Result<Adverts, Error> {
    let request = build_request(Method::GET, format!("{directory}/api/directory/{section}"))?;
    Ok(read_json(request, MAX_LIST_BYTES, directory).await?)
}

/// Returns the directory's advertised offer for `table`, unverified, if it lists the table.
pub async fn find_table_offer(directory: &HostUrl, table: Hash) -> Result<Option<Offer>, Error> {
    let mut advertisements = fetch_advertisements(directory, Section::Tables)
        .await?
        .adverts
        .into_iter()
        .map(|signed| signed.advert);
    Ok(advertisements
        .find(|advertisement| advertisement.get_subject() == (Section::Tables, table))
        .map(|advertisement| advertisement.offer))
}

/// Publishes `advertisement`, which may be a withdrawal.
pub async fn publish_advertisement(
    directory: &HostUrl,
    advertisement: &SignedAdvert,
) -> Result<(), Error> {
    send_request(
        build_request(Method::POST, format!("{directory}/api/directory"))?.json(advertisement),
    )
    .await?;
    Ok(())
}

/// Asks `host` to sign an advertisement for itself. `operator` must be the host's operator.
pub async fn request_host_signature(
    host: &HostUrl,
    advertisement: Advert,
    operator: &Identity,
) -> Result<SignedAdvert, Error> {
    let request = build_request(Method::POST, format!("{host}/api/host/advert"))?
        .json(&SignAdvertisementRequest::new(advertisement, operator));
    Ok(read_json(request, MAX_LIST_BYTES, host).await?)
}
