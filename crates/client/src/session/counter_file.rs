//! The file outside the home directory in which a seat counts its responses, so that a restored
//! home is detected.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use cutcard_platform::ensure_private_directory;
use cutcard_protocol::{Hash, Id, ResponseCount, RuntimeCounter, decode, encode};

use crate::{Error, Home};

/// One seat's counter. It is not synced to disk: a counter that is lost forfeits the open hand,
/// which is safe.
pub(super) struct CounterFile {
    path: PathBuf,
    last_count: Option<ResponseCount>,
}

/// Creates this user's directory under the system's temporary directory, which backups leave out.
///
/// `XDG_RUNTIME_DIR` is not used, because it is deleted at logout while a bot under `nohup` plays
/// on.
fn create_runtime_directory() -> Result<PathBuf, Error> {
    #[cfg(unix)]
    let user_id = rustix::process::geteuid().as_raw();
    #[cfg(not(unix))]
    let user_id = "runtime";
    let directory = std::env::temp_dir().join(format!("cutcard-{user_id}"));
    ensure_private_directory(&directory)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        let metadata = fs::symlink_metadata(&directory).map_err(Error::for_path(&directory))?;
        if !metadata.is_dir() || metadata.uid() != user_id || metadata.mode() & 0o022 != 0 {
            let cause =
                "another user can write to it; remove it, or set TMPDIR to a private directory";
            return Err(Error::for_path(&directory)(io::Error::other(cause)));
        }
    }
    Ok(directory)
}

fn write_count(path: &Path, count: ResponseCount) -> io::Result<()> {
    // Every value has the same length, so it is overwritten in place and a crash leaves no empty
    // file.
    File::options().create(true).write(true).truncate(false).open(path)?.write_all(&encode(&count))
}

impl CounterFile {
    /// Locates the counter of `player` at `table`. A copy of `home` at another path has a different
    /// counter.
    pub fn open(home: &Home, table: Hash, player: Id) -> Result<Self, Error> {
        let home_path = fs::canonicalize(home.path()).map_err(Error::for_path(home.path()))?;
        let name = Hash::with_domain(
            "cutcard/counter-file",
            &(home_path.as_os_str().as_encoded_bytes(), table, player),
        );
        Ok(Self { path: create_runtime_directory()?.join(name.to_string()), last_count: None })
    }

    pub fn read_counter(&mut self) -> Result<RuntimeCounter, Error> {
        self.last_count = match fs::read(&self.path) {
            // A power failure can leave the file empty, which is the same as losing it.
            Ok(bytes) => decode(&bytes).ok(),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(Error::for_path(&self.path)(error)),
        };
        Ok(self.last_count.map_or(RuntimeCounter::Missing, RuntimeCounter::Found))
    }

    /// Writes `count` if it exceeds the last value.
    pub fn advance_to(&mut self, count: ResponseCount) -> Result<(), Error> {
        if self.last_count >= Some(count) {
            return Ok(());
        }
        if write_count(&self.path, count).is_err() {
            // The system may have cleaned its temporary directory while the seat was idle.
            create_runtime_directory()?;
            write_count(&self.path, count).map_err(Error::for_path(&self.path))?;
        }
        self.last_count = Some(count);
        Ok(())
    }
}
