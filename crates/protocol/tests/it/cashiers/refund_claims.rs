//! Refund claims: neither the host nor other players can delay one, and none can void a hand.

use std::assert_matches;

use cutcard_protocol::funding::*;
use cutcard_protocol::*;
use rand::SeedableRng;
use rand::rngs::StdRng;

use super::claims::{PAYOUT_TIMEOUT, is_claim, sign_claim, sign_refund_claim, submit_claim};
use super::escrow::{create_escrow_table, create_escrow_table_with, get_payout_address};
use super::network::{Node, SILENCE_TIMEOUT, TestNetwork, expect_rejection};

fn submit_request(network: &mut TestNetwork, author: &Identity, request: Request) {
    let body = Body::Request {
        page: network.get_table().get_position().page,
        counter: network.get_table().next_counter(author.id()),
        request,
    };
    network
        .dealer
        .submit_entry(Entry::sign(author, network.config.id(), body), network.now)
        .unwrap();
}

#[test]
fn censored_refund_is_paid_or_closes_table() {
    for logged_cashier_count in 0..=2 {
        let mut network = create_escrow_table(&[0, 500], None);
        network.drop_filter = Box::new(move |from, to, message| {
            to == Node::Host
                && is_claim(message)
                && matches!(from, Node::Cashier(index) if index >= logged_cashier_count)
        });
        let claim = sign_refund_claim(&network, 1, 500);
        submit_claim(&mut network, 1, claim, &[0, 1, 2]);
        assert_eq!(network.list_dispute_results(1)[0].outcome, Outcome::Pending);
        network.advance_time(PAYOUT_TIMEOUT);
        // The contract returns whatever a closing checkpoint does not count.
        assert!(
            network
                .cashiers
                .iter()
                .all(|node| node.cashier.is_finished() == (logged_cashier_count < 2)),
            "{logged_cashier_count}"
        );
        assert_eq!(
            network.cashiers[0].paid.get(&network.get_client_id(1)),
            (logged_cashier_count == 2).then_some(&500)
        );
        network.audit_ledger();
    }
}

#[test]
fn request_flood_does_not_delay_refund() {
    let mut network = create_escrow_table(&[0, 500], None);
    let mut rng = StdRng::seed_from_u64(1);
    let attackers: Vec<_> = (0..64).map(|_| Identity::generate_random(&mut rng)).collect();
    // They fill every unfunded account, and then open receipts for as many chips as a table may
    // refund.
    attackers.iter().for_each(|identity| {
        submit_request(&mut network, identity, Request::Payout { address: get_payout_address(7) })
    });
    for (page, half) in (1..).zip(attackers[..50].chunks(25)) {
        network.wait_until(|network| network.get_table().get_position().page == page);
        half.iter().chain(half).for_each(|identity| {
            submit_request(&mut network, identity, Request::Refund { chips: MAX_BUY_IN })
        });
    }
    let claim = sign_refund_claim(&network, 1, 500);
    submit_claim(&mut network, 1, claim, &[0, 1, 2]);
    network.advance_time(10_000);
    assert_eq!(network.cashiers[0].paid[&network.get_client_id(1)], 500);
}

#[test]
fn bad_refund_claims_do_not_close_table() {
    let mut network = create_escrow_table(&[0, 500], None);
    for (round, paid) in
        [(&[(501, 0), (501, 1)][..], 0), (&[(100, 0), (101, 1), (102, 2)], 100), (&[(500, 2)], 500)]
    {
        for &(deposited, cashier) in round {
            let claim = sign_refund_claim(&network, 1, deposited);
            submit_claim(&mut network, 1, claim, &[cashier]);
        }
        network.advance_time(PAYOUT_TIMEOUT);
        assert_eq!(
            network.cashiers[0].paid.get(&network.get_client_id(1)).copied().unwrap_or(0),
            paid
        );
    }
    assert!(!network.has_any_close_vote());
}

#[test]
fn excess_refund_claims_do_not_void_hand() {
    let mut network =
        create_escrow_table_with(Form { clock: Some(400), ..Form::default() }, &[200, 900], None);
    (0..2).for_each(|client| network.seat_client(client));
    network.stop_at_bet(0);
    let drawn = |network: &TestNetwork| {
        network.get_table().state().get_drawn_total(network.get_client_id(1))
    };
    let deferred_total = (200..900).find(|&before| {
        let claim = sign_claim(&network, 1, |_| {
            Some(ClaimKind::Refund { payout: get_payout_address(1), drawn: before, chips: 1 })
        });
        submit_claim(&mut network, 1, claim, &[0, 1, 2]);
        network.run_until_idle();
        drawn(&network) == before
    });
    network.advance_time(PAYOUT_TIMEOUT);
    assert!(!network.has_any_close_vote());
    network.enable_autoplay();
    network.wait_until(|network| network.get_table().state().hands == 2);
    assert_eq!(Some(drawn(&network) - 1), deferred_total, "the next page takes it");
    network.audit_ledger();
}

