//! The reasons for which the host closes a client's socket, and whether the client may reconnect.

use cutcard_protocol::messages::ToClient;
use cutcard_server::SocketError;

use crate::error::Error;

#[derive(Debug, thiserror::Error)]
pub enum CloseReason {
    #[error("the login took too long")]
    LoginTimeout,
    #[error("the first message must be a login signed for this connection")]
    InvalidLogin,
    #[error("this connection has already logged in")]
    RepeatedLogin,
    #[error("a message cannot be read: {0}")]
    UndecodableMessage(std::io::Error),
    #[error("a chat message is not signed by this connection's identity")]
    InvalidChatSignature,
    #[error("this seat is now played from another tab or program")]
    Replaced,
    #[error("this identity has too many connections to the table")]
    TooManyConnections,
    #[error("the table has too many spectators; open its link again to watch or to take a seat")]
    TooManySpectators,
    #[error("too many messages were refused")]
    TooManyRejections,
    #[error("too many entries came too late")]
    TooManyLateEntries,
    #[error(
        "the host was restored from a backup, and deals nothing at this table until its operator \
        has the players' copies: save yours with `cutcard export LINK --own-copy --out FILE`"
    )]
    StoreBehind,
    #[error("the host was restored from a backup, and waits for {} to come back", names.join(", "))]
    AwaitingPlayers { names: Vec<String> },
    #[error(
        "the host was restored from a backup and has lost its secret for the unfinished hand, so \
        the table is closed: settle up as of the last finished hand with `cutcard table settle \
        LINK`"
    )]
    HandSecretLost,
    #[error("{error}")]
    Socket { error: SocketError, has_joined: bool },
    #[error("{}", .0.to_public_message())]
    Internal(Error),
}

impl From<Error> for CloseReason {
    fn from(error: Error) -> Self {
        Self::Internal(error)
    }
}

impl CloseReason {
    /// Builds the socket's final message, or returns `None` if the client would not receive it or
    /// has already been sent one.
    ///
    /// A client reconnects automatically after `Unavailable`, but not after `Disconnect`.
    pub fn to_final_message(&self) -> Option<ToClient> {
        let may_reconnect = match self {
            Self::LoginTimeout
            | Self::TooManyLateEntries
            | Self::StoreBehind
            | Self::AwaitingPlayers { .. }
            | Self::Internal(_) => true,
            Self::InvalidLogin
            | Self::RepeatedLogin
            | Self::UndecodableMessage(_)
            | Self::InvalidChatSignature
            | Self::Replaced
            | Self::TooManyConnections
            | Self::TooManyRejections
            | Self::HandSecretLost => false,
            // An evicted spectator that reconnected would evict another one, indefinitely.
            Self::TooManySpectators => false,
            Self::Socket { error, has_joined } => match error {
                SocketError::Evicted => !has_joined,
                SocketError::Unreadable(_) => true,
                SocketError::TextMessage => false,
                SocketError::Closed
                | SocketError::ClosedByServer
                | SocketError::PingTimeout
                | SocketError::SlowReader => return None,
            },
        };
        let reason = self.to_string();
        Some(if may_reconnect {
            ToClient::Unavailable { reason }
        } else {
            ToClient::Disconnect { reason }
        })
    }
}
