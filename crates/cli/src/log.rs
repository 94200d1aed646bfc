//! A server's log, on standard error.

use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    /// One object a line
    Json,
}

#[derive(clap::Args)]
#[group(id = "log")]
pub struct Args {
    /// The log format
    #[arg(
        long,
        value_enum,
        value_name = "FORMAT",
        default_value = "text",
        env = "CUTCARD_LOG_FORMAT"
    )]
    log_format: Format,
    /// The minimum log level: error, warn, info or debug
    #[arg(long, value_name = "LEVEL", default_value = "info", env = "CUTCARD_LOG_LEVEL")]
    log_level: LevelFilter,
}

impl Args {
    /// Whether the log is meant for a collector, which may capture standard output too.
    pub fn is_collected(&self) -> bool {
        matches!(self.log_format, Format::Json)
    }

    /// Starts logging. Other crates' events are dropped, since sqlx logs parts of the database URL.
    pub fn init_logging(&self) {
        // A log that is on a full disk must not end the process.
        let lines = tracing_subscriber::fmt::layer()
            .with_writer(std::io::stderr)
            .with_target(false)
            .log_internal_errors(false);
        let lines = match self.log_format {
            Format::Text => lines.boxed(),
            Format::Json => lines.json().flatten_event(true).boxed(),
        };
        tracing_subscriber::registry()
            .with(lines)
            .with(Targets::new().with_target("cutcard", self.log_level))
            .init();
    }
}
