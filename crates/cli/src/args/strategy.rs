//! The `--strategy` and `--exec` arguments: built-in bots and external programs.

use std::fmt;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use clap::ValueEnum;
use cutcard_client::exec::{Exec, Fault};
use cutcard_client::{Bot, Caller, Random, Tight};
use cutcard_protocol::Name;

use crate::output::escape_controls;

/// The limit on printed faults for one program.
const MAX_PRINTED_FAULTS: u64 = 10;

#[derive(Clone, Copy, ValueEnum)]
pub enum Strategy {
    /// Checks or calls, and always shows
    Call,
    /// Makes a random legal choice
    Random,
    /// Plays few hands, raises strong ones, and calls by pot odds
    Tight,
}

impl Strategy {
    pub fn get_name(self) -> Name {
        self.to_possible_value()
            .and_then(|value| value.get_name().parse().ok())
            .expect("each strategy has a name")
    }

    pub fn create_bot(self) -> Box<dyn Bot> {
        match self {
            Self::Call => Box::new(Caller),
            Self::Random => Box::new(Random::new(rand::random())),
            Self::Tight => Box::new(Tight),
        }
    }
}

/// An `--exec` argument.
#[derive(Clone)]
pub struct Program {
    command: String,
    /// The script's file name, or `bot`. The name appears in hand histories, so it excludes the
    /// rest of the command, which may contain a secret.
    pub name: Name,
}

/// An `--exec` argument that contains only whitespace.
#[derive(Debug)]
pub struct EmptyCommandError;

impl fmt::Display for EmptyCommandError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the command is empty")
    }
}

impl std::error::Error for EmptyCommandError {}

impl FromStr for Program {
    type Err = EmptyCommandError;

    fn from_str(command: &str) -> Result<Self, Self::Err> {
        if command.trim().is_empty() {
            return Err(EmptyCommandError);
        }
        let files = command.split_whitespace().map(Path::new).filter(|path| path.is_file());
        // A file with an extension is more likely the script than its interpreter.
        let script = files
            .min_by_key(|file| file.extension().is_none())
            .and_then(|file| file.file_name()?.to_str());
        let name = script
            .and_then(|name| name.parse().ok())
            .unwrap_or_else(|| "bot".parse().expect("`bot` is a valid name"));
        Ok(Self { command: command.to_owned(), name })
    }
}

impl Program {
    /// Starts the program. `on_disabled` is called if it reaches the limit of consecutive failures.
    pub fn spawn_bot(
        &self,
        faults: FaultCounter,
        mut on_disabled: impl FnMut() + Send + 'static,
    ) -> Exec {
        Exec::new(&self.command, move |hand, fault| {
            faults.record_fault(hand, &fault);
            if fault == Fault::Disabled {
                on_disabled();
            }
        })
    }
}

/// Counts a program's faults, and prints the first few to standard error.
#[derive(Clone)]
pub struct FaultCounter {
    name: Name,
    count: Arc<AtomicU64>,
    is_disabled: Arc<AtomicBool>,
}

impl FaultCounter {
    pub fn new(name: &Name) -> Self {
        Self { name: name.clone(), count: Arc::default(), is_disabled: Arc::default() }
    }

    fn record_fault(&self, hand: u64, fault: &Fault) {
        let is_fatal = matches!(fault, Fault::Disabled | Fault::NeverAnswered);
        self.is_disabled.fetch_or(is_fatal, Ordering::Relaxed);
        if is_fatal || self.count.fetch_add(1, Ordering::Relaxed) < MAX_PRINTED_FAULTS {
            eprintln!("hand {hand}, {}: {}", self.name, escape_controls(&fault.to_string()));
        }
    }

    /// Whether any instance of the program was disabled, or failed without ever replying.
    pub fn is_disabled(&self) -> bool {
        self.is_disabled.load(Ordering::Relaxed)
    }

    /// Returns the fault count, and prints it unless it is 0.
    pub fn report_total(&self) -> u64 {
        let count = self.count.load(Ordering::Relaxed);
        if count > 0 {
            eprintln!(
                "{}: {count} {} in all",
                self.name,
                if count == 1 { "fault" } else { "faults" }
            );
        }
        count
    }
}
