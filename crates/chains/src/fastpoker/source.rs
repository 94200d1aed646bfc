//! The origin of a record on Solana.

/// Where on Solana a record was found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    /// Signature of the transaction.
    pub signature: String,
    /// Index that distinguishes the records of one transaction.
    pub ordinal: u32,
    /// Slot of the transaction's block.
    pub slot: u64,
    /// Its block's time, in Unix seconds.
    pub time: Option<i64>,
}

/// A record and its origin.
#[derive(Clone, Debug)]
pub struct Sourced<T> {
    /// The decoded record.
    pub value: T,
    /// The transaction that contained it, or `None` for a record from a chunk file.
    pub source: Option<Source>,
}
