//! What a host offers besides sequencing tables: anchoring, the directory and house bots.

pub mod anchoring;
pub mod directory;
pub mod house_bots;
