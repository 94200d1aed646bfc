//! The inputs of an audit, and their typed form.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::DeserializeOwned;

use super::{Check, Findings};
use crate::pangea::key::SEATS;
use crate::pangea::payload::*;
use crate::pangea::{GameId, GameState, Id, Key, Records};

/// The on-chain records of one game. Fetch the table's records first, and then the identities and
/// transactions that they reference.
#[derive(Clone, Debug)]
pub struct Evidence {
    /// The id of the game to audit.
    pub game: GameId,
    /// The table's records.
    pub table: Records,
    /// The records of each existing identity in [`Self::list_names`].
    pub others: BTreeMap<String, Records>,
    /// The table chips that each transaction in [`Self::list_pay_in_txids`] paid to the cashier, if
    /// it was found.
    pub pay_ins: BTreeMap<String, i64>,
}

impl Evidence {
    /// The names of the players and the cashier.
    pub fn list_names(&self) -> Vec<String> {
        self.iter_seatings()
            .map(|seating| seating.name)
            .chain(self.get_table_info().map(|info| info.cashier_id))
            .collect()
    }

    /// The transactions by which the players say that they paid in.
    pub fn list_pay_in_txids(&self) -> Vec<String> {
        self.iter_seatings().map(|seating| seating.payin_tx).collect()
    }

    /// The cashier's records.
    pub fn get_cashier_records(&self) -> Option<&Records> {
        self.others.get(&self.get_table_info()?.cashier_id)
    }

    /// The height at which the table announced the game. The game id is random, so no record of the
    /// game is older.
    pub fn get_start_block(&self) -> u64 {
        let game = self.game.to_string();
        self.table
            .iter_versions(Key::GameIds, None)
            .find(|record| record.value == *game)
            .map_or(0, |record| record.height)
    }

    pub(super) fn get_table_info(&self) -> Option<TableInfo> {
        self.decode_latest(&self.table, Key::TableInfo, &mut Findings::default())
    }

    pub(super) fn get_game_state(&self, findings: &mut Findings) -> GameState {
        self.decode_latest(&self.table, Key::GameInfo, findings)
            .map_or(GameState::Zeroized, |info: GameInfo| info.game_state)
    }

    fn iter_seatings(&self) -> impl Iterator<Item = Seating> {
        let players: Option<PlayerInfo> =
            self.decode_latest(&self.table, Key::PlayerInfo, &mut Findings::default());
        players.into_iter().flat_map(|players| players.player_info).take(SEATS)
    }

    /// Each readable version of one of the game's keys, with its height.
    fn decode_versions<T: DeserializeOwned>(
        &self,
        writer: &Records,
        key: Key,
        findings: &mut Findings,
    ) -> Vec<(u64, T)> {
        let mut versions = Vec::new();
        for record in writer.iter_versions(key, Some(self.game)) {
            match T::deserialize(&record.value) {
                Ok(value) => versions.push((record.height, value)),
                Err(error) => {
                    let name = &writer.name;
                    let height = record.height;
                    findings.add_unchecked(
                        Check::Records,
                        format!("{name}'s {key} at height {height} cannot be read: {error}"),
                    );
                }
            }
        }
        versions
    }

    fn decode_latest<T: DeserializeOwned>(
        &self,
        writer: &Records,
        key: Key,
        findings: &mut Findings,
    ) -> Option<T> {
        self.decode_versions(writer, key, findings).pop().map(|(_, value)| value)
    }
}

/// A game's records, typed.
pub(super) struct Game {
    pub players: Vec<Player>,
    /// One prompt for each turn, with its height.
    pub prompts: Vec<(u64, BettingState)>,
    pub board: [Option<i32>; 5],
    pub settlement: Option<SettlementInfo>,
    /// The height at which the dealer said that the betting was over.
    pub ended: Option<u64>,
    pub result: Option<SettlementResult>,
}

pub(super) struct Player {
    pub seating: Seating,
    pub stake: i64,
    /// `None` if the identity was not found, and then it has no records.
    pub address: Option<Id>,
    /// The last response to each turn, keyed by round and start time, with its height.
    pub responses: BTreeMap<(u8, i64), (u64, BettingAction)>,
    pub decoded: Vec<DecodedCard>,
    pub hole: Option<[i32; 2]>,
}

impl Game {
    pub fn from_evidence(evidence: &Evidence, findings: &mut Findings) -> Option<Self> {
        let table = &evidence.table;
        let PlayerInfo { player_info, payin_amounts, .. } =
            evidence.decode_latest(table, Key::PlayerInfo, findings)?;
        let in_order = player_info.iter().enumerate().all(|(seat, seating)| seating.seat == seat);
        if !(2..=SEATS).contains(&player_info.len())
            || payin_amounts.len() != player_info.len()
            || !in_order
        {
            return None;
        }
        let players = player_info.into_iter().zip(payin_amounts);
        let players = players
            .map(|(seating, stake)| Player::from_evidence(evidence, seating, stake, findings))
            .collect();

        let mut prompts: Vec<(u64, BettingState)> =
            evidence.decode_versions(table, Key::BettingState, findings);
        prompts.dedup_by_key(|(_, prompt)| {
            (prompt.round, prompt.turn_start_time, prompt.current_turn)
        });
        let board: Option<BoardCards> = evidence.decode_latest(table, Key::BoardCards, findings);
        let states: Vec<(u64, GameInfo)> =
            evidence.decode_versions(table, Key::GameInfo, &mut Findings::default());
        let showdown = states.iter().find(|(_, info)| info.game_state == GameState::Showdown);
        let mut orders = evidence.decode_versions(table, Key::SettlementInfo, findings);
        Some(Self {
            players,
            prompts,
            board: board.map_or([None; 5], |board| board.to_array()),
            ended: showdown
                .map(|(height, _)| *height)
                .or(orders.first().map(|(height, _)| *height)),
            settlement: orders.pop().map(|(_, order)| order),
            result: evidence.get_cashier_records().and_then(|cashier| {
                evidence.decode_latest(cashier, Key::SettlementResult, findings)
            }),
        })
    }
}

impl Player {
    fn from_evidence(
        evidence: &Evidence,
        seating: Seating,
        stake: i64,
        findings: &mut Findings,
    ) -> Self {
        let found = evidence.others.get(&seating.name);
        let mut player = Self {
            seating,
            stake,
            address: None,
            responses: BTreeMap::new(),
            decoded: vec![],
            hole: None,
        };
        let Some(records) = found else {
            findings
                .add_unchecked(Check::Records, format!("the identity of {player} was not found"));
            return player;
        };
        player.address = records.address;
        for (height, response) in
            evidence.decode_versions::<BettingAction>(records, Key::BettingAction, findings)
        {
            player.responses.insert((response.round, response.turn_start_time), (height, response));
        }
        let decoded: Option<DecodedCards> =
            evidence.decode_latest(records, Key::DecodedCard, findings);
        player.decoded = decoded.map(|cards| cards.decoded_cards).unwrap_or_default();
        player.hole = evidence
            .decode_latest(records, Key::HoleCards, findings)
            .map(|shown: HoleCards| shown.hole_cards);
        player
    }
}

impl fmt::Display for Player {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (seat {})", self.seating.name, self.seating.seat)
    }
}
