//! The tables that a data directory has records of, and the identities that have played at each.

use std::cmp::Reverse;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use cutcard_protocol::{GameSettings, Hash, Id};

use super::{Home, write_atomically};
use crate::{Error, Link};

const TABLE_INFO_FILE: &str = "table.json";

impl Home {
    /// Lists the identities that have a copy of `table`, in ascending order. It creates no file or
    /// directory.
    pub fn list_copies(&self, table: Hash) -> Result<Vec<Id>, Error> {
        let directory = self.get_table_directory(table);
        let entries = match fs::read_dir(&directory) {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                return Ok(Vec::new());
            }
            entries => entries.map_err(Error::for_path(&directory))?,
        };
        let mut players = Vec::new();
        for entry in entries {
            let path = entry.map_err(Error::for_path(&directory))?.path();
            let player = path.file_stem().and_then(|stem| stem.to_str()?.parse().ok());
            players
                .extend(player.filter(|&player| self.get_seat_store_path(table, player) == path));
        }
        players.sort_unstable();
        Ok(players)
    }

    /// Records a table that was created or joined, for [`Home::list_tables`].
    pub fn record_table(&self, link: &Link, settings: &GameSettings) -> Result<(), Error> {
        write_atomically(
            &self.get_table_directory(link.table).join(TABLE_INFO_FILE),
            &serde_json::json!([link.to_string(), settings]).to_string(),
        )
    }

    /// Lists the recorded tables, most recent first. Unreadable records are skipped.
    pub fn list_tables(&self) -> Result<Vec<(Link, GameSettings)>, Error> {
        let read_table_info = |directory: &PathBuf| {
            let path = directory.join(TABLE_INFO_FILE);
            let (link, settings): (String, GameSettings) =
                serde_json::from_slice(&fs::read(&path).ok()?).ok()?;
            Some((path.metadata().ok()?.modified().ok(), (link.parse().ok()?, settings)))
        };
        let mut tables: Vec<_> =
            list_directory(&self.0.join("tables"))?.iter().filter_map(read_table_info).collect();
        tables.sort_by_key(|&(modified_at, _)| Reverse(modified_at));
        Ok(tables.into_iter().map(|(_, table)| table).collect())
    }

    /// Lists the identities that have a store for `table`: the person's first, then the bots'.
    pub fn list_players(&self, table: Hash) -> Result<Vec<Id>, Error> {
        let paths = list_directory(&self.get_table_directory(table))?;
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let mut ids: Vec<Id> = paths
            .iter()
            .filter_map(|file| file.file_name()?.to_str()?.strip_suffix(".sqlite")?.parse().ok())
            .collect();
        let person = self.load_identity()?.id();
        ids.sort_by_key(|&id| (id != person, id));
        Ok(ids)
    }
}

/// Lists the entries of `directory`. A missing directory has none.
fn list_directory(directory: &Path) -> Result<Vec<PathBuf>, Error> {
    if !directory.is_dir() {
        return Ok(Vec::new());
    }
    fs::read_dir(directory)
        .and_then(|files| files.map(|file| Ok(file?.path())).collect())
        .map_err(Error::for_path(directory))
}
