//! The limits in `docs/reference/hosting.md` that involve a flag, a command or a bot process. The
//! host crate tests the others.

use std::assert_matches;

use cutcard_client::{Home, Session};
use cutcard_protocol::messages::{Role, ToClient, ToHost};
use cutcard_protocol::{Body, Entry, Event, Kind, Notice, Output, Request, SeatRequest};

use super::raw_client::{
    RawClient, build_create_request, count_limit_hits, generate_identity, post_create_request,
};
use super::{count_hands, fetch_metric, seat_two_bots, send_http_request};
use crate::harness::{HostProcess, TestEnvironment, wait_until};

fn start_host_with_table(args: &[&str]) -> (HostProcess, String, TestEnvironment) {
    let environment = TestEnvironment::new();
    let host = environment.start_host("host", args);
    let link = environment.create_table(&host, &[]);
    (host, link, environment)
}

#[test]
fn restricts_table_creation_to_operator() {
    let (host, _, environment) = start_host_with_table(&[]);
    environment
        .run("other", &["table", "new", &host.url])
        .assert_exit(2, "only this host's operator may open tables");
    let mut forged = build_create_request(&host.url);
    forged.config.owner = Home::new(environment.resolve_path("host")).load_identity().unwrap().id();
    let expected = (400, "the owner has not signed the table configuration".into());
    assert_eq!(post_create_request(&host.url, &forged), expected);
    assert_eq!(
        send_http_request(&host.url, &format!("GET /t/{}/ledger", forged.config.id()), &[]).0,
        404
    );
}

#[test]
fn table_limit_exempts_operator() {
    let (host, link, environment) = start_host_with_table(&["--open", "--max-tables", "2"]);
    environment.run("other", &["table", "new", &host.url]).expect_success();
    environment.run("other", &["table", "new", &host.url]).assert_exit(2, "has 2 open tables");
    environment.run("host", &["table", "close", &link]).expect_success();
    wait_until("the closed table to stop counting", || {
        (post_create_request(&host.url, &build_create_request(&host.url)).0 == 200).then_some(())
    });
    assert_eq!(post_create_request(&host.url, &build_create_request(&host.url)).0, 409);
    environment.create_table(&host, &[]);
}

/// Logs in as the web client does, without asking for a seat.
fn connect_unseated_player(link: &str) -> RawClient {
    RawClient::log_in(link, generate_identity(), Role::Player).unwrap()
}

/// Connects as a spectator, and then takes a seat on the same socket.
fn connect_seated_player(link: &str) -> RawClient {
    let mut client = connect_unseated_player(link);
    let seat_request =
        SeatRequest { name: "Eve".parse().unwrap(), kind: Kind::Person, seat: None, buy_in: None };
    let body = Body::Request { page: 0, counter: 0, request: Request::Sit(seat_request) };
    client.send_message(&ToHost::Entry(Entry::sign(&client.identity, client.config.id(), body)));
    assert_matches!(client.receive_message(), Some(ToClient::Update(_)));
    client.assert_connected();
    client
}

#[test]
fn crowded_table_evicts_oldest_spectator_for_new_player() {
    let (_host, link, environment) = start_host_with_table(&[]);
    let mut seated = connect_seated_player(&link);
    let mut spectators: Vec<_> = (0..500).map(|_| connect_unseated_player(&link)).collect();
    environment.spawn_bot(&link, "Ada", &[]).wait_for_output("takes seat");
    spectators.remove(0).assert_closed_with("too many spectators");
    seated.assert_connected();
}

#[test]
fn full_host_evicts_oldest_spectator_for_new_player() {
    let (_host, link, environment) = start_host_with_table(&["--max-connections", "10"]);
    let mut seated = connect_seated_player(&link);
    let mut spectators: Vec<_> = (0..9).map(|_| connect_unseated_player(&link)).collect();
    environment.spawn_bot(&link, "Ada", &[]).wait_for_output("takes seat");
    spectators.remove(0).assert_closed_with("too many connections");
    seated.assert_connected();
}

#[test]
fn host_full_of_members_refuses_connection() {
    let (host, link, environment) = start_host_with_table(&["--max-connections", "3"]);
    wait_until("the first connections to end", || {
        (fetch_metric(&host.url, "connections") == 1).then_some(())
    });
    let owner = Home::new(environment.resolve_path("host")).load_identity().unwrap();
    let _members: Vec<_> =
        (0..3).map(|_| RawClient::log_in(&link, owner.clone(), Role::Observer).unwrap()).collect();
    assert_eq!(
        send_http_request(&host.url, "GET /healthz", &[]),
        (503, "this server has too many connections".into())
    );
}

#[test]
fn slow_reader_reconnects_and_catches_up() {
    let (host, link, environment) = start_host_with_table(&[]);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let mut reader = Session::new_observer(link.parse().unwrap(), generate_identity());
    let mut next_output = || runtime.block_on(reader.next_output()).unwrap();
    while !matches!(next_output(), Output::Notice(Notice::CaughtUp)) {}

    let bots = seat_two_bots(&environment, &link);
    wait_until("the reader to be dropped", || {
        (count_limit_hits(&host.url, "backlog") > 0).then_some(())
    });
    let hand_count = count_hands(&environment, &link) + 2;
    environment.wait_for_hands(&link, hand_count);
    drop(bots);

    let mut hand_numbers = Vec::new();
    let mut has_reconnected = false;
    while hand_numbers.last() != Some(&hand_count) {
        match next_output() {
            Output::Event(Event::HandEnded(record)) => hand_numbers.push(record.number),
            Output::Reconnect(_) => has_reconnected = true,
            _ => {}
        }
    }
    assert!(has_reconnected);
    assert_eq!(hand_numbers, Vec::from_iter(1..=hand_count));
    assert_eq!(fetch_metric(&host.url, "timeouts_total"), 0);
}
