//! Host URLs and table links.

use std::fmt;
use std::str::FromStr;

use cutcard_protocol::Hash;
use url::Url;

use crate::Error;

/// A host's base URL, such as `https://cards.example/poker`, without a trailing slash.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostUrl(String);

impl FromStr for HostUrl {
    type Err = Error;

    /// Drops any query, fragment or credentials, so that they cannot reach a log or a link.
    fn from_str(text: &str) -> Result<Self, Error> {
        let url = Url::parse(text.trim())
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or(Error::NotAUrl)?;
        Ok(Self(format!(
            "{}{}",
            url.origin().ascii_serialization(),
            url.path().trim_end_matches('/')
        )))
    }
}

impl fmt::Display for HostUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A table's URL: `HOST_URL/t/TABLE_ID`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Link {
    /// The server that has the table.
    pub host: HostUrl,
    /// The table's id, which is the hash of its configuration.
    pub table: Hash,
}

impl FromStr for Link {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let HostUrl(url) = text.parse()?;
        let (host, table) = url.rsplit_once("/t/").ok_or(Error::NotALink)?;
        Ok(Self {
            host: host.parse().map_err(|_| Error::NotALink)?,
            table: table.parse().map_err(|_| Error::NotALink)?,
        })
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/t/{}", self.host, self.table)
    }
}
