//! Cashing out by a claim, through the cashiers alone.

use std::assert_matches;

use cutcard_protocol::funding::*;
use cutcard_protocol::*;

use super::escrow::{create_escrow_table, get_payout_address};
use super::network::{
    CLOSING_WINDOW, Node, SILENCE_TIMEOUT, TestNetwork, decode_entry, expect_rejection,
};

/// The silence timeout, 1.5 closing windows, and the host's tolerance with a margin.
pub const PAYOUT_TIMEOUT: Millis = SILENCE_TIMEOUT + CLOSING_WINDOW * 3 / 2 + 15_000;

pub fn sign_claim(
    network: &TestNetwork,
    client: usize,
    build_kind: impl Fn(Option<&funding::CheckpointAccount>) -> Option<ClaimKind>,
) -> Claim {
    let account = network.cashiers[0]
        .cashier
        .get_certificate()
        .and_then(|certificate| certificate.checkpoint.find_account(network.get_client_id(client)));
    Claim::new(&network.clients[client].identity, network.config.id(), build_kind(account).unwrap())
}

pub fn sign_refund_claim(network: &TestNetwork, client: usize, deposited: u64) -> Claim {
    sign_claim(network, client, |account| {
        ClaimKind::build_refund(account, get_payout_address(client), deposited)
    })
}

pub fn submit_claim(network: &mut TestNetwork, client: usize, claim: Claim, cashiers: &[usize]) {
    let dispute = DisputeRequest::new(
        &network.clients[client].identity,
        network.config.id(),
        Reason::GameAborted,
        Vec::new(),
    );
    for &index in cashiers {
        network.cashiers[index]
            .cashier
            .handle_dispute(DisputeRequest { claim: Some(claim), ..dispute.clone() }, network.now)
            .unwrap();
    }
}

pub fn is_claim(message: &[u8]) -> bool {
    decode_entry(message).is_some_and(|entry| {
        matches!(entry.body, Body::Attest { attestation: Attestation::Claim(_), .. })
    })
}

/// Creates a table that is paused before the first hand, with two players who have 200 chips each.
fn create_paused_table() -> TestNetwork {
    let mut network = TestNetwork::new(Form::default(), 2, None);
    network.clients[0].seat.submit_request(Request::OwnerCommand { command: OwnerCommand::Pause });
    (0..2).for_each(|client| network.seat_client(client));
    network.advance_time(10_000);
    network
}

/// Advances the time by `duration`, while the owner's commands make the host close pages.
fn advance_pages(network: &mut TestNetwork, duration: Millis) {
    for _ in 0..5 {
        network.clients[0]
            .seat
            .submit_request(Request::OwnerCommand { command: OwnerCommand::Pause });
        network.advance_time(duration / 5);
    }
}

/// Asserts that client 1, which cannot reach the host, is paid in time whether or not the host logs
/// its claim.
fn assert_player_cashes_out(disconnect: impl Fn(&mut TestNetwork)) {
    for is_claim_logged in [true, false] {
        let mut network = create_paused_table();
        disconnect(&mut network);
        network.drop_filter = Box::new(move |from, to, message| {
            from == Node::Seat(1)
                || to == Node::Seat(1)
                || (!is_claim_logged && to == Node::Host && is_claim(message))
        });
        advance_pages(&mut network, 20_000);
        assert!(
            network.clients[1].seat.get_table().unwrap().get_position().page
                < network.get_table().get_position().page
        );
        let claim = sign_claim(&network, 1, ClaimKind::build_leave);
        submit_claim(&mut network, 1, claim, &[0, 1, 2]);
        assert_eq!(network.list_dispute_results(1)[0].outcome, Outcome::Pending);
        advance_pages(&mut network, PAYOUT_TIMEOUT);
        let outcome = if is_claim_logged { Outcome::Paid } else { Outcome::Refunded };
        for result in network.list_dispute_results(1) {
            assert_eq!(result.outcome, outcome, "{result:?}");
            assert_eq!(result.chips, 200, "{result:?}");
        }
        assert_eq!(network.has_any_close_vote(), !is_claim_logged);
        network.audit_ledger();
    }
}

