//! Fuzzes the auditor with a ledger file: first unmodified, then with every signature regenerated.
#![no_main]

use std::hint::black_box;

use cutcard_fuzz::{format_event, sign_config, sign_entry};
use cutcard_protocol::ledger::{FrameReader, Header, OpenPage, Page};
use cutcard_protocol::{Table, audit, decode, fork};

fn replay_with_new_signatures(file: &[u8]) -> Option<()> {
    let mut frames = FrameReader::new(file).ok()?;
    let config = sign_config(decode::<Header>(&frames.next_frame().ok()?.1).ok()?.config.config)?;
    loop {
        let (_, bytes) = frames.next_frame().ok()?;
        let page = decode::<Page>(&bytes)
            .or_else(|_| decode(&bytes).map(|OpenPage { page, .. }| page))
            .ok()?;
        let mut table = Table::open(config.clone(), page.initial_state).ok()?;
        for entry in page.entries {
            black_box(cutcard_presentation::format_settlement_csv(
                &table.state().compute_settlement(&config.settings),
            ));
            table.apply(&sign_entry(&table, entry)).iter().flatten().for_each(format_event);
        }
    }
}

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    black_box(audit::audit_ledger(file, drop).ok());
    let comparison = fork::compare_ledgers(file, file);
    assert!(!matches!(comparison, Ok(fork::Comparison::Fork(_))), "a ledger is a fork of itself");
    replay_with_new_signatures(file);
});