#[test]
fn host_claim_flood_does_not_delay_refund() {
    for restarts_their_waits in [true, false] {
        let mut network = create_escrow_table(&[], None);
        let mut rng = StdRng::seed_from_u64(1);
        let accomplices: Vec<_> = (0..40).map(|_| Identity::generate_random(&mut rng)).collect();
        let accounts = accomplices
            .iter()
            .map(Identity::id)
            .chain([network.get_client_id(1)])
            .map(|id| ((id, get_payout_address(1)), 500));
        let vault = Vault { deposited: accounts.collect(), stage: VaultStage::Open };
        let set_vaults = |network: &mut TestNetwork, vault: Option<&Vault>| {
            network.cashiers.iter_mut().for_each(|node| node.cashier.set_vault(vault.cloned()));
            network.advance_time(1_000);
        };
        set_vaults(&mut network, Some(&vault));
        network.drop_filter = Box::new(|_, to, message| to == Node::Host && is_claim(message));
        for accomplice in &accomplices {
            let claim = Some(Claim::new(
                accomplice,
                network.config.id(),
                ClaimKind::build_refund(None, get_payout_address(1), 500).unwrap(),
            ));
            let dispute = DisputeRequest {
                claim,
                ..DisputeRequest::new(accomplice, network.config.id(), Reason::NoPayout, vec![])
            };
            network.cashiers.iter_mut().for_each(|node| {
                node.cashier.handle_dispute(dispute.clone(), network.now).unwrap()
            });
        }
        // The vault is briefly unreadable for every cashier.
        [Some(&vault), None, Some(&vault)]
            .into_iter()
            .for_each(|vault| set_vaults(&mut network, vault));
        let claim = sign_refund_claim(&network, 1, 500);
        submit_claim(&mut network, 1, claim, &[0, 1, 2]);
        for _ in 0..2 {
            network.advance_time(1_000);
            for accomplice in accomplices.iter().filter(|_| restarts_their_waits) {
                submit_request(
                    &mut network,
                    accomplice,
                    Request::Payout { address: get_payout_address(1) },
                );
            }
            network.advance_time(SILENCE_TIMEOUT * 3 / 5);
        }
        assert!(network.has_any_close_vote(), "{restarts_their_waits}");
    }
}

#[test]
fn conflicting_refunds_do_not_reset_timer() {
    let mut network = create_escrow_table(&[0, 500], None);
    network.stopped_nodes.push(Node::Cashier(2));
    network.drop_filter = Box::new(|_, to, message| to == Node::Host && is_claim(message));
    // Anyone can add to a deposit, and its player then claims the new total.
    let conflicting_claims =
        [sign_refund_claim(&network, 1, 499), sign_refund_claim(&network, 1, 500)];
    for claim in conflicting_claims.into_iter().cycle().take(4) {
        submit_claim(&mut network, 1, conflicting_claims[1], &[0, 1]);
        network
            .dealer
            .submit_entry(network.sign_attestation(2, Attestation::Claim(claim)), network.now)
            .unwrap();
        network.advance_time(SILENCE_TIMEOUT / 3);
    }
    assert!(network.has_any_close_vote());
}

#[test]
fn refund_claim_excludes_open_receipts() {
    let mut network = create_escrow_table(&[0, 500], None);
    let player = network.clients[1].identity.clone();
    submit_request(&mut network, &player, Request::Payout { address: get_payout_address(1) });
    submit_request(&mut network, &player, Request::Refund { chips: 100 });
    for drawn in [100, 0] {
        let claim = sign_claim(&network, 1, |_| {
            Some(ClaimKind::Refund { payout: get_payout_address(1), drawn, chips: 100 })
        });
        assert_matches!(
            expect_rejection(
                network.get_table(),
                &network.sign_attestation(0, Attestation::Claim(claim))
            ),
            ViolationKind::Claim(ClaimViolation::ReceiptOpen)
        );
    }
}

#[test]
fn zero_chip_claim_does_not_request_close() {
    let mut network = create_escrow_table(&[200], None);
    network.kill_host();
    let claim = Some(sign_claim(&network, 1, |_| {
        Some(ClaimKind::Refund { payout: get_payout_address(1), drawn: 0, chips: 0 })
    }));
    let dispute = DisputeRequest::new(
        &network.clients[1].identity,
        network.config.id(),
        Reason::GameAborted,
        Vec::new(),
    );
    for node in &mut network.cashiers {
        node.cashier
            .handle_dispute(DisputeRequest { claim, ..dispute.clone() }, network.now)
            .unwrap_err();
    }
    network.advance_time(PAYOUT_TIMEOUT);
    assert!(!network.has_any_close_vote());
}
