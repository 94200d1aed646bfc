//! Logins and messages whose signatures do not belong to their connection.

use std::assert_matches;

use cutcard_protocol::messages::{Chat, Login, Role, ToClient, ToHost};
use cutcard_protocol::{Hash, LogPosition, SignedLogHash};

use crate::fixture::TestHost;
use crate::raw_client::{RawClient, generate_identity};

#[test]
fn rejects_forged_or_replayed_login() {
    let host = TestHost::start(|_| {});
    let link = host.create_table();
    let other = RawClient::open_socket(&link, generate_identity()).unwrap();
    let forgeries: [&dyn Fn(&RawClient) -> ToHost; 4] = [
        &|client| {
            ToHost::Login(Login { id: other.identity.id(), ..client.build_login(Role::Player) })
        },
        &|_| ToHost::Login(other.build_login(Role::Player)),
        &|client| ToHost::Login(Login { role: Role::Player, ..client.build_login(Role::Observer) }),
        &|client| client.build_leave_request(0),
    ];
    for forge in forgeries {
        let mut client = RawClient::open_socket(&link, generate_identity()).unwrap();
        client.send_message(&forge(&client));
        client.assert_closed_with("must be a login signed for this connection");
    }
}

#[test]
fn ignores_forged_log_hash_in_login() {
    let host = TestHost::start(|_| {});
    let link = host.create_table();
    let mut client = RawClient::open_socket(&link, generate_identity()).unwrap();
    let forged_hash = SignedLogHash::new(
        &client.identity,
        client.config.id(),
        LogPosition { page: 9, entries: 0 },
        Hash::default(),
    );
    client.send_message(&ToHost::Login(Login {
        signed_log_hash: Some(forged_hash),
        page: Some(u64::MAX),
        ..client.build_login(Role::Player)
    }));
    assert_matches!(client.receive_message(), Some(ToClient::Update(_)));
    RawClient::join_as_spectator(&link);
}

#[test]
fn rejects_messages_from_other_identity() {
    let host = TestHost::start(|_| {});
    let link = host.create_table();
    let mut client = RawClient::join_as_spectator(&link);
    let other = RawClient::join_as_spectator(&link);
    client.send_message(&other.build_leave_request(0));
    assert_matches!(
        client.receive_message(),
        Some(ToClient::Refused { reason, .. }) if reason.contains("may not send")
    );
    client.send_message(&ToHost::Chat(Chat {
        author: other.identity.id(),
        ..client.build_chat("I fold")
    }));
    client.assert_closed_with("not signed by this connection's identity");
}
