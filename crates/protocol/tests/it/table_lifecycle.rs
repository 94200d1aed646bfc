//! A cash table between hands: chips, seats, blinds and the players' own choices.

use cutcard_protocol::{
    Ask, Decision, Event, Form, HandRecord, Kind, OwnerCommand, Request, RequestViolation,
    SeatRequest, Step,
};
use cutcard_rules::Posted;

use crate::sim::{Simulation, Strategy, build_form, build_sit_request};

/// Starts the first hand of a table at which everyone folds to the big blind. Requests are queued
/// until that hand ends.
fn start_folding_table(form: &Form, players: usize) -> Simulation {
    let mut sim = Simulation::with_seated_players(1, form, players, Strategy::Folds);
    sim.run_until_step(Step::Shuffle);
    sim
}

fn get_posted_blinds(sim: &Simulation, record: &HandRecord, index: usize) -> Posted {
    record.hand.get_posted(record.find_player_index(sim.get_client_id(index)).unwrap())
}

/// Returns the button's seat, and the seat and amount of each blind in ascending order.
fn get_button_and_blinds(record: &HandRecord) -> (usize, Vec<(usize, u64)>) {
    let seats = record.players.iter().map(|player| player.seat);
    let mut blinds: Vec<_> =
        seats.zip(record.hand.setup().blinds.clone()).filter(|&(_, blind)| blind > 0).collect();
    blinds.sort_by_key(|&(_, blind)| blind);
    (record.button, blinds)
}

#[test]
fn rejects_buy_in_outside_limits() {
    let mut sim = Simulation::new(1, &build_form("NT", 2), 3);
    for chips in [0, 39, 401, u64::MAX] {
        let expected = RequestViolation::BuyInOutOfRange { chips, minimum: 40, maximum: 400 };
        assert_eq!(
            sim.expect_rejected_request(0, build_sit_request(0, Some(chips))),
            expected.into()
        );
    }
    sim.submit_request(0, build_sit_request(0, Some(40))).unwrap();
    assert_eq!(
        sim.expect_rejected_request(0, build_sit_request(0, None)),
        RequestViolation::AlreadySeated.into()
    );
    sim.submit_request(1, build_sit_request(1, Some(400))).unwrap();
    assert_eq!(
        sim.expect_rejected_request(2, build_sit_request(2, None)),
        RequestViolation::TableFull.into()
    );
    assert_eq!([sim.get_stack(0), sim.get_stack(1), sim.get_stack(2)], [Some(40), Some(400), None]);
}

#[test]
fn rejects_taken_seat_or_name() {
    let mut sim = Simulation::new(1, &build_form("NT", 3), 2);
    sim.submit_request(0, build_sit_request(0, None)).unwrap();
    let build_request = |name: &str, seat| {
        Request::Sit(SeatRequest {
            name: name.parse().unwrap(),
            kind: Kind::Person,
            seat,
            buy_in: None,
        })
    };
    for name in ["Ann", "aNN", "A n n", "Ann\u{200b}", "A\u{ad}nn"] {
        assert_eq!(
            sim.expect_rejected_request(1, build_request(name, None)),
            RequestViolation::NameTaken { name: name.parse().unwrap() }.into()
        );
    }
    assert_eq!(
        sim.expect_rejected_request(1, build_request("Bob", Some(0))),
        RequestViolation::SeatUnavailable { seat: 0 }.into()
    );
    assert_eq!(
        sim.expect_rejected_request(1, build_request("Bob", Some(255))),
        RequestViolation::SeatUnavailable { seat: 255 }.into()
    );
    sim.submit_request(1, build_request("Bob", Some(2))).unwrap();
    assert_eq!(sim.get_state().find_seat(sim.get_client_id(1)), Some(2));
}

#[test]
fn top_up_is_deferred_and_capped() {
    let mut sim = start_folding_table(&build_form("NT", 2), 2);
    sim.submit_request(0, Request::TopUp { chips: 50 }).unwrap();
    sim.submit_request(1, Request::TopUp { chips: 1_000 }).unwrap();
    assert_eq!(sim.play_hand().hand.setup().stacks, [200, 200]);
    assert_eq!([sim.get_stack(0), sim.get_stack(1)], [Some(249), Some(400)]);
    assert_eq!(sim.get_state().find_account(sim.get_client_id(1)).unwrap().paid_in, 399);
    sim.check_and_audit();
}

#[test]
fn busted_player_needs_minimum_rebuy() {
    let mut sim = Simulation::with_seated_players(1, &build_form("NT", 2), 2, Strategy::Shoves);
    sim.run_until(|sim| {
        !sim.get_state().get_ready_seats().contains(0)
            || !sim.get_state().get_ready_seats().contains(1)
    });
    let busted = usize::from(sim.get_stack(1) == Some(0));
    let hands = sim.get_state().hands;
    assert_eq!(
        sim.expect_rejected_request(busted, Request::TopUp { chips: 39 }),
        RequestViolation::RebuyBelowMinimum { chips: 39, minimum: 40 }.into()
    );
    sim.advance_time(60_000);
    assert_eq!(sim.get_state().hands, hands);
    sim.submit_request(busted, Request::TopUp { chips: 40 }).unwrap();
    assert!(sim.play_hand().hand.setup().stacks.contains(&40));
    sim.check_and_audit();
}

