//! Look-alike and blank names are refused at admission, and labelled where a ledger contains them.

use std::assert_matches;

use cutcard_protocol::{
    Body, Entry, Id, Kind, NameError, NamePin, Notice, PlayerLookupError, Request, SeatRequest,
    Table,
};

use crate::sim::{Simulation, Strategy, build_form, create_identity};

fn build_seat_request(name: &str) -> Request {
    Request::Sit(SeatRequest {
        name: name.parse().unwrap(),
        kind: Kind::Person,
        seat: None,
        buy_in: None,
    })
}

/// A table whose ledger seats identity `index` as `names[index]`, with no admission check.
fn seat_players(names: &[&str]) -> Table {
    let mut table = Table::new(Simulation::new(1, &build_form("NT", 9), 0).config.clone());
    for (index, name) in names.iter().enumerate() {
        let body = Body::Request { page: 0, counter: 0, request: build_seat_request(name) };
        table.apply(&Entry::sign(&create_identity(index), table.id(), body)).unwrap();
    }
    table
}

fn check_admission(table: &Table, name: &str) -> Result<(), NameError> {
    table.check_name_admission(create_identity(9).id(), &build_seat_request(name))
}

#[test]
fn rejects_look_alike_names() {
    let table = seat_players(&["Alice", "José"]);
    for name in [
        "\u{410}lice",
        "AIice",
        "A1ice",
        "Ａlice",
        "𝐀lice",
        "Ali\u{34f}ce",
        "Alice\u{3164}",
        "Jose\u{301}",
        "JOSÉ",
    ] {
        assert_matches!(
            check_admission(&table, name),
            Err(NameError::LookAlike { .. }),
            "{name:?}"
        );
    }
}

#[test]
fn host_refuses_look_alike_name() {
    let mut sim = Simulation::new(1, &build_form("NT", 3), 2);
    sim.submit_request(0, build_seat_request("Alice")).unwrap();
    let name = "\u{410}lice";
    let expected =
        NameError::LookAlike { name: name.parse().unwrap(), existing: "Alice".parse().unwrap() };
    assert_eq!(sim.submit_request(1, build_seat_request(name)), Err(expected.to_string()));
}

#[test]
fn rejects_blank_names() {
    let table = seat_players(&[]);
    for name in [
        "\u{200b}",
        "\u{3164}",
        "\u{2800}\u{2800}",
        "\u{115f}\u{1160}",
        "\u{e0041}",
        "\u{ffa0}",
        "\u{301}",
    ] {
        assert_eq!(check_admission(&table, name), Err(NameError::Blank), "{name:?}");
    }
}

#[test]
fn admits_distinct_names() {
    let table = seat_players(&["Alice", "Jose"]);
    for name in ["Alicia", "Alice 2", "Алиса", "José", "李明", "🂡", "Bot #2"] {
        assert_eq!(check_admission(&table, name), Ok(()), "{name:?}");
    }
}

#[test]
fn labels_colliding_names_with_64_bits() {
    let table = seat_players(&["Alice", "\u{410}lice", "Bob"]);
    let labels = table.state().get_labels();
    let get_label = |index: usize| {
        labels
            .get_label(create_identity(index).id(), &table.state().accounts[index].name)
            .to_string()
    };
    assert_eq!(get_label(0), format!("Alice #{:.16}", create_identity(0).id().to_string()));
    assert_eq!(get_label(2), "Bob");
    assert_eq!(table.state().find_player(&get_label(1)), Ok(create_identity(1).id()));
    assert_eq!(check_admission(&table, &get_label(0)), Err(NameError::ImitatesLabel));
}

#[test]
fn refuses_ambiguous_lookup() {
    let prefix = create_identity(0).id().format_short();
    let table = seat_players(&["Alice", "\u{410}lice", &prefix]);
    assert_matches!(table.state().find_player("Alice"), Err(PlayerLookupError::Ambiguous { .. }));
    assert_matches!(table.state().find_player(&prefix), Err(PlayerLookupError::Ambiguous { .. }));
    assert_matches!(table.state().find_player("Carol"), Err(PlayerLookupError::NotFound(_)));
}

/// Client 0 watches client 1 sit down as Bob, with `pins` from earlier tables.
fn observe_bob_joining(pins: Vec<NamePin>) -> Simulation {
    let mut sim = Simulation::new(1, &build_form("NT", 3), 2);
    let mut seat = sim.clients[0].seat.take().unwrap().with_eager_verification();
    seat.load_name_pins(pins);
    sim.clients[0].seat = Some(seat);
    sim.set_style(Strategy::Manual);
    sim.submit_request(1, build_seat_request("Bob")).unwrap();
    sim.advance_time(10);
    sim
}

fn list_mismatches(sim: &Simulation) -> Vec<Id> {
    let notices = sim.clients[0].notices.iter();
    notices
        .filter_map(
            |notice| if let Notice::NameMismatch { id, .. } = notice { Some(*id) } else { None },
        )
        .collect()
}

#[test]
fn pins_name_on_first_use() {
    let pins =
        observe_bob_joining(Vec::new()).clients[0].seat.as_mut().unwrap().take_new_name_pins();
    assert_eq!(pins, [NamePin { name: "Bob".parse().unwrap(), id: create_identity(1).id() }]);
    assert_eq!(list_mismatches(&observe_bob_joining(pins)), []);
}

#[test]
fn warns_when_pinned_name_has_another_identity() {
    let sim = observe_bob_joining(vec![NamePin {
        name: "B\u{43e}b".parse().unwrap(),
        id: create_identity(7).id(),
    }]);
    assert_eq!(list_mismatches(&sim), [create_identity(1).id()]);
}
