//! A cluster of two hosts on PostgreSQL, behind a load balancer, with tables of bots.

use std::time::{Duration, Instant};

use super::balancer::Balancer;
use super::postgres::{PASSWORD, Postgres};
use super::raw_client::RawClient;
use super::{
    assert_extends, count_hands, export_own_copy, extract_address, fetch_metric, replace_host,
    seat_two_bots, send_http_request,
};
use crate::harness::{Process, TestEnvironment, wait_until};

/// Evaluates the SQL expression `column` for each table, ordered by table id.
fn query_table_column(postgres: &Postgres, column: &str) -> Vec<u64> {
    postgres
        .run_sql(&format!("SELECT {column} FROM tables ORDER BY id"))
        .iter()
        .map(|row| row.parse().unwrap())
        .collect()
}

/// Waits until `column` has increased by more than `margin` for every table.
fn wait_for_increase(postgres: &Postgres, column: &str, margin: u64) {
    let before = query_table_column(postgres, column);
    wait_until(&format!("{column} to grow"), || {
        query_table_column(postgres, column)
            .iter()
            .zip(&before)
            .all(|(current, before)| *current > before + margin)
            .then_some(())
    });
}

/// Waits until every table has stored more commits than could already have been in flight.
fn wait_for_all_tables(postgres: &Postgres) {
    wait_for_increase(postgres, "(SELECT count(*) FROM entries WHERE table_id = id)", 1);
}

/// Kills one host, suspends the other beyond its lease, and crashes the database. Returns the time
/// from the kill until the last table resumed.
fn run_failover_scenario(table_count: usize, player_count: usize) -> Duration {
    let environment = TestEnvironment::new();
    let balancer = Balancer::new();
    let mut postgres = Postgres::new(&environment);
    let args = [
        "--database",
        &postgres.format_url("postgres"),
        "--public-url",
        &balancer.url,
        "--log-level",
        "debug",
    ];
    // The hosts start concurrently, so that both try to migrate the empty database.
    let [mut first_host, mut second_host] = std::thread::scope(|scope| {
        ["one", "two"]
            .map(|home| scope.spawn(|| environment.start_host(home, &args)))
            .map(|started| started.join().unwrap())
    });
    assert_eq!(
        send_http_request(&first_host.url, "GET /api/host", &[]),
        send_http_request(&second_host.url, "GET /api/host", &[])
    );
    balancer.set_backends(&[&first_host.url, &second_host.url]);

    let mut links = Vec::new();
    let mut bots = Vec::new();
    for host in [&first_host, &second_host].into_iter().cycle().take(table_count) {
        let link = environment.create_table(host, &["--clock", "600", "--pause", "1"]);
        // A table runs at the first host that is asked for it.
        RawClient::join_as_spectator(&replace_host(&host.url, &link));
        let names = (0..player_count).map(|seat| format!("Bot-{}-{seat}", links.len()));
        bots.extend(names.map(|name| environment.spawn_bot(&link, &name, &[])));
        links.push(link);
    }
    wait_for_increase(&postgres, "page", 0);
    assert_eq!(postgres.run_sql("SELECT count(DISTINCT holder) FROM tables"), ["2"]);
    assert!(fetch_metric(&first_host.url, "relays") + fetch_metric(&second_host.url, "relays") > 0);

    first_host.process.kill_and_wait();
    let killed_at = Instant::now();
    let open_hand_count = postgres.run_sql("SELECT count(seed) FROM tables");
    let mut earlier_ledgers = vec![Vec::new(); table_count];
    for (table_index, (link, files)) in
        links.iter().zip(&mut earlier_ledgers).enumerate().step_by(2)
    {
        files.push(format!("killed-{table_index}.ledger"));
        environment.run("auditor", &["export", link, "--out", &files[0]]).expect_success();
    }
    wait_for_all_tables(&postgres);
    let failover_time = killed_at.elapsed();
    assert!(
        open_hand_count[0].parse::<usize>().unwrap() > table_count / 2,
        "the kill came between hands"
    );
    assert!(fetch_metric(&second_host.url, "takeovers_total") >= table_count as u64 / 2);

    environment.restart_host(&mut first_host);
    balancer.set_backends(&[&first_host.url]);
    wait_for_all_tables(&postgres);
    let stale_client = RawClient::join_as_spectator(&replace_host(&second_host.url, &links[0]));
    second_host.process.send_signal("STOP");
    wait_for_increase(&postgres, "page", 0);
    second_host.process.send_signal("CONT");
    let reason = stale_client.read_close_reason();
    // The last cause occurs if the host is suspended inside a transaction, because PostgreSQL then
    // disconnects it.
    let causes = ["has taken the table over", "table task stalled", "cannot use its store"];
    assert!(causes.iter().any(|cause| reason.contains(cause)), "{reason}");
    second_host.process.wait_for_output("the lease expired");
    balancer.set_backends(&[&second_host.url, &first_host.url]);
    wait_for_all_tables(&postgres);

    postgres.crash_server();
    wait_until("the host to report it", || {
        (send_http_request(&first_host.url, "GET /healthz", &[]).0 == 503).then_some(())
    });
    postgres.start_server();
    wait_for_increase(&postgres, "page", 0);

    // A bot exits if the log does not extend every log hash that a host has signed for it.
    assert!(bots.iter_mut().all(Process::is_running));
    drop(bots);
    for (table_index, (link, files)) in links.iter().zip(&mut earlier_ledgers).enumerate() {
        files.push(export_own_copy(&environment, link, &format!("Bot-{table_index}-0")));
        assert_extends(&environment, link, files);
    }
    for host in [first_host, second_host] {
        let output = host.process.read_stdout() + &host.process.read_stderr();
        assert!(!output.contains(PASSWORD), "{output}");
        assert!(!output.contains("behind a player's copy"), "{output}");
    }
    failover_time
}

