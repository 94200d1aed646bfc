//! The local record of a deposit, which suffices to withdraw it without the host.

use std::io;
use std::path::PathBuf;

use cutcard_protocol::funding::Address;
use cutcard_protocol::{Hash, Id, Signature, SignedTableConfig, TableConfig, VerifiedTableConfig};

use super::{Home, write_atomically};
use crate::Error;

/// One identity's account in a table's escrow.
pub struct EscrowAccount {
    /// The table's configuration, which names the escrow contract.
    pub config: VerifiedTableConfig,
    /// The address to which withdrawals are paid.
    pub payout: Address,
}

impl Home {
    fn get_escrow_account_path(&self, table: Hash, player: Id) -> PathBuf {
        self.get_table_directory(table).join(format!("{player}.stake"))
    }

    /// Stores the account of `player`. Call it before the first deposit. The player's session then
    /// signs for the payout address automatically.
    pub fn save_escrow_account(
        &self,
        player: Id,
        EscrowAccount { config, payout }: &EscrowAccount,
    ) -> Result<(), Error> {
        let SignedTableConfig { config: table_config, signature } = config.as_signed();
        write_atomically(
            &self.get_escrow_account_path(config.id(), player),
            &serde_json::json!([table_config, signature, payout]).to_string(),
        )
    }

    /// Returns the stored account of `player` at `table`, if any.
    pub fn load_escrow_account(
        &self,
        table: Hash,
        player: Id,
    ) -> Result<Option<EscrowAccount>, Error> {
        let path = self.get_escrow_account_path(table, player);
        let read_account = || {
            let (config, signature, payout): (TableConfig, Signature, _) =
                serde_json::from_slice(&std::fs::read(&path)?)?;
            Ok::<_, io::Error>(EscrowAccount {
                config: SignedTableConfig { config, signature }
                    .verify()
                    .map_err(io::Error::other)?,
                payout,
            })
        };
        match read_account() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            account => account.map(Some).map_err(Error::for_path(&path)),
        }
    }
}
