//! fast.poker's layouts and checks.

mod checks;
mod external_datasets;
#[allow(dead_code, reason = "the command line's tests and the benchmarks use the rest")]
#[path = "../../../cli/tests/it/fastpoker/table.rs"]
mod table;
mod tampering;
mod vectors;
