//! A host, seats and cashiers on an in-memory network that can drop messages.

mod results;
mod scheduler;

use std::collections::{BTreeMap, VecDeque};

use cutcard_protocol::funding::*;
use cutcard_protocol::ledger::Page;
use cutcard_protocol::messages::{Countdown, Role, ToClient, ToHost, Update};
use cutcard_protocol::*;
use k256::ecdsa::SigningKey;
use rand::SeedableRng;
use rand::rngs::StdRng;

pub const SILENCE_TIMEOUT: Millis = 200_000;
pub const CLOSING_WINDOW: Millis = 60_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Node {
    Host,
    Seat(usize),
    Cashier(usize),
}

pub struct Client {
    pub identity: Identity,
    pub seat: Seat,
    /// Whether the player answers turns. Otherwise the turn waits in `turn`.
    pub plays_automatically: bool,
    pub turn: Option<Turn>,
    pub outputs: Vec<Output>,
}

pub struct CashierNode {
    pub identity: Identity,
    pub cashier: Cashier,
    pub snapshot: Option<Vec<u8>>,
    /// The error of its wall clock.
    pub clock_offset: i64,
    pages: Vec<ClosedPage>,
    /// Every entry that it has signed.
    pub signed: Vec<Entry>,
    pub paid: BTreeMap<Id, u64>,
    pub warnings: Vec<CashierWarning>,
    pub reconnect_reasons: Vec<ReconnectReason>,
}

impl CashierNode {
    fn read_clock(&self, now: Millis) -> Millis {
        now.strict_add_signed(self.clock_offset)
    }
}

type Filter = Box<dyn Fn(Node, Node, &[u8]) -> bool>;

pub struct TestNetwork {
    pub config: VerifiedTableConfig,
    pub host: Identity,
    pub dealer: Dealer,
    pub clients: Vec<Client>,
    pub cashiers: Vec<CashierNode>,
    pub pages: Vec<Page>,
    pub open_page: Page,
    pub now: Millis,
    /// How far the host's clock is ahead of `now`.
    host_offset: Millis,
    pub stopped_nodes: Vec<Node>,
    /// Which messages are lost, by sender and receiver.
    pub drop_filter: Filter,
    queue: VecDeque<(Node, Node, Vec<u8>)>,
    rng: StdRng,
}

pub fn create_evm_key(cashier: usize) -> SigningKey {
    SigningKey::from_slice(&[cashier as u8 + 1; 32]).unwrap()
}

pub fn sign_evm_checkpoint(
    key: &SigningKey,
    config: &VerifiedTableConfig,
    checkpoint: &Checkpoint,
) -> EvmSignature {
    let (signature, recovery) =
        key.sign_prehash_recoverable(&checkpoint.compute_evm_digest(config).unwrap());
    EvmSignature(
        [&signature.to_bytes()[..], &[27 + recovery.to_byte()]].concat().try_into().unwrap(),
    )
}

fn start_cashier(
    identity: &Identity,
    config: &VerifiedTableConfig,
    snapshot: Option<&[u8]>,
    now: Millis,
) -> Cashier {
    let key = create_evm_key(config.find_cashier_index(identity.id()).unwrap());
    let signer_config = config.clone();
    let evm = config.get_escrow().map(|_| {
        Box::new(move |checkpoint: &Checkpoint| {
            sign_evm_checkpoint(&key, &signer_config, checkpoint)
        }) as EvmSigner
    });
    Cashier::new(identity.clone(), config.clone(), evm, snapshot, now).unwrap()
}

/// Returns the entry in an encoded [`ToHost`] message, if any.
pub fn decode_entry(message: &[u8]) -> Option<Entry> {
    if let Ok(ToHost::Entry(entry)) = decode(message) { Some(entry) } else { None }
}

impl TestNetwork {
    /// A play-chip table with 2 of 3 cashiers, at which `player_count` players have requested a
    /// seat.
    pub fn with_seated_players(player_count: usize) -> Self {
        let mut network = Self::new(Form::default(), player_count, None);
        (0..player_count).for_each(|client| network.seat_client(client));
        network
    }

    pub fn new(form: Form, client_count: usize, escrow: Option<EscrowSettings>) -> Self {
        Self::with_quorum(form, client_count, escrow, 2)
    }

