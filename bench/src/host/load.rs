//! The load generator: real `Seat`s that build and verify every proof, each on its own socket.
//!
//! One thread serves the sockets and takes timestamps, and the seats run on other threads, so that
//! a bet's latency does not include another player's proof verification.

use std::net::SocketAddr;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use cutcard_protocol::messages::{Role, ToHost};
use cutcard_protocol::{
    Ask, Body, Decision, Entry, Event, Hash, Identity, Kind, Notice, Output, Request, Seat,
    SeatRequest, Signature, StepResponse, encode,
};
use futures_util::{SinkExt, StreamExt};
use tokio::net::TcpStream;
use tokio::sync::Semaphore;
use tokio::task::spawn_blocking;
use tokio::time::sleep;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;

/// The bets of a six-player hand in which all call and check down.
pub const BETS_PER_HAND: usize = 24;

/// The state shared by the players of all tables.
pub struct LoadState {
    pub address: SocketAddr,
    /// What each player does when asked to bet.
    pub bet: Decision,
    /// After its unthrottled bets, a table needs one permit for each bet.
    pub bet_permits: Semaphore,
    /// The number of tables that are waiting for a permit.
    pub waiting_table_count: AtomicUsize,
    /// The number of times that a player has caught up on a new connection.
    pub join_count: AtomicUsize,
    /// The time from sending each bet to receiving it back, stored and signed.
    pub bet_latencies: Mutex<Vec<Duration>>,
}

impl LoadState {
    pub fn new(address: SocketAddr, bet: Decision) -> Arc<Self> {
        Arc::new(Self {
            address,
            bet,
            bet_permits: Semaphore::new(0),
            waiting_table_count: AtomicUsize::new(0),
            join_count: AtomicUsize::new(0),
            bet_latencies: Mutex::default(),
        })
    }

    async fn acquire_bet_permit(&self, unthrottled_bets: &AtomicUsize) {
        if unthrottled_bets.try_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_err() {
            self.waiting_table_count.fetch_add(1, Relaxed);
            self.bet_permits.acquire().await.expect("the semaphore is never closed").forget();
            self.waiting_table_count.fetch_sub(1, Relaxed);
        }
    }
}

type Socket = WebSocketStream<TcpStream>;

async fn connect_socket(address: SocketAddr, table: Hash) -> Result<Socket> {
    let stream = TcpStream::connect(address).await?;
    stream.set_nodelay(true)?;
    let url = format!("ws://{address}/t/{table}/socket");
    let config = WebSocketConfig::default().read_buffer_size(4096);
    Ok(tokio_tungstenite::client_async_with_config(url, stream, Some(config)).await?.0)
}

/// The outputs of a seat that the load generator acts on.
#[derive(Default)]
struct SeatOutputs {
    sent: Vec<ToHost>,
    bet_turn: Option<Hash>,
    caught_up: bool,
}

/// Polls `seat` with a constant time, so that no turn timer expires.
fn drain_outputs(seat: &mut Seat) -> Result<SeatOutputs> {
    let mut outputs = SeatOutputs::default();
    let rng = &mut rand::rng();
    while let Some(output) = seat.poll(1, rng) {
        match output {
            Output::Send(message) => outputs.sent.push(*message),
            Output::Decide(turn) if matches!(turn.prompt, Ask::Bet(_)) => {
                outputs.bet_turn = Some(turn.id)
            }
            Output::Decide(turn) if turn.prompt == Ask::Showdown => {
                seat.submit_decision(turn.id, &Decision::Show { slots: None }, rng)?;
            }
            Output::Notice(Notice::CaughtUp) => outputs.caught_up = true,
            Output::Event(Event::TimedOut { id, .. }) if id == seat.id() => {
                seat.submit_request(Request::SitIn)
            }
            Output::Misbehavior(_) | Output::Dismissed(_) | Output::Reconnect(_) => {
                bail!("{output:?}")
            }
            _ => {}
        }
    }
    Ok(outputs)
}

