//! A malicious host, for the web client's tests. It prints its table's link, and serves one player.
//!
//! It seats an accomplice who duplicates a card in the last shuffle, and it signs that shuffle into
//! the log.

use std::collections::VecDeque;

use cutcard_platform::now_millis;
use cutcard_protocol::messages::{Role, ToClient, ToHost};
use cutcard_protocol::{
    Body, CreateTableRequest, Dealer, Entry, Form, Hash, Identity, Kind, Output, Request, Seat,
    SeatRequest, SignedLogHash, Step, StepResponse, VerifiedTableConfig, decode, encode,
};
use futures_util::{SinkExt, StreamExt};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::Message;

#[tokio::main(flavor = "current_thread")]
async fn main() -> anyhow::Result<()> {
    let rng = &mut rand::rng();
    let host = Identity::generate_random(rng);
    let settings = Form { seats: Some(2), ..Form::default() }.terms()?;
    let config = CreateTableRequest::new(&Identity::generate_random(rng), host.id(), settings, rng)
        .sign_as_host(&host)?;
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    println!("http://{}/t/{}", listener.local_addr()?, config.id());
    loop {
        let (stream, _) = listener.accept().await?;
        let session = serve_tampered_hand(stream, host.clone(), config.clone());
        tokio::spawn(async { session.await.unwrap_or_else(|error| eprintln!("{error}")) });
    }
}

/// Overwrites the second ciphertext of `shuffle` with the first, and signs it as `accomplice`.
fn tamper_with_shuffle(
    shuffle: &Entry,
    accomplice: &Identity,
    table: Hash,
) -> anyhow::Result<Entry> {
    let Body::Response { response: StepResponse::Shuffle(deck), .. } = &shuffle.body else {
        anyhow::bail!("expected a shuffle entry")
    };
    let mut bytes = encode(&shuffle.body);
    let ciphertext = deck.iter_ciphertexts().next().unwrap_or_default();
    let length = ciphertext.len();
    let offset = bytes.windows(length).position(|window| window == ciphertext).unwrap_or_default();
    bytes.copy_within(offset..offset + length, offset + length);
    Ok(Entry::sign(accomplice, table, decode(&bytes)?))
}

async fn serve_tampered_hand(
    stream: TcpStream,
    host: Identity,
    config: VerifiedTableConfig,
) -> anyhow::Result<()> {
    let mut socket = tokio_tungstenite::accept_async(stream).await?;
    let table = config.id();
    let accomplice = Identity::generate_random(&mut rand::rng());
    let mut seat = Seat::new(accomplice.clone(), table, Role::Player);
    seat.submit_request(Request::Sit(SeatRequest {
        name: "Mallory".parse()?,
        kind: Kind::Person,
        seat: Some(1),
        buy_in: None,
    }));
    let mut dealer = Dealer::new(host.clone(), config.clone(), now_millis());
    dealer.set_connected(accomplice.id(), true, now_millis());
    let mut outbox = VecDeque::from([ToClient::build_hello(&config, Hash::default())]);
    outbox.extend(dealer.build_sync_messages(now_millis()));
    loop {
        while let Some(message) = outbox.pop_front() {
            seat.handle_message(&encode(&message), now_millis());
            socket.send(Message::binary(encode(&message))).await?;
        }
        while let Some(output) = seat.poll(now_millis(), &mut rand::rng()) {
            if let Output::Send(message) = output
                && let ToHost::Entry(entry) = *message
            {
                let _ = dealer.submit_entry(entry, now_millis());
            }
        }
        while let Some(mut commit) = dealer.poll(now_millis(), &mut rand::rng())? {
            if let Some(last) = commit.update.entries.last_mut()
                && matches!(last.body, Body::Response { response: StepResponse::Shuffle(_), .. })
                && last.author == accomplice.id()
            {
                anyhow::ensure!(
                    dealer.table().get_step() == Step::Deal,
                    "the accomplice did not shuffle last"
                );
                *last = tamper_with_shuffle(last, &accomplice, table)?;
                // The log hash must cover the tampered entry, or the player would reject the
                // update before verifying the shuffle.
                let mut page = dealer.get_published_page().0.page;
                page.entries.pop();
                page.entries.push(last.clone());
                let log_hash = page.compute_hashes(table)[page.entries.len()];
                commit.update.signed_log_hash = SignedLogHash::new(
                    &host,
                    table,
                    commit.update.signed_log_hash.position,
                    log_hash,
                );
            }
            outbox.push_back(ToClient::Update(Box::new(commit.update)));
        }
        match tokio::time::timeout(std::time::Duration::from_millis(20), socket.next()).await {
            Ok(Some(Ok(Message::Binary(bytes)))) => {
                if let ToHost::Entry(entry) = decode(&bytes)? {
                    outbox.extend(
                        dealer.submit_entry(entry, now_millis()).err().map(|refusal| *refusal),
                    );
                }
            }
            Ok(_) => return Ok(()),
            // The timeout lets the loop poll the dealer and the accomplice again.
            Err(_) => {}
        }
    }
}