    pub fn with_quorum(
        form: Form,
        client_count: usize,
        escrow: Option<EscrowSettings>,
        quorum: u8,
    ) -> Self {
        let mut rng = StdRng::seed_from_u64(9);
        let now = 1_000_000;
        let mut identities =
            |count| (0..count).map(|_| Identity::generate_random(&mut rng)).collect::<Vec<_>>();
        let host = identities(1).remove(0);
        let players = identities(client_count);
        let cashiers = identities(3);
        let build_member = |(index, identity): (usize, &Identity)| CashierMember {
            id: identity.id(),
            url: format!("http://cashier{index}.example"),
            address: escrow
                .as_ref()
                .map(|_| Address::from_public_key(create_evm_key(index).verifying_key())),
        };
        let members = cashiers.iter().enumerate().map(build_member).collect();
        let cashier_settings =
            Cashiers { members, quorum, silence: SILENCE_TIMEOUT, window: CLOSING_WINDOW, escrow };
        let settings = GameSettings {
            cashiers: Some(Box::new(cashier_settings)),
            ..Form { pause: Some(0), ..form }.terms().unwrap()
        };
        let config = CreateTableRequest::new(&players[0], host.id(), settings, &mut rng)
            .sign_as_host(&host)
            .unwrap();
        let create_client = |identity: Identity| {
            let seat = Seat::new(identity.clone(), config.id(), Role::Player);
            Client { identity, seat, plays_automatically: true, turn: None, outputs: Vec::new() }
        };
        let create_cashier = |identity: Identity| CashierNode {
            cashier: start_cashier(&identity, &config, None, now),
            identity,
            snapshot: None,
            clock_offset: 0,
            pages: Vec::new(),
            signed: Vec::new(),
            paid: BTreeMap::new(),
            warnings: Vec::new(),
            reconnect_reasons: Vec::new(),
        };
        let dealer = Dealer::new(host.clone(), config.clone(), now);
        let mut network = Self {
            clients: players.into_iter().map(create_client).collect(),
            cashiers: cashiers.into_iter().map(create_cashier).collect(),
            open_page: dealer.get_published_page().0.page,
            pages: Vec::new(),
            host_offset: 0,
            stopped_nodes: Vec::new(),
            drop_filter: Box::new(|_, _, _| false),
            queue: VecDeque::new(),
            config,
            host,
            dealer,
            now,
            rng,
        };
        for client in 0..client_count {
            network.dealer.set_connected(network.get_client_id(client), true, now);
            network.sync_from_host(Node::Seat(client), 0);
        }
        (0..3).for_each(|cashier| network.connect_cashier(cashier));
        network.run_until_idle();
        network
    }

    pub fn get_client_id(&self, client: usize) -> Id {
        self.clients[client].identity.id()
    }

    pub fn get_table(&self) -> &Table {
        self.dealer.table()
    }

    pub fn seat_client(&mut self, client: usize) {
        let name = format!("P{client}").parse().unwrap();
        self.clients[client].seat.submit_request(Request::Sit(SeatRequest {
            name,
            kind: Kind::Bot,
            seat: None,
            buy_in: None,
        }));
    }

    pub fn send_message(&mut self, from: Node, to: Node, message: Vec<u8>) {
        self.queue.push_back((from, to, message));
    }

    fn sync_from_host(&mut self, to: Node, from_page: usize) {
        let initial_states =
            self.pages.iter().chain([&self.open_page]).skip(1).map(|page| &page.initial_state);
        let closed = self.pages.iter().zip(initial_states).skip(from_page).map(|(page, next)| {
            ToClient::Update(Box::new(Update::from_closed_page(
                &self.host,
                self.config.id(),
                page.clone(),
                next,
            )))
        });
        let hello = [ToClient::build_hello(&self.config, Hash::default())].into_iter();
        let messages: Vec<_> = hello
            .chain(closed)
            .chain(self.dealer.build_sync_messages(self.now + self.host_offset))
            .collect();
        messages.iter().for_each(|message| self.send_message(Node::Host, to, encode(message)));
    }

    fn sync_from_cashier(&mut self, recipient: Node, id: Id, cashier: usize) {
        let cashier_node = &mut self.cashiers[cashier];
        cashier_node.cashier.set_connected(id, true, cashier_node.read_clock(self.now));
        let messages: Vec<_> = cashier_node
            .pages
            .iter()
            .cloned()
            .map(Mail::from)
            .chain(cashier_node.cashier.build_sync_messages(id))
            .collect();
        messages
            .iter()
            .for_each(|mail| self.send_message(Node::Cashier(cashier), recipient, encode(mail)));
    }

    fn connect_cashier(&mut self, cashier: usize) {
        self.sync_from_host(Node::Cashier(cashier), self.cashiers[cashier].pages.len());
        (0..self.clients.len()).for_each(|client| {
            self.sync_from_cashier(Node::Seat(client), self.get_client_id(client), cashier)
        });
        for peer in (0..3).filter(|&peer| peer != cashier) {
            self.sync_from_cashier(Node::Cashier(peer), self.cashiers[peer].identity.id(), cashier);
            self.sync_from_cashier(
                Node::Cashier(cashier),
                self.cashiers[cashier].identity.id(),
                peer,
            );
        }
    }

