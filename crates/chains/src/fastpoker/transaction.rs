//! Solana transactions, and who wrote the chunks and receipts in them.
//!
//! Anyone can call Noop or Memo in a transaction that lists a table. Only a call made directly by
//! the fast.poker program counts; that the program appears elsewhere in the transaction proves
//! nothing.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::Severity::{Incomplete, Warning};
use super::{
    Chunk, Finding, MEMO_PROGRAM, NOOP_PROGRAM, Receipt, Records, Source, Sourced, base58,
};

/// A chunk is at most 1,204 digits. Much longer data cannot be a record, and is skipped because
/// decoding is quadratic.
const MAX_DIGITS: usize = 2000;
/// Well above the 64 instructions that Solana lets one transaction run.
const MAX_CALLS: usize = 1024;

/// The result of `getTransaction` with the encoding `json`, as far as it is needed.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Transaction {
    pub(super) slot: u64,
    pub(super) block_time: Option<i64>,
    pub(super) meta: Option<Meta>,
    pub(super) transaction: SignedMessage,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Meta {
    err: Option<IgnoredAny>,
    inner_instructions: Option<Vec<InnerInstructions>>,
    loaded_addresses: Option<LoadedAddresses>,
}

#[derive(Debug, Deserialize)]
struct LoadedAddresses {
    writable: Vec<String>,
    readonly: Vec<String>,
}

#[derive(Debug, Deserialize)]
struct InnerInstructions {
    index: usize,
    instructions: Vec<Instruction>,
}

#[derive(Debug, Deserialize)]
pub(super) struct SignedMessage {
    signatures: Vec<Signature>,
    message: Option<MessageLayout>,
}

/// Legacy, version 0 and version 1 (SIMD-0385) messages share the JSON fields of [`Message`]. A
/// later version may not.
#[derive(Debug, Deserialize)]
#[serde(untagged)]
enum MessageLayout {
    Known(Message),
    Unknown(IgnoredAny),
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Message {
    account_keys: Vec<String>,
    instructions: Vec<Instruction>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Instruction {
    program_id_index: usize,
    data: String,
    stack_height: Option<usize>,
}

/// A transaction signature. It is validated as alphanumeric, and so is safe to print.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Signature(pub String);

impl TryFrom<String> for Signature {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let is_valid =
            (1..=88).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_alphanumeric());
        if is_valid { Ok(Self(text)) } else { Err("a signature is at most 88 digits of base58") }
    }
}

enum Record {
    Chunk(Chunk),
    Receipt(Receipt),
}

/// Who made a call.
#[derive(Clone, Copy, PartialEq)]
enum Caller {
    Program,
    Other,
    /// The node left out the call's height, and more than one program could have made it.
    Unknown,
}

impl Meta {
    /// Whether an inner instruction may hold a chunk or a receipt. The program's records are always
    /// inner instructions, so `false` rules them out without the message.
    fn may_contain_record(&self) -> bool {
        let Some(groups) = &self.inner_instructions else { return true };
        let has_record_prefix = |data: Vec<u8>| {
            data.starts_with(&Chunk::MAGIC) || data.starts_with(Receipt::PREFIX.as_bytes())
        };
        groups
            .iter()
            .flat_map(|group| &group.instructions)
            .filter(|instruction| instruction.data.len() <= MAX_DIGITS)
            .any(|instruction| base58::decode(&instruction.data).is_none_or(has_record_prefix))
    }
}

impl Transaction {
    /// Returns the first signature, which identifies the transaction.
    pub fn get_signature(&self) -> &str {
        self.transaction.signatures.first().map_or("", |signature| &signature.0)
    }

