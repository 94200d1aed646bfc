//! Writes an `--out` file atomically, so that a failure leaves the previous file intact.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use tempfile::TempPath;

/// A temporary file that is renamed on commit, or standard output for `-`.
pub struct AtomicOutput {
    out: BufWriter<Box<dyn Write>>,
    rename: Option<(TempPath, PathBuf)>,
}

impl AtomicOutput {
    pub fn create_at(path: &Path) -> anyhow::Result<Self> {
        let open = || -> io::Result<(Box<dyn Write>, _)> {
            if path == Path::new("-") {
                return Ok((Box::new(io::stdout()), None));
            }
            // A pipe or a device cannot be replaced.
            if path.metadata().is_ok_and(|found| !found.is_file()) {
                return Ok((Box::new(File::create(path)?), None));
            }
            let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
            let (file, temporary) =
                tempfile::NamedTempFile::new_in(path.parent().unwrap_or(&path))?.into_parts();
            Ok((Box::new(file), Some((temporary, path))))
        };
        let (out, rename) = open().with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Self { out: BufWriter::new(out), rename })
    }

    pub fn commit_output(mut self) -> anyhow::Result<()> {
        self.out.flush()?;
        let Some((temporary, path)) = self.rename else { return Ok(()) };
        temporary.persist(&path).with_context(|| format!("cannot write {}", path.display()))
    }
}

impl Write for AtomicOutput {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
