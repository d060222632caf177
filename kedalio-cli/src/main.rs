//! The `kedalio` program. It reads arguments and prints.

mod commands;
mod data;
mod server;
mod terminal;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use kedalio_host::{KEEPER_ARGUMENT, keeper_main};

/// Leave teams of coding agents working overnight, safely.
#[derive(Debug, Parser)]
#[command(name = "kedalio", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Judge a call by the rules
    Check(commands::check::Arguments),
    /// Run the server, with a host for its agents
    Serve(commands::serve::Arguments),
    /// Make tokens for the HTTP API
    #[command(subcommand)]
    Token(commands::token::Command),
}

fn main() -> ExitCode {
    if std::env::args_os().nth(1).is_some_and(|first| first == KEEPER_ARGUMENT) {
        return keeper_main();
    }
    let done = match Arguments::parse().command {
        Command::Check(arguments) => commands::check::run(arguments),
        Command::Serve(arguments) => block_on(commands::serve::run(arguments)),
        Command::Token(command) => block_on(commands::token::run(command)),
    };
    done.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

/// Only the commands that need a runtime pay for starting one.
fn block_on(command: impl Future<Output = anyhow::Result<ExitCode>>) -> anyhow::Result<ExitCode> {
    tokio::runtime::Runtime::new()?.block_on(command)
}
