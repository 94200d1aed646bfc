//! Chips enter only by receipts, and leave only by checkpoints.

use std::assert_matches;

use cutcard_protocol::funding::*;
use cutcard_protocol::*;

use super::network::{Node, TestNetwork, decode_entry, expect_rejection};

fn get_open_receipt(network: &TestNetwork) -> Receipt {
    network.get_table().state().funding.as_ref().unwrap().pending_buy_ins[0].receipt
}

/// Asserts that the host has refused a request of `client`. The reason crosses the wire as text.
#[track_caller]
fn assert_refused(network: &TestNetwork, client: usize, expected: CommandViolation) {
    let outputs = &network.clients[client].outputs;
    let is_refusal = |output: &Output| match output {
        Output::Notice(Notice::Refused { reason, .. }) => *reason == expected.to_string(),
        _ => false,
    };
    assert!(outputs.iter().any(is_refusal), "{outputs:?}");
}

#[test]
fn cash_outs_are_paid_once_and_balance() {
    let mut network = TestNetwork::with_seated_players(3);
    network.wait_until(|network| network.get_table().state().hands == 3);
    network.clients.iter_mut().for_each(|client| client.seat.submit_request(Request::Leave));
    network.wait_until(|network| network.get_table().state().iter_occupants().count() == 0);
    network.advance_time(10_000);
    network.restart_cashier(1);
    network.advance_time(10_000);

    let settlement = network.get_table().state().compute_settlement(&network.config.settings);
    let cashed_out: std::collections::BTreeMap<_, _> =
        settlement.balances.iter().map(|balance| (balance.id, balance.cashed_out)).collect();
    assert_eq!(cashed_out.values().sum::<u64>(), 600);
    assert_eq!(settlement.debts.len(), 0);
    assert!(network.cashiers.iter().all(|node| node.paid == cashed_out));
    assert_eq!(
        network.audit_ledger().iter().filter(|event| matches!(event, Event::Paid { .. })).count(),
        3 * 3
    );
    assert!(
        network
            .submit_dispute(0, Reason::NoPayout, &[])
            .iter()
            .all(|result| result.outcome == Outcome::Paid)
    );
    assert_eq!(network.dealer.next_wakeup(), None, "an idle table writes no more pages");
}

#[test]
fn receipt_needs_quorum_and_is_single_use() {
    let mut network = TestNetwork::new(Form::default(), 1, None);
    network.stopped_nodes = vec![Node::Cashier(1), Node::Cashier(2)];
    network.seat_client(0);
    network.run_until_idle();
    let receipt = get_open_receipt(&network);
    let mut table = network.get_table().clone();
    assert_eq!(receipt.number, 1);
    assert_eq!(receipt.chips, 200);
    assert_eq!(table.state().iter_occupants().count(), 0);

    assert_matches!(
        expect_rejection(&table, &network.sign_attestation(0, Attestation::Receipt(receipt))),
        ViolationKind::Attestation(AttestationViolation::DuplicateReceiptSignature { number: 1 })
    );
    for other in
        [Receipt { chips: 400, ..receipt }, Receipt { player: network.host.id(), ..receipt }]
    {
        assert_matches!(
            expect_rejection(&table, &network.sign_attestation(1, Attestation::Receipt(other))),
            ViolationKind::Attestation(AttestationViolation::ReceiptNotOpen { .. })
        );
    }
    let body = Body::Attest { page: 0, attestation: Attestation::Receipt(receipt) };
    assert_matches!(
        expect_rejection(&table, &Entry::sign(&network.host, table.id(), body.clone())),
        ViolationKind::Attestation(AttestationViolation::NotCashier)
    );
    assert_matches!(
        expect_rejection(&table, &Entry::sign(&network.cashiers[1].identity, Hash([1; 32]), body)),
        ViolationKind::Entry(EntryViolation::InvalidSignature { .. })
    );

    table.apply(&network.sign_attestation(1, Attestation::Receipt(receipt))).unwrap();
    assert_eq!(table.state().get_occupant(0).unwrap().stack, 200);
    assert_matches!(
        expect_rejection(&table, &network.sign_attestation(2, Attestation::Receipt(receipt))),
        ViolationKind::Attestation(AttestationViolation::ReceiptNotOpen { .. })
    );
}

