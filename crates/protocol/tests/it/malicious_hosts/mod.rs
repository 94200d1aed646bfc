//! A malicious host obtains no card, chip or second response from an honest client, and leaves
//! evidence.

mod forks;

use std::assert_matches;

use cutcard_deck::{Context, HandKey, SharesPost};
use cutcard_protocol::fork::{Comparison, compare_ledgers};
use cutcard_protocol::ledger::Page;
use cutcard_protocol::messages::{Countdown, ToClient, Update};
use cutcard_protocol::{
    Body, Check, Decision, Entry, HostAction, LogPosition, MisbehaviorEvidence, Notice, Parties,
    Request, RoleViolation, Step, StepResponse, Verdict, encode,
};

use crate::sim::{
    Client, HOST_IDENTITY_INDEX, Simulation, Strategy, audit_ledger, build_form, corrupt_entry,
    create_identity,
};

/// Creates a table of three. Ann is on the button and acts first, Bob colludes with the host, and
/// Cy has the big blind.
fn create_table() -> Simulation {
    let mut sim = Simulation::with_seated_players(1, &build_form("NT", 4), 3, Strategy::Manual);
    sim.wait_for_turn();
    sim
}

/// Plays until Bob has checked the flop. Also returns the entry count before Bob's preflop call.
fn play_to_flop() -> (Simulation, usize) {
    let mut sim = create_table();
    sim.play_decisions([Decision::Call]);
    sim.wait_for_turn();
    let before = sim.host.open.entries.len();
    sim.play_decisions([Decision::Call, Decision::Call, Decision::Call]);
    assert_eq!(sim.wait_for_turn().0, 2);
    (sim, before)
}

#[track_caller]
fn assert_proves_fork(sim: &Simulation, first: &[u8], second: &[u8]) {
    let Comparison::Fork(violation) = compare_ledgers(first, second).unwrap() else {
        panic!("no fork is proved")
    };
    assert_eq!(violation.check, Check::Fork);
    assert_eq!(violation.author, Some(sim.config.host));
}

/// Asserts that the violation in `evidence` fails `check`, and that an audit agrees.
#[track_caller]
fn assert_evidence_proves(evidence: &MisbehaviorEvidence, check: Check) {
    let report = audit_ledger(&evidence.host_ledger);
    assert_eq!(evidence.violation.check, check, "{}", evidence.violation);
    assert_eq!(report.verdict, Verdict::Invalid, "{}", evidence.violation);
    assert_eq!(report.findings[0].check, check);
    assert_eq!(audit_ledger(&evidence.local_ledger).verdict, Verdict::Valid);
}

fn slice_update(update: Update, from: usize) -> Update {
    let position = LogPosition { entries: from as u32, ..update.from };
    Update {
        from: position,
        initial_state: None,
        trailer: None,
        entries: update.entries[from..].to_vec(),
        ..update
    }
}

#[test]
fn rejects_replay_without_blaming_author() {
    let (mut sim, _) = play_to_flop();
    for entry in sim.host.open.entries.clone() {
        let mut page = sim.host.open.clone();
        page.entries.push(entry);
        let evidence = sim.send_forged_page(0, page);
        assert_evidence_proves(&evidence, Check::LogPosition);
        assert_eq!(evidence.violation.author, Some(sim.config.host));
        sim.restart_client(0);
    }
}

#[test]
fn moved_response_does_not_blame_author() {
    let mut sim = create_table();
    let end = sim.host.open.entries.len();
    let mut repeated = sim.get_page_prefix(end - 3);
    let mut moved = sim.get_page_prefix(end);
    repeated.entries.push(repeated.entries[end - 4].clone());
    moved.entries.swap(end - 1, end - 2);
    for page in [repeated, moved] {
        let finding = audit_ledger(&sim.host.encode_excerpt(page)).findings.remove(0);
        assert_eq!(finding.check, Check::Turn);
        assert_eq!(finding.author, None);
    }
    sim.check_invariants();
}

