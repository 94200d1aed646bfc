//! Cutcard's Model Context Protocol server, through which a language model plays.

mod parameters;
mod seat;
mod state;
mod stdio;
mod tools;

use cutcard_client::{Home, HostUrl};
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;

use self::tools::Tools;

/// Why the server stopped abnormally.
#[derive(Debug, thiserror::Error)]
pub enum ServeError {
    /// The client did not complete the MCP handshake.
    #[error(transparent)]
    Handshake(Box<ServerInitializeError>),
    /// The server's task panicked.
    #[error(transparent)]
    Task(#[from] tokio::task::JoinError),
}

/// Serves one client on standard input and output until it disconnects or `stop` completes, and
/// then leaves every table. `directory` is the default host whose public tables are listed.
///
/// It needs a multi-threaded runtime.
pub async fn serve_stdio(
    home: Home,
    directory: Option<HostUrl>,
    stop: impl Future<Output = ()>,
) -> Result<(), ServeError> {
    let tools = Tools::new(home, directory);
    let serve = async {
        let service = tools.clone().serve(stdio::open_transport()).await;
        service.map_err(|error| ServeError::Handshake(Box::new(error)))?.waiting().await?;
        Ok(())
    };
    let result = tokio::select! {
        result = serve => result,
        () = stop => Ok(()),
    };
    tools.leave_all_tables().await;
    result
}
