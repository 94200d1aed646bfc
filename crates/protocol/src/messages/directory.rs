//! Signed, expiring advertisements of dealers, cashiers and tables. Any host may store them, and
//! readers verify each one.
//!
//! ```
//! use cutcard_protocol::Identity;
//! use cutcard_protocol::directory::{Advert, Adverts, Offer};
//! # use rand::SeedableRng;
//! # let rng = &mut rand::rngs::StdRng::seed_from_u64(1);
//!
//! let cashier = Identity::generate_random(rng);
//! let now = 1_800_000_000_000;
//! let advert = Advert {
//!     author: cashier.id(),
//!     offer: Offer::Cashier,
//!     name: "Example Cashier".parse()?,
//!     url: "https://cashier.example".into(),
//!     issued: now,
//!     life: 60_000,
//! };
//! let directory = Adverts { adverts: vec![advert.sign(&cashier)] };
//!
//! assert_eq!(directory.listings(now)[0].url, "https://cashier.example");
//! assert!(directory.listings(now + 60_000).is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::collections::BTreeMap;
use std::fmt;

use borsh::{BorshDeserialize, BorshSerialize};
use serde::{Deserialize, Serialize};

use crate::config::{GameSettings, SignedTableConfig, TableConfig};
use crate::primitives::{Hash, Id, Identity, Millis, Name, Signature, encode};

/// The maximum lifetime of an advertisement.
pub const MAX_ADVERT_LIFETIME: Millis = 30 * 24 * 60 * 60 * 1000;

/// The maximum number of advertisements that a directory stores per [`Section`] for unknown
/// authors, including withdrawn and expired ones.
pub const MAX_ADVERTS: usize = 1000;

/// The maximum encoded size of an advertisement.
pub const MAX_ADVERT_BYTES: usize = 4096;

const MAX_URL_LENGTH: usize = 200;

/// How far an author's clock may run ahead of a reader's.
const MAX_CLOCK_SKEW: Millis = 5 * 60 * 1000;

/// The three lists of a directory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum Section {
    /// Hosts
    Dealers,
    /// Outside cashiers
    Cashiers,
    /// Tables that their owners have made public
    Tables,
}

impl fmt::Display for Section {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["dealers", "cashiers", "tables"][*self as usize])
    }
}

/// The advertised service.
#[derive(Clone, Debug, PartialEq, BorshSerialize, BorshDeserialize, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Offer {
    /// A host, whose own key is the author.
    Dealer,
    /// A cashier, whose own key is the author.
    Cashier,
    /// A table. The author must be its owner or host, so that no player can publish a private link.
    Table {
        /// The table's configuration, whose hash is the table id.
        #[serde(rename = "charter")]
        config: Box<TableConfig>,
        /// The host's signature on `config`.
        signature: Signature,
    },
}

/// A directory advertisement. A later one for the same subject replaces an earlier one.
#[derive(Clone, Debug, PartialEq, BorshSerialize, BorshDeserialize, Serialize, Deserialize)]
pub struct Advert {
    /// The signer's public key.
    pub author: Id,
    /// The advertised service.
    pub offer: Offer,
    /// The display name, which is neither unique nor verified.
    pub name: Name,
    /// The unverified URL of the dealer, the cashier or the table's host.
    pub url: String,
    /// The time of issue.
    pub issued: Millis,
    /// The lifetime. A lifetime of 0 withdraws the earlier advertisements.
    pub life: Millis,
}

/// An advertisement with its author's signature, not yet verified.
#[derive(Clone, Debug, PartialEq, BorshSerialize, BorshDeserialize, Serialize, Deserialize)]
pub struct SignedAdvert {
    /// The signed advertisement.
    pub advert: Advert,
    /// The author's signature on `advert`.
    pub signature: Signature,
}

/// An operator's signed request that their host sign an advertisement for itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SignAdvertisementRequest {
    /// The advertisement, whose author is the host.
    pub advert: Advert,
    /// The operator's signature.
    pub signature: Signature,
}

