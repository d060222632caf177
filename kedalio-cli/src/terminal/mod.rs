//! All terminal input and output. Text is escaped here, so that none can control the terminal.

mod escape;
mod keyboard;
mod live;
mod text;

use std::fmt::Display;
use std::io::{self, Write};

use anyhow::Result;
use kedalio_api::Items;
use serde::Serialize;

pub(crate) use self::escape::{json as escape_json, line as one_line};
pub(crate) use self::keyboard::{Input, Keyboard};
pub(crate) use self::live::LiveRegion;
pub(crate) use self::text::{Text, Tone};

/// How a command prints its result.
#[derive(Clone, Copy, Debug, clap::Args)]
pub(crate) struct Format {
    /// Print JSON
    #[arg(long, global = true)]
    pub(crate) json: bool,
}

impl Format {
    /// Prints a value as JSON, or as the text that `describe` writes.
    pub(crate) fn print<T: Serialize>(
        self,
        value: &T,
        describe: impl FnOnce(&mut Text, &T),
    ) -> Result<()> {
        if self.json {
            return Ok(print_json(value)?);
        }
        let mut text = Text::new();
        describe(&mut text, value);
        Ok(text.print()?)
    }

    /// Prints `{"items": […]}` as JSON, or else each item as text, or `if_empty` when there is none.
    pub(crate) fn print_items<T: Serialize>(
        self,
        items: Vec<T>,
        if_empty: &str,
        describe: impl Fn(&mut Text, &T),
    ) -> Result<()> {
        self.print(&Items { items }, |text, all| text.each(&all.items, if_empty, describe))
    }

    /// Prints a value as JSON, or else one line of text.
    pub(crate) fn print_line(self, value: &impl Serialize, line: impl Display) -> Result<()> {
        if self.json { Ok(print_json(value)?) } else { print_line(line) }
    }
}

pub(crate) fn print_line(line: impl Display) -> Result<()> {
    Ok(Text::new().line(line).print()?)
}

/// Prints a value as one line of JSON.
pub(crate) fn print_json(value: &impl Serialize) -> io::Result<()> {
    let line = escape::json(&serde_json::to_string(value)?) + "\n";
    io::stdout().write_all(line.as_bytes())
}

/// Prints lines on standard error. A failure has nowhere to be reported.
pub(crate) fn print_stderr(message: impl Display) {
    let lines: String = message.to_string().lines().map(|line| escape::line(line) + "\n").collect();
    let _ = io::stderr().write_all(lines.as_bytes());
}
