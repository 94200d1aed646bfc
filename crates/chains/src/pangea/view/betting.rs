//! The dealer's prompts and the players' responses.

use cutcard_protocol::HandRecord;
use cutcard_rules::{Chips, Move, Step};

use super::{RecordBuilder, Role};
use crate::pangea::payload::{BettingAction, BettingState};
use crate::pangea::{GameState, Key};

/// Returns Pangea's name for the betting action of `step`.
fn get_action_name(step: &Step) -> Option<&'static str> {
    Some(match step.kind {
        Move::Fold => "fold",
        Move::Check => "check",
        Move::Call | Move::BringIn | Move::Bet | Move::Complete | Move::Raise if step.all_in => {
            "allin"
        }
        Move::Call => "call",
        Move::BringIn | Move::Bet => "bet",
        Move::Complete | Move::Raise => "raise",
        _ => return None,
    })
}

/// The ledger has one timestamp for each hand, so every turn uses it.
fn get_start_seconds(record: &HandRecord) -> i64 {
    (record.time / 1000) as i64
}

impl RecordBuilder<'_> {
    fn write_response(
        &mut self,
        record: &HandRecord,
        player: usize,
        action: &str,
        amount: Chips,
        round: u8,
    ) {
        let response = BettingAction {
            action: action.into(),
            amount: amount as i64,
            round,
            turn_start_time: get_start_seconds(record),
        };
        self.write_player(record.players[player].id, Key::BettingAction, response);
    }

    pub(super) fn post_blinds(&mut self, record: &HandRecord) {
        for (player, &blind) in
            record.hand.setup().blinds.iter().enumerate().filter(|(_, blind)| **blind > 0)
        {
            let action = if blind < record.stakes.big_blind { "small_blind" } else { "big_blind" };
            self.write_response(record, player, action, record.hand.get_posted(player).blind, 0);
        }
    }

    pub(super) fn handle_bet(&mut self, record: &HandRecord, step: &Step) {
        if let (Some(player), Some(action)) = (step.player, get_action_name(step)) {
            self.write_response(record, player, action, step.added, step.street);
        }
    }

    pub(super) fn write_prompt(&mut self, record: &HandRecord) {
        let hand = &record.hand;
        let Some(choices) = hand.get_choices() else { return };
        let turn = choices.player;
        let to_call = choices.call.or(choices.bring_in).unwrap_or(0);
        let max_added = choices.raise.map_or(to_call, |raise| raise.max - hand.get_bet(turn));
        let offered = [
            ("bet", choices.bring_in.is_some()),
            ("check", choices.call == Some(0)),
            ("call", choices.call.is_some_and(|call| call > 0)),
            ("raise", choices.raise.is_some()),
            ("fold", choices.fold),
            ("allin", max_added == hand.get_stack(turn)),
        ];
        let last = hand
            .steps()
            .iter()
            .rev()
            .find_map(|step| Some((step.player? as i32, get_action_name(step)?, step.added)));
        let by_seat = |chips: &dyn Fn(usize) -> Chips| {
            (0..hand.player_count()).map(|player| chips(player) as i64).collect()
        };
        let state = BettingState {
            current_turn: turn,
            round: hand.street() as u8,
            pot: hand.pot() as i64,
            action: "round_betting".into(),
            last_turn: last.map_or(-1, |last| last.0),
            turn_start_time: get_start_seconds(record),
            turn_start_block: self.height,
            timeout_secs: self.config.settings.timeouts.turn / 1000,
            timeout_blocks: 0,
            min_amount: to_call as i64,
            bet_amounts: by_seat(&|player| hand.get_bet(player)),
            player_funds: by_seat(&|player| hand.get_stack(player)),
            possibilities: offered
                .iter()
                .filter(|offer| offer.1)
                .map(|offer| offer.0.into())
                .collect(),
            last_action_str: last.map(|last| last.1.into()),
            last_action_amount: last.map(|last| last.2 as i64),
            last_action_player: last.map(|last| last.0),
        };
        self.enter_state(GameState::RoundBetting, None);
        self.write_record(Role::Table, Key::BettingState, state);
    }
}
