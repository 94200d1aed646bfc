//! Where a ledger comes from, and how it gets into a local file.

use std::fmt;
use std::fs::File;
use std::io::{self, BufWriter, Seek};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use cutcard_protocol::audit::LedgerRequest;
use cutcard_protocol::{Id, Violation};

use super::Ledger;
use crate::{DownloadError, Error, Home, Link, SeatStore, download_ledger};

/// A ledger file or a table's link. Text that contains `://` parses as a link.
#[derive(Clone, Debug)]
pub enum Source {
    /// A local file.
    File(PathBuf),
    /// A table at its host.
    Link(Link),
}

impl FromStr for Source {
    type Err = <Link as FromStr>::Err;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text.contains("://") {
            text.parse().map(Self::Link)
        } else {
            Ok(Self::File(text.into()))
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Link(link) => link.fmt(f),
        }
    }
}

/// Why a ledger could not be loaded.
#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    /// The ledger file cannot be opened.
    #[error("cannot open {}", path.display())]
    Open {
        /// The file.
        path: PathBuf,
        /// The cause.
        source: io::Error,
    },
    /// The temporary file that receives a ledger cannot be written.
    #[error("cannot write a temporary file")]
    TemporaryFile(#[source] io::Error),
    /// The download failed, or was not what was requested.
    #[error(transparent)]
    Download(#[from] DownloadError),
    /// A seat's store cannot be read.
    #[error(transparent)]
    Store(#[from] Error),
}

impl LoadError {
    /// The report's description of the check that an unreadable own copy prevents.
    pub fn format_unchecked(&self) -> String {
        let first: &dyn std::error::Error = self;
        let causes = std::iter::successors(Some(first), |error| error.source());
        let cause = causes.map(ToString::to_string).collect::<Vec<_>>().join(": ");
        format!("whether the ledger extends your own copy, which is unreadable: {cause}")
    }
}

/// What an audit checks of a downloaded ledger besides its bytes.
pub(super) struct Download {
    pub request: LedgerRequest,
    /// The violation in the frame at which the download was stopped.
    pub rejection: Option<Violation>,
    /// The home's copies of the table, as they were before the request.
    pub own_copies: Vec<Result<File, LoadError>>,
}

impl Ledger {
    /// Opens the file or downloads the whole ledger. A download must extend the copies in `home`.
    pub async fn load(source: &Source, home: Option<&Home>) -> Result<Self, LoadError> {
        match source {
            Source::File(path) => Self::open_file(path),
            Source::Link(link) => Self::download(link, None, home).await,
        }
    }

    /// Opens a ledger file.
    pub fn open_file(path: &Path) -> Result<Self, LoadError> {
        let file =
            File::open(path).map_err(|source| LoadError::Open { path: path.into(), source })?;
        Ok(Self { file, source: Source::File(path.into()), download: None })
    }

    /// Downloads one `page`, or the whole ledger. It must extend the copies in `home`.
    pub async fn download(
        link: &Link,
        page: Option<u64>,
        home: Option<&Home>,
    ) -> Result<Self, LoadError> {
        // The copies are read first, since a playing seat extends them during the download.
        let own_copies = match home {
            Some(home) => read_own_copies(link, home).await,
            None => Vec::new(),
        };
        let mut output = create_temporary_file()?;
        let rejection = match download_ledger(link, page, &mut output).await {
            Ok(()) => None,
            // An invalid frame is a finding of the audit. Any other error leaves nothing to audit.
            Err(error) => Some(error.get_frame_violation().cloned().ok_or(error)?),
        };
        let request = LedgerRequest { table: link.table, page };
        Ok(Self {
            file: finish_temporary_file(output)?,
            source: Source::Link(link.clone()),
            download: Some(Download { request, rejection, own_copies }),
        })
    }

    /// Loads the copy that `player`'s seat stored in `home`. It needs no host.
    pub async fn load_own_copy(link: &Link, home: &Home, player: Id) -> Result<Self, LoadError> {
        let file = read_own_copy(link, home, player).await?;
        Ok(Self { file, source: Source::Link(link.clone()), download: None })
    }
}

async fn read_own_copy(link: &Link, home: &Home, player: Id) -> Result<File, LoadError> {
    let mut output = create_temporary_file()?;
    SeatStore::open(home, link.table, player).await?.write_ledger(&mut output).await?;
    finish_temporary_file(output)
}

async fn read_own_copies(link: &Link, home: &Home) -> Vec<Result<File, LoadError>> {
    let players = match home.list_copies(link.table) {
        Ok(players) => players,
        Err(error) => return vec![Err(error.into())],
    };
    let mut copies = Vec::new();
    for player in players {
        copies.push(read_own_copy(link, home, player).await);
    }
    copies
}

fn create_temporary_file() -> Result<BufWriter<File>, LoadError> {
    tempfile::tempfile().map(BufWriter::new).map_err(LoadError::TemporaryFile)
}

/// Flushes `output`, and returns its file positioned at the first byte.
fn finish_temporary_file(output: BufWriter<File>) -> Result<File, LoadError> {
    let mut file = output.into_inner().map_err(|error| LoadError::TemporaryFile(error.into()))?;
    file.rewind().map_err(LoadError::TemporaryFile)?;
    Ok(file)
}
