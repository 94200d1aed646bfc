//! Output shared by all commands: exit codes, errors, JSON lines, progress and untrusted text.

pub mod atomic_output;

use std::io::{self, Write};
use std::process::ExitCode;

use cutcard_client::export::ExportError;
use cutcard_protocol::Verdict;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

/// The exit code that the command line promises for a verdict.
pub fn to_exit_code(verdict: Verdict) -> ExitCode {
    ExitCode::from(match verdict {
        Verdict::Valid => 0,
        Verdict::Invalid => 1,
        Verdict::Incomplete => 3,
    })
}

/// Prints a usage or input error, and returns exit code 2. A closed output pipe prints nothing.
pub fn report_error(error: &anyhow::Error) -> ExitCode {
    let write_error = match error.downcast_ref::<ExportError>() {
        Some(ExportError::Write(cause)) => Some(cause),
        _ => error.downcast_ref::<io::Error>(),
    };
    if write_error.is_none_or(|cause| cause.kind() != io::ErrorKind::BrokenPipe) {
        for line in format!("error: {error:#}").lines() {
            eprintln!("{}", escape_controls(line));
        }
    }
    ExitCode::from(2)
}

/// Writes one line of results. Unlike `println!`, it does not panic when the pipe is closed.
pub fn print_line(text: impl std::fmt::Display) -> io::Result<()> {
    writeln!(io::stdout(), "{text}")
}

/// Writes a value as one line of JSON.
pub fn print_json(value: &impl Serialize) -> anyhow::Result<()> {
    Ok(print_line(serde_json::to_string(value)?)?)
}

/// Escapes the characters in untrusted `text` that a terminal would interpret.
pub fn escape_controls(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if cutcard_protocol::is_display_control(c) {
            escaped.extend(c.escape_unicode())
        } else {
            escaped.push(c)
        }
    }
    escaped
}

/// A progress bar on standard error. It draws only on a terminal.
pub fn create_progress_bar(total: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {percent:>3}% {msg}")
        .expect("the template is well formed");
    ProgressBar::new(total).with_style(style)
}
