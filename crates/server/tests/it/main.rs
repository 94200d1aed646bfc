//! Tests of the server runtime over loopback.

mod cors;
mod timeouts;
