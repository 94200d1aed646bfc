//! The format of a seat's store: records for the open page, and a copy of each closed page.

use std::{fmt, io};

use borsh::{BorshDeserialize, BorshSerialize};
use cutcard_rules::Card;

use super::safeguards::SafeguardState;
use crate::config::SignedTableConfig;
use crate::entry::Entry;
use crate::ledger::{self, OpenPage, Page};
use crate::messages::Update;
use crate::primitives::{Seed, decode, encode};
use crate::roles::replica::Replica;

/// A change to a seat's store. It must be durable before any later
/// [`Output::Send`](crate::Output::Send) is sent.
#[derive(Clone)]
pub enum Store {
    /// Append this record. It may contain the hand secret.
    Append(Vec<u8>),
    /// In one transaction: persist `closed`, if any, and replace all records by `record`.
    StartPage {
        /// The page that has just closed.
        closed: Option<StoredPage>,
        /// The first record of the next page.
        record: Vec<u8>,
    },
}

impl Store {
    pub(crate) fn from_seed(seed: Seed) -> Self {
        Self::from_record(&SeatRecord::Secret(seed))
    }

    pub(crate) fn from_signed_entry(entry: &Entry) -> Self {
        Self::from_record(&SeatRecord::Signed(Box::new(entry.clone())))
    }

    fn from_record(record: &SeatRecord) -> Self {
        Self::Append(encode(record))
    }
}

/// Omits the contents, which may include the hand secret.
impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Store(..)")
    }
}

/// A verified page in a player's local copy of the ledger.
#[derive(Clone, Debug)]
pub struct StoredPage {
    /// The page's index in the ledger.
    pub number: u64,
    /// The page's encoding, for [`ledger::encode_page_frame`].
    pub bytes: Vec<u8>,
    /// The cards that the player was dealt face down, in order, for
    /// [`HandRecord::with_known_cards`](crate::HandRecord::with_known_cards).
    pub down_cards: Vec<Card>,
}

/// One record of the open page. The variant order is part of the store's format.
#[derive(BorshSerialize, BorshDeserialize)]
pub(crate) enum SeatRecord {
    /// What release 0.1.0 wrote instead of [`SeatRecord::Start`].
    LegacyStart(Box<SignedTableConfig>, Box<Update>),
    /// Entries that extend the page.
    Log(Box<Update>),
    /// The seed of the hand secret.
    Secret(Seed),
    /// An entry that the seat signed.
    Signed(Box<Entry>),
    /// The table configuration, the page so far, and the state carried over from the previous page.
    Start(Box<SignedTableConfig>, Box<Update>, Box<SafeguardState>),
    /// Replaces the previous safeguard state.
    Safeguards(Box<SafeguardState>),
}

/// Tracks what the store already contains, and produces the writes for the rest.
#[derive(Default)]
pub(crate) struct SeatPersistence {
    /// How many entries of the open page are stored, or `None` before its start record.
    stored_entry_count: Option<u32>,
    stored_safeguards: SafeguardState,
}

fn count_entries(replica: &Replica) -> u32 {
    replica.page().entries.len() as u32
}

impl SeatPersistence {
    /// Whether the start record of the open page is stored.
    pub fn has_stored_page(&self) -> bool {
        self.stored_entry_count.is_some()
    }

    pub fn has_stored_all_entries(&self, replica: &Replica) -> bool {
        self.stored_entry_count.is_some_and(|stored_count| stored_count >= count_entries(replica))
    }

    /// Records that `replica` and `safeguards` were read from the store.
    pub fn mark_stored(&mut self, replica: Option<&Replica>, safeguards: &SafeguardState) {
        self.stored_entry_count = replica.map(count_entries);
        self.stored_safeguards = safeguards.clone();
    }

    pub fn handle_page_close(&mut self) {
        self.stored_entry_count = None;
    }

    /// Returns the write for the unstored entries of `replica`. The first write of a page also
    /// includes `safeguards` and `closed_page`.
    pub fn write_log(
        &mut self,
        replica: &Replica,
        safeguards: &SafeguardState,
        closed_page: Option<StoredPage>,
    ) -> Store {
        let update = Box::new(replica.build_update(self.stored_entry_count));
        if self.stored_entry_count.replace(count_entries(replica)).is_some() {
            return Store::from_record(&SeatRecord::Log(update));
        }
        self.stored_safeguards = safeguards.clone();
        let config = Box::new(replica.table().config().as_signed().clone());
        let record = encode(&SeatRecord::Start(config, update, Box::new(safeguards.clone())));
        Store::StartPage { closed: closed_page, record }
    }

    /// Returns the write for `safeguards`, if they have changed. There is none before the page's
    /// start record, which will include them.
    pub fn write_safeguards(&mut self, safeguards: &SafeguardState) -> Option<Store> {
        if !self.has_stored_page() || *safeguards == self.stored_safeguards {
            return None;
        }
        self.stored_safeguards = safeguards.clone();
        Some(Store::from_record(&SeatRecord::Safeguards(Box::new(safeguards.clone()))))
    }
}

/// Returns the bytes that precede and follow the stored pages in a player's ledger file.
///
/// `records` are those of the open page, and `first_stored_page` is the index of the oldest stored
/// closed page.
pub fn encode_ledger_ends(
    records: &[Vec<u8>],
    first_stored_page: Option<u64>,
) -> io::Result<[Vec<u8>; 2]> {
    let mut records = records.iter().map(|record| decode::<SeatRecord>(record));
    let Some(
        SeatRecord::Start(config, first_update, _) | SeatRecord::LegacyStart(config, first_update),
    ) = records.next().transpose()?
    else {
        return Err(io::Error::other("no page is stored"));
    };
    let Update {
        initial_state: Some(initial_state),
        entries,
        signed_log_hash,
        trailer: Some(trailer),
        ..
    } = *first_update
    else {
        return Err(io::Error::other("the stored page has no initial state"));
    };
    let mut open_page = OpenPage { page: Page { initial_state, entries }, signed_log_hash };
    for record in records {
        if let SeatRecord::Log(update) = record? {
            open_page.page.entries.extend(update.entries);
            open_page.signed_log_hash = update.signed_log_hash;
        }
    }
    Ok([
        ledger::encode_start(
            &config,
            first_stored_page.unwrap_or(open_page.page.initial_state.page),
        ),
        ledger::encode_end(Some(&open_page), &trailer),
    ])
}
