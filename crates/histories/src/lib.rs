//! Poker hand histories: PHH and PokerStars text, and statistics.
//!
//! [`read_entries`] splits a file into hands, and each [`Entry`] can be replayed on any thread.
//!
//! ```
//! let text = "
//! variant = 'NT'
//! antes = [0, 0]
//! blinds_or_straddles = [0.25, 0.50]
//! min_bet = 0.50
//! starting_stacks = [50, 50]
//! actions = ['d dh p1 ????', 'd dh p2 AsKs', 'p2 cbr 1.50', 'p1 f']
//! ";
//! let entry = cutcard_histories::read_entries(text.as_bytes()).next().unwrap()?;
//! let stacks = entry.replay_hand().stacks.unwrap();
//! assert_eq!([stacks[0].to_string(), stacks[1].to_string()], ["49.50", "50.50"]);
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! [`phh::format_hand`] and [`pokerstars::format_hand`] export a `&HandRecord`, or the [`History`]
//! of a hand that was not played at a table.
//!
//! ```
//! use cutcard_histories::{History, phh};
//! use cutcard_rules::{Game, Hand, Setup, Stakes};
//!
//! let hand = Hand::new(Setup::new(Game::HOLDEM, Stakes::from_blinds(1, 2), vec![200, 200]))?;
//! let text = phh::format_hand(History::from_hand(&hand, ["Ann", "Bob"], 7));
//! assert!(text.starts_with("[7]\nvariant = 'NT'\n"));
//! # Ok::<(), cutcard_rules::SetupError>(())
//! ```

mod amount;
mod date;
mod entries;
mod error;
mod excerpt;
mod formats;
mod history;
mod replay;
pub mod stats;
mod summary;

pub use amount::{Amount, AmountError, ChipUnit};
pub use entries::{Entries, Entry, MAX_HAND_BYTES, read_entries};
pub use error::{ActionError, ReplayError};
pub use excerpt::Excerpt;
pub use formats::{phh, pokerstars};
pub use history::{History, hand_id};
pub use replay::Replay;
pub use summary::{Frame, HandDetails, HandSummary, ReplayData, ReplayDataError};
