//! Fuzzes a seat and a dealer with a list of messages. The first message holds the table's
//! configuration.
#![no_main]

use std::hint::black_box;

use cutcard_fuzz::{IDENTITIES, format_event, get_host_identity, sign_config, sign_entry};
use cutcard_protocol::ledger::Page;
use cutcard_protocol::messages::{Role, ToClient, ToHost};
use cutcard_protocol::{Dealer, Hash, Output, Seat, Seed, Store, VerifiedTableConfig, decode};
use rand::SeedableRng;
use rand::rngs::StdRng;

fn fuzz_seat(table: Hash, messages: &[Vec<u8>], rng: &mut StdRng) {
    let mut seat = Seat::new(IDENTITIES[1].clone(), table, Role::Player);
    let mut records = Vec::new();
    for (now, message) in (0..).step_by(20_000).zip(messages) {
        seat.handle_message(message, now);
        while let Some(output) = seat.poll(now, rng) {
            match output {
                Output::Event(event) => format_event(&event),
                Output::Store(Store::Append(record)) => records.push(record),
                Output::Store(Store::StartPage { record, .. }) => records = vec![record],
                _ => {}
            }
        }
        black_box(cutcard_presentation::build_view(&seat, now));
    }
    Seat::from_records(IDENTITIES[1].clone(), table, &records)
        .expect("no message can corrupt the records that a seat has stored");
}

fn fuzz_dealer(config: VerifiedTableConfig, messages: &[Vec<u8>], rng: &mut StdRng) -> Option<()> {
    let Ok(ToClient::Update(first)) = decode(messages.get(1)?) else { return None };
    let page = Page { initial_state: first.initial_state?, entries: first.entries };
    let is_open = !page.entries.iter().any(|entry| entry.closes_page());
    let mut dealer = Dealer::from_stored_page(
        get_host_identity().clone(),
        config.clone(),
        page,
        Some(Seed([0; 32])),
        0,
    )
    .ok()
    .filter(|_| is_open)?;
    for (now, message) in (0..).step_by(20_000).zip(messages) {
        match decode(message) {
            Ok(ToHost::Login(login)) => {
                dealer.set_connected(login.id, login.is_signed(&config, Hash::default()), now)
            }
            Ok(ToHost::Chat(chat)) => _ = black_box(chat.is_signed(config.id())),
            Ok(ToHost::Entry(entry)) => {
                let signed = sign_entry(dealer.table(), entry.clone());
                black_box([entry, signed].map(|entry| dealer.submit_entry(entry, now)).to_vec());
            }
            _ => {}
        }
        while dealer.poll(now, rng).ok()?.is_some() {}
    }
    Some(())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let messages = decode(bytes).unwrap_or_else(|_| vec![bytes.to_vec()]);
    let rng = &mut StdRng::seed_from_u64(0);
    match messages.first().map(|first| decode(first)) {
        Some(Ok(ToClient::Hello { config, .. })) => {
            fuzz_seat(config.config.id(), &messages, rng);
            sign_config(config.config).and_then(|config| fuzz_dealer(config, &messages, rng));
        }
        _ => {
            fuzz_seat(Hash::default(), &messages, rng);
            black_box(decode::<ToHost>(bytes).ok());
        }
    }
});
