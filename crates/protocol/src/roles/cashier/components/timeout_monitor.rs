//! A cashier's turn timer, the entries that it forwards to the host, and the host's delays.

use std::collections::{BTreeMap, BTreeSet};

use super::host_link::HOST_TOLERANCE;
use crate::config::VerifiedTableConfig;
use crate::entry::{Body, Entry, Request, StepResponse};
use crate::hand::Step;
use crate::ledger::SignedLogHash;
use crate::messages::Countdown;
use crate::primitives::{HOST, Hash, Id, Millis};
use crate::roles::timer::{Clock, has_connected_seat};
use crate::table::{LogPosition, Table};

/// How long a response may take to reach the log directly. Most do, and so are verified only once.
const FORWARD_DELAY: Millis = 500;

/// The sender of a part of the log.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Source {
    Host,
    Peer(usize),
    Seat(Id),
    /// Anyone, in a dispute request.
    PlayerCopy,
}

/// The result of [`TimeoutMonitor::poll_forwarding`].
#[derive(Default)]
pub(crate) struct Forwarding {
    /// The entries to send to the host.
    pub entries: Vec<Entry>,
    /// Whether a valid response to the open step is missing from the log.
    pub has_response: bool,
}

/// A response, or a request to leave or sit in, that its author has also sent to the host.
struct ForwardedEntry {
    entry: Entry,
    /// When it is to be verified and forwarded.
    forward_at: Millis,
    /// The log hash at which it was last found valid.
    valid_at: Option<Hash>,
    first_forwarded_at: Option<Millis>,
    /// Whether it has been sent on the current host connection.
    is_sent: bool,
}

pub(crate) struct TimeoutMonitor {
    clock: Clock,
    connected: BTreeSet<Id>,
    /// At most one response and one request for each seat. The flag is true for the request.
    forwarded_entries: BTreeMap<(Id, bool), ForwardedEntry>,
    /// For how long each player's earlier requests to leave or sit in were ignored.
    ignored_durations: BTreeMap<Id, Millis>,
    /// The furthest log hash that each source has sent beyond the cashier's log. They may be
    /// forged.
    pending_log_hashes: BTreeMap<Source, SignedLogHash>,
    /// The hash of the step in which the table waits for the host, and when that wait began.
    host_turn: Option<(Hash, Millis)>,
}

/// Whether `entry` was signed for the current step, or the current page and counter, of `table`.
fn is_entry_current(table: &Table, entry: &Entry) -> bool {
    match entry.body {
        Body::Response { step_hash, .. } => {
            step_hash == table.step_hash() && table.find_awaited_party(entry.author).is_some()
        }
        Body::Request { page, counter, .. } => {
            (page, counter) == (table.get_position().page, table.next_counter(entry.author))
        }
        _ => false,
    }
}

/// Whether `entry` is a request that the host could gain by ignoring.
fn is_relayed_request(entry: &Entry) -> bool {
    matches!(entry.body, Body::Request { request: Request::Leave | Request::SitIn, .. })
}

impl TimeoutMonitor {
    pub fn new(table: &Table, ignored_durations: BTreeMap<Id, Millis>, now: Millis) -> Self {
        Self {
            clock: Clock::new(table, now),
            connected: BTreeSet::new(),
            forwarded_entries: BTreeMap::new(),
            ignored_durations,
            pending_log_hashes: BTreeMap::new(),
            host_turn: None,
        }
    }

    pub fn get_countdown(&self) -> Countdown {
        self.clock.get_countdown()
    }

    pub fn queue_entry(&mut self, entry: Entry, now: Millis) {
        let author = entry.author;
        let is_request = is_relayed_request(&entry);
        let key = (author, is_request);
        let is_new = self.forwarded_entries.get(&key).is_none_or(|pending| pending.entry != entry);
        if is_new && (is_request || matches!(entry.body, Body::Response { .. })) {
            // At a fast table, a request that waited would miss every page.
            let forward_at = if is_request { now } else { now + FORWARD_DELAY };
            let replaced = self.forwarded_entries.insert(
                key,
                ForwardedEntry {
                    entry,
                    forward_at,
                    valid_at: None,
                    first_forwarded_at: None,
                    is_sent: false,
                },
            );
            // A player who receives the page's close first signs the request again before it
            // expires here.
            if let Some(since) =
                replaced.and_then(|pending| pending.first_forwarded_at).filter(|_| is_request)
            {
                *self.ignored_durations.entry(author).or_default() += now.saturating_sub(since);
            }
        }
    }

    /// Returns how long the valid requests of `player` have been pending since the host last logged
    /// one.
    pub fn get_ignored_duration(&self, player: Id, now: Millis) -> Millis {
        let forwarded_at = self
            .forwarded_entries
            .get(&(player, true))
            .and_then(|pending| pending.first_forwarded_at);
        let current_duration = forwarded_at.map_or(0, |since| now.saturating_sub(since));
        current_duration + self.ignored_durations.get(&player).copied().unwrap_or(0)
    }

    /// Makes every forwarded entry be sent again, on a new host connection.
    pub fn reset_forwarding(&mut self) {
        for pending in self.forwarded_entries.values_mut() {
            pending.is_sent = false;
        }
    }

