//! A player's role at one table: it replicates the log, holds the hand secret and signs responses.
//!
//! [`Seat`] does no I/O. Its state is in `components`, each of which has private fields. The other
//! modules implement the methods of `Seat` that coordinate those components.

mod cashier_messages;
mod components;
mod host_messages;
mod output;
mod progress;
mod queries;
mod requests;
mod responses;
mod safety_checks;
mod storage;

use rand::CryptoRng;

use self::components::{
    CashierLinks, ChatFilter, HandView, HostLink, NamePins, PromptTracker, RequestQueue,
    ResponseSigner, Safeguards, SeatPersistence, TimingMonitor,
};
pub use self::components::{
    CashierShortfall, Consent, NamePin, ResponseCount, RollbackCause, RuntimeCounter, Store,
    StoredPage, TimeoutCause, encode_ledger_ends,
};
use self::output::OutputQueue;
pub use self::output::{Notice, Output, Turn};
pub use self::storage::CorruptStoreError;
use crate::config::VerifiedTableConfig;
use crate::entry::{Body, Entry, Request};
use crate::messages::{Mail, Role, ToHost};
use crate::primitives::{Hash, Id, Identity, Millis};
use crate::roles::replica::{Replica, UpdateError};
use crate::table::Table;

/// One identity at one table, seated or not.
///
/// Pass each host message to [`Seat::handle_message`], then call [`Seat::poll`] until it returns
/// `None`.
pub struct Seat {
    identity: Identity,
    table_id: Hash,
    role: Role,
    verifies_eagerly: bool,
    config: Option<VerifiedTableConfig>,
    replica: Option<Replica>,
    outputs: OutputQueue,

    host: HostLink,
    cashiers: CashierLinks,
    persistence: SeatPersistence,
    signer: ResponseSigner,
    requests: RequestQueue,
    prompts: PromptTracker,
    hand_view: HandView,
    chat_filter: ChatFilter,
    safeguards: Safeguards,
    timing: TimingMonitor,
    name_pins: NamePins,
}

impl Seat {
    /// Creates a seat with an empty store at the table `table_id`.
    pub fn new(identity: Identity, table_id: Hash, role: Role) -> Self {
        Self {
            identity,
            table_id,
            role,
            verifies_eagerly: false,
            config: None,
            replica: None,
            outputs: OutputQueue::default(),
            host: HostLink::default(),
            cashiers: CashierLinks::default(),
            persistence: SeatPersistence::default(),
            signer: ResponseSigner::default(),
            requests: RequestQueue::default(),
            prompts: PromptTracker::default(),
            hand_view: HandView::default(),
            chat_filter: ChatFilter::default(),
            safeguards: Safeguards::default(),
            timing: TimingMonitor::default(),
            name_pins: NamePins::default(),
        }
    }

    /// Verifies entries as soon as they change what a user would see.
    ///
    /// By default they are verified in larger, cheaper batches, when the seat must sign or the page
    /// closes. Unverified entries are never reported in either mode.
    pub fn with_eager_verification(self) -> Self {
        Self { verifies_eagerly: true, ..self }
    }

    /// Returns the public key of the seat's identity.
    pub fn id(&self) -> Id {
        self.identity.id()
    }

    /// Returns the table after the last verified entry, or `None` before the first update.
    pub fn get_table(&self) -> Option<&Table> {
        self.replica.as_ref().map(Replica::table)
    }

    /// Whether the host is connected and has sent its whole log.
    pub fn is_caught_up(&self) -> bool {
        self.host.is_caught_up()
    }

    /// Whether the host or a cashier has sent its whole log, so that the seat may sign.
    pub fn is_live(&self) -> bool {
        self.is_caught_up() || (self.cashiers.caught_up_count() > 0 && !self.outputs.is_stopped())
    }

    /// Returns the next output. Call it until it returns `None`, after every other call and at
    /// [`Seat::next_wakeup`].
    pub fn poll(&mut self, now: Millis, rng: &mut impl CryptoRng) -> Option<Output> {
        self.timing.set_time(now);
        if self.outputs.has_deferred_stop()
            && !self.has_pending_work()
            && let Some(final_output) = self.outputs.take_deferred_stop()
        {
            self.stop_with_output(final_output);
        }
        if self.outputs.is_empty() && self.is_live() {
            self.poll_safeguards();
            self.sign_request();
            if self.role == Role::Player {
                self.respond_to_step(now, rng);
            }
        }
        let output = self.outputs.pop();
        if let Some(Output::Send(message)) = &output
            && let ToHost::Entry(entry) = &**message
        {
            self.timing.handle_sent_entry(entry);
        }
        output
    }

