//! The latency of a deal to nine native seats, at a real host behind a proxy with a fixed
//! round-trip time.
//!
//! A deal lasts from the host's request for keys until the last seat has verified and decrypted its
//! cards. The number of round trips is derived from how that time grows with the round-trip time.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::time::Duration;

use anyhow::Result;
use cutcard_client::{Home, Link, Regular, Session, open_table};
use cutcard_platform::now_millis;
use cutcard_protocol::{Event, Form, Kind, Millis, Output};
use cutcard_rules::Action;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::tcp::{OwnedReadHalf, OwnedWriteHalf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until, timeout};

use crate::clock::compute_median;
use crate::program::{build_cutcard_command, start_server};
use crate::report::Report;

const SEATS: usize = 9;
const SHORT_ROUND_TRIP: Duration = Duration::from_millis(50);
const LONG_ROUND_TRIP: Duration = Duration::from_millis(450);
const DEAL_COUNT: usize = 5;

pub fn run(report: &mut Report) -> Result<()> {
    let (near, far) = tokio::runtime::Runtime::new()?.block_on(async {
        let deal =
            async |round_trip| timeout(Duration::from_secs(300), measure_deal(round_trip)).await?;
        anyhow::Ok((deal(SHORT_ROUND_TRIP).await?, deal(LONG_ROUND_TRIP).await?))
    })?;
    report.add_upper_bound(
        "dealing to nine seats, at 50 ms a round trip",
        near.as_secs_f64() * 1000.0,
        1200.0,
        "ms",
    );
    let trips = far.saturating_sub(near).div_duration_f64(LONG_ROUND_TRIP - SHORT_ROUND_TRIP);
    report.add_upper_bound("dealing to nine seats, in round trips", trips, (SEATS + 3) as f64, "");
    Ok(())
}

/// The median time of a deal.
async fn measure_deal(round_trip: Duration) -> Result<Duration> {
    let directory = tempfile::tempdir()?;
    let mut host = build_cutcard_command("serve --home")?;
    host.arg(directory.path());
    let (_host, address) = start_server(host, 0)?;

    let settings = Form { seats: Some(SEATS as u8), pause: Some(0), ..Form::default() }.terms()?;
    let link = open_table(
        &format!("http://{address}").parse()?,
        &Home::new(directory.path()).load_identity()?,
        settings,
    )
    .await?;
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let link = Link { host: format!("http://{}", listener.local_addr()?).parse()?, ..link };
    let mut tasks = JoinSet::new();
    let (latency_sender, mut deals) = mpsc::unbounded_channel();
    tasks.spawn(run_delay_proxy(listener, address, round_trip / 2));
    for seat in 0..SEATS {
        tasks.spawn(run_seat(
            link.clone(),
            Home::new(directory.path().join(seat.to_string())),
            seat,
            latency_sender.clone(),
        ));
    }

    let mut latencies = BTreeMap::<u64, Vec<Millis>>::new();
    let mut times = Vec::new();
    while times.len() < DEAL_COUNT {
        let (hand, latency) = tokio::select! {
            Some(deal) = deals.recv() => deal,
            Some(ended) = tasks.join_next() => {
                return ended?.and(Err(anyhow::anyhow!("a seat stopped")));
            }
        };
        let latencies = latencies.entry(hand).or_default();
        latencies.push(latency);
        times.extend(
            latencies
                .iter()
                .max()
                .filter(|_| latencies.len() == SEATS)
                .map(|&latency| Duration::from_millis(latency)),
        );
    }
    Ok(compute_median(times))
}

/// Folds every hand, and sends each hand's number and dealing latency to `latency_sender`.
async fn run_seat(
    link: Link,
    home: Home,
    seat: usize,
    latency_sender: mpsc::UnboundedSender<(u64, Millis)>,
) -> Result<()> {
    let mut session =
        Session::play(link, home.load_identity()?, &home).await?.with_eager_verification();
    let mut policy = Regular::new(format!("Seat {seat}").parse()?, Kind::Bot, None);
    let mut started_hand = None;
    loop {
        let output = session.next_output().await?;
        policy.handle_output(session.seat_mut(), &output);
        match output {
            Output::Event(Event::HandBegan(record)) => started_hand = Some(record),
            Output::Event(Event::Played { action: Action::DealHole { .. }, .. }) => {
                started_hand.take().map_or(Ok(()), |record| {
                    latency_sender.send((record.number, now_millis() - record.time))
                })?;
            }
            Output::Decide(turn) => {
                drop(session.apply_decision(turn.id, &turn.prompt.idle_decision()))
            }
            _ => {}
        }
    }
}

async fn run_delay_proxy(listener: TcpListener, host: SocketAddr, one_way: Duration) -> Result<()> {
    let mut connections = JoinSet::new();
    loop {
        let near = listener.accept().await?.0;
        let far = TcpStream::connect(host).await?;
        near.set_nodelay(true).and(far.set_nodelay(true))?;
        let (from_seat, to_seat) = near.into_split();
        let (from_host, to_host) = far.into_split();
        connections.spawn(forward_with_delay(from_seat, to_host, one_way));
        connections.spawn(forward_with_delay(from_host, to_seat, one_way));
    }
}

async fn forward_with_delay(mut from: OwnedReadHalf, mut to: OwnedWriteHalf, one_way: Duration) {
    let (sender, mut receiver) = mpsc::unbounded_channel();
    let send = async move {
        let mut buffer = vec![0; 64 << 10];
        while let Ok(length @ 1..) = from.read(&mut buffer).await {
            let _ = sender.send((Instant::now() + one_way, buffer[..length].to_vec()));
        }
    };
    let receive = async {
        while let Some((due, bytes)) = receiver.recv().await {
            sleep_until(due).await;
            let _ = to.write_all(&bytes).await;
        }
    };
    tokio::join!(send, receive);
}