#[test]
fn refunds_rejected_join_after_expiry() {
    let mut network = TestNetwork::new(Form { seats: Some(2), ..Form::default() }, 3, None);
    (0..3).for_each(|client| network.seat_client(client));
    network.wait_until(|network| network.get_table().state().iter_occupants().count() == 2);
    network.wait_until(|network| {
        network
            .get_table()
            .state()
            .funding
            .as_ref()
            .unwrap()
            .pending_buy_ins
            .iter()
            .all(|buy_in| buy_in.request.is_none())
    });
    let receipt = get_open_receipt(&network);
    assert_eq!(receipt.player, network.get_client_id(2));

    network.wait_until(|network| network.cashiers[0].paid.get(&receipt.player) == Some(&200));
    assert_eq!(
        network.cashiers[0].cashier.get_certificate().unwrap().checkpoint.page,
        receipt.last_page + 1
    );
    let is_expiry = |output: &Output| match output {
        Output::Event(event @ Event::RequestExpired { .. }) => {
            let expected = RequestViolation::TableFull.to_string();
            cutcard_presentation::format_event(event).concat().contains(&expected)
        }
        _ => false,
    };
    assert!(network.clients[2].outputs.iter().any(is_expiry));
    assert_eq!(network.submit_dispute(2, Reason::NoPayout, &[])[0].outcome, Outcome::Refunded);
}

#[test]
fn late_receipt_has_no_effect() {
    let mut network = TestNetwork::new(Form::default(), 1, None);
    let is_receipt = |entry: Entry| {
        matches!(entry.body, Body::Attest { attestation: Attestation::Receipt(_), .. })
    };
    network.drop_filter = Box::new(move |_, to, message| {
        to == Node::Host && decode_entry(message).is_some_and(is_receipt)
    });
    network.seat_client(0);
    network.run_until_idle();
    let receipt = get_open_receipt(&network);
    network.advance_time(120_000);

    assert_eq!(network.get_table().get_position().page, receipt.last_page + 1);
    assert_eq!(
        *network.get_table().state().funding.clone().unwrap(),
        FundingState { issued: 1, ..FundingState::default() }
    );
    assert_eq!(network.clients[0].seat.iter_pending_requests().count(), 0);
    assert_matches!(
        expect_rejection(
            network.get_table(),
            &network.sign_attestation(0, Attestation::Receipt(receipt))
        ),
        ViolationKind::Attestation(AttestationViolation::ReceiptNotOpen { .. })
    );
}

#[test]
fn missing_checkpoint_quorum_blocks_table() {
    let mut network = TestNetwork::with_seated_players(2);
    network.stop_at_bet(1);
    network.stopped_nodes = vec![Node::Cashier(1), Node::Cashier(2)];
    network.enable_autoplay();
    network.advance_time(600_000);
    let table = network.get_table().clone();
    assert_eq!(table.state().hands, 2);
    assert_eq!(table.get_step(), Step::Lobby);

    let begin = network.iter_entries().find_map(|entry| match &entry.body {
        Body::HostAction { action: action @ HostAction::Begin { .. }, .. } => Some(action.clone()),
        _ => None,
    });
    assert_matches!(
        expect_rejection(&table, &network.sign_host_action(&table, begin.unwrap())),
        ViolationKind::Entry(EntryViolation::CannotBeginHand)
    );
    assert_matches!(
        expect_rejection(
            &table,
            &network
                .sign_host_action(&table, HostAction::Close { time: network.now, stacks: vec![] })
        ),
        ViolationKind::Entry(EntryViolation::CloseBeforeCheckpoint)
    );
    let checkpoint = table.state().build_checkpoint(&network.config);
    let sign_checkpoint = |cashier, checkpoint: &Checkpoint| {
        network.sign_attestation(
            cashier,
            Attestation::Checkpoint { digest: checkpoint.compute_digest(), evm: None, hold: false },
        )
    };
    assert_matches!(
        expect_rejection(&table, &sign_checkpoint(0, &checkpoint)),
        ViolationKind::Attestation(AttestationViolation::DuplicateCheckpointSignature)
    );
    let mut forged = checkpoint.clone();
    forged.accounts[0].balance = 400;
    forged.accounts[1].balance = 0;
    assert_matches!(
        expect_rejection(&table, &sign_checkpoint(1, &forged)),
        ViolationKind::Attestation(AttestationViolation::WrongCheckpoint { .. })
    );
    assert_matches!(
        expect_rejection(
            &table,
            &network.sign_attestation(
                1,
                Attestation::Paid { player: network.get_client_id(0), total: 1 }
            )
        ),
        ViolationKind::Attestation(AttestationViolation::WrongPaymentTotal { due: 0, .. })
    );
    assert_matches!(
        expect_rejection(&table, &network.sign_attestation(1, Attestation::Silence)),
        ViolationKind::Attestation(AttestationViolation::SilenceInLedger)
    );

    let certificate = |checkpoint: &Checkpoint, attestations| Certificate {
        checkpoint: checkpoint.clone(),
        attestations,
    };
    let [first, second] = [0, 1].map(|cashier| sign_checkpoint(cashier, &checkpoint));
    certificate(&checkpoint, vec![first.clone(), second.clone()]).verify(&network.config).unwrap();
    for bad in [
        certificate(&checkpoint, vec![first.clone()]),
        certificate(&checkpoint, vec![first.clone(), first.clone()]),
        certificate(&forged, vec![first.clone(), second.clone()]),
        certificate(
            &checkpoint,
            vec![first.clone(), Entry { signature: first.signature, ..second }],
        ),
    ] {
        bad.verify(&network.config).unwrap_err();
    }

    network.restart_cashier(2);
    network.wait_until(|network| network.get_table().state().hands == 3);
    network.audit_ledger();
}

