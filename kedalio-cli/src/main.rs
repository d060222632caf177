//! The entry point of the `kedalio` program: parses the arguments, runs a command, reports errors.
#![deny(clippy::print_stdout, clippy::print_stderr, reason = "output goes through `terminal`")]

mod arguments;
mod checkout;
mod commands;
mod daemon;
mod data_folder;
mod demo;
mod http_server;
mod installation;
mod log;
mod mcp_file;
mod poll;
#[cfg(test)]
mod reference;
mod render;
mod secret;
mod server;
mod session;
mod settings;
mod signals;
mod terminal;
mod transcripts;
mod typed_text;
mod unused;

use std::ffi::OsString;
use std::io;
use std::process::ExitCode;

use clap::Parser;
use kedalio_host::{REAPER_ARGUMENT, reaper_main};

use crate::commands::{Cli, hook};

/// A server decides about a quarter more calls a second with this than with the system allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const BAD_ARGUMENTS: u8 = 2;
const COMMANDS_WITH_SECRETS: [&str; 7] =
    ["forge", "notify", "account", "host", "hosts", "mailbox", "calendar"];
const PROJECT_COMMANDS_WITH_SECRETS: [&str; 2] = ["secret", "registry"];

fn main() -> ExitCode {
    let args: Vec<_> = std::env::args_os().skip(1).collect();
    match &args[..] {
        [first, ..] if first == REAPER_ARGUMENT => return reaper_main(),
        // The hook runs before every tool call, so it skips the cost of building clap's commands.
        [only] if only == "hook" => return hook::answer(),
        _ => {}
    }
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(help) if !help.use_stderr() => help.exit(),
        Err(error) => {
            let error = if takes_secrets(&args) { secret::redacted(error) } else { error };
            terminal::print_stderr(error);
            return BAD_ARGUMENTS.into();
        }
    };
    cli.run().unwrap_or_else(|error| match error.downcast_ref::<io::Error>() {
        // The reader closed the pipe on purpose, as `| head` does.
        Some(error) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        _ => {
            log::fatal_error(&error);
            ExitCode::FAILURE
        }
    })
}

fn takes_secrets(args: &[OsString]) -> bool {
    match args {
        // Options may stand before the subcommand.
        [first, rest @ ..] if first == "project" => {
            rest.iter().any(|word| PROJECT_COMMANDS_WITH_SECRETS.iter().any(|name| word == name))
        }
        [first, ..] => COMMANDS_WITH_SECRETS.iter().any(|name| first == name),
        [] => false,
    }
}
