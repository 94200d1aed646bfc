//! Writes the records of a game as `bet` would, with no regard for the rules.

use cutcard_chains::pangea::GameId;
use cutcard_rules::Card;
use serde_json::{Value, json};

use super::daemon::{Chain, derive_id};

pub const GAME: GameId = GameId([0x5a; 32]);
pub const TABLE: &str = "t1.poker@";
pub const CASHIER: &str = "cashier.poker@";

pub fn format_player_name(seat: usize) -> String {
    format!("p_{seat}.poker@")
}

pub fn format_txid(seat: usize) -> String {
    format!("{seat:064x}")
}

pub fn parse_cards(text: &str) -> Vec<u8> {
    text.split(' ').map(|card| card.parse::<Card>().unwrap().index()).collect()
}

/// Writes one of the game's keys.
pub fn write_record(chain: &mut Chain, writer: &str, key: &str, value: Value) {
    let key = derive_id(&format!("chips.vrsc::poker.{key}.{GAME}")).to_string();
    chain.update_identity(writer, json!({ key: [hex::encode(value.to_string())] }));
}

#[derive(Clone)]
pub struct Game {
    pub stakes: Vec<i64>,
    /// Rounds between slashes, turns between commas: seat, action, and the chips added. `silent`
    /// writes no answer, and `timeout` lets the clock run out too.
    pub turns: &'static str,
    pub board: &'static str,
    pub holes: Vec<&'static str>,
    pub winners: Vec<usize>,
    /// None for a game that is still being played.
    pub payouts: Vec<i64>,
}

impl Game {
    pub fn build_chain(&self) -> Chain {
        let mut chain = Chain::default();
        self.write_setup(&mut chain);
        let pot = self.write_betting(&mut chain);
        if !self.payouts.is_empty() {
            self.write_settlement(&mut chain, pot);
        }
        chain
    }

    fn write_setup(&self, chain: &mut Chain) {
        for writer in [TABLE, CASHIER] {
            chain.update_identity(
                writer,
                json!({ derive_id("chips.vrsc::poker.t_game_ids").to_string(): [GAME] }),
            );
        }
        let info = json!({
            "max_players": self.stakes.len(), "big_blind": 0.02, "min_stake": 0.2, "max_stake": 1,
            "table_id": TABLE, "dealer_id": "d1.poker@", "cashier_id": CASHIER, "start_block": 1,
        });
        let mut seatings = Vec::new();
        for (seat, &stake) in self.stakes.iter().enumerate() {
            let output = |coins, to| {
                json!({
                    "value": coins, "scriptPubKey": { "addresses": [derive_id(to)] },
                })
            };
            let outputs = [output(stake as f64 / 100.0, CASHIER), output(9.0, "change@")];
            chain.transactions.insert(format_txid(seat), json!({ "vout": outputs }));
            seatings.push(format!("{}_{}_{seat}", format_player_name(seat), format_txid(seat)));
            let seats = json!({
                "num_players": seat + 1, "player_info": seatings,
                "payin_amounts": self.stakes[..=seat],
            });
            write_record(chain, TABLE, "t_table_info", info.clone());
            write_record(chain, TABLE, "t_player_info", seats);
            write_record(
                chain,
                &format_player_name(seat),
                "t_game_info",
                json!({ "game_state": 4 }),
            );
        }
        write_record(chain, TABLE, "t_game_info", json!({ "game_state": 9 }));
    }

