//! Optional rules that a table can enable, one module each.
//!
//! A module holds the rule's conditions, state and arithmetic, and does not depend on
//! [`Hand`](crate::Hand). A rule that changes the forced bets edits the [`Setup`](crate::Setup),
//! and is called from `Button::start_hand`. A rule that changes the deal or the payouts is called
//! from `Hand`.

pub(crate) mod run_twice;
pub(crate) mod straddle;
