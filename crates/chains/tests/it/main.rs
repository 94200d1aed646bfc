//! Tests of the chains' formats and checks.

mod escrow;
mod fastpoker;
mod pangea;
mod submission;
