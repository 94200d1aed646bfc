//! Commands for the records of fast.poker, FALKEN and Pangea.

pub mod falken;
pub mod fastpoker;
pub mod pangea;
pub mod show;
