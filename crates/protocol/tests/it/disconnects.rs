//! A player who disconnects forfeits their hand, and the others play on.

use cutcard_protocol::{DealMode, Decision, Form, Step, Verdict};
use cutcard_rules::{Action, Game, Limit, Status};

use crate::sim::{Simulation, Strategy, build_form, fill_in_hole_cards};

/// Runs to the first hand's step number `step_index`, counting the steps that wait for a seat and
/// pass `filter`. Returns whether that step exists.
fn run_to_nth_step(
    sim: &mut Simulation,
    step_index: usize,
    filter: impl Fn(&Simulation) -> bool,
) -> bool {
    let mut steps = Vec::new();
    sim.run_until(|sim| {
        if !sim.list_awaited_clients().is_empty()
            && filter(sim)
            && steps.last() != Some(&sim.get_table().step_hash())
        {
            steps.push(sim.get_table().step_hash());
        }
        steps.len() > step_index || sim.get_state().hands > 0
    });
    sim.label += &format!(", step {step_index}");
    sim.get_state().hands == 0
}

/// Plays one hand per step, disconnecting `count` of the seats awaited in that step. Returns the
/// steps.
fn disconnect_at_each_step(create_table: impl Fn(u64) -> Simulation, count: usize) -> Vec<Step> {
    let mut steps = Vec::new();
    loop {
        let step_index = steps.len();
        let mut sim = create_table(steps.len() as u64);
        if !run_to_nth_step(&mut sim, step_index, |sim| sim.list_awaited_clients().len() >= count) {
            return steps;
        }
        steps.push(sim.get_table().get_step());
        let disconnected: Vec<_> =
            sim.list_awaited_clients().into_iter().cycle().skip(step_index).take(count).collect();
        disconnected.iter().for_each(|&index| sim.kill_client(index, None));
        let record = sim.play_hand();
        for index in disconnected {
            let status = record
                .find_player_index(sim.get_client_id(index))
                .map(|player| record.hand.get_status(player));
            assert_eq!(status, (steps[step_index] != Step::Keys).then_some(Status::Forfeited));
            assert!(sim.get_state().get_occupant(index).unwrap().sitting_out);
        }
        sim.check_invariants();
    }
}

fn assert_covers(steps: &[Step], expected: &[Step]) {
    assert!(expected.iter().all(|step| steps.contains(step)), "only {steps:?}");
}

#[test]
fn survives_disconnect_at_each_step() {
    for game in Game::ALL {
        let steps = disconnect_at_each_step(
            |seed| {
                Simulation::with_seated_players(
                    seed,
                    &build_form(game.get_code(), 3),
                    3,
                    Strategy::Calls,
                )
            },
            1,
        );
        assert_covers(&steps, &[Step::Keys, Step::Shuffle, Step::Deal, Step::Bet, Step::Showdown]);
        assert_eq!(steps.contains(&Step::Discard), game.has_draws());
    }
}

#[test]
fn survives_two_simultaneous_disconnects() {
    for game in Game::ALL {
        let steps = disconnect_at_each_step(
            |seed| {
                Simulation::with_seated_players(
                    seed,
                    &build_form(game.get_code(), 4),
                    4,
                    Strategy::Calls,
                )
            },
            2,
        );
        assert_covers(&steps, &[Step::Keys, Step::Deal]);
    }
}

#[test]
fn survives_disconnect_during_redeal() {
    for (seed, game) in (0..).zip(Game::ALL) {
        let mut sim = Simulation::with_seated_players(
            seed,
            &build_form(game.get_code(), 4),
            4,
            Strategy::Calls,
        );
        sim.run_until_step(Step::Bet);
        sim.kill_client(sim.list_awaited_clients()[0], None);
        let step = [Step::Shuffle, Step::Blind, Step::Tags][seed as usize % 3];
        sim.run_until(|sim| sim.get_table().is_redealing() && sim.get_table().get_step() == step);
        sim.kill_client(sim.list_awaited_clients()[0], None);
        let record = sim.play_hand();
        assert_eq!(record.redeals, 1);
        assert_eq!((0..4).filter(|&player| record.hand.is_live(player)).count(), 2);
        sim.check_invariants();
    }
}

