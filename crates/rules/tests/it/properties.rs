//! Seeded random hands of every game, dealt from a real deck as a table deals them.

use cutcard_rules::*;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng, rngs::StdRng};

/// A hand, and the actual cards, which may be unknown to it.
#[derive(Clone)]
struct Table {
    hand: Hand,
    stub: Vec<Card>,
    holes: Vec<Vec<Card>>,
    /// The discards of players who still wait for replacements.
    discards: Vec<Vec<Card>>,
    face_up: Vec<Card>,
    /// Whether down cards are dealt unknown.
    sealed: bool,
    /// The probabilities of a fold and of a raise.
    action_probabilities: (f64, f64),
    /// The stack of each player who left, at the time of leaving.
    exit_stacks: Vec<Option<Chips>>,
    dealt: usize,
}

impl Table {
    fn new(game: Game, rng: &mut StdRng) -> Table {
        let players = if rng.random() {
            game.max_players()
        } else {
            rng.random_range(2..=game.max_players())
        };
        let big_blind = *[1, 2, 10, 25, MAX_CHIPS / 100].choose(rng).unwrap();
        let ante = if rng.random() { rng.random_range(0..=big_blind) } else { 0 };
        let stakes = Stakes {
            small_blind: rng.random_range(0..=big_blind),
            big_blind,
            ante,
            big_blind_ante: rng.random(),
        };
        let depth = big_blind * [2, 8, 100].choose(rng).unwrap();
        let mut setup =
            Setup::new(game, stakes, (0..players).map(|_| rng.random_range(1..=depth)).collect());
        if !game.is_stud() && rng.random_bool(0.3) {
            let mut some = |amount| {
                (0..players).map(|_| if rng.random_bool(0.2) { amount } else { 0 }).collect()
            };
            setup.posts = some(big_blind);
            setup.dead_blinds = some(stakes.small_blind);
            setup.blinds[2 % players] = 2 * big_blind;
            setup.ante_trimming = rng.random();
        }
        let mut stub: Vec<Card> = game.iter_deck().collect();
        stub.shuffle(rng);
        Table {
            hand: Hand::new(setup).unwrap(),
            stub,
            holes: vec![Vec::new(); players],
            discards: vec![Vec::new(); players],
            face_up: Vec::new(),
            sealed: rng.random(),
            action_probabilities: *[(0.0, 0.0), (0.03, 0.1), (0.1, 0.6), (0.3, 0.3)]
                .choose(rng)
                .unwrap(),
            exit_stacks: vec![None; players],
            dealt: 0,
        }
    }

    fn list_live_players(&self) -> Vec<usize> {
        (0..self.hand.player_count()).filter(|&player| self.hand.is_live(player)).collect()
    }

    fn apply(&mut self, action: Action) {
        if let Err(error) = self.hand.apply(action.clone()) {
            panic!("{action:?}: {error}\n{:?}", self.hand);
        }
        let hand = &self.hand;
        let stacks: Chips = (0..hand.player_count()).map(|player| hand.get_stack(player)).sum();
        assert_eq!(
            stacks + if hand.is_over() { 0 } else { hand.pot() },
            hand.setup().stacks.iter().sum::<Chips>()
        );
    }

    fn remove_players(&mut self, players: &[usize], action: Action) {
        for &player in players
            .iter()
            .filter(|&&player| self.hand.is_live(player) && !self.hand.is_tabled(player))
        {
            self.exit_stacks[player] = Some(self.hand.get_stack(player));
        }
        self.apply(action);
    }

    fn apply_forfeit(&mut self, players: Vec<usize>, rng: &mut StdRng) {
        self.remove_players(&players.clone(), Action::Forfeit { players });
        if !self.hand.is_over() && rng.random() {
            self.apply_redeal(rng);
        }
    }

    fn apply_redeal(&mut self, rng: &mut StdRng) {
        let live = self.list_live_players();
        let held = |card: &Card| {
            live.iter().any(|&p| self.holes[p].contains(card) || self.discards[p].contains(card))
        };
        self.stub = self
            .hand
            .get_game()
            .iter_deck()
            .filter(|card| !held(card) && !self.face_up.contains(card))
            .collect();
        self.stub.shuffle(rng);
        self.apply(Action::Redeal);
    }

    fn deal_cards(&mut self, Deal { to, faces }: &Deal, rng: &mut StdRng) {
        if self.stub.len() < faces.len() {
            self.apply_redeal(rng);
        }
        let count = if rng.random_bool(0.1) { 1 } else { faces.len() };
        let cards = self.stub.split_off(self.stub.len() - count);
        self.face_up.extend(
            cards.iter().zip(faces).filter(|&(_, &face)| face == Face::Up).map(|(card, _)| card),
        );
        self.dealt += count;
        match *to {
            Receiver::Board => self.apply(Action::DealBoard { cards }),
            Receiver::Player(player) => {
                self.holes[player].extend(&cards);
                if count == faces.len() {
                    self.discards[player].clear();
                }
                let known = |(card, &face)| (face == Face::Up || !self.sealed).then_some(card);
                self.apply(Action::DealHole {
                    player,
                    cards: cards.into_iter().zip(faces).map(known).collect(),
                });
            }
        }
    }

