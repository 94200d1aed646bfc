//! Backups, and restored hosts that are behind their players.

mod corruption;

use super::{
    assert_extends, count_hands, export_own_copy, extract_address, fetch_metric, seat_two_bots,
};
use crate::harness::{HostProcess, Process, ProcessOutput, TestEnvironment, wait_until};

/// A table at which Ada and Ben play, on a host whose store is `old`.
struct RecoveryFixture {
    bots: [Process; 2],
    host: HostProcess,
    link: String,
    environment: TestEnvironment,
}

impl RecoveryFixture {
    fn new() -> Self {
        let environment = TestEnvironment::new();
        let host = environment.start_host("host", &["--data", "old"]);
        let link = environment.create_table(&host, &[]);
        let bots = seat_two_bots(&environment, &link);
        environment.wait_for_hands(&link, 1);
        Self { bots, host, link, environment }
    }

    fn run_store(&self, args: &[&str]) -> ProcessOutput {
        self.environment.run("host", &[&["store"], args].concat())
    }

    fn wait_for_more_hands(&self) {
        self.environment.wait_for_hands(&self.link, count_hands(&self.environment, &self.link) + 2);
    }

    /// Pauses the table, and waits until it is between hands and both players have stored the
    /// pause.
    fn pause_table(&self) {
        self.environment.run("host", &["table", "pause", &self.link]).expect_success();
        wait_until("both copies to have the pause", || {
            let verify = |source: &str| self.environment.verify_ledger(source);
            let host_report = verify(&self.link);
            let copies_match = ["Ada", "Ben"].iter().all(|name| {
                verify(&export_own_copy(&self.environment, &self.link, name))["head"]
                    == host_report["head"]
            });
            (copies_match
                && host_report["unchecked"] == serde_json::json!([])
                && self.environment.fetch_view(&self.link)["step"] == "lobby")
                .then_some(())
        });
    }

    /// Replaces the host by one whose store is `new`.
    fn restart_on_new_store(&mut self) {
        self.host.process.kill_and_wait();
        self.host.process = self.environment.spawn_cutcard(
            "host",
            &["serve", "--data", "new", "--listen", extract_address(&self.link)],
        );
        self.host.process.wait_for_output("serving at");
    }

    fn wait_for_bot_output(&mut self, expected: &str) {
        self.bots.iter_mut().for_each(|bot| drop(bot.wait_for_output(expected)));
        assert_eq!(
            fetch_metric(&self.host.url, "entries_total"),
            0,
            "the host has signed something"
        );
    }
}

#[test]
fn restored_host_waits_for_newest_copy() {
    let mut fixture = RecoveryFixture::new();
    assert_eq!(
        fixture.run_store(&["backup", "--data", "old", "--out", "backup"]).expect_success(),
        "Backed up 1 table, 1 open"
    );
    fixture
        .run_store(&["restore", "backup", "--data", "new", "--database", "sqlite:other"])
        .assert_exit(2, "give only one");
    fixture.wait_for_more_hands();
    fixture.pause_table();
    std::fs::rename(
        fixture.environment.resolve_path("Ada.ledger"),
        fixture.environment.resolve_path("stale.ledger"),
    )
    .unwrap();
    fixture.environment.run("host", &["table", "resume", &fixture.link]).expect_success();
    fixture.wait_for_more_hands();
    fixture.pause_table();
    assert!(
        fixture
            .run_store(&["restore", "backup", "--data", "new"])
            .expect_success()
            .ends_with(fixture.link.rsplit('/').next().unwrap())
    );
    fixture.restart_on_new_store();
    fixture.wait_for_bot_output(
        "deals nothing at this table until its operator has the players' copies",
    );

    // After a catch-up from an outdated copy, the host waits for the players, whose logins show
    // that they have newer entries.
    assert!(
        fixture
            .run_store(&["catch-up", "stale.ledger", "--data", "new"])
            .expect_success()
            .contains("resumes once every seated player")
    );
    fixture.host.process.wait_for_output("the store is behind a player's copy");
    assert_eq!(fetch_metric(&fixture.host.url, "entries_total"), 0);

    fixture.bots[1].send_signal("STOP");
    fixture.run_store(&["catch-up", "Ada.ledger", "Ben.ledger", "--data", "new"]).expect_success();
    fixture.bots[0].wait_for_output("waits for Ben to come back");
    fixture.bots[1].send_signal("CONT");
    fixture.host.process.wait_for_output("so the table resumes");
    fixture.environment.run("host", &["table", "resume", &fixture.link]).expect_success();
    fixture.wait_for_more_hands();
    assert!(fixture.bots.iter_mut().all(Process::is_running));
    drop(fixture.bots);
    assert_extends(
        &fixture.environment,
        &fixture.link,
        &["Ada.ledger".into(), "stale.ledger".into()],
    );
}

