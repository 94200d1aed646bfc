//! Both the client and the audit attribute a referee's cheating to the host.

use std::assert_matches;

use cutcard_deck::ProofError;
use cutcard_deck::referee::{Deal, Salt, derive_address};
use cutcard_protocol::ledger::Page;
use cutcard_protocol::{
    Body, Check, DealMode, Decision, Delivery, Entry, EntryViolation, Form, Hash, HostAction,
    Parties, RefereeViolation, Step, StepResponse, Verdict, ViolationKind,
};

use crate::sim::{
    HOST_IDENTITY_INDEX, Simulation, Strategy, audit_ledger, build_form, corrupt_entry,
    create_identity,
};

fn create_table(game: &str, strategy: Strategy) -> Simulation {
    Simulation::with_seated_players(
        1,
        &Form { deal: Some(DealMode::Referee), ..build_form(game, 2) },
        2,
        strategy,
    )
}

fn get_response(entry: &Entry) -> Option<&StepResponse> {
    if let Body::Response { response, .. } = &entry.body { Some(response) } else { None }
}

/// Plays an honest hand, and stops Bob's updates once `predicate` holds. Returns the first later
/// response that matches `kind`, with the page before it.
fn record_honest_hand(
    sim: &mut Simulation,
    predicate: impl FnMut(&Simulation) -> bool,
    kind: fn(&StepResponse) -> bool,
) -> (Page, StepResponse) {
    sim.run_until(predicate);
    let from = sim.host.open.entries.len();
    sim.clients[1].subscribed = false;
    let find_response = |page: &Page| {
        page.entries.iter().skip(from).position(|entry| get_response(entry).is_some_and(kind))
    };
    sim.run_until(|sim| find_response(sim.get_page(0)).is_some());
    let mut page = sim.get_page(0).clone();
    page.entries.truncate(from + find_response(&page).unwrap() + 1);
    let last = page.entries.pop().unwrap();
    (page, get_response(&last).unwrap().clone())
}

/// Plays a hand in which Ann folds. Returns the host's salts response and the page before it.
fn play_until_salts() -> (Simulation, Page, StepResponse) {
    let mut sim = create_table("NT", Strategy::Folds);
    let (page, salts) = record_honest_hand(
        &mut sim,
        |sim| sim.get_table().get_step() == Step::Bet,
        |response| matches!(response, StepResponse::Salts(_)),
    );
    (sim, page, salts)
}

/// Asserts that Bob's client and an audit of its evidence both blame the host for `expected`.
#[track_caller]
fn assert_host_blamed(
    sim: &mut Simulation,
    page: Page,
    verdict: Verdict,
    expected: impl Into<ViolationKind>,
) {
    let expected = expected.into();
    let evidence = sim.send_forged_page(1, page);
    let report = audit_ledger(&evidence.host_ledger);
    assert_eq!(report.verdict, verdict);
    for violation in [&evidence.violation, &report.findings[0]] {
        assert_eq!(violation.author, Some(sim.config.host));
        assert_eq!(*violation.kind, expected);
    }
}

/// Appends to `page` a timeout of the awaited seats, and the reveal of `salts`.
fn finish_with_salts(sim: &Simulation, page: Page, salts: Vec<Salt>) -> Page {
    let seats: Parties = sim.replay_page(&page).get_awaited_parties();
    sim.with_response(
        sim.with_host_action(page, HostAction::Timeout { seats }),
        &create_identity(HOST_IDENTITY_INDEX),
        StepResponse::Salts(salts),
    )
}

/// Returns the first response that matches `kind`, the page before it, and the hand's salts.
fn play_until_deal(
    game: &str,
    kind: fn(&StepResponse) -> bool,
) -> (Simulation, Page, StepResponse, Vec<Salt>) {
    let mut sim = create_table(game, Strategy::Folds);
    let (page, response) =
        record_honest_hand(&mut sim, |sim| sim.get_table().get_step() == Step::Salt, kind);
    let salts = sim.play_hand().referee.as_ref().unwrap().salts.clone();
    (sim, page, response, salts)
}

#[test]
fn detects_changed_salt() {
    let (mut sim, page, StepResponse::Salts(mut salts)) = play_until_salts() else { panic!() };
    salts[0][0] ^= 1;
    let page =
        sim.with_response(page, &create_identity(HOST_IDENTITY_INDEX), StepResponse::Salts(salts));
    assert_host_blamed(
        &mut sim,
        page,
        Verdict::Invalid,
        RefereeViolation::RevealedSaltMismatch { name: "Bob".parse().unwrap() },
    );
}

#[test]
fn detects_withheld_salts() {
    let (mut sim, page, _) = play_until_salts();
    assert_host_blamed(&mut sim, page, Verdict::Incomplete, RefereeViolation::SaltsWithheld);
}

#[test]
fn page_cannot_close_without_salts() {
    let (mut sim, page, _) = play_until_salts();
    let page = sim.with_host_action(
        page,
        HostAction::Close { time: sim.context.now, stacks: vec![201, 199] },
    );
    assert_host_blamed(
        &mut sim,
        page,
        Verdict::Invalid,
        EntryViolation::PrematureClose { step: Step::RevealSalts },
    );
}

#[test]
fn detects_swapped_up_card_immediately() {
    let (mut sim, page, StepResponse::Cards(mut cards), _) =
        play_until_deal("F7S", |response| matches!(response, StepResponse::Cards(_)))
    else {
        panic!()
    };
    cards.swap(2, 5);
    let page =
        sim.with_response(page, &create_identity(HOST_IDENTITY_INDEX), StepResponse::Cards(cards));
    assert_host_blamed(&mut sim, page, Verdict::Invalid, ProofError::Leaf(2));
}

