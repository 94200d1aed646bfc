//! House bots, which the host seats at the request of a table's owner. They connect as ordinary
//! clients.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use cutcard_client::{Bot, Home, HostUrl, Link, Regular, Session, Spot, Tight, autoplay};
use cutcard_protocol::{Decision, Event, Hash, Kind, Output, TableState};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::Notify;

/// The maximum number of house bots on one host. Each performs a player's cryptography.
pub const MAX_HOUSE_BOTS: usize = 64;

const NAMES: [&str; 8] = ["Ada", "Basil", "Cleo", "Dex", "Edie", "Felix", "Greta", "Hugo"];

/// The bots share a dedicated thread, so that their proofs do not block socket I/O.
static BOT_RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    let mut builder = Builder::new_multi_thread();
    builder
        .worker_threads(1)
        .thread_name("cutcard-house")
        .enable_all()
        .build()
        .expect("cannot start the house bots' thread")
});

/// A table's id, and an index into [`NAMES`].
type BotSlot = (Hash, usize);

/// The running bots. Each has a subdirectory of `directory` until it leaves its table, so that it
/// can be resumed after a restart.
pub struct HouseBotPool {
    host: HostUrl,
    directory: PathBuf,
    active_slots: Mutex<BTreeSet<BotSlot>>,
}

/// Delays each decision, so that people can follow the hand.
struct DelayedBot;

impl Bot for DelayedBot {
    fn decide(&mut self, context: Spot<'_>) -> Decision {
        std::thread::sleep((context.clock / 30).min(Duration::from_secs(1)));
        Tight.decide(context)
    }
}

fn has_non_house_player(state: &TableState) -> bool {
    state.iter_occupants().any(|(_, seat)| {
        state.find_account(seat.id).is_some_and(|account| account.kind != Kind::HouseBot)
    })
}

impl HouseBotPool {
    pub fn new(host: HostUrl, directory: PathBuf) -> Arc<Self> {
        Arc::new(Self { host, directory, active_slots: Mutex::default() })
    }

    fn lock_active_slots(&self) -> MutexGuard<'_, BTreeSet<BotSlot>> {
        self.active_slots.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Restarts the bots that were playing when the host last stopped.
    pub fn resume_bots(self: &Arc<Self>) {
        let parse_slot = |name: &str| {
            let (table, name) = name.split_once('-')?;
            Some((table.parse().ok()?, NAMES.iter().position(|&candidate| candidate == name)?))
        };
        let entries = std::fs::read_dir(&self.directory).into_iter().flatten().flatten();
        for slot in entries.filter_map(|entry| parse_slot(entry.file_name().to_str()?)) {
            self.lock_active_slots().insert(slot);
            BOT_RUNTIME.spawn(self.clone().run_bot(slot));
        }
    }

    /// Starts bots until `table` has `requested_count`. Returns `false`, and starts none, if that
    /// would exceed [`MAX_HOUSE_BOTS`].
    pub fn ensure_bot_count(self: &Arc<Self>, table: Hash, requested_count: usize) -> bool {
        let mut active_slots = self.lock_active_slots();
        let mut new_slots: Vec<_> = (0..NAMES.len())
            .map(|name_index| (table, name_index))
            .filter(|slot| !active_slots.contains(slot))
            .collect();
        new_slots.truncate(requested_count.saturating_sub(NAMES.len() - new_slots.len()));
        let has_capacity = active_slots.len() + new_slots.len() <= MAX_HOUSE_BOTS;
        for slot in new_slots.into_iter().filter(|_| has_capacity) {
            active_slots.insert(slot);
            BOT_RUNTIME.spawn(self.clone().run_bot(slot));
        }
        has_capacity
    }

    async fn run_bot(self: Arc<Self>, (table, name_index): BotSlot) {
        let home = Home::new(self.directory.join(format!("{table}-{}", NAMES[name_index])));
        if let Err(error) = self.play_at_table(&home, table, NAMES[name_index]).await {
            // The table's id is sufficient to join it, so it is removed from the log.
            tracing::warn!(
                error = error.to_string().replace(&table.to_string(), "…"),
                "a house bot has stopped"
            );
        }
        let _ = tokio::fs::remove_dir_all(home.path()).await;
        self.lock_active_slots().remove(&(table, name_index));
    }

    /// Plays until only house bots are left at the table.
    async fn play_at_table(
        &self,
        home: &Home,
        table: Hash,
        name: &str,
    ) -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
        let session =
            Session::play(Link { host: self.host.clone(), table }, home.load_identity()?, home)
                .await?;
        let policy = Regular::new(name.parse()?, Kind::HouseBot, None);
        let only_bots_left = Notify::new();
        let on_output = |output: &Output| {
            if let Output::Event(Event::PageClosed(state)) = output
                && !has_non_house_player(state)
            {
                only_bots_left.notify_one();
            }
        };
        Ok(autoplay(session, policy, Box::new(DelayedBot), only_bots_left.notified(), on_output)
            .await?)
    }
}
