//! Moves the button and blinds between hands, and tracks missed blinds.

use borsh::{BorshDeserialize, BorshSerialize};
use serde::{Deserialize, Serialize};

use crate::house_rules::straddle;
use crate::{Chips, Game, MAX_SEATS, Setup, SetupError, Stakes};

/// A player who will be dealt into the next hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entrant {
    /// The seat index, below [`MAX_SEATS`].
    pub seat: usize,
    /// The starting stack, at least 1.
    pub stack: Chips,
    /// Whether the player straddles if the rules allow it in this hand.
    pub straddle: bool,
}

/// The seating and forced bets of one hand.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lineup {
    /// The seat index of each player, starting left of the button.
    pub seats: Vec<usize>,
    /// The seat with the button, which may be dead: empty, or not dealt in.
    pub button: usize,
    /// The seat that posts the small blind, unless that is dead or the game is stud.
    pub small_blind: Option<usize>,
    /// The seat that posts the big blind, unless the game is stud.
    pub big_blind: Option<usize>,
    /// The initial state of the hand.
    pub setup: Setup,
}

/// The blinds that a seat must post to be dealt in before the big blind reaches it.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    BorshSerialize,
    BorshDeserialize,
    Serialize,
    Deserialize,
)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Owed {
    /// Whether a dead small blind is owed.
    pub small_blind: bool,
    /// Whether a live big blind is owed.
    pub big_blind: bool,
}

impl Owed {
    const NEW_PLAYER: Owed = Owed { small_blind: false, big_blind: true };

    /// Returns the total owed at `stakes`.
    pub fn to_chips(self, stakes: Stakes) -> Chips {
        let small = Chips::from(self.small_blind) * stakes.small_blind;
        small.saturating_add(Chips::from(self.big_blind) * stakes.big_blind)
    }
}

/// The seats of the button and blinds in one hand. `button` and `small` may be dead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
struct ButtonPositions {
    button: u8,
    small: u8,
    big: u8,
}

/// The state that a table keeps between hands: the last blind positions, and the missed blinds.
#[derive(Clone, Debug, Default, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Button {
    last: Option<ButtonPositions>,
    /// The blinds that each seat owes. `None` until its occupant has been dealt in.
    owed: [Option<Owed>; MAX_SEATS],
}

/// Iterates over all seats clockwise, starting after `seat` and ending with it.
fn iter_seats_clockwise(seat: usize) -> impl DoubleEndedIterator<Item = usize> {
    (1..=MAX_SEATS).map(move |step| (seat + step) % MAX_SEATS)
}

/// Iterates clockwise over the seats strictly between `from` and `to`.
fn iter_seats_between(from: usize, to: usize) -> impl Iterator<Item = usize> {
    iter_seats_clockwise(from).take_while(move |&seat| seat != to)
}

impl Button {
    /// Advances the blinds and returns the lineup of a hand in which all `entrants` play. `absent`
    /// lists the occupied seats that sit out. On an error, the state is unchanged.
    pub fn start_hand(
        &mut self,
        game: Game,
        stakes: Stakes,
        entrants: &[Entrant],
        absent: &[usize],
    ) -> Result<Lineup, SetupError> {
        stakes.check_amounts()?;
        if !(2..=game.max_seats()).contains(&entrants.len()) {
            return Err(SetupError::Players {
                game,
                players: entrants.len(),
                most: game.max_seats(),
            });
        }
        let mut is_listed = [false; MAX_SEATS];
        for seat in entrants.iter().map(|entrant| entrant.seat).chain(absent.iter().copied()) {
            if is_listed.get_mut(seat).is_none_or(|is_listed| std::mem::replace(is_listed, true)) {
                return Err(SetupError::Seat(seat));
            }
        }
        let find_entrant = |seat| entrants.iter().find(|entrant| entrant.seat == seat);
        // Stud has no blinds, so the button does not move.
        let positions = self
            .last
            .filter(|_| game.is_stud())
            .unwrap_or_else(|| self.compute_next_positions(entrants));
        let [button, small, big] = [positions.button, positions.small, positions.big]
            .map(|seat| usize::from(seat) % MAX_SEATS);
        let order: Vec<&Entrant> = iter_seats_clockwise(button).filter_map(find_entrant).collect();
        let player = |seat| order.iter().position(|entrant| entrant.seat == seat);
        let stacks = order.iter().map(|entrant| entrant.stack).collect();
        let big_player = player(big).unwrap_or(0);
        let mut setup = Setup::with_blinds_at(game, stakes, stacks, player(small), big_player);
        let blinds = !game.is_stud();
        // Heads-up, both players already post a blind.
        if blinds && order.len() > 2 {
            self.add_extra_blinds(&mut setup, stakes, &order, big_player);
        }
        setup.check_consistency()?;
        if blinds {
            self.record_missed_blinds(positions, absent);
            entrants.iter().for_each(|entrant| self.owed[entrant.seat] = Some(Owed::default()));
            self.last = Some(positions);
        }
        Ok(Lineup {
            seats: order.iter().map(|entrant| entrant.seat).collect(),
            button,
            small_blind: (blinds && find_entrant(small).is_some()).then_some(small),
            big_blind: blinds.then_some(big),
            setup,
        })
    }

