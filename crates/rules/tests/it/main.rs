//! Integration tests of the rules.

mod betting;
mod button;
mod dealing;
mod formats;
mod pots;
mod properties;
mod rankings;
mod regressions;
mod script;
mod tournament;