#[test]
fn leave_applies_after_current_hand() {
    let mut sim = start_folding_table(&build_form("NT", 2), 2);
    sim.submit_request(1, Request::Leave).unwrap();
    assert_eq!(sim.get_stack(1), Some(200));
    sim.play_hand();
    assert_eq!(sim.get_stack(1), None);
    assert_eq!(sim.get_state().find_account(sim.get_client_id(1)).unwrap().cashed_out, 201);
    sim.check_and_audit();
}

#[test]
fn returning_player_posts_missed_blinds() {
    let mut sim = start_folding_table(&build_form("NT", 4), 4);
    sim.submit_request(3, Request::SitOut).unwrap();
    assert_eq!(get_button_and_blinds(&sim.play_hand()), (0, vec![(1, 1), (2, 2)]));
    sim.run_until_step(Step::Shuffle);
    sim.submit_request(3, Request::SitIn).unwrap();
    let absent = sim.play_hand();
    assert_eq!(absent.players.len(), 3);
    assert_eq!(get_button_and_blinds(&absent), (1, vec![(2, 1), (0, 2)]));
    let returned = sim.play_hand();
    assert_eq!(
        get_posted_blinds(&sim, &returned, 3),
        Posted { post: 2, dead_blind: 1, ..Posted::default() }
    );
    let later = sim.play_hand();
    assert_eq!(get_posted_blinds(&sim, &later, 3), Posted::default());
    sim.check_and_audit();
}

#[test]
fn new_or_rejoining_player_posts_big_blind() {
    let mut sim = start_folding_table(&build_form("NT", 4), 4);
    sim.submit_request(0, Request::Leave).unwrap();
    sim.submit_request(0, build_sit_request(0, None)).unwrap();
    sim.play_hand();
    let record = sim.play_hand();
    assert_eq!(get_posted_blinds(&sim, &record, 0), Posted { post: 2, ..Posted::default() });
}

#[test]
fn big_blind_exit_leaves_dead_blind_and_button() {
    let mut sim = start_folding_table(&build_form("NT", 4), 4);
    sim.submit_request(2, Request::Leave).unwrap();
    let hands = [(); 4].map(|()| get_button_and_blinds(&sim.play_hand()));
    let expected = [
        (0, vec![(1, 1), (2, 2)]),
        (1, vec![(3, 2)]),
        (2, vec![(3, 1), (0, 2)]),
        (3, vec![(0, 1), (1, 2)]),
    ];
    assert_eq!(hands, expected);
    sim.check_and_audit();
}

#[test]
fn straddle_is_under_the_gun_if_allowed() {
    let mut default_sim =
        Simulation::with_seated_players(1, &build_form("NT", 4), 1, Strategy::Folds);
    assert_eq!(
        default_sim.expect_rejected_request(0, Request::Straddle { on: true }),
        RequestViolation::StraddleNotAllowed.into()
    );

    let mut sim = Simulation::with_seated_players(
        1,
        &Form { straddle: true, ..build_form("NT", 4) },
        4,
        Strategy::Folds,
    );
    sim.submit_request(3, Request::Straddle { on: true }).unwrap();
    assert_eq!(get_button_and_blinds(&sim.play_hand()).1, [(1, 1), (2, 2), (3, 4)]);
    assert_eq!(sim.get_stack(3), Some(203), "the straddler acts last");
    assert_eq!(get_button_and_blinds(&sim.play_hand()).1, [(2, 1), (3, 2)]);
    sim.check_and_audit();
}

#[test]
fn big_blind_antes_for_table() {
    let mut sim = Simulation::with_seated_players(
        1,
        &Form { big_blind_ante: true, ..build_form("NT", 3) },
        3,
        Strategy::Calls,
    );
    let record = sim.play_hand();
    assert_eq!([0, 1, 2].map(|index| get_posted_blinds(&sim, &record, index).ante), [0, 0, 2]);
    assert_eq!(record.hand.pot(), 8);
    sim.check_and_audit();
}

#[test]
fn runs_twice_only_if_all_agree() {
    for second_vote in [true, false] {
        let mut sim = Simulation::with_seated_players(
            1,
            &Form { run_it_twice: true, ..build_form("NT", 2) },
            2,
            Strategy::Manual,
        );
        sim.play_decisions([
            Decision::Call,
            Decision::Call,
            Decision::Raise { to: 198 },
            Decision::Call,
        ]);
        sim.play_decisions([true, second_vote].map(|agree| Decision::RunTwice { agree }));
        let hand = &sim.play_hand().hand;
        assert_eq!(
            hand.second_board().map(|second| &second[..3]),
            second_vote.then(|| &hand.board()[..3])
        );
        let pots: Vec<_> = hand.outcome().unwrap().pots.iter().map(|pot| pot.amount).collect();
        assert_eq!(pots, if second_vote { vec![200, 200] } else { vec![400] });
        sim.check_and_audit();
    }
}

