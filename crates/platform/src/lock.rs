//! Exclusive advisory file locks.

use std::fs::{File, TryLockError};
use std::path::Path;

use crate::{Error, open_private_file};

/// An exclusive lock on a file. It is released when this value is dropped or the process exits.
#[derive(Debug)]
pub struct Lock {
    _file: File,
}

impl Lock {
    /// Locks `path`, creating the file if it is missing. Returns `None` if another process or
    /// another `Lock` holds it.
    pub fn try_new(path: &Path) -> Result<Option<Self>, Error> {
        let file = open_private_file(path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self { _file: file })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(source)) => Err(Error::Lock { path: path.into(), source }),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::assert_matches;
    use std::io::Read;

    use super::*;

    /// Read access is what `LockFileEx` requires on Windows, and any system can observe it.
    #[test]
    fn lock_handle_has_read_access() {
        let directory = tempfile::tempdir().unwrap();
        let Lock { _file: mut file } =
            Lock::try_new(&directory.path().join("test.lock")).unwrap().unwrap();
        assert_matches!(file.read(&mut [0]), Ok(0));
    }

    #[test]
    fn lock_is_exclusive() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("test.lock");
        let _lock = Lock::try_new(&path).unwrap().unwrap();
        assert_matches!(Lock::try_new(&path), Ok(None));
    }
}
