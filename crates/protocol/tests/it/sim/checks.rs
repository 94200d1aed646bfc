//! The invariants of every simulated table, regardless of faults.

use std::collections::BTreeSet;

use cutcard_histories::phh;
use cutcard_protocol::audit::Report;
use cutcard_protocol::{HandRecord, Verdict, encode};
use cutcard_rules::{Action, Hand, Status};

use super::{Faults, Simulation};

pub fn audit_ledger(ledger: &[u8]) -> Report {
    cutcard_protocol::audit::audit_ledger(ledger, drop).unwrap()
}

/// Returns `record` with every player's hole cards filled in from their stores.
pub fn fill_in_hole_cards(sim: &Simulation, record: &HandRecord) -> HandRecord {
    record.players.iter().fold(record.clone(), |known, player| {
        let client = sim.clients.iter().find(|client| client.identity.id() == player.id).unwrap();
        let page = client
            .stored_pages
            .iter()
            .find(|page| page.number == record.page)
            .expect("each player has the page");
        known
            .with_known_cards(player.id, &page.down_cards)
            .expect("the players' cards fit one deck")
    })
}

impl Simulation {
    /// Synchronizes every client with the closed pages, and checks the invariants of those pages.
    pub fn check_invariants(&mut self) {
        self.context.faults = Faults::default();
        self.context.crash_at = None;
        let pages = self.host.closed.len() as u64;
        let hands = self.host.hands.clone();
        for index in 0..self.clients.len() {
            assert!(
                self.clients[index].evidence.is_none(),
                "{}",
                self.clients[index].evidence.as_ref().unwrap().violation
            );
            if self.clients[index].seat.is_none() {
                self.kill_client(index, Some(0));
            }
        }
        let has_all_pages = |seat: &cutcard_protocol::Seat| {
            seat.get_table().is_some_and(|table| table.get_position().page >= pages)
        };
        self.run_until(|sim| {
            sim.clients.iter().all(|client| client.seat.as_ref().is_some_and(has_all_pages))
        });
        for client in &self.clients {
            assert!(
                client.stored_pages.windows(2).all(|pair| pair[0].number + 1 == pair[1].number),
                "a copy has a gap"
            );
            assert!(
                client
                    .stored_pages
                    .iter()
                    .all(|page| page.bytes == encode(self.get_page(page.number))),
                "a copy differs"
            );
        }
        let settlement = self.get_state().compute_settlement(&self.config.settings);
        assert_eq!(
            settlement.balances.iter().map(|balance| balance.net).sum::<i64>(),
            0,
            "chips are not conserved"
        );
        for record in &hands {
            check_chips(&record.hand);
            let known = fill_in_hole_cards(self, record);
            check_cards(&known.hand);
            check_history(&known);
        }
    }

    /// Runs [`Simulation::check_invariants`], and audits the host's ledger.
    pub fn check_and_audit(&mut self) -> Report {
        self.check_invariants();
        let report = audit_ledger(&self.host.encode_ledger());
        assert_eq!(report.verdict, Verdict::Valid, "{:?}", report.findings);
        assert_eq!(report.hands, self.get_state().hands, "{:?}", report.findings);
        report
    }
}

/// Checks that chips are conserved, and that a timed-out player wins only a share of a pot that no
/// live hand can claim.
fn check_chips(hand: &Hand) {
    let outcome = hand.outcome().unwrap();
    assert_eq!(outcome.stacks.iter().sum::<u64>(), hand.setup().stacks.iter().sum::<u64>());
    let mut replayed = Hand::new(hand.setup().clone()).unwrap();
    let unclaimed = outcome
        .pots
        .iter()
        .filter(|pot| pot.contenders.iter().all(|&player| !hand.is_live(player)));
    for action in hand.actions() {
        if let Action::Forfeit { players } = action {
            for &player in
                players.iter().filter(|&&player| hand.get_status(player) == Status::Forfeited)
            {
                let shares = unclaimed
                    .clone()
                    .flat_map(|pot| &pot.awards)
                    .filter(|award| award.player == player);
                let shared: u64 = shares.map(|award| award.amount).sum();
                assert_eq!(
                    outcome.stacks[player],
                    replayed.get_stack(player) + shared,
                    "a leaver gains by leaving"
                );
            }
        }
        replayed.apply(action.clone()).unwrap();
    }
}

/// Checks that no card is ever duplicated among the live hands, the boards and the face-up cards of
/// folded hands.
fn check_cards(hand: &Hand) {
    let mut replayed = Hand::new(hand.setup().clone()).unwrap();
    for action in hand.actions() {
        replayed.apply(action.clone()).unwrap();
        let hand = &replayed;
        let held = (0..hand.player_count()).flat_map(|player| {
            let is_in_play =
                move |hole: &&cutcard_rules::HoleCard| hand.is_live(player) || hole.is_public();
            hand.get_hole_cards(player)
                .iter()
                .filter(is_in_play)
                .map(|hole| hole.card.expect("each player knows their cards"))
        });
        let shared = hand
            .second_board()
            .unwrap_or_default()
            .iter()
            .zip(hand.board())
            .take_while(|(a, b)| a == b);
        let second = hand.second_board().unwrap_or_default().iter().skip(shared.count());
        let cards: Vec<_> = held
            .chain(hand.board().iter().chain(second).copied())
            .map(|card| card.index())
            .collect();
        assert_eq!(cards.len(), BTreeSet::from_iter(&cards).len(), "a card is in play twice");
    }
}

/// Checks that the PHH export replays to the same stacks, even if folded cards were re-dealt.
fn check_history(record: &HandRecord) {
    let text = phh::format_hand(record);
    let replay =
        cutcard_histories::read_entries(text.as_bytes()).next().unwrap().unwrap().replay_hand();
    assert_eq!(replay.verdict, Verdict::Valid, "{:?}\n{text}", replay.message);
    let stacks: Vec<u64> =
        replay.stacks.unwrap().iter().map(|stack| stack.to_string().parse().unwrap()).collect();
    assert_eq!(stacks, record.hand.outcome().unwrap().stacks, "{text}");
}
