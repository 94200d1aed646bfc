//! Statistics on players and on the deal, accumulated one hand at a time.

mod luck;
mod open_cards;
mod tournament;

use std::collections::BTreeMap;

use cutcard_protocol::{HandRecord, Hash, Id, Kind, Millis, Name, Table};
use cutcard_rules::{Hand, Move};
use serde::Serialize;

use open_cards::OpenCards;
pub use open_cards::{ChiSquare, DeckTest};
use tournament::TournamentResult;

/// The accumulated totals of any number of hands and tables.
#[derive(Clone, Debug, Default)]
pub struct Stats {
    hands: u64,
    players: BTreeMap<Id, PlayerEntry>,
    /// Keyed by deck size.
    decks: BTreeMap<usize, OpenCards>,
    /// Keyed by table id.
    tournaments: BTreeMap<Hash, TournamentResult>,
}

/// The totals of one identity, with its most recent name.
#[derive(Clone, Debug)]
struct PlayerEntry {
    last_seen: Millis,
    name: Name,
    kind: Kind,
    totals: Totals,
}

#[derive(Clone, Copy, Debug, Default)]
struct Totals {
    hands: u64,
    cash_hands: u64,
    tournaments: u64,
    tournament_net: i128,
    /// Counts cash hands only, as do `net_big_blinds`, `all_ins` and `luck`.
    net: i128,
    net_big_blinds: f64,
    /// The hands with a decision on the first street.
    decided: u64,
    entered: u64,
    raised: u64,
    later_raises: u64,
    later_calls: u64,
    all_ins: u64,
    luck: f64,
}

/// The leaderboard, and the tests of the deal.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Report {
    /// The number of finished hands.
    pub hands: u64,
    /// The players, in descending order of `net`.
    pub players: Vec<PlayerStats>,
    /// One test for each size of deck from which cards were dealt face up.
    pub open_cards: Vec<DeckTest>,
}

/// One identity's results and style.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PlayerStats {
    /// The player's public key.
    pub id: Id,
    /// The name in the player's latest hand.
    pub name: Name,
    /// Whether the player is a person or a bot.
    pub kind: Kind,
    /// The number of hands dealt to the player.
    pub hands: u64,
    /// Chips won less chips lost in cash hands, plus `tournament_net`.
    pub net: i128,
    /// The number of sit-and-gos entered.
    pub tournaments: u64,
    /// Prizes minus entry fees. An unfinished sit-and-go counts at its Independent Chip Model
    /// value.
    pub tournament_net: i128,
    /// Big blinds won in a hundred cash hands, each hand at its own stakes. `None` without a cash
    /// hand.
    pub bb_per_100: Option<f64>,
    /// The percentage of hands with a first-street decision in which the player voluntarily put
    /// chips in the pot.
    pub vpip: Option<f64>,
    /// Of the same hands, the percentage in which the player bet or raised on that street.
    pub pfr: Option<f64>,
    /// Bets and raises for each call, after the first street. `None` if the player never called
    /// there.
    pub aggression: Option<f64>,
    /// Cash hands that the player had tabled with cards to come.
    pub all_ins: u64,
    /// The chips won in those hands, minus the equity of the tabled cards.
    pub all_in_luck: f64,
}

impl Stats {
    /// Adds the hand in `record`, unless it is unfinished. Only public cards are used. Tournament
    /// chips do not count towards `net`, so also pass the table to [`Stats::add_tournament`].
    pub fn add_hand(&mut self, record: &HandRecord) {
        let hand = &record.hand;
        if !hand.is_over() {
            return;
        }
        self.hands += 1;
        let deck = hand.get_game().deck_size();
        self.decks.entry(deck).or_default().add_hand(hand);
        let is_cash = record.table.settings.tournament.is_none();
        let luck = if is_cash {
            luck::compute_luck(hand, crate::hand_id(record.table.id(), record.number))
        } else {
            None
        };
        for (index, player) in record.players.iter().enumerate() {
            let mut totals = Totals::from_hand(hand, index);
            if is_cash {
                totals.cash_hands = 1;
                totals.net =
                    i128::from(hand.get_stack(index)) - i128::from(hand.setup().stacks[index]);
                totals.net_big_blinds = totals.net as f64 / record.stakes.big_blind as f64;
            }
            if let Some(luck) = luck.as_ref().filter(|_| hand.is_live(index)) {
                totals.all_ins = 1;
                totals.luck = luck[index];
            }
            Self::merge_player(
                &mut self.players,
                player.id,
                PlayerEntry {
                    last_seen: record.time,
                    name: player.name.clone(),
                    kind: player.kind,
                    totals,
                },
            );
        }
    }

    /// Counts the entry fees and prizes of `table`, if it is a sit-and-go that has started. Of
    /// several states of one table, only the latest counts.
    pub fn add_tournament(&mut self, table: &Table) {
        if let Some(result) = TournamentResult::from_table(table) {
            self.insert_tournament(table.id(), result);
        }
    }

