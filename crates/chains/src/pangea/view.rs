//! A Cutcard table's state under Pangea's keys. One of Pangea's games is one hand, so a view is of
//! one page.
//!
//! A height is a number of entries into the page, a transaction is an entry's digest, and a coin is
//! 100 chips.

mod betting;
mod cards;

use std::collections::BTreeMap;

use cutcard_protocol::funding::Attestation;
use cutcard_protocol::ledger::Page;
use cutcard_protocol::{
    Body, Entry, Event, HandRecord, Hash, Id, Name, Request, Step, StepResponse, Table,
    VerifiedTableConfig, Violation,
};
use cutcard_rules::Chips;
use serde::Serialize;
use serde_json::{Value, json};

use super::payload::{
    GameHistory, GameInfo, JoinRequest, PlayerInfo, Seating, SettlementInfo, SettlementResult,
    StateInfo, TableInfo,
};
use super::{GameId, GameState, Key, Record};

/// The role of the identity that holds a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// The host.
    Dealer,
    /// The table, which the host writes for.
    Table,
    /// An outside cashier, or else the host's built-in one.
    Cashier,
    /// A seated player.
    Player,
}

/// What one identity would have written.
#[derive(Clone, Debug, Serialize)]
pub struct Author {
    /// Determines which keys the identity writes.
    pub role: Role,
    /// A player's name, or else the role's.
    pub name: String,
    /// Its public key, or the table's id.
    pub id: Hash,
    /// Every version of each key, oldest first.
    pub records: Vec<Record>,
}

/// One hand of a table as a Pangea game.
#[derive(Clone, Debug, Serialize)]
pub struct TableView {
    /// The hand's number.
    pub hand: u64,
    /// The running hash with which its page opens.
    pub game: GameId,
    /// The hand's last stage.
    pub state: GameState,
    /// A warning about the deal mode that must be shown with the view.
    pub warning: Option<&'static str>,
    /// The dealer, the table, the cashier and the players.
    pub identities: Vec<Author>,
}

/// The entry with which each player last asked for a seat, and its page.
#[derive(Clone, Debug, Default)]
pub struct Joins(BTreeMap<Id, (Hash, u64)>);

impl Joins {
    /// Records the seat requests in `page`. Pages must be added in order.
    pub fn add_page(&mut self, table: Hash, page: &Page) {
        for entry in &page.entries {
            if let Body::Request { request: Request::Sit(..), .. } = entry.body {
                self.0.insert(entry.author, (entry.compute_digest(table), page.initial_state.page));
            }
        }
    }

    /// Returns an empty string for a `player` who sat down before the ledger's first page.
    fn format_transaction_id(&self, player: Id) -> String {
        self.0.get(&player).map_or_else(String::new, |(digest, _)| digest.to_string())
    }
}

struct RecordBuilder<'a> {
    view: TableView,
    config: &'a VerifiedTableConfig,
    joins: &'a Joins,
    page: u64,
    height: u64,
}

fn chips_to_coins(chips: Chips) -> f64 {
    chips as f64 / 100.0
}

fn list_cashiers(config: &VerifiedTableConfig) -> Vec<Id> {
    config.get_cashiers().map_or(vec![config.host], |outside| {
        outside.members.iter().map(|member| member.id).collect()
    })
}

impl TableView {
    /// Replays `page`, and records each change. Outside cashiers settle the hand in `next`, the
    /// next page's entries.
    pub fn from_page(
        config: &VerifiedTableConfig,
        page: &Page,
        next: &[Entry],
        joins: &Joins,
    ) -> Result<Self, Violation> {
        let mut table = Table::open(config.clone(), page.initial_state.clone())?;
        let author =
            |role, name: &str, id| Author { role, name: name.into(), id, records: Vec::new() };
        let mut view = Self {
            hand: table.hand_number(),
            game: GameId(table.log_hash().0),
            state: GameState::Zeroized,
            warning: config.settings.deal.get_warning(),
            identities: vec![
                author(Role::Dealer, "dealer", Hash(config.host.0)),
                author(Role::Table, "table", config.id()),
            ],
        };
        view.identities.extend(
            list_cashiers(config)
                .into_iter()
                .map(|id| author(Role::Cashier, "cashier", Hash(id.0))),
        );
        let mut builder =
            RecordBuilder { view, config, joins, page: page.initial_state.page, height: 0 };
        builder.open_game(&table);
        let mut keys = BTreeMap::new();
        let mut dealt = None;
        for entry in &page.entries {
            let step = table.step_hash();
            let events = table.apply(entry)?;
            builder.height += 1;
            dealt = table.get_hand().cloned().or(dealt);
            builder.handle_deck_entry(entry, &table, &mut keys);
            builder.handle_events(entry, &events, &table);
            if let Some(hand) = table.get_hand().filter(|_| table.step_hash() != step) {
                builder.open_step(&table, hand);
            }
        }
        if let Some(hand) = dealt {
            for entry in next {
                builder.height += 1;
                if let Body::Attest { attestation: Attestation::Checkpoint { .. }, .. } = entry.body
                {
                    builder.write_settlement(entry.author, &hand, entry);
                }
            }
        } else {
            let state = table.state();
            builder.seat_players(
                state
                    .iter_occupants()
                    .filter_map(|(_, it)| Some((it.id, state.find_name(it.id)?, it.stack))),
            );
        }
        Ok(builder.view)
    }
}

