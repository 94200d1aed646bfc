//! The data directory: a person's identity, their bots' identities, and each seat's store.

mod escrow_account;
mod identities;
mod name_pins;
mod tables;

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use cutcard_platform::files;
use cutcard_protocol::{Hash, Id, Name};
use tempfile::NamedTempFile;

pub use self::escrow_account::EscrowAccount;
use crate::Error;

const NAME_FILE: &str = "name";

/// A data directory. Only its owner can read the files in it.
#[derive(Clone, Debug)]
pub struct Home(PathBuf);

/// Writes `line` to a synced, private temporary file in the directory of `path`.
fn write_temporary_file(path: &Path, line: &str) -> Result<NamedTempFile, Error> {
    let write = || {
        let mut file = files::create_temporary(path)?;
        writeln!(file, "{line}")?;
        file.as_file().sync_all().map(|()| file)
    };
    write().map_err(Error::for_path(path))
}

/// Replaces the contents of `path` with `line`. A crash leaves the old contents or the new.
fn write_atomically(path: &Path, line: &str) -> Result<(), Error> {
    write_temporary_file(path, line)?
        .persist(path)
        .map_err(|error| Error::for_path(path)(error.error))?;
    files::sync_parent(path).map_err(Error::for_path(path))
}

impl Home {
    /// Refers to `directory`, which is created on the first write.
    pub fn new(directory: impl Into<PathBuf>) -> Self {
        Self(directory.into())
    }

    /// Returns the path that was passed to [`Home::new`].
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Returns the person's stored display name, if any.
    pub fn load_name(&self) -> Result<Option<Name>, Error> {
        let path = self.0.join(NAME_FILE);
        match fs::read_to_string(&path).and_then(|text| text.parse().map_err(io::Error::other)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            name => name.map(Some).map_err(Error::for_path(&path)),
        }
    }

    /// Stores the person's display name.
    pub fn set_name(&self, name: &Name) -> Result<(), Error> {
        write_atomically(&self.0.join(NAME_FILE), name.as_str())
    }

    /// Returns the directory of the seat stores, locks and evidence for `table`.
    pub(crate) fn get_table_directory(&self, table: Hash) -> PathBuf {
        self.0.join("tables").join(table.to_string())
    }

    /// Returns the path of the SQLite store of `player` at `table`.
    pub(crate) fn get_seat_store_path(&self, table: Hash, player: Id) -> PathBuf {
        self.get_table_directory(table).join(format!("{player}.sqlite"))
    }
}
