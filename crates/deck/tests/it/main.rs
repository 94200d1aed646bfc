//! Integration tests of the deck's public API.

mod dealing;
mod encoding;
mod referee;
mod replay_attacks;
mod secrecy;
mod signatures;
mod table;
mod vectors;