    /// Restarts `cashier` from its last snapshot.
    pub fn restart_cashier(&mut self, cashier: usize) {
        self.stopped_nodes.retain(|&node| node != Node::Cashier(cashier));
        let cashier_node = &mut self.cashiers[cashier];
        cashier_node.cashier = start_cashier(
            &cashier_node.identity,
            &self.config,
            cashier_node.snapshot.as_deref(),
            cashier_node.read_clock(self.now),
        );
        (0..self.clients.len())
            .for_each(|client| self.clients[client].seat.cashier_disconnected(cashier));
        self.connect_cashier(cashier);
    }

    /// Runs the host's clock for `duration` while no real time passes, or until it writes an entry.
    pub fn fast_forward_host(&mut self, duration: Millis) {
        let end = self.host_offset + duration;
        let position = self.get_table().get_position();
        while self.host_offset < end && self.get_table().get_position() == position {
            self.host_offset += 1_000;
            self.poll_node(Node::Host);
        }
    }

    pub fn kill_host(&mut self) {
        self.stopped_nodes.push(Node::Host);
        self.cashiers.iter_mut().for_each(|cashier_node| {
            cashier_node.cashier.handle_host_disconnect(cashier_node.read_clock(self.now))
        });
        self.clients.iter_mut().for_each(|client| client.seat.handle_disconnect());
    }

    /// Plays until a bet is due after `hands` finished hands, and disables autoplay. Returns the
    /// index of the client that owes it.
    pub fn stop_at_bet(&mut self, hands: u64) -> usize {
        self.wait_until(|network| network.get_table().state().hands == hands);
        self.clients.iter_mut().for_each(|client| client.plays_automatically = false);
        self.wait_until(|network| network.get_table().get_step() == Step::Bet);
        self.run_until_idle();
        self.clients.iter().position(|client| client.turn.is_some()).unwrap()
    }

    pub fn enable_autoplay(&mut self) {
        self.clients.iter_mut().for_each(|client| client.plays_automatically = true);
    }

    pub fn iter_entries(&self) -> impl Iterator<Item = &Entry> {
        self.pages.iter().chain([&self.open_page]).flat_map(|page| &page.entries)
    }

    pub fn has_any_close_vote(&self) -> bool {
        self.cashiers.iter().flat_map(|node| &node.signed).any(is_close_vote)
    }

    pub fn count_timeouts(&self) -> usize {
        self.iter_entries()
            .filter(|entry| {
                matches!(entry.body, Body::HostAction { action: HostAction::Timeout { .. }, .. })
            })
            .count()
    }

    pub fn sign_attestation(&self, cashier: usize, attestation: Attestation) -> Entry {
        let body = Body::Attest { page: self.get_table().get_position().page, attestation };
        Entry::sign(&self.cashiers[cashier].identity, self.config.id(), body)
    }

    pub fn sign_host_action(&self, table: &Table, action: HostAction) -> Entry {
        Entry::sign(
            &self.host,
            self.config.id(),
            Body::HostAction { log_hash: table.log_hash(), action },
        )
    }

    /// Returns page `page_index` with its close changed by `mutate`, and the update in which a
    /// malicious host would send it. The signed log hash is valid if the close is.
    pub fn forge_page_close(
        &self,
        page_index: usize,
        mutate: impl Fn(&mut Millis, &mut Vec<u64>),
    ) -> (Page, Vec<u8>) {
        let mut page = self.pages[page_index].clone();
        let Body::HostAction { action: HostAction::Close { mut time, mut stacks }, .. } =
            page.entries.pop().unwrap().body
        else {
            panic!("a page ends with its close")
        };
        let mut table = Table::open(self.config.clone(), page.initial_state.clone()).unwrap();
        table.apply_all(&page.entries).unwrap();
        mutate(&mut time, &mut stacks);
        page.entries.push(self.sign_host_action(&table, HostAction::Close { time, stacks }));
        let _ = table.apply(page.entries.last().unwrap());
        let update =
            Update::from_closed_page(&self.host, self.config.id(), page.clone(), table.state());
        (
            page,
            encode(&ToClient::Update(Box::new(Update {
                countdown: Countdown::default(),
                ..update
            }))),
        )
    }
}

/// Applies `entry` to a copy of `table`, and returns why it is rejected.
#[track_caller]
pub fn expect_rejection(table: &Table, entry: &Entry) -> ViolationKind {
    *table.clone().apply(entry).expect_err("the table accepted the entry").kind
}

pub fn is_close_vote(entry: &Entry) -> bool {
    matches!(entry.body, Body::Attest { attestation: Attestation::Silence, .. })
}
