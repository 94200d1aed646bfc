//! The limits in `docs/reference/hosting.md` on requests, sockets and messages.

use std::io::{Read, Write};
use std::net::TcpStream;

use cutcard_protocol::Hash;
use cutcard_protocol::messages::{MAX_TO_HOST_BYTES, Role, ToClient, ToHost};
use tokio_tungstenite::tungstenite::Message;

use crate::fixture::{TestHost, wait_until};
use crate::raw_client::{
    RawClient, build_create_request, count_limit_hits, extract_address, generate_identity,
    post_create_request, send_http_request,
};

#[test]
fn rate_limits_table_creation() {
    let host = TestHost::start(|config| config.limits.max_tables = 0);
    // A request within the rate gets 409 from the table limit, so nothing is stored.
    let request = build_create_request(&host.url);
    let request_count = (0..)
        .take_while(|_| post_create_request(&host.url, &request).0 == 409)
        .take(100_000)
        .count();
    assert!(request_count >= 2000, "{request_count}");
    assert_eq!(count_limit_hits(&host.url, "new_tables"), 1);
}

#[test]
fn rejects_oversized_or_malformed_input() {
    let host = TestHost::start(|_| {});
    let link = host.create_table();
    for (message, reason) in [
        (Message::binary(vec![0xff; MAX_TO_HOST_BYTES]), "cannot be read: Unexpected variant"),
        (Message::binary(vec![0xff; MAX_TO_HOST_BYTES + 1]), "Message too long"),
        (Message::text("hello"), "binary, not text"),
    ] {
        let mut client = RawClient::join_as_spectator(&link);
        client.send_frame(message);
        client.assert_closed_with(reason);
    }
    assert_eq!(send_http_request(&host.url, "POST /api/tables", &[b' '; 32 << 10]).0, 400);
    assert_eq!(send_http_request(&host.url, "POST /api/tables", &[b' '; (32 << 10) + 1]).0, 413);
    assert_eq!(
        send_http_request(&host.url, &format!("GET /healthz?{}", "x".repeat(40 << 10)), &[]).0,
        431
    );
    for table in ["nonsense", &Hash::default().to_string()] {
        assert_eq!(
            RawClient::open_socket(&format!("{}/t/{table}", host.url), generate_identity()).err(),
            Some(404)
        );
    }
}

#[test]
fn rate_limits_messages_and_bad_entries() {
    let host = TestHost::start(|_| {});
    let link = host.create_table();
    let mut client = RawClient::join_as_spectator(&link);
    wait_until("the socket to be throttled", || {
        (0..4000).for_each(|_| client.send_frame(Message::Pong(Default::default())));
        count_limit_hits(&host.url, "messages") > 0
    });
    for (page, limit, reason) in
        [(0, "refusals", "too many messages were refused"), (7, "late", "too many entries came")]
    {
        let mut client = RawClient::join_as_spectator(&link);
        let entry = client.build_leave_request(page);
        wait_until("the socket to be closed", || {
            (0..250).for_each(|_| client.send_message(&entry));
            count_limit_hits(&host.url, limit) > 0
        });
        client.assert_closed_with(reason);
    }
}

#[test]
fn rate_limits_chat_per_socket_and_table() {
    let host = TestHost::start(|_| {});
    let link = host.create_table();
    let mut clients: Vec<_> = (0..40).map(|_| RawClient::join_as_spectator(&link)).collect();
    // Sends `message_count` chat messages from each client, and counts those that are broadcast.
    let count_broadcasts = |clients: &mut [RawClient], message_count: usize| -> usize {
        for client in clients.iter_mut() {
            (0..message_count)
                .for_each(|_| client.send_message(&ToHost::Chat(client.build_chat("nice hand"))));
        }
        let count_outcome = |client: &mut RawClient| loop {
            match client.receive_message().unwrap() {
                ToClient::Chat(chat) if chat.author == client.identity.id() => return 1,
                ToClient::Refused { reason, .. } if reason == "too much chat at once" => return 0,
                _ => {}
            }
        };
        clients
            .iter_mut()
            .map(|client| (0..message_count).map(|_| count_outcome(client)).sum::<usize>())
            .sum()
    };
    assert!((5..20).contains(&count_broadcasts(&mut clients[..1], 20)));
    assert!((10..39 * 5).contains(&count_broadcasts(&mut clients[1..], 5)));
}

#[test]
fn throttles_pongs_before_login() {
    let host = TestHost::start(|_| {});
    let link = host.create_table();
    let mut client = RawClient::open_socket(&link, generate_identity()).unwrap();
    client.write_raw(&[0x8a, 0x80, 0, 0, 0, 0].repeat(20_000));
    wait_until("the pongs to be throttled", || count_limit_hits(&host.url, "messages") > 0);
}

#[test]
fn throttles_empty_continuation_frames() {
    let host = TestHost::start(|_| {});
    let link = host.create_table();
    let mut client = RawClient::join_as_spectator(&link);
    // The first frame starts a binary message, and no frame ends it.
    client.write_raw(&[0x02, 0x80, 0, 0, 0, 0]);
    client.write_raw(&[0x00, 0x80, 0, 0, 0, 0].repeat(20_000));
    wait_until("the frames to be throttled", || count_limit_hits(&host.url, "messages") > 0);
}

#[test]
fn limits_sockets_per_identity() {
    let host = TestHost::start(|_| {});
    let link = host.create_table();
    let identity = generate_identity();
    let _observers: Vec<_> = (0..8)
        .map(|_| RawClient::log_in(&link, identity.clone(), Role::Observer).unwrap())
        .collect();
    let reason = RawClient::log_in(&link, identity.clone(), Role::Observer).err().unwrap();
    assert!(reason.contains("identity has too many connections"));
    let first = RawClient::log_in(&link, identity.clone(), Role::Player).unwrap();
    RawClient::log_in(&link, identity, Role::Player).unwrap();
    first.assert_closed_with("played from another tab");
}

#[test]
fn closes_connections_on_request_and_login_timeouts() {
    let host = TestHost::start(|_| {});
    let link = host.create_table();
    let mut spectator = RawClient::join_as_spectator(&link);
    let mut partial_request = TcpStream::connect(extract_address(&link)).unwrap();
    partial_request.write_all(b"GET /healthz HTTP/1.1\r\n").unwrap();

    RawClient::open_socket(&link, generate_identity())
        .unwrap()
        .assert_closed_with("the login took too long");
    let _ = partial_request.read_to_end(&mut Vec::new());
    spectator.assert_connected();
}
