//! Forged entries and pages for malicious hosts and seats.

use cutcard_protocol::ledger::Page;
use cutcard_protocol::{
    Body, Entry, HostAction, Identity, MisbehaviorEvidence, StepResponse, Table, decode, encode,
};

use super::{Simulation, build_sit_request, create_identity};

/// Flips one bit of the body of `entry`, `offset_from_end` bytes before its end, and signs the
/// result as `author`. Returns `None` if the body no longer decodes.
pub fn corrupt_entry(
    entry: &Entry,
    author: &Identity,
    table: cutcard_protocol::Hash,
    offset_from_end: usize,
) -> Option<Entry> {
    let mut bytes = encode(&entry.body);
    let byte_index = bytes.len().checked_sub(offset_from_end)?;
    bytes[byte_index] ^= 1;
    Some(Entry::sign(author, table, decode(&bytes).ok()?))
}

impl Simulation {
    /// Returns the table after the entries of `page`, which must be valid.
    pub fn replay_page(&self, page: &Page) -> Table {
        let mut table = Table::open(self.config.clone(), page.initial_state.clone()).unwrap();
        table.apply_all(&page.entries).unwrap();
        table
    }

    /// Returns the open page, truncated to `entries` entries.
    pub fn get_page_prefix(&self, entries: usize) -> Page {
        Page {
            initial_state: self.host.open.initial_state.clone(),
            entries: self.host.open.entries[..entries].to_vec(),
        }
    }

    /// Appends to `page` a `response` by `author` to its open step.
    pub fn with_response(&self, mut page: Page, author: &Identity, response: StepResponse) -> Page {
        let body = Body::Response { step_hash: self.replay_page(&page).step_hash(), response };
        page.entries.push(Entry::sign(author, self.config.id(), body));
        page
    }

    pub fn with_host_action(&self, mut page: Page, action: HostAction) -> Page {
        let body = Body::HostAction {
            log_hash: *page.compute_hashes(self.config.id()).last().unwrap(),
            action,
        };
        page.entries.push(Entry::sign(&self.host.identity, self.config.id(), body));
        page
    }

    /// Appends to `page` a request by an unseated identity, which changes the log hash.
    pub fn with_unseated_request(&self, mut page: Page) -> Page {
        let body = Body::Request {
            page: page.initial_state.page,
            counter: 0,
            request: build_sit_request(9, None),
        };
        page.entries.push(Entry::sign(&create_identity(9), self.config.id(), body));
        page
    }

    /// Sends the host-signed `page` to client `index`, and returns the client's evidence. Panics if
    /// the client signs a response.
    #[track_caller]
    pub fn send_forged_page(&mut self, index: usize, page: Page) -> Box<MisbehaviorEvidence> {
        let response_count = self.clients[index].responses.len();
        let reconnect_count = self.clients[index].reconnect_count;
        let forged_update = self.host.sign_page_update(page);
        self.clients[index].handle_update(forged_update.clone(), &mut self.context);
        if self.clients[index].reconnect_count > reconnect_count {
            // An earlier corrupted message closed the connection before this one was read.
            self.clients[index].handle_update(forged_update, &mut self.context);
        }
        if let Some(seat) = &mut self.clients[index].seat {
            // A seat without eager verification defers proofs, so force it to verify them.
            seat.handle_disconnect();
            self.clients[index].drain_outputs(&mut self.context);
        }
        assert_eq!(
            self.clients[index].responses.len(),
            response_count,
            "the client responded to a forged page"
        );
        self.clients[index].evidence.take().expect("the client reports misbehavior")
    }
}