#[test]
fn survives_disconnect_during_all_in() {
    for game in ["NT", "PO/8", "N7S", "N5D"] {
        let form = Form { stack: Some(6), run_it_twice: true, ..build_form(game, 3) };
        let steps = disconnect_at_each_step(
            |seed| Simulation::with_seated_players(seed, &form, 3, Strategy::Shoves),
            1,
        );
        let game = form.games[0];
        assert_eq!(steps.contains(&Step::Vote), game.has_board());
        let has_run_out = [Step::Release, Step::Tabling].iter().all(|step| steps.contains(step));
        assert_eq!(has_run_out, !game.has_draws());
    }
}

#[test]
fn referee_deal_survives_disconnects() {
    for game in ["NT", "PO", "F7S", "F5D"] {
        for (seats, count, strategy) in
            [(3, 1, Strategy::Calls), (4, 2, Strategy::Calls), (3, 1, Strategy::Shoves)]
        {
            let stack = (strategy == Strategy::Shoves).then_some(6);
            let form = Form { deal: Some(DealMode::Referee), stack, ..build_form(game, seats) };
            let steps = disconnect_at_each_step(
                |seed| Simulation::with_seated_players(seed, &form, seats.into(), strategy),
                count,
            );
            assert_covers(&steps, &[Step::Keys, Step::Salt]);
        }
    }
}

#[test]
fn tabled_hand_stays_live_after_disconnect() {
    let mut sim = Simulation::with_seated_players(1, &build_form("NT", 2), 2, Strategy::Shoves);
    sim.run_until(|sim| {
        sim.get_table().get_step() == Step::Tabling && sim.list_awaited_clients().len() == 1
    });
    let tabled = 1 - sim.list_awaited_clients()[0];
    sim.kill_client(tabled, None);
    let record = sim.play_hand();
    assert!(record.hand.outcome().unwrap().showdown);
    assert!(record.hand.is_live(record.find_player_index(sim.get_client_id(tabled)).unwrap()));
    sim.check_and_audit();
}

#[test]
fn splits_pot_when_all_disconnect() {
    let mut sim = Simulation::with_seated_players(1, &build_form("NT", 3), 3, Strategy::Calls);
    sim.run_until_step(Step::Bet);
    sim.run_until_step(Step::Deal);
    (0..3).for_each(|index| sim.kill_client(index, None));
    assert_eq!(sim.play_hand().hand.outcome().unwrap().stacks, [200; 3]);
    sim.check_and_audit();
}

#[test]
fn fold_then_disconnect_causes_no_redeal() {
    for (game, strategy) in [
        ("NT", Strategy::Calls),
        ("NT", Strategy::Shoves),
        ("F7S", Strategy::Calls),
        ("FB", Strategy::DrawsAll),
    ] {
        let mut sim = Simulation::with_seated_players(
            1,
            &Form { run_it_twice: true, ..build_form(game, 3) },
            3,
            strategy,
        );
        sim.clients[0].style = Strategy::Manual;
        while sim.wait_for_turn().1.prompt.idle_decision() == Decision::BringIn {
            sim.play_decisions([Decision::Raise { to: 2 }]);
            sim.clients[1].style = Strategy::Shoves;
        }
        sim.play_decisions([Decision::Fold]);
        sim.run_until(|sim| !sim.get_table().get_live_seats().contains(0));
        sim.kill_client(0, None);
        let folded_at = sim.context.now;
        let record = sim.play_hand();
        assert!(record.hand.outcome().unwrap().showdown);
        assert_eq!(record.redeals, 0);
        assert!(sim.context.now < folded_at + 1_000, "the table waited for a timeout");
        sim.check_and_audit();
    }
}

#[test]
fn eight_handed_stud_shares_last_card() {
    let mut sim = Simulation::with_seated_players(1, &build_form("F7S", 8), 8, Strategy::Calls);
    let record = sim.play_hand();
    assert_eq!(record.hand.board().len(), 1);
    assert_eq!(record.hand.get_hole_cards(0).len(), 6);
    assert_eq!(record.redeals, 0);
    sim.check_and_audit();
}

#[test]
fn eight_handed_stud_reuses_folded_cards() {
    let mut sim = Simulation::with_seated_players(1, &build_form("F7S", 8), 8, Strategy::Calls);
    sim.run_until(|sim| {
        sim.get_table().get_step() == Step::Bet
            && sim.get_table().get_hand().unwrap().hand.street() == 3
    });
    for index in [2, 5] {
        sim.clients[index].style = Strategy::Folds;
    }
    let record = sim.play_hand();
    let live = (0..8).filter(|&player| record.hand.is_live(player));
    assert_eq!(
        live.map(|player| record.hand.get_hole_cards(player).len()).collect::<Vec<_>>(),
        [7; 6]
    );
    assert_eq!(record.hand.board().len(), 0);
    assert_eq!(record.redeals, 1);
    assert_eq!(sim.check_and_audit().redeals, 1);
}

