//! Conversion between SQL rows and records.

use cutcard_chains::fastpoker::{Address, Chunk, Evidence, Receipt, Source, Sourced};
use cutcard_platform::sqlite::{SqliteFile, StorageContext};
use sqlx::{SqliteConnection, query_as};

use super::Result;

/// `hand, signature, ordinal, slot, time, is_receipt, data`
pub(super) type Row = (Vec<u8>, String, u32, i64, Option<i64>, bool, Vec<u8>);

pub(super) const SELECT_RECORDS: &str =
    "SELECT hand, signature, ordinal, slot, time, is_receipt, data FROM records
    WHERE address = ? AND hand BETWEEN ? AND ? ORDER BY hand";

pub(super) fn encode_hand_key(hand: u64) -> Vec<u8> {
    hand.to_be_bytes().to_vec()
}

pub(super) fn decode_hand_key(file: &SqliteFile, key: &[u8]) -> Result<u64> {
    key.try_into()
        .map(u64::from_be_bytes)
        .map_err(|_| file.build_corruption_error("a hand number is not 8 bytes").into())
}

pub(super) fn decode_address(file: &SqliteFile, bytes: &[u8]) -> Result<Address> {
    bytes
        .try_into()
        .map(Address)
        .map_err(|_| file.build_corruption_error("an address is not 32 bytes").into())
}

/// Decodes `rows`, ordered by slot.
pub(super) fn decode_evidence(file: &SqliteFile, mut rows: Vec<Row>) -> Result<Evidence> {
    rows.sort_by_key(|row| row.3);
    let mut evidence = Evidence::default();
    let undecodable = || file.build_corruption_error("a record cannot be decoded");
    for (_, signature, ordinal, slot, time, is_receipt, data) in rows {
        let source = Some(Source { signature, ordinal, slot: slot.cast_unsigned(), time });
        if is_receipt {
            evidence.receipts.push(Sourced {
                value: Receipt::decode(&data).map_err(|_| undecodable())?,
                source,
            });
        } else {
            evidence
                .chunks
                .push(Sourced { value: Chunk::decode(&data).map_err(|_| undecodable())?, source });
        }
    }
    Ok(evidence)
}

pub(super) async fn load_evidence(
    file: &SqliteFile,
    connection: &mut SqliteConnection,
    table: Address,
    hand: u64,
) -> Result<Evidence> {
    let select = query_as(SELECT_RECORDS)
        .bind(&table.0[..])
        .bind(encode_hand_key(hand))
        .bind(encode_hand_key(hand));
    decode_evidence(file, select.fetch_all(connection).await.in_store(file)?)
}
