//! Delivers the network's messages, polls its nodes and advances its virtual clock.

use cutcard_protocol::funding::*;
use cutcard_protocol::ledger::Page;
use cutcard_protocol::messages::ToClient;
use cutcard_protocol::*;

use super::{Node, TestNetwork, decode_entry};

impl TestNetwork {
    fn deliver_message(&mut self, from: Node, to: Node, message: &[u8]) {
        let now = match to {
            Node::Host => self.now + self.host_offset,
            Node::Seat(_) => self.now,
            Node::Cashier(index) => self.cashiers[index].read_clock(self.now),
        };
        match (from, to) {
            _ if self.stopped_nodes.contains(&from)
                || self.stopped_nodes.contains(&to)
                || (self.drop_filter)(from, to, message) => {}
            (_, Node::Host) => {
                if let Some(Err(refusal)) =
                    decode_entry(message).map(|entry| self.dealer.submit_entry(entry, now))
                {
                    self.send_message(Node::Host, from, encode(&refusal));
                }
            }
            (Node::Cashier(index), Node::Seat(to)) => {
                self.clients[to].seat.receive_from_cashier(index, message, now)
            }
            (_, Node::Seat(to)) => self.clients[to].seat.handle_message(message, now),
            (Node::Host, Node::Cashier(to)) => {
                self.cashiers[to].cashier.handle_host_message(message, now)
            }
            (Node::Cashier(index), Node::Cashier(to)) => {
                self.cashiers[to].cashier.handle_peer_message(index, message, now)
            }
            (Node::Seat(index), Node::Cashier(to)) => {
                let id = self.get_client_id(index);
                self.cashiers[to].cashier.handle_client_message(id, decode(message).unwrap(), now);
            }
        }
    }

    fn list_other_nodes(&self, includes_seats: bool, excluded: Node) -> Vec<Node> {
        let seats = (0..self.clients.len()).filter(|_| includes_seats).map(Node::Seat);
        seats.chain((0..3).map(Node::Cashier)).filter(|&node| node != excluded).collect()
    }

    pub(super) fn poll_node(&mut self, node: Node) {
        match node {
            _ if self.stopped_nodes.contains(&node) => {}
            Node::Host => {
                while let Some(Commit { update, next_state, .. }) =
                    self.dealer.poll(self.now + self.host_offset, &mut self.rng).unwrap()
                {
                    self.open_page.entries.extend_from_slice(&update.entries);
                    if let Some(initial_state) = next_state {
                        self.pages.push(std::mem::replace(
                            &mut self.open_page,
                            Page { initial_state, entries: Vec::new() },
                        ));
                    }
                    let message = encode(&ToClient::Update(Box::new(update)));
                    self.list_other_nodes(true, node)
                        .into_iter()
                        .for_each(|to| self.send_message(node, to, message.clone()));
                }
            }
            Node::Seat(index) => loop {
                let client = &mut self.clients[index];
                if let Some(turn) = client.turn.take_if(|_| client.plays_automatically) {
                    let call = matches!(turn.prompt, Ask::Bet(_)).then_some(Decision::Call);
                    let _ = client.seat.submit_decision(
                        turn.id,
                        &call.unwrap_or(Decision::Show { slots: None }),
                        &mut self.rng,
                    );
                }
                match client.seat.poll(self.now, &mut self.rng) {
                    None => break,
                    Some(Output::Send(message)) => {
                        self.send_message(node, Node::Host, encode(&message))
                    }
                    Some(Output::Mail { cashier, mail }) => {
                        self.send_message(node, Node::Cashier(cashier), encode(&mail))
                    }
                    Some(Output::Decide(turn)) => client.turn = Some(*turn),
                    Some(Output::Store(_)) => {}
                    Some(output) => client.outputs.push(output),
                }
            },
            Node::Cashier(index) => {
                let now = self.cashiers[index].read_clock(self.now);
                while let Some(output) = self.cashiers[index].cashier.poll(now) {
                    self.handle_cashier_output(index, output);
                }
            }
        }
    }

