//! Fixtures: random hands, scripted hands, and their `HandRecord`s.

use cutcard_protocol::{
    Form, GameSettings, HandRecord, Hash, Id, Identity, Kind, Player, Seed, SignedTableConfig,
    TableConfig,
};
use cutcard_rules::{Action, Card, Due, Face, Game, Hand, Receiver, Setup, Stakes};
use rand::RngExt;
use rand::rngs::StdRng;
use rand::seq::{IndexedRandom, SliceRandom};

/// Generates a setup that a table can produce, with short stacks, both kinds of ante, straddles,
/// posts and dead blinds.
pub fn generate_setup(game: Game, rng: &mut StdRng) -> Setup {
    let players = rng.random_range(2..=game.max_seats());
    let small_blind = *[5, 5, 10].choose(rng).unwrap();
    let ante = *[0, 0, 1, 10].choose(rng).unwrap();
    let stakes = Stakes { small_blind, big_blind: 10, ante, big_blind_ante: rng.random() };
    let stack =
        |_| if rng.random_bool(0.2) { rng.random_range(1..25) } else { rng.random_range(25..400) };
    let mut setup = Setup::new(game, stakes, (0..players).map(stack).collect());
    if !game.is_stud() && players > 2 {
        match rng.random_range(0..8) {
            0 => setup.blinds[2] = 20,
            1 => {
                setup.blinds = (0..players).map(|player| if player == 0 { 10 } else { 0 }).collect()
            }
            _ => {}
        }
        if rng.random_bool(0.3) {
            setup.posts = (0..players)
                .map(|player| if player != 1 && rng.random_bool(0.2) { 10 } else { 0 })
                .collect();
            setup.dead_blinds =
                (0..players).map(|_| if rng.random_bool(0.2) { 5 } else { 0 }).collect();
        }
    }
    setup
}

/// Plays random actions, including timeouts, re-deals, second runs and shows after the end. Down
/// cards are known only for the players in the bitmask `visible_players`.
pub fn generate_hand(setup: Setup, visible_players: u16, rng: &mut StdRng) -> Hand {
    let mut hand = Hand::new(setup.clone()).unwrap();
    let mut public = Hand::new(setup).unwrap();
    let mut stub: Vec<Card> = hand.get_game().iter_deck().collect();
    stub.shuffle(rng);
    let fold_probability = *[0.0, 0.15].choose(rng).unwrap();
    let timeout_probability = *[0.0, 0.0, 0.04].choose(rng).unwrap();
    let mut discards: Vec<(usize, Card)> = Vec::new();
    let mut redeal = false;
    while !hand.is_over() {
        let cards = |player| hand.get_hole_cards(player).iter().map(|hole| hole.card).collect();
        let action = match hand.get_due() {
            _ if redeal || hand.next_deal().is_some_and(|(_, count)| count > stub.len()) => {
                Action::Redeal
            }
            _ if rng.random_bool(timeout_probability) => {
                let count = rng.random_range(1..=2);
                Action::Forfeit {
                    players: (0..count).map(|_| rng.random_range(0..hand.player_count())).collect(),
                }
            }
            Due::RunOut if hand.can_run_twice() && rng.random() => Action::RunTwice,
            Due::RunOut => {
                let player = (0..hand.player_count())
                    .find(|&p| hand.is_live(p) && !hand.is_tabled(p))
                    .unwrap();
                if rng.random_bool(0.05) {
                    Action::Muck { player }
                } else {
                    Action::Show { player, cards: cards(player) }
                }
            }
            Due::Deal(deals) => {
                let cards = stub.split_off(stub.len() - deals[0].faces.len());
                match deals[0].to {
                    Receiver::Board => Action::DealBoard { cards },
                    Receiver::Player(player) => {
                        discards.retain(|&(owner, _)| owner != player);
                        Action::DealHole { player, cards: cards.into_iter().map(Some).collect() }
                    }
                }
            }
            Due::Bet(choices) => match (choices.player, choices.raise) {
                (player, Some(raise)) if rng.random_bool(0.2) => {
                    Action::Raise { player, to: rng.random_range(raise.min..=raise.max) }
                }
                (player, _) if choices.bring_in.is_some() => Action::BringIn { player },
                (player, _) if choices.call > Some(0) && rng.random_bool(fold_probability) => {
                    Action::Fold { player }
                }
                (player, _) => Action::Call { player },
            },
            Due::Discard { player } => {
                let slots = rng.random_range(0..1u8 << hand.get_hole_cards(player).len());
                let discarded = hand
                    .get_hole_cards(player)
                    .iter()
                    .enumerate()
                    .filter(|(slot, _)| slots >> slot & 1 == 1);
                discards.extend(discarded.map(|(_, hole)| (player, hole.card.unwrap())));
                Action::Discard { player, slots }
            }
            Due::Show { player } if rng.random_bool(0.2) => Action::Muck { player },
            Due::Show { player } => Action::Show { player, cards: cards(player) },
            Due::Over => unreachable!(),
        };
        redeal = matches!(action, Action::Forfeit { .. }) && rng.random();
        if action == Action::Redeal {
            let held = (0..hand.player_count())
                .flat_map(|p| hand.get_hole_cards(p).iter().map(move |hole| (p, hole)));
            let held = held
                .filter(|(p, hole)| hand.is_live(*p) || hole.is_public())
                .filter_map(|(_, hole)| hole.card);
            let boards =
                hand.board().iter().chain(hand.second_board().unwrap_or_default()).copied();
            let waiting =
                discards.iter().filter(|&&(owner, _)| hand.is_live(owner)).map(|&(_, card)| card);
            let unavailable: Vec<Card> = held.chain(boards).chain(waiting).collect();
            stub = hand.get_game().iter_deck().filter(|card| !unavailable.contains(card)).collect();
            stub.shuffle(rng);
        }
        let mut public_action = action.clone();
        if let Action::DealHole { player, cards } = &mut public_action {
            let hidden = cards
                .iter_mut()
                .zip(hand.list_pending_deals().remove(0).faces)
                .filter(|&(_, face)| face == Face::Down);
            hidden
                .filter(|_| visible_players >> *player & 1 == 0)
                .for_each(|(card, _)| *card = None);
        }
        hand.apply(action).unwrap();
        public.apply(public_action).unwrap();
    }
    let hidden = |&player: &usize| {
        hand.is_live(player) && !hand.is_tabled(player) && !hand.get_hole_cards(player).is_empty()
    };
    if let Some(player) = (0..hand.player_count()).find(hidden).filter(|_| rng.random_bool(0.3)) {
        let shown = rng.random_range(1..=hand.get_hole_cards(player).len());
        let cards = hand
            .get_hole_cards(player)
            .iter()
            .enumerate()
            .map(|(slot, hole)| hole.card.filter(|_| slot < shown))
            .collect();
        public.apply(Action::Show { player, cards }).unwrap();
    }
    public
}