impl RecordBuilder<'_> {
    fn write_record(&mut self, role: Role, key: Key, value: impl Serialize) {
        let author = self.view.identities.iter().position(|author| author.role == role);
        self.write_for_author(author, key, json!(value));
    }

    fn write_player(&mut self, id: Id, key: Key, value: impl Serialize) {
        self.write_for_identity(Role::Player, id, key, value);
    }

    /// Returns the first cashier's id, because Pangea's payloads have only one.
    fn format_cashier_id(&self) -> String {
        list_cashiers(self.config)[0].to_string()
    }

    fn write_for_identity(&mut self, role: Role, id: Id, key: Key, value: impl Serialize) {
        let author = self
            .view
            .identities
            .iter()
            .position(|author| (author.role, author.id.0) == (role, id.0));
        self.write_for_author(author, key, json!(value));
    }

    fn write_for_author(&mut self, author: Option<usize>, key: Key, value: Value) {
        let Some(Author { role, records, .. }) =
            author.map(|index| &mut self.view.identities[index])
        else {
            return;
        };
        let is_game_independent =
            matches!(key, Key::GameIds | Key::JoinRequest) || *role == Role::Dealer;
        let game = (!is_game_independent).then_some(self.view.game);
        if records
            .iter()
            .rfind(|record| record.key == Some(key))
            .is_none_or(|last| last.value != value)
        {
            records.push(Record {
                height: self.height,
                address: key.compute_id(game),
                key: Some(key),
                game,
                value,
            });
        }
    }

    fn enter_state(&mut self, game_state: GameState, game_state_info: Option<StateInfo>) {
        self.view.state = game_state;
        self.write_record(Role::Table, Key::GameInfo, GameInfo { game_state, game_state_info });
    }

    fn open_game(&mut self, table: &Table) {
        let settings = &self.config.settings;
        let info = TableInfo {
            max_players: settings.seats,
            big_blind: chips_to_coins(table.state().stakes.big_blind),
            min_stake: chips_to_coins(settings.min_buy_in),
            max_stake: chips_to_coins(settings.max_buy_in),
            table_id: self.config.id().to_string(),
            dealer_id: self.config.host.to_string(),
            cashier_id: self.format_cashier_id(),
            start_block: self.page,
        };
        self.write_record(Role::Dealer, Key::TableInfo, &info);
        self.write_record(Role::Table, Key::GameIds, self.view.game);
        self.write_record(Role::Table, Key::TableInfo, &info);
        list_cashiers(self.config).into_iter().for_each(|id| {
            self.write_for_identity(Role::Cashier, id, Key::GameIds, self.view.game)
        });
        self.enter_state(GameState::TableStarted, None);
    }

    /// In Pangea each hand has its own pay-ins, so a player's is the stack with which the hand
    /// begins.
    fn seat_players<'n>(&mut self, players: impl Iterator<Item = (Id, &'n Name, Chips)>) {
        let mut info =
            PlayerInfo { num_players: 0, player_info: Vec::new(), payin_amounts: Vec::new() };
        let table_id = self.config.id().to_string();
        let dealer_id = self.config.host.to_string();
        for (seat, (id, name, stack)) in players.enumerate() {
            let author = Author {
                role: Role::Player,
                name: name.to_string(),
                id: Hash(id.0),
                records: Vec::new(),
            };
            self.view.identities.push(author);
            let payin_tx = self.joins.format_transaction_id(id);
            let game_id = self.view.game;
            info.num_players += 1;
            info.player_info.push(Seating {
                name: name.to_string(),
                payin_tx: payin_tx.clone(),
                seat,
            });
            info.payin_amounts.push(stack as i64);
            let table_id = table_id.clone();
            let dealer_id = dealer_id.clone();
            let cashier_id = self.format_cashier_id();
            let request = JoinRequest { dealer_id, table_id, cashier_id, payin_tx };
            self.write_player(id, Key::JoinRequest, &request);
            let JoinRequest { dealer_id, table_id, cashier_id, payin_tx } = request;
            let join_block = self.joins.0.get(&id).map_or(0, |join| join.1);
            let amount = chips_to_coins(stack);
            let history = GameHistory {
                payin_tx,
                table_id,
                dealer_id,
                cashier_id,
                join_block,
                amount,
                game_id,
            };
            self.write_player(id, Key::GameHistory, history);
            self.write_player(id, Key::GameIds, game_id);
        }
        self.write_record(Role::Table, Key::PlayerInfo, info);
    }

    fn handle_events(&mut self, entry: &Entry, events: &[Event], table: &Table) {
        for event in events {
            match (event, table.get_hand()) {
                (Event::HandBegan(hand), _) => {
                    let stacks = hand.players.iter().zip(&hand.hand.setup().stacks);
                    self.seat_players(
                        stacks.map(|(player, &stack)| (player.id, &player.name, stack)),
                    );
                    self.enter_state(GameState::PlayersJoined, None);
                    self.post_blinds(hand);
                }
                (Event::Played { effect, .. }, Some(hand)) => {
                    self.handle_bet(hand, effect);
                    self.handle_cards(hand);
                }
                (Event::HandEnded(hand), _) => {
                    self.order_payouts(hand, None);
                    if self.config.get_cashiers().is_none() {
                        self.write_settlement(self.config.host, hand, entry);
                    }
                    self.order_payouts(hand, Some(self.list_payout_txids(hand, entry)));
                }
                _ => {}
            }
        }
        if let Body::Response { response: StepResponse::Receipt { .. }, .. } = entry.body {
            self.enter_state(GameState::ShuffledByDealer, None);
        }
    }

    fn open_step(&mut self, table: &Table, hand: &HandRecord) {
        match table.get_step() {
            _ if hand.hand.is_over() => self.order_payouts(hand, None),
            Step::Deal => {
                if self.view.state == GameState::PlayersJoined {
                    self.enter_state(GameState::ShuffledByPlayers, None);
                }
                self.enter_state(
                    GameState::RevealCard,
                    Some(cards::build_card_requests(&hand.hand)),
                );
            }
            Step::Bet => self.write_prompt(hand),
            Step::Tabling | Step::Showdown => self.enter_state(GameState::Showdown, None),
            _ => {}
        }
    }

    fn order_payouts(&mut self, hand: &HandRecord, payout_txs: Option<Vec<String>>) {
        let Some(outcome) = hand.hand.outcome() else { return };
        let wins = |&player: &usize| {
            outcome.pots.iter().flat_map(|pot| &pot.awards).any(|it| it.player == player)
        };
        let (status, state) = match payout_txs {
            Some(_) => ("completed", GameState::SettlementComplete),
            None => ("pending", GameState::SettlementPending),
        };
        let order = SettlementInfo {
            game_id: self.view.game,
            status: status.into(),
            pot: outcome.pots.iter().map(|pot| pot.amount as i64).sum(),
            winners: (0..hand.players.len()).filter(wins).collect(),
            settle_amounts: outcome.stacks.iter().map(|&stack| stack as i64).collect(),
            player_ids: hand.players.iter().map(|player| player.name.to_string()).collect(),
            payin_txs: hand
                .players
                .iter()
                .map(|player| self.joins.format_transaction_id(player.id))
                .collect(),
            cashier_id: self.format_cashier_id(),
            payout_txs,
        };
        self.write_record(Role::Table, Key::SettlementInfo, order);
        self.enter_state(state, None);
    }

    /// A single `entry` settles every stack, so its digest stands for each payout.
    fn list_payout_txids(&self, hand: &HandRecord, entry: &Entry) -> Vec<String> {
        let digest = entry.compute_digest(self.config.id());
        let payout = |player| {
            if hand.hand.get_stack(player) > 0 { digest.to_string() } else { String::new() }
        };
        (0..hand.players.len()).map(payout).collect()
    }

    fn write_settlement(&mut self, cashier: Id, hand: &HandRecord, entry: &Entry) {
        let result = SettlementResult {
            status: "completed".into(),
            payout_txs: self.list_payout_txids(hand, entry),
        };
        self.write_for_identity(Role::Cashier, cashier, Key::SettlementResult, result);
        let done = GameInfo { game_state: GameState::SettledByCashier, game_state_info: None };
        self.write_for_identity(Role::Cashier, cashier, Key::GameInfo, done);
    }
}
