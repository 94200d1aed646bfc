//! The files that an offline audit reads: chunks, proofs, saved transactions and saved accounts.

use alloy_primitives::hex;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use super::Severity::{Incomplete, Unchecked};
use super::transaction::{Meta, SignedMessage};
use super::{AccountInfo, Address, Chunk, Opening, Proofs, Records, Sourced, Transaction};

/// Why a file cannot be read at all.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    /// A line of a chunk file, or an account, is not hex.
    #[error("line {0} is not hex: {1}")]
    Hex(usize, hex::FromHexError),
    /// The JSON is malformed, or has an unexpected shape.
    #[error(transparent)]
    Json(#[from] serde_json::Error),
    /// A value is neither a transaction nor an RPC reply.
    #[error("value {0} is not a result of getTransaction with the encoding \"json\"")]
    NoTransaction(usize),
    /// The file has no records.
    #[error("the file is empty, or is all comments")]
    Empty,
    /// No table was given, and the chunks do not belong to exactly one.
    #[error("the file does not hold the chunks of exactly one table, so name the table")]
    AmbiguousTable,
}

fn strip_bom(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

fn read_hex(number: usize, line: &str) -> Result<Vec<u8>, FileError> {
    hex::decode(line).map_err(|error| FileError::Hex(number, error))
}

/// Parses either one JSON array, or a sequence of JSON values.
fn read_values<T: DeserializeOwned>(text: &str) -> serde_json::Result<Vec<T>> {
    let text = strip_bom(text);
    if text.trim_start().starts_with('[') {
        serde_json::from_str(text)
    } else {
        serde_json::Deserializer::from_str(text).into_iter().collect()
    }
}

/// Formats `chunks` as lines of a chunk file, in hex.
pub fn write_chunks(chunks: &[Chunk]) -> String {
    chunks.iter().map(|chunk| hex::encode(chunk.encode()) + "\n").collect()
}

/// Reads a chunk file. Blank lines, and lines that start with `#`, are skipped.
pub fn read_chunks(text: &str, table: Option<Address>) -> Result<Records, FileError> {
    let lines = (1..).zip(strip_bom(text).lines().map(str::trim));
    let mut chunks = Vec::new();
    let mut findings = Vec::new();
    for (number, line) in lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#')) {
        match Chunk::decode(&read_hex(number, line)?) {
            Ok(chunk) => chunks.push(chunk),
            Err(mut finding) => {
                finding.message += &format!(", on line {number}");
                findings.push(finding);
            }
        }
    }
    if table.is_none() && chunks.is_empty() && findings.is_empty() {
        return Err(FileError::Empty);
    }
    let first = chunks.first().map(|chunk| chunk.header.table);
    let only = first.filter(|&first| chunks.iter().all(|chunk| chunk.header.table == first));
    findings.push(Unchecked.build_finding(
        "origin",
        "bare chunks do not say who wrote them, and anyone can make such a file",
    ));
    let mut records =
        Records { findings, ..Records::new(table.or(only).ok_or(FileError::AmbiguousTable)?) };
    chunks.into_iter().for_each(|value| records.add_chunk(Sourced { value, source: None }));
    Ok(records)
}

#[derive(Serialize, Deserialize)]
struct HandProofs<T> {
    hand: u64,
    openings: T,
}

/// One line of a proof file: `{"hand", "openings": [{"seat", "position", "card", "proof"}]}`.
pub fn write_proofs(hand: u64, openings: &[Opening]) -> String {
    serde_json::to_string(&HandProofs { hand, openings }).expect("openings have only plain fields")
        + "\n"
}

/// Reads a proof file.
pub fn read_proofs(text: &str) -> Result<Proofs, FileError> {
    let mut proofs = Proofs::new();
    for HandProofs { hand, openings } in read_values::<HandProofs<Vec<Opening>>>(text)? {
        proofs.entry(hand).or_default().extend(openings);
    }
    Ok(proofs)
}

/// Prefix of a chunk file line that holds a hand's proofs. Other readers treat the line as a
/// comment.
const INLINE_PROOFS: &str = "# proofs ";

/// Formats the `openings` of `hand` as a line of a chunk file.
pub fn write_inline_proofs(hand: u64, openings: &[Opening]) -> String {
    INLINE_PROOFS.to_owned() + &write_proofs(hand, openings)
}

/// Reads the proofs in a chunk file.
pub fn read_inline_proofs(text: &str) -> Result<Proofs, FileError> {
    let lines = strip_bom(text)
        .lines()
        .map(|line| line.trim_start().strip_prefix(INLINE_PROOFS).unwrap_or(""));
    read_proofs(&lines.collect::<Vec<_>>().join("\n"))
}

/// A transaction, or the reply around one.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SavedTransaction {
    jsonrpc: Option<IgnoredAny>,
    result: Option<Transaction>,
    slot: Option<u64>,
    block_time: Option<i64>,
    meta: Option<Meta>,
    transaction: Option<SignedMessage>,
}

/// Reads saved results of `getTransaction`, bare or in their replies. A null or an error is a
/// missing transaction.
pub fn read_transactions(
    text: &str,
    table: Address,
    program: Address,
) -> Result<Records, FileError> {
    let mut records = Records::new(table);
    let program = program.to_string();
    let mut transactions = Vec::new();
    for (number, saved) in (1..).zip(read_values::<Option<SavedTransaction>>(text)?) {
        match saved {
            Some(SavedTransaction { result: Some(transaction), .. }) => {
                transactions.push(transaction)
            }
            Some(SavedTransaction {
                slot: Some(slot),
                block_time,
                meta,
                transaction: Some(transaction),
                ..
            }) => {
                transactions.push(Transaction { slot, block_time, meta, transaction });
            }
            None | Some(SavedTransaction { jsonrpc: Some(_), .. }) => {
                let message =
                    format!("value {number} of the file is a null or an error, not a transaction");
                records.findings.push(Incomplete.build_finding("missing_transaction", message));
            }
            Some(_) => return Err(FileError::NoTransaction(number)),
        }
    }
    transactions.sort_by_key(|transaction| transaction.slot);
    for transaction in &transactions {
        let failure = records.add_transaction(transaction, &program).err();
        records.findings.extend(failure);
    }
    let message =
        "saved transactions are taken as they are: the file does not prove that Solana ran them";
    records.findings.push(Unchecked.build_finding("origin", message));
    Ok(records)
}

/// Reads a saved account: a reply of `getAccountInfo` in base64, or the data in hex.
pub fn read_account(text: &str, program: Address) -> Result<Option<Vec<u8>>, FileError> {
    #[derive(Deserialize)]
    struct Reply {
        result: AccountInfo,
    }
    match strip_bom(text).trim() {
        "" => Err(FileError::Empty),
        reply if reply.starts_with('{') => {
            Ok(serde_json::from_str::<Reply>(reply)?.result.into_data(program))
        }
        digits => read_hex(1, &digits.split_whitespace().collect::<String>()).map(Some),
    }
}
