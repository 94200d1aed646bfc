//! The events of a hand report. Each struct is its wire layout, including undocumented bytes, so
//! that decoding and encoding round-trip. This module validates no values.

use borsh::{BorshDeserialize, BorshSerialize};

use super::Severity::Invalid;
use super::{Address, Finding, Hash, NONE, SEATS, encode};

/// The first byte of each event.
pub mod kind {
    /// The hand starts; the amount is the number of players.
    pub const START: u8 = 1;
    /// A blind: code 0 is the small one.
    pub const BLIND: u8 = 2;
    /// A player acts; see [`code`](super::code).
    pub const PLAY: u8 = 3;
    /// Hole cards are dealt, unless the code is 1.
    pub const DEAL: u8 = 4;
    /// Board cards are turned; the amount is a deck index.
    pub const BOARD: u8 = 5;
    /// The result: a [`Settle`](super::Settle).
    pub const SETTLE: u8 = 6;
    /// A player timed out: code 0 folds, 1 checks, 2 is a forced fold and 5 a forced all-in.
    pub const TIMEOUT: u8 = 7;
    /// The dealer bot settles.
    pub const CRANK: u8 = 8;
    /// Who sits in a seat; code 1 is an active player.
    pub const ROSTER: u8 = 9;
    /// A step of a sit-and-go duel: a [`Duel`](super::Duel).
    pub const DUEL: u8 = 10;
}

/// What a player does in an event of kind [`kind::PLAY`].
pub mod code {
    /// Folds.
    pub const FOLD: u8 = 0;
    /// Checks.
    pub const CHECK: u8 = 1;
    /// Calls.
    pub const CALL: u8 = 2;
    /// Bets.
    pub const BET: u8 = 3;
    /// Raises.
    pub const RAISE: u8 = 4;
    /// Goes all-in.
    pub const ALL_IN: u8 = 5;
    /// Sits out.
    pub const SIT_OUT: u8 = 6;
    /// Returns.
    pub const RETURN: u8 = 7;
    /// Leaves.
    pub const LEAVE: u8 = 8;
    /// Buys more chips.
    pub const REBUY: u8 = 9;
}

/// Any event but a settle or a duel: 96 bytes.
#[derive(Clone, Debug, Default, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Action {
    /// One of [`kind`].
    pub kind: u8,
    /// 0 to 3 are preflop to river, 4 showdown, 5 start, 6 waiting, 7 complete, 8 to 10 a street
    /// pending.
    pub street: u8,
    /// The seat, or [`NONE`] for the dealer bot.
    pub actor: u8,
    /// What was done; its meaning depends on the kind.
    pub code: u8,
    /// The hand's number.
    pub hand: u64,
    /// In a blind or a bet, the chips added (not "raise to").
    pub amount: u64,
    /// The pot afterwards.
    pub pot: u64,
    /// The acting player's wallet.
    pub wallet: Address,
    /// The dealer bot's key.
    pub operator: Address,
    /// Undocumented, and preserved for re-encoding.
    pub aux: u32,
}

impl Action {
    /// The chips that this puts in the pot, if it is a blind or a turn in the betting.
    pub fn get_wager(&self) -> Option<u64> {
        let bets = matches!(
            (self.kind, self.code),
            (kind::BLIND | kind::TIMEOUT, _) | (kind::PLAY, ..=code::ALL_IN)
        );
        bets.then_some(self.amount)
    }

    /// Whether the actor gives up the hand.
    pub fn is_fold(&self) -> bool {
        matches!((self.kind, self.code), (kind::PLAY, code::FOLD) | (kind::TIMEOUT, 0 | 2))
    }
}

/// A hand's result and commitments: 160 bytes with its kind.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Settle {
    /// The hand's number.
    pub hand: u64,
    /// The pot before rake.
    pub pot: u64,
    /// The house's share.
    pub rake: u64,
    /// Bit `i` is set if seat `i` won some of the pot.
    pub winners: u16,
    /// 1 if everybody else folded.
    pub fold_win: u8,
    /// The board, [`NONE`] where undealt.
    pub board: [u8; 5],
    /// Each seat's cards, [`NONE`] where unshown.
    pub shown: [[u8; 2]; SEATS],
    /// The root of the [`DeckTree`](super::DeckTree).
    pub root: Hash,
    /// The salt of all its leaves.
    pub salt: Hash,
    /// The chain's head after this hand: see [`compute_rolling_hash`](super::compute_rolling_hash).
    pub rolling_hash: Hash,
    /// Unknown; written as zeros.
    pub tail: [u8; 13],
}

impl Settle {
    /// The result of a hand that follows the head `previous`, with no pot, winner or face-up card
    /// yet.
    pub fn new(hand: u64, previous: &Hash, root: Hash, salt: Hash) -> Self {
        let rolling_hash = super::compute_rolling_hash(previous, hand, &root);
        let board = [NONE; 5];
        let shown = [[NONE; 2]; SEATS];
        Self {
            hand,
            pot: 0,
            rake: 0,
            winners: 0,
            fold_win: 0,
            board,
            shown,
            root,
            salt,
            rolling_hash,
            tail: [0; 13],
        }
    }

