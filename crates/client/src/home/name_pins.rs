//! The file that records the identity that first used each player name.

use std::io::{self, Write};

use cutcard_platform::open_private_file;
use cutcard_protocol::NamePin;

use super::Home;
use crate::Error;

/// One JSON object a line. Processes only append, so they need no lock.
const FILE_NAME: &str = "known-names.jsonl";

impl Home {
    pub(crate) fn read_name_pins(&self) -> Result<Vec<NamePin>, Error> {
        let path = self.path().join(FILE_NAME);
        match std::fs::read(&path) {
            // A crash can truncate a line, which then pins nothing.
            Ok(bytes) => {
                Ok(bytes.split(|&byte| byte == b'\n').flat_map(serde_json::from_slice).collect())
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            Err(error) => Err(Error::for_path(&path)(error)),
        }
    }

    pub(crate) fn append_name_pins(&self, pins: &[NamePin]) -> Result<(), Error> {
        if pins.is_empty() {
            return Ok(());
        }
        let path = self.path().join(FILE_NAME);
        let lines: String =
            pins.iter().map(|pin| format!("{}\n", serde_json::json!(pin))).collect();
        open_private_file(&path)?.write_all(lines.as_bytes()).map_err(Error::for_path(&path))
    }
}
