//! A table's WebSocket route, and the cashier's part of each session.

use std::sync::Arc;
use std::time::Duration;

use axum::Extension;
use axum::extract::{Path, Request, State};
use axum::response::Response;
use cutcard_protocol::funding::Mail;
use cutcard_protocol::messages::MAX_TO_HOST_BYTES;
use cutcard_protocol::{Hash, Id, decode, encode};
use cutcard_server::{
    ConnectionId, ConnectionPermit, HttpError, JoinOutcome, Rate, SessionHandler, Socket,
    SocketHandle, SocketLimits, run_session,
};

use super::{SharedState, find_table};
use crate::table::{Command, TableHandle, TableManager};

const SOCKET_LIMITS: SocketLimits = SocketLimits {
    max_message_bytes: MAX_TO_HOST_BYTES,
    frame_rate: Rate::new(5_000, Duration::from_micros(200)),
};

pub async fn upgrade_socket(
    State(manager): SharedState,
    Path(table_id): Path<String>,
    Extension(permit): Extension<Arc<ConnectionPermit>>,
    request: Request,
) -> Result<Response, HttpError> {
    let table = find_table(&manager, &table_id).await?;
    let session = CashierSession { manager, table };
    Ok(Socket::accept_upgrade(request, permit, SOCKET_LIMITS, |mut socket| async move {
        // A client always reconnects to a cashier, so the socket closes without a final message.
        run_session(&mut socket, session).await;
    }))
}

struct CashierSession {
    manager: Arc<TableManager>,
    table: TableHandle,
}

struct Login {
    client_id: Id,
    /// The index of the first page that the client lacks.
    first_page: u64,
}

enum SessionError {
    UndecodableMessage,
    InvalidLogin,
    TableFull,
    TableStopped,
    PageUnavailable,
}

fn decode_message(payload: &[u8]) -> Result<Mail, SessionError> {
    decode(payload).map_err(|_| SessionError::UndecodableMessage)
}

impl SessionHandler for CashierSession {
    type Login = Login;
    type Error = SessionError;

    fn encode_hello(&self, nonce: Hash) -> Vec<u8> {
        encode(&Mail::Hello { nonce })
    }

    async fn verify_login(&self, payload: &[u8], nonce: Hash) -> Result<Login, SessionError> {
        let (client_id, first_page) = decode_message(payload)?
            .as_login(self.table.config.id(), self.manager.identity.id(), nonce)
            .ok_or(SessionError::InvalidLogin)?;
        Ok(Login { client_id, first_page })
    }

    async fn request_join(
        &mut self,
        login: &Login,
        next_page: Option<u64>,
        socket: SocketHandle,
    ) -> Result<JoinOutcome, SessionError> {
        let client_id = login.client_id;
        let first_page = next_page.unwrap_or(login.first_page);
        let build_command = |reply| Command::Join { client_id, first_page, socket, reply };
        let outcome = self.table.actor.send_query(build_command).await;
        outcome.map_err(|_| SessionError::TableStopped)?.ok_or(SessionError::TableFull)
    }

    async fn load_closed_page(&self, page_index: u64) -> Result<Vec<u8>, SessionError> {
        match self.manager.store.load_page(self.table.config.id(), page_index).await {
            Ok(Some(page)) => Ok(encode(&Mail::from(page))),
            Ok(None) | Err(_) => Err(SessionError::PageUnavailable),
        }
    }

    async fn forward_message(
        &self,
        login: &Login,
        _: ConnectionId,
        payload: &[u8],
    ) -> Result<(), SessionError> {
        let command = Command::Message(login.client_id, decode_message(payload)?);
        self.table.actor.send_command(command).await.map_err(|_| SessionError::TableStopped)
    }

    async fn leave_table(&self, connection_id: ConnectionId) {
        let _ = self.table.actor.send_command(Command::Leave(connection_id)).await;
    }
}
