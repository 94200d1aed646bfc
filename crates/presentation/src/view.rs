//! The state of a table from one seat's point of view. It contains only verified data.
//!
//! The CLI prints these types as JSON, so their serialized field names must not change.

use cutcard_protocol::messages::Countdown;
use cutcard_protocol::{
    Ask, CashierShortfall, Consent, Finish, GameSettings, HandRecord, Hash, Id, Kind, Labels,
    Millis, Name, Parties, PendingPlayer, Player, Request, Seat, Settlement, Step, Table,
};
use cutcard_rules::{Chips, Game, HandView, Stakes};
use serde::Serialize;

use crate::actions::describe_record_awards;

/// A table as one client sees it.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct View {
    /// The table's id.
    pub table: Hash,
    /// The settings with which the table was created.
    #[serde(rename = "terms")]
    pub settings: GameSettings,
    /// The warning for the table's deal mode, which every view of it must show.
    pub warning: Option<&'static str>,
    /// This client's identity.
    pub you: Id,
    /// The index of this client's seat, or `None` for a spectator.
    pub your_seat: Option<usize>,
    /// The identity that may submit owner commands.
    pub owner: Id,
    /// Whether the client is connected and has caught up with the host's log.
    pub connected: bool,
    /// Whether the owner has paused the table.
    pub paused: bool,
    /// Whether enough seats are ready for another hand, and nothing forbids one.
    pub can_deal: bool,
    /// Whether the table has closed permanently.
    pub closed: bool,
    /// The number of finished hands.
    pub hands: u64,
    /// The game of the hand in progress or the next.
    pub game: Game,
    /// The stakes of the hand in progress or the next.
    pub stakes: Stakes,
    /// The progress of a sit-and-go, once it has started.
    pub level: Option<LevelView>,
    /// The occupant of each seat, by seat index.
    pub seats: Vec<Option<SeatView>>,
    /// The players who are waiting for the owner's approval.
    #[serde(rename = "applicants")]
    pub pending_players: Vec<PendingPlayer>,
    /// The protocol step that the table is waiting for.
    pub step: Step,
    /// The seats that have not responded to `step`.
    pub waiting_for: Parties,
    /// The time that those seats have left.
    pub countdown: Countdown,
    /// Whether the deck is being reshuffled during a hand.
    pub redealing: bool,
    /// The hand in progress once it has cards, and until then the last one.
    pub hand: Option<DisplayedHand>,
    /// The id of this client's turn, if it has one, for [`Seat::submit_decision`].
    pub turn: Option<Hash>,
    /// The decision that `turn` requires.
    #[serde(rename = "ask")]
    pub prompt: Option<Ask>,
    /// This client's requests that have not taken effect yet.
    pub pending: Vec<Request>,
    /// What the user must accept, through [`Seat::accept_consent`], before being dealt in again.
    pub consent: Option<Consent>,
    /// Set while this client has a seat, and reaches too few cashiers to be dealt in.
    pub cashier_shortfall: Option<CashierShortfall>,
    /// The URLs of the cashiers whose signatures the table is waiting for. It is briefly non-empty
    /// at the start of every page.
    pub missing_cashiers: Vec<String>,
    /// The balances and debts as of the last finished hand.
    #[serde(rename = "sheet")]
    pub settlement: Settlement,
}

/// The occupant of a seat.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct SeatView {
    /// The player's public key.
    pub id: Id,
    /// The display name, made distinct if it resembles another player's.
    pub name: Name,
    /// Whether the player is a person or a bot.
    pub kind: Kind,
    /// The chips that the player has not bet.
    pub stack: Chips,
    /// Whether the player is excluded from new hands.
    pub sitting_out: bool,
    /// Whether the player straddles when under the gun.
    pub straddle: bool,
    /// The missed blinds that the player must post when next dealt in.
    pub owes: Chips,
}

/// The progress of a sit-and-go.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct LevelView {
    /// The current blind level, counted from 1.
    pub number: usize,
    /// The next level's stakes, if there is one.
    pub next: Option<Stakes>,
    /// When the first hand began, by the host's clock.
    pub started: Option<Millis>,
    /// The eliminated players and their places.
    pub finishes: Vec<Finish>,
}

