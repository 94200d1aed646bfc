//! Tests of the importers, the exporters and the statistics.

mod external_datasets;
mod fixtures;
mod phh;
mod pokerstars;
mod round_trip;
mod stats;

use cutcard_histories::{Replay, read_entries};

fn replay_all(text: &str) -> Vec<Replay> {
    read_entries(text.as_bytes()).map(|entry| entry.unwrap().replay_hand()).collect()
}

fn replay_one(text: &str) -> Replay {
    let [replay] = replay_all(text).try_into().expect("the text holds one hand");
    replay
}

fn format_stacks(replay: &Replay) -> String {
    replay.stacks.iter().flatten().map(ToString::to_string).collect::<Vec<_>>().join(" ")
}

fn get_message(replay: &Replay) -> &str {
    replay.message.as_deref().unwrap_or_default()
}
