//! Replays of third-party hand histories, which are stored outside the repository.

use std::path::Path;

use cutcard_protocol::{Blinds, Decision, Form, Notice};

use crate::sim::{Simulation, Strategy, build_form};

#[test]
#[ignore = "reads the external datasets: cargo xtask test-data DIR"]
fn replays_and_verifies_200_pluribus_hands() {
    let data = std::env::var_os("CUTCARD_DATA").expect("CUTCARD_DATA names the data sets");
    let text = std::fs::read_to_string(Path::new(&data).join("phh/real-pluribus-1.phhs")).unwrap();
    let hands: toml::Table = text.parse().unwrap();
    let form = Form { blinds: Some(Blinds(50, 100)), stack: Some(10_000), ..build_form("NT", 6) };
    let mut hand_count = 0;
    let mut uncontested_count = 0;
    for (seed, hand) in (0..200).zip(hands.values().step_by(hands.len() / 200)) {
        let mut sim = Simulation::with_seated_players(seed, &form, 6, Strategy::Manual);
        for action in hand["actions"].as_array().unwrap() {
            let tokens: Vec<_> = action.as_str().unwrap().split(' ').collect();
            let decision = match tokens[1] {
                "f" => Decision::Fold,
                "cc" => Decision::Call,
                "cbr" => Decision::Raise { to: tokens[2].parse().unwrap() },
                _ => continue,
            };
            assert_eq!(format!("p{}", sim.wait_for_turn().1.player + 1), tokens[0]);
            sim.play_decisions([decision]);
        }
        // The simulation deals different cards, so only uncontested results are comparable. Only
        // the showdown may remain at this point.
        sim.run_until(|sim| {
            sim.get_table().get_hand().is_none_or(|record| record.hand.is_betting_over())
        });
        assert!(
            !sim.clients.iter().any(|client| client
                .notices
                .iter()
                .any(|notice| matches!(notice, Notice::Idle(_))))
        );
        sim.set_style(Strategy::Calls);
        sim.run_until(|sim| sim.get_state().hands == 1);
        let outcome = sim.host.hands[0].hand.outcome().unwrap().clone();
        if !outcome.showdown {
            let recorded = hand["finishing_stacks"].as_array().unwrap().iter();
            assert_eq!(
                outcome.stacks,
                Vec::from_iter(recorded.map(|stack| stack.as_integer().unwrap() as u64))
            );
            uncontested_count += 1;
        }
        hand_count += sim.check_and_audit().hands;
    }
    assert_eq!(hand_count, 200);
    assert!(
        (100..200).contains(&uncontested_count),
        "{uncontested_count} hands ended without a showdown"
    );
}
