//! Commands for stakes held by cashiers or an escrow.

pub mod dispute;
pub mod escrow;