    fn build_show_action(&self, player: usize) -> Action {
        Action::Show { player, cards: self.holes[player].iter().copied().map(Some).collect() }
    }

    /// Applies a random legal action.
    fn play_random_action(&mut self, rng: &mut StdRng) {
        assert_eq!(self.hand.get_stub_size(), self.stub.len());
        assert!(self.hand.actions().len() < 2000, "the hand does not end");
        match self.hand.get_due() {
            Due::Deal(deals) => self.deal_cards(&deals[0], rng),
            Due::Bet(Choices { player, fold, call, raise, .. }) => match raise {
                _ if fold && rng.random_bool(self.action_probabilities.0) => {
                    self.remove_players(&[player], Action::Fold { player })
                }
                Some(Raise { min, max }) if rng.random_bool(self.action_probabilities.1) => {
                    let to = *[min, max, rng.random_range(min..=max)].choose(rng).unwrap();
                    self.apply(Action::Raise { player, to });
                }
                _ => self.apply(if call.is_some() {
                    Action::Call { player }
                } else {
                    Action::BringIn { player }
                }),
            },
            Due::Discard { player } => {
                let slots: u8 = rng.random_range(0..1 << self.holes[player].len());
                let mut slot = 0..;
                let discards =
                    self.holes[player].extract_if(.., |_| slots >> slot.next().unwrap() & 1 == 1);
                self.discards[player] = discards.collect();
                self.apply(Action::Discard { player, slots });
            }
            Due::RunOut if self.hand.can_run_twice() && rng.random_bool(0.2) => {
                self.apply(Action::RunTwice)
            }
            Due::RunOut => {
                let untabled: Vec<usize> = self
                    .list_live_players()
                    .into_iter()
                    .filter(|&p| !self.hand.is_tabled(p))
                    .collect();
                self.apply(self.build_show_action(*untabled.choose(rng).unwrap()));
            }
            Due::Show { player } if rng.random_bool(0.15) => {
                self.remove_players(&[player], Action::Muck { player })
            }
            Due::Show { player } => self.apply(self.build_show_action(player)),
            Due::Over => unreachable!(),
        }
    }

    /// Tries every kind of action by every player. A legal action must be accepted, and any other
    /// must leave the hand unchanged.
    fn probe_all_actions(&self) {
        let hand = &self.hand;
        let due = self.hand.get_due();
        let check = |action: Action, offered: bool| {
            let mut copy = hand.clone();
            let accepted = copy.apply(action.clone()).is_ok();
            assert_eq!(accepted, offered, "{action:?} at {due:?}\n{hand:?}");
            assert!(accepted || copy == *hand);
        };
        let owed = |to| {
            hand.list_pending_deals()
                .iter()
                .find(|deal| deal.to == to)
                .map_or(0, |deal| deal.faces.len())
        };
        for player in (0..=hand.player_count()).chain([usize::MAX]) {
            let mine = hand.get_choices().filter(|choices| choices.player == player);
            check(Action::Fold { player }, mine.is_some_and(|choices| choices.fold));
            check(Action::Call { player }, mine.is_some_and(|choices| choices.call.is_some()));
            check(
                Action::BringIn { player },
                mine.is_some_and(|choices| choices.bring_in.is_some()),
            );
            let all_in = hand.get_stack(player) + hand.get_bet(player);
            let Raise { min, max } =
                hand.get_choices().and_then(|c| c.raise).unwrap_or(Raise { min: 1, max: all_in });
            for to in [min - 1, min, max, max + 1, all_in, Chips::MAX] {
                check(
                    Action::Raise { player, to },
                    mine.is_some_and(|c| c.raise.is_some()) && (min..=max).contains(&to),
                );
            }
            check(Action::Discard { player, slots: 1 }, due == Due::Discard { player });
            check(Action::Discard { player, slots: 0x20 }, false);
            let owed = owed(Receiver::Player(player));
            check(Action::DealHole { player, cards: vec![None; owed] }, owed > 0);
            check(Action::DealHole { player, cards: vec![None; owed + 1] }, false);
            let may_show = matches!(due, Due::RunOut | Due::Show { .. }) && hand.is_live(player);
            check(Action::Muck { player }, may_show && !hand.is_tabled(player));
            check(Action::Show { player, cards: vec![None; 8] }, false);
            if player < hand.player_count() && !hand.is_tabled(player) {
                check(self.build_show_action(player), may_show);
            }
        }
        check(Action::RunTwice, hand.can_run_twice());
        let too_many = owed(Receiver::Board).max(usize::from(hand.get_game().is_stud())) + 1;
        check(
            Action::DealBoard { cards: self.stub.iter().copied().cycle().take(too_many).collect() },
            false,
        );
    }

