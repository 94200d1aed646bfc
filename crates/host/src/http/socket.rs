//! A table's WebSocket route, and the host's part of each session.

use std::sync::Arc;

use axum::Extension;
use axum::extract::{Path, Request, State};
use axum::response::Response;
use cutcard_protocol::messages::{Chat, Login, ToClient, ToHost, Update};
use cutcard_protocol::{Hash, Id, decode, encode};
use cutcard_server::{
    ConnectionId, ConnectionPermit, EncodedFrame, HttpError, JoinOutcome, SessionEnd,
    SessionHandler, Socket, SocketHandle, run_session,
};

use super::AppState;
use crate::compute::run_on_compute_pool;
use crate::error::Error;
use crate::limits;
use crate::store::Epoch;
use crate::table::{CloseReason, Command, JoinRequest, TableHandle, TableManager};

pub async fn upgrade_socket(
    State(state): State<Arc<AppState>>,
    Path(table_id): Path<String>,
    Extension(permit): Extension<Arc<ConnectionPermit>>,
    request: Request,
) -> Result<Response, HttpError> {
    let table = state.find_table(&table_id).await?;
    let session = HostSession { manager: state.tables.clone(), table, epoch: None };
    Ok(Socket::accept_upgrade(request, permit, limits::SOCKET_LIMITS, |socket| {
        serve_socket(socket, session)
    }))
}

async fn serve_socket(mut socket: Socket, session: HostSession) {
    let reason = match run_session(&mut socket, session).await {
        SessionEnd::LoginTimeout => CloseReason::LoginTimeout,
        SessionEnd::SocketBeforeJoin(error) => CloseReason::Socket { error, has_joined: false },
        SessionEnd::SocketAfterJoin(error) => CloseReason::Socket { error, has_joined: true },
        SessionEnd::Handler(reason) => reason,
    };
    let frame =
        reason.to_final_message().map(|message| EncodedFrame::from_payload(encode(&message)));
    socket.close_gracefully(frame).await;
}

struct HostSession {
    manager: Arc<TableManager>,
    table: TableHandle,
    /// The table's epoch. It is read only after the login, so that a host that has lost the table
    /// cannot send the client a log that is older than the client's own.
    epoch: Option<Epoch>,
}

impl HostSession {
    async fn verify_chat(&self, client_id: Id, chat: Chat) -> Result<Chat, CloseReason> {
        let table_id = self.table.config.id();
        let verify = move || (chat.author == client_id && chat.is_signed(table_id)).then_some(chat);
        run_on_compute_pool(verify).await?.ok_or(CloseReason::InvalidChatSignature)
    }
}

impl SessionHandler for HostSession {
    type Login = Login;
    type Error = CloseReason;

    fn encode_hello(&self, nonce: Hash) -> Vec<u8> {
        encode(&ToClient::build_hello(&self.table.config, nonce))
    }

    async fn verify_login(&self, payload: &[u8], nonce: Hash) -> Result<Login, CloseReason> {
        let ToHost::Login(login) = decode(payload).map_err(CloseReason::UndecodableMessage)? else {
            return Err(CloseReason::InvalidLogin);
        };
        let config = self.table.config.clone();
        let verify = move || {
            // A forged log hash is discarded, or any client could mark the store as behind.
            let signed_log_hash = login.signed_log_hash.filter(|hash| hash.is_signed(&config));
            login.is_signed(&config, nonce).then_some(Login { signed_log_hash, ..login })
        };
        run_on_compute_pool(verify).await?.ok_or(CloseReason::InvalidLogin)
    }

    async fn request_join(
        &mut self,
        login: &Login,
        next_page: Option<u64>,
        socket: SocketHandle,
    ) -> Result<JoinOutcome, CloseReason> {
        let epoch = match self.epoch {
            Some(epoch) => epoch,
            None => {
                *self.epoch.insert(self.manager.store.load_epoch(self.table.config.id()).await?)
            }
        };
        let login = Login { page: next_page.or(login.page), ..login.clone() };
        let build_command =
            |reply| Command::Join(Box::new(JoinRequest { login, epoch, socket, reply }));
        self.table.actor.send_query(build_command).await.map_err(Error::from)?
    }

    async fn load_closed_page(&self, page_index: u64) -> Result<Vec<u8>, CloseReason> {
        let table_id = self.table.config.id();
        let page = self.manager.store.load_page(table_id, page_index).await?;
        let next_state = self.manager.store.load_initial_state(table_id, page_index + 1).await?;
        let identity = self.manager.identity.clone();
        let sign =
            move || Box::new(Update::from_closed_page(&identity, table_id, page, &next_state));
        Ok(encode(&ToClient::Update(run_on_compute_pool(sign).await?)))
    }

    async fn forward_message(
        &self,
        login: &Login,
        connection_id: ConnectionId,
        payload: &[u8],
    ) -> Result<(), CloseReason> {
        let command = match decode(payload).map_err(CloseReason::UndecodableMessage)? {
            ToHost::Entry(entry) => Command::Entry(connection_id, Box::new(entry)),
            ToHost::Chat(chat) => {
                Command::Chat(connection_id, self.verify_chat(login.id, chat).await?)
            }
            ToHost::Login(_) => return Err(CloseReason::RepeatedLogin),
        };
        // An actor that has stopped has already sent its final message and closed this socket.
        let _ = self.table.actor.send_command(command).await;
        Ok(())
    }

    async fn leave_table(&self, connection_id: ConnectionId) {
        let _ = self.table.actor.send_command(Command::Leave(connection_id)).await;
    }
}
