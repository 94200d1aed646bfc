//! Generates the seed corpus of the fuzzers in `fuzz/`: valid pages, messages and histories, signed
//! by keys that the fuzzers have.

use std::path::Path;

use cutcard_histories::{phh, pokerstars};
use cutcard_protocol::ledger::{self, OpenPage, Page};
use cutcard_protocol::messages::{Chat, Login, Role, ToClient, ToHost, Update};
use cutcard_protocol::{DealMode, Form, Hash, OwnerCommand, Request, Step, Verdict, encode};

use crate::sim::{
    Simulation, Strategy, audit_ledger, build_form, build_sit_request, create_identity,
    fill_in_hole_cards,
};

/// Creates a closed table with an idle page, and a hand that contains requests and a timeout.
fn create_table(form: &Form, style: Strategy) -> Simulation {
    let mut sim = Simulation::with_seated_players(1, form, 1, style);
    sim.advance_time(5_000);
    for index in 1..3 {
        sim.clients.push(crate::sim::Client::new(
            create_identity(index),
            sim.config.id(),
            sim.context.now,
        ));
        sim.clients[index].style = style;
        sim.submit_request(index, build_sit_request(index, None)).unwrap();
    }
    sim.run_until_step(Step::Keys);
    sim.submit_request(1, Request::SitIn).unwrap();
    sim.submit_owner_command(OwnerCommand::TransferOwnership { player: sim.get_client_id(0) })
        .unwrap();
    sim.run_until_step(Step::Bet);
    sim.kill_client(2, None);
    sim.play_hand();
    sim.submit_owner_command(OwnerCommand::Close).unwrap();
    sim.run_until(|sim| sim.get_table().is_over());
    sim.check_invariants();
    sim
}

/// Encodes the messages that deliver `page` to a client in two halves, followed by one of each
/// message to the host.
fn encode_messages(sim: &mut Simulation, page: &Page, next: &Page) -> Vec<u8> {
    let half = page.entries.len() / 2;
    let table = sim.config.id();
    let first = sim.host.sign_page_update(Page {
        initial_state: page.initial_state.clone(),
        entries: page.entries[..half].to_vec(),
    });
    let whole =
        Update::from_closed_page(&sim.host.identity, table, page.clone(), &next.initial_state);
    let rest = Update {
        from: first.signed_log_hash.position,
        initial_state: None,
        entries: page.entries[half..].to_vec(),
        ..whole
    };
    let chat =
        Chat::new(&create_identity(1), table, 9, "gg".parse().unwrap(), &mut sim.context.rng);
    let login = Login::new(&create_identity(1), &sim.config, Hash::default(), Role::Player, None);
    let to_host = [
        ToHost::Login(login),
        ToHost::Chat(chat.clone()),
        ToHost::Entry(page.entries[half].clone()),
    ];
    let to_client = [
        ToClient::build_hello(&sim.config, Hash::default()),
        ToClient::Update(first.into()),
        ToClient::CaughtUp,
        ToClient::Chat(chat),
        ToClient::Update(rest.into()),
    ];
    encode(&Vec::from_iter(to_client.iter().map(encode).chain(to_host.iter().map(encode))))
}

#[test]
#[ignore = "writes files: cargo xtask fuzz"]
fn write_seed_corpus() {
    let corpus = std::env::var_os("CUTCARD_CORPUS").expect("cargo xtask fuzz sets this");
    let write_seed = |target: &str, bytes: &[u8]| {
        let directory = Path::new(&corpus).join(target);
        std::fs::create_dir_all(&directory).unwrap();
        std::fs::write(directory.join(Hash::with_domain("seed", &bytes).to_string()), bytes)
            .unwrap();
    };
    let build_referee_form = |game| Form { deal: Some(DealMode::Referee), ..build_form(game, 3) };
    for (form, style) in [
        (Form { run_it_twice: true, ..build_form("NS", 3) }, Strategy::Shoves),
        (build_form("FB", 3), Strategy::Calls),
        (Form { ante: Some(1), ..build_referee_form("NT") }, Strategy::Random),
        (Form { sit_and_go: Some(5), ..build_referee_form("PO/8") }, Strategy::Shoves),
        (build_referee_form("F7S"), Strategy::Calls),
        (build_referee_form("N5D"), Strategy::Calls),
    ] {
        let mut sim = create_table(&form, style);
        for number in 0..sim.host.closed.len() as u64 {
            let page = sim.get_page(number).clone();
            let next = sim.get_page(number + 1).clone();
            let Update { signed_log_hash, trailer, .. } = sim.host.sign_page_update(next.clone());
            let file = ledger::encode_excerpt(
                sim.config.as_signed(),
                OpenPage { page: page.clone(), signed_log_hash },
                &trailer.unwrap(),
            );
            assert_eq!(audit_ledger(&file).verdict, Verdict::Valid);
            write_seed("ledger", &file);
            write_seed("wire", &encode_messages(&mut sim, &page, &next));
        }
        for record in sim.host.hands.iter().map(|record| fill_in_hole_cards(&sim, record)) {
            write_seed("histories", phh::format_hand(&record).as_bytes());
            write_seed("histories", pokerstars::format_hand(&record).as_bytes());
        }
    }
}
