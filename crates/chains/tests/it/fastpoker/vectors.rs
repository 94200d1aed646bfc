//! Accessors for the fast.poker test vectors. The tests of the command line include this file too.

use std::path::Path;

use cutcard_chains::fastpoker::Hash;
use serde_json::Value;

pub fn load_vectors(name: &str) -> Value {
    let data = std::env::var("CUTCARD_DATA").expect("CUTCARD_DATA names the data set directory");
    serde_json::from_slice(
        &std::fs::read(Path::new(&data).join(format!("fastpoker/{name}.json"))).unwrap(),
    )
    .unwrap()
}

/// Asserts the `length` of the array `value`, so that no case is skipped unnoticed.
pub fn as_array_of_length(value: &Value, length: usize) -> &[Value] {
    assert_eq!(as_array(value).len(), length);
    as_array(value)
}

pub fn as_array(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

pub fn as_str(value: &Value) -> &str {
    value.as_str().unwrap()
}

pub fn decode_hex(value: &Value) -> Vec<u8> {
    hex::decode(as_str(value)).unwrap()
}

pub fn decode_hash(value: &Value) -> Hash {
    decode_hex(value).try_into().unwrap()
}

pub fn parse_string<T: std::str::FromStr<Err: std::fmt::Debug>>(value: &Value) -> T {
    as_str(value).parse().unwrap()
}
