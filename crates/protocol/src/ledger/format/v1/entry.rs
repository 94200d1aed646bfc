//! Format 1's layout of log entries.

use std::io::{self, Read, Write};

use cutcard_deck::referee::{Opening, SealedCard, SealedSalt};
use cutcard_deck::{BlindingPost, KeyPost, SharesPost, ShufflePost};
use cutcard_rules::Stakes;

use super::Codec;
use crate::config::EvmSignature;
use crate::entry::{
    Attestation, Body, Claim, ClaimKind, Delivery, Entry, HostAction, Kind, OwnerCommand, Receipt,
    Request, SeatRequest, Signers, StepResponse,
};
use crate::primitives::{Address, Hash, Id, Line, Parties, Signature};

impl_borsh!(Entry, Body, Request, SeatRequest, Kind, StepResponse, Delivery, HostAction);
impl_borsh!(OwnerCommand, Attestation, Receipt, Claim, ClaimKind, Signers, EvmSignature);

define_struct!(Entry { author: Id, body: Body, signature: Signature });

define_enum! {
    Body {
        0 => Request { page: u64, counter: u32, request: Request },
        1 => Response { step_hash: Hash, response: StepResponse },
        2 => HostAction { log_hash: Hash, action: HostAction },
        3 => Attest { page: u64, attestation: Attestation },
    }
}

define_enum! {
    Request {
        0 => Sit(request: SeatRequest),
        1 => TopUp { chips: u64 },
        2 => Leave,
        3 => SitOut,
        4 => SitIn,
        5 => Straddle { on: bool },
        6 => OwnerCommand { command: OwnerCommand },
        7 => Payout { address: Address },
        8 => Refund { chips: u64 },
    }
}

define_struct!(SeatRequest { name: Line<40>, kind: Kind, seat: Option<u8>, buy_in: Option<u64> });

define_enum! {
    Kind {
        0 => Person,
        1 => Bot,
        2 => HouseBot,
    }
}

define_enum! {
    OwnerCommand {
        0 => Approve { player: Id },
        1 => Remove { player: Id },
        2 => Pause,
        3 => Resume,
        4 => Stakes { stakes: Stakes },
        5 => Correct { player: Id, stack: u64 },
        6 => TransferOwnership { player: Id },
        7 => Start,
        8 => Close,
    }
}

define_enum! {
    StepResponse {
        0 => Key(post: KeyPost),
        1 => Pass,
        2 => Shuffle(post: Box<ShufflePost>),
        3 => Blinding(post: BlindingPost),
        4 => Shares(post: SharesPost),
        5 => Fold(post: SharesPost),
        6 => Call,
        7 => BringIn,
        8 => Raise(total: u64),
        9 => Discard(slots: u8),
        10 => Vote(agrees: bool),
        11 => Show { slots: u8, shares: SharesPost },
        12 => Muck,
        13 => Commit(commitment: Hash),
        14 => Salt(salt: SealedSalt),
        15 => Receipt { receipt: Hash, leaves: Box<[[u8; 32]; 52]> },
        16 => Cards(deliveries: Vec<Delivery>),
        17 => Reveal { slots: u8, openings: Vec<Opening> },
        18 => Salts(salts: Vec<[u8; 32]>),
    }
}

define_enum! {
    Delivery {
        0 => Up(opening: Opening),
        1 => Down(card: SealedCard),
    }
}

define_struct!(Opening { card: u8, blind: [u8; 32] });

define_enum! {
    HostAction {
        0 => Begin { time: u64, key: KeyPost },
        1 => Timeout { seats: Parties },
        2 => Close { time: u64, stacks: Vec<u64> },
    }
}

define_enum! {
    Attestation {
        0 => Receipt(receipt: Receipt),
        1 => Checkpoint { digest: Hash, evm: Option<Box<EvmSignature>>, hold: bool },
        2 => Timeout { step: Hash, seats: Parties },
        3 => Paid { player: Id, total: u64 },
        4 => Silence,
        5 => Claim(claim: Claim),
    }
}

define_struct!(Receipt { number: u64, player: Id, payout: Address, chips: u64, last_page: u64 });

define_struct!(Claim { player: Id, kind: ClaimKind, signature: Signature });

define_enum! {
    ClaimKind {
        0 => Leave { paid_in: u64 },
        1 => Refund { payout: Address, drawn: u64, chips: u64 },
    }
}

impl Codec for Signers {
    fn encode<W: Write>(&self, writer: &mut W) -> io::Result<()> {
        u16::encode(&self.to_bits(), writer)
    }

    fn decode<R: Read>(reader: &mut R) -> io::Result<Self> {
        u16::decode(reader).map(Self::from_bits)
    }
}

impl Codec for EvmSignature {
    fn encode<W: Write>(&self, writer: &mut W) -> io::Result<()> {
        <[u8; 65]>::encode(&self.0, writer)
    }

    fn decode<R: Read>(reader: &mut R) -> io::Result<Self> {
        <[u8; 65]>::decode(reader).map(Self)
    }
}
