//! The secret key files of a person and their bots.

use std::path::{Path, PathBuf};
use std::{fs, io};

use cutcard_platform::files;
use cutcard_protocol::{Hash, Identity, Name};

use super::{Home, write_atomically, write_temporary_file};
use crate::{Error, Lock};

const IDENTITY_FILE: &str = "identity.key";

impl Home {
    /// Returns the person's identity, which is generated on first use.
    pub fn load_identity(&self) -> Result<Identity, Error> {
        load_or_create_identity(&self.0.join(IDENTITY_FILE), generate_identity)
    }

    /// Stores `identity` as the person's unless one exists, and returns the stored identity.
    pub fn set_identity_if_missing(&self, identity: &Identity) -> Result<Identity, Error> {
        load_or_create_identity(&self.0.join(IDENTITY_FILE), || identity.clone())
    }

    /// Stores `identity` as the person's, and returns the path of the previous one's backup.
    pub fn replace_identity(&self, identity: &Identity) -> Result<PathBuf, Error> {
        let previous = self.load_identity()?;
        let backup_path = self.0.join("former").join(format!("{}.key", previous.id()));
        write_atomically(&backup_path, &previous.export_secret())?;
        write_atomically(&self.0.join(IDENTITY_FILE), &identity.export_secret())
            .map(|()| backup_path)
    }

    /// Returns and locks an identity for a bot called `name` that no running bot holds. It prefers
    /// one that has played at `table`, so that a restarted bot can resume its hand.
    pub fn bot_identity(&self, name: &Name, table: Hash) -> Result<(Identity, Lock), Error> {
        for path in self.list_bot_key_paths(name, table) {
            if let Some(lock) = Lock::try_new(&path.with_extension("lock"))? {
                return Ok((load_or_create_identity(&path, generate_identity)?, lock));
            }
        }
        unreachable!("the list of key paths is infinite")
    }

    /// Returns the identity of the first bot called `name` at `table`, without locking it.
    pub fn load_first_bot_identity(&self, name: &Name, table: Hash) -> Result<Identity, Error> {
        load_or_create_identity(
            &self
                .list_bot_key_paths(name, table)
                .next()
                .expect("the list of key paths is infinite"),
            generate_identity,
        )
    }

    /// Lists the key paths for bots called `name`: first those with a seat store at `table`, then
    /// the infinite sequence of all paths.
    fn list_bot_key_paths(&self, name: &Name, table: Hash) -> impl Iterator<Item = PathBuf> {
        // A name may hold any character, so it never becomes part of a path.
        let stem = format!("{:.16}", Hash::with_domain("cutcard/bot-name", name));
        let paths =
            (1..).map(move |number| self.0.join("bots").join(format!("{stem}-{number}.key")));
        let has_seat_store = move |path: &PathBuf| {
            load_or_create_identity(path, generate_identity)
                .is_ok_and(|bot| self.get_seat_store_path(table, bot.id()).exists())
        };
        paths.clone().take_while(|path| path.exists()).filter(has_seat_store).chain(paths)
    }
}

/// Reads the identity in `path`, first storing the result of `create_identity` if the file is
/// missing. Concurrent callers all get the same identity.
fn load_or_create_identity(
    path: &Path,
    create_identity: impl FnOnce() -> Identity,
) -> Result<Identity, Error> {
    if !path.try_exists().map_err(Error::for_path(path))?
        && let Err(error) = files::publish_file(
            write_temporary_file(path, &create_identity().export_secret())?.into_temp_path(),
            path,
        )
        && error.kind() != io::ErrorKind::AlreadyExists
    {
        return Err(Error::for_path(path)(error));
    }
    let identity = fs::read_to_string(path)
        .and_then(|text| Identity::import_secret(&text).map_err(io::Error::other));
    identity.map_err(Error::for_path(path))
}

fn generate_identity() -> Identity {
    Identity::generate_random(&mut rand::rng())
}
