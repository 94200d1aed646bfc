//! Decision prompts and decisions, shared by people, bots and agents.

use cutcard_rules::{Action, Chips, Choices, Hand};
use serde::{Deserialize, Serialize};

use crate::primitives::{HandViolation, Violation, require};

/// After this many actions a raise must be the largest allowed, which bounds a page's size.
const LONG_HAND_ACTION_COUNT: usize = 2_000;

/// The prompt for a pending decision.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Ask {
    /// Fold, call, bring in or raise, as these choices allow.
    Bet(Choices),
    /// Discard any hole cards, or none.
    Discard,
    /// Agree to run it twice, or refuse.
    RunTwice,
    /// Show the whole hand, or muck it and give up the pot.
    Showdown,
    /// Show any cards or muck, after winning an uncontested pot.
    Offer,
}

/// A player's decision.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Decision {
    /// Give up the hand.
    Fold,
    /// Check or call.
    #[serde(alias = "check")]
    Call,
    /// Post the bring-in.
    BringIn,
    /// Bet, raise or complete.
    #[serde(alias = "bet")]
    Raise {
        /// The player's total for this street.
        to: Chips,
    },
    /// Discard cards and draw their replacements.
    Discard {
        /// The zero-based indexes of the hole cards to discard.
        slots: Vec<u8>,
    },
    /// Vote on running it twice.
    RunTwice {
        /// Whether the player agrees to run it twice.
        agree: bool,
    },
    /// Show hole cards.
    Show {
        /// The zero-based indexes of the cards to show, or `None` for all of them.
        #[serde(default)]
        slots: Option<Vec<u8>>,
    },
    /// Show nothing.
    Muck,
}

impl Ask {
    /// Builds the betting prompt for `choices`, with the raise limit of a long `hand` applied.
    #[inline]
    pub fn from_choices(mut choices: Choices, hand: &Hand) -> Self {
        if let Some(raise) =
            choices.raise.as_mut().filter(|_| hand.actions().len() >= LONG_HAND_ACTION_COUNT)
        {
            raise.min = raise.max;
        }
        Self::Bet(choices)
    }

    /// Converts the `decision` of `player` to a rules action, or to `None` if it needs none. Fails
    /// if `decision` does not match this prompt. A show action lists no cards, since only the deck
    /// has them.
    pub fn resolve_action(
        &self,
        decision: &Decision,
        player: usize,
        hand: &Hand,
    ) -> Result<Option<Action>, Violation> {
        Ok(Some(match (self, decision) {
            (Self::Bet(_), Decision::Fold) => Action::Fold { player },
            (Self::Bet(_), Decision::Call) => Action::Call { player },
            (Self::Bet(_), Decision::BringIn) => Action::BringIn { player },
            (Self::Bet(_), &Decision::Raise { to }) => {
                check_long_hand(hand, to).map(|()| Action::Raise { player, to })?
            }
            (Self::Discard, Decision::Discard { slots }) => Action::Discard {
                player,
                slots: compute_slot_mask(slots, hand.get_hole_cards(player).len())?,
            },
            (Self::Showdown, Decision::Fold | Decision::Muck) => Action::Muck { player },
            (Self::Showdown, Decision::Show { slots }) => {
                let hole = hand.get_hole_cards(player);
                let shown_slots = slots
                    .as_ref()
                    .map_or(Ok(u8::MAX), |slots| compute_slot_mask(slots, hole.len()))?;
                let is_complete = hole
                    .iter()
                    .enumerate()
                    .all(|(slot, hole)| hole.is_public() || shown_slots >> slot & 1 == 1);
                require!(is_complete, HandViolation::IncompleteShow);
                Action::Show { player, cards: Vec::new() }
            }
            (Self::RunTwice, Decision::RunTwice { .. })
            | (Self::Offer, Decision::Show { .. } | Decision::Fold | Decision::Muck) => {
                return Ok(None);
            }
            _ => {
                return Err(HandViolation::UnexpectedDecision {
                    allowed: self.format_allowed_actions(),
                }
                .into());
            }
        }))
    }

    fn format_allowed_actions(&self) -> &'static str {
        match self {
            Self::Bet(Choices { bring_in: Some(_), .. }) => "bring_in or raise",
            Self::Bet(_) => "fold, call or raise",
            Self::Discard => "discard",
            Self::RunTwice => "run_twice",
            Self::Showdown | Self::Offer => "show or muck",
        }
    }

    /// Returns the default decision on a timeout: check or fold, stand pat, or run it once. At a
    /// showdown it shows, since mucking could forfeit a pot.
    pub fn idle_decision(&self) -> Decision {
        match self {
            Self::Bet(Choices { call: Some(0), .. }) => Decision::Call,
            Self::Bet(Choices { bring_in: Some(_), .. }) => Decision::BringIn,
            Self::Bet(_) => Decision::Fold,
            Self::Discard => Decision::Discard { slots: Vec::new() },
            Self::RunTwice => Decision::RunTwice { agree: false },
            Self::Showdown => Decision::Show { slots: None },
            Self::Offer => Decision::Muck,
        }
    }
}

/// Rejects a raise below the maximum once `hand` has `LONG_HAND_ACTION_COUNT` actions.
pub(crate) fn check_long_hand(hand: &Hand, to: Chips) -> Result<(), Violation> {
    if hand.actions().len() >= LONG_HAND_ACTION_COUNT
        && let Some(raise) = hand.get_choices().and_then(|choices| choices.raise)
    {
        require!(
            to >= raise.max,
            HandViolation::LongHandRaiseTooSmall {
                action_count: LONG_HAND_ACTION_COUNT,
                required: raise.max
            }
        );
    }
    Ok(())
}

/// Converts the hole card indexes `slots` to a bit mask. Fails if one is not below `card_count`.
pub fn compute_slot_mask(slots: &[u8], card_count: usize) -> Result<u8, Violation> {
    slots.iter().try_fold(0, |mask, &slot| {
        require!(
            usize::from(slot) < card_count.min(8),
            HandViolation::SlotOutOfRange { slot, card_count }
        );
        Ok(mask | 1 << slot)
    })
}
