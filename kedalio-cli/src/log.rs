//! The log of a server or a host: one line for each entry, on standard error.

use std::io::{self, Write};
use std::sync::OnceLock;

use clap::ValueEnum;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::terminal;

/// Set once the log is on.
static FORMAT: OnceLock<Format> = OnceLock::new();

#[derive(Clone, Copy, Debug, clap::Args)]
pub(crate) struct LogOptions {
    /// How the log on standard error is written
    #[arg(long, value_name = "FORMAT", env = "KEDALIO_LOG_FORMAT")]
    #[arg(default_value = "text", ignore_case = true)]
    log_format: Format,
    /// The least that is logged. `debug` adds a line for each HTTP call that is answered
    #[arg(long, value_name = "LEVEL", env = "KEDALIO_LOG_LEVEL")]
    #[arg(default_value = "info", ignore_case = true)]
    log_level: Level,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Level {
    Error,
    Warn,
    Info,
    Debug,
}

impl LogOptions {
    pub(crate) fn turn_on(self) {
        let level = match self.log_level {
            Level::Error => LevelFilter::ERROR,
            Level::Warn => LevelFilter::WARN,
            Level::Info => LevelFilter::INFO,
            Level::Debug => LevelFilter::DEBUG,
        };
        // Libraries tell of addresses and bodies below these levels, and those can be secrets.
        let targets = Targets::new()
            .with_default(level.min(LevelFilter::WARN))
            .with_target("rmcp", LevelFilter::ERROR)
            .with_target("sqlx", LevelFilter::ERROR)
            .with_target("kedalio", level);
        let format = *FORMAT.get_or_init(|| self.log_format);
        let lines = tracing_subscriber::fmt().with_writer(move || format).with_max_level(level);
        match format {
            Format::Text => lines.with_target(false).finish().with(targets).init(),
            Format::Json => lines.json().flatten_event(true).finish().with(targets).init(),
        }
        std::panic::set_hook(Box::new(|panic| {
            let (at, error) = (panic.location().map(ToString::to_string), panic.payload_as_str());
            tracing::error!(at, error, "a task has panicked");
        }));
    }
}

/// Tells of the error that ends the program, in the form that its reader expects.
pub(crate) fn last_words(error: &anyhow::Error) {
    match FORMAT.get() {
        Some(Format::Json) => tracing::error!(error = format!("{error:#}"), "cannot go on"),
        _ => terminal::complain(format_args!("error: {error:#}")),
    }
}

/// It is given one whole entry at a time, so a line break inside one is somebody's text.
impl Write for Format {
    fn write(&mut self, entry: &[u8]) -> io::Result<usize> {
        let text = String::from_utf8_lossy(entry);
        let line = text.trim_end_matches('\n');
        terminal::complain(match self {
            Self::Text => terminal::one_line(line),
            Self::Json => terminal::safe_json(line.to_owned()),
        });
        Ok(entry.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
