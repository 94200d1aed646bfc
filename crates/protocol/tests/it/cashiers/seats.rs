//! What a seat requires of the cashiers, and how it plays on through them.

use cutcard_protocol::messages::ToClient;
use cutcard_protocol::{CashierShortfall, Form, Notice, Output, encode};

use super::network::{Node, TestNetwork};

#[test]
fn posts_no_key_while_too_few_cashiers_are_reached() {
    let mut network = TestNetwork::with_seated_players(3);
    network.stop_at_bet(0);
    network.drop_filter =
        Box::new(|from, to, _| to == Node::Seat(2) && matches!(from, Node::Cashier(0 | 1)));
    (0..2).for_each(|cashier| network.clients[2].seat.cashier_disconnected(cashier));
    network.enable_autoplay();
    network.stop_at_bet(1);
    assert_eq!(
        network.get_table().get_hand().unwrap().find_player_index(network.get_client_id(2)),
        None
    );
    let expected = CashierShortfall { reached: 1, required: 2 };
    let is_warning = |output: &Output| match output {
        Output::Notice(Notice::TooFewCashiers(shortfall)) => *shortfall == expected,
        _ => false,
    };
    assert!(network.clients[2].outputs.iter().any(is_warning));

    network.drop_filter = Box::new(|_, _, _| false);
    network.restart_cashier(0);
    network.enable_autoplay();
    network.stop_at_bet(2);
    assert_eq!(network.get_table().get_hand().unwrap().players.len(), 3);
}

#[test]
fn tournament_seat_plays_on_after_host_disconnects_it() {
    let mut network = TestNetwork::new(
        Form { seats: Some(2), sit_and_go: Some(1000), ..Form::default() },
        2,
        None,
    );
    network.seat_client(1);
    network.advance_time(10_000);
    let disconnect = encode(&ToClient::Disconnect { reason: "closed".into() });
    network.clients[1].seat.handle_message(&disconnect, network.now);
    network.drop_filter = Box::new(|from, to, _| from == Node::Seat(1) && to == Node::Host);
    network.seat_client(0);
    network.stop_at_bet(3);
    assert_eq!(network.count_timeouts(), 0);
    assert!(
        !network.clients[1].outputs.iter().any(|output| matches!(output, Output::Dismissed(_)))
    );
}