#[test]
fn detects_rollback_and_closes_table() {
    let mut fixture = RecoveryFixture::new();
    std::fs::create_dir(fixture.environment.resolve_path("new")).unwrap();
    fixture.run_store(&["backup", "--data", "old", "--out", "new/host.sqlite"]).expect_success();
    fixture.wait_for_more_hands();
    // With Ben suspended the hand cannot end, so Ada's copy ends inside it.
    fixture.bots[1].send_signal("STOP");
    let copy = wait_until("Ada's copy to end in mid-hand", || {
        let copy = export_own_copy(&fixture.environment, &fixture.link, "Ada");
        let player_report = fixture.environment.verify_ledger(&copy);
        let host_report = fixture.environment.verify_ledger(&fixture.link);
        let is_mid_hand = fixture.environment.fetch_view(&fixture.link)["step"] != "lobby"
            && player_report["head"] == host_report["head"];
        (is_mid_hand && player_report["unchecked"] != serde_json::json!([])).then_some(copy)
    });
    fixture.restart_on_new_store();
    fixture.bots[0].wait_for_output("the host was restored from a backup");
    fixture.bots[1].send_signal("CONT");
    fixture.wait_for_bot_output("the host was restored from a backup");

    assert!(
        fixture
            .run_store(&["catch-up", &copy, "--data", "new"])
            .expect_success()
            .contains("so it is closed")
    );
    fixture.wait_for_bot_output("so the table is closed");
    assert_extends(&fixture.environment, &fixture.link, &[copy]);
    assert!(
        fixture
            .environment
            .run("Ada", &["table", "settle", &fixture.link])
            .expect_success()
            .contains("Ben")
    );
}

#[test]
fn recovers_table_missing_from_backup() {
    let mut fixture = RecoveryFixture::new();
    fixture.run_store(&["backup", "--data", "old", "--out", "backup"]).expect_success();
    fixture.bots.iter_mut().for_each(Process::kill_and_wait);
    let later = fixture.environment.create_table(&fixture.host, &[]);
    fixture.environment.spawn_bot(&later, "Cy", &[]).wait_for_output("takes seat");
    fixture
        .environment
        .run("auditor", &["export", &later, "--out", "later.ledger"])
        .expect_success();
    fixture.run_store(&["restore", "backup", "--data", "new"]).expect_success();
    fixture.restart_on_new_store();
    fixture.environment.run("auditor", &["verify", &later]).assert_exit(2, "no such table");
    fixture.run_store(&["catch-up", "later.ledger", "--data", "new"]).expect_success();
    assert_extends(&fixture.environment, &later, &["later.ledger".into()]);
}

#[test]
fn rejects_overwrites_and_invalid_files() {
    let mut fixture = RecoveryFixture::new();
    fixture.run_store(&["backup", "--data", "old", "--out", "backup"]).expect_success();
    fixture.wait_for_more_hands();
    fixture.wait_for_more_hands();
    fixture.bots.iter_mut().for_each(Process::kill_and_wait);
    fixture
        .run_store(&["backup", "--data", "old", "--out", "old/host.sqlite"])
        .assert_exit(2, "already exists");
    fixture
        .run_store(&["backup", "--data", "typo", "--out", "other"])
        .assert_exit(2, "there is no Cutcard store");
    fixture
        .run_store(&["restore", "backup", "--data", "old"])
        .assert_exit(2, "another host is using");
    fixture
        .environment
        .run("auditor", &["export", &fixture.link, "--out", "whole.ledger"])
        .expect_success();
    fixture
        .run_store(&["restore", "whole.ledger", "--data", "new"])
        .assert_exit(2, "file is not a database");
    let backup = std::fs::read(fixture.environment.resolve_path("backup")).unwrap();
    std::fs::write(fixture.environment.resolve_path("cut"), &backup[..backup.len() - 8192])
        .unwrap();
    fixture.run_store(&["restore", "cut", "--data", "new"]).assert_exit(2, "malformed");
    fixture.run_store(&["restore", "backup", "--data", "new"]).expect_success();
    fixture
        .run_store(&["restore", "backup", "--data", "new"])
        .assert_exit(2, "already contains a host");
    let mode = std::os::unix::fs::MetadataExt::mode(
        &std::fs::metadata(fixture.environment.resolve_path("backup")).unwrap(),
    );
    assert_eq!(mode & 0o077, 0, "others can read the host's key");

    fixture
        .run_store(&["catch-up", "backup", "--data", "new"])
        .assert_exit(2, "not a Cutcard ledger");
    let link = fixture.link.parse().unwrap();
    let last_page = count_hands(&fixture.environment, &fixture.link);
    let mut excerpt =
        std::fs::File::create(fixture.environment.resolve_path("late.ledger")).unwrap();
    tokio::runtime::Runtime::new()
        .unwrap()
        .block_on(cutcard_client::download_ledger(&link, Some(last_page), &mut excerpt))
        .unwrap();
    fixture
        .run_store(&["catch-up", "late.ledger", "--data", "new"])
        .assert_exit(2, "at which the store ends");
    let mut ledger = std::fs::read(fixture.environment.resolve_path("whole.ledger")).unwrap();
    *ledger.last_mut().unwrap() ^= 1;
    std::fs::write(fixture.environment.resolve_path("forged.ledger"), ledger).unwrap();
    fixture
        .run_store(&["catch-up", "forged.ledger", "--data", "new"])
        .assert_exit(2, "does not verify");
    let _other = fixture.environment.start_host("other", &["--data", "other"]);
    fixture
        .run_store(&["catch-up", "whole.ledger", "--data", "other"])
        .assert_exit(2, "another host's table");
    assert!(
        fixture
            .run_store(&["catch-up", "whole.ledger", "--data", "old"])
            .expect_success()
            .contains("0 new entries")
    );
}
