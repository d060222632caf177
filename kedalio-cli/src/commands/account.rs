//! `kedalio account`.

use std::process::ExitCode;

use kedalio_api::{Account, Fleet, NewAccount};
use kedalio_core::{DataClass, Engine};
use serde::Serialize;

use super::{data_class, hosted_engine, in_path, secret};
use crate::data::DataOption;
use crate::link::Link;
use crate::show;
use crate::terminal::{Format, Text, Tone};

#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    data: DataOption,
    #[command(flatten)]
    format: Format,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Show the engines and all accounts
    List,
    /// Save an account, or replace its key. The key is asked for, or read from standard input
    Add {
        /// What projects call it
        #[arg(value_parser = secret::name)]
        name: String,
        /// The engine that it pays for
        #[arg(long, default_value = "claude-code", value_parser = hosted_engine())]
        engine: Engine,
        /// The key is a subscription's token, from `claude setup-token`
        #[arg(long)]
        subscription: bool,
        /// The highest class of data that it may see [default: internal, or what it had]
        #[arg(long, value_name = "CLASS", value_parser = data_class())]
        cleared: Option<DataClass>,
    },
    /// Remove a saved account that no project names, and its key
    Remove {
        #[arg(value_parser = secret::name)]
        name: String,
    },
}

#[derive(Serialize)]
struct Overview {
    /// None when the hosts are what this environment would give.
    server: Option<String>,
    accounts: Vec<Account>,
    #[serde(flatten)]
    fleet: Fleet,
    /// Why no team can start, with the remedy.
    problem: Option<String>,
}

pub(crate) async fn run(
    Arguments { command, data, format }: Arguments,
) -> anyhow::Result<ExitCode> {
    Link::with(&data.folder()?, async |link| {
        let (verb, account): (_, Account) = match command.unwrap_or(Command::List) {
            Command::List => return overview(link, format).await,
            Command::Add { name, engine, subscription, cleared } => {
                let key =
                    secret::read(if subscription { "subscription token" } else { "API key" })?;
                let new = NewAccount { name, engine, key, subscription, cleared };
                ("Saved", link.client().await?.post("/accounts", &new).await?)
            }
            Command::Remove { name } => {
                let path = format!("/accounts/{}", in_path(&name));
                ("Removed", link.client().await?.delete(&path).await?)
            }
        };
        format.print(&account, |text, account| {
            text.line(format_args!("{verb} {}.", in_words(account)));
        })?;
        Ok(ExitCode::SUCCESS)
    })
    .await
}

async fn overview(link: &mut Link, format: Format) -> anyhow::Result<ExitCode> {
    let fleet = link.fleet().await?;
    let problem = fleet.check_starts_any().err().map(|problem| problem.to_string());
    let (server, accounts) = (link.server().map(|it| it.url.clone()), fleet.accounts());
    let overview = Overview { server, accounts, fleet, problem };
    format.print(&overview, describe)?;
    Ok(if overview.problem.is_none() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn describe(text: &mut Text, Overview { server, accounts, fleet, problem }: &Overview) {
    match server {
        Some(url) => text.line(format_args!("The server at {url} has:")),
        None => text.line("No server is running. One started here would have:"),
    };
    text.list("engine", fleet.hosts.iter().flat_map(|host| show::engines(&host.report)));
    let accounts = accounts.iter().map(|account| {
        let place = if fleet.vault.contains(account) { "vault" } else { "environment" };
        format!("{}, from the {place}", in_words(account))
    });
    let is_empty = accounts.len() == 0;
    text.list("account", accounts).list("account", is_empty.then_some("none"));
    if let Some(problem) = problem {
        text.toned(Tone::Bad, "No team can start").line(format_args!(": {problem}"));
    }
}

fn in_words(Account { name, engine, metered, cleared }: &Account) -> String {
    let kind = if *metered { "an API key" } else { "a subscription" };
    format!("{name}: {kind} for {engine}, cleared for {cleared} data")
}