#[test]
fn top_up_and_new_chips_need_receipt() {
    let mut network = TestNetwork::with_seated_players(2);
    network.stop_at_bet(0);
    network.clients[1].seat.submit_request(Request::TopUp { chips: 50 });
    let player = network.get_client_id(0);
    network.clients[0].seat.submit_request(Request::OwnerCommand {
        command: OwnerCommand::Correct { player, stack: 999 },
    });
    network.enable_autoplay();
    network.wait_until(|network| network.get_table().state().hands == 2);

    let state = network.get_table().state();
    assert_eq!(
        [0, 1].map(|client| state.find_account(network.get_client_id(client)).unwrap().paid_in),
        [200, 250]
    );
    assert_eq!(state.funding.as_ref().unwrap().issued, 3);
    assert_refused(&network, 0, CommandViolation::CorrectionWithCashiers);
}

#[test]
fn owner_cannot_change_stakes() {
    let mut network = TestNetwork::with_seated_players(2);
    let command = OwnerCommand::Stakes { stakes: cutcard_rules::Stakes::from_blinds(200, 400) };
    network.clients[0].seat.submit_request(Request::OwnerCommand { command });
    network.wait_until(|network| network.get_table().state().hands == 2);
    assert_refused(&network, 0, CommandViolation::StakesChangeWithCashiers);
    assert_eq!(network.get_table().state().stakes, network.config.settings.stakes);
}

#[test]
fn approval_precedes_receipt() {
    let mut network = TestNetwork::new(Form { approve: true, ..Form::default() }, 2, None);
    network.seat_client(1);
    network.advance_time(100_000);
    assert_eq!(network.get_table().state().funding.as_ref().unwrap().issued, 0);
    let player = network.get_client_id(1);
    network.clients[0]
        .seat
        .submit_request(Request::OwnerCommand { command: OwnerCommand::Approve { player } });
    network.wait_until(|network| {
        network.get_table().state().find_seat(network.get_client_id(1)).is_some()
    });
    assert_eq!(network.get_table().state().pending_players, []);
}

#[test]
fn cashiers_settle_owner_close() {
    let mut network = TestNetwork::with_seated_players(2);
    network.stop_at_bet(0);
    network.clients[0].seat.submit_request(Request::OwnerCommand { command: OwnerCommand::Close });
    network.enable_autoplay();
    network.wait_until(|network| network.cashiers.iter().all(|node| node.cashier.is_finished()));
    network.run_until_idle();
    assert!(network.cashiers.iter().all(|node| node.paid.values().sum::<u64>() == 400));
    for client in &network.clients {
        assert!(client.seat.get_closing_certificate().is_none());
        assert!(client.seat.get_table().unwrap().is_over());
    }
    assert_eq!(network.submit_dispute(1, Reason::GameAborted, &[])[0].outcome, Outcome::Paid);
    network.audit_ledger();
}

#[test]
fn rejects_unsafe_cashier_settings() {
    let valid = TestNetwork::new(Form::default(), 1, None).config.settings.clone();
    let id = valid.cashiers.as_ref().unwrap().members[0].id;
    let bad_quorum =
        |quorum| ConfigViolation::QuorumOutOfRange { quorum, minimum: 2, cashier_count: 3 };
    type Mutation = fn(&mut Cashiers);
    let cases: [(Mutation, ConfigViolation); 7] = [
        (|cashiers| cashiers.quorum = 1, bad_quorum(1)),
        (|cashiers| cashiers.quorum = 4, bad_quorum(4)),
        (
            |cashiers| cashiers.members.clear(),
            ConfigViolation::CashierCountOutOfRange { count: 0, maximum: 16 },
        ),
        (
            |cashiers| cashiers.members[2].id = cashiers.members[0].id,
            ConfigViolation::DuplicateCashier { id },
        ),
        (
            |cashiers| cashiers.members[0].url = "javascript:alert(1)".into(),
            ConfigViolation::InvalidCashierUrl,
        ),
        (
            |cashiers| cashiers.members[0].address = Some(Address([1; 20])),
            ConfigViolation::CashierAddressMismatch,
        ),
        (|cashiers| cashiers.window = 0, ConfigViolation::CashierTimeoutOutOfRange),
    ];
    for (mutate, expected) in cases {
        let mut settings = valid.clone();
        mutate(settings.cashiers.as_mut().unwrap());
        assert_eq!(*settings.check_validity().unwrap_err().kind, expected.into());
    }
    let settings = GameSettings { deal: DealMode::Referee, ..valid };
    assert_matches!(
        *settings.check_validity().unwrap_err().kind,
        ViolationKind::Config(ConfigViolation::CashiersWithoutSealedDeal)
    );
}
