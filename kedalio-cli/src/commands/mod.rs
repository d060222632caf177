//! The list of commands, and the dispatch to the module that runs each.

mod account;
mod answer;
mod assignments;
mod backlog;
mod backup;
mod check;
mod completions;
mod doctor;
mod engines;
mod forge;
mod held_back;
pub(crate) mod hook;
mod host;
mod hosts;
mod journal;
mod lint;
mod login;
mod logs;
mod mcp;
mod message;
mod notify;
mod passkeys;
mod preferences;
mod price;
mod project;
mod pulls;
mod replay;
mod report;
mod requests;
mod review;
mod rules;
mod run;
mod serve;
mod sources;
mod spend;
mod stop;
mod teams;
mod token;
mod when;

use std::process::{ExitCode, Termination};

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::arguments::{OwnerArgs, Subcommands};
use crate::data_folder::DataOption;

/// Leave teams of coding agents working overnight, safely.
#[derive(Debug, Parser)]
#[command(name = "kedalio", version)]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Start a team in this repository, and follow it to its end
    Run(run::RunArgs),
    /// List teams, show one, or give it more money or time
    Teams(OwnerArgs<teams::TeamsArgs>),
    /// Print an agent's conversation: what it said, and each call with its verdict and its output
    Logs(OwnerArgs<logs::LogsArgs>),
    /// Write to an agent that is at work
    Message(OwnerArgs<message::MessageArgs>),
    /// Show the calls and the questions that wait for an answer
    Requests(OwnerArgs<requests::RequestsArgs>),
    /// Allow or deny a request, or answer a question
    Answer(OwnerArgs<answer::AnswerArgs>),
    /// Stop a team, or a run and its descendants. The work stays on the branches
    Stop(OwnerArgs<stop::StopArgs>),
    /// Start teams on a schedule, on a date or on an event
    Assignments(OwnerArgs<Subcommands<assignments::AssignmentsCommand>>),
    /// Queue briefs for a project, and say how many teams work through them at once
    Backlog(OwnerArgs<backlog::BacklogArgs>),
    /// Save the mailboxes whose messages start teams
    Mailbox(OwnerArgs<Subcommands<sources::MailboxCommand>>),
    /// Save the calendars whose events start teams
    Calendar(OwnerArgs<Subcommands<sources::CalendarCommand>>),
    /// Show where the money went: by day, project, assignment and model
    Spend(OwnerArgs<spend::SpendArgs>),
    /// Show or set the daily and monthly caps on a project, or on all teams
    Caps(OwnerArgs<spend::CapsArgs>),
    /// Describe a schedule or a date in words, with its next times
    When(OwnerArgs<when::WhenArgs>),
    /// Show or set your time zone, your language and the hour of the morning report
    Preferences(OwnerArgs<preferences::PreferencesArgs>),
    /// Show the morning report
    Report(OwnerArgs<report::ReportArgs>),
    /// Show the journal's latest lines
    Journal(OwnerArgs<journal::JournalArgs>),
    /// Choose where notifications go, and send a test
    Notify(OwnerArgs<Subcommands<notify::NotifyCommand>>),
    /// Add, show and change projects and their rules
    Project(OwnerArgs<Subcommands<project::ProjectCommand>>),
    /// Save forges and their tokens, and list their repositories
    Forge(OwnerArgs<Subcommands<forge::ForgeCommand>>),
    /// List, open, review and merge a project's pull requests
    Pulls(OwnerArgs<pulls::PullsArgs>),
    /// Delete the branches of ended teams that are merged
    Prune(OwnerArgs<review::PruneArgs>),
    /// Show the engine and the accounts that agents use, and save accounts
    Account(OwnerArgs<Subcommands<account::AccountCommand>>),
    /// Install the versions of Claude Code and Codex that Kedalio is tested with
    #[command(subcommand)]
    Engines(engines::EnginesCommand),
    /// Show models' prices, and save your own
    Price(OwnerArgs<Subcommands<price::PriceCommand>>),
    /// Judge a call by your Claude Code settings, and explain the verdict
    Check(check::CheckArgs),
    /// Find rules that never match, are shadowed or repeated, or allow too much
    Lint(lint::LintArgs),
    /// Count the verdicts that your rules would give the calls in your Claude Code transcripts
    Replay(replay::ReplayArgs),
    /// Get help with writing rules
    #[command(subcommand)]
    Rules(rules::RulesCommand),
    /// Judge plain Claude Code's calls, as its PreToolUse hook
    Hook(hook::HookArgs),
    /// Run the server, with a host for its agents
    Serve(serve::ServeArgs),
    /// Serve the connector to a local MCP client, over standard input and output
    Mcp(mcp::McpArgs),
    /// Run agents on this machine, for a server on another
    Host(host::HostArgs),
    /// List, add, change and remove hosts
    Hosts(OwnerArgs<Subcommands<hosts::HostsCommand>>),
    /// Check git, the sandbox, engines, accounts, forges and the server, and say how to fix them
    Doctor(OwnerArgs<()>),
    /// Write all data and secrets to one file, even while servers run
    Backup(backup::BackupArgs),
    /// Fill a new data folder or PostgreSQL database from a backup
    Restore(backup::RestoreArgs),
    /// Print a link that signs a browser in to the app, once
    Login(DataOption),
    /// List your passkeys, or start over after losing them
    Passkeys(OwnerArgs<Subcommands<passkeys::PasskeysCommand>>),
    /// Make, list and revoke tokens for the HTTP API
    #[command(subcommand)]
    Token(token::TokenCommand),
    /// Print a completion script for your shell
    Completions(completions::CompletionsArgs),
}

