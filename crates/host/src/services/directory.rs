//! The directory. It stores signed advertisements, and never connects to a URL in one.

use cutcard_platform::now_millis;
use cutcard_protocol::Id;
use cutcard_protocol::directory::{Advert, AdvertError, Listing, MAX_ADVERTS, Offer, SignedAdvert};
use cutcard_server::RateLimiter;
use tokio::sync::Mutex;

use crate::compute::run_on_compute_pool;
use crate::error::Error;
use crate::limits;
use crate::store::Store;

#[derive(Debug, thiserror::Error)]
pub enum PublishError {
    #[error(transparent)]
    Invalid(#[from] AdvertError),
    #[error("the directory has a newer advertisement for this subject")]
    Superseded,
    #[error("that is not in this directory")]
    NotListed,
    #[error(
        "this host lists only its own tables and its operator's advertisements: start it with \
        --directory"
    )]
    NotPublic,
    #[error("the directory is full")]
    Full,
    #[error("too many advertisements are being published; try again shortly")]
    RateLimited,
    #[error(transparent)]
    Internal(#[from] Error),
}

pub struct DirectoryService {
    store: Store,
    host_id: Id,
    operator: Id,
    /// Whether anyone may publish advertisements.
    is_public: bool,
    /// The lock also serializes publications, so that a count is still valid at the insert.
    rate_limiter: Mutex<RateLimiter>,
}

impl DirectoryService {
    pub fn new(store: Store, host_id: Id, operator: Id, is_public: bool) -> Self {
        let rate_limiter = Mutex::new(RateLimiter::new(limits::ADVERTISEMENT_RATE));
        Self { store, host_id, operator, is_public, rate_limiter }
    }

    /// Verifies and stores `signed`. An advertisement whose `life` is 0 withdraws its subject.
    pub async fn publish_advertisement(
        &self,
        signed: SignedAdvert,
    ) -> Result<Listing, PublishError> {
        let now = now_millis();
        let (result, signed) = run_on_compute_pool(move || (signed.verify(now), signed)).await?;
        let listing = result?;
        let advertisement = &signed.advert;
        let is_withdrawal = advertisement.life == 0;
        let is_trusted = [self.operator, self.host_id].contains(&advertisement.author);

        let rate_limiter = self.rate_limiter.lock().await;
        match self.store.find_advertisement(advertisement.get_subject(), now).await? {
            // A retry of the same request succeeds.
            Some(stored) if stored == signed => return Ok(listing),
            Some(stored) if stored.advert.issued >= advertisement.issued => {
                return Err(PublishError::Superseded);
            }
            // No limit applies to the withdrawal of a listed subject.
            Some(stored) if is_withdrawal && stored.advert.life > 0 => {}
            _ if is_withdrawal => return Err(PublishError::NotListed),
            _ if is_trusted => {}
            _ if !self.is_public && !self.is_own_table(advertisement) => {
                return Err(PublishError::NotPublic);
            }
            None if self.store.count_advertisements(listing.section, now).await? >= MAX_ADVERTS => {
                return Err(PublishError::Full);
            }
            _ if !rate_limiter.try_acquire() => return Err(PublishError::RateLimited),
            _ => {}
        }
        self.store.save_advertisement(&signed, now).await?;
        Ok(listing)
    }

    fn is_own_table(&self, advertisement: &Advert) -> bool {
        matches!(&advertisement.offer, Offer::Table { config, .. } if config.host == self.host_id)
    }
}
