//! Integration tests that run the real roles in a deterministic simulation.

mod batches;
mod cashiers;
mod clock;
mod consent;
mod crashes;
mod disconnects;
mod external_datasets;
mod false_timeouts;
mod fault_injection;
mod fuzz_seeds;
mod ledger;
mod malicious_hosts;
mod malicious_referees;
mod malicious_seats;
mod names;
mod owner_commands;
mod rollback;
mod sim;
mod sit_and_go;
mod table_lifecycle;