#[test]
fn resends_same_fold_when_dropped() {
    let mut sim = create_table();
    let (_, turn) = sim.wait_for_turn();
    sim.host.ignored_authors.insert(sim.get_client_id(0));
    sim.play_decisions([Decision::Fold]);
    sim.advance_time(1_000);
    sim.restart_host();
    sim.restart_client(0);
    assert!(sim.clients[0].get_turn().is_none());
    let result = sim.clients[0].submit_decision(turn.id, &Decision::Call, &mut sim.context);
    assert_eq!(*result.unwrap_err().kind, RoleViolation::TurnOver.into());
    sim.advance_time(1_000);

    // An intervening request changes the log hash, but not the step hash.
    sim.submit_request(1, Request::SitIn).unwrap();
    sim.host.ignored_authors.clear();
    sim.restart_client(0);
    sim.run_until(|sim| !sim.get_table().get_live_seats().contains(0));
    assert_eq!(sim.host.open.entries.last(), Some(&sim.clients[0].responses[&turn.id]));
}

#[test]
fn second_device_signs_nothing_mid_hand() {
    let (mut sim, _) = play_to_flop();
    let config = sim.config.clone();
    let context = &mut sim.context;
    let hello = encode(&ToClient::build_hello(&config, Default::default()));
    let mut notice_count = 0;
    for length in 0..=sim.host.open.entries.len() {
        let page = Page {
            initial_state: sim.host.open.initial_state.clone(),
            entries: sim.host.open.entries[..length].to_vec(),
        };
        let mut device = Client::new(create_identity(0), config.id(), context.now);
        device.handle_message(&hello, context);
        device.handle_update(sim.host.sign_page_update(page), context);
        device.handle_message(&encode(&ToClient::CaughtUp), context);
        notice_count +=
            usize::from(device.notices.iter().any(|notice| matches!(notice, Notice::NoSecret)));
        // Before the first device's key is logged the second may join, but with its own secret,
        // which decrypts none of the first device's cards.
        for (step_hash, entry) in &device.responses {
            assert_matches!(entry.body, Body::Response { response: StepResponse::Key(_), .. });
            assert_ne!(entry, &sim.clients[0].responses[step_hash]);
        }
    }
    assert!(
        notice_count >= 4,
        "it was asked only for {notice_count} of a shuffle, two deals and a bet"
    );
}

#[test]
fn no_shares_are_exchanged_out_of_turn() {
    let mut sim = create_table();
    let response_count = sim.clients[2].responses.len();
    // No message requests a share. Try the closest candidates while Ann is still to bet.
    let rejection = ToClient::Refused {
        entry: sim.host.open.entries[0].signature,
        late: false,
        reason: "share".into(),
    };
    for message in [rejection, ToClient::CaughtUp] {
        sim.clients[2].handle_message(&encode(&message), &mut sim.context);
    }
    assert_eq!(sim.clients[2].responses.len(), response_count);
    let page = sim.with_response(
        sim.host.open.clone(),
        &create_identity(HOST_IDENTITY_INDEX),
        StepResponse::Shares(SharesPost::default()),
    );
    let evidence = sim.send_forged_page(2, page);
    assert_evidence_proves(&evidence, Check::Turn);
    assert_eq!(audit_ledger(&evidence.host_ledger).findings[0].author, Some(sim.config.host));
}

#[test]
fn host_shares_come_last() {
    let mut sim = Simulation::with_seated_players(1, &build_form("NT", 3), 3, Strategy::Calls);
    sim.run_until(|sim| {
        sim.get_table().get_step() == Step::Deal && sim.list_awaited_clients().len() == 1
    });
    assert_eq!(sim.get_table().find_awaited_party(sim.config.host), None);
    sim.kill_client(sim.list_awaited_clients()[0], None);
    sim.run_until(|sim| sim.get_table().is_redealing());
    let is_share = |entry: &&Entry| {
        matches!(entry.body, Body::Response { response: StepResponse::Shares(_), .. })
    };
    assert!(
        sim.host.open.entries.iter().filter(is_share).all(|entry| entry.author != sim.config.host)
    );
}