/// The response to `GET /api/directory/SECTION`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Adverts {
    /// The stored advertisements, which [`Adverts::listings`] verifies.
    pub adverts: Vec<SignedAdvert>,
}

/// A verified advertisement, in the form that a lobby displays.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Listing {
    /// The directory section.
    pub section: Section,
    /// The dealer's or cashier's key, or the table's id.
    pub id: Hash,
    /// The name that its author gave it.
    pub name: Name,
    /// The dealer's or cashier's address, or the table's link. It is always `http` or `https`.
    pub url: String,
    /// The expiry time.
    pub expires: Millis,
    /// A one-line description of a table's games, initial stakes and seat count.
    pub summary: Option<String>,
    /// The warning that every view of the table must display, if any.
    pub warning: Option<&'static str>,
    /// A table's settings.
    #[serde(rename = "terms")]
    pub settings: Option<GameSettings>,
}

/// The reason that an advertisement is rejected.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum AdvertError {
    #[error("the advertisement is longer than {MAX_ADVERT_BYTES} bytes")]
    TooLong,
    #[error(
        "an advertisement's address must be a plain http:// or https:// URL of at most \
         {MAX_URL_LENGTH} characters"
    )]
    Url,
    #[error("an advertisement's lifetime must be at most 30 days")]
    LifetimeTooLong,
    #[error("the advertisement is dated in the future: check this machine's clock")]
    IssuedInFuture,
    #[error("the advertisement has expired: check this machine's clock")]
    Expired,
    #[error("the advertisement is not signed by its author")]
    Signature,
    #[error("only the owner who opened a table, or its host, may list it")]
    NotOwner,
    #[error("the table configuration is invalid: {0}")]
    InvalidConfig(String),
    #[error(
        "a host signs advertisements only for itself, and only for its operator: use the same \
         --home as `cutcard serve`"
    )]
    NotOperator,
}

impl From<&SignedTableConfig> for Offer {
    fn from(signed: &SignedTableConfig) -> Self {
        Self::Table { config: Box::new(signed.config.clone()), signature: signed.signature }
    }
}

/// Whether `url` has no user, query, fragment, space or quote, and so needs no escaping in a link,
/// a terminal or a shell.
fn is_plain_url(url: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-._~%:/[]".contains(c);
    let rest = url.strip_prefix("https://").or_else(|| url.strip_prefix("http://"));
    url.len() <= MAX_URL_LENGTH
        && rest.is_some_and(|rest| {
            !rest.starts_with('/') && !rest.is_empty() && rest.chars().all(is_allowed)
        })
}

impl Advert {
    fn compute_digest(&self) -> Hash {
        Hash::with_domain("cutcard/advert", self)
    }

    /// Signs the advertisement as `author`.
    pub fn sign(self, author: &Identity) -> SignedAdvert {
        SignedAdvert { signature: author.sign(self.compute_digest()), advert: self }
    }

    /// Returns the section and the id of the subject. A directory stores one advertisement for each
    /// such pair.
    pub fn get_subject(&self) -> (Section, Hash) {
        match &self.offer {
            Offer::Dealer => (Section::Dealers, Hash(self.author.0)),
            Offer::Cashier => (Section::Cashiers, Hash(self.author.0)),
            Offer::Table { config, .. } => (Section::Tables, config.id()),
        }
    }

    /// Returns the expiry time.
    pub fn expires_at(&self) -> Millis {
        self.issued.saturating_add(self.life)
    }

    /// Returns the time by which every advertisement that this one replaces has expired. A
    /// directory that deleted it earlier could accept a replay of an older one.
    pub fn retain_until(&self) -> Millis {
        self.issued.saturating_add(MAX_ADVERT_LIFETIME)
    }