    fn write_betting(&self, chain: &mut Chain) -> i64 {
        let mut funds = self.stakes.clone();
        let mut pot = 0;
        for (round, turns) in self.turns.split(" / ").enumerate() {
            self.write_board(chain, round);
            let mut bets = vec![0; funds.len()];
            let mut last = json!({});
            for (turn, text) in turns.split(", ").filter(|text| !text.is_empty()).enumerate() {
                let tokens: Vec<&str> = text.split(' ').collect();
                let seat: usize = tokens[0].parse().unwrap();
                let action = tokens[1];
                let blind = ["small_blind", "big_blind"].get(turn).filter(|_| round == 0);
                let owed = if blind.is_some() {
                    turn as i64 + 1
                } else {
                    bets.iter().max().unwrap() - bets[seat]
                };
                let amount =
                    tokens.get(2).map_or(if action == "call" { owed } else { 0 }, |chips| {
                        chips.parse().unwrap()
                    });
                let time = 1_700_000_000 + chain.height;
                let mut prompt = json!({
                    "current_turn": seat, "round": round, "pot": pot,
                    "action": blind.unwrap_or(&"round_betting"),
                    "last_turn": 0, "turn_start_time": time, "turn_start_block": chain.height,
                    "timeout_secs": 120,
                    "timeout_blocks": 12, "min_amount": owed, "bet_amounts": bets,
                    "player_funds": funds,
                    "possibilities": ["call", "raise", "fold", "allin"],
                });
                prompt.as_object_mut().unwrap().append(last.as_object_mut().unwrap());
                write_record(chain, TABLE, "t_betting_state", prompt);
                let response = json!({
                    "action": action, "amount": amount, "round": round, "turn_start_time": time,
                });
                match action {
                    "silent" => {}
                    "timeout" => chain.height += 12,
                    _ => {
                        write_record(chain, &format_player_name(seat), "p_betting_action", response)
                    }
                }
                let added = amount.min(funds[seat]);
                funds[seat] -= added;
                bets[seat] += added;
                pot += added;
                let taken = if matches!(action, "silent" | "timeout") { "fold" } else { action };
                last = json!({
                    "last_action_str": taken, "last_action_amount": added,
                    "last_action_player": seat,
                });
            }
        }
        pot
    }

    fn write_board(&self, chain: &mut Chain, round: usize) {
        let board = &parse_cards(self.board)[..[0, 3, 4, 5][round]];
        let opened = board.iter().zip(2..).map(
            |(card, kind)| json!({ "card_id": kind + 20, "card_type": kind, "card_value": card }),
        );
        let decoded: Vec<_> =
            [json!({ "card_id": 0, "card_type": 1 })].into_iter().chain(opened).collect();
        for seat in 0..self.stakes.len() {
            write_record(
                chain,
                &format_player_name(seat),
                "p_decoded_card",
                json!({ "game_id": GAME, "decoded_cards": decoded }),
            );
        }
        let get_card = |index| board.get(index).map_or(-1, |&card: &u8| i32::from(card));
        write_record(
            chain,
            TABLE,
            "t_board_cards",
            json!({
                "flop": [get_card(0), get_card(1), get_card(2)], "turn": get_card(3),
                "river": get_card(4),
            }),
        );
    }

    fn write_settlement(&self, chain: &mut Chain, pot: i64) {
        write_record(chain, TABLE, "t_game_info", json!({ "game_state": 10 }));
        for (seat, hole) in self.holes.iter().enumerate() {
            write_record(
                chain,
                &format_player_name(seat),
                "p_holecards_reveal",
                json!({ "game_id": GAME, "hole_cards": parse_cards(hole) }),
            );
        }
        let mut order = json!({
            "game_id": GAME, "status": "pending", "pot": pot, "winners": self.winners,
            "settle_amounts": self.payouts,
            "player_ids": (0..self.stakes.len()).map(format_player_name).collect::<Vec<_>>(),
            "cashier_id": CASHIER,
        });
        write_record(chain, TABLE, "t_settlement_info", order.clone());
        let payments: Vec<_> =
            self.payouts.iter().map(|&chips| if chips > 0 { "opid-1" } else { "" }).collect();
        write_record(
            chain,
            CASHIER,
            "c_settlement_result",
            json!({ "status": "completed", "payout_txs": payments }),
        );
        order["status"] = json!("completed");
        order["payout_txs"] = json!(payments);
        write_record(chain, TABLE, "t_settlement_info", order);
        write_record(chain, TABLE, "t_game_info", json!({ "game_state": 12 }));
    }
}

/// Seat 1's aces win 24 chips.
pub fn build_heads_up_game() -> Game {
    Game {
        stakes: vec![50, 50],
        turns: "0 bet 1, 1 bet 2, 0 call / 0 check, 1 bet 4, 0 raise 10, 1 call / 0 check, 1 \
        check / 0 check, 1 check",
        board: "2c 7d 9h Js 3d",
        holes: vec!["Kc Kd", "Ac Ad"],
        winners: vec![1],
        payouts: vec![38, 62],
    }
}