#[test]
fn winner_may_show_any_hole_cards() {
    let shows = [
        (Decision::Show { slots: Some(vec![1]) }, [false, true]),
        (Decision::Show { slots: None }, [true; 2]),
    ];
    for (decision, shown) in shows.into_iter().chain([(Decision::Muck, [false; 2])]) {
        let mut sim = Simulation::with_seated_players(1, &build_form("NT", 2), 2, Strategy::Manual);
        sim.play_decisions([Decision::Fold]);
        let (_, turn) = sim.wait_for_turn();
        assert_eq!(turn.prompt, Ask::Offer);
        sim.play_decisions([decision]);
        let record = sim.play_hand();
        let own = turn.record.hand.get_hole_cards(turn.player);
        let public: Vec<_> =
            record.hand.get_hole_cards(turn.player).iter().map(|hole| hole.card).collect();
        assert_eq!(public, [0, 1].map(|slot| own[slot].card.filter(|_| shown[slot])));
        sim.check_and_audit();
    }
}

#[test]
fn rotates_games_in_order() {
    let games = ["NT", "FR", "FB"].map(|code| code.parse().unwrap()).to_vec();
    let mut sim = Simulation::with_seated_players(
        1,
        &Form { games, hands_per_game: Some(2), ..build_form("NT", 2) },
        2,
        Strategy::Folds,
    );
    assert_eq!(
        [(); 7].map(|()| sim.play_hand().hand.get_game().get_code()),
        ["NT", "NT", "FR", "FR", "FB", "FB", "NT"]
    );
    sim.check_and_audit();
}

#[test]
fn first_deal_waits_for_pause() {
    let mut sim = Simulation::with_seated_players(
        1,
        &Form { pause: Some(9), ..build_form("NT", 2) },
        2,
        Strategy::Folds,
    );
    sim.play_hand();
    let ended = sim.context.now;
    sim.run_until_step(Step::Bet);
    assert_eq!((sim.context.now - ended + 100) / 1000, 9);
}

#[test]
fn leaving_during_pause_posts_no_blind() {
    let mut sim = Simulation::with_seated_players(
        1,
        &Form { pause: Some(9), ..build_form("NT", 2) },
        2,
        Strategy::Folds,
    );
    sim.play_hand();
    let stack = sim.get_stack(0).unwrap();
    sim.advance_time(1_000);
    sim.submit_request(0, Request::Leave).unwrap();
    sim.run_until(|sim| sim.get_stack(0).is_none());
    assert_eq!(sim.get_state().hands, 1);
    assert_eq!(sim.get_state().find_account(sim.get_client_id(0)).unwrap().cashed_out, stack);
}

#[test]
fn impossible_queued_request_expires() {
    let mut sim = Simulation::with_seated_players(1, &build_form("NT", 2), 2, Strategy::Shoves);
    sim.run_until_step(Step::Shuffle);
    (0..2).for_each(|index| sim.submit_request(index, Request::TopUp { chips: 5 }).unwrap());
    sim.play_hand();
    sim.check_and_audit();
    let expired =
        sim.clients[0].events.iter().filter(|event| matches!(event, Event::RequestExpired { .. }));
    assert_eq!(expired.count(), 2);
    assert_eq!(sim.get_stack(0).unwrap() + sim.get_stack(1).unwrap(), 400);
}

#[test]
fn limits_requests_per_player_per_page() {
    let mut sim = Simulation::with_seated_players(1, &build_form("NT", 2), 2, Strategy::Manual);
    sim.wait_for_turn();
    // The seat request counts as the first.
    (1..32).for_each(|_| sim.submit_request(1, Request::SitIn).unwrap());
    assert_eq!(
        sim.expect_rejected_request(1, Request::SitIn),
        RequestViolation::TooManyRequests { maximum: 32 }.into()
    );
}

#[test]
fn settlement_lists_debts() {
    let mut sim = Simulation::with_seated_players(1, &build_form("NT", 3), 3, Strategy::Manual);
    sim.play_decisions([
        Decision::Raise { to: 10 },
        Decision::Call,
        Decision::Raise { to: 50 },
        Decision::Fold,
    ]);
    sim.submit_owner_command(OwnerCommand::Close).unwrap();
    sim.play_decisions([Decision::Fold]);
    sim.play_hand();
    let csv = "player,paid_in,cashed_out,at_table,net\n\
               \"Ann\",200,190,0,-10\n\"Bob\",200,190,0,-10\n\
               \"Cy\",200,220,0,20\n\nfrom,to,chips\n\"Ann\",\"Cy\",10\n\"Bob\",\"Cy\",10\n";
    assert_eq!(
        cutcard_presentation::format_settlement_csv(
            &sim.get_state().compute_settlement(&sim.config.settings)
        ),
        csv
    );
    sim.check_and_audit();
}
