//! Replays one PHH hand.

use cutcard_rules::{Chips, Game, Hand, Limit, Setup};
use toml_parser::decoder::{IntegerRadix, ScalarKind};

use super::document::{Document, Scalar};
use super::winnings::check_winnings;
use super::{DEAD_BLINDS_KEY, EVENTS_KEY, POSTS_KEY, action, reverse_heads_up};
use crate::amount::{Amount, ChipUnit};
use crate::error::{ActionError, ReplayError};
use crate::excerpt::Excerpt;
use crate::replay::{Replay, start_hand};

pub(super) fn replay_hand(
    text: &str,
    first_line: u64,
    replay: &mut Replay,
) -> Result<(), ReplayError> {
    let (document, parsed) = Document::parse(text, first_line);
    replay.hand = document.name.as_deref().map(str::to_owned);
    parsed?;
    let game = read_game(&document)?;
    replay.game = Some(game);
    replay.players = document
        .get_list("players")?
        .unwrap_or_default()
        .iter()
        .map(|name| name.text.to_string())
        .collect();

    let mut fields = AmountReader { document: &document, unit: ChipUnit::default() };
    let raw_setup = RawSetup::from_fields(&mut fields, game)?;
    let recorded = fields.read_amounts("finishing_stacks")?;
    let actions = require_field("actions", read_strings(&document, "actions")?)?;
    let mut unit = fields.unit;
    // The unit must be final before the hand starts, so the raises are scanned first.
    actions
        .iter()
        .filter_map(|text| action::parse_fractional_amount(&text.text))
        .for_each(|amount| unit.extend_precision(amount));
    let mut hand = start_hand(raw_setup.into_setup(game, unit), unit)?;

    let build_event_error = |text: &str, error: ActionError| ReplayError::Event {
        key: EVENTS_KEY,
        text: Excerpt::new(text),
        error,
    };
    let events = read_strings(&document, EVENTS_KEY)?.unwrap_or_default().iter().map(
        |Scalar { text, .. }| {
            action::parse_event(text)
                .map(|(index, event)| (index, event, text))
                .map_err(|error| build_event_error(text, error))
        },
    );
    let mut events = events.collect::<Result<Vec<_>, _>>()?.into_iter().peekable();
    for index in 0..=actions.len() {
        while let Some((_, event, text)) = events.next_if(|&(before, ..)| before == index) {
            hand.apply(event)
                .map_err(|error| build_event_error(text, ActionError::Rule { error, unit }))?;
        }
        if let Some(Scalar { text, .. }) = actions.get(index) {
            action::apply_action(&mut hand, text, unit)
                .map_err(|error| ReplayError::at_action(index, text, error))?;
        }
    }
    if let Some((_, _, text)) = events.next() {
        return Err(build_event_error(text, ActionError::EventOutOfOrder));
    }
    replay.record_final_stacks(&hand, unit)?;

    if let Some(recorded) = recorded {
        check_finishing_stacks(&recorded, &hand, unit, replay)?;
    }
    match fields.read_amounts("winnings")? {
        Some(winnings) => check_winnings(&winnings, &hand, unit, replay),
        None => Ok(()),
    }
}

fn check_finishing_stacks(
    recorded: &[Amount],
    hand: &Hand,
    unit: ChipUnit,
    replay: &Replay,
) -> Result<(), ReplayError> {
    let key = "finishing_stacks";
    let player_count = hand.player_count();
    if recorded.len() != player_count {
        return Err(ReplayError::ListLength { key, length: recorded.len(), player_count });
    }
    match (0..hand.player_count())
        .find(|&player| unit.to_chips(recorded[player]) != hand.get_stack(player))
    {
        None => Ok(()),
        Some(player) => Err(ReplayError::ResultMismatch {
            key,
            player: replay.get_player_name(player),
            recorded: recorded[player],
            expected: unit.to_amount(hand.get_stack(player)),
        }),
    }
}

fn require_field<T>(key: &'static str, value: Option<T>) -> Result<T, ReplayError> {
    value.ok_or(ReplayError::MissingField { key })
}

fn read_game(document: &Document) -> Result<Game, ReplayError> {
    let code = &require_field("variant", document.get_scalar("variant")?)?.text;
    // Comparing codes exactly is much faster than the lenient parser.
    let exact = Game::ALL.into_iter().find(|game| game.get_code() == code);
    Ok(exact.map_or_else(|| code.parse(), Ok)?)
}

fn read_strings<'d, 'a>(
    document: &'d Document<'a>,
    key: &'static str,
) -> Result<Option<&'d [Scalar<'a>]>, ReplayError> {
    let list = document.get_list(key)?;
    match list.unwrap_or_default().iter().find(|value| value.kind != ScalarKind::String) {
        Some(value) => Err(ReplayError::NotString { key, value: Excerpt::new(&value.text) }),
        None => Ok(list),
    }
}

/// Reads a Boolean field, which defaults to false.
fn read_flag(document: &Document, key: &'static str) -> Result<bool, ReplayError> {
    match document.get_scalar(key)?.map(|value| value.kind) {
        None => Ok(false),
        Some(ScalarKind::Boolean(flag)) => Ok(flag),
        Some(_) => Err(ReplayError::FieldType { key, expected: "true or false" }),
    }
}