    /// Signs `body`, and queues the writes that must be durable before the entry is sent.
    fn sign_and_send(&mut self, body: Body) -> Entry {
        let entry = Entry::sign(&self.identity, self.table_id, body);
        self.store_log(None);
        self.store_safeguards();
        self.outputs.push_store(Store::from_signed_entry(&entry));
        // The cashiers forward their copy if the host does not log the entry.
        self.broadcast_to_cashiers(|| Mail::Entry(Box::new(entry.clone())));
        if self.is_caught_up() {
            self.outputs.send_to_host(ToHost::Entry(entry.clone()));
        }
        entry
    }

    /// Returns the signed entries that are not in the log and can still be logged.
    fn list_unlogged_entries(&self) -> Vec<Entry> {
        let response = self
            .replica
            .as_ref()
            .filter(|replica| replica.is_awaiting(self.id()))
            .and_then(|replica| self.signer.find_response(replica.get_tip().step_hash));
        let request =
            self.get_table().and_then(|table| self.requests.find_in_flight(table, self.id()));
        response.into_iter().chain(request).cloned().collect()
    }

    fn handle_update_error(&mut self, error: UpdateError) {
        match error {
            UpdateError::Misbehavior(evidence) => {
                self.broadcast_signed_log_hashes();
                self.stop_or_defer(Output::Misbehavior(evidence));
            }
            UpdateError::Malformed(error) => self.request_reconnect(error.to_string()),
        }
    }

    fn request_reconnect(&mut self, reason: String) {
        self.host.set_caught_up(false);
        // A replica is stored once it is verified, so one that is not stored may be forged.
        if !self.persistence.has_stored_page() {
            self.replica = None;
        }
        self.outputs.push(Output::Reconnect(reason));
    }

    fn stop_with_output(&mut self, final_output: Output) {
        self.host.set_caught_up(false);
        self.outputs.stop(final_output);
    }

    /// Stops with a dismissal or a misbehavior report.
    ///
    /// The host can cause either at will, so a seat with pending work first completes it through
    /// the cashiers, on the history that it holds.
    fn stop_or_defer(&mut self, final_output: Output) {
        // A tournament player who stopped would be eliminated for absence, so it waits for a
        // cashier to connect.
        let has_route =
            self.cashiers.caught_up_count() > 0 || self.is_in_tournament_with_cashiers();
        if !self.has_pending_work() || !has_route {
            return self.stop_with_output(final_output);
        }
        if let Output::Misbehavior(evidence) = &final_output {
            let reason = format!("{}; continuing through the cashiers", evidence.violation);
            self.outputs.push(Output::Reconnect(reason));
        }
        self.host.set_caught_up(false);
        self.outputs.defer_stop(final_output);
    }

    /// Whether stopping now would fold a hand, forfeit a tournament, or abandon a requested
    /// cash-out.
    fn has_pending_work(&self) -> bool {
        let is_leaving = self.is_seated()
            && self.iter_pending_requests().any(|request| *request == Request::Leave);
        let is_playing = self.signer.has_secret() || self.is_in_tournament_with_cashiers();
        is_leaving || (is_playing && !self.is_played_elsewhere())
    }

    fn is_in_tournament_with_cashiers(&self) -> bool {
        // A seat counts before the start too, or the host could disconnect it just before the last
        // player sits.
        let is_entered = self.is_seated()
            && self.get_table().is_some_and(|table| table.config().settings.tournament.is_some());
        is_entered && !self.cashier_urls().is_empty()
    }

    fn is_seated(&self) -> bool {
        self.get_table().is_some_and(|table| table.state().find_seat(self.id()).is_some())
    }

    /// Whether the current hand was joined with a key from another device. The host cannot forge
    /// that.
    fn is_played_elsewhere(&self) -> bool {
        let Some(table) = self.get_table() else { return false };
        let Some((hand, seat)) = table.get_hand_state().zip(table.state().find_seat(self.id()))
        else {
            return false;
        };
        hand.public.record.find_player_index(self.id()).is_some()
            && !self.signer.matches_party(hand, seat)
            && !self.safeguards.is_forfeited(table.get_position().page)
    }
}
