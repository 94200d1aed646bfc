//! A referee table's hold'em hands as fast.poker would report them.

use cutcard_deck::referee::{self, Variant};
use cutcard_protocol::HandRecord;
use cutcard_rules::{Action as Played, Card, Chips, Move, Step};

use super::{
    Action, Address, DeckTree, Event, GENESIS, Hash, NONE, Opening, Report, Settle, card, code,
    kind,
};

/// The `street` of what comes before the deal, and of what comes after the play.
const START: u8 = 5;
const COMPLETE: u8 = 7;

/// Reports a table's hands, in order, as one rolling chain.
pub struct Reporter {
    head: Hash,
}

impl Default for Reporter {
    fn default() -> Self {
        Self { head: GENESIS }
    }
}

impl Reporter {
    /// A hand's report, and the proofs of the cards that the whole table saw. `None` unless it is a
    /// finished hand of hold'em from a referee's deck.
    pub fn build_report(&mut self, record: &HandRecord) -> Option<(Report, Vec<Opening>)> {
        let deal = record
            .referee
            .as_deref()
            .filter(|deal| deal.variant == Variant::Holdem && !deal.salts.is_empty())?;
        let hand = &record.hand;
        let outcome = record.hand.outcome()?;
        let seed = deal.round.derive_seed(&deal.salts);
        let deck =
            referee::shuffle_deck(&seed).map(|index| Card::new(index).map_or(NONE, card::encode));
        let salt = cutcard_protocol::Hash::with_domain("cutcard/hrv1-salt", &seed).0;
        let tree = DeckTree::new(&salt, deck);

        let mut settle = Settle::new(record.number, &self.head, tree.get_root(), salt);
        settle.pot = outcome.pots.iter().map(|pot| pot.amount).sum();
        settle.fold_win = u8::from(!outcome.showdown);
        for award in outcome.pots.iter().flat_map(|pot| &pot.awards) {
            settle.winners |= 1 << record.players[award.player].seat;
        }
        settle
            .board
            .iter_mut()
            .zip(hand.board())
            .for_each(|(byte, &dealt)| *byte = card::encode(dealt));
        for (player, seated) in record.players.iter().enumerate() {
            for (byte, hole) in
                settle.shown[seated.seat].iter_mut().zip(hand.get_hole_cards(player))
            {
                *byte = hole.card.filter(|_| hole.is_public()).map_or(NONE, card::encode);
            }
        }
        self.head = settle.rolling_hash;

        let openings = settle
            .iter_face_up_cards()
            .filter_map(|(seat, card)| tree.build_opening(seat, card))
            .collect();
        let mut events = EventBuilder::build_events(record);
        events.push(Event::Settle(settle));
        Some((
            Report { table: Address(record.table.id().0), hand: record.number, events },
            openings,
        ))
    }
}

struct EventBuilder<'a> {
    record: &'a HandRecord,
    events: Vec<Event>,
    street: u8,
    pot: Chips,
}

impl<'a> EventBuilder<'a> {
    fn build_events(record: &'a HandRecord) -> Vec<Event> {
        let hand = &record.hand;
        let mut actions = Self { record, events: Vec::new(), street: START, pot: 0 };
        (0..hand.player_count())
            .for_each(|player| actions.add_event(kind::ROSTER, Some(player), 1, 0));
        actions.add_event(kind::START, None, 0, hand.player_count() as u64);
        actions.street = 0;
        // The format knows only two blinds, so all that a seat pays before the deal counts as one
        // of them.
        for player in 0..hand.player_count() {
            let posted = hand.get_posted(player);
            let paid = posted.ante + posted.blind + posted.post + posted.dead_blind;
            let big = hand
                .setup()
                .blinds
                .get(player)
                .is_some_and(|&blind| blind >= record.stakes.big_blind);
            if paid > 0 {
                actions.pot += paid;
                actions.add_event(kind::BLIND, Some(player), big.into(), paid);
            }
        }
        actions.add_event(kind::DEAL, None, 0, 0);
        hand.actions()
            .iter()
            .zip(hand.steps())
            .for_each(|(action, step)| actions.add_action(action, step));
        actions.street = COMPLETE;
        actions.add_event(kind::CRANK, None, 0, 0);
        actions.events
    }

    fn add_action(&mut self, action: &Played, step: &Step) {
        self.street = step.street;
        self.pot += step.added;
        let code = match (action, step.kind) {
            (Played::DealBoard { .. }, _) => return self.add_event(kind::BOARD, None, 0, 0),
            (Played::Forfeit { players }, _) => {
                // A seat that times out together with its last opponents may still share the pot.
                let pots = self.record.hand.outcome().into_iter().flat_map(|outcome| &outcome.pots);
                let winners: Vec<_> =
                    pots.flat_map(|pot| &pot.awards).map(|award| award.player).collect();
                let out = players.iter().filter(|player| !winners.contains(player));
                return out.for_each(|&player| {
                    self.add_event(kind::TIMEOUT, Some(player), code::FOLD, 0)
                });
            }
            (_, Move::Call | Move::Bet | Move::Raise) if step.all_in => code::ALL_IN,
            (_, Move::Fold) => code::FOLD,
            (_, Move::Check) => code::CHECK,
            (_, Move::Call) => code::CALL,
            (_, Move::Bet) => code::BET,
            (_, Move::Raise) => code::RAISE,
            _ => return,
        };
        self.add_event(kind::PLAY, step.player, code, step.added);
    }

    fn add_event(&mut self, kind: u8, player: Option<usize>, code: u8, amount: Chips) {
        let player = player.map(|player| &self.record.players[player]);
        self.events.push(Event::Action(Action {
            kind,
            street: self.street,
            actor: player.map_or(NONE, |player| player.seat as u8),
            code,
            hand: self.record.number,
            amount,
            pot: self.pot,
            wallet: player.map_or(Address::default(), |player| Address(player.id.0)),
            operator: Address(self.record.table.host.0),
            aux: 0,
        }));
    }
}