/// Reads amounts from `document`, and keeps `unit` small enough for all of them.
struct AmountReader<'d, 'a> {
    document: &'d Document<'a>,
    unit: ChipUnit,
}

impl AmountReader<'_, '_> {
    /// Returns the magnitude of `value`, and whether it is negative.
    fn read_signed(
        &mut self,
        key: &'static str,
        value: &Scalar,
    ) -> Result<(Amount, bool), ReplayError> {
        let (digits, negative) =
            value.text.strip_prefix('-').map_or((&*value.text, false), |rest| (rest, true));
        let amount = match value.kind {
            ScalarKind::Float if digits.ends_with("inf") => {
                return Err(ReplayError::UnknownAmount { key });
            }
            ScalarKind::Integer(IntegerRadix::Dec) | ScalarKind::Float => Amount::parse(digits),
            _ => return Err(ReplayError::NotDecimal { key, value: Excerpt::new(&value.text) }),
        };
        let amount = amount.map_err(|error| ReplayError::FieldAmount { key, error })?;
        self.unit.extend_precision(amount);
        Ok((amount, negative))
    }

    fn read_unsigned(&mut self, key: &'static str, value: &Scalar) -> Result<Amount, ReplayError> {
        match self.read_signed(key, value)? {
            (amount, false) => Ok(amount),
            (amount, true) => Err(ReplayError::NegativeAmount { key, amount }),
        }
    }

    /// Reads the field `key` if the game requires it, and otherwise returns zero.
    fn read_bet_size(
        &mut self,
        key: &'static str,
        is_required: bool,
    ) -> Result<Amount, ReplayError> {
        if is_required {
            self.read_unsigned(key, require_field(key, self.document.get_scalar(key)?)?)
        } else {
            Ok(Amount::default())
        }
    }

    fn read_amounts(&mut self, key: &'static str) -> Result<Option<Vec<Amount>>, ReplayError> {
        self.document
            .get_list(key)?
            .map(|list| list.iter().map(|value| self.read_unsigned(key, value)).collect())
            .transpose()
    }
}

/// A hand's setup in decimal amounts, before its `ChipUnit` is known.
struct RawSetup {
    stacks: Vec<Amount>,
    antes: Vec<Amount>,
    /// Each magnitude, and whether it is negative. A negative blind is a post.
    blinds: Vec<(Amount, bool)>,
    posts: Option<Vec<Amount>>,
    dead_blinds: Vec<Amount>,
    /// The bring-in, small bet, big bet and minimum bet.
    bet_sizes: [Amount; 4],
    ante_trimming: bool,
}

impl RawSetup {
    fn from_fields(fields: &mut AmountReader, game: Game) -> Result<RawSetup, ReplayError> {
        const BLINDS: &str = "blinds_or_straddles";
        let is_fixed_limit = game.get_limit() == Limit::Fixed;
        let blinds = fields.document.get_list(BLINDS)?;
        let blinds = if game.is_stud() {
            blinds.unwrap_or_default()
        } else {
            require_field(BLINDS, blinds)?
        };
        let setup = RawSetup {
            stacks: require_field("starting_stacks", fields.read_amounts("starting_stacks")?)?,
            antes: require_field("antes", fields.read_amounts("antes")?)?,
            blinds: blinds
                .iter()
                .map(|value| fields.read_signed(BLINDS, value))
                .collect::<Result<_, _>>()?,
            posts: fields.read_amounts(POSTS_KEY)?,
            dead_blinds: fields.read_amounts(DEAD_BLINDS_KEY)?.unwrap_or_default(),
            bet_sizes: [
                fields.read_bet_size("bring_in", game.is_stud())?,
                fields.read_bet_size("small_bet", is_fixed_limit)?,
                fields.read_bet_size("big_bet", is_fixed_limit)?,
                fields.read_bet_size("min_bet", !is_fixed_limit)?,
            ],
            ante_trimming: read_flag(fields.document, "ante_trimming_status")?,
        };
        if setup.posts.is_some() && setup.blinds.iter().any(|&(_, negative)| negative) {
            return Err(ReplayError::ConflictingPosts { key: POSTS_KEY });
        }
        Ok(setup)
    }

    fn into_setup(self, game: Game, unit: ChipUnit) -> Setup {
        let chips = |amounts: Vec<Amount>| {
            amounts.into_iter().map(|amount| unit.to_chips(amount)).collect::<Vec<Chips>>()
        };
        let with_sign = |negative: bool| {
            let part = |&(amount, sign): &(Amount, bool)| {
                if sign == negative { unit.to_chips(amount) } else { 0 }
            };
            reverse_heads_up(self.blinds.iter().map(part).collect())
        };
        let [bring_in, small_bet, big_bet, min_bet] =
            self.bet_sizes.map(|size| unit.to_chips(size));
        Setup {
            game,
            blinds: with_sign(false),
            posts: self.posts.map_or_else(|| with_sign(true), chips),
            stacks: chips(self.stacks),
            antes: reverse_heads_up(chips(self.antes)),
            dead_blinds: chips(self.dead_blinds),
            bring_in,
            small_bet,
            big_bet,
            min_bet,
            ante_trimming: self.ante_trimming,
        }
    }
}
