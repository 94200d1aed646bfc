//! The anchor contract: the calls that record a hand, and the audit of a match from its events
//! alone.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use alloy_primitives::{Address, B256};
use alloy_sol_types::sol;
use cutcard_deck::referee::{Round, Variant};

use super::{Check, Failure, HandReport, Player, Record, Report};
use crate::Contract;
use Anchor::{AnchorEvents, beginCall, revealCall};

/// The compiled anchor. A hand can be anchored only if its [`Round`] names this address.
pub static CONTRACT: LazyLock<Contract> = LazyLock::new(|| {
    Contract::from_artifact("anchor", include_str!("../../contracts/Anchor.json"))
});

sol! {
    /// The calls and events of `contracts/src/Anchor.sol`, which describes each.
    #[derive(Debug, PartialEq, Eq)]
    #[allow(missing_docs, clippy::too_many_arguments)]
    interface Anchor {
        function begin(
            uint256 matchId, uint64 round, uint8 variant, address[] players, bytes32[] commits,
            bytes32 receipt, uint32 within
        ) external;
        function reveal(
            address referee, uint256 matchId, uint64 round, address[] players, bytes32[] commits,
            bytes32[] salts
        ) external;
        function markOverdue(address referee, uint256 matchId, uint64 round) external;
        function hands(address referee, uint256 matchId, uint64 round)
            external view returns (bytes32 seats, uint48 deadline, bool revealed, bool overdue);

        event Begun(
            uint256 indexed matchId, address indexed referee, uint64 round, uint8 variant,
            address[] players, bytes32[] commits, bytes32 receipt, uint48 deadline
        );
        event Revealed(
            uint256 indexed matchId, address indexed referee, uint64 round, bytes32[] salts
        );
        event Overdue(uint256 indexed matchId, address indexed referee, uint64 round);
    }
}

/// Why a record cannot be anchored.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum AnchorError {
    /// The hand was dealt for another contract, so a reader of the chain would derive another seed.
    #[error("the hand was dealt for contract {0}, and the anchor is \
    {anchor}", anchor = CONTRACT.address)]
    OtherContract(Address),
    /// This seat's salt is missing, and the contract requires all of them.
    #[error("the salt of seat {0} is missing")]
    MissingSalt(usize),
}

impl Record {
    /// Builds the call that anchors the commitments and the receipt. It contains no salt or card,
    /// even if the record has them.
    pub fn build_begin_call(&self, within_seconds: u32) -> Result<beginCall, AnchorError> {
        if self.contract != CONTRACT.address {
            return Err(AnchorError::OtherContract(self.contract));
        }
        let (players, commits) = self.list_addresses_and_commits();
        let variant = self.variant.to_code();
        let receipt = self.receipt;
        let within = within_seconds;
        Ok(beginCall {
            matchId: self.match_id.0,
            round: self.round,
            variant,
            players,
            commits,
            receipt,
            within,
        })
    }

    /// Builds the call that publishes the salts, which reveal every card. Even simulating it
    /// discloses them to the node.
    pub fn build_reveal_call(&self, referee: Address) -> Result<revealCall, AnchorError> {
        let salts = self
            .collect_salts()
            .map_err(AnchorError::MissingSalt)?
            .into_iter()
            .map(B256::from)
            .collect();
        let (players, commits) = self.list_addresses_and_commits();
        Ok(revealCall {
            referee,
            matchId: self.match_id.0,
            round: self.round,
            players,
            commits,
            salts,
        })
    }

    fn list_addresses_and_commits(&self) -> (Vec<Address>, Vec<B256>) {
        self.players.iter().map(|player| (player.address, player.commit)).unzip()
    }
}

/// A hand reconstructed from the contract's events.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AnchoredHand {
    /// Its commits and receipt, and its salts once they are revealed.
    pub record: Record,
    /// Whether the salts missed their deadline, whether or not they have come since.
    pub overdue: bool,
}

/// What one referee has anchored under a match id, by round.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Match {
    /// The address that sent the transactions.
    pub referee: Address,
    /// The anchored hands, by round.
    pub hands: BTreeMap<u64, AnchoredHand>,
}

