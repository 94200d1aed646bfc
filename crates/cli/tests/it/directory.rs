//! `cutcard id`, `register`, `deregister` and `list`, and the verification of advertisements.

use cutcard_client::directory;
use cutcard_platform::now_millis;
use cutcard_protocol::directory::{
    Advert, AdvertError, Adverts, MAX_ADVERT_LIFETIME, Offer, Section, SignAdvertisementRequest,
};
use cutcard_protocol::{CreateTableRequest, Form, Identity, Seed};
use serde_json::Value;

use crate::harness::TestEnvironment;

fn create_identity(byte: u8) -> Identity {
    Identity::new(Seed([byte; 32]))
}

fn build_advertisement(author: &Identity, offer: Offer, issued: u64) -> Advert {
    let name = "Cashier".parse().unwrap();
    let url = "https://cashier.example".into();
    Advert { author: author.id(), offer, name, url, issued, life: 3_600_000 }
}

#[test]
fn exports_and_imports_identity() {
    let environment = TestEnvironment::new();
    let alice = environment.run("alice", &["id"]).expect_success();
    assert_eq!(
        environment.run("alice", &["id", "name", "Алиса 李"]).expect_success(),
        format!("{alice}  Алиса 李")
    );
    environment.run("alice", &["id", "export", "--out", "alice.key"]).expect_success();
    environment
        .run("bob", &["id", "export", "--out", "alice.key"])
        .assert_exit(2, "cannot write alice.key");
    #[cfg(unix)]
    for file in ["alice.key", "alice/identity.key"] {
        use std::os::unix::fs::PermissionsExt;
        assert_eq!(
            std::fs::metadata(environment.resolve_path(file)).unwrap().permissions().mode() & 0o777,
            0o600
        );
    }
    environment.run("alice", &["id", "export", "--json"]).assert_exit(2, "cutcard id --json");
    environment
        .spawn_command(
            std::process::Command::new(crate::harness::get_binary_path())
                .arg("id")
                .env("CUTCARD_HOME", ""),
        )
        .wait_for_exit()
        .assert_exit(2, "CUTCARD_HOME is empty");
    let secret = environment.run("alice", &["id", "export"]).expect_success();
    let mut paste = environment.spawn_cutcard("laptop", &["id", "import", "-"]);
    paste.write_line(&format!("\u{feff} {secret}\r"));
    assert_eq!(paste.wait_for_exit().expect_success(), alice);

    let bob = environment.run("bob", &["id"]).expect_success();
    environment.run("bob", &["id", "import", "alice.key"]).assert_exit(2, "--replace");
    assert_eq!(
        environment.run("bob", &["id", "import", "alice.key", "--replace"]).expect_success(),
        alice
    );
    assert_eq!(
        environment
            .run("rescue", &["id", "import", &format!("bob/former/{bob}.key")])
            .expect_success(),
        bob
    );

    std::fs::write(environment.resolve_path("cut.key"), &secret[..70]).unwrap();
    for (argument, cause) in [("cut.key", "64 hex digits"), (&secret[..], "give a file")] {
        let error = environment.run("new", &["id", "import", argument]);
        error.assert_exit(2, cause);
        assert!(!error.stderr.contains(&secret[20..60]));
    }

    let host = environment.start_host("host", &[]);
    environment
        .spawn_cutcard("alice", &["play", &environment.create_table(&host, &[])])
        .wait_for_output("Алиса 李 takes seat");
}

#[test]
fn lists_services_until_deregistered() {
    let environment = TestEnvironment::new();
    let mut directory_host = environment.start_host("directory", &["--directory"]);
    let dealer = environment.start_host("dealer", &[]);
    let directory_url = directory_host.url.clone();
    let link = environment.create_table(&dealer, &["--game", "omaha", "--blinds", "5/10"]);
    let list = |section| {
        environment
            .run("other", &["list", section, &directory_url, "--json"])
            .parse_json()
            .as_array()
            .unwrap()
            .clone()
    };
    assert_eq!(list("tables"), [] as [Value; 0]);

    let subjects = [
        ("dealers", "dealer", "--dealer", &dealer.url[..]),
        ("tables", "dealer", "--table", &link[..]),
        ("cashiers", "cashier", "--cashier", "https://cashier.example"),
    ];
    for (_, home, flag, url) in subjects {
        environment
            .run(home, &["register", &directory_url, flag, url, "--name", "Old name"])
            .expect_success();
        environment
            .run(home, &["register", &directory_url, flag, url, "--name", "<b>'Ünï'"])
            .expect_success();
    }
    environment.restart_host(&mut directory_host);
    for (section, _, _, url) in subjects {
        let [listing] = &list(section)[..] else { panic!("{section} has one advert") };
        assert_eq!([&listing["name"], &listing["url"]], ["<b>'Ünï'", url]);
    }
    assert!(
        environment
            .run("other", &["list", "tables", &directory_url])
            .expect_success()
            .contains("Pot-limit Omaha, 5/10, 6 seats")
    );

    let run_as_other =
        |args: &[&str]| environment.run("other", &[args, &["--name", "Other"]].concat());
    run_as_other(&["register", &directory_url, "--table", &link]).assert_exit(2, "only the owner");
    run_as_other(&["register", &directory_url, "--dealer", &dealer.url])
        .assert_exit(2, "only for its operator");
    run_as_other(&["register", &dealer.url, "--cashier", &directory_url])
        .assert_exit(2, "start it with --directory");
    environment
        .run("other", &["deregister", &directory_url, "--table", &link])
        .assert_exit(2, "only the owner");

    let mut running = Some(dealer.process);
    for (section, home, flag, url) in subjects {
        environment.run(home, &["deregister", &directory_url, flag, url]).expect_success();
        assert_eq!(list(section), [] as [Value; 0]);
        drop(running.take());
    }
}