    /// The seats that won.
    pub fn winning_seats(&self) -> impl Iterator<Item = u8> {
        (0..SEATS as u8).filter(|seat| self.winners >> seat & 1 == 1)
    }

    /// Every face-up card, with its seat unless it is on the board.
    pub fn iter_face_up_cards(&self) -> impl Iterator<Item = (Option<u8>, u8)> {
        let held =
            (0..).zip(self.shown).flat_map(|(seat, cards)| cards.map(|card| (Some(seat), card)));
        held.chain(self.board.map(|card| (None, card))).filter(|&(_, card)| card != NONE)
    }
}

/// One step of a duel between two seats of a sit-and-go: 128 bytes with its kind.
#[derive(Clone, Debug, Default, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Duel {
    /// The step; the numbering is unknown.
    pub stage: u8,
    /// 1 to 3.
    pub round: u8,
    /// The seat that acts, or [`NONE`].
    pub actor: u8,
    /// The hand's number.
    pub hand: u64,
    /// The two seats. The other pairs are in this order.
    pub seats: [u8; 2],
    /// 0 is none yet, 1 plays these cards, 2 asks for new ones.
    pub choices: [u8; 2],
    /// Presumably a seat.
    pub winner: u8,
    /// Presumably a seat.
    pub loser: u8,
    /// A bit set of [`Self::BUSTED`], [`Self::TIE`], [`Self::POINT`] and [`Self::CHIPS`].
    pub flags: u8,
    /// The blind level, from 0.
    pub level: u8,
    /// The chips that each seat risks.
    pub stake: u64,
    /// The stacks; in a resolution, after the duel.
    pub stacks: [u64; 2],
    /// The duel's own board.
    pub board: [u8; 5],
    /// The hole cards.
    pub holes: [[u8; 2]; 2],
    /// The acting player's wallet.
    pub wallet: Address,
    /// The dealer bot's key.
    pub operator: Address,
    /// Undocumented, and preserved for re-encoding.
    pub aux: u32,
    /// Undocumented, and preserved for re-encoding.
    pub tail: [u8; 7],
}

impl Duel {
    /// The loser has no chips left.
    pub const BUSTED: u8 = 0x01;
    /// Nobody won.
    pub const TIE: u8 = 0x02;
    /// A bounty point moves.
    pub const POINT: u8 = 0x10;
    /// The stake moves.
    pub const CHIPS: u8 = 0x20;

    /// Returns whether this step ends the duel. Stage numbers are undocumented, so this is inferred
    /// from the flags and the board.
    pub fn is_resolution(&self) -> bool {
        self.flags & (Self::BUSTED | Self::TIE | Self::POINT) != 0 || !self.board.contains(&NONE)
    }
}

/// One event of a report.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// Anything that happens in an ordinary hand.
    Action(Action),
    /// The hand's result.
    Settle(Settle),
    /// A step of a duel.
    Duel(Duel),
}

impl Event {
    /// The size of an event with this first byte, if the kind is known.
    pub(super) fn get_encoded_size(kind: u8) -> Option<usize> {
        match kind {
            kind::SETTLE => Some(160),
            kind::DUEL => Some(128),
            kind::START..=kind::ROSTER => Some(96),
            _ => None,
        }
    }

    /// The hand that the event names.
    pub fn hand_number(&self) -> u64 {
        let (Self::Action(Action { hand, .. })
        | Self::Settle(Settle { hand, .. })
        | Self::Duel(Duel { hand, .. })) = self;
        *hand
    }

    /// Decodes every event of `payload`. An unknown kind or a trailing byte fails the whole
    /// payload.
    pub fn decode_all(payload: &[u8]) -> Result<Vec<Self>, Finding> {
        let mut events = Vec::with_capacity(payload.len() / 96);
        let mut offset = 0;
        while let Some(&kind) = payload.get(offset) {
            let size = Self::get_encoded_size(kind);
            let truncated = || {
                Invalid.build_finding(
                    "truncated_event",
                    format!("the payload ends inside the event at byte {offset}"),
                )
            };
            let bytes = payload.get(offset..offset + size.unwrap_or(96)).ok_or_else(truncated)?;
            let event = match (kind, size) {
                (_, None) => {
                    let message = format!("the event at byte {offset} has the unknown kind {kind}");
                    return Err(Invalid.build_finding("unknown_event_kind", message));
                }
                (kind::SETTLE, _) => borsh::from_slice(&bytes[1..]).map(Self::Settle),
                (kind::DUEL, _) => borsh::from_slice(&bytes[1..]).map(Self::Duel),
                _ => borsh::from_slice(bytes).map(Self::Action),
            };
            events.push(event.map_err(|_| truncated())?);
            offset += bytes.len();
        }
        Ok(events)
    }

    /// Encodes the event, including its kind byte.
    pub fn encode(&self) -> Vec<u8> {
        match self {
            Self::Action(action) => encode(action),
            Self::Settle(settle) => encode(&(kind::SETTLE, settle)),
            Self::Duel(duel) => encode(&(kind::DUEL, duel)),
        }
    }
}
