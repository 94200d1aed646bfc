//! The values that the WebAssembly core sends to the web client, as JSON.
//!
//! `cargo xtask web` generates their TypeScript types. Unlike [`View`], they are no public format.

use std::collections::BTreeSet;

use cutcard_protocol::audit::Report;
use cutcard_protocol::funding::Address;
use cutcard_protocol::{Ask, ChatText, Id, Millis, Name, Notice, Seat, Settlement};
use serde::Serialize;

use crate::actions::describe_record_awards;
use crate::bet_sizing::BetSize;
use crate::checks::{CheckCount, count_checks};
use crate::line::TextLine;
use crate::notices::Text;
use crate::view::{View, build_view};

/// An output of a seat that the user interface handles.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum SeatEvent {
    /// A table event, for the dealer's log.
    Announcement {
        /// The description of the event. It is never empty.
        lines: Vec<TextLine>,
        /// Whether the event is the start of a hand.
        starts_hand: bool,
    },
    /// A chat message.
    Chat {
        /// The sender's public key.
        author: Id,
        /// The sender's name, or `None` for a spectator.
        name: Option<Name>,
        /// The message, which is untrusted.
        text: ChatText,
    },
    /// A message for this client's user alone.
    Notice {
        /// A sentence without a full stop.
        text: String,
        /// Where to show `text`.
        level: NoticeLevel,
    },
    /// The seat has caught up with the host.
    Connected,
    /// The connection to the host has failed, and must be replaced.
    Reconnect,
    /// The seat has stopped, and must not reconnect.
    Dismissed {
        /// The cause, for the user.
        reason: String,
    },
}

/// Where the web client shows a notice, besides its log.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum NoticeLevel {
    /// Nowhere, because the table view already shows the condition.
    Log,
    /// Over the table, for a few seconds.
    Transient,
    /// Above the table, until the user dismisses it.
    Warning,
}

impl SeatEvent {
    /// Converts a `notice` of `seat`. Returns `None` if the user interface has no use for it.
    pub fn from_notice(seat: &Seat, notice: Notice) -> Option<Self> {
        let has_timeout_prompt =
            || seat.get_required_consent().is_some_and(|consent| consent.timeout.is_some());
        let level = match notice {
            Notice::Logged(_) => return None,
            // Catching up through a cashier must not reset the backoff of the host's connection.
            Notice::CaughtUp => return seat.is_caught_up().then_some(Self::Connected),
            Notice::Chat { author, name, text } => return Some(Self::Chat { author, name, text }),
            Notice::ConsentRequired(_) | Notice::TooFewCashiers(_) => NoticeLevel::Log,
            Notice::SuspiciousTimeout { opponent: None, .. } if has_timeout_prompt() => {
                NoticeLevel::Log
            }
            Notice::SuspiciousTimeout { .. }
            | Notice::HandForfeited(_)
            | Notice::LedgerTimeAhead { .. }
            | Notice::NameMismatch { .. }
            | Notice::AmbiguousName { .. } => NoticeLevel::Warning,
            _ => NoticeLevel::Transient,
        };
        Some(Self::Notice { text: Text(&notice).to_string(), level })
    }
}

/// The identity and the totals with which a player's escrow account is looked up.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct AccountView {
    /// The player's public key.
    id: Id,
    /// The address to which the escrow pays, once the player has chosen one.
    payout: Option<Address>,
    /// The chips of the player's deposit that were bought in or refunded.
    drawn: u64,
}

impl AccountView {
    /// Reads the account of `seat`. `local_payout` applies unless the table has bound an address.
    pub fn new(seat: &Seat, local_payout: Option<Address>) -> Self {
        let id = seat.id();
        let state = seat.get_table().map(|table| table.state());
        let bound_payout = state
            .and_then(|state| state.funding.as_ref()?.find_account(id))
            .filter(|account| account.empty_until.is_none())
            .map(|account| account.payout);
        Self {
            id,
            payout: bound_payout.or(local_payout),
            drawn: state.map_or(0, |state| state.get_drawn_total(id)),
        }
    }
}

/// A [`View`], with the derived values and the English that the web client draws.
#[derive(Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct TableView {
    /// The fields that every client has.
    #[serde(flatten)]
    pub view: View,
    /// Why a deposit could not be played now. The caller of [`TableView::new`] sets it.
    pub deposit_error: Option<String>,
    formatted_stakes: String,
    /// Whether the open step prepares the deck.
    is_preparing: bool,
    bet_sizes: Vec<BetSize>,
    /// Who won `hand`, once it is over.
    award_lines: Vec<TextLine>,
    /// The checks of the hand in progress.
    check_counts: Vec<CheckCount>,
    host: Id,
    /// Indexes into `terms.cashiers.members`.
    connected_cashiers: Vec<usize>,
    account: AccountView,
    consent_message: Option<String>,
    cashier_shortfall_message: Option<String>,
}

impl TableView {
    /// Builds the view of `seat` at `now`, or returns `None` until the host has sent the table.
    pub fn new(
        seat: &Seat,
        now: Millis,
        connected_cashiers: &BTreeSet<usize>,
        account: AccountView,
    ) -> Option<Self> {
        let view = build_view(seat, now)?;
        let bet_sizes = seat.get_turn().and_then(|turn| match &turn.prompt {
            Ask::Bet(choices) => Some(BetSize::list_presets(&turn.record.hand, choices)),
            _ => None,
        });
        // `get_visible_hand` replays a hand in progress, which has no awards.
        let has_awards = view.hand.as_ref().is_some_and(|hand| !hand.awards.is_empty());
        let finished_hand = has_awards.then(|| seat.get_visible_hand()).flatten();
        Some(Self {
            deposit_error: None,
            formatted_stakes: view.stakes.to_string(),
            is_preparing: view.step.is_preparation(),
            bet_sizes: bet_sizes.unwrap_or_default(),
            award_lines: finished_hand.as_deref().map(describe_record_awards).unwrap_or_default(),
            check_counts: count_checks(seat.get_verified_entries()),
            host: seat.get_table()?.config().host,
            connected_cashiers: connected_cashiers.iter().copied().collect(),
            account,
            consent_message: view.consent.map(|consent| Text(&consent).to_string()),
            cashier_shortfall_message: view
                .cashier_shortfall
                .map(|shortfall| Text(&shortfall).to_string()),
            view,
        })
    }
}

/// The result of auditing a ledger in the browser.
#[derive(Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct AuditResult {
    /// The verdict, and what it covers.
    pub report: Report,
    /// The report's findings in English.
    pub findings: Vec<String>,
    /// The host's public key, if the ledger's header was readable.
    pub host: Option<Id>,
    /// The warning for the table's deal mode, if it has one.
    pub warning: Option<&'static str>,
    /// `None` for an excerpt, because its opening balances are unverified.
    pub settlement: Option<Settlement>,
    /// `settlement` as CSV.
    pub settlement_csv: Option<String>,
}