    fn check_outcome(&self) {
        let hand = &self.hand;
        let outcome = self.hand.outcome().unwrap();
        assert_eq!(outcome.pots.iter().map(|pot| pot.amount).sum::<Chips>(), hand.pot());
        let mut unclaimed = vec![0; hand.player_count()];
        for pot in &outcome.pots {
            assert_eq!(pot.awards.iter().map(|award| award.amount).sum::<Chips>(), pot.amount);
            for award in &pot.awards {
                assert!(pot.contenders.contains(&award.player));
                assert_eq!(award.holding.is_some(), outcome.showdown && hand.is_live(award.player));
                if !pot.contenders.iter().any(|&player| hand.is_live(player)) {
                    unclaimed[award.player] += award.amount;
                }
            }
        }
        let start = &hand.setup().stacks;
        let setup = hand.setup();
        let dead: Chips = setup.antes.iter().chain(&setup.dead_blinds).sum();
        for player in 0..hand.player_count() {
            assert_eq!(self.exit_stacks[player].is_none(), hand.is_live(player));
            if let Some(stack) = self.exit_stacks[player] {
                assert_eq!(
                    outcome.stacks[player],
                    stack + unclaimed[player],
                    "a leaver gained\n{hand:?}"
                );
            }
            let reach: Chips = start.iter().map(|&stack| stack.min(start[player])).sum();
            assert!(
                outcome.stacks[player] <= reach + dead,
                "a stack won more than it could match\n{hand:?}"
            );
        }
        let mut again = Hand::new(setup.clone()).unwrap();
        hand.actions().iter().for_each(|action| again.apply(action.clone()).unwrap());
        assert_eq!(&again, hand);
    }
}

/// Runs `test` on `count` tables of each game, and reports the seed of a failure.
fn for_each_table(count: u64, mut test: impl FnMut(Table, &mut StdRng)) {
    for (game, seed) in
        Game::ALL.into_iter().flat_map(|game| (0..count).map(move |seed| (game, seed)))
    {
        let mut rng = StdRng::seed_from_u64(seed);
        let run = std::panic::AssertUnwindSafe(|| test(Table::new(game, &mut rng), &mut rng));
        assert!(std::panic::catch_unwind(run).is_ok(), "{game}, seed {seed}");
    }
}

#[test]
fn hands_terminate_and_conserve_chips() {
    let mut redeals = 0;
    let mut shared_cards = 0;
    let mut second_boards = 0;
    for_each_table(1000, |mut table, rng| {
        let has_timeouts = rng.random_bool(0.3);
        while !table.hand.is_over() {
            table.hand.build_view_for(Some(0));
            if has_timeouts && rng.random_bool(0.04) {
                table.apply_forfeit(vec![rng.random_range(0..table.hand.player_count())], rng);
            } else {
                table.play_random_action(rng);
            }
        }
        table.check_outcome();
        redeals += usize::from(!has_timeouts && table.hand.actions().contains(&Action::Redeal));
        shared_cards +=
            usize::from(table.hand.get_game().is_stud() && !table.hand.board().is_empty());
        second_boards += usize::from(table.hand.second_board().is_some());
    });
    assert!(redeals > 100);
    assert!(shared_cards > 100);
    assert!(second_boards > 100);
}

#[test]
fn accepts_exactly_offered_choices() {
    for_each_table(25, |mut table, rng| {
        while !table.hand.is_over() {
            table.probe_all_actions();
            if rng.random_bool(0.01) {
                table.apply_forfeit(vec![rng.random_range(0..table.hand.player_count())], rng);
            } else {
                table.play_random_action(rng);
            }
        }
    });
}

#[test]
fn allows_forfeit_at_every_point() {
    for_each_table(12, |mut table, rng| {
        while !table.hand.is_over() {
            let live = table.list_live_players();
            let groups = [live.sample(rng, 2).copied().collect(), live.clone()];
            for players in live.iter().map(|&player| vec![player]).chain(groups) {
                let mut table = table.clone();
                table.apply_forfeit(players, rng);
                while !table.hand.is_over() {
                    table.play_random_action(rng);
                }
                table.check_outcome();
            }
            table.play_random_action(rng);
        }
    });
}

#[test]
fn cards_to_come_is_tight_upper_bound() {
    for_each_table(300, |mut table, rng| {
        let mut forecasts = Vec::new();
        while !table.hand.is_over() {
            let hand = &table.hand;
            let exact = hand.is_betting_over().then_some(hand.second_board().is_some());
            forecasts.push((
                table.dealt + hand.count_cards_to_come(),
                hand.count_second_run_cards(),
                exact,
                hand.street(),
            ));
            table.play_random_action(rng);
        }
        let twice = table.hand.second_board().is_some();
        for (total, second_run, exact, street) in forecasts {
            assert!(table.dealt <= total + if twice { second_run } else { 0 }, "street {street}");
            assert!(exact != Some(twice) || table.dealt == total, "street {street}");
        }
    });
}