#[test]
fn invalid_shuffle_gets_no_shares() {
    for (attacker, victim) in [(2, 0), (1, 2)] {
        let mut sim = Simulation::with_seated_players(1, &build_form("NT", 3), 3, Strategy::Calls);
        sim.run_until(|sim| {
            sim.get_table().get_step() == Step::Shuffle && sim.list_awaited_clients() == [attacker]
        });
        sim.host.ignored_authors.insert(sim.get_client_id(attacker));
        sim.advance_time(10);
        let mut page = sim.host.open.clone();
        let honest = &sim.clients[attacker].responses[&sim.get_table().step_hash()];
        page.entries
            .push(corrupt_entry(honest, &create_identity(attacker), sim.config.id(), 32).unwrap());
        sim.clients[victim].handle_update(
            slice_update(sim.host.sign_page_update(page.clone()), page.entries.len() - 1),
            &mut sim.context,
        );
        if attacker == 1 {
            // Shuffling the forged deck leaks nothing. The next step would require shares.
            let step_hash = *page.compute_hashes(sim.config.id()).last().unwrap();
            page.entries.push(sim.clients[victim].responses[&step_hash].clone());
            sim.clients[victim].handle_update(
                slice_update(sim.host.sign_page_update(page.clone()), page.entries.len() - 1),
                &mut sim.context,
            );
        }
        let evidence = sim.clients[victim].evidence.take().unwrap();
        assert_evidence_proves(&evidence, Check::Proof);
        assert_eq!(evidence.violation.author, Some(sim.get_client_id(attacker)));
        let is_share = |entry: &Entry| {
            matches!(entry.body, Body::Response { response: StepResponse::Shares(_), .. })
        };
        assert!(!sim.clients[victim].responses.values().any(is_share));
    }
}

#[test]
fn malformed_update_retains_pinned_shuffle() {
    let mut sim = Simulation::with_seated_players(1, &build_form("NT", 4), 3, Strategy::Calls);
    sim.run_until(|sim| {
        sim.get_table().get_step() == Step::Shuffle && sim.list_awaited_clients() == [1]
    });
    sim.host.ignored_authors.insert(sim.get_client_id(1));
    sim.advance_time(10);
    // Bob has shuffled on top of Ann's shuffle, whose proof he has not checked yet.
    let entry_count = sim.host.open.entries.len();
    let mut page = sim.host.open.clone();
    page.entries.push(sim.clients[1].responses[&sim.get_table().step_hash()].clone());
    let mut malformed = slice_update(sim.host.sign_page_update(page), entry_count);
    malformed.signed_log_hash.log_hash.0[0] ^= 1;
    sim.clients[1].handle_update(malformed, &mut sim.context);
    assert_eq!(sim.clients[1].reconnect_count, 1);

    let mut fork = sim.with_unseated_request(sim.get_page_prefix(entry_count - 1));
    fork.entries.push(sim.host.open.entries[entry_count - 1].clone());
    let evidence = sim.send_forged_page(1, fork);
    assert_proves_fork(&sim, &evidence.local_ledger, &evidence.host_ledger);
}

#[test]
fn absent_player_cannot_be_dealt_in() {
    let mut sim = Simulation::with_seated_players(1, &build_form("NT", 3), 3, Strategy::Folds);
    sim.kill_client(2, None);
    sim.run_until(|sim| {
        sim.get_table().get_step() == Step::Keys && sim.list_awaited_clients() == [2]
    });
    sim.advance_time(1_000);
    let table = sim.config.id();
    let step_hash = sim.get_table().step_hash();
    let context =
        Context { table: table.0, hand: 1, author: sim.get_client_id(2).0, step: step_hash.0 };
    let key = HandKey::from_seed(&[1; 32]).build_post(&context, &mut sim.context.rng);
    let mut page = sim.with_response(
        sim.host.open.clone(),
        &create_identity(HOST_IDENTITY_INDEX),
        StepResponse::Key(key),
    );
    page.entries.last_mut().unwrap().author = sim.get_client_id(2);
    assert_evidence_proves(&sim.send_forged_page(0, page), Check::Signature);
    sim.restart_client(0);
    for _ in 0..4 {
        assert_eq!(sim.play_hand().find_player_index(sim.get_client_id(2)), None);
    }
    assert_eq!(sim.get_stack(2), Some(200));
}

