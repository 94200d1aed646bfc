//! Processes that are killed, and a host that restarts from an older store and forks.

use std::time::Duration;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::harness::{Process, TestEnvironment, wait_until};

fn count_hands(environment: &TestEnvironment, link: &str) -> u64 {
    environment.fetch_view(link)["hands"].as_u64().unwrap()
}

fn seat_bots<const N: usize>(
    environment: &TestEnvironment,
    link: &str,
    names: [&str; N],
) -> [Process; N] {
    let mut bots = names.map(|name| environment.spawn_bot(link, name, &["--strategy", "call"]));
    bots.iter_mut().for_each(|bot| drop(bot.wait_for_output("takes seat")));
    bots
}

/// Randomizes the time of a kill. It does not wait for any condition.
fn sleep_random_interval(rng: &mut StdRng) {
    std::thread::sleep(Duration::from_millis(rng.random_range(0..150)));
}

#[test]
fn play_continues_after_bot_is_killed() {
    let environment = TestEnvironment::new();
    let rng = &mut StdRng::seed_from_u64(4);
    let host = environment.start_host("host", &[]);
    let link = environment.create_table(&host, &["--clock", "2", "--bank", "0", "--grace", "0"]);
    let mut others = seat_bots(&environment, &link, ["Ada", "Ben", "Cy"]);
    let find_dee_in_hand = || {
        let view = environment.fetch_view(&link);
        view["hand"]["players"]
            .as_array()?
            .iter()
            .any(|player| player["name"] == "Dee")
            .then_some(())
    };
    for _ in 0..4 {
        let mut dee = environment.spawn_bot(&link, "Dee", &[]);
        wait_until("Dee to be dealt in", find_dee_in_hand);
        sleep_random_interval(rng);
        dee.kill_and_wait();
        environment.wait_for_hands(&link, count_hands(&environment, &link) + 3);
        assert_eq!(find_dee_in_hand(), None);
    }
    assert!(others.iter_mut().all(Process::is_running));
    drop(others);
    environment.verify_ledger(&link);
}

#[test]
fn repeated_host_kills_lose_no_entries() {
    let environment = TestEnvironment::new();
    let rng = &mut StdRng::seed_from_u64(5);
    let mut host = environment.start_host("host", &[]);
    let link = environment.create_table(&host, &[]);
    let mut bots = seat_bots(&environment, &link, ["Ada", "Ben", "Cy"]);
    let mut mid_hand_count = 0;
    for _ in 0..50 {
        environment.wait_for_hands(&link, count_hands(&environment, &link) + 1);
        sleep_random_interval(rng);
        environment.restart_host(&mut host);
        mid_hand_count += u32::from(environment.fetch_view(&link)["step"] != "lobby");
    }
    assert!(mid_hand_count >= 25, "only {mid_hand_count} kills came during a hand");
    // A bot exits if the log does not extend every log hash that the host has signed for it.
    assert!(bots.iter_mut().all(Process::is_running));
    drop(bots);
    environment.run("auditor", &["export", &link, "--out", "host.ledger"]).expect_success();
    let report = environment.verify_ledger("host.ledger");
    assert!(report["hands"].as_u64().unwrap() >= 50, "{report}");
    assert_eq!(report["redeals"], 0, "{report}");

    drop(host);
    environment
        .run("Ada", &["export", &link, "--own-copy", "--out", "ada.ledger"])
        .expect_success();
    assert_eq!(
        environment.run("auditor", &["verify", "ada.ledger", "host.ledger", "--json"]).parse_json()
            ["verdict"],
        "valid"
    );
}

#[test]
fn killed_player_and_host_resume_hand() {
    let environment = TestEnvironment::new();
    let mut host = environment.start_host("host", &[]);
    let link = environment.create_table(&host, &["--clock", "600"]);
    let _bot = seat_bots(&environment, &link, ["Ada"]);
    let read_hole_cards = |player: &mut Process| {
        player.wait_for_output("Your turn");
        let stdout = player.read_stdout();
        let line = stdout.lines().rfind(|line| line.contains("(you)")).unwrap();
        line[line.find('[').unwrap()..=line.find(']').unwrap()].to_owned()
    };
    let mut alice = environment.spawn_cutcard("alice", &["play", &link, "--name", "Alice"]);
    let cards = read_hole_cards(&mut alice);
    assert!(!cards.contains('?'), "{cards}");
    environment.run("alice", &["play", &link]).assert_exit(2, "already");

    alice.kill_and_wait();
    environment.restart_host(&mut host);
    let mut alice = environment.spawn_cutcard("alice", &["play", &link]);
    assert_eq!(read_hole_cards(&mut alice), cards);
    // Commands from standard input are queued while the host is down.
    host.process.kill_and_wait();
    alice.wait_for_output("reconnecting");
    (0..4).for_each(|_| alice.write_line("call"));
    environment.restart_host(&mut host);
    alice.write_line("show");
    assert!(alice.wait_for_output("Alice shows").contains(cards.trim_matches(['[', ']'])));
}

#[test]
fn detects_host_fork_and_saves_evidence() {
    let environment = TestEnvironment::new();
    let mut host = environment.start_host("host", &["--data", "data"]);
    let link = environment.create_table(&host, &[]);
    host.process.kill_and_wait();
    let run_shell = |script: &str| {
        environment
            .spawn_command(std::process::Command::new("sh").args(["-c", script]))
            .wait_for_exit()
            .expect_success()
    };
    run_shell("cp -R data rewound");

    environment.restart_host(&mut host);
    let [mut ada] = seat_bots(&environment, &link, ["Ada"]);
    wait_until("Ada to store her seat", || {
        let copy = environment
            .run("Ada", &["export", &link, "--own-copy", "--format", "json", "--out", "-"]);
        copy.stdout.contains("\"sit\"").then_some(())
    });
    environment.run("auditor", &["export", &link, "--out", "first.ledger"]).expect_success();
    ada.kill_and_wait();
    host.process.kill_and_wait();
    run_shell("rm -r data && mv rewound data");

    environment.restart_host(&mut host);
    let others = seat_bots(&environment, &link, ["Ben", "Cy"]);
    environment.wait_for_hands(&link, 2);
    drop(others);
    environment.run("auditor", &["export", &link, "--out", "second.ledger"]).expect_success();
    ["first.ledger", "second.ledger"]
        .into_iter()
        .for_each(|file| drop(environment.verify_ledger(file)));
    environment
        .run("auditor", &["verify", "first.ledger", "second.ledger"])
        .assert_exit(1, "the host");

    let output = environment.spawn_bot(&link, "Ada", &[]).wait_for_exit();
    assert_ne!(output.exit_code, Some(0), "{output:#?}");
    assert!(output.stderr.contains("ALARM"), "{output:#?}");
    let evidence: Vec<_> =
        output.stderr.split_whitespace().filter(|word| word.contains("evidence-")).collect();
    let paths: Vec<_> = evidence.iter().map(|word| word.trim_matches(['`', '"', '\''])).collect();
    environment.run("auditor", &["verify", paths[0], paths[1]]).assert_exit(1, "the host");
}
