//! Levels, places, prizes and payments.

use cutcard_rules::{
    LevelLength, MAX_CHIPS, Payment, SetupError, Stakes, Tournament, compute_payments,
};
use rand::{RngExt, SeedableRng, rngs::StdRng};

fn build_tournament(buy_in: u64) -> Tournament {
    Tournament::build_standard(buy_in, 1500, Stakes::from_blinds(10, 20), 9)
}

#[test]
fn levels_advance_by_hands_or_time() {
    let by_hands = build_tournament(10);
    assert_eq!(
        [9, 10, 20, u64::MAX]
            .map(|hands| by_hands.levels[by_hands.get_level_index(hands, 9999)].big_blind),
        [20, 40, 60, 3840]
    );
    let by_time = Tournament { level_length: LevelLength::Seconds(300), ..by_hands };
    assert_eq!([299, 300].map(|seconds| by_time.get_level_index(50, seconds)), [0, 1]);
}

#[test]
fn validates_tournament_settings() {
    for stack in [1, 1500, MAX_CHIPS / 9] {
        assert_eq!(
            Tournament::build_standard(0, stack, Stakes::from_blinds(1, 1), 9).check_settings(),
            Ok(())
        );
    }
    assert_eq!(
        Tournament { payouts: vec![1, 2], ..build_tournament(1) }.check_settings(),
        Err(SetupError::RisingPayouts)
    );
    assert!(matches!(
        Tournament { levels: vec![], ..build_tournament(1) }.check_settings(),
        Err(SetupError::Count { .. })
    ));
    assert!(matches!(build_tournament(MAX_CHIPS).check_settings(), Err(SetupError::TooLarge(_))));
}

#[test]
fn orders_eliminations_by_stack() {
    assert_eq!(Tournament::compute_places(&[300, 500, 300], 1), [3, 2, 3]);
    assert_eq!(build_tournament(100).compute_prizes(&[3, 2, 3, 1]), [40, 120, 40, 200]);
}

#[test]
fn prizes_sum_to_pool_in_place_order() {
    let mut rng = StdRng::seed_from_u64(2);
    for _ in 0..5000 {
        let tournament = build_tournament(rng.random_range(0..50));
        let stacks: Vec<u64> =
            (0..rng.random_range(2..=9)).map(|_| rng.random_range(1..6)).collect();
        let places = Tournament::compute_places(&stacks, 0);
        let prizes = tournament.compute_prizes(&places);
        assert_eq!(prizes.iter().sum::<u64>(), tournament.buy_in * places.len() as u64);
        for (a, b) in (0..places.len()).flat_map(|a| (0..places.len()).map(move |b| (a, b))) {
            assert!(
                places[a] > places[b] || prizes[a] + u64::from(places[a] == places[b]) >= prizes[b]
            );
        }
    }
}

#[test]
fn pairs_equal_wins_and_losses() {
    let pay = |from, to, amount| Payment { from, to, amount };
    assert_eq!(
        compute_payments(&[-40, -30, -30, 60, 40]),
        [pay(0, 4, 40), pay(1, 3, 30), pay(2, 3, 30)]
    );
    assert_eq!(compute_payments(&[i64::MIN, 5]), [pay(0, 1, 5)]);
}

#[test]
fn payments_settle_all_balances() {
    let mut rng = StdRng::seed_from_u64(3);
    for _ in 0..5000 {
        let mut nets: Vec<i64> =
            (0..rng.random_range(0..12)).map(|_| rng.random_range(-20..20)).collect();
        nets.push(-nets.iter().sum::<i64>());
        let payments = compute_payments(&nets);
        assert!(payments.len() < nets.len());
        for Payment { from, to, amount } in payments {
            assert!(nets[from] < 0);
            assert!(nets[to] > 0);
            assert!(amount > 0);
            nets[from] += amount as i64;
            nets[to] -= amount as i64;
        }
        assert!(nets.iter().all(|&net| net == 0));
    }
}

#[test]
fn chop_pays_icm_equity_up_to_first_prize() {
    // 50%, 30% and 20% of the chips are worth 38.39%, 32.75% and 28.86% of a 50/30/20 pool.
    assert_eq!(
        Tournament::compute_icm_chop(&[5000, 3000, 2000], &[500, 300, 200]),
        [3839, 3275, 2886]
    );
    assert_eq!(Tournament::compute_icm_chop(&[50, 30, 20], &[998, 1, 1]), [50, 25, 25]);
    assert_eq!(Tournament::compute_icm_chop(&[100, 0, 0], &[7, 7, 7]), [34, 33, 33]);
    let rng = &mut StdRng::seed_from_u64(1);
    for count in (0..=9).cycle().take(200) {
        let mut amounts =
            |most: u64| Vec::from_iter((0..count).map(|_| rng.random_range(0..=most)));
        let mut prizes = amounts(MAX_CHIPS / 9);
        let stacks = amounts(MAX_CHIPS);
        prizes.sort_by(|a, b| b.cmp(a));
        let shares = Tournament::compute_icm_chop(&prizes, &stacks);
        assert_eq!(shares.iter().sum::<u64>(), prizes.iter().sum::<u64>());
        assert!(shares.iter().all(|share| (prizes[count - 1]..=prizes[0]).contains(share)));
    }
}
