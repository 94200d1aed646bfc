//! The Verus client, against a mock daemon.

mod audit;
mod daemon;
mod game;
mod publication;

use std::assert_matches;

use cutcard_chains::pangea::PublishError;
use cutcard_rpc::verus::Error;
use daemon::{Chain, Daemon, derive_id};
use publication::{OWN_IDENTITY, build_publication, publish_to_daemon, start_daemon_with};
use serde_json::json;

#[test]
fn publish_enforces_size_limit() {
    let daemon = start_daemon_with(json!({}));
    let first_error = (60..=255).find_map(|players| {
        Some((players, publish_to_daemon(&daemon, &build_publication(1, players)).err()?))
    });
    assert_matches!(first_error, Some((65.., Error::Publish(PublishError::TooLarge(_)))));
}

#[test]
fn publish_preserves_foreign_records() {
    let daemon =
        start_daemon_with(json!({ derive_id("chips.vrsc::poker.dealers").to_string(): ["7b7d"] }));
    assert_matches!(
        publish_to_daemon(&daemon, &build_publication(1, 2)),
        Err(Error::Publish(PublishError::InUse))
    );
}

#[test]
fn publish_propagates_daemon_error() {
    let mut chain = Chain { rejects_updates: true, ..Chain::default() };
    chain.update_identity(OWN_IDENTITY, json!({}));
    let error =
        publish_to_daemon(&Daemon::with_chain(chain), &build_publication(1, 2)).unwrap_err();
    assert_eq!(error.to_string(), "the server answered error -26: bad-txns-inputs-spent");
}
