//! The host's error types.

mod recovery;
mod store;

use std::path::PathBuf;

use cutcard_platform::sqlite::StorageError;
use cutcard_server::ActorStopped;

pub use self::recovery::RecoveryError;
pub(crate) use self::store::RESTORE_REMEDY;
pub use self::store::StoreFailure;

/// Why a host, one of its tables or a store command has failed.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    #[error("cannot listen on {address}: {cause}")]
    Listen { address: std::net::SocketAddr, cause: std::io::Error },
    #[error(
        "this machine has no address on a local network; specify one with --listen and --public-url"
    )]
    NoLan,
    #[error(
        "this machine has no private address at which the other hosts could reach it; specify \
        one with --peer-url"
    )]
    NoPeerUrl,
    #[error(
        "--lan accepts connections from the local network, so it cannot be used with a loopback \
        address"
    )]
    LanOnLoopback,
    #[error("another host is using {}", .0.display())]
    InUse(PathBuf),
    // The URL is omitted, because it may contain a password.
    #[error(
        "the database must be a URL such as postgres://user:password@host/name, with any of @ / \
        ? # in the password percent-encoded"
    )]
    NotADatabase,
    #[error(transparent)]
    Store(StoreFailure),
    #[error(transparent)]
    CorruptStore(StoreFailure),
    #[error(
        "there is no Cutcard store or backup at {location}; check the path, --data or --database"
    )]
    NoStore { location: String },
    #[error(
        "cannot write {}: {cause}; choose a writable directory with enough free space",
        path.display()
    )]
    BackupUnwritable { path: PathBuf, cause: std::io::Error },
    #[error("the host's disk is full; nothing is lost, and play resumes when space is available")]
    DiskFull,
    #[error("hand {hand_number} has no receipt to anchor")]
    MissingReceipt { hand_number: u64 },
    #[error(
        "a newer cutcard wrote {location} at version {version}, and this one reads up to \
        {max_version}; upgrade cutcard"
    )]
    NewerStore { location: String, version: i64, max_version: i64 },
    #[error(transparent)]
    Recovery(#[from] RecoveryError),
    #[error("the table cannot continue: {0}")]
    Table(Box<cutcard_protocol::Violation>),
    #[error("the table is not running")]
    TableStopped,
    #[error("another host of this cluster, or a `cutcard store` command, has taken the table over")]
    Moved,
    #[error("table task stalled for over {limit_ms} ms; turn timer reset")]
    Stalled { limit_ms: u64 },
    #[error("the host is stopping")]
    Stopping,
    #[error(transparent)]
    Chain(#[from] cutcard_rpc::evm::Error),
    #[error(transparent)]
    Client(#[from] cutcard_client::Error),
    #[error(transparent)]
    Platform(#[from] cutcard_platform::Error),
    #[error(transparent)]
    Transport(#[from] cutcard_transport::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl Error {
    /// Formats the error for a client. A database's message can name files, users and addresses, so
    /// it is only logged.
    pub(crate) fn to_public_message(&self) -> String {
        match self {
            Self::Store(_) => "the host cannot use its store at the moment; nothing is lost".into(),
            Self::CorruptStore(_) => {
                "the host's store is damaged; its operator must restore a backup".into()
            }
            error => error.to_string(),
        }
    }
}

impl From<cutcard_protocol::Violation> for Error {
    fn from(violation: cutcard_protocol::Violation) -> Self {
        Self::Table(Box::new(violation))
    }
}

impl From<StorageError> for Error {
    fn from(error: StorageError) -> Self {
        Self::Store(error.into())
    }
}

impl From<ActorStopped> for Error {
    fn from(_: ActorStopped) -> Self {
        Self::TableStopped
    }
}
