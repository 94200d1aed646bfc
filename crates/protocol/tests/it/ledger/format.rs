//! Pins the bytes and hashes of format 1, and tests the selection of a ledger's format.
//!
//! Each line of `format_v1.jsonl` has a type, and the encoding, the JSON and a hash of one value.
//! The lines cover every variant of every type in a ledger, and never change.

use std::assert_matches;

use borsh::{BorshDeserialize, BorshSerialize};
use cutcard_protocol::audit::{Audit, DownloadFilter, DownloadRejection, LedgerRequest};
use cutcard_protocol::funding::Certificate;
use cutcard_protocol::ledger::{
    FrameKind, FrameReader, Header, LedgerEncoder, OpenPage, Page, ReadError,
};
use cutcard_protocol::{
    Entry, FormatVersion, Hash, SignedTableConfig, TableState, Verdict, decode, encode,
};
use serde::{Deserialize, Serialize};

use crate::sim::audit_ledger;

const STORED_LEDGER: &[u8] = include_bytes!("../../../../cli/tests/formats/v1/table.ledger");

/// The table id under which the vectors are hashed.
const TABLE: Hash = Hash([0xaa; 32]);

#[derive(Deserialize)]
struct Vector {
    #[serde(rename = "type")]
    type_name: String,
    #[serde(with = "hex")]
    bytes: Vec<u8>,
    json: serde_json::Value,
    hash: Hash,
}

fn iter_vectors(type_name: &str) -> impl Iterator<Item = Vector> {
    include_str!("format_v1.jsonl")
        .lines()
        .map(|line| serde_json::from_str::<Vector>(line).unwrap())
        .filter(move |vector| vector.type_name == type_name)
}

fn check_vectors<T: BorshSerialize + BorshDeserialize + Serialize>(
    type_name: &str,
    expected_count: usize,
    compute_hash: impl Fn(&T) -> Hash,
) {
    assert_eq!(iter_vectors(type_name).count(), expected_count);
    for vector in iter_vectors(type_name) {
        let value: T = decode(&vector.bytes).unwrap();
        // A round trip alone would pass with two fields or two tags exchanged.
        assert_eq!(serde_json::to_value(&value).unwrap(), vector.json);
        assert_eq!(encode(&value), vector.bytes, "{}", vector.json);
        assert_eq!(compute_hash(&value), vector.hash, "{}", vector.json);
    }
}

#[test]
fn entries_match_vectors() {
    check_vectors("entry", 49, |entry: &Entry| entry.compute_digest(TABLE));
}

#[test]
fn configs_match_vectors() {
    check_vectors("config", 3, |signed: &SignedTableConfig| signed.config.id());
}

#[test]
fn states_match_vectors() {
    check_vectors("state", 2, |state: &TableState| state.compute_initial_hash(TABLE));
}

#[test]
fn page_matches_vector() {
    check_vectors("page", 1, |page: &Page| page.compute_hashes(TABLE).pop().unwrap());
}

#[test]
fn certificate_matches_vector() {
    check_vectors("certificate", 1, |certificate: &Certificate| {
        certificate.checkpoint.compute_digest()
    });
}

#[test]
fn decodes_missed_blinds() {
    // The JSON of a state omits its button.
    let state: TableState = decode(&iter_vectors("state").next().unwrap().bytes).unwrap();
    let owed = [0, 2, 3, 8].map(|seat| state.button.get_owed_blinds(seat));
    assert_eq!(
        owed.map(|owed| (owed.small_blind, owed.big_blind)),
        [(true, false), (false, true), (false, false), (true, true)]
    );
}

#[test]
fn rejects_state_with_ten_seats() {
    let mut state: TableState = decode(&iter_vectors("state").next().unwrap().bytes).unwrap();
    state.seats = vec![None; 9].into();
    assert_matches!(decode::<TableState>(&encode(&state)), Ok(_));
    state.seats = vec![None; 10].into();
    assert_matches!(decode::<TableState>(&encode(&state)), Err(_));
}

#[test]
fn stored_ledger_reencodes_identically() {
    let mut frames = FrameReader::new(STORED_LEDGER).unwrap();
    let header: Header = decode(&frames.next_frame().unwrap().1).unwrap();
    let config = header.config.verify_in_format(frames.format_version()).unwrap();
    let encoder = LedgerEncoder::new(&config);
    let mut bytes = encoder.encode_start(header.first_page);
    let mut open_page: Option<OpenPage> = None;
    let trailer = loop {
        match frames.next_frame().unwrap() {
            (FrameKind::Trailer, payload) => break decode(&payload).unwrap(),
            (FrameKind::OpenPage, payload) => open_page = Some(decode(&payload).unwrap()),
            (_, payload) => bytes.extend(encoder.encode_page(&decode(&payload).unwrap())),
        }
    };
    bytes.extend(encoder.encode_end(open_page.as_ref(), &trailer));
    assert_eq!(bytes, STORED_LEDGER);
}

#[test]
fn stored_ledger_is_valid_in_format_1() {
    let audit = Audit::new(STORED_LEDGER).unwrap();
    assert_eq!(audit.config().unwrap().format_version(), FormatVersion::V1);
    assert_eq!(audit_ledger(STORED_LEDGER).verdict, Verdict::Valid);
}

#[test]
fn rejects_unknown_format_version() {
    let mut bytes = STORED_LEDGER.to_vec();
    bytes[8..10].copy_from_slice(&999u16.to_le_bytes());
    let error = Audit::new(&bytes[..]).err().unwrap();
    assert_matches!(error, ReadError::Version(999));
    assert!(error.to_string().contains("format version 999, which needs a newer release"));

    let mut filter = DownloadFilter::new(LedgerRequest { table: TABLE, page: None });
    filter.handle_chunk(&bytes);
    assert_matches!(filter.poll_frame(), Err(DownloadRejection::Response(ReadError::Version(999))));
}

#[test]
fn format_independent_hash_is_fixed() {
    assert_eq!(
        Hash::with_domain("cutcard/bot-name", &"regular").to_string(),
        "ced8ae512c82035b550966b41a6a526f9a7582486928ab34d25089c0c881e3cc"
    );
}