/// Plays actions such as
/// `p1 AsKs; p2 ????; p2 raise 30; p1 call; p1 show AsKs; board 2c7d9h; p1 fold`.
pub fn play_script(setup: Setup, script: &str) -> Hand {
    let mut hand = Hand::new(setup).unwrap();
    let cards = |text: &str| {
        text.as_bytes().chunks(2).map(|card| Card::from_ascii(card[0], card[1])).collect::<Vec<_>>()
    };
    for action in script.split(';') {
        let tokens: Vec<&str> = action.split_whitespace().collect();
        let player = tokens[0][1..].parse::<usize>().unwrap_or(1) - 1;
        let action = match tokens[..] {
            ["board", named] => {
                Action::DealBoard { cards: cards(named).into_iter().flatten().collect() }
            }
            [_, "fold"] => Action::Fold { player },
            [_, "call"] => Action::Call { player },
            [_, "raise", to] => Action::Raise { player, to: to.parse().unwrap() },
            [_, "show", named] => Action::Show { player, cards: cards(named) },
            [_, named] => Action::DealHole { player, cards: cards(named) },
            _ => panic!("{action}"),
        };
        hand.apply(action).unwrap();
    }
    hand
}

/// Records `hand` at a nine-seat table. Each player's identity is derived from the name.
pub fn build_hand_record(hand: Hand, seats: &[(usize, &str)], number: u64) -> HandRecord {
    let host = Identity::new(Seed([1; 32]));
    let settings = GameSettings { seats: 9, ..Form::default().terms().unwrap() };
    let config =
        TableConfig { host: host.id(), owner: host.id(), settings, nonce: Hash::default() };
    let player = |&(seat, name): &(usize, &str)| Player {
        id: Id(Hash::with_domain("test", &name).0),
        name: name.parse().unwrap(),
        kind: Kind::Person,
        seat,
    };
    HandRecord {
        table: SignedTableConfig::new(config, &host).verify().unwrap(),
        number,
        page: number,
        // 29 February 2028, 13:05:09 UTC.
        time: 1_835_442_309_000,
        stakes: Stakes::from_blinds(5, 10),
        button: seats[seats.len() - 1].0,
        players: seats.iter().map(player).collect(),
        hand,
        referee: None,
        redeals: 0,
    }
}
