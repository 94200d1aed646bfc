//! Files and directories that only their owner can read, and whose creation survives a power
//! failure.

use std::fs::{DirBuilder, File};
use std::io;
use std::path::Path;

use tempfile::{NamedTempFile, TempPath};

use crate::Error;

/// The directory that holds `path`, which is `.` for a bare file name.
pub fn get_parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Creates `directory` and its missing ancestors with mode 0700.
pub fn create_private_directory(directory: &Path) -> io::Result<()> {
    let is_missing = |path: &&Path| !path.as_os_str().is_empty() && !path.exists();
    let missing: Vec<&Path> = directory.ancestors().take_while(is_missing).collect();
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(directory)?;
    missing.into_iter().try_for_each(sync_parent)
}

/// Calls [`create_private_directory`], and adds `path` to its error.
pub fn ensure_private_directory(path: &Path) -> Result<(), Error> {
    create_private_directory(path)
        .map_err(|source| Error::CreateDirectory { path: path.into(), source })
}

/// Opens `path` for reading and appending. Creates it with mode 0600, and its directory, if
/// missing.
pub fn open_private_file(path: &Path) -> Result<File, Error> {
    ensure_private_directory(get_parent(path))?;
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    // On Windows an append-only handle has neither `GENERIC_READ` nor `GENERIC_WRITE`, and
    // `LockFileEx` needs one.
    options.create(true).read(true).append(true);
    options.open(path).map_err(|source| Error::OpenFile { path: path.into(), source })
}

/// Creates a temporary file with mode 0600 in the directory of `destination`, and that directory if
/// it is missing.
pub fn create_temporary(destination: &Path) -> io::Result<NamedTempFile> {
    let directory = get_parent(destination);
    create_private_directory(directory)?;
    NamedTempFile::new_in(directory)
}

/// Syncs `temporary` and renames it to `destination`. Fails with `AlreadyExists` if `destination`
/// exists.
pub fn publish_file(temporary: TempPath, destination: &Path) -> io::Result<()> {
    File::options().write(true).open(&temporary)?.sync_all()?;
    temporary.persist_noclobber(destination)?;
    sync_parent(destination)
}

/// Makes the directory entry of `path` durable, which syncing the file itself does not.
pub fn sync_parent(path: &Path) -> io::Result<()> {
    use io::ErrorKind::{InvalidInput, PermissionDenied, Unsupported};
    // `File::open` cannot open a directory on Windows.
    if !cfg!(unix) {
        return Ok(());
    }
    match File::open(get_parent(path)).and_then(|directory| directory.sync_all()) {
        // Some file systems cannot sync a directory, and a directory may be writable without being
        // readable.
        Err(error) if matches!(error.kind(), InvalidInput | Unsupported | PermissionDenied) => {
            Ok(())
        }
        result => result,
    }
}
