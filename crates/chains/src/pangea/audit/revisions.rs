//! Records that were changed after others had acted on them. `bet` reads only a key's last value.

use std::collections::HashMap;

use serde_json::Value;

use super::{Check, Evidence, Findings};
use crate::pangea::{Key, Record};

pub(super) fn check_revisions(evidence: &Evidence, findings: &mut Findings) {
    let start_height = evidence.get_start_block();
    for writer in evidence.others.values().chain([&evidence.table]) {
        let name = &writer.name;
        let mut earlier = HashMap::<_, &Record>::new();
        for record in writer.records.iter().filter(|record| record.game == Some(evidence.game)) {
            let Some(key) = record.key else { continue };
            // Keys that are written again for each turn or street make one statement for each.
            let subject = match key {
                Key::GameInfo
                | Key::RetiredCardMasks
                | Key::DisputeRequest
                | Key::DisputeResult => continue,
                Key::BettingState | Key::BettingAction => ["round", "turn_start_time"].as_slice(),
                Key::CardMasks => &["phase", "card_id"],
                _ => &[],
            };
            let subject: Vec<&Value> = subject.iter().map(|field| &record.value[field]).collect();
            if let Some(old) = earlier
                .insert((key, subject), record)
                .filter(|old| !is_append_only(&old.value, &record.value, key))
            {
                let old_height = old.height;
                let new_height = record.height;
                findings.add_failure(
                    Check::Revisions,
                    format!(
                        "{name} changed its {key} of height {old_height} at height {new_height}"
                    ),
                );
            }
        }
        if let Some(removal) =
            writer.iter_versions(Key::Removal, None).find(|record| record.height >= start_height)
        {
            let message = format!(
                "{name} hid values at height {}; the audit has read them all the same",
                removal.height
            );
            findings.add_note(Check::Revisions, message);
        }
    }
}

/// Returns whether `new` preserves every value of `old`. Some keys legitimately grow during a game.
fn is_append_only(old: &Value, new: &Value, key: Key) -> bool {
    let grows = matches!(key, Key::PlayerInfo | Key::DecodedCard);
    match (old, new) {
        (Value::Object(old), Value::Object(_)) => old.iter().all(|(field, value)| {
            matches!(
                (key, field.as_str()),
                (Key::PlayerInfo, "num_players") | (Key::SettlementInfo, "status")
            ) || is_append_only(value, &new[field], key)
        }),
        (Value::Array(old), Value::Array(new)) => {
            (old.len() == new.len() || grows && old.len() < new.len())
                && old.iter().zip(new).all(|(old, new)| is_append_only(old, new, key))
        }
        _ => old == new || key == Key::BoardCards && *old == -1,
    }
}
