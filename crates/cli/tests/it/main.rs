//! Tests that run the `cutcard` command.

mod anchoring;
mod bots;
mod cashiers;
mod crashes;
mod directory;
mod escrow;
mod exports;
mod falken;
mod fastpoker;
mod formats;
mod harness;
mod help;
mod hosting;
mod owner;
mod pangea;
mod playing;
mod replay;
mod safeguards;
