//! A heads-up hand to showdown with an outside cashier, as real processes on loopback.
//!
//! A hand starts only after the previous hand's checkpoint, so the interval between two checkpoints
//! is an upper bound on the hand's duration.

use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::Result;
use cutcard_client::Session;
use cutcard_protocol::{Event, Identity, Output};
use tokio::time::timeout;

use crate::program::{self, ChildGuard, build_cutcard_command, start_server};
use crate::report::Report;

const HAND_COUNT: usize = 50;

pub fn run(report: &mut Report) -> Result<()> {
    let times = tokio::runtime::Runtime::new()?
        .block_on(async { timeout(Duration::from_secs(300), measure_hands()).await })??;
    let [median, worst] =
        [HAND_COUNT / 2, HAND_COUNT - 1].map(|rank| times[rank].as_secs_f64() * 1e3);
    let label = format!(
        "the slowest of {HAND_COUNT} heads-up hands with a cashier (median {median:.0} ms)"
    );
    report.add_upper_bound(&label, worst, 1000.0, "ms");
    Ok(())
}

/// Returns the duration of each hand, in ascending order.
async fn measure_hands() -> Result<Vec<Duration>> {
    let directory = tempfile::tempdir()?;
    let build_command = |name: &str, arguments: &str| {
        let mut command = build_cutcard_command(arguments)?;
        command.arg("--home").arg(directory.path().join(name)).stderr(Stdio::null());
        anyhow::Ok(command)
    };
    let (_host, host) = start_server(build_command("host", "serve")?, 0)?;
    let (_cashier, cashier) =
        start_server(build_command("cashier", &format!("cashier --host http://{host}"))?, 0)?;
    let table =
        format!("table new http://{host} --cashier http://{cashier} --pause 0 --stack 100000");
    let link = program::run(&mut build_command("host", &table)?)?.stdout;
    let bot = |name| {
        anyhow::Ok(ChildGuard(build_command(name, &format!("bot {link} --name {name}"))?.spawn()?))
    };
    let _bots = [bot("Ada")?, bot("Bob")?];

    let mut session =
        Session::new_observer(link.trim().parse()?, Identity::generate_random(&mut rand::rng()));
    let mut checkpoint_times = Vec::new();
    let mut hands = 0;
    while checkpoint_times.len() <= HAND_COUNT {
        match session.next_output().await? {
            Output::Event(Event::HandEnded(_)) => hands += 1,
            // The first hand may have started, or ended, before the observer connected.
            Output::Event(Event::Checkpointed(_)) if hands > 1 => {
                checkpoint_times.push(Instant::now())
            }
            _ => {}
        }
    }
    let mut times: Vec<_> = checkpoint_times.windows(2).map(|pair| pair[1] - pair[0]).collect();
    times.sort_unstable();
    Ok(times)
}