/// A hand, ready to draw.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct DisplayedHand {
    /// The hand's number at its table, counted from 1.
    pub number: u64,
    /// The number of the ledger page that records the hand.
    pub page: u64,
    /// The button's seat.
    pub button: usize,
    /// The players who were dealt in, in the order of `play.players`.
    pub players: Vec<Player>,
    /// The cards and chips.
    pub play: HandView,
    /// How many times the deck was reshuffled during the hand.
    pub redeals: u32,
    /// One sentence for each award, once the hand is over. It is for display only.
    pub awards: Vec<String>,
}

impl From<&HandRecord> for DisplayedHand {
    fn from(record: &HandRecord) -> Self {
        Self {
            number: record.number,
            page: record.page,
            button: record.button,
            players: record.players.to_vec(),
            play: record.hand.build_view(),
            redeals: record.redeals,
            awards: describe_record_awards(record).iter().map(ToString::to_string).collect(),
        }
    }
}

fn build_seat_view(table: &Table, labels: &Labels, seat: usize) -> Option<SeatView> {
    let state = table.state();
    let occupant = state.get_occupant(seat)?;
    let account = state.find_account(occupant.id)?;
    Some(SeatView {
        id: occupant.id,
        name: labels.get_label(account.id, &account.name),
        kind: account.kind,
        stack: table.get_displayed_stack(occupant.id)?,
        sitting_out: occupant.sitting_out,
        straddle: occupant.straddle,
        owes: state.button.get_owed_blinds(seat).to_chips(state.stakes),
    })
}

/// Builds the view of `seat` at `now`, or returns `None` until the host has sent the table.
pub fn build_view(seat: &Seat, now: Millis) -> Option<View> {
    let table = seat.get_table()?;
    let (step, waiting_for) = seat.get_open_step()?;
    let turn = seat.get_turn();
    let state = table.state();
    let settings = &table.config().settings;
    let level = settings.tournament.as_ref().zip(state.tournament.as_ref()).map(
        |(tournament, progress)| {
            let number = state.get_level(tournament) + 1;
            LevelView {
                number,
                next: tournament.levels.get(number).copied(),
                started: progress.started,
                finishes: progress.finishes.clone(),
            }
        },
    );
    let labels = state.get_labels();
    let mut pending_players = state.pending_players.to_vec();
    for pending_player in &mut pending_players {
        pending_player.application.name =
            labels.get_label(pending_player.id, &pending_player.application.name);
    }
    let members = settings.cashiers.as_ref().map_or(&[][..], |cashiers| &cashiers.members);
    let missing_cashiers = table.get_missing_cashiers().unwrap_or_default();
    Some(View {
        table: table.id(),
        settings: settings.clone(),
        warning: settings.deal.get_warning(),
        you: seat.id(),
        your_seat: state.find_seat(seat.id()),
        owner: state.owner,
        connected: seat.is_caught_up(),
        paused: state.paused,
        can_deal: state.can_deal(table.config()),
        closed: state.closed,
        hands: state.hands,
        game: settings.get_game_after(state.hands),
        stakes: state.stakes,
        level,
        seats: (0..state.seats.len()).map(|seat| build_seat_view(table, &labels, seat)).collect(),
        pending_players,
        step,
        waiting_for,
        countdown: seat.get_countdown(now),
        redealing: table.is_redealing(),
        hand: seat.get_visible_hand().as_deref().map(DisplayedHand::from),
        turn: turn.as_ref().map(|turn| turn.id),
        prompt: turn.map(|turn| turn.prompt),
        pending: seat.iter_pending_requests().cloned().collect(),
        consent: seat.get_required_consent(),
        cashier_shortfall: state.find_seat(seat.id()).and_then(|_| seat.get_cashier_shortfall()),
        missing_cashiers: missing_cashiers
            .into_iter()
            .map(|index| members[index].url.clone())
            .collect(),
        settlement: seat.compute_settlement()?,
    })
}
