//! Fixtures for publishing a table. The tests of the command line include this file too.

use cutcard_chains::B256;
use cutcard_chains::pangea::Publication;
use cutcard_rpc::verus::Error;
use serde_json::Value;

use super::daemon::{Chain, Daemon};

pub const OWN_IDENTITY: &str = "mine.poker@";

pub fn start_daemon_with(multimap: Value) -> Daemon {
    let mut chain = Chain::default();
    chain.update_identity(OWN_IDENTITY, multimap);
    Daemon::with_chain(chain)
}

pub fn build_publication(page: u64, players: u8) -> Publication {
    let cashiers = vec![B256::repeat_byte(0xcc); 16];
    let players = (0..players).map(B256::repeat_byte).collect();
    Publication { table: [7; 32], page, head: [8; 32], host: [9; 32], cashiers, players }
}

pub fn publish_to_daemon(daemon: &Daemon, publication: &Publication) -> Result<String, Error> {
    let verus = daemon.create_client();
    daemon.runtime.block_on(verus.publish_table(OWN_IDENTITY, publication))
}
