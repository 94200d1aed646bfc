//! The ledger file and its audit.

mod format;
mod requests;
mod settlement;

use std::assert_matches;

use cutcard_protocol::audit::UncheckedKind;
use cutcard_protocol::fork::{Comparison, compare_ledgers};
use cutcard_protocol::ledger::{self, Page};
use cutcard_protocol::{
    Check, LedgerViolation, Occupant, OwnerCommand, StateViolation, Step, Table, TableState,
    Trailer, Verdict, ViolationKind, audit, encode,
};

use crate::sim::{Simulation, Strategy, audit_ledger, build_form};

fn is_valid(bytes: &[u8]) -> bool {
    audit::audit_ledger(bytes, drop).is_ok_and(|report| report.verdict == Verdict::Valid)
}

/// Builds a ledger of one short hand, after which the owner closes the table.
fn build_small_ledger() -> Vec<u8> {
    let mut sim = Simulation::with_seated_players(1, &build_form("NS", 2), 2, Strategy::Folds);
    sim.run_until_step(Step::Keys);
    sim.submit_owner_command(OwnerCommand::Close).unwrap();
    sim.run_until(|sim| sim.get_table().is_over());
    assert_eq!(sim.check_and_audit().hands, 1);
    sim.host.encode_ledger()
}

/// Encodes a ledger of `pages` whose header names `first_page`, with a trailer for the last page.
fn encode_ledger(sim: &Simulation, first_page: u64, pages: &[&Page]) -> Vec<u8> {
    let table = sim.replay_page(pages[pages.len() - 1]);
    let trailer = Trailer::new(&sim.host.identity, sim.config.id(), table.state());
    let encoder = ledger::LedgerEncoder::new(&sim.config);
    let frames = pages.iter().flat_map(|page| encoder.encode_page(page)).collect();
    [encoder.encode_start(first_page), frames, encoder.encode_end(None, &trailer)].concat()
}

/// Changes a copy of the seats of `state`, as a host that forges an initial state would.
fn forge_seats(state: &mut TableState, change: impl FnOnce(&mut Vec<Option<Occupant>>)) {
    let mut seats = state.seats.to_vec();
    change(&mut seats);
    state.seats = seats.into();
}

fn play_three_hands() -> Simulation {
    let mut sim = Simulation::with_seated_players(1, &build_form("NS", 2), 2, Strategy::Folds);
    sim.run_until(|sim| sim.host.hands.len() == 3);
    sim
}

#[test]
fn any_changed_byte_fails_audit() {
    let mut bytes = build_small_ledger();
    for offset in 0..bytes.len() {
        let mask = 1 << (offset % 8);
        bytes[offset] ^= mask;
        assert!(!is_valid(&bytes), "byte {offset} of {}", bytes.len());
        bytes[offset] ^= mask;
    }
    assert!(is_valid(&bytes));
}

#[test]
fn detects_truncated_or_extended_ledger() {
    let bytes = build_small_ledger();
    for length in 0..bytes.len() {
        assert_eq!(
            audit_ledger(&bytes[..length]).verdict,
            Verdict::Incomplete,
            "{length} of {} bytes",
            bytes.len()
        );
    }
    assert_eq!(audit_ledger(&[&bytes[..], &[0]].concat()).verdict, Verdict::Invalid);
}

#[test]
fn six_player_hand_fits_in_80_kb() {
    let mut sim = Simulation::with_seated_players(1, &build_form("NT", 6), 6, Strategy::Calls);
    sim.play_hand();
    let record = sim.play_hand();
    assert!((0..6).all(|player| record.hand.is_tabled(player)));
    let sizes = [0, 1].map(|page| ledger::encode_page_frame(&encode(sim.get_page(page))).len());
    println!("frame sizes of a six-player showdown, with and without seat requests: {sizes:?}");
    assert!(sizes.iter().all(|&size| size <= 80_000));
}

#[test]
fn excerpt_verifies_and_lists_assumptions() {
    let sim = play_three_hands();
    let report = audit_ledger(&encode_ledger(&sim, 1, &[sim.get_page(1)]));
    assert_eq!(
        (report.verdict, report.first_hand, report.last_hand),
        (Verdict::Valid, Some(2), Some(2))
    );
    let kinds: Vec<_> = report.unchecked.iter().map(|item| item.kind()).collect();
    assert_eq!(kinds, [&UncheckedKind::EarlierPages { first_page: 1 }]);
    assert_eq!(
        serde_json::to_value(&report).unwrap()["unchecked"][0],
        "the file starts at page 1, whose initial stacks depend on earlier pages"
    );
}

