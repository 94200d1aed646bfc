//! Progress messages on standard error.

use cutcard_rpc::evm::{Receipt, VaultEvent};

pub fn print_receipt(label: &str, receipt: &Receipt) {
    eprintln!("{label}: transaction {}, {} gas", receipt.transaction_hash, receipt.gas_used);
}

pub fn print_event(event: VaultEvent) {
    match event {
        VaultEvent::CheckpointSubmitted { page, receipt } => {
            print_receipt(&format!("Brought the checkpoint of page {page}"), &receipt);
        }
        VaultEvent::CheckpointRejected(error) => {
            eprintln!("The newest checkpoint is of no use: {error}");
        }
        VaultEvent::Withdrawn(receipt) => print_receipt("Withdrew", &receipt),
        VaultEvent::ExitStarted(receipt) => print_receipt("Started the exit", &receipt),
    }
}
