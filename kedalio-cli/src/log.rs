//! Logging for a server or a host: one line for each entry, on standard error.

use std::io::{self, Write};
use std::sync::OnceLock;

use clap::ValueEnum;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::terminal;

const LEVELS: [&str; 4] = ["error", "warn", "info", "debug"];
/// Set once the log is on.
static FORMAT: OnceLock<LogFormat> = OnceLock::new();

#[derive(Clone, Copy, Debug, clap::Args)]
pub(crate) struct LogOptions {
    /// How the log on standard error is written
    #[arg(long, value_name = "FORMAT", env = "KEDALIO_LOG_FORMAT")]
    #[arg(default_value = "text", ignore_case = true)]
    log_format: LogFormat,
    /// The lowest level that is logged. `debug` adds a line for each HTTP call that is answered
    #[arg(long, value_name = "LEVEL", env = "KEDALIO_LOG_LEVEL")]
    #[arg(default_value = "info", ignore_case = true)]
    #[arg(value_parser = PossibleValuesParser::new(LEVELS).try_map(|name| name.parse::<LevelFilter>()))]
    log_level: LevelFilter,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

impl LogOptions {
    pub(crate) fn init(self) {
        let level = self.log_level;
        // Below these levels, libraries log addresses and bodies, which can be secrets.
        let targets = Targets::new()
            .with_default(level.min(LevelFilter::WARN))
            .with_target("rmcp", LevelFilter::ERROR)
            .with_target("sqlx", LevelFilter::ERROR)
            .with_target("kedalio", level);
        let format = *FORMAT.get_or_init(|| self.log_format);
        let lines = tracing_subscriber::fmt().with_writer(move || format).with_max_level(level);
        match format {
            LogFormat::Text => lines.with_target(false).finish().with(targets).init(),
            LogFormat::Json => lines.json().flatten_event(true).finish().with(targets).init(),
        }
        std::panic::set_hook(Box::new(|panic| {
            let (at, error) = (panic.location().map(ToString::to_string), panic.payload_as_str());
            tracing::error!(at, error, "a task has panicked");
        }));
    }
}

/// Reports the error that ends the program, as JSON if the log is.
pub(crate) fn fatal_error(error: &anyhow::Error) {
    match FORMAT.get() {
        Some(LogFormat::Json) => tracing::error!(error = format!("{error:#}"), "cannot go on"),
        _ => terminal::print_stderr(format_args!("error: {error:#}")),
    }
}

/// Each write is one whole entry, so a line break inside it is untrusted text and is escaped.
impl Write for LogFormat {
    fn write(&mut self, entry: &[u8]) -> io::Result<usize> {
        let text = String::from_utf8_lossy(entry);
        let line = text.trim_end_matches('\n');
        terminal::print_stderr(match self {
            Self::Text => terminal::one_line(line),
            Self::Json => terminal::escape_json(line),
        });
        Ok(entry.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
