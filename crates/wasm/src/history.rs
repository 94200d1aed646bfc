//! Replay and migration of the hand summaries that a browser stores.

use cutcard_histories::ReplayData;
use cutcard_protocol::decode;
use cutcard_protocol::ledger::{self, Page};
use wasm_bindgen::prelude::*;

use crate::to_json;

/// Returns each `Frame` of the hand in `replay_data`.
#[wasm_bindgen(js_name = buildReplayFrames)]
pub fn build_replay_frames(replay_data: &str) -> Result<String, JsError> {
    to_json(&serde_json::from_str::<ReplayData>(replay_data)?.build_frames()?)
}

/// Returns the `HandDetails` for a summary that release 0.1.0 stored. `page_frame` is the hand's
/// stored page, which the seat verified before storing it. Without it, no checks are counted.
#[wasm_bindgen(js_name = rebuildHandDetails)]
pub fn rebuild_hand_details(
    replay_data: &str,
    page_frame: Option<Vec<u8>>,
) -> Result<String, JsError> {
    let header_length = ledger::encode_page_frame(&[]).len();
    let page = page_frame.and_then(|frame| decode::<Page>(frame.get(header_length..)?).ok());
    let entries = page.map(|page| page.entries).unwrap_or_default();
    to_json(&serde_json::from_str::<ReplayData>(replay_data)?.rebuild_details(&entries)?)
}
