//! Parses a program's reply. JSON has one number type, so `4.0` and `4e0` are the integer 4.

use serde::Deserialize;
use serde_json::Value;

use super::messages::FromBot;

/// Every integer up to this magnitude has an exact `f64` representation.
const MAX_EXACT_INTEGER: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

/// The fields of a reply that hold an integer or a list of integers.
const INTEGER_FIELDS: [&str; 3] = ["id", "to", "slots"];

/// Why a line is not a reply.
#[derive(Debug, thiserror::Error)]
pub(super) enum ReplyError {
    /// `id` is `None` if the reply has no integer `id`.
    #[error("`{field}` must be a whole number, not {value}")]
    Fractional { id: Option<u64>, field: &'static str, value: f64 },
    #[error(transparent)]
    Malformed(#[from] serde_json::Error),
}

/// Replaces each whole-valued, non-negative float in `value` by the equal integer, recursively.
pub fn normalize_integers(value: &mut Value) {
    match value {
        Value::Number(number) if number.is_f64() => {
            let is_integer =
                |float: &f64| float.fract() == 0.0 && (0.0..=MAX_EXACT_INTEGER).contains(float);
            if let Some(float) = number.as_f64().filter(is_integer) {
                *number = (float as u64).into();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(normalize_integers),
        Value::Object(fields) => fields.values_mut().for_each(normalize_integers),
        _ => {}
    }
}

fn find_fraction(value: &Value) -> Option<f64> {
    match value {
        Value::Array(items) => items.iter().find_map(find_fraction),
        _ => value.as_f64().filter(|float| float.fract() != 0.0),
    }
}

pub(super) fn parse_reply(line: &[u8]) -> Result<FromBot, ReplyError> {
    let mut reply: Value = serde_json::from_slice(line)?;
    normalize_integers(&mut reply);
    FromBot::deserialize(&reply).map_err(|error| {
        let fraction = INTEGER_FIELDS
            .into_iter()
            .find_map(|field| Some((field, find_fraction(&reply[field])?)));
        match fraction {
            Some((field, value)) => {
                ReplyError::Fractional { id: reply["id"].as_u64(), field, value }
            }
            None => error.into(),
        }
    })
}

#[cfg(test)]
mod tests {
    use std::assert_matches;

    use cutcard_protocol::Decision;

    use super::*;

    fn parse_text(line: &str) -> Result<FromBot, ReplyError> {
        parse_reply(line.as_bytes())
    }

    #[test]
    fn accepts_whole_valued_floats() {
        for (fields, expected) in [
            (r#""action": "raise", "to": 4.0"#, Decision::Raise { to: 4 }),
            (r#""action": "bet", "to": 1e2"#, Decision::Raise { to: 100 }),
            (
                r#""action": "discard", "slots": [-0.0, 2.0]"#,
                Decision::Discard { slots: vec![0, 2] },
            ),
            (r#""action": "show", "slots": [1.0]"#, Decision::Show { slots: Some(vec![1]) }),
            (r#""action": "call", "equity": 0.5"#, Decision::Call),
        ] {
            let reply = parse_text(&format!(r#"{{"id": 7.0, {fields}}}"#)).unwrap();
            assert_eq!((reply.id, reply.decision), (7, expected));
        }
    }

    #[test]
    fn names_fractional_field() {
        let error = parse_text(r#"{"id": 7, "action": "raise", "to": 4.5}"#).err();
        assert_matches!(error, Some(ReplyError::Fractional { id: Some(7), field: "to", .. }));
        let error = parse_text(r#"{"id": 7, "action": "discard", "slots": [0, 1.5]}"#).err();
        assert_matches!(error, Some(ReplyError::Fractional { field: "slots", .. }));
    }

    #[test]
    fn rejects_out_of_range_floats() {
        for to in ["-4.0", "1e30"] {
            let error = parse_text(&format!(r#"{{"id": 7, "action": "raise", "to": {to}}}"#)).err();
            assert_matches!(error, Some(ReplyError::Malformed(_)));
        }
    }
}
