//! Generated referee deals. The tests of the command line include this file too.

use cutcard_chains::U256;
use cutcard_chains::falken::anchor::CONTRACT;
use cutcard_chains::falken::{Player, Record};
use cutcard_deck::referee::{self, Deal, Layout, Round, Variant};

pub const TABLE: [u8; 32] = [0xab; 32];

/// An honest hand in which every card is shown.
pub fn build_record(round: u64, variant: Variant, seats: u8) -> Record {
    let context = Round { contract: CONTRACT.address.into(), match_id: TABLE, round };
    let addresses: Vec<_> = (0..seats).map(|seat| referee::derive_address(&[seat; 32])).collect();
    let salts: Vec<_> = (0..seats)
        .map(|seat| referee::derive_blind(&U256::from(round).to_be_bytes(), seat))
        .collect();
    let deal = Deal::new(&context.derive_seed(&salts));
    let cards = |positions: &mut dyn Iterator<Item = u8>| {
        Vec::from_iter(positions.map(|at| deal.deck()[usize::from(at)]))
    };
    let layout = Layout::new(variant, seats.into()).unwrap();

    let players = addresses
        .iter()
        .zip(&salts)
        .map(|(address, salt)| Player::new(*address, context.commit_salt(address, salt)));
    let record = Record::new(
        context,
        variant,
        players.collect(),
        context.compute_receipt(variant, &addresses, deal.leaves()),
    );
    let mut record = record
        .with_salts(salts.into_iter().map(Some))
        .with_board(&cards(&mut layout.get_board_positions()));
    for seat in 0..seats.into() {
        record = record.with_hand(seat, &cards(&mut layout.get_hand_positions(seat).unwrap()));
        if let Some(slots) = layout.get_positions_after_draw(seat, 0b10110) {
            record = record.with_draw(seat, 0b10110, Some(&cards(&mut slots.into_iter())));
        }
    }
    record
}