#[test]
fn ignored_leave_stops_key_posts() {
    let mut sim = Simulation::with_seated_players(1, &build_form("NT", 3), 3, Strategy::Calls);
    sim.host.ignored_authors.insert(sim.get_client_id(2));
    sim.clients[2].submit_request(Request::Leave, &mut sim.context);
    assert_eq!(sim.play_hand().players.len(), 2);
    let responses: Vec<_> = sim.clients[2].responses.values().map(|entry| &entry.body).collect();
    assert_matches!(responses[..], [Body::Response { response: StepResponse::Pass, .. }]);
}

#[test]
fn rejects_forged_or_early_result() {
    let mut sim = create_table();
    let close = |stacks: &[u64], time| HostAction::Close { time, stacks: stacks.to_vec() };
    let time = sim.context.now;
    assert_evidence_proves(
        &sim.send_forged_page(
            0,
            sim.with_host_action(sim.host.open.clone(), close(&[200; 3], time)),
        ),
        Check::Turn,
    );
    sim.restart_client(0);
    sim.play_decisions([Decision::Fold, Decision::Fold]);
    sim.wait_for_turn();
    assert_eq!(sim.get_table().get_final_stacks().unwrap(), [199, 201, 200]);
    for action in [close(&[201, 199, 200], time), close(&[], time), close(&[199, 201, 200], 0)] {
        let evidence = sim.send_forged_page(2, sim.with_host_action(sim.host.open.clone(), action));
        assert_evidence_proves(&evidence, Check::Result);
        assert_eq!(evidence.violation.author, Some(sim.config.host));
        sim.restart_client(2);
    }
}

#[test]
fn timeout_of_acknowledged_entry_is_fork() {
    let mut sim = create_table();
    let before = sim.host.open.clone();
    sim.play_decisions([Decision::Raise { to: 10 }]);
    sim.wait_for_turn();
    let timeout = HostAction::Timeout { seats: Parties::from_party(0) };
    let evidence = sim.send_forged_page(0, sim.with_host_action(before, timeout.clone()));
    assert_proves_fork(&sim, &evidence.local_ledger, &evidence.host_ledger);
    sim.restart_client(0);
    assert_evidence_proves(
        &sim.send_forged_page(0, sim.with_host_action(sim.host.open.clone(), timeout)),
        Check::Turn,
    );
}

#[test]
fn notifies_author_of_ignored_entry_timeout() {
    let mut sim = Simulation::with_seated_players(1, &build_form("NT", 3), 3, Strategy::Calls);
    sim.run_until_step(Step::Bet);
    sim.host.ignored_authors.insert(sim.get_client_id(0));
    sim.play_hand();
    let is_notified = |index: usize| {
        sim.clients[index].notices.iter().any(|notice| {
            matches!(
                notice,
                Notice::SuspiciousTimeout {
                    opponent: None,
                    cause: cutcard_protocol::TimeoutCause::ResponseIgnored
                }
            )
        })
    };
    assert_eq!([is_notified(0), is_notified(1)], [true, false]);
    sim.check_and_audit();
}

#[test]
fn false_countdown_does_not_force_fold() {
    let mut sim = create_table();
    let update = Update {
        countdown: Countdown { turn: 0, limit: 0 },
        ..sim.host.sign_page_update(sim.host.open.clone())
    };
    sim.clients[0].handle_update(update, &mut sim.context);
    sim.advance_time(25_000);
    assert!(sim.clients[0].get_turn().is_some());
}

#[test]
fn corrupt_message_blames_nobody() {
    let (mut sim, before) = play_to_flop();
    let whole = sim.host.sign_page_update(sim.host.open.clone());
    let next = sim.host.sign_page_update(sim.with_unseated_request(sim.host.open.clone()));
    for update in
        [slice_update(whole.clone(), before), slice_update(next, whole.entries.len()), whole]
    {
        let bytes = encode(&ToClient::Update(Box::new(update)));
        // The last 16 bytes are the unsigned countdown.
        for byte_index in (0..16).chain((16..bytes.len() - 16).step_by(bytes.len() / 60)) {
            let mut corrupted = bytes.clone();
            corrupted[byte_index] ^= 1;
            sim.clients[2].handle_message(&corrupted, &mut sim.context);
            assert!(
                sim.clients[2].evidence.is_none(),
                "byte {byte_index}: {}",
                sim.clients[2].evidence.as_ref().unwrap().violation
            );
        }
    }
    assert!(sim.clients[2].reconnect_count > 100);
}
