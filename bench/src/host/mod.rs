//! A real host on SQLite under load, with the load generator on the same machine. Linux only.
//!
//! `CUTCARD_BENCH_TABLES=50` makes a small run in place of the one with 1,000 tables and 10,000
//! hands, and `CUTCARD_DATABASE` gives the host a PostgreSQL database.

mod load;
mod server;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use cutcard_protocol::audit::audit_ledger;
use cutcard_protocol::{Decision, Hash, Verdict};
use tokio::runtime::{Builder, Runtime};
use tokio::task::JoinSet;

use self::load::{BETS_PER_HAND, LoadState};
use self::server::Server;
use crate::clock::{compute_median, measure_median};
use crate::report::Report;

const SEATS: usize = 6;

/// The number of tables that saturates one core.
const BUSY_TABLES_PER_CORE: usize = 12;

/// The maximum duration of any wait before the benchmark fails.
const WAIT_TIMEOUT: Duration = Duration::from_secs(900);

/// A host, and players at its tables.
struct LoadTest {
    players: JoinSet<Result<()>>,
    load: Arc<LoadState>,
    runtime: Runtime,
    server: Server,
}

fn count_cores() -> usize {
    std::thread::available_parallelism().map_or(1, Into::into)
}

impl LoadTest {
    fn new(bet: Decision) -> Result<Self> {
        let runtime = Builder::new_multi_thread()
            .worker_threads(1)
            .max_blocking_threads(count_cores())
            .enable_all()
            .build()?;
        let server = Server::start_host()?;
        Ok(Self {
            players: JoinSet::new(),
            load: LoadState::new(server.address, bet),
            runtime,
            server,
        })
    }

    /// Creates and fills a table, which makes `unthrottled_bets` bets immediately and then waits
    /// for permits.
    fn fill_table(&mut self, seats: usize, unthrottled_bets: usize) -> Result<Hash> {
        let table = self.server.open_table(seats as u8)?;
        let unthrottled_bets = Arc::new(AtomicUsize::new(unthrottled_bets));
        for number in 0..seats {
            self.players.spawn_on(
                load::run_seat(self.load.clone(), table, number, unthrottled_bets.clone()),
                self.runtime.handle(),
            );
        }
        Ok(table)
    }

    fn wait_until(&mut self, done: impl Fn(&Self) -> Result<bool>) -> Result<()> {
        let start = Instant::now();
        while !done(self)? {
            if let Some(ended) = self.players.try_join_next() {
                bail!("a player stopped: {ended:?}");
            }
            ensure!(start.elapsed() < WAIT_TIMEOUT, "the tables are stuck");
            // Fetching metrics costs the host CPU time too, so the polling interval grows with the
            // wait.
            std::thread::sleep(
                (start.elapsed() / 10).clamp(Duration::from_millis(10), Duration::from_millis(500)),
            );
        }
        Ok(())
    }

    fn count_hands(&self) -> Result<f64> {
        self.server.fetch_metric("hands_total")
    }

