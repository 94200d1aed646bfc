//! One client's session with a table: the login, the closed pages that the client lacks, and then
//! the forwarding of its messages. The actor writes to the socket directly.

use std::convert::Infallible;
use std::time::Duration;

use cutcard_protocol::Hash;
use tokio::time::timeout;

use super::connections::ConnectionId;
use crate::socket::{Socket, SocketError, SocketHandle};

const LOGIN_TIMEOUT: Duration = Duration::from_secs(10);

/// An actor's reply to a join request that it does not reject.
pub enum JoinOutcome {
    /// The actor has added the socket to its connections.
    Accepted(ConnectionId),
    /// The client must first receive the closed pages from `first_page` up to `open_page`.
    Behind {
        /// The index of the first page that the client lacks.
        first_page: u64,
        /// The index of the table's open page.
        open_page: u64,
    },
}

/// The parts of a session that differ between the host and the cashier.
pub trait SessionHandler {
    /// A verified login.
    type Login;
    /// Why the server ends a session.
    type Error;

    /// Encodes the server's first message. The client's login must sign `nonce`.
    fn encode_hello(&self, nonce: Hash) -> Vec<u8>;

    /// Decodes the client's first message, and verifies that it is a login that signs `nonce`.
    fn verify_login(
        &self,
        payload: &[u8],
        nonce: Hash,
    ) -> impl Future<Output = Result<Self::Login, Self::Error>> + Send;

    /// Asks the actor to add `socket`. `next_page` is set once this session has sent closed pages,
    /// and then replaces the page index in `login`.
    fn request_join(
        &mut self,
        login: &Self::Login,
        next_page: Option<u64>,
        socket: SocketHandle,
    ) -> impl Future<Output = Result<JoinOutcome, Self::Error>> + Send;

    /// Loads the closed page `page_index` from the store, and encodes it as a message.
    fn load_closed_page(
        &self,
        page_index: u64,
    ) -> impl Future<Output = Result<Vec<u8>, Self::Error>> + Send;

    /// Decodes a message of the joined client, and sends it to the actor.
    fn forward_message(
        &self,
        login: &Self::Login,
        connection_id: ConnectionId,
        payload: &[u8],
    ) -> impl Future<Output = Result<(), Self::Error>> + Send;

    /// Notifies the actor that the connection has ended.
    fn leave_table(&self, connection_id: ConnectionId) -> impl Future<Output = ()> + Send;
}

/// Why a session has ended.
pub enum SessionEnd<E> {
    /// The client did not log in within the timeout.
    LoginTimeout,
    /// The socket failed before the actor accepted it.
    SocketBeforeJoin(SocketError),
    /// The socket failed, or the actor closed it, after the actor had accepted it.
    SocketAfterJoin(SocketError),
    /// The [`SessionHandler`] returned this error.
    Handler(E),
}

/// Runs a session on `socket` until it ends. The caller may then send a final message.
pub async fn run_session<H: SessionHandler>(
    socket: &mut Socket,
    mut handler: H,
) -> SessionEnd<H::Error> {
    let (login, connection_id) = match join_table(socket, &mut handler).await {
        Ok(joined) => joined,
        Err(end) => return end,
    };
    let Err(end) = forward_messages(socket, &handler, &login, connection_id).await;
    // The actor may broadcast before it handles the leave, and no frame may follow a final message.
    socket.get_handle().writer.mark_closed();
    handler.leave_table(connection_id).await;
    end
}

async fn authenticate_client<H: SessionHandler>(
    socket: &mut Socket,
    handler: &H,
) -> Result<H::Login, SessionEnd<H::Error>> {
    let nonce = Hash(rand::random());
    socket.send_message(handler.encode_hello(nonce)).await.map_err(SessionEnd::SocketBeforeJoin)?;
    let payload = socket.receive_message().await.map_err(SessionEnd::SocketBeforeJoin)?;
    handler.verify_login(&payload, nonce).await.map_err(SessionEnd::Handler)
}

async fn join_table<H: SessionHandler>(
    socket: &mut Socket,
    handler: &mut H,
) -> Result<(H::Login, ConnectionId), SessionEnd<H::Error>> {
    let login = timeout(LOGIN_TIMEOUT, authenticate_client(socket, handler))
        .await
        .map_err(|_| SessionEnd::LoginTimeout)??;
    let mut next_page = None;
    // More pages can close during a catch-up, so the request repeats until it is accepted.
    loop {
        let outcome = handler.request_join(&login, next_page, socket.get_handle()).await;
        let missing_pages = match outcome.map_err(SessionEnd::Handler)? {
            JoinOutcome::Accepted(connection_id) => return Ok((login, connection_id)),
            JoinOutcome::Behind { first_page, open_page } => first_page..open_page,
        };
        next_page = Some(missing_pages.end);
        // This task reads the pages from the store, so a slow client does not block the actor.
        for page_index in missing_pages {
            let page = handler.load_closed_page(page_index).await.map_err(SessionEnd::Handler)?;
            socket.send_message(page).await.map_err(SessionEnd::SocketBeforeJoin)?;
        }
    }
}

async fn forward_messages<H: SessionHandler>(
    socket: &mut Socket,
    handler: &H,
    login: &H::Login,
    connection_id: ConnectionId,
) -> Result<Infallible, SessionEnd<H::Error>> {
    loop {
        let payload = socket.receive_message().await.map_err(SessionEnd::SocketAfterJoin)?;
        handler
            .forward_message(login, connection_id, &payload)
            .await
            .map_err(SessionEnd::Handler)?;
    }
}
