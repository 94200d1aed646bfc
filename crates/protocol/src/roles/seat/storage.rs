//! Writes a seat's state to its store, and restores a seat from the stored records.

use std::io;

use super::components::{SafeguardState, SeatRecord};
use super::host_messages::ConfigError;
use super::{Seat, StoredPage};
use crate::config::SignedTableConfig;
use crate::entry::Body;
use crate::messages::{Role, Update};
use crate::primitives::{Hash, Identity, decode};

/// A seat's stored records cannot be restored.
#[derive(Debug, thiserror::Error)]
#[error("the stored state of this seat is damaged: {0}")]
pub struct CorruptStoreError(RecordError);

#[derive(Debug, thiserror::Error)]
enum RecordError {
    #[error(transparent)]
    Undecodable(#[from] io::Error),
    #[error(transparent)]
    InvalidConfig(#[from] ConfigError),
    #[error("the first record of its page is invalid")]
    InvalidStart,
    #[error("a record's entries do not extend the log")]
    InvalidEntries,
}

impl Seat {
    /// Restores a playing seat from its stored `records`, which may be empty. It resumes the same
    /// hand with the same cards.
    ///
    /// Call [`Seat::check_rollback`] next.
    pub fn from_records(
        identity: Identity,
        table_id: Hash,
        records: &[Vec<u8>],
    ) -> Result<Self, CorruptStoreError> {
        let mut seat = Self::new(identity, table_id, Role::Player);
        for record in records {
            seat.restore_record(record).map_err(CorruptStoreError)?;
        }
        seat.persistence.mark_stored(seat.replica.as_ref(), seat.safeguards.state());
        seat.verify_pending();
        if let Some(replica) = &seat.replica {
            seat.timing.restore_step(replica.get_tip().step_hash);
        }
        if seat.safeguards.is_forfeited(seat.signer.response_count().page) {
            seat.signer.discard_secret();
        }
        Ok(seat)
    }

    fn restore_record(&mut self, bytes: &[u8]) -> Result<(), RecordError> {
        match decode(bytes)? {
            SeatRecord::LegacyStart(config, update) => {
                let safeguards =
                    update.initial_state.as_deref().map(SafeguardState::from_legacy_state);
                self.restore_page_start(*config, &update, safeguards.unwrap_or_default())?;
            }
            SeatRecord::Start(config, update, safeguards) => {
                self.restore_page_start(*config, &update, *safeguards)?
            }
            SeatRecord::Safeguards(safeguards) => self.safeguards.restore_state(*safeguards),
            SeatRecord::Log(update) => {
                self.apply_update(&update).map_err(|_| RecordError::InvalidEntries)?
            }
            SeatRecord::Secret(seed) => self.signer.restore_secret(self.identity.id(), &seed),
            SeatRecord::Signed(entry) => match &entry.body {
                Body::Request { request, .. } => self.requests.restore(request.clone(), *entry),
                _ => self.signer.record_response(*entry),
            },
        }
        Ok(())
    }

    fn restore_page_start(
        &mut self,
        config: SignedTableConfig,
        update: &Update,
        safeguards: SafeguardState,
    ) -> Result<(), RecordError> {
        self.verify_config(config)?;
        self.apply_update(update).map_err(|_| RecordError::InvalidStart)?;
        self.safeguards.restore_page_start(safeguards);
        self.signer.reset_response_count(update.from.page);
        Ok(())
    }

    /// Stores the entries that are not stored yet, with the newest signed log hash. `closed_page`
    /// is the page before them, if it has just closed.
    pub(super) fn store_log(&mut self, closed_page: Option<StoredPage>) {
        let Some(replica) = &self.replica else { return };
        if self.persistence.has_stored_all_entries(replica) {
            return;
        }
        if let Some(wall_clock) = self.timing.get_wall_clock() {
            self.safeguards.record_write(wall_clock);
        }
        if !self.persistence.has_stored_page() {
            self.signer.reset_response_count(replica.page().initial_state.page);
        }
        let store = self.persistence.write_log(replica, self.safeguards.state(), closed_page);
        self.outputs.push_store(store);
    }

    /// Stores the safeguard state if it has changed.
    pub(super) fn store_safeguards(&mut self) {
        if let Some(store) = self.persistence.write_safeguards(self.safeguards.state()) {
            self.outputs.push_store(store);
        }
    }
}