    /// Lists every call of Noop (`true`) or Memo with its caller. Returns `None` if the node
    /// omitted the data that identifies callers.
    fn list_calls<'a>(
        &'a self,
        meta: &'a Meta,
        program: &str,
    ) -> Option<Vec<(&'a Instruction, bool, Caller)>> {
        let Some(MessageLayout::Known(message)) = &self.transaction.message else { return None };
        let loaded = meta
            .loaded_addresses
            .iter()
            .flat_map(|loaded| loaded.writable.iter().chain(&loaded.readonly));
        let keys: Vec<&str> =
            message.account_keys.iter().chain(loaded).map(String::as_str).collect();
        let key = |instruction: &Instruction| keys.get(instruction.program_id_index).copied();
        let is_carrier = |key| key == NOOP_PROGRAM || key == MEMO_PROGRAM;
        let mut calls = Vec::new();
        for instruction in &message.instructions {
            if is_carrier(key(instruction)?) {
                calls.push((instruction, key(instruction)? == NOOP_PROGRAM, Caller::Other));
            }
        }
        for group in meta.inner_instructions.as_ref()? {
            // The programs that may still be running, outermost first.
            let mut stack = vec![key(message.instructions.get(group.index)?)?];
            for instruction in &group.instructions {
                let callers = match instruction.stack_height {
                    Some(height) if (2..=stack.len() + 1).contains(&height) => {
                        stack.truncate(height - 1);
                        &stack[height - 2..]
                    }
                    Some(_) => return None,
                    None => &stack[..],
                };
                let called = key(instruction)?;
                if is_carrier(called) {
                    let caller = match callers.iter().filter(|&&caller| caller == program).count() {
                        0 => Caller::Other,
                        count if count == callers.len() => Caller::Program,
                        _ => Caller::Unknown,
                    };
                    calls.push((instruction, called == NOOP_PROGRAM, caller));
                } else if stack.len() < MAX_CALLS {
                    // Noop and Memo call nothing, so only the others can be callers.
                    stack.push(called);
                } else {
                    return None;
                }
            }
        }
        Some(calls)
    }
}

impl Records {
    /// Adds the chunks and receipts that `program` wrote for this table, and reports any others as
    /// forgeries.
    ///
    /// Fails without adding anything if the node omitted part of `transaction`. Another node may
    /// have all of it.
    pub fn add_transaction(
        &mut self,
        transaction: &Transaction,
        program: &str,
    ) -> Result<(), Finding> {
        let signature = transaction.get_signature();
        let build_missing_finding = |what| {
            Incomplete.build_finding(
                "missing_transaction",
                format!("transaction {signature} lacks {what}"),
            )
        };
        let meta = transaction.meta.as_ref().ok_or_else(|| build_missing_finding("its status"))?;
        if meta.err.is_some() {
            return Ok(());
        }
        let calls = match (transaction.list_calls(meta, program), &transaction.transaction.message)
        {
            (Some(calls), _) => calls,
            (None, _) if !meta.may_contain_record() => return Ok(()),
            (None, Some(MessageLayout::Known(_))) => {
                return Err(build_missing_finding("its inner instructions or their programs"));
            }
            (None, _) => {
                return Err(build_missing_finding(
                    "a message in a known layout; its version may need a newer cutcard",
                ));
            }
        };
        let mut found = Records::new(self.table);
        for (ordinal, (instruction, is_noop, caller)) in (0..).zip(calls) {
            if instruction.data.len() > MAX_DIGITS {
                continue;
            }
            let data = base58::decode(&instruction.data)
                .ok_or_else(|| build_missing_finding("base58 instruction data"))?;
            if !data.starts_with(if is_noop { &Chunk::MAGIC } else { Receipt::PREFIX.as_bytes() }) {
                continue;
            }
            let slot = transaction.slot;
            let time = transaction.block_time;
            let source = Some(Source { signature: signature.to_owned(), ordinal, slot, time });
            let read = if is_noop {
                Chunk::decode(&data)
                    .map(|chunk| (chunk.header.table, chunk.header.hand, Record::Chunk(chunk)))
            } else {
                Receipt::decode(&data)
                    .map(|receipt| (receipt.table, receipt.hand, Record::Receipt(receipt)))
            };
            match (read, caller) {
                (Ok((table, ..)), _) if table != self.table => {}
                (Ok((.., Record::Chunk(value))), Caller::Program) => {
                    found.add_chunk(Sourced { value, source })
                }
                (Ok((.., Record::Receipt(value))), Caller::Program) => {
                    found.add_receipt(Sourced { value, source })
                }
                (Ok(_), Caller::Unknown) => {
                    return Err(build_missing_finding(
                        "the stack heights that tell who wrote its records",
                    ));
                }
                (Ok((_, hand, _)), Caller::Other) => {
                    let what = if is_noop { "chunk" } else { "jackpot receipt" };
                    let message = format!(
                        "a {what} that the program did not write is ignored, in {signature}"
                    );
                    found.findings.push(Warning.build_finding("forgery", message).with_hand(hand));
                }
                (Err(mut finding), _) => {
                    finding.message += &format!(", in {signature}");
                    found.findings.push(finding);
                }
            }
        }
        found.findings.dedup();
        self.merge(found);
        Ok(())
    }
}