impl Match {
    /// Groups `events` of one match id, given oldest first, by referee. `now` is the timestamp of
    /// the newest block read.
    pub fn from_events(events: impl IntoIterator<Item = AnchorEvents>, now: u64) -> Vec<Self> {
        let mut matches = BTreeMap::<Address, BTreeMap<u64, AnchoredHand>>::new();
        let mut deadlines = BTreeMap::new();
        for event in events {
            let (referee, round) = match &event {
                AnchorEvents::Begun(event) => (event.referee, event.round),
                AnchorEvents::Revealed(event) => (event.referee, event.round),
                AnchorEvents::Overdue(event) => (event.referee, event.round),
            };
            let hands = matches.entry(referee).or_default();
            match (event, hands.get_mut(&round)) {
                (AnchorEvents::Begun(begun), None) => {
                    deadlines.insert((referee, round), begun.deadline.to::<u64>());
                    hands.extend(
                        build_record(&begun)
                            .map(|record| (round, AnchoredHand { record, overdue: false })),
                    );
                }
                (AnchorEvents::Revealed(Anchor::Revealed { salts, .. }), Some(hand)) => {
                    deadlines.remove(&(referee, round));
                    hand.record
                        .players
                        .iter_mut()
                        .zip(salts)
                        .for_each(|(player, salt)| player.salt = Some(salt));
                }
                (AnchorEvents::Overdue(_), Some(hand)) => hand.overdue = true,
                // The hand began before the first block that was read.
                _ => {}
            }
        }
        for ((referee, round), deadline) in deadlines {
            if let Some(hand) = matches.get_mut(&referee).and_then(|hands| hands.get_mut(&round)) {
                hand.overdue |= now > deadline;
            }
        }
        let matches = matches.into_iter().filter(|(_, hands)| !hands.is_empty());
        matches.map(|(referee, hands)| Self { referee, hands }).collect()
    }

    /// Verifies every deal. A round missing between two anchored ones is incomplete, because the
    /// referee may have discarded an unfavourable deck.
    pub fn verify(&self) -> Report {
        let referee = self.referee;
        let mut reports = Vec::new();
        let mut next = None;
        for (&round, hand) in &self.hands {
            if let Some(first) = next.filter(|&next| next < round) {
                let message = format!(
                    "referee {referee} anchored nothing from this round until round {round}"
                );
                reports.push(HandReport::new(
                    Some(first),
                    Err(Check::Incomplete.build_failure(message)),
                ));
            }
            next = Some(round.saturating_add(1));
            let outcome = hand.record.verify().map_err(|failure| {
                let message = match failure.check {
                    Check::Incomplete if hand.overdue => {
                        format!("referee {referee} missed the deadline for the salts")
                    }
                    Check::Incomplete => {
                        format!("referee {referee} has not revealed the salts, and still has time")
                    }
                    _ => format!("referee {referee}: {failure}"),
                };
                Failure { message, ..failure }
            });
            let mut report = HandReport::new(Some(round), outcome);
            if hand.overdue {
                report
                    .message
                    .get_or_insert_with(|| format!("referee {referee} revealed the salts late"));
            }
            reports.push(report);
        }
        let unproven = "that the referee is the table's host, that it anchored before the bets, \
        and any other hands";
        Report { referee: next.and(Some(referee)), ..Report::new(reports, unproven) }
    }
}

fn build_record(begun: &Anchor::Begun) -> Option<Record> {
    let variants = [Variant::Draw, Variant::Holdem, Variant::Omaha, Variant::Stud];
    let variant = variants.into_iter().find(|variant| variant.to_code() == begun.variant)?;
    let round = Round {
        contract: CONTRACT.address.into(),
        match_id: begun.matchId.to_be_bytes(),
        round: begun.round,
    };
    let players = begun.players.iter().zip(&begun.commits);
    let players = players.map(|(&address, commit)| Player::new(address.into(), commit.0)).collect();
    Some(Record::new(round, variant, players, begun.receipt.0))
}