    fn handle_cashier_output(&mut self, index: usize, output: CashierOutput) {
        let node = Node::Cashier(index);
        let to_seats = matches!(output, CashierOutput::Broadcast(_));
        let cashier_node = &mut self.cashiers[index];
        let is_own = |entry: &Entry| entry.author == cashier_node.identity.id();
        match output {
            CashierOutput::Persist { pages, snapshot } => {
                cashier_node.pages.extend(pages);
                cashier_node.snapshot = Some(snapshot);
            }
            CashierOutput::ToHost(message) => {
                cashier_node.signed.extend(decode_entry(&encode(&message)).filter(is_own));
                self.send_message(node, Node::Host, encode(&message));
            }
            CashierOutput::Broadcast(mail) | CashierOutput::BroadcastToPeers(mail) => {
                if let Mail::Entry(entry) = &mail {
                    cashier_node.signed.extend(Some(Entry::clone(entry)).filter(is_own));
                }
                self.list_other_nodes(to_seats, node)
                    .into_iter()
                    .for_each(|to| self.send_message(node, to, encode(&mail)));
            }
            CashierOutput::Pay(certificate) => {
                certificate.verify(&self.config).unwrap();
                for (id, _, due) in certificate.checkpoint.compute_totals() {
                    assert!(
                        cashier_node.paid.insert(id, due) <= Some(due),
                        "a payment was taken back"
                    );
                    cashier_node.cashier.record_payment(id, due);
                }
            }
            CashierOutput::Reconnect(reason) => cashier_node.reconnect_reasons.push(reason),
            CashierOutput::Warn(warning) => cashier_node.warnings.push(warning),
            CashierOutput::ToPeer(..) => {}
        }
    }

    /// Delivers one message, or polls every node if none is queued. Returns whether a message is
    /// queued.
    fn run_step(&mut self) -> bool {
        match self.queue.pop_front() {
            Some((from, to, message)) => {
                self.deliver_message(from, to, &message);
                self.poll_node(to);
            }
            None => self
                .list_other_nodes(true, Node::Host)
                .into_iter()
                .chain([Node::Host])
                .for_each(|node| self.poll_node(node)),
        }
        !self.queue.is_empty() || {
            self.list_other_nodes(true, Node::Host)
                .into_iter()
                .chain([Node::Host])
                .for_each(|node| self.poll_node(node));
            !self.queue.is_empty()
        }
    }

    /// Runs until nothing more happens without time passing.
    pub fn run_until_idle(&mut self) {
        while self.run_step() {}
    }

    fn run_until(&mut self, end: Millis, predicate: impl Fn(&Self) -> bool) -> bool {
        while !predicate(self) {
            if !self.run_step() && !predicate(self) {
                let cashier_wakeups = self.cashiers.iter().filter_map(|cashier_node| {
                    cashier_node
                        .cashier
                        .next_wakeup(cashier_node.read_clock(self.now))?
                        .checked_add_signed(-cashier_node.clock_offset)
                });
                let host =
                    self.dealer.next_wakeup().map(|wakeup| wakeup.saturating_sub(self.host_offset));
                let seats = self.clients.iter().filter_map(|client| client.seat.next_wakeup());
                let next = cashier_wakeups
                    .chain(seats)
                    .chain(host)
                    .filter(|&wakeup| wakeup > self.now)
                    .min();
                if self.now >= end {
                    return false;
                }
                self.now = next.unwrap_or(end).min(end);
            }
        }
        true
    }

    #[track_caller]
    pub fn wait_until(&mut self, predicate: impl Fn(&Self) -> bool) {
        let reached = self.run_until(self.now + 3_600_000, predicate);
        assert!(
            reached,
            "stuck at {:?} of {:?}",
            self.get_table().get_step(),
            self.get_table().get_position()
        );
    }

    pub fn advance_time(&mut self, duration: Millis) {
        self.run_until(self.now + duration, |_| false);
    }
}