#[test]
fn seat_and_audit_detect_swapped_down_card() {
    for (first, victim) in [(0, "Bob"), (2, "Ann")] {
        let (mut sim, page, StepResponse::Cards(mut cards), salts) =
            play_until_deal("NT", |response| matches!(response, StepResponse::Cards(_)))
        else {
            panic!()
        };
        assert_matches!(cards[first], Delivery::Down(_));
        cards.swap(first, first + 1);
        let dealt = sim.with_response(
            page,
            &create_identity(HOST_IDENTITY_INDEX),
            StepResponse::Cards(cards),
        );
        let expected = RefereeViolation::DeliveredCardMismatch { name: victim.parse().unwrap() };
        if victim == "Bob" {
            let evidence = sim.send_forged_page(1, dealt.clone());
            assert_eq!(*evidence.violation.kind, RefereeViolation::OwnCardMismatch.into());
            assert_eq!(evidence.violation.hand, Some(1));
            assert_eq!(evidence.violation.author, Some(sim.config.host));
            let finding =
                audit_ledger(&sim.host.encode_excerpt(finish_with_salts(&sim, dealt, salts)))
                    .findings
                    .remove(0);
            assert_eq!(finding.to_string(), format!("hand 1, the host: {expected}"));
            assert_eq!(*finding.kind, expected.into());
        } else {
            let page = finish_with_salts(&sim, dealt, salts);
            assert_host_blamed(&mut sim, page, Verdict::Invalid, expected);
        }
    }
}

#[test]
fn detects_receipt_leaf_mismatch() {
    let (mut sim, page, StepResponse::Receipt { leaves, .. }, _) =
        play_until_deal("NT", |response| matches!(response, StepResponse::Receipt { .. }))
    else {
        panic!()
    };
    let page = sim.with_response(
        page,
        &create_identity(HOST_IDENTITY_INDEX),
        StepResponse::Receipt { receipt: Hash([1; 32]), leaves },
    );
    assert_host_blamed(&mut sim, page, Verdict::Invalid, RefereeViolation::ReceiptMismatch);
}

#[test]
fn salts_expose_stacked_deck() {
    let (mut sim, page, _, salts) =
        play_until_deal("NT", |response| matches!(response, StepResponse::Receipt { .. }));
    let host = create_identity(HOST_IDENTITY_INDEX);
    let stacked = Deal::new(&[7; 32]);
    let deal = sim.host.hands[0].referee.clone().unwrap();
    let receipt = Hash(deal.round.compute_receipt(
        deal.variant,
        &[1, 0].map(|index| derive_address(&sim.get_client_id(index).0)),
        stacked.leaves(),
    ));
    let page = sim.with_response(
        page,
        &host,
        StepResponse::Receipt { receipt, leaves: Box::new(*stacked.leaves()) },
    );
    let cards = (0..4).map(|position| {
        Delivery::Down(stacked.seal_card(position, &salts[usize::from(position / 2)]).unwrap())
    });
    let page = finish_with_salts(
        &sim,
        sim.with_response(page, &host, StepResponse::Cards(cards.collect())),
        salts,
    );
    assert_host_blamed(&mut sim, page, Verdict::Invalid, RefereeViolation::DeckMismatch);
}

#[test]
fn salts_are_hidden_until_hand_ends() {
    let mut sim = create_table("F5D", Strategy::Calls);
    sim.run_until(|sim| {
        sim.get_table().get_step() == Step::Showdown && sim.list_awaited_clients() == [0]
    });
    assert!(sim.get_table().get_hand().unwrap().referee.as_ref().unwrap().salts.is_empty());
    let during = sim.host.encode_ledger();
    let record = sim.play_hand();
    let contains =
        |ledger: &[u8], secret: &[u8; 32]| ledger.windows(32).any(|bytes| bytes == secret);
    let deal = record.referee.as_ref().unwrap();
    assert_eq!(deal.salts.len(), 2);
    for salt in &deal.salts {
        assert!(!contains(&during, salt));
        assert!(contains(&sim.host.encode_ledger(), salt));
    }
    assert!(!contains(&during, &deal.round.derive_seed(&deal.salts)));
    sim.check_and_audit();
}

#[test]
fn wrong_sealed_salt_times_out_its_seat() {
    let mut sim = Simulation::with_seated_players(
        1,
        &Form { deal: Some(DealMode::Referee), ..build_form("NT", 3) },
        3,
        Strategy::Calls,
    );
    sim.run_until_step(Step::Salt);
    let table = sim.config.id();
    sim.clients[2].entry_mutator = Some(Box::new(move |entry, _| {
        corrupt_entry(&entry, &create_identity(2), table, 1).unwrap()
    }));
    assert_eq!(sim.play_hand().referee.as_ref().unwrap().salts.len(), 2);
    sim.check_and_audit();
}

#[test]
fn rejects_show_of_undealt_card() {
    let mut sim = create_table("NT", Strategy::Manual);
    sim.play_decisions(vec![Decision::Call; 8]);
    let (index, turn) = sim.wait_for_turn();
    sim.host.ignored_authors.insert(sim.get_client_id(index));
    sim.play_decisions([Decision::Show { slots: None }]);
    let mut shown = get_response(&sim.clients[index].responses[&turn.id]).unwrap().clone();
    let StepResponse::Reveal { openings, .. } = &mut shown else { panic!() };
    openings[0].card = (openings[0].card + 1) % 52;
    let page = sim.with_response(sim.host.open.clone(), &create_identity(index), shown);
    let finding = audit_ledger(&sim.host.encode_excerpt(page)).findings.remove(0);
    assert_eq!(finding.check, Check::Proof);
    assert_eq!(finding.author, Some(sim.get_client_id(index)));
}
