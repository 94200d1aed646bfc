//! Downloads a ledger, checking each frame before it is stored.

use std::io::Write;

use cutcard_protocol::Violation;
use cutcard_protocol::audit::{DownloadFilter, DownloadRejection, LedgerRequest};
use cutcard_transport::http::{build_request, send_request};
use reqwest::Method;

use crate::{Error, Link};

/// Why a download stopped.
#[derive(Debug, thiserror::Error)]
pub enum DownloadError {
    /// The request or the output failed.
    #[error(transparent)]
    Transfer(#[from] Error),
    /// The response failed a check.
    #[error(transparent)]
    Rejected(#[from] DownloadRejection),
}

impl DownloadError {
    /// Returns the violation of a rejected frame. The output then holds the frames before it.
    pub fn get_frame_violation(&self) -> Option<&Violation> {
        match self {
            Self::Rejected(DownloadRejection::Frame(violation)) => Some(violation),
            _ => None,
        }
    }
}

/// Copies a table's ledger from its host to `output`: all of it, or one `page`. It stops at the
/// first frame that a [`DownloadFilter`] rejects. The output still needs an audit.
pub async fn download_ledger(
    link: &Link,
    page: Option<u64>,
    output: &mut impl Write,
) -> Result<(), DownloadError> {
    let query = page.map(|page| format!("?page={page}")).unwrap_or_default();
    let request =
        build_request(Method::GET, format!("{link}/ledger{query}")).map_err(Error::from)?;
    let mut response = send_request(request).await.map_err(Error::from)?;
    let mut filter = DownloadFilter::new(LedgerRequest { table: link.table, page });
    while let Some(chunk) = response.chunk().await.map_err(Error::from)? {
        filter.handle_chunk(&chunk);
        while let Some(frame) = filter.poll_frame()? {
            output.write_all(frame).map_err(Error::Write)?;
        }
    }
    Ok(())
}
