use std::assert_matches;

use cutcard_protocol::funding::{CashierMember, Cashiers, Mail};
use cutcard_protocol::messages::ToClient;
use cutcard_protocol::{CreateTableRequest, Dealer, Form, GameSettings, decode};
use futures_util::{SinkExt, StreamExt};
use tokio::net::TcpListener;
use tokio::time::timeout;
use tokio_tungstenite::accept_async;
use tokio_tungstenite::tungstenite::Message;

use super::*;

async fn bind_listener() -> (String, TcpListener) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    (format!("http://{}", listener.local_addr().unwrap()), listener)
}

#[tokio::test]
async fn host_traffic_does_not_starve_cashier_connection() {
    let (host_url, host_listener) = bind_listener().await;
    let (url, cashier_listener) = bind_listener().await;
    let rng = &mut rand::rng();
    let [host, owner, cashier] = [(); 3].map(|()| Identity::generate_random(rng));
    let members = vec![CashierMember { id: cashier.id(), url, address: None }];
    let cashiers = Cashiers { members, quorum: 1, silence: 1000, window: 1000, escrow: None };
    let settings =
        GameSettings { cashiers: Some(Box::new(cashiers)), ..Form::default().terms().unwrap() };
    let config =
        CreateTableRequest::new(&owner, host.id(), settings, rng).sign_as_host(&host).unwrap();
    let link = cashiers::build_link(&host_url, config.id()).unwrap();
    let seat = Seat::new(Identity::generate_random(rng), link.table, Role::Player);
    let mut session = Session::from_seat(link, seat, None);
    let send_hello = async {
        let mut socket = accept_async(host_listener.accept().await.unwrap().0).await.unwrap();
        let hello = ToClient::build_hello(&config, Hash::default());
        for message in [hello]
            .into_iter()
            .chain(Dealer::new(host, config, now_millis()).build_sync_messages(now_millis()))
        {
            socket.send(Message::binary(encode(&message))).await.unwrap();
        }
        socket
    };
    let join = async {
        while !matches!(session.next_output().await.unwrap(), Output::Notice(Notice::CaughtUp)) {}
        while let SessionEvent::Output(_) = session.next_output_or(async {}).await.unwrap() {}
    };
    let (mut host, ()) = tokio::join!(send_hello, join);

    // While the session is not polled, the host sends 1,001 frames and the cashier one message. The
    // pong shows that the client has received that message.
    for _ in 0..1000 {
        host.feed(Message::Pong(Default::default())).await.unwrap();
    }
    host.send(Message::binary(encode(&ToClient::Disconnect { reason: "end of test".into() })))
        .await
        .unwrap();
    let mut cashier = accept_async(cashier_listener.accept().await.unwrap().0).await.unwrap();
    cashier.send(Message::binary(encode(&Mail::Hello { nonce: Hash::default() }))).await.unwrap();
    cashier.send(Message::Ping(Default::default())).await.unwrap();
    assert!(cashier.next().await.unwrap().unwrap().is_pong());

    assert_matches!(session.next_output().await, Err(Error::Disconnected { .. }));
    let response = timeout(Duration::from_secs(30), cashier.next())
        .await
        .expect("the cashier's message was not read before the host's last");
    assert_matches!(decode(&response.unwrap().unwrap().into_data()), Ok(Mail::Login { .. }));
}
