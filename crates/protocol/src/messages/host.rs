//! The messages between a host and a client. Each is one binary WebSocket frame, in Borsh.

use std::sync::Arc;

use borsh::{BorshDeserialize, BorshSerialize};
use rand::CryptoRng;

use crate::config::{SignedTableConfig, VerifiedTableConfig};
use crate::entry::Entry;
use crate::ledger::{Page, SignedLogHash, Trailer};
use crate::primitives::{ChatText, Hash, Id, Identity, Millis, Signature, VERSION};
use crate::state::TableState;
use crate::table::LogPosition;

/// The maximum size of a message to a host. The largest entry, a shuffle, is under 9 kB.
pub const MAX_TO_HOST_BYTES: usize = 16 << 10;

/// The maximum size of a message to a client: one page plus 64 KiB for the other fields.
pub const MAX_TO_CLIENT_BYTES: usize = crate::ledger::MAX_FRAME_BYTES + (64 << 10);

/// A client's message.
#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
pub enum ToHost {
    /// The client's first message, in response to [`ToClient::Hello`].
    Login(Login),
    /// An entry for the log.
    Entry(Entry),
    /// A chat message.
    Chat(Chat),
}

/// A host's message.
#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
pub enum ToClient {
    /// The host's first message.
    Hello {
        /// The host's format version.
        version: u16,
        /// The table configuration, which must hash to the table id in the link.
        config: Box<SignedTableConfig>,
        /// Fresh random bytes for the login.
        nonce: Hash,
    },
    /// New log entries.
    Update(Box<Update>),
    /// The client has been sent all of the log so far, and may act.
    CaughtUp,
    /// The host rejected an entry from this client.
    Refused {
        /// The entry's signature.
        entry: Signature,
        /// Whether the entry only arrived after its step or page had closed.
        late: bool,
        /// The host's explanation, which is untrusted text.
        reason: String,
    },
    /// A chat message.
    Chat(Chat),
    /// The host is about to close the connection, and the client should not reconnect
    /// automatically.
    Disconnect {
        /// The host's explanation, which is untrusted text.
        reason: String,
    },
    /// The host is temporarily unavailable and is about to close the connection. Every entry that
    /// it has sent is persisted.
    Unavailable {
        /// The host's explanation, which is untrusted text.
        reason: String,
    },
}

impl ToClient {
    /// Builds the host's first message.
    pub fn build_hello(config: &VerifiedTableConfig, nonce: Hash) -> Self {
        Self::Hello { version: VERSION, config: Box::new(config.as_signed().clone()), nonce }
    }
}

/// The response to `GET /api/host`.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct HostInfo {
    /// The host's identity, which a [`CreateTableRequest`](crate::CreateTableRequest) must name.
    pub id: Id,
    /// The host's format version.
    pub version: u16,
    /// Whether anyone may open a table, and not only the operator.
    pub open: bool,
    /// The address that links should carry, if the host knows one that others can reach.
    pub public_url: Option<String>,
}

/// The purpose of a connection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub enum Role {
    /// Plays the identity's seat. A newer player connection replaces an older one.
    Player,
    /// Watches, chats and submits requests, while another connection may play the same identity.
    Observer,
}

/// A client's proof of its identity.
#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
pub struct Login {
    /// The client's public key.
    pub id: Id,
    /// The purpose of the connection.
    pub role: Role,
    /// The page to send the log from, or `None` for the open page.
    pub page: Option<u64>,
    /// The newest signed log hash that the client holds. It lets a host detect that its store is
    /// out of date before it signs a fork.
    pub signed_log_hash: Option<SignedLogHash>,
    /// The client's signature on the host's identity, the table id, the nonce and `role`.
    pub signature: Signature,
}

impl Login {
    /// Signs a login for the host's `nonce`.
    pub fn new(
        identity: &Identity,
        config: &VerifiedTableConfig,
        nonce: Hash,
        role: Role,
        page: Option<u64>,
    ) -> Self {
        Self {
            id: identity.id(),
            role,
            page,
            signed_log_hash: None,
            signature: identity.sign(Self::compute_digest(config, nonce, role)),
        }
    }

    fn compute_digest(config: &VerifiedTableConfig, nonce: Hash, role: Role) -> Hash {
        Hash::with_domain("cutcard/login", &(config.host, config.id(), nonce, role))
    }

    /// Whether the login is signed for `nonce` at the table `config`.
    pub fn is_signed(&self, config: &VerifiedTableConfig, nonce: Hash) -> bool {
        self.id.has_signed(Self::compute_digest(config, nonce, self.role), &self.signature)
    }
}

/// A signed chat message. It is not part of the ledger.
#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
pub struct Chat {
    /// The author's public key.
    pub author: Id,
    /// The author's current page, which prevents the replay of old messages.
    pub page: u64,
    /// A random value that distinguishes messages with equal text.
    pub nonce: u64,
    /// The message text.
    pub text: ChatText,
    /// The author's signature on the table id and the other fields.
    pub signature: Signature,
}

impl Chat {
    /// Signs `text` as `author`.
    pub fn new(
        author: &Identity,
        table: Hash,
        page: u64,
        text: ChatText,
        rng: &mut impl CryptoRng,
    ) -> Self {
        let mut chat = Self {
            author: author.id(),
            page,
            nonce: rng.next_u64(),
            text,
            signature: Signature([0; 64]),
        };
        chat.signature = author.sign(chat.compute_digest(table));
        chat
    }

    fn compute_digest(&self, table: Hash) -> Hash {
        Hash::with_domain("cutcard/chat", &(table, self.author, self.page, self.nonce, &self.text))
    }

    /// Whether `author` signed the message for `table`.
    pub fn is_signed(&self, table: Hash) -> bool {
        self.author.has_signed(self.compute_digest(table), &self.signature)
    }
}

/// The time remaining for the awaited seats. It is unsigned, so a client uses it only to adjust its
/// own timer.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, BorshSerialize, BorshDeserialize, serde::Serialize,
)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Countdown {
    /// Milliseconds until the turn time ends and the time bank starts.
    pub turn: Millis,
    /// Milliseconds until a connected client must have submitted its default decision.
    pub limit: Millis,
}

/// Consecutive entries of one page.
#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
pub struct Update {
    /// The log position of the first entry.
    pub from: LogPosition,
    /// The page's initial state, if the client is synchronizing. `entries` then start at index 0.
    pub initial_state: Option<Arc<TableState>>,
    /// The entries. Only the last may close the page.
    pub entries: Vec<Entry>,
    /// The host's signature on the log after them.
    pub signed_log_hash: SignedLogHash,
    /// The trailer for the pages before that of `signed_log_hash`. It is present if the update has
    /// an initial state or closes the page.
    pub trailer: Option<Trailer>,
    /// The time remaining in the open step.
    pub countdown: Countdown,
}

impl Update {
    /// Builds the update for a whole closed `page`. `next_state` is the initial state of the
    /// following page.
    pub fn from_closed_page(
        host: &Identity,
        table: Hash,
        page: Page,
        next_state: &TableState,
    ) -> Self {
        Self {
            from: LogPosition { page: page.initial_state.page, entries: 0 },
            initial_state: Some(page.initial_state),
            entries: page.entries,
            signed_log_hash: SignedLogHash::new(
                host,
                table,
                LogPosition { page: next_state.page, entries: 0 },
                next_state.compute_initial_hash(table),
            ),
            trailer: Some(Trailer::new(host, table, next_state)),
            countdown: Countdown::default(),
        }
    }
}
