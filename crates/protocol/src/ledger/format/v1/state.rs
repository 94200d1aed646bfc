//! Format 1's layouts of the table state and of checkpoints.

use std::io::{self, Read, Write};

use cutcard_rules::{Button, Stakes};

use super::Codec;
use super::codec::{decode_list, encode_list};
use super::rules::MAX_SEATS;
use crate::entry::{Entry, Kind, Receipt, Request, SeatRequest, Signers};
use crate::primitives::{Address, Hash, Id, Line};
use crate::state::{
    Account, Accounts, Certificate, Checkpoint, CheckpointAccount, Finish, FundingAccount,
    FundingState, FundingTracker, Occupant, PendingBuyIn, PendingPlayer, PendingPlayers, Seating,
    TableState, TournamentState, TournamentTracker,
};

/// Encodes a part of the state as its data: a list of at most `$maximum` items, or one struct.
macro_rules! define_part {
    ($part:ident: [$item:ty; $maximum:expr]) => {
        impl Codec for $part {
            fn encode<W: Write>(&self, writer: &mut W) -> io::Result<()> {
                encode_list::<$item>(self, writer)
            }

            fn decode<R: Read>(reader: &mut R) -> io::Result<Self> {
                decode_list::<$item>(reader, $maximum).map(Self::from)
            }
        }
    };
    ($part:ident: $data:ident) => {
        impl Codec for $part {
            fn encode<W: Write>(&self, writer: &mut W) -> io::Result<()> {
                $data::encode(self, writer)
            }

            fn decode<R: Read>(reader: &mut R) -> io::Result<Self> {
                $data::decode(reader).map(Self::from)
            }
        }
    };
}

impl_borsh!(TableState, Certificate, Checkpoint, CheckpointAccount);

define_struct! {
    TableState {
        page: u64,
        log_hash: Hash,
        head: Hash,
        hands: u64,
        time: u64,
        owner: Id,
        stakes: Stakes,
        paused: bool,
        closed: bool,
        accounts: Accounts,
        seats: Seating,
        pending_players: PendingPlayers,
        button: Button,
        tournament: Option<TournamentTracker>,
        funding: Option<FundingTracker>,
    }
}

define_part!(Accounts: [Account; u32::MAX]);

define_struct! {
    Account { id: Id, name: Line<40>, kind: Kind, paid_in: u64, cashed_out: u64, barred: bool }
}

// An empty seat is one byte, so an unbounded list could take far more memory than its encoding.
define_part!(Seating: [Option<Occupant>; MAX_SEATS as u32]);

define_struct! {
    Occupant { id: Id, stack: u64, sitting_out: bool, straddle: bool, idle_since: Option<u64> }
}

define_part!(PendingPlayers: [PendingPlayer; u32::MAX]);
define_struct!(PendingPlayer { id: Id, application: SeatRequest });

define_part!(TournamentTracker: TournamentState);
define_struct!(TournamentState { started: Option<u64>, finishes: Vec<Finish> });
define_struct!(Finish { id: Id, place: u8 });

define_part!(FundingTracker: FundingState);

define_struct! {
    FundingState {
        issued: u64,
        pending_buy_ins: Vec<PendingBuyIn>,
        accounts: Vec<FundingAccount>,
        raked: u64,
    }
}

define_struct!(PendingBuyIn { receipt: Receipt, signers: Signers, request: Option<Request> });
define_struct!(FundingAccount { id: Id, payout: Address, refunded: u64, empty_until: Option<u64> });

define_struct!(Certificate { checkpoint: Checkpoint, attestations: Vec<Entry> });

define_struct! {
    Checkpoint {
        table: Hash,
        page: u64,
        head: Hash,
        closing: bool,
        accounts: Vec<CheckpointAccount>,
    }
}

define_struct! {
    CheckpointAccount {
        id: Id,
        payout: Address,
        balance: u64,
        paid_in: u64,
        cashed_out: u64,
        refunded: u64,
    }
}
