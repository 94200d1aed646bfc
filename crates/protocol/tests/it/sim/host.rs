//! A simulated host process: a `Dealer`, a store that survives crashes, and connections.

use std::collections::BTreeSet;
use std::sync::Arc;

use cutcard_protocol::ledger::{self, OpenPage, Page};
use cutcard_protocol::messages::{ToClient, ToHost, Update};
use cutcard_protocol::{
    Commit, Dealer, Event, HandRecord, Hash, Id, Identity, Millis, Seed, SignedLogHash, Table,
    Trailer, VerifiedTableConfig, decode, encode,
};

use super::{Client, CrashPoint, SimulationContext};

pub struct Host {
    pub identity: Identity,
    config: VerifiedTableConfig,
    pub dealer: Dealer,
    /// The stored closed pages. With `open` and `seed`, they survive a restart.
    pub closed: Vec<Page>,
    pub open: Page,
    pub seed: Option<Seed>,
    /// The finished hands.
    pub hands: Vec<Arc<HandRecord>>,
    /// An independent table that verifies each page as it closes.
    auditor: Table,
    /// The authors whose entries the host drops, to simulate censorship.
    pub ignored_authors: BTreeSet<Id>,
}

impl Host {
    pub fn new(identity: Identity, config: VerifiedTableConfig, now: Millis) -> Self {
        let dealer = Dealer::new(identity.clone(), config.clone(), now);
        let open = dealer.get_published_page().0.page;
        let auditor = Table::new(config.clone());
        Self {
            identity,
            config,
            dealer,
            closed: Vec::new(),
            open,
            seed: None,
            hands: Vec::new(),
            auditor,
            ignored_authors: BTreeSet::new(),
        }
    }

    /// Handles the next [`ClientEvent`] from client `index`.
    pub(super) fn handle_client_event(
        &mut self,
        index: usize,
        clients: &mut [Client],
        context: &mut SimulationContext,
    ) {
        let client = &mut clients[index];
        let nonce = Hash([7; 32]);
        match client.pop_host_event() {
            ClientEvent::Opened => {
                client.enqueue_message(&ToClient::build_hello(&self.config, nonce), context)
            }
            ClientEvent::Closed => {
                self.dealer.set_connected(client.identity.id(), false, context.now)
            }
            ClientEvent::Message(bytes) => match decode(&bytes).unwrap() {
                ToHost::Login(login) => {
                    assert!(login.is_signed(&self.config, nonce));
                    for number in login.page.unwrap_or(u64::MAX)..self.closed.len() as u64 {
                        client.enqueue_message(
                            &ToClient::Update(Box::new(
                                self.build_closed_page_update(number as usize),
                            )),
                            context,
                        );
                    }
                    self.dealer.set_connected(login.id, true, context.now);
                    self.dealer
                        .build_sync_messages(context.now)
                        .iter()
                        .for_each(|message| client.enqueue_message(message, context));
                    client.subscribed = true;
                }
                ToHost::Entry(entry) if self.ignored_authors.contains(&entry.author) => {}
                ToHost::Entry(entry) => {
                    if let Err(rejection) = self.dealer.submit_entry(entry, context.now) {
                        client.enqueue_message(&rejection, context);
                    }
                }
                ToHost::Chat(chat) => broadcast_message(&ToClient::Chat(chat), clients, context),
            },
        }
        self.poll_dealer(clients, context);
    }

    fn build_closed_page_update(&self, number: usize) -> Update {
        let next_state = &self.closed.get(number + 1).unwrap_or(&self.open).initial_state;
        Update::from_closed_page(
            &self.identity,
            self.config.id(),
            self.closed[number].clone(),
            next_state,
        )
    }

    /// Persists and broadcasts the dealer's pending commits.
    pub(super) fn poll_dealer(&mut self, clients: &mut [Client], context: &mut SimulationContext) {
        while let Some(commit) =
            self.dealer.poll(context.now, &mut context.rng).expect("the dealer has its hand secret")
        {
            let crash = context.sample_crash();
            if crash != Some(CrashPoint::BeforeWriting) {
                self.persist_commit(&commit);
            }
            match crash {
                Some(_) => self.restart_process(clients, context),
                None => {
                    broadcast_message(&ToClient::Update(Box::new(commit.update)), clients, context)
                }
            }
        }
    }

    fn persist_commit(&mut self, commit: &Commit) {
        self.open.entries.extend_from_slice(&commit.update.entries);
        self.seed = commit.seed.clone().or(self.seed.take());
        if let Some(initial_state) = commit.next_state.clone() {
            let page =
                std::mem::replace(&mut self.open, Page { initial_state, entries: Vec::new() });
            for event in
                self.auditor.apply_all(&page.entries).expect("the host has stored a valid page")
            {
                if let Event::HandEnded(record) = event {
                    self.hands.push(record);
                }
            }
            self.closed.push(page);
            self.seed = None;
        }
    }

    pub(super) fn restart_process(
        &mut self,
        clients: &mut [Client],
        context: &mut SimulationContext,
    ) {
        let identity = self.identity.clone();
        let config = self.config.clone();
        self.dealer = Dealer::from_stored_page(
            identity,
            config,
            self.open.clone(),
            self.seed.clone(),
            context.now,
        )
        .unwrap();
        clients.iter_mut().for_each(|client| client.lose_connection(context));
    }

    /// Encodes the whole ledger, including the open page.
    pub fn encode_ledger(&self) -> Vec<u8> {
        let pages = self.closed.iter().flat_map(|page| ledger::encode_page_frame(&encode(page)));
        let (open, trailer) = self.dealer.get_published_page();
        [
            ledger::encode_start(self.config.as_signed(), 0),
            pages.collect(),
            ledger::encode_end(Some(&open), &trailer),
        ]
        .concat()
    }

    /// Signs an update that presents `page`, valid or not, as the open page.
    pub fn sign_page_update(&self, page: Page) -> Update {
        let table = self.config.id();
        let initial_state = page.initial_state.clone();
        let position = cutcard_protocol::LogPosition {
            page: initial_state.page,
            entries: page.entries.len() as u32,
        };
        Update {
            from: cutcard_protocol::LogPosition { entries: 0, ..position },
            signed_log_hash: SignedLogHash::new(
                &self.identity,
                table,
                position,
                *page.compute_hashes(table).last().unwrap(),
            ),
            trailer: Some(Trailer::new(&self.identity, table, &initial_state)),
            initial_state: Some(initial_state),
            entries: page.entries,
            countdown: Default::default(),
        }
    }

    /// Encodes a host-signed ledger that contains only `page`.
    pub fn encode_excerpt(&self, page: Page) -> Vec<u8> {
        let Update { signed_log_hash, trailer, .. } = self.sign_page_update(page.clone());
        ledger::encode_excerpt(
            self.config.as_signed(),
            OpenPage { page, signed_log_hash },
            &trailer.unwrap(),
        )
    }
}

/// A connection event that the host receives from a client.
pub(super) enum ClientEvent {
    Opened,
    Message(Vec<u8>),
    Closed,
}

fn broadcast_message(message: &ToClient, clients: &mut [Client], context: &mut SimulationContext) {
    for client in clients.iter_mut().filter(|client| client.subscribed) {
        client.enqueue_message(message, context);
        if context.sample_per_mille(context.faults.duplicate) {
            client.enqueue_message(message, context);
        }
    }
}
