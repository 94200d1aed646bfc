//! The accuracy of the arena's win rates and confidence intervals.

use std::num::NonZeroUsize;

use cutcard_client::arena::{Arena, Contestant, Plain, Score};
use cutcard_client::{Caller, Random, Tight};
use cutcard_protocol::Form;
use cutcard_rules::{Game, Limit};

#[allow(dead_code, reason = "only `measure` is tested here")]
#[path = "../../../../examples/bot.rs"]
mod rust_example;

fn create_call_bot() -> Contestant {
    Contestant::new("call".parse().unwrap(), || Caller)
}

fn create_random_bot() -> Contestant {
    Contestant::new("random".parse().unwrap(), || Random::new(0))
}

/// Plays a heads-up match, and returns the first bot's score.
fn measure_score(
    game: Game,
    bots: [Contestant; 2],
    hand_count: u64,
    seed: u64,
    duplicate: bool,
) -> Score {
    let settings = Form { games: vec![game], seats: Some(2), ..Form::default() }.terms().unwrap();
    let options = Plain { duplicate, threads: NonZeroUsize::new(1) };
    Arena::new(settings, bots.into(), hand_count, seed)
        .plain(options, None, |_| {})
        .unwrap()
        .scores()
        .remove(0)
}

#[test]
fn confidence_interval_covers_true_mean() {
    for duplicate in [false, true] {
        // The same bot in both seats wins nothing on average.
        let covers_zero = |&seed: &u64| {
            let score = measure_score(
                Game::HOLDEM,
                [create_random_bot(), create_random_bot()],
                200,
                seed,
                duplicate,
            );
            score.bb_per_100.abs() <= score.ci95.unwrap()
        };
        let covered_count = (0..500).filter(covers_zero).count();
        eprintln!("duplicate {duplicate}: {covered_count} of 500");
        assert!((462..=488).contains(&covered_count), "{covered_count} of 500");
    }
}

#[test]
fn tight_beats_call_and_random() {
    for game in Game::ALL {
        for opponent in [create_call_bot(), create_random_bot()] {
            let tight = Contestant::new("tight".parse().unwrap(), || Tight);
            let score = measure_score(
                game,
                [tight, opponent],
                if game.get_limit() == Limit::Fixed { 200 } else { 500 },
                1,
                true,
            );
            assert!(score.bb_per_100 > score.ci95.unwrap(), "{game}: {score:?}");
        }
    }
}

#[test]
fn rust_example_beats_call() {
    let score = rust_example::measure().unwrap();
    assert!(score.bb_per_100 > score.ci95.unwrap());
}
