//! A match without cryptography. Threads play batches of decks independently, and the results are
//! accumulated in order.

use std::io::Write;
use std::num::NonZeroUsize;
use std::sync::atomic::Ordering;
use std::sync::mpsc::sync_channel;
use std::time::Duration;

use cutcard_histories::{History, phh};
use cutcard_protocol::Name;
use cutcard_rules::Setup;
use rand::RngExt;

use super::standings::SeatNets;
use super::unencrypted_hand::UnencryptedHand;
use super::{Arena, ArenaError, BOT_STREAM, CARD_STREAM, Contestant, Standings};
use crate::{Bot, HandMetadata};

/// Bots are reseeded before each batch, so this must not depend on the thread count.
const DECKS_PER_BATCH: u64 = 128;

/// The options of an unencrypted match.
#[derive(Clone, Copy, Debug, Default)]
pub struct Plain {
    /// Whether each deck is played once from every seat. The hands are then rounded up to whole
    /// decks.
    pub duplicate: bool,
    /// How many threads play, each with bots of its own. The default is one for each core.
    pub threads: Option<NonZeroUsize>,
}

/// The results of one batch: each deck's nets, and the hands in PHH.
#[derive(Default)]
struct BatchResult {
    nets: Vec<SeatNets>,
    history: String,
}

/// One thread's bots and scratch state.
struct Worker<'a> {
    arena: &'a Arena,
    bots: Vec<Box<dyn Bot>>,
    /// One entry for each button position.
    hand_metadata: Vec<HandMetadata>,
    hands_per_deck: u64,
    records_history: bool,
}

impl Arena {
    /// Plays the match without cryptography or a ledger. Every hand starts from full stacks.
    /// `history` receives the hands in PHH, with every card. `on_progress` is called after each
    /// batch.
    pub fn plain(
        &self,
        options: Plain,
        mut history: Option<&mut dyn Write>,
        mut on_progress: impl FnMut(&Standings),
    ) -> Result<Standings, ArenaError> {
        let lineup = self.build_lineup()?;
        let hands_per_deck = if options.duplicate { lineup.len() as u64 } else { 1 };
        let batch_count = self.hand_count.div_ceil(hands_per_deck).div_ceil(DECKS_PER_BATCH);
        let get_core_count = || std::thread::available_parallelism().ok();
        let thread_count = (options.threads.or_else(get_core_count).map_or(1, usize::from) as u64)
            .clamp(1, batch_count.clamp(1, 256));
        let mut standings = self.create_standings(&lineup, hands_per_deck);
        let records_history = history.is_some();
        let create_worker = || Worker::new(self, &lineup, hands_per_deck, records_history);

        std::thread::scope(|scope| {
            let spawn_worker = |first_index: u64| {
                let (sender, receiver) = sync_channel(16);
                scope.spawn(move || {
                    let mut worker = create_worker();
                    (first_index..batch_count)
                        .step_by(thread_count as usize)
                        .try_for_each(|index| sender.send(worker.play_batch(index)).ok())
                });
                receiver
            };
            let receivers: Vec<_> = (1..thread_count).map(spawn_worker).collect();
            let mut local_worker = create_worker();
            for index in 0..batch_count {
                let batch = match (index % thread_count) as usize {
                    0 => local_worker.play_batch(index)?,
                    // The channel closes only if its thread panicked, which the scope propagates.
                    thread_index => receivers[thread_index - 1]
                        .recv()
                        .unwrap_or_else(|_| Ok(BatchResult::default()))?,
                };
                history
                    .as_mut()
                    .map_or(Ok(()), |output| output.write_all(batch.history.as_bytes()))?;
                batch.nets.iter().for_each(|nets| standings.add_sample(nets));
                on_progress(&standings);
                // A short batch is the last one, or was ended by the stop flag.
                if (batch.nets.len() as u64) < DECKS_PER_BATCH {
                    break;
                }
            }
            Ok(standings)
        })
    }
}

impl<'a> Worker<'a> {
    fn new(
        arena: &'a Arena,
        lineup: &[Contestant],
        hands_per_deck: u64,
        records_history: bool,
    ) -> Self {
        let build_metadata = |first_index| {
            let names = lineup
                .iter()
                .cycle()
                .skip(first_index)
                .take(lineup.len())
                .map(|bot| bot.name.clone())
                .collect();
            HandMetadata { number: 0, names, deal: None }
        };
        let bots = lineup.iter().map(|bot| (bot.factory)()).collect();
        Self {
            arena,
            bots,
            hand_metadata: (0..lineup.len()).map(build_metadata).collect(),
            hands_per_deck,
            records_history,
        }
    }

    fn play_batch(&mut self, index: u64) -> Result<BatchResult, ArenaError> {
        let arena = self.arena;
        let mut batch = BatchResult::default();
        let mut seeds = arena.derive_rng(BOT_STREAM, index);
        self.bots.iter_mut().for_each(|bot| bot.reseed(seeds.random()));
        let decks = index * DECKS_PER_BATCH
            ..arena.hand_count.div_ceil(self.hands_per_deck).min((index + 1) * DECKS_PER_BATCH);
        for deck_index in decks.take_while(|_| !arena.stop.load(Ordering::Relaxed)) {
            let mut nets = SeatNets::default();
            for hand_index in
                deck_index * self.hands_per_deck..(deck_index + 1) * self.hands_per_deck
            {
                self.play_hand(deck_index, hand_index, &mut nets, &mut batch.history)?;
            }
            batch.nets.push(nets);
        }
        Ok(batch)
    }

    /// Plays hand `hand_index`, counted from 0. The button advances one seat each hand.
    fn play_hand(
        &mut self,
        deck_index: u64,
        hand_index: u64,
        nets: &mut SeatNets,
        history: &mut String,
    ) -> Result<(), ArenaError> {
        let settings = &self.arena.settings;
        let seat_count = self.bots.len();
        let first_index = (hand_index % seat_count as u64) as usize;
        let metadata = &mut self.hand_metadata[first_index];
        metadata.number = hand_index + 1;
        let setup = Setup::new(
            settings.get_game_after(deck_index),
            settings.stakes,
            vec![settings.stack; seat_count],
        );
        let mut hand = UnencryptedHand::new(
            setup,
            self.arena.derive_rng(CARD_STREAM, deck_index),
            self.records_history,
        )?;
        self.bots.rotate_left(first_index);
        let result = hand.play_to_end(
            &mut self.bots,
            metadata,
            Duration::from_millis(settings.timeouts.turn),
            settings.run_it_twice,
        );
        self.bots.rotate_right(first_index);
        result?;
        for player in 0..seat_count {
            nets[(first_index + player) % seat_count] +=
                hand.public_hand().get_stack(player) as i64 - settings.stack as i64;
        }
        if let Some(full_hand) = hand.full_hand() {
            *history += &phh::format_hand(History::from_hand(
                full_hand,
                metadata.names.iter().map(Name::as_str),
                metadata.number,
            ));
        }
        Ok(())
    }
}