#[test]
fn stud_survives_disconnects_while_tabling() {
    assert_eq!("N7S".parse::<Game>().unwrap().get_limit(), Limit::No);
    for (street, count) in [(0, 1), (2, 1), (3, 1), (3, 2), (3, 4)] {
        let mut sim = Simulation::with_seated_players(1, &build_form("N7S", 8), 8, Strategy::Calls);
        sim.label += &format!(", {count} on street {street}");
        sim.run_until(|sim| {
            sim.get_table().get_step() == Step::Bet
                && sim.get_table().get_hand().unwrap().hand.street() == street
        });
        sim.set_style(Strategy::Shoves);
        sim.run_until_step(Step::Tabling);
        (0..count).for_each(|index| sim.kill_client(index, None));
        assert!(sim.play_hand().hand.outcome().unwrap().showdown);
        sim.check_invariants();
    }
}

#[test]
fn triple_draw_reuses_discards() {
    let mut sim =
        Simulation::with_seated_players(1, &build_form("F2L3D", 6), 6, Strategy::DrawsAll);
    let record = sim.play_hand();
    assert!(record.redeals >= 3);
    assert!(record.hand.outcome().unwrap().showdown);
    sim.check_and_audit();
}

/// Given the live hands, the board is five of the other 32 cards of a short deck. Their indexes are
/// uniform only if the re-deal returns the forfeited cards and shuffles the stub.
#[test]
fn redeal_is_uniform_with_forfeited_cards() {
    const HANDS: usize = 64;
    let mut counts = [0.0; 32];
    let mut redealt_count = 0;
    for seed in 0..HANDS {
        let mut sim =
            Simulation::with_seated_players(seed as u64, &build_form("NS", 3), 3, Strategy::Calls);
        sim.run_until_step(Step::Bet);
        sim.kill_client(0, None);
        let record = sim.play_hand();
        sim.check_invariants();
        assert!(record.hand.actions().contains(&Action::Redeal));
        let hand = fill_in_hole_cards(&sim, &record).hand;
        let holds = |player: usize, card| {
            hand.get_hole_cards(player).iter().any(|hole| hole.card == Some(card))
        };
        let possible =
            hand.get_game().iter_deck().filter(|&card| !holds(0, card) && !holds(1, card));
        for (count, card) in
            counts.iter_mut().zip(possible).filter(|(_, card)| hand.board().contains(card))
        {
            *count += 1.0;
            redealt_count += usize::from(holds(2, card));
        }
    }
    let expected = HANDS as f64 * 5.0 / 32.0;
    // Sampling five cards without replacement scales the variance by 27/31.
    let chi_square =
        counts.iter().map(|count| (count - expected).powi(2) / expected).sum::<f64>() * 31.0 / 27.0;
    // The 0.1% and 99.9% points for 31 degrees of freedom.
    assert!((12.2..61.1).contains(&chi_square), "chi-square is {chi_square}");
    assert!(
        (8..=34).contains(&redealt_count),
        "{redealt_count} of the leaver's cards came back, where 20 are expected"
    );
}

#[test]
fn export_records_redeal() {
    let export_with_redealt_card = |seed| {
        let mut sim =
            Simulation::with_seated_players(seed, &build_form("NS", 3), 3, Strategy::Calls);
        sim.run_until_step(Step::Bet);
        sim.kill_client(0, None);
        let record = sim.play_hand();
        sim.check_invariants();
        let known = fill_in_hole_cards(&sim, &record);
        let is_redealt = known
            .hand
            .get_hole_cards(2)
            .iter()
            .any(|hole| known.hand.board().contains(&hole.card.unwrap()));
        is_redealt.then(|| cutcard_histories::phh::format_hand(&known))
    };
    let text = (0..30).find_map(export_with_redealt_card).unwrap();
    let replay = |text: &str| {
        cutcard_histories::read_entries(text.as_bytes()).next().unwrap().unwrap().replay_hand()
    };
    assert_eq!(replay(&text).verdict, Verdict::Valid);
    // Three deals and two calls come before the flop.
    let unmarked = replay(&text.replace("'5 redeal'", ""));
    assert!(unmarked.message.unwrap().contains("has been dealt already"), "{text}");
}