impl Cli {
    pub(crate) fn run(self) -> Result<ExitCode> {
        match self.command {
            Command::Run(args) => block_on(run::run(args)),
            Command::Teams(args) => block_on(args.run(teams::run)),
            Command::Logs(args) => block_on(args.run(logs::run)),
            Command::Message(args) => block_on(args.run(message::run)),
            Command::Requests(args) => block_on(args.run(requests::run)),
            Command::Answer(args) => block_on(args.run(answer::run)),
            Command::Stop(args) => block_on(args.run(stop::run)),
            Command::Assignments(args) => block_on(args.run(assignments::run)),
            Command::Backlog(args) => block_on(args.run(backlog::run)),
            Command::Mailbox(args) => block_on(args.run(sources::mailbox)),
            Command::Calendar(args) => block_on(args.run(sources::calendar)),
            Command::Spend(args) => block_on(args.run(spend::report)),
            Command::Caps(args) => block_on(args.run(spend::caps)),
            Command::When(args) => block_on(when::run(args)),
            Command::Preferences(args) => block_on(args.run(preferences::run)),
            Command::Report(args) => block_on(args.run(report::run)),
            Command::Journal(args) => block_on(args.run(journal::run)),
            Command::Notify(args) => block_on(args.run(notify::run)),
            Command::Project(args) => block_on(args.run(project::run)),
            Command::Forge(args) => block_on(args.run(forge::run)),
            Command::Pulls(args) => block_on(args.run(pulls::run)),
            Command::Prune(args) => block_on(args.run(review::prune)),
            Command::Account(args) => block_on(args.run(account::run)),
            Command::Engines(command) => block_on(engines::run(command)),
            Command::Price(args) => block_on(args.run(price::run)),
            Command::Check(args) => check::run(args).map(Termination::report),
            Command::Lint(args) => lint::run(args),
            Command::Replay(args) => replay::run(args).map(Termination::report),
            Command::Rules(command) => rules::run(command).map(Termination::report),
            Command::Hook(args) => hook::run(args),
            Command::Serve(args) => block_on(serve::run(args)),
            Command::Mcp(args) => block_on(mcp::run(args)),
            Command::Host(args) => block_on(host::run(args)),
            Command::Hosts(args) => block_on(args.run(hosts::run)),
            Command::Doctor(args) => block_on(doctor::run(args)),
            Command::Backup(args) => block_on(backup::back_up(args)),
            Command::Restore(args) => block_on(backup::restore(args)),
            Command::Login(data) => block_on(login::run(data)),
            Command::Passkeys(args) => block_on(passkeys::run(args)),
            Command::Token(command) => block_on(token::run(command)),
            Command::Completions(args) => {
                completions::run(args, Self::command()).map(Termination::report)
            }
        }
    }
}

/// Only the commands that need a runtime pay for starting one.
fn block_on(command: impl Future<Output = Result<impl Termination>>) -> Result<ExitCode> {
    tokio::runtime::Runtime::new()?.block_on(command).map(Termination::report)
}
