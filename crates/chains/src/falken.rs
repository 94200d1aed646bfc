//! Records of the referee deal, FALKEN's commit-reveal scheme: their JSON form, their audit, and
//! their anchor on a chain.
//!
//! ```
//! use cutcard_chains::falken::{Check, Player, Record};
//! use cutcard_deck::referee::{Deal, Round, Variant};
//!
//! let round = Round { contract: [0xcc; 20], match_id: [7; 32], round: 1 };
//! let addresses = [[0x11; 20], [0x22; 20]];
//! let salts = [[2; 32], [1; 32]];
//! let deal = Deal::new(&round.derive_seed(&salts));
//! let receipt = round.compute_receipt(Variant::Holdem, &addresses, deal.leaves());
//! let players = [0, 1].map(|seat| {
//!     Player::new(addresses[seat], round.commit_salt(&addresses[seat], &salts[seat]))
//! });
//!
//! let record = Record::new(round, Variant::Holdem, players.into(), receipt);
//! assert_eq!(record.verify().unwrap_err().check, Check::Incomplete);
//! let record = record
//!     .with_salts(salts.map(Some))
//!     .with_hand(0, &deal.deck()[..2])
//!     .with_board(&deal.deck()[4..7]);
//! assert_eq!(record.verify(), Ok(5));
//! ```

pub mod anchor;
mod failure;
mod record;
mod report;
mod table;
mod verify;

pub use failure::{Check, Failure};
pub use record::{Claimed, MatchId, MatchIdError, Player, ReadError, Record};
pub use report::{HandReport, Report};