#[test]
fn tables_survive_host_and_database_faults() {
    run_failover_scenario(4, 2);
}

#[test]
fn migrates_store_and_hands_over_tables() {
    let environment = TestEnvironment::new();
    let postgres = Postgres::new(&environment);
    let database = postgres.format_url("postgres");
    let mut laptop = environment.start_host("host", &["--data", "laptop"]);
    let link = environment.create_table(&laptop, &["--pause", "1"]);
    let mut bots = seat_two_bots(&environment, &link);
    environment.wait_for_hands(&link, 1);
    let move_store = |from: [&str; 2], to: [&str; 2], file: &str| {
        environment
            .run("host", &["store", "backup", from[0], from[1], "--out", file])
            .expect_success();
        environment
            .run("host", &["store", "restore", file, "--unchanged", to[0], to[1]])
            .expect_success();
    };
    let start_and_play_hand = |store: [&str; 2]| {
        let mut host = environment.spawn_cutcard(
            "host",
            &["serve", "--listen", extract_address(&link), store[0], store[1]],
        );
        host.wait_for_output("serving at");
        environment.wait_for_hands(&link, count_hands(&environment, &link) + 1);
        host
    };
    laptop.process.kill_and_wait();
    move_store(["--data", "laptop"], ["--database", &database], "first");
    let first = start_and_play_hand(["--database", &database]);
    let mut second = environment.start_host("host", &["--database", &database]);

    first.send_signal("TERM");
    first.wait_for_exit().expect_success();
    assert_eq!(postgres.run_sql("SELECT url FROM hosts"), [second.url.as_str()]);
    RawClient::join_as_spectator(&replace_host(&second.url, &link));
    assert_eq!(fetch_metric(&second.url, "takeovers_total"), 1);

    second.process.kill_and_wait();
    move_store(["--database", &database], ["--data", "back"], "second");
    let _back = start_and_play_hand(["--data", "back"]);
    assert!(bots.iter_mut().all(Process::is_running));
    drop(bots);
    assert_extends(&environment, &link, &[export_own_copy(&environment, &link, "Ada")]);

    for (url, cause) in [
        (database.replace(PASSWORD, "hunter3"), "password authentication failed"),
        (database.replace(PASSWORD, "12/hunter3"), "percent-encoded"),
        (database.replace("postgres://", "mysql://"), "such as postgres://"),
        (format!("{}?sslpassword=hunter3", postgres.format_url("missing")), "does not exist"),
    ] {
        let output =
            environment.run("host", &["serve", "--database", &url, "--log-level", "debug"]);
        output.assert_exit(2, cause);
        assert!(!output.stderr.contains("hunter"), "{output:#?}");
    }
}

#[test]
fn raises_synchronous_commit_to_at_least_on() {
    let environment = TestEnvironment::new();
    let postgres = Postgres::new(&environment);
    let args = ["--database", &postgres.format_url("postgres")];
    environment.start_host("host", &args).process.kill_and_wait();
    // The default is evaluated in the session that inserts the row, which is the host's.
    postgres.run_sql(
        "ALTER TABLE tables ADD COLUMN level TEXT DEFAULT current_setting('synchronous_commit')",
    );
    for (configured, expected) in [
        ("off", "on"),
        ("local", "on"),
        ("remote_write", "on"),
        ("on", "on"),
        ("remote_apply", "remote_apply"),
    ] {
        postgres.run_sql(&format!("ALTER ROLE cutcard SET synchronous_commit = '{configured}'"));
        let host = environment.start_host("host", &args);
        let link = environment.create_table(&host, &[]);
        let table_id = link.rsplit('/').next().unwrap();
        let actual = postgres
            .run_sql(&format!("SELECT level FROM tables WHERE id = decode('{table_id}', 'hex')"));
        assert_eq!(actual, [expected], "with synchronous_commit = {configured}");
    }
}

#[test]
fn backup_rejects_corrupt_postgres_page() {
    let environment = crate::formats::load_v1_fixtures();
    let postgres = Postgres::new(&environment);
    let database = postgres.format_url("postgres");
    environment
        .run("host", &["store", "backup", "--data", "host", "--out", "intact"])
        .expect_success();
    environment
        .run("host", &["store", "restore", "intact", "--database", &database])
        .expect_success();
    postgres.run_sql(
        "UPDATE entries SET entries = set_bit(entries, 400, 1 - get_bit(entries, \
        400)) WHERE page = 0",
    );
    let outcome =
        environment.run("host", &["store", "backup", "--database", &database, "--out", "corrupt"]);
    outcome.assert_exit(2, "postgres://127.0.0.1/postgres is damaged");
    assert!(!std::fs::exists(environment.resolve_path("corrupt")).unwrap());
}

mod long_run {
    #[test]
    #[ignore = "sixty bots; `cargo xtask release-check` runs it"]
    fn failover_completes_within_15_seconds() {
        let failover_time = super::run_failover_scenario(20, 3);
        eprintln!("every table resumed within {failover_time:.1?} of the kill");
        assert!(failover_time.as_secs() < 15);
    }
}