    fn insert_tournament(&mut self, table: Hash, result: TournamentResult) {
        if self.tournaments.get(&table).is_none_or(|earlier| earlier.position < result.position) {
            self.tournaments.insert(table, result);
        }
    }

    /// Adds the totals of `other`, which must cover different hands.
    pub fn merge(&mut self, other: Stats) {
        self.hands += other.hands;
        other
            .players
            .into_iter()
            .for_each(|(id, entry)| Self::merge_player(&mut self.players, id, entry));
        other
            .tournaments
            .into_iter()
            .for_each(|(table, result)| self.insert_tournament(table, result));
        other
            .decks
            .into_iter()
            .for_each(|(size, cards)| self.decks.entry(size).or_default().merge(&cards));
    }

    fn merge_player(players: &mut BTreeMap<Id, PlayerEntry>, id: Id, mut new: PlayerEntry) {
        if let Some(old) = players.remove(&id) {
            let totals = old.totals.add_totals(new.totals);
            new = PlayerEntry { totals, ..if old.last_seen > new.last_seen { old } else { new } };
        }
        players.insert(id, new);
    }

    /// Computes the statistics of the hands added so far.
    pub fn build_report(&self) -> Report {
        let ratio = |part: u64, whole: u64| (whole > 0).then(|| part as f64 / whole as f64);
        let player =
            |(&id, PlayerEntry { name, kind, totals, .. }): (&Id, &PlayerEntry)| PlayerStats {
                id,
                name: name.clone(),
                kind: *kind,
                hands: totals.hands,
                net: totals.net + totals.tournament_net,
                tournaments: totals.tournaments,
                tournament_net: totals.tournament_net,
                bb_per_100: (totals.cash_hands > 0)
                    .then(|| 100.0 * totals.net_big_blinds / totals.cash_hands as f64),
                vpip: ratio(100 * totals.entered, totals.decided),
                pfr: ratio(100 * totals.raised, totals.decided),
                aggression: ratio(totals.later_raises, totals.later_calls),
                all_ins: totals.all_ins,
                all_in_luck: totals.luck,
            };
        let mut known_players = self.players.clone();
        for (id, entrant) in self.tournaments.values().flat_map(|result| &result.entrants) {
            Self::merge_player(&mut known_players, *id, entrant.clone());
        }
        let mut players: Vec<PlayerStats> = known_players.iter().map(player).collect();
        players.sort_by_key(|player| -player.net);
        let open_cards = self
            .decks
            .iter()
            .rev()
            .filter_map(|(&size, cards)| cards.test_uniformity(size))
            .collect();
        Report { hands: self.hands, players, open_cards }
    }
}

impl Totals {
    fn from_hand(hand: &Hand, player: usize) -> Totals {
        let mut totals = Totals { hands: 1, ..Totals::default() };
        for step in hand.steps().iter().filter(|step| step.player == Some(player)) {
            match (step.street, step.kind) {
                (0, Move::Fold | Move::Check | Move::BringIn) => totals.decided = 1,
                (0, Move::Call | Move::Bet | Move::Complete | Move::Raise) => {
                    totals.decided = 1;
                    totals.entered = 1;
                    totals.raised |= u64::from(step.kind != Move::Call);
                }
                (_, Move::Call) => totals.later_calls += 1,
                (_, Move::Bet | Move::Raise) => totals.later_raises += 1,
                _ => {}
            }
        }
        totals
    }

    fn add_totals(self, other: Totals) -> Totals {
        Totals {
            hands: self.hands + other.hands,
            cash_hands: self.cash_hands + other.cash_hands,
            tournaments: self.tournaments + other.tournaments,
            tournament_net: self.tournament_net + other.tournament_net,
            net: self.net + other.net,
            net_big_blinds: self.net_big_blinds + other.net_big_blinds,
            decided: self.decided + other.decided,
            entered: self.entered + other.entered,
            raised: self.raised + other.raised,
            later_raises: self.later_raises + other.later_raises,
            later_calls: self.later_calls + other.later_calls,
            all_ins: self.all_ins + other.all_ins,
            luck: self.luck + other.luck,
        }
    }
}

/// Returns the cards of the deck that are not public in `hand`.
fn list_unseen_cards(hand: &Hand) -> Vec<cutcard_rules::Card> {
    let holes = (0..hand.player_count())
        .flat_map(|player| hand.get_hole_cards(player))
        .filter(|hole| hole.is_public());
    let boards = hand.board().iter().chain(hand.second_board().unwrap_or_default()).copied();
    let seen = boards
        .chain(holes.filter_map(|hole| hole.card))
        .fold(0u64, |set, card| set | 1 << card.index());
    hand.get_game().iter_deck().filter(|card| seen >> card.index() & 1 == 0).collect()
}
