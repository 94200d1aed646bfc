//! Movement of the button and blinds, and missed blinds.

use cutcard_rules::{Button, Entrant, Game, Hand, Lineup, Owed, SetupError, Stakes};
use rand::{RngExt, SeedableRng, rngs::StdRng};

const STAKES: Stakes = Stakes::from_blinds(5, 10);

#[derive(Default)]
pub struct Table {
    pub button: Button,
    game: Game,
    straddle: bool,
}

impl Table {
    fn try_deal(&mut self, seats: &[usize], absent: &[usize]) -> Result<Lineup, SetupError> {
        let entrants: Vec<_> = seats
            .iter()
            .map(|&seat| Entrant { seat, stack: 1000, straddle: self.straddle })
            .collect();
        self.button.start_hand(self.game, STAKES, &entrants, absent)
    }

    pub fn deal_hand(&mut self, seats: &[usize], absent: &[usize]) -> Lineup {
        self.try_deal(seats, absent).unwrap()
    }

    fn deal_and_get_positions(&mut self, seats: &[usize]) -> (usize, Option<usize>, usize) {
        let lineup = self.deal_hand(seats, &[]);
        (lineup.button, lineup.small_blind, lineup.big_blind.unwrap())
    }
}

#[test]
fn departed_big_blind_leaves_dead_button() {
    let mut table = Table::default();
    assert_eq!(table.deal_and_get_positions(&[0, 1, 2, 3, 4]), (0, Some(1), 2));
    assert_eq!(
        [(); 3].map(|()| table.deal_and_get_positions(&[0, 1, 3, 4])),
        [(1, None, 3), (2, Some(3), 4), (3, Some(4), 0)]
    );
}

#[test]
fn missed_blinds_require_post_or_wait() {
    let mut table = Table::default();
    table.deal_hand(&[0, 1, 2, 3, 4], &[]);
    table.deal_hand(&[0, 1, 2, 4], &[3]);
    assert_eq!(table.button.get_owed_blinds(3).to_chips(STAKES), 15);
    let mut waiting = Table { button: table.button.clone(), ..Table::default() };

    let lineup = table.deal_hand(&[0, 1, 2, 3, 4], &[]);
    assert_eq!((lineup.button, &lineup.seats[..]), (2, &[3, 4, 0, 1, 2][..]));
    assert_eq!(
        [lineup.setup.blinds, lineup.setup.posts, lineup.setup.dead_blinds].map(|list| list[0]),
        [0, 10, 5]
    );
    assert_eq!(table.button.get_owed_blinds(3), Owed::default());

    (0..3).for_each(|_| drop(waiting.deal_hand(&[0, 1, 2, 4], &[3])));
    let lineup = waiting.deal_hand(&[0, 1, 2, 3, 4], &[]);
    assert_eq!(
        (lineup.big_blind, lineup.setup.posts.len(), lineup.setup.dead_blinds.len()),
        (Some(3), 0, 0)
    );
}

#[test]
fn rejoining_costs_big_blind() {
    let mut table = Table::default();
    table.deal_hand(&[0, 1, 2, 3], &[]);
    table.button.vacate_seat(0);
    assert_eq!(table.deal_hand(&[0, 1, 2, 3], &[]).setup.posts, [0, 0, 10, 0]);
}

#[test]
fn restricts_straddle_by_seat_and_game() {
    let blinds = |game: &str, seats: &[usize]| {
        Table { game: game.parse().unwrap(), straddle: true, ..Table::default() }
            .deal_hand(seats, &[])
            .setup
            .blinds
    };
    assert_eq!(blinds("NT", &[0, 1, 2, 3]), [5, 10, 20, 0]);
    assert_eq!(blinds("NT", &[0, 1]), [10, 5]);
    assert_eq!(blinds("FT", &[0, 1, 2]), [5, 10, 0]);
}

#[test]
fn button_does_not_move_during_stud() {
    let mut table = Table::default();
    table.deal_hand(&[0, 1, 2], &[]);
    let before = table.button.clone();
    table.game = "stud".parse().unwrap();
    let setup = table.deal_hand(&[0, 1, 5], &[2]).setup;
    assert_eq!(
        (setup.antes, setup.bring_in, setup.small_bet, setup.big_bet),
        (vec![2; 3], 5, 10, 20)
    );
    assert_eq!(table.button, before);
}

#[test]
fn invalid_lineup_leaves_state_unchanged() {
    let mut table = Table::default();
    assert_eq!(table.try_deal(&[0, 9], &[]), Err(SetupError::Seat(9)));
    assert_eq!(table.try_deal(&[0, 1], &[1]), Err(SetupError::Seat(1)));
    assert!(matches!(table.try_deal(&[0], &[]), Err(SetupError::Players { .. })));
    assert_eq!(table.button, Button::default());
}

#[test]
fn big_blind_never_skips_player() {
    let mut rng = StdRng::seed_from_u64(1);
    let mut table = Table::default();
    let mut last_big = None;
    for _ in 0..20_000 {
        let occupancy = rng.random_range(0.2..0.9);
        let (seats, absent): (Vec<usize>, Vec<usize>) =
            (0..9).partition(|_| rng.random_bool(occupancy));
        table.button.vacate_seat(rng.random_range(0..20));
        table.straddle = rng.random();
        if seats.len() < 2 {
            continue;
        }
        let lineup = table.deal_hand(&seats, &absent);
        let big = lineup.big_blind.unwrap();
        if let Some(last) = last_big.replace(big) {
            assert_eq!(
                Some(big),
                (1..9).map(|step| (last + step) % 9).find(|seat| seats.contains(seat))
            );
        }
        let last_to_act = lineup.seats.last().copied();
        assert_ne!(last_to_act, Some(big), "{lineup:?}");
        assert_eq!(last_to_act == lineup.small_blind, seats.len() == 2, "{lineup:?}");
        let mut dealt_in = lineup.seats.clone();
        dealt_in.sort_unstable();
        assert_eq!(dealt_in, seats);
        Hand::new(lineup.setup).unwrap();
        assert_eq!(
            borsh::from_slice::<Button>(&borsh::to_vec(&table.button).unwrap()).unwrap(),
            table.button
        );
    }
}
