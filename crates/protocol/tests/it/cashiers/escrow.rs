//! What a table with an escrow requires of deposits, addresses and signatures.

use std::assert_matches;

use cutcard_protocol::funding::*;
use cutcard_protocol::*;

use super::network::{Node, TestNetwork, create_evm_key, expect_rejection, sign_evm_checkpoint};

const CONTRACT: Address = Address([0xcc; 20]);

pub fn get_payout_address(client: usize) -> Address {
    Address([client as u8 + 1; 20])
}

fn set_vault(network: &mut TestNetwork, deposits: &[u64], is_exiting: bool) {
    let deposited = deposits.iter().enumerate().map(|(client, &chips)| {
        ((network.get_client_id(client), get_payout_address(client)), chips)
    });
    let vault = Vault {
        deposited: deposited.collect(),
        stage: if is_exiting { VaultStage::Exiting } else { VaultStage::Open },
    };
    network.cashiers.iter_mut().for_each(|node| node.cashier.set_vault(Some(vault.clone())));
}

pub fn create_escrow_table(deposits: &[u64], rake: Option<Rake>) -> TestNetwork {
    create_escrow_table_with(Form::default(), deposits, rake)
}

pub fn create_escrow_table_with(form: Form, deposits: &[u64], rake: Option<Rake>) -> TestNetwork {
    let token = Address::ZERO;
    let contract = CONTRACT;
    let escrow = EscrowSettings {
        chain_id: 1,
        contract,
        token,
        chip_size: 7,
        depth: 2,
        timeout: 60,
        window: 60,
        rake,
    };
    let mut network = TestNetwork::new(
        Form { blinds: Some(Blinds(25, 50)), stack: Some(200), ..form },
        2,
        Some(escrow),
    );
    set_vault(&mut network, deposits, false);
    (0..2).for_each(|client| network.clients[client].seat.set_payout(get_payout_address(client)));
    network
}

fn get_paid_in(network: &TestNetwork, client: usize) -> u64 {
    network
        .get_table()
        .state()
        .find_account(network.get_client_id(client))
        .map_or(0, |account| account.paid_in)
}

#[test]
fn deposit_buys_once_for_signed_address() {
    let mut network = create_escrow_table(&[399, 200], None);
    network.clients[1].seat.set_payout(get_payout_address(5));
    (0..2).for_each(|client| network.seat_client(client));
    network.advance_time(60_000);
    assert_eq!([0, 1].map(|client| get_paid_in(&network, client)), [200, 0]);

    network.clients[0].seat.submit_request(Request::Leave);
    network.seat_client(0);
    network.advance_time(60_000);
    assert_eq!(
        get_paid_in(&network, 0),
        200,
        "199 are left of the deposit, and what was cashed out is no deposit"
    );
    set_vault(&mut network, &[400], false);
    network.seat_client(0);
    network.advance_time(60_000);
    assert_eq!(get_paid_in(&network, 0), 400);
}

#[test]
fn refunds_only_unplayed_deposit() {
    let mut network = create_escrow_table(&[500], None);
    network.seat_client(0);
    for (chips, paid) in [(301, 0), (300, 300), (1, 300)] {
        network.clients[0].seat.submit_request(Request::Refund { chips });
        network.advance_time(20_000);
        assert_eq!(network.cashiers[0].paid[&network.get_client_id(0)], paid, "asking for {chips}");
        assert_eq!(get_paid_in(&network, 0), 200, "asking for {chips}");
    }
}

#[test]
fn reverted_deposit_blocks_next_hand() {
    let mut network = create_escrow_table(&[200, 200], None);
    (0..2).for_each(|client| network.seat_client(client));
    network.stop_at_bet(0);
    set_vault(&mut network, &[200, 0], false);
    network.enable_autoplay();
    network.advance_time(60_000);
    assert_eq!(network.get_table().state().hands, 1);
    assert!(!network.get_table().is_checkpointed());
}

#[test]
fn payout_address_is_payable_and_fixed() {
    let mut network = create_escrow_table(&[200], None);
    network.seat_client(0);
    network.advance_time(10_000);
    let sign_request = |client: usize, request| {
        let body =
            Body::Request { page: network.get_table().get_position().page, counter: 0, request };
        Entry::sign(&network.clients[client].identity, network.config.id(), body)
    };
    assert_matches!(
        expect_rejection(
            network.get_table(),
            &sign_request(0, Request::Payout { address: get_payout_address(1) })
        ),
        ViolationKind::Funding(FundingViolation::PayoutAddressFixed { .. })
    );
    for address in [Address::ZERO, CONTRACT] {
        assert_matches!(
            expect_rejection(network.get_table(), &sign_request(1, Request::Payout { address })),
            ViolationKind::Funding(FundingViolation::UnpayableAddress { .. })
        );
    }
    let seat_request =
        SeatRequest { name: "Q".parse().unwrap(), kind: Kind::Bot, seat: None, buy_in: None };
    assert_matches!(
        expect_rejection(network.get_table(), &sign_request(1, Request::Sit(seat_request))),
        ViolationKind::Funding(FundingViolation::MissingPayoutAddress)
    );
}

