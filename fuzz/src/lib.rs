//! Signs fuzzer-generated values, so that they pass signature verification and reach the later
//! checks.

use std::hint::black_box;
use std::sync::LazyLock;

use cutcard_histories::{phh, pokerstars};
use cutcard_protocol::{
    Body, Entry, Event, Identity, Seed, SignedTableConfig, Table, TableConfig, VerifiedTableConfig,
};

/// The simulator's identities, which signed the seed corpus. The last is the host's.
pub static IDENTITIES: LazyLock<[Identity; 16]> =
    LazyLock::new(|| std::array::from_fn(|n| Identity::new(Seed([n as u8; 32]))));

/// Returns the simulator's host identity.
pub fn get_host_identity() -> &'static Identity {
    &IDENTITIES[15]
}

/// Signs `config` as the simulator's host. Returns `None` if its settings are invalid.
pub fn sign_config(config: TableConfig) -> Option<VerifiedTableConfig> {
    SignedTableConfig::new(
        TableConfig { host: get_host_identity().id(), ..config },
        get_host_identity(),
    )
    .verify()
    .ok()
}

/// Re-signs an entry so that it is positioned at the end of the log of `table`.
pub fn sign_entry(table: &Table, Entry { author, mut body, .. }: Entry) -> Entry {
    let known = IDENTITIES.iter().find(|identity| identity.id() == author);
    let author = known.unwrap_or(&IDENTITIES[usize::from(author.0[0] % 16)]);
    match &mut body {
        Body::Request { page, counter, .. } => {
            *page = table.get_position().page;
            *counter = table.next_counter(author.id());
        }
        Body::Response { step_hash, .. } => *step_hash = table.step_hash(),
        Body::Attest { page, .. } => *page = table.get_position().page,
        Body::HostAction { log_hash, .. } => *log_hash = table.log_hash(),
    }
    Entry::sign(author, table.id(), body)
}

/// Formats `event` as the user interfaces and exporters do.
pub fn format_event(event: &Event) {
    black_box(cutcard_presentation::format_event(event));
    if let Event::HandEnded(record) = event {
        black_box((phh::format_hand(&**record), pokerstars::format_hand(&**record)));
    }
}
