//! The errors of sessions, data directories, and requests to hosts and cashiers.

use std::io;
use std::path::{Path, PathBuf};

use cutcard_platform::sqlite::StorageError;
use cutcard_protocol::Violation;
use cutcard_rules::Stakes;

/// A failure that ends a client operation.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("that is not an address that starts with http:// or https://")]
    NotAUrl,
    #[error("that is not a table's link, which ends in /t/ and 64 hex digits")]
    NotALink,
    #[error(transparent)]
    Transport(#[from] cutcard_transport::Error),
    /// The seat asked for a new connection. `reason` is the text of its
    /// [`Output::Reconnect`](cutcard_protocol::Output::Reconnect).
    #[error("the connection to the host failed: {reason}")]
    ReconnectRequested { reason: String },
    #[error("the host did not send the configuration of the link's table")]
    MissingTableConfig,
    #[error("the host sent an invalid table configuration: {}", .0.format_message())]
    InvalidTableConfig(Box<Violation>),
    /// `reason` is untrusted text from the host.
    #[error("the host disconnected this client: {reason}")]
    Disconnected { reason: String },
    #[error("the cashier at {url} {failure}")]
    Cashier { url: String, failure: CashierFailure },
    /// The cashiers have closed the table.
    #[error("{reason}")]
    Settled { reason: String },
    #[error("the table refused: {0}")]
    RequestRejected(SeatRefusal),
    #[error(
        "left the table after {count} timeouts that may have been false: check the network, or \
         use another host"
    )]
    SuspiciousTimeouts { count: u32 },
    /// `evidence` holds the paths of the local ledger and the host's, if both were saved.
    #[error("ALARM: {violation}. Nothing more will be signed.{}", format_evidence_hint(.evidence))]
    Misbehavior { violation: Box<Violation>, evidence: Option<[PathBuf; 2]> },
    #[error("another cutcard is already playing this seat from this home")]
    SeatInUse,
    #[error("cannot use {}", path.display())]
    File { path: PathBuf, source: io::Error },
    #[error("cannot write the ledger")]
    Write(#[source] io::Error),
}

/// How a request to a cashier failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum CashierFailure {
    #[error("cannot be reached")]
    Unreachable,
    #[error("answered {status}: {reason}")]
    Status { status: u16, reason: String },
    #[error("sent a response that is not a Cutcard cashier's")]
    InvalidResponse,
    #[error("sent a response without the signatures that the table's configuration requires")]
    InvalidSignature,
}

/// Why a bot did not get or keep a seat.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum SeatRefusal {
    /// The host rejected a seat or top-up request, or the request expired.
    #[error("{reason}")]
    Rejected { reason: String },
    #[error("its stakes of {stakes} exceed this bot's largest big blind")]
    StakesTooHigh { stakes: Stakes },
    #[error("the table is closed")]
    TableClosed,
    #[error("the seat was not granted")]
    NotGranted,
}

fn format_evidence_hint(evidence: &Option<[PathBuf; 2]>) -> String {
    let Some([local_path, host_path]) = evidence else { return String::new() };
    format!(" The evidence is saved: cutcard verify {local_path:?} {host_path:?}")
}

impl Error {
    /// Returns a function that converts an I/O error on `path` into [`Error::File`].
    pub(crate) fn for_path(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::File { path: path.to_owned(), source }
    }
}

impl From<reqwest::Error> for Error {
    fn from(error: reqwest::Error) -> Self {
        Self::Transport(error.into())
    }
}

impl From<cutcard_platform::Error> for Error {
    fn from(error: cutcard_platform::Error) -> Self {
        use cutcard_platform::Error::{CreateDirectory, Lock, OpenFile};
        let (CreateDirectory { path, source } | OpenFile { path, source } | Lock { path, source }) =
            error;
        Self::File { path, source }
    }
}

impl From<StorageError> for Error {
    fn from(StorageError { path, cause }: StorageError) -> Self {
        Self::File { path, source: io::Error::other(cause) }
    }
}
