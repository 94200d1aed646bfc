//! Reassembly of one hand's chunks, which may be unordered and mixed with junk, into payloads whose
//! hash matches.

use std::collections::{BTreeMap, HashSet};

use sha2::{Digest, Sha256};

use super::Severity::{Incomplete, Invalid, Warning};
use super::{Chunk, Event, Finding, Hash, Report, Sourced};

/// The search may try this many bodies for each distinct body given, so its time is linear in the
/// input.
const STEPS_PER_BODY: usize = 1024;
const MAX_STEPS: usize = 1 << 21;

/// A report whose payload hash matched and whose every byte decoded.
#[derive(Clone, Debug)]
pub struct AssembledReport {
    /// The decoded report.
    pub report: Report,
    /// The SHA-256 of its payload.
    pub payload_hash: Hash,
    /// The length of its payload.
    pub payload_bytes: usize,
    /// Indices of its chunks in the input list.
    pub chunk_indices: Vec<usize>,
}

/// Returns one result for each payload that `chunks` claim. Warnings are appended to `findings`.
pub(super) fn assemble_reports(
    chunks: &[Sourced<Chunk>],
    findings: &mut Vec<Finding>,
) -> Vec<Result<AssembledReport, Finding>> {
    let mut groups: BTreeMap<(&Hash, u16), Vec<usize>> = BTreeMap::new();
    for (chunk_index, Sourced { value: Chunk { header, .. }, .. }) in chunks.iter().enumerate() {
        groups.entry((&header.payload_hash, header.count)).or_default().push(chunk_index);
    }
    groups
        .into_values()
        .map(|chunk_indices| assemble_group(chunks, &chunk_indices, findings))
        .collect()
}

fn assemble_group(
    chunks: &[Sourced<Chunk>],
    chunk_indices: &[usize],
    findings: &mut Vec<Finding>,
) -> Result<AssembledReport, Finding> {
    let header = &chunks[chunk_indices[0]].value.header;
    let mut candidates = vec![Vec::new(); header.count.into()];
    for &chunk_index in chunk_indices {
        if let Some(bodies) =
            candidates.get_mut(usize::from(chunks[chunk_index].value.header.index))
        {
            bodies.push(chunk_index);
        }
    }
    if let Some(index) = candidates.iter().position(Vec::is_empty) {
        return Err(Incomplete.build_finding(
            "missing_chunk",
            format!("chunk {} of {} is missing", index + 1, header.count),
        ));
    }
    let fewest_copies = candidates.iter().map(Vec::len).min();
    for bodies in candidates.iter_mut().filter(|bodies| bodies.len() > 1) {
        let mut seen = HashSet::new();
        bodies.retain(|&chunk_index| seen.insert(&chunks[chunk_index].value.body));
    }
    let distinct: usize = candidates.iter().map(Vec::len).sum();
    let steps = distinct.saturating_mul(STEPS_PER_BODY).min(MAX_STEPS);
    let mut search = Search {
        chunks,
        candidates: &candidates,
        hash: &header.payload_hash,
        remaining_steps: steps,
        chunk_indices: Vec::new(),
    };
    if !search.run() {
        return Err(if search.remaining_steps == 0 {
            let message = format!(
                "{distinct} bodies claim {} places, which is too many to try",
                header.count
            );
            Incomplete.build_finding("too_many_chunks", message)
        } else {
            Invalid.build_finding(
                "payload_hash",
                "the chunks do not hash to the payload hash in their headers",
            )
        });
    }
    if distinct > candidates.len() {
        let message = format!(
            "chunks that do not fit the payload hash are ignored: {}",
            distinct - candidates.len()
        );
        findings.push(Warning.build_finding("junk_chunk", message));
    } else if fewest_copies > Some(1) {
        findings.push(
            Warning
                .build_finding("repeated_report", "the same report was published more than once"),
        );
    }
    let payload = search
        .chunk_indices
        .iter()
        .map(|&chunk_index| search.get_body(chunk_index))
        .collect::<Vec<_>>()
        .concat();
    let report =
        Report { table: header.table, hand: header.hand, events: Event::decode_all(&payload)? };
    Ok(AssembledReport {
        report,
        payload_hash: header.payload_hash,
        payload_bytes: payload.len(),
        chunk_indices: search.chunk_indices,
    })
}

/// The search for one body at each index such that the whole has the hash.
struct Search<'a> {
    chunks: &'a [Sourced<Chunk>],
    candidates: &'a [Vec<usize>],
    hash: &'a Hash,
    remaining_steps: usize,
    chunk_indices: Vec<usize>,
}

impl<'a> Search<'a> {
    fn get_body(&self, chunk_index: usize) -> &'a [u8] {
        &self.chunks[chunk_index].value.body
    }

    fn run(&mut self) -> bool {
        // Chunks that were written together are the n-th oldest of each index, or the newest,
        // whatever else came.
        let depth = self.candidates.iter().map(Vec::len).min().unwrap_or(0);
        for rank in (0..depth).chain([usize::MAX]) {
            self.chunk_indices =
                self.candidates.iter().map(|bodies| bodies[rank.min(bodies.len() - 1)]).collect();
            let hasher = self.chunk_indices.iter().fold(Sha256::new(), |hasher, &chunk_index| {
                hasher.chain_update(self.get_body(chunk_index))
            });
            if hasher.finalize()[..] == *self.hash {
                return true;
            }
        }
        self.chunk_indices.clear();
        self.extend_prefix(Sha256::new(), 0)
    }

    /// Depth first, sharing the hash of each prefix. `next_event` is where an event starts in the
    /// next body.
    fn extend_prefix(&mut self, hasher: Sha256, next_event: usize) -> bool {
        let Some(bodies) = self.candidates.get(self.chunk_indices.len()) else {
            return hasher.finalize()[..] == *self.hash;
        };
        for &chunk_index in bodies {
            let Some(steps) = self.remaining_steps.checked_sub(1) else { return false };
            self.remaining_steps = steps;
            let body = self.get_body(chunk_index);
            let Some(next_event) = skip_events(body, next_event) else { continue };
            self.chunk_indices.push(chunk_index);
            if self.extend_prefix(hasher.clone().chain_update(body), next_event) {
                return true;
            }
            self.chunk_indices.pop();
        }
        false
    }
}

/// Returns the number of bytes by which the last event extends past `body`, or `None` if `body`
/// cannot continue a report.
fn skip_events(body: &[u8], mut offset: usize) -> Option<usize> {
    while let Some(&kind) = body.get(offset) {
        offset += Event::get_encoded_size(kind)?;
    }
    Some(offset - body.len())
}
