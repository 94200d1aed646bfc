//! A match at a [`LocalTable`], with full cryptography and a ledger.

use std::io::Write;
use std::sync::atomic::Ordering;

use cutcard_protocol::{Event, Hash, Identity, Kind, Millis, Name, Output, SeatRequest, Turn};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use super::standings::SeatNets;
use super::{Arena, ArenaError, BOT_STREAM, CARD_STREAM, Standings};
use crate::bot::retry_decision;
use crate::{Bot, LocalOutput, LocalTable, Regular, Sight, Spot};

impl Arena {
    /// Plays the match in the settings' deal mode, with the virtual clock starting at `start_time`,
    /// and writes `ledger`. Stacks carry over, and a bot without chips rebuys. `on_progress` is
    /// called after each hand.
    pub fn play_at_table(
        &self,
        start_time: Millis,
        mut ledger: Option<&mut dyn Write>,
        mut on_progress: impl FnMut(&Standings),
    ) -> Result<Standings, ArenaError> {
        let lineup = self.build_lineup()?;
        let mut write =
            |bytes: &[u8]| ledger.as_mut().map_or(Ok(()), |output| output.write_all(bytes));
        // A name has the same identity in every match, so that `cutcard stats` can aggregate
        // ledgers.
        let derive_identity = |name: &Name| {
            Identity::generate_random(&mut StdRng::from_seed(
                Hash::with_domain("cutcard/arena-bot", name).0,
            ))
        };
        let players = lineup.iter().map(|bot| derive_identity(&bot.name)).collect();
        let mut rng = self.derive_rng(CARD_STREAM, 0);
        let mut table = LocalTable::with_identities(
            self.settings.clone(),
            Identity::generate_random(&mut rng),
            players,
            start_time,
            rng,
        )?;
        let mut seeds = self.derive_rng(BOT_STREAM, 0);
        let mut bots: Vec<_> = lineup.iter().map(|bot| (bot.factory)()).collect();
        bots.iter_mut().for_each(|bot| bot.reseed(seeds.random()));
        let create_policy = |(name, seat)| {
            Regular::with_seat_request(
                SeatRequest { name, kind: Kind::Bot, seat: Some(seat), buy_in: None },
                None,
            )
        };
        let mut policies: Vec<_> =
            lineup.iter().map(|bot| bot.name.clone()).zip(0..).map(create_policy).collect();
        let mut standings = self.create_standings(&lineup, 1);
        let mut nets = SeatNets::default();
        let mut reported_count = 0;

        write(&table.encode_ledger_start())?;
        while standings.count_hands() < self.hand_count {
            let (seat, output) = match table.poll_output()?.ok_or(ArenaError::Idle)? {
                LocalOutput::Output(seat, output) => (seat, output),
                LocalOutput::Page(page) => {
                    write(&page)?;
                    continue;
                }
            };
            policies[seat].handle_output(table.seat_mut(seat), &output);
            match output {
                Output::Decide(turn) => play_turn(&mut table, seat, &mut *bots[seat], &turn)?,
                Output::Event(Event::HandEnded(record)) => {
                    let player = record
                        .find_player_index(table.seat_mut(seat).id())
                        .ok_or(ArenaError::MissedHand { seat })?;
                    Sight::with_record(&record, player, |sight| bots[seat].hand_ended(sight));
                    nets[seat] = record.hand.get_stack(player) as i64
                        - record.hand.setup().stacks[player] as i64;
                    // The sample is complete when every seat has reported the end of the hand.
                    reported_count = (reported_count + 1) % bots.len();
                    if reported_count == 0 {
                        standings.add_sample(&nets);
                        on_progress(&standings);
                        if self.stop.load(Ordering::Relaxed) {
                            break;
                        }
                    }
                }
                Output::Misbehavior(evidence) => return Err(evidence.violation.into()),
                Output::Reconnect(reason) | Output::Dismissed(reason) => {
                    return Err(ArenaError::SeatDisconnected { seat, reason });
                }
                _ => {}
            }
        }
        write(&table.encode_ledger_end())?;
        Ok(standings)
    }
}

fn play_turn(
    table: &mut LocalTable<StdRng>,
    seat: usize,
    bot: &mut dyn Bot,
    turn: &Turn,
) -> Result<(), ArenaError> {
    retry_decision(&turn.prompt, |refused, default_decision| {
        table
            .apply_decision(
                seat,
                turn,
                &default_decision
                    .cloned()
                    .unwrap_or_else(|| Spot::request_decision(turn, refused, bot)),
            )
            .map_err(|violation| violation.format_message())
    })
    .map_err(|reason| ArenaError::DefaultDecisionRefused { reason })
}
