//! Batch verification accepts and rejects the same responses as sequential verification.

use cutcard_protocol::ledger::Page;
use cutcard_protocol::{Body, Dealer, Entry, StepResponse};

use crate::sim::{Simulation, Strategy, build_form, corrupt_entry, create_identity};

#[test]
fn bad_response_does_not_fail_its_batch() {
    let mut sim = Simulation::with_seated_players(1, &build_form("NT", 3), 3, Strategy::Calls);
    let page = sim.play_hand().page;
    let page = sim.get_page(page);
    let table = sim.config.id();
    let find_response = |expected: fn(&StepResponse) -> bool| {
        page.entries.iter().position(
            |entry| matches!(&entry.body, Body::Response { response, .. } if expected(response)),
        )
    };
    for start in [
        find_response(|response| matches!(response, StepResponse::Key(_))),
        find_response(|response| matches!(response, StepResponse::Shares(_))),
    ] {
        let (before, step) = page.entries.split_at(start.unwrap());
        let build_dealer = || {
            let page = Page { initial_state: page.initial_state.clone(), entries: before.to_vec() };
            Dealer::from_stored_page(
                sim.host.identity.clone(),
                sim.config.clone(),
                page,
                None,
                sim.context.now,
            )
            .unwrap()
        };
        let author =
            (0..3).map(create_identity).find(|identity| identity.id() == step[1].author).unwrap();
        let get_valid = |index: usize| step[index].clone();
        let corrupted = corrupt_entry(&step[1], &author, table, 32).unwrap();
        let unsigned = Entry { signature: step[3].signature, ..get_valid(1) };
        assert!(build_dealer().can_defer(&step[..2]));
        assert!(!build_dealer().can_defer(&step[..3]));
        for (entries, expected) in [
            ([get_valid(0), get_valid(1), get_valid(2)], [true, true, true]),
            ([get_valid(0), corrupted, get_valid(2)], [true, false, true]),
            ([get_valid(0), unsigned, get_valid(2)], [true, false, true]),
            ([get_valid(0), get_valid(0), get_valid(2)], [true, true, true]),
        ] {
            let mut batched = build_dealer();
            let mut sequential = build_dealer();
            let results = batched.submit_entries(entries.to_vec(), sim.context.now);
            assert_eq!(Vec::from_iter(results.iter().map(Result::is_ok)), expected);
            assert_eq!(
                entries.map(|entry| sequential.submit_entry(entry, sim.context.now).is_ok()),
                expected
            );
            assert_eq!(batched.table().log_hash(), sequential.table().log_hash());
            assert_eq!(batched.next_wakeup(), sequential.next_wakeup());
        }
    }
}