    /// Drops the entries that `new_entries` contain or invalidate. An entry for a future step
    /// stays.
    pub fn remove_logged_entries(&mut self, table: &Table, new_entries: &[Entry], now: Millis) {
        let is_obsolete = |&(id, _): &(Id, bool), pending: &mut ForwardedEntry| {
            let is_invalid = table.state().find_seat(id).is_none()
                || (pending.first_forwarded_at.is_some()
                    && !is_entry_current(table, &pending.entry));
            is_invalid || new_entries.iter().any(|entry| entry.signature == pending.entry.signature)
        };
        for ((id, is_request), pending) in self.forwarded_entries.extract_if(.., is_obsolete) {
            if let Some(since) = pending.first_forwarded_at.filter(|_| is_request) {
                *self.ignored_durations.entry(id).or_default() += now.saturating_sub(since);
            }
        }
        // An honest player whose request is pending signs no other request and no key. Without this
        // reset, a player could invalidate their own requests and accumulate enough time to void a
        // hand.
        let ends_wait = |body: &Body| {
            matches!(
                body,
                Body::Request { .. } | Body::Response { response: StepResponse::Key(_), .. }
            )
        };
        let has_ended_wait =
            |id: Id| new_entries.iter().any(|entry| entry.author == id && ends_wait(&entry.body));
        self.ignored_durations
            .retain(|&id, _| table.state().find_seat(id).is_some() && !has_ended_wait(id));
    }

    pub fn record_pending_log_hash(&mut self, source: Source, signed_log_hash: SignedLogHash) {
        if self
            .pending_log_hashes
            .get(&source)
            .is_none_or(|pending| pending.position <= signed_log_hash.position)
        {
            self.pending_log_hashes.insert(source, signed_log_hash);
        }
    }

    /// Removes and returns the pending log hashes at or before `tip`.
    pub fn take_reached_log_hashes(&mut self, tip: LogPosition) -> Vec<SignedLogHash> {
        self.pending_log_hashes
            .extract_if(.., |_, signed_log_hash| signed_log_hash.position <= tip)
            .map(|(_, signed_log_hash)| signed_log_hash)
            .collect()
    }

    pub fn next_wakeup(&self, now: Millis) -> Option<Millis> {
        self.forwarded_entries
            .values()
            .map(|pending| pending.forward_at)
            .chain(self.clock.get_deadline())
            .filter(|&wakeup_at| wakeup_at > now)
            .min()
    }

    pub fn set_connected(&mut self, id: Id, is_connected: bool) {
        if is_connected {
            self.connected.insert(id);
        } else {
            self.connected.remove(&id);
        }
    }

    /// Advances the timers to `now`. `is_certified` is whether the last closed page has its quorum
    /// checkpoint.
    pub fn advance_to(&mut self, table: &Table, is_certified: bool, now: Millis) {
        self.clock.advance_to(table, has_connected_seat(table, &self.connected), now);
        let waits_for_host = match table.get_step() {
            // The host cannot close a page before the cashiers have certified the previous one.
            Step::Lobby => {
                is_certified && (table.count_non_routine_entries() > 0 || table.needs_pages())
            }
            Step::OptionalShow | Step::Done => true,
            _ => table.get_awaited_parties().contains(HOST) || self.is_past_deadline(now),
        };
        let current_turn = self.host_turn.filter(|&(step_hash, _)| step_hash == table.step_hash());
        self.host_turn = waits_for_host.then(|| current_turn.unwrap_or((table.step_hash(), now)));
    }

    /// Verifies the queued entries that are due, drops the invalid ones, and returns those to send.
    pub fn poll_forwarding(
        &mut self,
        table: &Table,
        is_host_connected: bool,
        now: Millis,
    ) -> Forwarding {
        let is_past_deadline = self.is_past_deadline(now);
        let mut forwarding = Forwarding::default();
        self.forwarded_entries.retain(|&(_, is_request), pending| {
            let is_due = is_past_deadline || pending.forward_at <= now;
            if !is_entry_current(table, &pending.entry) || !is_due {
                return true;
            }
            // Another seat's entry can invalidate it, so it is verified again whenever the log has
            // grown.
            if pending.valid_at != Some(table.log_hash())
                && table.clone().apply(&pending.entry).is_err()
            {
                return false;
            }
            pending.valid_at = Some(table.log_hash());
            pending.first_forwarded_at.get_or_insert(now);
            forwarding.has_response |= !is_request;
            if is_host_connected && !std::mem::replace(&mut pending.is_sent, true) {
                forwarding.entries.push(pending.entry.clone());
            }
            true
        });
        forwarding
    }

    /// Drops the pending log hashes that the host has not signed. Returns whether any remains.
    pub fn verify_pending_log_hashes(&mut self, config: &VerifiedTableConfig) -> bool {
        self.pending_log_hashes.retain(|_, signed_log_hash| signed_log_hash.is_signed(config));
        !self.pending_log_hashes.is_empty()
    }

    /// Returns the longest time for which the host has owed an entry beyond its tolerance, or has
    /// ignored a forwarded entry.
    pub fn get_stall_duration(&self, config: &VerifiedTableConfig, now: Millis) -> Option<Millis> {
        let tolerance = config.settings.timeouts.pause + HOST_TOLERANCE;
        let overdue_duration =
            self.host_turn.and_then(|(_, since)| now.checked_sub(since + tolerance));
        let ignored_durations =
            self.forwarded_entries.iter().filter_map(|(&(id, is_request), pending)| {
                let earlier_duration =
                    self.ignored_durations.get(&id).filter(|_| is_request).copied().unwrap_or(0);
                Some(now.saturating_sub(pending.first_forwarded_at?) + earlier_duration)
            });
        ignored_durations.chain(overdue_duration).max()
    }

    /// Whether a forwarded request has expired unlogged, and its author is still waiting.
    pub fn has_ignored_requests(&self) -> bool {
        !self.ignored_durations.is_empty()
    }

    pub fn is_past_deadline(&self, now: Millis) -> bool {
        self.clock.get_deadline().is_some_and(|deadline| deadline <= now)
    }
}