    /// Returns the hands per second and the host's CPU time per hand while `play` runs. It counts
    /// entries, which arrive more evenly than finished hands.
    fn measure_throughput(
        &mut self,
        hand: &HandBaseline,
        play: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<(f64, Duration)> {
        let entries = self.server.fetch_metric("entries_total")?;
        let cpu = self.server.read_cpu_time()?;
        let start = Instant::now();
        play(self)?;
        let hands = (self.server.fetch_metric("entries_total")? - entries) / hand.entries;
        Ok((
            hands / start.elapsed().as_secs_f64(),
            (self.server.read_cpu_time()? - cpu).div_f64(hands),
        ))
    }
}

/// A six-player hand that is checked down and shown.
struct HandBaseline {
    entries: f64,
    auditor: Duration,
}

pub fn run(report: &mut Report) -> Result<()> {
    let tables = std::env::var("CUTCARD_BENCH_TABLES").map_or(Ok(1000), |tables| tables.parse())?;

    rlimit::increase_nofile_limit(u64::MAX)?;
    let hand = measure_single_table(report)?;
    let max_rate = measure_saturation(report, &hand, (tables / 3).max(4 * BUSY_TABLES_PER_CORE))?;
    measure_many_tables(report, &hand, tables, max_rate / 2.0)?;
    measure_long_history(report, 10 * tables)
}

/// One table, whose ledger also gives the auditor's time.
fn measure_single_table(report: &mut Report) -> Result<HandBaseline> {
    const HANDS: usize = 40;
    let mut test = LoadTest::new(Decision::Call)?;
    let mut entries = 0;
    let cpu = test.server.read_cpu_time()?;
    let table = test.fill_table(SEATS, HANDS * BETS_PER_HAND)?;
    test.wait_until(|test| Ok(test.load.waiting_table_count.load(Relaxed) == 1))?;
    let cpu = test.server.read_cpu_time()? - cpu;
    let ledger = test.server.fetch_ledger(table)?;
    let audit_time = measure_median(5, || {
        let found = audit_ledger(&ledger[..], |page| {
            entries = page.get_finished_hand().map_or(entries, |_| page.page.entries.len())
        })?;
        ensure!(found.verdict == Verdict::Valid && found.hands == HANDS as u64, "{found:?}");
        Ok(())
    })?;
    let hand = HandBaseline { entries: entries as f64, auditor: audit_time / HANDS as u32 };
    report.add_ratio_limit(
        "host CPU a hand, with one table",
        cpu / HANDS as u32,
        "an auditor",
        hand.auditor,
        2.5,
    );
    let writes = test.server.fetch_metric("store_seconds_count")? / HANDS as f64;
    eprintln!("a hand is {entries} entries, {writes:.0} writes and {} bytes", ledger.len() / HANDS);
    Ok(hand)
}

/// Runs tables whose players act immediately. Returns the maximum hands per second.
fn measure_saturation(report: &mut Report, hand: &HandBaseline, hands: usize) -> Result<f64> {
    let mut test = LoadTest::new(Decision::Call)?;
    let tables = BUSY_TABLES_PER_CORE * count_cores();
    (0..tables).try_for_each(|_| test.fill_table(SEATS, usize::MAX).map(drop))?;
    test.wait_until(|test| Ok(test.count_hands()? >= tables as f64))?;
    let (rate, cpu) = test.measure_throughput(hand, |test| {
        test.wait_until(|test| Ok(test.count_hands()? >= (tables + hands) as f64))
    })?;
    let label = format!("host CPU a hand, at the maximum of {rate:.1} hands a second");
    report.add_ratio_limit(&label, cpu, "an auditor", hand.auditor, 2.5);
    Ok(rate)
}

/// Runs `tables` tables at different points of a hand, with Poisson-distributed bets that average
/// `rate` hands per second.
fn measure_many_tables(
    report: &mut Report,
    hand: &HandBaseline,
    tables: usize,
    rate: f64,
) -> Result<()> {
    let mut test = LoadTest::new(Decision::Call)?;
    for table in 0..tables {
        // A table waits one second for its players and only five for their keys, so the number of
        // tables that are starting is limited.
        test.wait_until(|test| {
            Ok(table - test.load.waiting_table_count.load(Relaxed)
                < 2 * BUSY_TABLES_PER_CORE * count_cores())
        })?;
        test.fill_table(SEATS, table % BETS_PER_HAND)?;
    }
    test.wait_until(|test| Ok(test.load.waiting_table_count.load(Relaxed) == tables))?;
    test.load.bet_latencies.lock().expect("the mutex is not poisoned").clear();
    let (dealt, cpu) = test.measure_throughput(hand, |test| {
        let mut due = Instant::now();
        for _ in 0..(8 * tables).max(1000) {
            due += Duration::from_secs_f64(
                -(1.0 - rand::random::<f64>()).ln() / (rate * BETS_PER_HAND as f64),
            );
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
            test.load.bet_permits.add_permits(1);
        }
        test.wait_until(|test| {
            Ok(test.load.bet_permits.available_permits() == 0
                && test.load.waiting_table_count.load(Relaxed) == tables)
        })
    })?;
    let mut latencies =
        std::mem::take(&mut *test.load.bet_latencies.lock().expect("the mutex is not poisoned"));
    latencies.sort_unstable();
    let milliseconds =
        |percentile: usize| latencies[latencies.len() * percentile / 100].as_secs_f64() * 1e3;
    // The request for the metric is a connection too.
    let open = test.server.fetch_metric("connections")? as usize - 1;
    let sockets = tables * SEATS;
    ensure!(open >= sockets, "only {open} sockets are open");

    let label = format!("host CPU a hand, with {tables} tables at {dealt:.1} hands a second");
    report.add_ratio_limit(&label, cpu, "an auditor", hand.auditor, 2.5);
    let label = format!(
        "99th percentile of {} bets' latencies there (median {:.1} ms)",
        latencies.len(),
        milliseconds(50)
    );
    report.add_upper_bound(&label, milliseconds(99), 25.0, "ms");
    let label = format!("peak memory with {tables} tables in mid-hand on {sockets} sockets");
    report.add_upper_bound(&label, test.server.read_memory_megabytes("VmHWM")?, 500.0, "MB");

    test.server.process.kill_and_wait()?;
    let joined = test.load.join_count.load(Relaxed);
    let start = Instant::now();
    test.server.restart_host()?;
    test.wait_until(|test| Ok(test.load.join_count.load(Relaxed) >= joined + sockets))?;
    report
        .add_timing("kill -9 there, until every player is back in the same hand", start.elapsed());
    report.add_upper_bound(
        "peak memory while they all come back",
        test.server.read_memory_megabytes("VmHWM")?,
        500.0,
        "MB",
    );
    Ok(())
}

/// Measures one table with a long history. Its two players fold immediately, to generate hands
/// quickly.
fn measure_long_history(report: &mut Report, hands: usize) -> Result<()> {
    let mut test = LoadTest::new(Decision::Fold)?;
    let table = test.fill_table(2, hands / 10)?;
    let is_idle = |test: &LoadTest, hands: usize| {
        Ok(test.load.waiting_table_count.load(Relaxed) == 1 && test.count_hands()? >= hands as f64)
    };
    test.wait_until(|test| is_idle(test, hands / 10))?;
    let initial_memory = test.server.read_memory_megabytes("VmRSS")?;
    test.load.bet_permits.add_permits(hands - hands / 10);
    test.wait_until(|test| is_idle(test, hands))?;
    let label = format!(
        "memory after {hands} hands at one table, against {initial_memory:.1} MB after {}",
        hands / 10
    );
    report.add_upper_bound(
        &label,
        test.server.read_memory_megabytes("VmRSS")?,
        (1.1 * initial_memory).ceil(),
        "MB",
    );

    let mut new = LoadTest::new(Decision::Fold)?;
    let new_table = new.fill_table(2, 1)?;
    new.wait_until(|test| is_idle(test, 1))?;
    let mut samples: [Vec<_>; 2] = Default::default();
    // The two hosts alternate, so that background load affects both equally.
    for _ in 0..21 {
        for ((test, table), samples) in
            [(&mut test, table), (&mut new, new_table)].into_iter().zip(&mut samples)
        {
            test.players.abort_all();
            test.server.process.kill_and_wait()?;
            let start = Instant::now();
            test.server.restart_host()?;
            let started = start.elapsed();
            samples.push([
                started,
                test.runtime
                    .block_on(load::measure_join(test.server.address, table))
                    .context("joining")?,
            ]);
        }
    }
    for (index, label) in ["start-up", "joining first after it"].into_iter().enumerate() {
        let [old, new] = samples
            .each_ref()
            .map(|samples| compute_median(samples.iter().map(|sample| sample[index])));
        report.add_ratio_limit(
            &format!("{label}, with a table of {hands} hands"),
            old,
            "one hand",
            new,
            1.25,
        );
    }
    Ok(())
}
