//! The actors of the running tables. They start on demand, so neither startup time nor memory grows
//! with the number of stored tables.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use cutcard_protocol::Hash;
use tokio::sync::mpsc;
use tokio::task::JoinSet;

use super::handle::ActorHandle;

/// Runs at most one actor per table. `C` is the actors' command type, and `M` is metadata that can
/// be read without a query to the actor.
pub struct TableRegistry<C, M = ()> {
    inbox_capacity: usize,
    state: Mutex<State<C, M>>,
}

struct State<C, M> {
    actors: HashMap<Hash, (ActorHandle<C>, M)>,
    tasks: JoinSet<()>,
    is_closed: bool,
}

impl<C, M: Clone> State<C, M> {
    fn find_actor(&self, table_id: Hash) -> Option<(ActorHandle<C>, M)> {
        self.actors.get(&table_id).filter(|(actor, _)| !actor.0.is_closed()).cloned()
    }
}

impl<C: Send + 'static, M: Clone + Send + 'static> TableRegistry<C, M> {
    /// Creates an empty registry. Each actor's inbox holds `inbox_capacity` commands.
    pub fn new(inbox_capacity: usize) -> Arc<Self> {
        let state = State { actors: HashMap::new(), tasks: JoinSet::new(), is_closed: false };
        Arc::new(Self { inbox_capacity, state: Mutex::new(state) })
    }

    fn lock_state(&self) -> MutexGuard<'_, State<C, M>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns the actor of `table_id` and its metadata, if its inbox is open.
    pub fn find_actor(&self, table_id: Hash) -> Option<(ActorHandle<C>, M)> {
        self.lock_state().find_actor(table_id)
    }

    /// Returns the actor of `table_id`, and spawns `run_actor` if there is none. Returns `None`
    /// after [`close`](Self::close).
    ///
    /// An actor is replaced once its inbox is closed, so it must write nothing after closing it.
    pub fn get_or_spawn<F: Future<Output = ()> + Send + 'static>(
        self: &Arc<Self>,
        table_id: Hash,
        metadata: M,
        run_actor: impl FnOnce(mpsc::Receiver<C>) -> F,
    ) -> Option<ActorHandle<C>> {
        let mut state = self.lock_state();
        if state.is_closed {
            return None;
        }
        if let Some((actor, _)) = state.find_actor(table_id) {
            return Some(actor);
        }
        // A `JoinSet` retains each finished task until it is joined.
        while state.tasks.try_join_next().is_some() {}
        let (sender, inbox) = mpsc::channel(self.inbox_capacity);
        let task = Box::pin(run_actor(inbox));
        let registry = self.clone();
        state.tasks.spawn(async move {
            task.await;
            registry.remove_if_stopped(table_id);
        });
        let actor = ActorHandle(sender);
        state.actors.insert(table_id, (actor.clone(), metadata));
        Some(actor)
    }

    /// Removes the entry of `table_id`, unless a new actor has already replaced the stopped one.
    fn remove_if_stopped(&self, table_id: Hash) {
        let mut state = self.lock_state();
        if state.find_actor(table_id).is_none() {
            state.actors.remove(&table_id);
        }
    }

    /// Removes the actor of `table_id` if its `inbox` is empty and only the registry has a handle
    /// to it. Returns whether it was removed, in which case the actor must exit.
    pub fn remove_if_unused(&self, table_id: Hash, inbox: &mpsc::Receiver<C>) -> bool {
        // The lock prevents a new handle from being created between the check and the removal.
        let mut state = self.lock_state();
        inbox.sender_strong_count() == 1
            && inbox.is_empty()
            && state.actors.remove(&table_id).is_some()
    }

    /// Sends a command from `build_command` to every actor, without waiting for a full inbox.
    pub fn broadcast_command(&self, build_command: impl Fn() -> C) {
        for (actor, _) in self.lock_state().actors.values() {
            let actor = actor.clone();
            let command = build_command();
            tokio::spawn(async move { actor.send_command(command).await });
        }
    }

    /// Makes [`get_or_spawn`](Self::get_or_spawn) return `None`. Running actors continue.
    pub fn close(&self) {
        self.lock_state().is_closed = true;
    }

    /// Closes the registry, cancels every actor, and waits until all have been dropped.
    pub async fn abort_actors(&self) {
        self.close();
        let mut tasks = std::mem::take(&mut self.lock_state().tasks);
        tasks.shutdown().await;
    }
}

#[cfg(test)]
mod tests {
    use tokio::sync::oneshot;

    use super::*;
    use crate::ActorStopped;

    const TABLE_ID: Hash = Hash([1; 32]);

    type Query = oneshot::Sender<u32>;

    /// Gets the table's actor, or spawns one that replies to one query with `value` and exits.
    fn get_or_spawn(
        registry: &Arc<TableRegistry<Query>>,
        value: u32,
    ) -> Option<ActorHandle<Query>> {
        registry.get_or_spawn(TABLE_ID, (), |mut inbox| async move {
            inbox.recv().await.unwrap().send(value).unwrap();
        })
    }

    #[tokio::test]
    async fn reuses_running_actor() {
        let registry = TableRegistry::new(1);
        get_or_spawn(&registry, 1);
        let actor = get_or_spawn(&registry, 2).unwrap();
        assert_eq!(actor.send_query(|reply| reply).await, Ok(1));
    }

    #[tokio::test]
    async fn replaces_stopped_actor() {
        let registry = TableRegistry::new(1);
        get_or_spawn(&registry, 1).unwrap().send_query(|reply| reply).await.unwrap();
        assert!(registry.lock_state().actors.is_empty());
        let actor = get_or_spawn(&registry, 2).unwrap();
        assert_eq!(actor.send_query(|reply| reply).await, Ok(2));
    }

    #[tokio::test]
    async fn abort_stops_actors_and_spawns_no_more() {
        let registry = TableRegistry::new(1);
        let actor = get_or_spawn(&registry, 1).unwrap();
        registry.abort_actors().await;
        assert_eq!(actor.send_query(|reply| reply).await, Err(ActorStopped));
        assert!(get_or_spawn(&registry, 2).is_none());
    }
}
