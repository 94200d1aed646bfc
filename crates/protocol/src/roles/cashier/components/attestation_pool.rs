//! The cashiers' checkpoint attestations and votes to close, and the newest certificate.

use borsh::{BorshDeserialize, BorshSerialize};

use crate::config::EvmSignature;
use crate::entry::{Attestation, Body, Entry};
use crate::primitives::{Hash, Id};
use crate::state::{Certificate, Checkpoint};

/// Returns the digest that `entry` attests, if it is a checkpoint attestation.
pub(crate) fn get_checkpoint_digest(entry: &Entry) -> Option<Hash> {
    match entry.body {
        Body::Attest { attestation: Attestation::Checkpoint { digest, .. }, .. } => Some(digest),
        _ => None,
    }
}

/// Returns the page at which `entry` was signed, if it is a vote to close.
pub(crate) fn get_vote_page(entry: &Entry) -> Option<u64> {
    match entry.body {
        Body::Attest { page, attestation: Attestation::Silence } => Some(page),
        _ => None,
    }
}

/// Callers must verify everything that they add.
#[derive(Default, BorshSerialize, BorshDeserialize)]
pub(crate) struct AttestationPool {
    /// The attestations and votes signed for the open page and the previous one.
    entries: Vec<Entry>,
    /// The newest checkpoint with a quorum.
    certificate: Option<Certificate>,
}

impl AttestationPool {
    pub fn iter(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter()
    }

    /// Returns the attestations of the checkpoint with `digest`.
    pub fn iter_by_digest(&self, digest: Hash) -> impl Iterator<Item = &Entry> {
        self.iter().filter(move |entry| get_checkpoint_digest(entry) == Some(digest))
    }

    pub fn add_attestation(&mut self, entry: Entry) {
        self.entries.push(entry);
    }

    /// Returns the digest and the EVM signature of the checkpoint that `author` attested for
    /// `page_index`.
    pub fn find_checkpoint_signature(
        &self,
        author: Id,
        page_index: u64,
    ) -> Option<(Hash, &Option<Box<EvmSignature>>)> {
        self.iter().find_map(|entry| match &entry.body {
            Body::Attest { page, attestation: Attestation::Checkpoint { digest, evm, .. } } => {
                (entry.author == author && *page == page_index).then_some((*digest, evm))
            }
            _ => None,
        })
    }

    pub fn find_vote_page(&self, author: Id) -> Option<u64> {
        self.iter().filter(|entry| entry.author == author).find_map(get_vote_page)
    }

    /// Adds `vote` instead of its author's earlier one, so that each cashier counts once.
    pub fn replace_vote(&mut self, vote: Entry) {
        self.entries.retain(|entry| entry.author != vote.author || get_vote_page(entry).is_none());
        self.entries.push(vote);
    }

    pub fn vote_count(&self) -> usize {
        self.iter().filter_map(get_vote_page).count()
    }

    /// Removes the attestations and votes for pages before `oldest_page`.
    pub fn remove_before(&mut self, oldest_page: u64) {
        self.entries
            .retain(|entry| matches!(entry.body, Body::Attest { page, .. } if page >= oldest_page));
    }

    pub fn get_certificate(&self) -> Option<&Certificate> {
        self.certificate.as_ref()
    }

    pub fn get_closing_certificate(&self) -> Option<&Certificate> {
        self.get_certificate().filter(|certificate| certificate.checkpoint.closing)
    }

    pub fn set_certificate(&mut self, certificate: Certificate) {
        self.certificate = Some(certificate);
    }

    /// Whether `checkpoint` may replace the certified one. Closing on an earlier page than that one
    /// would reverse payments.
    pub fn is_newer(&self, checkpoint: &Checkpoint) -> bool {
        self.get_certificate().map(|last| &last.checkpoint).is_none_or(|last| {
            !last.closing
                && (checkpoint.page > last.page
                    || (checkpoint.closing && checkpoint.head == last.head))
        })
    }
}
