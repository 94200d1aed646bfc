//! Verification of a record by recomputing its deal from the salts.

use cutcard_deck::CARDS;
use cutcard_deck::referee::{Deal, Layout};

use super::{Check, Failure, Record};

impl Record {
    /// Checks the deal, and returns how many claimed cards it compared with the deck.
    pub fn verify(&self) -> Result<usize, Failure> {
        let layout =
            self.build_layout().map_err(|message| Check::Malformed.build_failure(message))?;
        let round = self.to_round();
        let build_salt_failure = |check, seat: usize, description| {
            let message =
                format!("the salt of seat {seat} ({}) {description}", self.players[seat].address);
            Failure { check, seat: Some(seat), message }
        };
        for (seat, player) in self.players.iter().enumerate() {
            if player.salt.is_some_and(|salt| {
                round.commit_salt(&player.address.into(), &salt.0) != player.commit
            }) {
                return Err(build_salt_failure(
                    Check::CommitMismatch,
                    seat,
                    "does not give its commit",
                ));
            }
        }
        let seed = round.derive_seed(
            &self
                .collect_salts()
                .map_err(|seat| build_salt_failure(Check::Incomplete, seat, "was not revealed"))?,
        );
        if self.claimed.seed.is_some_and(|claimed| claimed != seed) {
            return Err(Check::SeedMismatch
                .build_failure("the referee's seed is not the one that the salts give"));
        }
        let deal = Deal::new(&seed);
        let addresses: Vec<_> = self.players.iter().map(|player| player.address.into()).collect();
        if round.compute_receipt(self.variant, &addresses, deal.leaves()) != self.receipt {
            return Err(Check::ReceiptMismatch
                .build_failure("the referee's receipt is not for the deck that the salts give"));
        }
        self.compare_cards(layout, deal.deck())
    }

    fn build_layout(&self) -> Result<Layout, String> {
        let layout =
            Layout::new(self.variant, self.players.len()).map_err(|error| error.to_string())?;
        let players = &self.players;
        let claimed = &self.claimed;
        let mut earlier_seats =
            players.iter().enumerate().map(|(seat, player)| (&players[..seat], player.address));
        let hands = claimed.hands.iter().chain(&claimed.final_hands).flatten();
        if self.round == 0 || self.match_id.0.is_zero() {
            Err("rounds and match ids count from 1".into())
        } else if let Some((_, address)) =
            earlier_seats.find(|(seats, it)| seats.iter().any(|p| p.address == *it))
        {
            Err(format!("{address} has two seats"))
        } else if claimed.hands.len().max(claimed.final_hands.len()).max(self.discards.len())
            > players.len()
        {
            Err(format!("there are more hands or discard masks than the {} players", players.len()))
        } else if let Some(card) =
            hands.flatten().chain(&claimed.board).find(|&&card| usize::from(card) >= CARDS)
        {
            Err(format!("there is no card {card}: cards are 0 to 51"))
        } else if let Some(mask) = self.discards.iter().find(|&&mask| mask > 31) {
            Err(format!("there is no discard mask {mask}: masks are 0 to 31"))
        } else if claimed.final_hands.iter().skip(self.discards.len()).any(Option::is_some) {
            Err("a final hand has no discard mask".into())
        } else {
            Ok(layout)
        }
    }

    fn compare_cards(&self, layout: Layout, deck: &[u8; CARDS]) -> Result<usize, Failure> {
        let mismatch = |description: String| {
            Check::CardMismatch.build_failure(format!("{description} is not what the deck gives"))
        };
        let mut compared = 0;
        for (seat, cards) in iter_shown_hands(&self.claimed.hands) {
            compared += match_card_prefix(
                cards,
                layout.get_hand_positions(seat).into_iter().flatten(),
                deck,
            )
            .ok_or_else(|| mismatch(format!("the hand of seat {seat}")))?;
        }
        for (seat, cards) in iter_shown_hands(&self.claimed.final_hands) {
            compared += match_card_prefix(
                cards,
                layout.get_positions_after_draw(seat, self.discards[seat]).into_iter().flatten(),
                deck,
            )
            .ok_or_else(|| mismatch(format!("the final hand of seat {seat}")))?;
        }
        Ok(compared
            + match_card_prefix(&self.claimed.board, layout.get_board_positions(), deck)
                .ok_or_else(|| mismatch("the board".into()))?)
    }
}

fn iter_shown_hands(hands: &[Option<Vec<u8>>]) -> impl Iterator<Item = (usize, &[u8])> {
    hands.iter().enumerate().filter_map(|(seat, cards)| Some((seat, cards.as_deref()?)))
}

/// Returns the length of `cards` if they are a prefix of the cards at `positions` in `deck`.
fn match_card_prefix(
    cards: &[u8],
    positions: impl Iterator<Item = u8>,
    deck: &[u8; CARDS],
) -> Option<usize> {
    let dealt = positions.take(cards.len()).map(|position| &deck[usize::from(position)]);
    dealt.eq(cards).then_some(cards.len())
}
