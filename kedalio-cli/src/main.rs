//! The `kedalio` program. It reads arguments and prints.
#![deny(clippy::print_stdout, clippy::print_stderr, reason = "output goes through `terminal`")]

mod capacity;
mod checkout;
mod commands;
mod data;
mod link;
mod server;
mod settings;
mod show;
mod terminal;

use std::io;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use kedalio_host::{KEEPER_ARGUMENT, keeper_main};

use crate::commands::{account, answer, check, project, requests, run, serve, stop, teams, token};

const BAD_ARGUMENTS: u8 = 2;

/// Leave teams of coding agents working overnight, safely.
#[derive(Debug, Parser)]
#[command(name = "kedalio", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Start a team in this repository, and follow it to its end
    Run(run::Arguments),
    /// List teams, show one, or give it more money or time
    Teams(teams::Arguments),
    /// Show the calls that wait for an answer
    Requests(requests::Arguments),
    /// Allow or deny a request
    Answer(answer::Arguments),
    /// Stop a team, or a run and all below it. The work stays on the branches
    Stop(stop::Arguments),
    /// Add, show and change projects and their rules
    Project(project::Arguments),
    /// Show the engine and the account that agents use
    Account(account::Arguments),
    /// Judge a call by your Claude Code settings, and explain the verdict
    Check(check::Arguments),
    /// Run the server, with a host for its agents
    Serve(serve::Arguments),
    /// Make tokens for the HTTP API
    #[command(subcommand)]
    Token(token::Command),
}

fn main() -> ExitCode {
    if std::env::args_os().nth(1).is_some_and(|first| first == KEEPER_ARGUMENT) {
        return keeper_main();
    }
    let command = match Arguments::try_parse() {
        Ok(arguments) => arguments.command,
        Err(help) if !help.use_stderr() => help.exit(),
        Err(error) => {
            terminal::complain(error);
            return BAD_ARGUMENTS.into();
        }
    };
    let done = match command {
        Command::Run(arguments) => block_on(run::run(arguments)),
        Command::Teams(arguments) => block_on(teams::run(arguments)),
        Command::Requests(arguments) => block_on(requests::run(arguments)),
        Command::Answer(arguments) => block_on(answer::run(arguments)),
        Command::Stop(arguments) => block_on(stop::run(arguments)),
        Command::Project(arguments) => block_on(project::run(arguments)),
        Command::Account(arguments) => block_on(account::run(arguments)),
        Command::Check(arguments) => check::run(arguments),
        Command::Serve(arguments) => block_on(serve::run(arguments)),
        Command::Token(command) => block_on(token::run(command)),
    };
    done.unwrap_or_else(|error| match error.downcast_ref::<io::Error>() {
        // Whoever reads the output has all that they want, as with `| head`.
        Some(error) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        _ => {
            terminal::complain(format_args!("error: {error:#}"));
            ExitCode::FAILURE
        }
    })
}

/// Only the commands that need a runtime pay for starting one.
fn block_on(command: impl Future<Output = anyhow::Result<ExitCode>>) -> anyhow::Result<ExitCode> {
    tokio::runtime::Runtime::new()?.block_on(command)
}
