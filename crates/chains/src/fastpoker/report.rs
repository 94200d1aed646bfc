//! A hand report, and the HRV1 chunks that carry it.

use borsh::{BorshDeserialize, BorshSerialize};
use sha2::{Digest, Sha256};

use super::Severity::{Invalid, Warning};
use super::{Action, Address, Duel, Event, Finding, Hash, SEATS, Settle, encode};

/// The events of one hand.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    /// Address of the table.
    pub table: Address,
    /// The hand's number, as the chunks' headers give it.
    pub hand: u64,
    /// The events in order. A complete report has exactly one settle event.
    pub events: Vec<Event>,
}

impl Report {
    /// Returns the concatenated encodings of the events.
    pub fn encode_payload(&self) -> Vec<u8> {
        self.events.iter().flat_map(Event::encode).collect()
    }

    /// Splits the report into chunks. Fails if it is empty, or needs more than 64 chunks.
    pub fn to_chunks(&self) -> Result<Vec<Chunk>, Finding> {
        let payload = self.encode_payload();
        let count = u16::try_from(payload.len().div_ceil(Chunk::BODY_SIZE))
            .ok()
            .filter(|n| (1..=Chunk::MAX_COUNT).contains(n));
        let count = count.ok_or_else(|| {
            let message = format!(
                "a payload of {} bytes does not fit 1 to {} chunks",
                payload.len(),
                Chunk::MAX_COUNT
            );
            Invalid.build_finding("length", message).with_hand(self.hand)
        })?;
        let table = self.table;
        let hand = self.hand;
        let payload_hash = Sha256::digest(&payload).into();
        let chunk = |(index, body): (u16, &[u8])| Chunk {
            header: ChunkHeader { table, hand, index, count, payload_hash },
            body: body.to_vec(),
        };
        Ok((0..).zip(payload.chunks(Chunk::BODY_SIZE)).map(chunk).collect())
    }

    /// Returns the only settle event. Fails if there is not exactly one, or it is for another hand.
    pub fn find_settle(&self) -> Result<&Settle, Finding> {
        let mut settles = self
            .events
            .iter()
            .filter_map(|e| if let Event::Settle(s) = e { Some(s) } else { None });
        match (settles.next(), settles.next()) {
            (Some(settle), None) if settle.hand == self.hand => Ok(settle),
            (Some(settle), None) => Err(Invalid.build_finding(
                "hand_number_mismatch",
                format!("the report settles hand {}", settle.hand),
            )),
            (Some(_), Some(_)) => {
                Err(Invalid
                    .build_finding("settle_count", "the report has more than one settle event"))
            }
            (None, _) => {
                Err(Invalid.build_finding("settle_count", "the report has no settle event"))
            }
        }
    }

    /// The action events.
    pub fn iter_actions(&self) -> impl Iterator<Item = &Action> {
        self.events
            .iter()
            .filter_map(|event| if let Event::Action(action) = event { Some(action) } else { None })
    }

    /// The duel events.
    pub fn iter_duels(&self) -> impl Iterator<Item = &Duel> {
        self.events
            .iter()
            .filter_map(|event| if let Event::Duel(duel) = event { Some(duel) } else { None })
    }

    /// The seat, the wallet and the operator of each event that has them.
    pub fn iter_parties(&self) -> impl Iterator<Item = (u8, Address, Address)> {
        self.events.iter().filter_map(|event| match event {
            Event::Action(Action { actor, wallet, operator, .. })
            | Event::Duel(Duel { actor, wallet, operator, .. }) => {
                Some((*actor, *wallet, *operator))
            }
            Event::Settle(_) => None,
        })
    }

    /// The last wallet seen in each seat.
    pub fn list_wallets(&self) -> [Option<Address>; SEATS] {
        let mut wallets = [None; SEATS];
        for (seat, wallet, _) in self.iter_parties().filter(|party| party.1 != Address::default()) {
            if let Some(slot) = wallets.get_mut(usize::from(seat)) {
                *slot = Some(wallet);
            }
        }
        wallets
    }
}

/// What follows a chunk's magic and version.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct ChunkHeader {
    /// Address of the table.
    pub table: Address,
    /// The hand's number.
    pub hand: u64,
    /// Zero-based index of this chunk.
    pub index: u16,
    /// How many chunks the report has.
    pub count: u16,
    /// The SHA-256 of the whole payload.
    pub payload_hash: Hash,
}

/// The data of one Noop instruction: a slice of a report.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chunk {
    /// Identifies the report, and this chunk's index in it.
    pub header: ChunkHeader,
    /// Up to [`Self::BODY_SIZE`] bytes of the payload.
    pub body: Vec<u8>,
}

impl Chunk {
    /// The first bytes of every chunk.
    pub const MAGIC: [u8; 4] = *b"HRV1";
    /// The size of every body but the last.
    pub const BODY_SIZE: usize = 800;
    /// Maximum number of chunks in one report.
    pub const MAX_COUNT: u16 = 64;

    /// Decodes `bytes`, enforcing the same limits as fast.poker's indexer.
    pub fn decode(mut bytes: &[u8]) -> Result<Self, Finding> {
        let unusable = |reason: &str| {
            Warning.build_finding("unusable_chunk", format!("a chunk is ignored: {reason}"))
        };
        let (magic, version, header) = <([u8; 4], u8, ChunkHeader)>::deserialize(&mut bytes)
            .map_err(|_| unusable("it is shorter than a header"))?;
        let ChunkHeader { index, count, .. } = header;
        if (magic, version) != (Self::MAGIC, 1) {
            return Err(unusable("it does not start with HRV1, version 1"));
        }
        if index >= count || count > Self::MAX_COUNT {
            return Err(unusable(&format!(
                "it has index {index} of {count}, and a report has 1 to {}",
                Self::MAX_COUNT
            )));
        }
        let min_length = if index + 1 == count { 1 } else { Self::BODY_SIZE };
        if !(min_length..=Self::BODY_SIZE).contains(&bytes.len()) {
            return Err(unusable(&format!(
                "it has {} bytes, and reports are cut every {}",
                bytes.len(),
                Self::BODY_SIZE
            )));
        }
        Ok(Self { header, body: bytes.to_vec() })
    }

    /// Encodes the chunk as instruction data.
    pub fn encode(&self) -> Vec<u8> {
        let mut bytes = encode(&(Self::MAGIC, 1u8, &self.header));
        bytes.extend_from_slice(&self.body);
        bytes
    }
}