#[test]
fn disconnected_player_cashes_out_by_claim() {
    assert_player_cashes_out(|network| {
        network.send_message(
            Node::Host,
            Node::Seat(1),
            encode(&messages::ToClient::Disconnect { reason: "go away".into() }),
        );
        network.run_until_idle();
        assert!(
            network.clients[1].outputs.iter().any(|output| matches!(output, Output::Dismissed(_)))
        );
    });
}

#[test]
fn cashes_out_without_signed_log_hash() {
    assert_player_cashes_out(|network| {
        network.drop_filter = Box::new(|_, to, _| to == Node::Seat(1));
        advance_pages(network, 20_000);
        network.clients[1].seat.submit_request(Request::Leave);
        network.advance_time(10_000);
        assert!(
            network.get_table().state().find_seat(network.get_client_id(1)).is_some(),
            "the request was for an old page"
        );
    });
}

#[test]
fn leave_claim_does_not_void_long_hand() {
    let mut network = TestNetwork::new(Form { clock: Some(400), ..Form::default() }, 2, None);
    (0..2).for_each(|client| network.seat_client(client));
    let loser = network.stop_at_bet(1);
    let claim = sign_claim(&network, loser, ClaimKind::build_leave);
    for _ in 0..3 {
        submit_claim(&mut network, loser, claim, &[0, 1, 2]);
        network.advance_time(SILENCE_TIMEOUT / 2);
    }
    assert_eq!(network.get_table().get_step(), Step::Bet);
    assert_eq!(network.list_dispute_results(loser)[0].outcome, Outcome::Pending);
    assert_matches!(
        expect_rejection(
            network.get_table(),
            &network.sign_attestation(0, Attestation::Claim(claim))
        ),
        ViolationKind::Claim(ClaimViolation::SeatNotHeld)
    );
    network.enable_autoplay();
    network.advance_time(PAYOUT_TIMEOUT);
    assert_eq!(network.get_table().state().hands, 2);
    assert_eq!(network.get_table().state().find_seat(network.get_client_id(loser)), None);
    assert!(!network.has_any_close_vote());
}

#[test]
fn stale_claim_ignores_reseated_player() {
    let mut network = create_escrow_table(&[900], None);
    network.seat_client(0);
    network.advance_time(10_000);
    let leave = sign_claim(&network, 0, ClaimKind::build_leave);
    let refund = sign_refund_claim(&network, 0, 900);
    submit_claim(&mut network, 0, leave, &[0]);
    network.advance_time(10_000);
    assert_eq!(network.cashiers[0].paid[&network.get_client_id(0)], 200);
    network.seat_client(0);
    network.advance_time(10_000);

    let forged = Claim { kind: ClaimKind::Leave { paid_in: 400 }, ..leave };
    for (claim, expected) in [
        (leave, ClaimViolation::SeatNotHeld),
        (refund, ClaimViolation::DrawnTotalChanged),
        (forged, ClaimViolation::InvalidSignature),
    ] {
        assert_eq!(
            expect_rejection(
                network.get_table(),
                &network.sign_attestation(0, Attestation::Claim(claim))
            ),
            expected.into()
        );
    }
    [leave, refund].into_iter().for_each(|claim| submit_claim(&mut network, 0, claim, &[0, 1, 2]));
    network.advance_time(PAYOUT_TIMEOUT);
    assert!(network.get_table().state().find_seat(network.get_client_id(0)).is_some());
    assert!(!network.has_any_close_vote());
    assert_eq!(network.cashiers[0].paid[&network.get_client_id(0)], 200);
}

#[test]
fn claim_does_not_forfeit_sit_and_go() {
    let mut network = TestNetwork::new(
        Form { seats: Some(2), sit_and_go: Some(1000), ..Form::default() },
        2,
        None,
    );
    (0..2).for_each(|client| network.seat_client(client));
    network.stop_at_bet(1);
    assert_matches!(
        expect_rejection(
            network.get_table(),
            &network.sign_attestation(
                0,
                Attestation::Claim(sign_claim(&network, 0, ClaimKind::build_leave))
            )
        ),
        ViolationKind::Claim(ClaimViolation::TournamentStarted)
    );
}
