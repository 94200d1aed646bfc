//! Settings and lists of bots that the arena rejects.

use std::assert_matches;

use cutcard_client::Caller;
use cutcard_client::arena::{Arena, ArenaError, Contestant, Plain, Standings};
use cutcard_protocol::Form;

fn play_match(options: Form, bot_count: usize) -> Result<Standings, ArenaError> {
    let bots = vec![Contestant::new("call".parse().unwrap(), || Caller); bot_count];
    Arena::new(options.terms().unwrap(), bots, 1, 1).plain(Plain::default(), None, |_| {})
}

#[test]
fn rejects_more_bots_than_seats() {
    let result = play_match(Form { seats: Some(2), ..Form::default() }, 3);
    assert_matches!(result, Err(ArenaError::InvalidBotCount { seat_count: 2, bot_count: 3 }));
}

#[test]
fn rejects_tournament() {
    let result = play_match(Form { sit_and_go: Some(10), ..Form::default() }, 2);
    assert_matches!(result, Err(ArenaError::UnsupportedSettings));
}
