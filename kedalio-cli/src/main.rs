//! The `kedalio` program. It reads arguments and prints.
#![deny(clippy::print_stdout, clippy::print_stderr, reason = "output goes through `terminal`")]

mod checkout;
mod commands;
mod daemon;
mod data;
mod demo;
mod link;
mod log;
#[cfg(test)]
mod reference;
mod server;
mod settings;
mod show;
mod signals;
mod terminal;
mod transcripts;

use std::io;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use kedalio_host::{KEEPER_ARGUMENT, keeper_main};

use crate::commands::{
    account, answer, assignments, backup, check, completions, doctor, forge, hook, host, hosts,
    journal, lint, login, mcp, notify, passkeys, preferences, price, project, pulls, replay,
    report, requests, rules, run, secret, serve, stop, teams, token, when,
};

/// A server decides about a quarter more calls with it than with the system's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const BAD_ARGUMENTS: u8 = 2;
const TAKE_SECRETS: [&str; 5] = ["forge", "notify", "account", "host", "hosts"];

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
    /// Start teams on a schedule, on a date or on an event
    Assignments(assignments::Arguments),
    /// Read a schedule or a date back in words, with its next times
    When(when::Arguments),
    /// Show or set your time zone, your language and the hour of the morning report
    Preferences(preferences::Arguments),
    /// Show the morning report
    Report(report::Arguments),
    /// Show the journal's latest lines
    Journal(journal::Arguments),
    /// Say where notifications go, and send a test
    Notify(notify::Arguments),
    /// Add, show and change projects and their rules
    Project(project::Arguments),
    /// Save forges and their tokens, and list their repositories
    Forge(forge::Arguments),
    /// List, open, review and merge a project's pull requests
    Pulls(pulls::Arguments),
    /// Show the engine and the accounts that agents use, and save accounts
    Account(account::Arguments),
    /// Show models' prices, and save your own
    Price(price::Arguments),
    /// Judge a call by your Claude Code settings, and explain the verdict
    Check(check::Arguments),
    /// Point at rules that never match, are shadowed or repeated, or allow too much
    Lint(lint::Arguments),
    /// Count what your rules would say to the calls in your Claude Code transcripts
    Replay(replay::Arguments),
    /// Get help with writing rules
    #[command(subcommand)]
    Rules(rules::Command),
    /// Judge plain Claude Code's calls, as its PreToolUse hook
    Hook(hook::Arguments),
    /// Run the server, with a host for its agents
    Serve(serve::Arguments),
    /// Serve the connector to a local MCP client, over standard input and output
    Mcp(mcp::Arguments),
    /// Run agents on this machine, for a server on another
    Host(host::Arguments),
    /// List hosts, let one in, change its settings or shut it out
    Hosts(hosts::Arguments),
    /// Check git, the sandbox, engines, accounts, forges and the server, and say how to mend them
    Doctor(doctor::Arguments),
    /// Write all data and secrets to one file, also while servers run
    Backup(backup::Backup),
    /// Fill a new data folder or PostgreSQL database from a backup
    Restore(backup::Restore),
    /// Print a link that signs a browser in to the app, once
    Login(data::DataOption),
    /// List your passkeys, or start over after losing them
    Passkeys(passkeys::Arguments),
    /// Make, list and revoke tokens for the HTTP API
    #[command(subcommand)]
    Token(token::Command),
    /// Print the script with which a shell completes these commands
    Completions(completions::Arguments),
}

fn main() -> ExitCode {
    let words: Vec<_> = std::env::args_os().skip(1).collect();
    match &words[..] {
        [first, ..] if first == KEEPER_ARGUMENT => return keeper_main(),
        // It runs before every tool call, so it does not wait for the tree of commands to be built.
        [only] if only == "hook" => return hook::answer(),
        _ => {}
    }
    let command = match Arguments::try_parse() {
        Ok(arguments) => arguments.command,
        Err(help) if !help.use_stderr() => help.exit(),
        Err(error) => {
            let takes_secrets =
                words.first().is_some_and(|it| TAKE_SECRETS.iter().any(|name| it == name));
            terminal::complain(if takes_secrets { secret::redacted(error) } else { error });
            return BAD_ARGUMENTS.into();
        }
    };
    let done = match command {
        Command::Run(arguments) => block_on(run::run(arguments)),
        Command::Teams(arguments) => block_on(teams::run(arguments)),
        Command::Requests(arguments) => block_on(requests::run(arguments)),
        Command::Answer(arguments) => block_on(answer::run(arguments)),
        Command::Stop(arguments) => block_on(stop::run(arguments)),
        Command::Assignments(arguments) => block_on(assignments::run(arguments)),
        Command::When(arguments) => block_on(when::run(arguments)),
        Command::Preferences(arguments) => block_on(preferences::run(arguments)),
        Command::Report(arguments) => block_on(report::run(arguments)),
        Command::Journal(arguments) => block_on(journal::run(arguments)),
        Command::Notify(arguments) => block_on(notify::run(arguments)),
        Command::Project(arguments) => block_on(project::run(arguments)),
        Command::Forge(arguments) => block_on(forge::run(arguments)),
        Command::Pulls(arguments) => block_on(pulls::run(arguments)),
        Command::Account(arguments) => block_on(account::run(arguments)),
        Command::Price(arguments) => block_on(price::run(arguments)),
        Command::Check(arguments) => check::run(arguments),
        Command::Lint(arguments) => lint::run(arguments),
        Command::Replay(arguments) => replay::run(arguments),
        Command::Rules(command) => rules::run(command),
        Command::Hook(arguments) => hook::run(arguments),
        Command::Serve(arguments) => block_on(serve::run(arguments)),
        Command::Mcp(arguments) => block_on(mcp::run(arguments)),
        Command::Host(arguments) => block_on(host::run(arguments)),
        Command::Hosts(arguments) => block_on(hosts::run(arguments)),
        Command::Doctor(arguments) => block_on(doctor::run(arguments)),
        Command::Backup(arguments) => block_on(backup::back_up(arguments)),
        Command::Restore(arguments) => block_on(backup::restore(arguments)),
        Command::Login(data) => block_on(login::run(data)),
        Command::Passkeys(arguments) => block_on(passkeys::run(arguments)),
        Command::Token(command) => block_on(token::run(command)),
        Command::Completions(arguments) => completions::run(arguments),
    };
    done.unwrap_or_else(|error| match error.downcast_ref::<io::Error>() {
        // Whoever reads the output has all that they want, as with `| head`.
        Some(error) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        _ => {
            log::last_words(&error);
            ExitCode::FAILURE
        }
    })
}

/// Only the commands that need a runtime pay for starting one.
fn block_on(command: impl Future<Output = anyhow::Result<ExitCode>>) -> anyhow::Result<ExitCode> {
    tokio::runtime::Runtime::new()?.block_on(command)
}
