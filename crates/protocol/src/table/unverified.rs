//! A table whose entries are applied before their proofs are verified.

use cutcard_deck::signature::Verifier;
use cutcard_deck::{Batch, Context, OwnPosts};

use super::{LogTip, Table};
use crate::entry::Entry;
use crate::hand::{HandState, ShuffleSource, Step};
use crate::primitives::{Hash, Id, Signature, Violation};
use crate::state::EventBuffer;

/// A table whose latest signatures and proofs are pending in a batch. Only
/// [`UnverifiedTable::verify`] converts it to a [`Table`].
pub(crate) struct UnverifiedTable {
    pub(super) table: Table,
    pub(super) batch: Batch,
    pub(super) events: EventBuffer,
}

impl UnverifiedTable {
    /// Applies `entry`, deferring its signature and proofs. Discard `self` after an error.
    pub fn push(&mut self, entry: &Entry) -> Result<(), Violation> {
        self.table.apply_unverified(entry, &mut self.batch, &mut self.events)
    }

    /// Returns the table and its events, if every signature and proof is valid.
    pub fn verify(self) -> Option<(Table, EventBuffer)> {
        self.batch.verify().ok().map(|()| (self.table, self.events))
    }

    /// Skips the verification of `own_posts` in later entries.
    pub fn trust_own_posts(&mut self, own_posts: &OwnPosts) {
        self.batch.trust_posts(own_posts);
    }

    /// Adds the host's `signature` on `hash` to the batch.
    pub fn add_host_signature(
        &mut self,
        hash: Hash,
        signature: &Signature,
    ) -> Result<(), Violation> {
        let host = self.table.config.host;
        let key =
            self.table.verifiers.get(&host).copied().map_or_else(|| Verifier::new(&host.0), Ok)?;
        Ok(self.batch.add_signature(&key, &hash.0, &signature.0)?)
    }

    /// Returns the unverified end of the log.
    pub fn get_tip(&self) -> LogTip {
        LogTip::from_table(&self.table)
    }
}

impl ShuffleSource for UnverifiedTable {
    fn find_pending_shuffle(&self, id: Id) -> Option<(&HandState, usize, Context)> {
        let hand_state =
            self.table.get_hand_state().filter(|hand_state| hand_state.step == Step::Shuffle)?;
        Some((
            hand_state,
            self.table.find_awaited_party(id)?,
            self.table.build_proof_context(id, self.table.step_hash),
        ))
    }
}
