//! Commands that play: a person, a bot, an arena and a language model.

pub mod arena;
pub mod bot;
pub mod interactive;
pub mod mcp;
