//! Commands that read a link, against a mock host that returns something other than what was
//! requested.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::Path;
use std::process::Command;
use std::thread::JoinHandle;

use cutcard_protocol::audit::audit_ledger;
use cutcard_protocol::{Hash, ledger};

use crate::harness::TestEnvironment;

/// Serves one request on loopback with `body` and then `padding_size` zero bytes. Returns the link
/// of `table` there, and a thread that returns whether the client accepted the whole response.
fn serve_once(table: Hash, body: Vec<u8>, padding_size: usize) -> (String, JoinHandle<bool>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let link = format!("http://{}/t/{table}", listener.local_addr().unwrap());
    let server = std::thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        BufReader::new(&stream).lines().map(Result::unwrap).find(String::is_empty).unwrap();
        let head =
            format!("HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n", body.len() + padding_size);
        let mut padding = std::io::Read::take(std::io::repeat(0), padding_size as u64);
        stream.write_all(&[head.as_bytes(), &body].concat()).is_ok()
            && std::io::copy(&mut padding, &mut stream).is_ok()
    });
    (link, server)
}

/// The stored table of format 1, whose home has copies that end in its second hand.
struct Fixture {
    environment: TestEnvironment,
    table: Hash,
    header: Vec<u8>,
    /// The host's ledger, whole.
    ledger: Vec<u8>,
    /// A valid excerpt that starts at the last page.
    excerpt: Vec<u8>,
}

fn load_fixture() -> Fixture {
    let environment = TestEnvironment::new();
    let files = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats/v1/.");
    environment
        .spawn_command(Command::new("cp").args(["-R", files, "."]))
        .wait_for_exit()
        .expect_success();
    let ledger = std::fs::read(environment.resolve_path("table.ledger")).unwrap();
    let mut last_page = None;
    audit_ledger(&ledger[..], |page| last_page = Some(page)).unwrap();
    let last_page = last_page.unwrap();
    let config = last_page.table.config();
    let mut frames = ledger::FrameReader::new(&ledger[..]).unwrap();
    let (_, trailer) = std::iter::from_fn(|| frames.next_frame().ok()).last().unwrap();
    let unfinished = ledger::OpenPage {
        page: last_page.page.clone(),
        signed_log_hash: last_page.signed_log_hash.unwrap(),
    };
    let excerpt = ledger::encode_excerpt(
        config.as_signed(),
        unfinished,
        &cutcard_protocol::decode(&trailer).unwrap(),
    );
    let header = ledger::encode_start(config.as_signed(), 0);
    Fixture { environment, table: config.id(), header, ledger, excerpt }
}

/// The commands that read a link. `pangea publish` needs a daemon's URL, for which the mock's
/// serves.
const READERS: [&str; 6] = [
    "verify LINK",
    "table settle LINK",
    "stats LINK",
    "show LINK",
    "export LINK --format phh --out -",
    "pangea publish LINK cutcard@ --rpc LINK",
];

fn build_arguments<'a>(command: &'a str, link: &'a str) -> Vec<&'a str> {
    command.split(' ').map(|word| if word == "LINK" { link } else { word }).collect()
}

#[test]
fn rejects_excerpt_as_whole_ledger() {
    let fixture = load_fixture();
    for command in READERS {
        let (link, _) = serve_once(fixture.table, fixture.excerpt.clone(), 0);
        let outcome = fixture.environment.run("auditor", &build_arguments(command, &link));
        outcome.assert_exit(2, "the whole ledger was requested");
        assert_eq!(outcome.stdout, "");
    }
}

#[test]
fn rejects_other_page() {
    let fixture = load_fixture();
    let (link, _) = serve_once(fixture.table, fixture.excerpt, 0);
    fixture
        .environment
        .run("auditor", &["verify", &link, "--page", "5"])
        .assert_exit(2, "page 5 was requested");
}

#[test]
fn stops_download_at_first_junk_frame() {
    let fixture = load_fixture();
    for (body, exit_code, message) in
        [(Vec::new(), 2, "not a Cutcard ledger"), (fixture.header, 1, "unknown kind")]
    {
        let (link, server) = serve_once(fixture.table, body, 600 << 20);
        fixture.environment.run("auditor", &["verify", &link]).assert_exit(exit_code, message);
        assert!(!server.join().unwrap(), "the client read all 600 MiB");
    }
}

#[test]
fn reader_creates_no_home_or_identity() {
    let fixture = load_fixture();
    std::fs::remove_file(fixture.environment.resolve_path("home/identity.key")).unwrap();
    for home in ["auditor", "home"] {
        let (link, _) = serve_once(fixture.table, fixture.ledger.clone(), 0);
        fixture.environment.run(home, &["verify", &link]).expect_success();
    }
    assert!(!Path::new(&fixture.environment.resolve_path("auditor")).exists());
    assert!(!Path::new(&fixture.environment.resolve_path("home/identity.key")).exists());
}

#[test]
fn settle_prints_no_debts_from_excerpt_file() {
    let fixture = load_fixture();
    std::fs::write(fixture.environment.resolve_path("excerpt.ledger"), fixture.excerpt).unwrap();
    let outcome = fixture.environment.run("auditor", &["table", "settle", "excerpt.ledger"]);
    outcome.assert_exit(3, "the debts are unknown");
    assert!(!outcome.stdout.contains(" pays "), "{outcome:#?}");
}

#[test]
fn rejects_ledger_behind_own_copy() {
    let environment = TestEnvironment::new();
    let host = environment.start_host("host", &[]);
    let link = environment.create_table(&host, &["--seats", "2"]);
    environment.run("auditor", &["export", &link, "--out", "stale.ledger"]).expect_success();
    let bots = ["Ann", "Bob"].map(|name| environment.spawn_bot(&link, name, &["--hands", "1"]));
    bots.into_iter().for_each(|bot| drop(bot.wait_for_exit().expect_success()));
    environment.run("Ann", &["verify", &link]).expect_success();

    let table = link.parse::<cutcard_client::Link>().unwrap().table;
    let stale_ledger = std::fs::read(environment.resolve_path("stale.ledger")).unwrap();
    for command in READERS {
        let (link, _) = serve_once(table, stale_ledger.clone(), 0);
        environment
            .run("Ann", &build_arguments(command, &link))
            .assert_exit(3, "but your own copy has");
    }
}
