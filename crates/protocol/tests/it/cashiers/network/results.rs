//! Reads the results of a run: the cashiers' dispute results, and the audit of the ledger.

use std::collections::BTreeMap;

use cutcard_protocol::funding::*;
use cutcard_protocol::ledger::{self, Page};
use cutcard_protocol::*;

use super::{CashierNode, Node, TestNetwork};

impl TestNetwork {
    /// Submits a dispute to every running cashier, and returns their immediate results.
    pub fn submit_dispute(
        &mut self,
        client: usize,
        reason: Reason,
        pages: &[Page],
    ) -> Vec<DisputeResult> {
        let pages = pages.iter().map(|page| Mail::Page(Box::new(page.clone()))).collect();
        let dispute =
            DisputeRequest::new(&self.clients[client].identity, self.config.id(), reason, pages);
        for index in (0..3).filter(|&index| !self.stopped_nodes.contains(&Node::Cashier(index))) {
            let now = self.cashiers[index].read_clock(self.now);
            self.cashiers[index].cashier.handle_dispute(dispute.clone(), now).unwrap();
        }
        self.list_dispute_results(client)
    }

    pub fn list_dispute_results(&self, client: usize) -> Vec<DisputeResult> {
        let live = self
            .cashiers
            .iter()
            .enumerate()
            .filter(|(index, _)| !self.stopped_nodes.contains(&Node::Cashier(*index)));
        let get_result = |(_, cashier_node): (usize, &CashierNode)| {
            let signed = cashier_node
                .cashier
                .get_dispute_result(self.get_client_id(client), cashier_node.read_clock(self.now));
            assert!(signed.is_from(
                cashier_node.identity.id(),
                self.config.id(),
                self.get_client_id(client)
            ));
            signed.finding
        };
        live.map(get_result).collect()
    }

    /// Audits the host's ledger, and checks that no cashier has signed two checkpoints for a page,
    /// or two closings.
    pub fn audit_ledger(&self) -> Vec<Event> {
        for cashier_node in &self.cashiers {
            let initial_states = cashier_node
                .pages
                .iter()
                .map(|closed_page| &closed_page.page.initial_state)
                .chain([cashier_node.cashier.table().state()]);
            let closing = |state: &std::sync::Arc<TableState>| Checkpoint {
                closing: true,
                ..state.build_checkpoint(&self.config)
            };
            let closings =
                initial_states.map(|state| closing(state).compute_digest()).collect::<Vec<_>>();
            let mut signed = BTreeMap::new();
            for entry in &cashier_node.signed {
                if let Body::Attest { page, attestation: Attestation::Checkpoint { digest, .. } } =
                    entry.body
                {
                    let slot = (!closings.contains(&digest)).then_some(page);
                    assert_eq!(
                        *signed.entry(slot).or_insert(digest),
                        digest,
                        "two checkpoints for {slot:?}"
                    );
                }
            }
        }
        let mut file = ledger::encode_start(self.config.as_signed(), 0);
        let mut events = Vec::new();
        self.pages.iter().for_each(|page| file.extend(ledger::encode_page_frame(&encode(page))));
        let (open_page, trailer) = self.dealer.get_published_page();
        file.extend(ledger::encode_end(
            Some(&open_page).filter(|open_page| !open_page.page.entries.is_empty()),
            &trailer,
        ));
        let report = audit::audit_ledger(&file[..], |page| events.extend(page.events)).unwrap();
        assert_eq!(report.verdict, Verdict::Valid, "{:?}", report.findings);
        events
    }
}