/// Returns the time that a new observer takes from connecting until it has verified the table.
pub async fn measure_join(address: SocketAddr, table: Hash) -> Result<Duration> {
    let mut seat = Seat::new(Identity::generate_random(&mut rand::rng()), table, Role::Observer);
    let start = Instant::now();
    let mut socket = connect_socket(address, table).await?;
    while let Some(message) = socket.next().await {
        seat.handle_message(&message?.into_data(), 1);
        let outputs = drain_outputs(&mut seat)?;
        if outputs.caught_up {
            return Ok(start.elapsed());
        }
        for message in outputs.sent {
            socket.send(Message::binary(encode(&message))).await?;
        }
    }
    bail!("the host closed the socket")
}

/// Plays one seat indefinitely. Its table makes `unthrottled_bets` bets before it needs permits.
pub async fn run_seat(
    load: Arc<LoadState>,
    table: Hash,
    number: usize,
    unthrottled_bets: Arc<AtomicUsize>,
) -> Result<()> {
    let mut seat =
        Box::new(Seat::new(Identity::generate_random(&mut rand::rng()), table, Role::Player));
    let name = format!("Player {number}").parse()?;
    seat.submit_request(Request::Sit(SeatRequest {
        name,
        kind: Kind::Bot,
        seat: None,
        buy_in: None,
    }));
    loop {
        if let Ok(socket) = connect_socket(load.address, table).await {
            seat = run_connection(&load, socket, seat, &unthrottled_bets).await?;
            seat.handle_disconnect();
        }
        sleep(Duration::from_millis(rand::random_range(100..2000))).await;
    }
}

/// Plays until `socket` closes.
async fn run_connection(
    load: &LoadState,
    mut socket: Socket,
    mut seat: Box<Seat>,
    unthrottled_bets: &AtomicUsize,
) -> Result<Box<Seat>> {
    let mut pending_bet = None::<(Signature, Instant)>;
    let mut to_bet = None;
    let mut turn = Box::pin(load.acquire_bet_permit(unthrottled_bets));
    loop {
        let mut received = None;
        let mut bet = None;
        tokio::select! {
            message = socket.next() => match message {
                Some(Ok(Message::Binary(bytes))) => received = Some(bytes),
                Some(Ok(_)) => continue,
                _ => return Ok(seat),
            },
            () = &mut turn, if to_bet.is_some() => {
                turn.set(load.acquire_bet_permit(unthrottled_bets));
                bet = to_bet.take().map(|id| (id, load.bet.clone()));
            }
        }
        let contains_signature = |signature: Signature| {
            received.iter().flat_map(|bytes| bytes.windows(64)).any(|window| window == signature.0)
        };
        if let Some((_, sent)) =
            pending_bet.take_if(|(signature, _)| contains_signature(*signature))
        {
            load.bet_latencies.lock().expect("the mutex is not poisoned").push(sent.elapsed());
        }
        let outputs;
        (outputs, seat) = spawn_blocking(move || {
            received.inspect(|bytes| seat.handle_message(bytes, 1));
            let acted = bet.map_or(Ok(()), |(id, decision)| {
                seat.submit_decision(id, &decision, &mut rand::rng())
            });
            (acted.map_err(Into::into).and_then(|()| drain_outputs(&mut seat)), seat)
        })
        .await?;
        let outputs = outputs?;
        to_bet = outputs.bet_turn.or(to_bet);
        load.join_count.fetch_add(outputs.caught_up.into(), Relaxed);
        for message in outputs.sent {
            if let ToHost::Entry(Entry {
                body: Body::Response { response: StepResponse::Call, .. },
                signature,
                ..
            }) = message
            {
                pending_bet = Some((signature, Instant::now()));
            }
            if socket.send(Message::binary(encode(&message))).await.is_err() {
                return Ok(seat);
            }
        }
    }
}