    /// Clears the record of `seat`, so that its next occupant is a new player.
    pub fn vacate_seat(&mut self, seat: usize) {
        if let Some(owed) = self.owed.get_mut(seat) {
            *owed = None;
        }
    }

    /// Returns the blinds that `seat` owes. A new player in a running game owes a big blind, so
    /// leaving and rejoining avoids no blind.
    pub fn get_owed_blinds(&self, seat: usize) -> Owed {
        let default_owed = if self.last.is_some() { Owed::NEW_PLAYER } else { Owed::default() };
        self.owed.get(seat).copied().flatten().unwrap_or(default_owed)
    }

    /// Moves the big blind to the next entrant. The small blind and the button move to the previous
    /// big and small blind seats, even if those are dead.
    fn compute_next_positions(&self, entrants: &[Entrant]) -> ButtonPositions {
        let is_entrant = |seat: &usize| entrants.iter().any(|entrant| entrant.seat == *seat);
        let after = |seat| iter_seats_clockwise(seat).find(is_entrant).unwrap_or(seat);
        let before =
            |seat| iter_seats_clockwise(seat).rev().skip(1).find(is_entrant).unwrap_or(seat);
        let (button, small) = match self.last {
            Some(last) => (usize::from(last.small) % MAX_SEATS, usize::from(last.big) % MAX_SEATS),
            None => {
                let button = after(MAX_SEATS - 1);
                (button, if entrants.len() == 2 { button } else { after(button) })
            }
        };
        let big = after(small);
        let (button, small) = if entrants.len() == 2 {
            (after(big), after(big))
        } else if iter_seats_between(big, small)
            .skip_while(|seat| !is_entrant(seat))
            .any(|seat| seat == button)
        {
            (button, small)
        } else {
            // New players have joined a short table, and a blind would otherwise act last.
            (before(small), small)
        };
        ButtonPositions { button: button as u8, small: small as u8, big: big as u8 }
    }

    /// Adds a straddle, and the blinds that new and returning players owe. `big` is the big blind's
    /// index in `order`.
    fn add_extra_blinds(&self, setup: &mut Setup, stakes: Stakes, order: &[&Entrant], big: usize) {
        let under_the_gun = (big + 1) % order.len();
        if order[under_the_gun].straddle {
            straddle::post_straddle(setup, stakes, under_the_gun);
        }
        let owed = |player: usize| {
            if player == big { Owed::default() } else { self.get_owed_blinds(order[player].seat) }
        };
        let amounts = |amount: &dyn Fn(usize) -> Chips| {
            let is_any_owed = (0..order.len()).any(|player| amount(player) > 0);
            if is_any_owed { (0..order.len()).map(amount).collect() } else { Vec::new() }
        };
        setup.posts = amounts(&|player| {
            Chips::from(owed(player).big_blind)
                * stakes.big_blind.saturating_sub(setup.blinds[player])
        });
        setup.dead_blinds =
            amounts(&|player| Chips::from(owed(player).small_blind) * stakes.small_blind);
    }

    fn record_missed_blinds(&mut self, positions: ButtonPositions, absent: &[usize]) {
        let Some(last) = self.last else { return };
        let last_big = usize::from(last.big) % MAX_SEATS;
        // A player who has never been dealt in has missed nothing, and remains a new player.
        for &seat in absent {
            if let Some(owed) = &mut self.owed[seat] {
                let passed =
                    iter_seats_between(last_big, positions.big.into()).any(|passed| passed == seat);
                owed.big_blind |= passed;
                owed.small_blind |= passed || seat == last_big;
            }
        }
    }
}