    fn to_listing(&self) -> Listing {
        let (section, id) = self.get_subject();
        let settings = if let Offer::Table { config, .. } = &self.offer {
            Some(&config.settings)
        } else {
            None
        };
        let summary = |settings: &GameSettings| {
            let games: Vec<_> = settings.games.iter().map(|game| game.get_name()).collect();
            let prefix = if settings.tournament.is_some() { "sit-and-go, " } else { "" };
            format!("{}, {prefix}{}, {} seats", games.join(" / "), settings.stakes, settings.seats)
        };
        Listing {
            section,
            id,
            name: self.name.clone(),
            url: if settings.is_some() { format!("{}/t/{id}", self.url) } else { self.url.clone() },
            expires: self.expires_at(),
            summary: settings.map(summary),
            warning: settings.and_then(|settings| settings.deal.get_warning()),
            settings: settings.cloned(),
        }
    }
}

impl SignedAdvert {
    /// Checks the limits and signatures, and that the advertisement is unexpired at `now`. A
    /// withdrawal is valid until [`Advert::retain_until`].
    pub fn verify(&self, now: Millis) -> Result<Listing, AdvertError> {
        let advert = &self.advert;
        let expiry = if advert.life == 0 { advert.retain_until() } else { advert.expires_at() };
        let checks = [
            (encode(self).len() > MAX_ADVERT_BYTES, AdvertError::TooLong),
            (!is_plain_url(&advert.url), AdvertError::Url),
            (advert.life > MAX_ADVERT_LIFETIME, AdvertError::LifetimeTooLong),
            (advert.issued > now.saturating_add(MAX_CLOCK_SKEW), AdvertError::IssuedInFuture),
            (expiry <= now, AdvertError::Expired),
        ];
        checks
            .into_iter()
            .find(|(has_failed, _)| *has_failed)
            .map_or(Ok(()), |(_, error)| Err(error))?;
        if !advert.author.has_signed(advert.compute_digest(), &self.signature) {
            return Err(AdvertError::Signature);
        }
        if let Offer::Table { config, signature } = &advert.offer {
            if ![config.owner, config.host].contains(&advert.author) {
                return Err(AdvertError::NotOwner);
            }
            let signed =
                SignedTableConfig { config: TableConfig::clone(config), signature: *signature };
            signed.verify().map_err(|violation| AdvertError::InvalidConfig(violation.message))?;
        }
        Ok(advert.to_listing())
    }
}

impl SignAdvertisementRequest {
    fn compute_digest(advert: &Advert) -> Hash {
        Hash::with_domain("cutcard/commission", advert)
    }

    /// Signs, as `operator`, a request that the author of `advert` sign it.
    pub fn new(advert: Advert, operator: &Identity) -> Self {
        Self { signature: operator.sign(Self::compute_digest(&advert)), advert }
    }

    /// Signs the advertisement as `host`, if `operator` signed the request.
    pub fn sign_as_host(self, host: &Identity, operator: Id) -> Result<SignedAdvert, AdvertError> {
        let Self { advert, signature } = self;
        let is_for_host = advert.author == host.id() && advert.offer == Offer::Dealer;
        if is_for_host && operator.has_signed(Self::compute_digest(&advert), &signature) {
            Ok(advert.sign(host))
        } else {
            Err(AdvertError::NotOperator)
        }
    }
}

impl Adverts {
    /// Returns the newest valid advertisement of each subject at `now`, sorted by name. Withdrawn
    /// subjects are omitted.
    pub fn listings(&self, now: Millis) -> Vec<Listing> {
        let mut verified: Vec<_> = self
            .adverts
            .iter()
            .filter_map(|signed| Some((&signed.advert, signed.verify(now).ok()?)))
            .collect();
        verified.sort_by_key(|(advert, _)| advert.issued);
        let newest: BTreeMap<_, _> = verified
            .into_iter()
            .map(|(advert, listing)| (advert.get_subject(), (advert, listing)))
            .collect();
        let mut listings: Vec<_> = newest
            .into_values()
            .filter(|(advert, _)| advert.life > 0)
            .map(|(_, listing)| listing)
            .collect();
        listings.sort_by(|left, right| left.name.cmp(&right.name));
        listings
    }
}