#[test]
fn empty_excerpt_reports_current_head() {
    let sim = play_three_hands();
    let trailer = Trailer::new(&sim.host.identity, sim.config.id(), &sim.get_page(2).initial_state);
    let empty = audit_ledger(
        &[ledger::encode_start(sim.config.as_signed(), 2), ledger::encode_end(None, &trailer)]
            .concat(),
    );
    assert_eq!((empty.verdict, empty.hands), (Verdict::Valid, 0));
    assert_eq!(
        empty.head,
        audit_ledger(&encode_ledger(&sim, 0, &[sim.get_page(0), sim.get_page(1)])).head
    );
}

#[test]
fn rejects_missing_repeated_or_moved_pages() {
    let sim = play_three_hands();
    for indexes in [&[0, 2][..], &[1, 2], &[0, 1, 1], &[0, 2, 1]] {
        let report = audit_ledger(&encode_ledger(
            &sim,
            0,
            &Vec::from_iter(indexes.iter().map(|&index| sim.get_page(index))),
        ));
        assert_eq!(
            (report.verdict, report.findings[0].check),
            (Verdict::Invalid, Check::Opening),
            "{indexes:?}"
        );
    }
}

#[test]
fn blames_host_for_chips_moved_between_pages() {
    let sim = play_three_hands();
    let mut state = TableState::clone(&sim.get_page(1).initial_state);
    forge_seats(&mut state, |seats| seats.swap(0, 1));
    let close = cutcard_protocol::HostAction::Close { time: sim.context.now, stacks: Vec::new() };
    let forged =
        sim.with_host_action(Page { initial_state: state.into(), entries: Vec::new() }, close);
    let bytes = encode_ledger(&sim, 0, &[sim.get_page(0), &forged]);
    let finding = audit_ledger(&bytes).findings.remove(0);
    assert_eq!(*finding.kind, LedgerViolation::InitialStateMismatch { page: 1 }.into());
    assert_eq!(finding.hand, Some(2));
    assert_eq!(finding.author, Some(sim.config.host));
    assert!(finding.to_string().starts_with("hand 2, the host: page 1 "));
    assert_matches!(
        compare_ledgers(&bytes[..], &sim.host.encode_ledger()[..]),
        Ok(Comparison::Fork(_))
    );
}

#[test]
fn rejects_unreachable_initial_state() {
    let sim = play_three_hands();
    let page = sim.get_state().page;
    let assert_rejected = |change: fn(&mut TableState), expected: StateViolation| {
        let mut state = sim.get_state().clone();
        change(&mut state);
        let violation = Table::open(sim.config.clone(), state.into()).err().unwrap();
        assert_eq!(violation.check, Check::Opening);
        assert_eq!(*violation.kind, ViolationKind::State(expected));
    };
    assert_rejected(
        |state| forge_seats(state, |seats| seats[0].as_mut().unwrap().stack += 1),
        StateViolation::UnbalancedChips { page },
    );
    assert_rejected(
        |state| forge_seats(state, |seats| seats[1] = seats[0].clone()),
        StateViolation::InconsistentAccounts { page },
    );
    assert_rejected(
        |state| state.accounts = state.accounts[..1].to_vec().into(),
        StateViolation::InconsistentAccounts { page },
    );
    assert_rejected(
        |state| forge_seats(state, |seats| seats.push(None)),
        StateViolation::CountsOrStakesOutOfRange { page },
    );
    assert_rejected(|state| state.page = 0, StateViolation::FirstPageNotEmpty);
    assert_rejected(
        |state| state.stakes.big_blind = 0,
        StateViolation::CountsOrStakesOutOfRange { page },
    );
}

#[test]
fn fork_requires_host_signatures() {
    let sim = play_three_hands();
    let whole = sim.host.encode_ledger();
    let compare_with = |other: &[u8]| compare_ledgers(&whole[..], other).unwrap();
    assert_eq!(compare_with(&encode_ledger(&sim, 1, &[sim.get_page(1)])), Comparison::Consistent);
    assert_eq!(
        compare_with(&Simulation::new(2, &build_form("NS", 2), 0).host.encode_ledger()),
        Comparison::DifferentTables
    );
    let mut edited = sim.get_page(1).clone();
    edited.entries.swap(1, 2);
    let pages = [
        ledger::encode_start(sim.config.as_signed(), 1),
        ledger::encode_page_frame(&encode(&edited)),
    ]
    .concat();
    assert_eq!(compare_with(&pages), Comparison::NoCommonPage);
}
