//! Tests of bots and the arena that need no child process.

mod card_secrecy;
mod match_validation;
mod win_rates;
