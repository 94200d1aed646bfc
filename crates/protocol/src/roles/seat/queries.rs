//! Read-only queries that a client uses to display a seat.

use std::sync::Arc;

use super::Seat;
use crate::entry::Entry;
use crate::hand::{HandRecord, Step};
use crate::messages::Countdown;
use crate::primitives::{Millis, Parties};
use crate::state::{Certificate, Settlement};

impl Seat {
    /// Returns the cashiers' closing certificate, or else the open page's once a quorum has signed
    /// it. The page's last entries may be unverified, so call [`Certificate::verify`].
    pub fn certificate(&self) -> Option<Certificate> {
        let replica = self.replica.as_ref()?;
        self.get_closing_certificate()
            .cloned()
            .or_else(|| Certificate::in_page(replica.table().config(), replica.page()))
    }

    /// Returns the settlement as of the last finished hand, excluding chips that a correction added
    /// and that were never played.
    pub fn compute_settlement(&self) -> Option<Settlement> {
        let table = self.get_table()?;
        let mut settlement = table.state().compute_settlement(&table.config().settings);
        self.safeguards.correction_tracker().adjust_settlement(&mut settlement);
        Some(settlement)
    }

    /// Returns the step at the end of the log, whose proofs may be unverified, and the awaited
    /// seats.
    pub fn get_open_step(&self) -> Option<(Step, Parties)> {
        let tip = self.replica.as_ref()?.get_tip();
        Some((tip.step, tip.awaited.without_host()))
    }

    /// Returns the last countdown received, less the time elapsed until `now`.
    pub fn get_countdown(&self, now: Millis) -> Countdown {
        self.host.get_countdown(now)
    }

    /// Returns the current hand once it has cards, and until then the last one. It includes the
    /// player's own cards.
    pub fn get_visible_hand(&self) -> Option<Arc<HandRecord>> {
        self.hand_view.get_visible_hand(self.get_table()?.get_hand(), self.id())
    }

    /// Returns the entries of the open page whose proofs this seat has verified.
    pub fn get_verified_entries(&self) -> &[Entry] {
        let Some(replica) = &self.replica else { return &[] };
        &replica.page().entries[..replica.table().get_position().entries as usize]
    }
}