#[tokio::test]
async fn rejects_stale_and_excess_advertisements() {
    let environment = TestEnvironment::new();
    let directory_host = environment.start_host("directory", &["--directory"]);
    let directory_url = directory_host.url.parse().unwrap();
    let cashier = create_identity(1);
    let now = now_millis();
    let listed = build_advertisement(&cashier, Offer::Cashier, now - 2).sign(&cashier);
    for _ in 0..2 {
        directory::publish_advertisement(&directory_url, &listed).await.unwrap();
    }
    directory::publish_advertisement(
        &directory_url,
        &Advert { life: 0, issued: now, ..listed.advert.clone() }.sign(&cashier),
    )
    .await
    .unwrap();
    assert!(
        directory::publish_advertisement(&directory_url, &listed)
            .await
            .unwrap_err()
            .to_string()
            .contains("has a newer advertisement")
    );
    assert!(directory::fetch_listings(&directory_url, Section::Cashiers).await.unwrap().is_empty());

    let error = loop {
        let author = Identity::generate_random(&mut rand::rng());
        if let Err(error) = directory::publish_advertisement(
            &directory_url,
            &build_advertisement(&author, Offer::Cashier, now).sign(&author),
        )
        .await
        {
            break error.to_string();
        }
    };
    assert!(error.contains("too many advertisements") || error.contains("is full"), "{error}");
    environment
        .run(
            "directory",
            &[
                "register",
                &directory_host.url,
                "--dealer",
                &directory_host.url,
                "--name",
                "Operator",
            ],
        )
        .expect_success();
}

#[test]
fn drops_forged_and_expired_advertisements() {
    let owner = create_identity(1);
    let host = create_identity(2);
    let now = 1 << 40;
    let request = CreateTableRequest::new(
        &owner,
        host.id(),
        Form::default().terms().unwrap(),
        &mut rand::rng(),
    );
    let table =
        build_advertisement(&owner, request.sign_as_host(&host).unwrap().as_signed().into(), now);
    let signed = |change: &dyn Fn(&mut Advert)| {
        let mut advert = table.clone();
        change(&mut advert);
        advert.sign(&owner)
    };
    let genuine = signed(&|_| {});
    let mut renamed = signed(&|_| {});
    renamed.advert.name = "Other".parse().unwrap();
    let change_settings = |advert: &mut Advert| {
        let Offer::Table { config, .. } = &mut advert.offer else { unreachable!() };
        config.settings.seats = 2;
    };
    let urls = [
        "javascript:alert(1)",
        "https://",
        "https://a@b",
        "https://a/\"",
        "https://a/$(b)",
        "http://a\u{1b}",
    ];
    let mut invalid_cases =
        Vec::from(urls.map(|url| (signed(&|advert| advert.url = url.into()), AdvertError::Url)));
    invalid_cases.extend([
        (renamed, AdvertError::Signature),
        (signed(&|advert| advert.url += &"a".repeat(5000)), AdvertError::TooLong),
        (signed(&|advert| advert.life = MAX_ADVERT_LIFETIME + 1), AdvertError::LifetimeTooLong),
        (signed(&|advert| advert.issued = u64::MAX), AdvertError::IssuedInFuture),
        (signed(&|advert| advert.issued -= advert.life), AdvertError::Expired),
        (
            signed(&change_settings),
            AdvertError::InvalidConfig("the charter is not signed by its host".into()),
        ),
        (
            Advert { author: create_identity(3).id(), ..table.clone() }.sign(&create_identity(3)),
            AdvertError::NotOwner,
        ),
    ]);
    let mut directory = Adverts { adverts: vec![genuine] };
    for (advert, expected) in invalid_cases {
        assert_eq!(advert.verify(now).unwrap_err(), expected);
        directory.adverts.push(advert);
    }
    assert_eq!(directory.listings(now).len(), 1);
    directory.adverts.insert(
        0,
        signed(&|advert| {
            advert.issued = now + 1;
            advert.life = 0;
        }),
    );
    assert!(directory.listings(now).is_empty());

    let request_signature = |offer| {
        SignAdvertisementRequest::new(build_advertisement(&host, offer, now), &owner)
            .sign_as_host(&host, owner.id())
    };
    assert!(request_signature(Offer::Dealer).unwrap().verify(now).is_ok());
    assert_eq!(request_signature(Offer::Cashier), Err(AdvertError::NotOperator));
}
