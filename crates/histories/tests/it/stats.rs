//! Statistics on players and on the deal.

use cutcard_histories::stats::{DeckTest, PlayerStats, Stats};
use cutcard_protocol::HandRecord;
use cutcard_rules::{Card, Game, Setup, Stakes};
use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;

use crate::fixtures::{build_hand_record, generate_hand, generate_setup, play_script};

const THREE_PLAYERS: [(usize, &str); 3] = [(0, "Ann"), (1, "Bob"), (2, "Cy")];

fn build_holdem_record(players: usize, script: &str) -> HandRecord {
    build_hand_record(
        play_script(
            Setup::new(Game::HOLDEM, Stakes::from_blinds(5, 10), vec![440; players]),
            script,
        ),
        &THREE_PLAYERS[..players],
        1,
    )
}

fn collect_stats<'a>(records: impl IntoIterator<Item = &'a HandRecord>) -> Stats {
    let mut stats = Stats::default();
    records.into_iter().for_each(|record| stats.add_hand(record));
    stats
}

fn find_player_stats(stats: &Stats, name: &str) -> PlayerStats {
    stats.build_report().players.into_iter().find(|player| player.name.as_str() == name).unwrap()
}

#[test]
fn aggregates_stats_by_identity() {
    let deal = "p1 ????; p2 ????; p3 ????";
    let raised = "p3 raise 30; p1 fold; p2 call; board 2c7d9h; p2 raise 20; p3 raise 60; p2 call; \
        board Js; p2 raise 50; p3 fold";
    let mut stats = collect_stats(&[build_holdem_record(3, &format!("{deal}; {raised}"))]);
    stats.merge(collect_stats(&[
        build_holdem_record(3, &format!("{deal}; p3 fold; p1 fold")),
        build_holdem_record(3, &format!("{deal}; p3 raise 30")),
    ]));
    let report = stats.build_report();
    let line = |p: &PlayerStats| {
        (p.name.to_string(), p.hands, p.net, p.bb_per_100, p.vpip, p.pfr, p.aggression)
    };
    assert_eq!(report.hands, 2, "an unfinished hand does not count");
    assert_eq!(
        report.players.iter().map(line).collect::<Vec<_>>(),
        [
            // A walk gives Bob no decision, so it does not count towards his VPIP.
            ("Bob".into(), 2, 100, Some(500.0), Some(100.0), Some(0.0), Some(2.0)),
            ("Ann".into(), 2, -10, Some(-50.0), Some(0.0), Some(0.0), None),
            ("Cy".into(), 2, -90, Some(-450.0), Some(50.0), Some(50.0), None),
        ]
    );
}

#[test]
fn all_in_luck_is_winnings_minus_equity() {
    let shows = "p1 show AsAh; p2 show KsKh";
    let turn = "p1 ????; p2 ????; p2 call; p1 call; board 2c7d9h; p1 call; p2 call; board Jd; \
        p1 raise 430; p2 call";
    let stats = collect_stats(&[build_holdem_record(2, &format!("{turn}; {shows}; board Kd"))]);
    // Two kings in 44 cards were worth 40 of the 880.
    assert_eq!(
        (
            find_player_stats(&stats, "Bob").all_in_luck,
            find_player_stats(&stats, "Ann").all_in_luck
        ),
        (840.0, -840.0)
    );

    let early = format!(
        "p1 ????; p2 ????; p2 raise 440; p1 call; {shows}; board 2c7d9h; board Jd; board 3c"
    );
    let ann = find_player_stats(&collect_stats(&[build_holdem_record(2, &early)]), "Ann");
    // Aces have 82.6% against kings of the same suits.
    assert_eq!(ann.all_ins, 1);
    assert!((ann.all_in_luck - 0.174 * 880.0).abs() < 35.0, "{ann:?}");
}

#[test]
fn winnings_and_luck_sum_to_zero() {
    let seats: Vec<(usize, &str)> = "a b c d e f g h i".split(' ').enumerate().collect();
    let rng = &mut StdRng::seed_from_u64(1);
    let mut stats = Stats::default();
    for game in Game::ALL.into_iter().cycle().take(100) {
        let hand = generate_hand(generate_setup(game, rng), 0, rng);
        stats.add_hand(&build_hand_record(hand.clone(), &seats[..hand.player_count()], 1));
    }
    let players = stats.build_report().players;
    assert_eq!(players.iter().map(|player| player.net).sum::<i128>(), 0);
    assert!(players.iter().map(|player| player.all_in_luck).sum::<f64>().abs() < 1e-6);
    assert!(players.iter().map(|player| player.all_ins).sum::<u64>() > 10);
}

/// Tests the deal of hands whose play depends on the cards: they continue after the flop only if it
/// has a high card, and only an ace is shown.
fn run_deck_test(hands: usize, rng: &mut StdRng, reorder_deck: fn(&mut [Card])) -> DeckTest {
    let mut record = build_holdem_record(2, "p1 ????");
    let mut stats = Stats::default();
    for _ in 0..hands {
        let mut deck: Vec<Card> = Card::iter_all().collect();
        deck.shuffle(rng);
        reorder_deck(&mut deck);
        let [a, b, c, turn, hole, ..] = deck[..] else { unreachable!() };
        let more =
            if a.rank() > 8 { format!("p1 call; p2 call; board {turn};") } else { String::new() };
        let show = if hole.rank() == 12 { format!("; p1 show {hole}??") } else { String::new() };
        let script = format!(
            "p1 ????; p2 ????; p2 call; p1 call; board {a}{b}{c}; {more} p1 raise 10; p2 fold{show}"
        );
        record.hand = play_script(record.hand.setup().clone(), &script);
        stats.add_hand(&record);
    }
    stats.build_report().open_cards.remove(0)
}

#[test]
fn fair_deal_passes_at_expected_rate() {
    let rng = &mut StdRng::seed_from_u64(2);
    let tests: Vec<DeckTest> = (0..100).map(|_| run_deck_test(100, rng, |_| {})).collect();
    for part in [
        |test: &DeckTest| test.by_card,
        |test: &DeckTest| test.by_rank,
        |test: &DeckTest| test.by_suit,
    ] {
        let low = |limit: f64| tests.iter().filter(|test| part(test).unwrap().p < limit).count();
        assert!((35..=65).contains(&low(0.5)), "{} p-values are below 0.5", low(0.5));
        assert!(low(0.05) <= 12, "{} p-values are below 0.05", low(0.05));
    }
}

#[test]
fn flags_stacked_deck_given_enough_cards() {
    let rng = &mut StdRng::seed_from_u64(3);
    let high_flops = run_deck_test(400, rng, |deck| {
        deck[..6].sort_by_key(|card| std::cmp::Reverse(card.rank()))
    });
    assert!(high_flops.by_card.unwrap().p < 1e-6);
    assert!(high_flops.by_rank.unwrap().p < 1e-6);
    assert_eq!(run_deck_test(10, rng, |_| {}).by_card, None);
}