#[test]
fn rejects_invalid_evm_signature() {
    let mut network = create_escrow_table(&[200], None);
    network.stopped_nodes.push(Node::Cashier(2));
    network.seat_client(0);
    network.advance_time(10_000);
    let checkpoint = network.get_table().state().build_checkpoint(&network.config);
    let sign = |key: usize, checkpoint: &Checkpoint| {
        Some(Box::new(sign_evm_checkpoint(&create_evm_key(key), &network.config, checkpoint)))
    };
    let sign_attestation = |evm| {
        network.sign_attestation(
            2,
            Attestation::Checkpoint { digest: checkpoint.compute_digest(), evm, hold: false },
        )
    };
    let closing = Checkpoint { closing: true, ..checkpoint.clone() };
    for evm in
        [None, sign(0, &checkpoint), sign(2, &closing), Some(Box::new(EvmSignature([0; 65])))]
    {
        assert_matches!(
            expect_rejection(network.get_table(), &sign_attestation(evm)),
            ViolationKind::Attestation(AttestationViolation::InvalidEvmSignature { .. })
        );
    }
    network.get_table().clone().apply(&sign_attestation(sign(2, &checkpoint))).unwrap();
}

#[test]
fn exit_closes_pages_and_blocks_hands() {
    let mut network = create_escrow_table(&[200, 200], None);
    (0..2).for_each(|client| network.seat_client(client));
    network.stop_at_bet(0);
    set_vault(&mut network, &[200, 200], true);
    network.enable_autoplay();
    network.advance_time(10_000);
    assert_eq!(network.get_table().state().hands, 1);
    assert_eq!(network.get_table().get_step(), Step::Lobby);
    assert!(network.cashiers[0].cashier.get_certificate().unwrap().checkpoint.page > 2);

    set_vault(&mut network, &[200, 200], false);
    network.stop_at_bet(1);
    // Cashiers who cannot read the vault let no hand begin either.
    network.cashiers.iter_mut().for_each(|node| node.cashier.set_vault(None));
    network.enable_autoplay();
    network.advance_time(60_000);
    assert_eq!(network.get_table().state().hands, 2);
    assert_eq!(network.get_table().get_step(), Step::Lobby);
}

#[test]
fn rake_matches_configured_share() {
    let rake = Rake { basis_points: 500, cap: 20, to: get_payout_address(9) };
    assert_eq!(rake.compute_shares(&[0, 39, 0]), [0, 1, 0]);
    assert_eq!(rake.compute_shares(&[3000, 0, 1000]), [15, 0, 5]);
    assert_eq!(rake.compute_shares(&[0, 0]), [0, 0]);

    let mut network = create_escrow_table(&[200, 200], Some(rake));
    (0..2).for_each(|client| network.seat_client(client));
    network.stop_at_bet(1);
    let checkpoint = network.get_table().state().build_checkpoint(&network.config);
    let mut balances: Vec<_> = checkpoint.accounts.iter().map(|account| account.balance).collect();
    balances.sort_unstable();
    assert_eq!(balances, vec![2, 150, 248]);
    assert_eq!(checkpoint.accounts[0].id, RAKE);
    assert_eq!(checkpoint.accounts[0].payout, rake.to);
    assert_eq!(
        network
            .get_table()
            .state()
            .compute_settlement(&network.config.settings)
            .balances
            .iter()
            .map(|balance| balance.net)
            .sum::<i64>(),
        0
    );
    assert_eq!(
        network
            .audit_ledger()
            .iter()
            .filter(|event| matches!(event, Event::Raked { chips: 2, .. }))
            .count(),
        1
    );
}

#[test]
fn rejects_address_with_bad_checksum() {
    let text = "0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed";
    assert_eq!(text.to_lowercase().parse::<Address>().unwrap().to_string(), text);
    assert!(text.replace("5aA", "6aA").parse::<Address>().unwrap_err().contains("typing error"));
    assert!(text[2..].parse::<Address>().is_err());
}
