//! The messages between a cashier and its clients. Each is one binary WebSocket frame, in Borsh.

use borsh::{BorshDeserialize, BorshSerialize};

use crate::entry::Entry;
use crate::ledger::{Page, SignedLogHash};
use crate::messages::Update;
use crate::primitives::{Hash, Id, Identity, Signature, UpdateViolation, Violation, require};
use crate::state::{Certificate, Event};
use crate::table::{LogPosition, Table};

/// A message on a cashier's socket. The receiver verifies its content and does not trust the
/// sender.
#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
pub enum Mail {
    /// The cashier's first message.
    Hello {
        /// Fresh random bytes for the login.
        nonce: Hash,
    },
    /// The response to [`Mail::Hello`].
    Login {
        /// The client's public key.
        id: Id,
        /// The page to send the log from.
        page: u64,
        /// The client's signature on the cashier's identity, the table id and the nonce.
        signature: Signature,
    },
    /// New log entries, signed by the host.
    Update(Box<Update>),
    /// A closed page from a stored copy. It needs no signed log hash, since the host's close entry
    /// signs the whole page.
    Page(Box<Page>),
    /// The cashier has sent its entire log.
    CaughtUp,
    /// From a player, an entry that it has also sent to the host. From a cashier, an attestation.
    Entry(Box<Entry>),
    /// A signed log hash that the receiver may not have seen, for fork detection.
    SignedLogHash(SignedLogHash),
    /// The cashiers have closed the table.
    Settled(Box<Certificate>),
}

impl Mail {
    /// Builds the login for `nonce`. The signature covers `cashier`, which therefore cannot replay
    /// it to the host or to another cashier.
    pub fn build_login(
        identity: &Identity,
        table: Hash,
        cashier: Id,
        nonce: Hash,
        page: u64,
    ) -> Self {
        Self::Login {
            id: identity.id(),
            page,
            signature: identity.sign(Self::compute_login_digest(table, cashier, nonce)),
        }
    }

    /// Returns the client's identity and start page, if this is a valid login for `nonce`.
    pub fn as_login(&self, table: Hash, cashier: Id, nonce: Hash) -> Option<(Id, u64)> {
        let Self::Login { id, page, signature } = self else { return None };
        id.has_signed(Self::compute_login_digest(table, cashier, nonce), signature)
            .then_some((*id, *page))
    }

    fn compute_login_digest(table: Hash, cashier: Id, nonce: Hash) -> Hash {
        Hash::with_domain("cutcard/cashier-login", &(cashier, table, nonce))
    }
}

/// The result of applying host-signed entries from an untrusted source.
pub(crate) struct LogExtension<'a> {
    pub table: Table,
    pub events: Vec<Event>,
    pub new_entries: &'a [Entry],
}

/// Applies the part of `entries` beyond the end of `table`. `entries` start at `from`, and must end
/// at the signed log hash of `update` or, without `update`, with the page's close entry. Returns
/// `None` if they do not extend `table`.
pub(crate) fn apply_signed_entries<'a>(
    table: &Table,
    from: LogPosition,
    entries: &'a [Entry],
    update: Option<&Update>,
) -> Result<Option<LogExtension<'a>>, Violation> {
    let tip = table.get_position();
    let known_count = tip.entries.checked_sub(from.entries).filter(|_| from.page == tip.page);
    let Some(new_entries @ [leading @ .., last]) =
        known_count.and_then(|known_count| entries.get(known_count as usize..))
    else {
        return Ok(None);
    };
    require!(!leading.iter().any(Entry::closes_page), UpdateViolation::EntriesAfterClose);
    require!(update.is_some() || last.closes_page(), UpdateViolation::UnsignedEntries);
    require!(
        update.is_none_or(|update| update.signed_log_hash.is_signed(table.config())),
        UpdateViolation::InvalidLogHashSignature
    );
    let mut table = table.clone();
    let events = table.apply_all(new_entries)?;
    if let Some(Update { signed_log_hash, trailer, .. }) = update {
        let state = table.state();
        let is_trailer_current = trailer
            .is_some_and(|trailer| (trailer.pages, trailer.head) == (state.page, state.head));
        require!(
            (signed_log_hash.position, signed_log_hash.log_hash)
                == (table.get_position(), table.log_hash()),
            UpdateViolation::LogHashMismatch
        );
        require!(
            !last.closes_page()
                || (is_trailer_current
                    && trailer.is_some_and(|trailer| trailer.is_signed(table.config()))),
            UpdateViolation::InvalidTrailer
        );
    }
    Ok(Some(LogExtension { table, events, new_entries }))
}
