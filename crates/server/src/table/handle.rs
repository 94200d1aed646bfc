//! Handles that send commands to a table's actor.

use cutcard_protocol::VerifiedTableConfig;
use tokio::sync::{mpsc, oneshot};

/// The actor stopped before it accepted a command or replied to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the table's task has stopped")]
pub struct ActorStopped;

/// Sends commands of type `C` to an actor.
pub struct ActorHandle<C>(pub(super) mpsc::Sender<C>);

// The derived implementation would require `C: Clone`.
impl<C> Clone for ActorHandle<C> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<C> ActorHandle<C> {
    /// Queues `command`, and waits only if the actor's inbox is full.
    pub async fn send_command(&self, command: C) -> Result<(), ActorStopped> {
        self.0.send(command).await.map_err(|_| ActorStopped)
    }

    /// Sends the command that `build_command` creates from a reply channel, and returns the reply.
    pub async fn send_query<T>(
        &self,
        build_command: impl FnOnce(oneshot::Sender<T>) -> C,
    ) -> Result<T, ActorStopped> {
        let (sender, receiver) = oneshot::channel();
        self.send_command(build_command(sender)).await?;
        receiver.await.map_err(|_| ActorStopped)
    }
}

/// A running table.
pub struct TableHandle<C> {
    /// The table's immutable configuration.
    pub config: VerifiedTableConfig,
    /// The actor that owns the table's mutable state.
    pub actor: ActorHandle<C>,
}
