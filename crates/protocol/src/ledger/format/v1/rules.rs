//! Format 1's layouts of the types from `cutcard_rules`.

use std::io::{self, Read, Write};

use cutcard_rules::{Button, Game, LevelLength, Owed, Stakes, Tournament};

use super::{Codec, FormatError, decode_from_slice};

/// The code of each game. A game's index here is its byte.
const GAME_CODES: [&str; 20] = [
    "NT", "FT", "NS", "PO", "FO/8", "F7S", "F7S/8", "FR", "N2L1D", "F2L3D", "FB", "PT", "NO", "FO",
    "PO/8", "N7S", "P7S", "N5D", "P5D", "F5D",
];

/// The number of seats that a button has blinds for, and the most that a table may have.
pub(super) const MAX_SEATS: usize = 9;

/// The size of an encoded [`ButtonLayout`] in which every option is present.
const MAX_BUTTON_SIZE: usize = 4 + 3 * MAX_SEATS;

impl Codec for Game {
    fn encode<W: Write>(&self, writer: &mut W) -> io::Result<()> {
        let index = GAME_CODES.iter().position(|&code| code == self.get_code());
        writer.write_all(&[index.ok_or(FormatError::Unrepresentable { name: "game" })? as u8])
    }

    fn decode<R: Read>(reader: &mut R) -> io::Result<Self> {
        let tag = u8::decode(reader)?;
        let code = GAME_CODES.get(usize::from(tag)).copied();
        let game = Game::ALL.into_iter().find(|game| Some(game.get_code()) == code);
        Ok(game.ok_or(FormatError::UnknownTag { type_name: "Game", tag })?)
    }
}

define_struct!(Stakes { small_blind: u64, big_blind: u64, ante: u64, big_blind_ante: bool });

define_struct! {
    Tournament {
        buy_in: u64,
        starting_stack: u64,
        levels: Vec<Stakes>,
        level_length: LevelLength,
        payouts: Vec<u32>,
    }
}

define_enum! {
    LevelLength {
        0 => Hands(count: u32),
        1 => Seconds(count: u32),
    }
}

/// The fields of a [`Button`], which are private to its crate.
struct ButtonLayout {
    last: Option<ButtonPositions>,
    owed: [Option<Owed>; MAX_SEATS],
}

struct ButtonPositions {
    button: u8,
    small_blind: u8,
    big_blind: u8,
}

define_struct!(ButtonLayout { last: Option<ButtonPositions>, owed: [Option<Owed>; MAX_SEATS] });
define_struct!(ButtonPositions { button: u8, small_blind: u8, big_blind: u8 });
define_struct!(Owed { small_blind: bool, big_blind: bool });

impl Codec for [Option<Owed>; MAX_SEATS] {
    fn encode<W: Write>(&self, writer: &mut W) -> io::Result<()> {
        self.iter().try_for_each(|owed| owed.encode(writer))
    }

    fn decode<R: Read>(reader: &mut R) -> io::Result<Self> {
        let mut seats = [None; MAX_SEATS];
        for owed in &mut seats {
            *owed = Codec::decode(reader)?;
        }
        Ok(seats)
    }
}

/// A [`Button`] exposes its fields only as Borsh bytes. Both directions convert them through
/// [`ButtonLayout`], so a button with another field or seat count fails instead of changing the
/// format.
impl Codec for Button {
    fn encode<W: Write>(&self, writer: &mut W) -> io::Result<()> {
        let mut buffer = io::Cursor::new([0; MAX_BUTTON_SIZE]);
        borsh::to_writer(&mut buffer, self)?;
        decode_from_slice::<ButtonLayout>(get_written_bytes(&buffer))?.encode(writer)
    }

    fn decode<R: Read>(reader: &mut R) -> io::Result<Self> {
        let mut buffer = io::Cursor::new([0; MAX_BUTTON_SIZE]);
        ButtonLayout::decode(reader)?.encode(&mut buffer)?;
        borsh::from_slice(get_written_bytes(&buffer))
    }
}

fn get_written_bytes(buffer: &io::Cursor<[u8; MAX_BUTTON_SIZE]>) -> &[u8] {
    &buffer.get_ref()[..buffer.position() as usize]
}
