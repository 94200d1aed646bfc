//! English text for the notices that a seat gives to its own user.

use std::fmt;

use cutcard_protocol::{CashierShortfall, Consent, Notice, RollbackCause, TimeoutCause};

/// Displays a protocol value as a sentence for a player.
pub struct Text<'a, T>(pub &'a T);

impl fmt::Display for Text<'_, Notice> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Notice::CaughtUp => write!(f, "Connected"),
            Notice::Logged(_) => write!(f, "The table has received your request"),
            Notice::Refused { reason, .. } => write!(f, "The host refused: {reason}"),
            Notice::Idle(_) => {
                write!(f, "Your time ran out, so the least costly move was made for you")
            }
            Notice::NoSecret => {
                write!(f, "This hand was begun on another device, and only that one can play it")
            }
            Notice::HandForfeited(cause) => {
                write!(
                    f,
                    "To keep your cards secret, your unfinished hand is not resumed: {}",
                    Text(cause)
                )
            }
            Notice::SuspiciousTimeout { opponent: None, cause } => {
                write!(f, "You were timed out {}", Text(cause))
            }
            Notice::SuspiciousTimeout { opponent: Some(name), cause } => {
                write!(f, "{name} was timed out {}", Text(cause))
            }
            Notice::ConsentRequired(consent) => Text(consent).fmt(f),
            Notice::TooFewCashiers(shortfall) => Text(shortfall).fmt(f),
            Notice::LedgerTimeAhead { lead } => write!(
                f,
                "The host's clock has run {} s ahead of yours, so levels and absences may end \
                 early",
                lead / 1000
            ),
            Notice::NameMismatch { name, id, pinned_id } => write!(
                f,
                "This {name} (#{:.16}) is not the {name} whom you met first (#{:.16}). Check who \
                 it is before you settle up",
                id.to_string(),
                pinned_id.to_string()
            ),
            Notice::AmbiguousName { name, id } => write!(
                f,
                "The name \"{name}\" (#{:.16}) is blank or looks like another player's. Tell them \
                 apart by the number",
                id.to_string()
            ),
            Notice::Chat { name: Some(name), text, .. } => write!(f, "<{name}> {text}"),
            Notice::Chat { author, name: None, text } => {
                write!(f, "(spectator {}) {text}", author.format_short())
            }
        }
    }
}

impl fmt::Display for Text<'_, Consent> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(stakes) = self.0.stakes {
            write!(f, "The stakes are now {stakes}. ")?;
        }
        if let Some(stack) = self.0.stack {
            write!(f, "Your stack is now {stack}, with chips that you have not agreed to play. ")?;
        }
        if let Some(cause) = self.0.timeout {
            write!(f, "You were timed out {}. ", Text(&cause))?;
        }
        f.write_str("You are not dealt in until you accept")
    }
}

impl fmt::Display for Text<'_, TimeoutCause> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            TimeoutCause::ResponseIgnored => f.write_str(
                "although your move was sent: the network lost it, or the host ignored it",
            ),
            TimeoutCause::StepNotReceived => f.write_str(
                "on a turn that did not reach you in time: the connection was down, or the host \
                 held it back",
            ),
            TimeoutCause::Early { elapsed, limit } => write!(
                f,
                "after {} s of {} s: the network stalled, or the host cut the time short",
                elapsed / 1000,
                limit.div_ceil(1000)
            ),
        }
    }
}

impl fmt::Display for Text<'_, RollbackCause> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self.0 {
            RollbackCause::StoreBehind => "the saved game was restored from an older copy",
            RollbackCause::CounterMissing => "the computer restarted, or the saved game was moved",
            RollbackCause::StoreExpired => "the saved game is over 15 minutes old",
        })
    }
}

impl fmt::Display for Text<'_, CashierShortfall> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let CashierShortfall { reached, required } = self.0;
        write!(
            f,
            "Connected to {reached} of the {required} cashiers needed. You are dealt in once \
             enough are back"
        )
    }
}
