//! The commands that a table's actor accepts, and its replies.

use std::sync::Arc;

use cutcard_protocol::messages::{Chat, Login};
use cutcard_protocol::{Entry, VerifiedTableConfig};
use cutcard_server::{ConnectionId, JoinOutcome, SocketHandle};
use tokio::sync::oneshot;

use super::close_reason::CloseReason;
use crate::error::Error;
use crate::store::{Epoch, Peer};

pub enum Command {
    GetConfig(oneshot::Sender<Result<VerifiedTableConfig, TableLookupError>>),
    Join(Box<JoinRequest>),
    Leave(ConnectionId),
    Entry(ConnectionId, Box<Entry>),
    Chat(ConnectionId, Chat),
    Stop(Error),
    /// The receipt of this hand is on the chain.
    Anchored {
        hand_number: u64,
    },
}

pub struct JoinRequest {
    /// A login whose signature and signed log hash have been verified.
    pub login: Login,
    /// The table's epoch, as read from the store after the login was received.
    pub epoch: Epoch,
    pub socket: SocketHandle,
    pub reply: oneshot::Sender<Result<JoinOutcome, CloseReason>>,
}

/// Why a table does not run on this host.
#[derive(Clone)]
pub enum TableLookupError {
    NotFound,
    /// Another host of the cluster runs it.
    Remote(Peer),
    /// It has stopped, or failed to start.
    Stopped(Arc<Error>),
}

impl From<Error> for TableLookupError {
    fn from(error: Error) -> Self {
        Self::Stopped(Arc::new(error))
    }
}
