//! Tests of a host that runs in the test's own process.

mod authentication;
mod fixture;
mod limits;
mod raw_client;
