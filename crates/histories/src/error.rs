//! The reasons why an imported hand is invalid or incomplete.

use cutcard_protocol::Verdict;
use cutcard_rules::{ParseCardError, ParseGameError, RuleError, SetupError};

use crate::amount::{Amount, AmountError, ChipUnit};
use crate::excerpt::Excerpt;

/// The reason why a hand is not valid. A `player` field holds a name from the file.
#[derive(Clone, Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum ReplayError {
    #[error("the hand is longer than the limit of {limit} bytes")]
    TooLong { limit: usize },
    #[error("{error}{}", unit.format_unit_suffix())]
    Setup { error: SetupError, unit: ChipUnit },
    #[error("action {index}, {text}: {error}")]
    Action { index: usize, text: Excerpt, error: ActionError },
    /// Cards that the file does not name cannot be dealt after its last action.
    #[error(transparent)]
    FinalDeal(ActionError),
    #[error(transparent)]
    Amount(#[from] AmountError),
    #[error("the hand stops early: {player} is to {action}")]
    AwaitsPlayer { player: String, action: &'static str },
    #[error("the hand stops early: the board is to be dealt")]
    AwaitsBoard,

    // Formats with named fields.
    #[error("line {line} is not TOML: {description}")]
    TomlSyntax { line: u64, description: String },
    #[error("the field `{key}` is missing")]
    MissingField { key: &'static str },
    #[error(
        "`{key}` is given twice; in a file of several hands, each starts with a line such as [1]"
    )]
    DuplicateField { key: &'static str },
    #[error("`{key}` must be {expected}")]
    FieldType { key: &'static str, expected: &'static str },
    #[error("`{key}` must hold strings, but {value} has no quotes")]
    NotString { key: &'static str, value: Excerpt },
    #[error("`{key}`: {value} must be a decimal number, without quotes")]
    NotDecimal { key: &'static str, value: Excerpt },
    #[error("`{key}`: {error}")]
    FieldAmount { key: &'static str, error: AmountError },
    #[error("`{key}` has an unknown amount (inf)")]
    UnknownAmount { key: &'static str },
    #[error("`{key}` has the negative amount -{amount}")]
    NegativeAmount { key: &'static str, amount: Amount },
    #[error("`variant`: {0}")]
    UnknownVariant(#[from] ParseGameError),
    #[error("posts are given both in `{key}` and as negative blinds")]
    ConflictingPosts { key: &'static str },
    #[error("`{key}`, {text}: {error}")]
    Event { key: &'static str, text: Excerpt, error: ActionError },
    #[error("there are {length} `{key}` for {player_count} players")]
    ListLength { key: &'static str, length: usize, player_count: usize },
    #[error("`{key}` gives {player} {recorded}, but the rules give {expected}")]
    ResultMismatch { key: &'static str, player: String, recorded: Amount, expected: Amount },
    #[error("`winnings` pays none of the players who win a pot by the rules")]
    NoWinnerPaid,

    // Formats with a header, seat lines and a summary.
    #[error("{header} does not name a supported game")]
    UnsupportedGame { header: Excerpt },
    #[error("{header} gives no stakes, such as (1/2)")]
    MissingStakes { header: Excerpt },
    #[error("seat {seat} repeats a seat number or a name, or exceeds the player limit")]
    InvalidSeat { seat: usize },
    #[error("the hand does not list its button and seats")]
    MissingSeats,
    #[error("the hand was cancelled")]
    Cancelled,
    #[error("a player cashed out, so the payouts cannot be checked")]
    CashedOut,
    #[error("the hand stops before its summary")]
    MissingSummary,
    #[error("{player} is paid {paid}, with uncalled bets, but the rules give {expected}")]
    PayoutMismatch { player: String, paid: Amount, expected: Amount },
    #[error(
        "the pot is {expected}, but the history has a pot of {recorded}, pays {paid} and rakes \
         {rake}"
    )]
    PotMismatch { expected: Amount, recorded: Amount, paid: Amount, rake: Amount },
}

impl ReplayError {
    pub(crate) fn at_action(index: usize, text: &str, error: ActionError) -> ReplayError {
        ReplayError::Action { index, text: Excerpt::new(text), error }
    }

    /// Returns `Incomplete` if the file lacks data that a check needs, and `Invalid` otherwise.
    pub(crate) fn get_verdict(&self) -> Verdict {
        match self {
            Self::AwaitsPlayer { .. }
            | Self::AwaitsBoard
            | Self::MissingField { .. }
            | Self::UnknownAmount { .. }
            | Self::UnsupportedGame { .. }
            | Self::MissingStakes { .. }
            | Self::MissingSeats
            | Self::Cancelled
            | Self::CashedOut
            | Self::MissingSummary => Verdict::Incomplete,
            _ => Verdict::Invalid,
        }
    }
}

/// The reason why one action cannot be parsed or applied.
#[derive(Clone, Debug, thiserror::Error)]
#[allow(missing_docs, reason = "each message documents its variant")]
pub enum ActionError {
    #[error("{error}{}", format_rule_unit(error, *unit))]
    Rule { error: RuleError, unit: ChipUnit },
    #[error("in the preceding deal, {0}")]
    PrecedingDeal(RuleError),
    #[error(transparent)]
    Amount(#[from] AmountError),
    #[error(transparent)]
    Card(#[from] ParseCardError),
    #[error("a board card cannot be unknown")]
    UnknownBoardCard,

    // PHH.
    #[error("unknown PHH action; expected d dh, d db, pb, f, cc, cbr, sd or sm")]
    UnknownAction,
    #[error("{0} is not a player; expected p1, p2 and so on")]
    InvalidPlayer(Excerpt),
    #[error("{0} is not a list of cards, such as AsTd or ????")]
    InvalidCards(Excerpt),
    #[error(
        "an event is an index and then `forfeit` with players, `redeal`, `run_twice` or `show` \
         with a player and cards"
    )]
    MalformedEvent,
    #[error("the event's index is out of order, or past the last action")]
    EventOutOfOrder,

    // PokerStars.
    #[error("the player is not in the seat list")]
    UnseatedPlayer,
    #[error("unknown post; expected an ante, a blind or a straddle")]
    UnknownPost,
    #[error("an ante, blind or straddle cannot follow the deal")]
    PostAfterDeal,
    #[error("the number of discards is missing")]
    MissingDiscardCount,
    #[error("{0} has no cards in square brackets")]
    MissingCards(Excerpt),
    #[error("no cards are due to the player")]
    UnexpectedCards,
    #[error("the player owes {expected}, not {recorded}")]
    BetMismatch { expected: Amount, recorded: Amount },
    #[error("unknown Cutcard annotation")]
    UnknownAnnotation,
    #[error("a seat number must be an integer")]
    InvalidSeatNumber,
    #[error("the timeout names an empty seat")]
    EmptySeat,
}

/// Returns the suffix that names `unit`, if the message of `error` contains chip amounts.
fn format_rule_unit(error: &RuleError, unit: ChipUnit) -> String {
    match error {
        RuleError::BringInOwed(_)
        | RuleError::BelowMinimum { .. }
        | RuleError::AboveLimit { .. }
        | RuleError::AboveStack { .. } => unit.format_unit_suffix(),
        _ => String::new(),
    }
}
