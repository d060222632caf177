//! `kedalio account`: lists, saves and removes the accounts that pay for models.

use std::process::ExitCode;

use anyhow::Result;
use kedalio_api::{Account, Fleet, KeyHeader, NewAccount};
use kedalio_core::{DataClass, Engine};
use serde::Serialize;

use crate::arguments::{Subcommands, data_class, engine_among, one_of};
use crate::session::{OwnerSession, url_encode};
use crate::terminal::{Format, Text, Tone};
use crate::{render, secret};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum AccountCommand {
    /// Show the engines and all accounts
    List,
    /// Save an account, or replace its key. The key is asked for, or read from standard input
    Add {
        /// What projects call it
        #[arg(value_parser = secret::name)]
        name: String,
        /// The engine that it pays for
        #[arg(long, default_value_t = Engine::DEFAULT_HOSTED)]
        #[arg(value_parser = engine_among(Engine::hosted()))]
        engine: Engine,
        /// The key is a subscription's token, from `claude setup-token`
        #[arg(long)]
        subscription: bool,
        /// The highest data class that it may see [default: internal, or its present one]
        #[arg(long, value_name = "CLASS", value_parser = data_class())]
        cleared: Option<DataClass>,
        /// Its provider's address, such as a gateway or a local server [default: Anthropic's or
        /// OpenAI's, or its present one]
        #[arg(long, value_name = "URL")]
        url: Option<String>,
        /// How the key is sent. With `none`, no key is asked for [default: as the engine's API has it]
        #[arg(long, value_name = "HOW", value_parser = one_of::<KeyHeader>(&KeyHeader::NAMES))]
        key_header: Option<KeyHeader>,
    },
    /// Remove a saved account that no project names, and its key
    Remove {
        #[arg(value_parser = secret::name)]
        name: String,
    },
}

#[derive(Serialize)]
struct Overview {
    /// None when no server runs.
    server: Option<String>,
    accounts: Vec<Account>,
    #[serde(flatten)]
    fleet: Fleet,
    /// Why no team can start, with the remedy.
    problem: Option<String>,
}

pub(crate) async fn run(
    session: &mut OwnerSession,
    args: Subcommands<AccountCommand>,
    format: Format,
) -> Result<ExitCode> {
    let (verb, account): (_, Account) = match args.command.unwrap_or(AccountCommand::List) {
        AccountCommand::List => return overview(session, format).await,
        AccountCommand::Add { name, engine, subscription, cleared, url, key_header } => {
            let what = if subscription { "subscription token" } else { "API key" };
            let key =
                (key_header != Some(KeyHeader::None)).then(|| secret::read(what)).transpose()?;
            let new = NewAccount { name, engine, key, subscription, cleared, url, key_header };
            ("Saved", session.post("/accounts", &new).await?)
        }
        AccountCommand::Remove { name } => {
            let path = format!("/accounts/{}", url_encode(&name));
            ("Removed", session.delete(&path).await?)
        }
    };
    format.print_line(&account, format_args!("{verb} {}.", summary(&account)))?;
    Ok(ExitCode::SUCCESS)
}

async fn overview(session: &mut OwnerSession, format: Format) -> Result<ExitCode> {
    let fleet = session.fleet().await?;
    let problem = fleet.check_can_start_any().err().map(|problem| problem.to_string());
    let (server, accounts) = (session.server().map(|server| server.url.clone()), fleet.accounts());
    let overview = Overview { server, accounts, fleet, problem };
    format.print(&overview, describe)?;
    Ok(if overview.problem.is_none() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn describe(text: &mut Text, Overview { server, accounts, fleet, problem }: &Overview) {
    match server {
        Some(url) => text.line(format_args!("The server at {url} has:")),
        None => text.line("No server is running. One started here would have:"),
    };
    text.list("engine", fleet.hosts.iter().flat_map(|host| render::engines(&host.report)));
    let accounts = accounts.iter().map(|account| {
        let place = if fleet.vault.contains(account) { "vault" } else { "environment" };
        format!("{}, from the {place}", summary(account))
    });
    let is_empty = accounts.len() == 0;
    text.list("account", accounts).list("account", is_empty.then_some("none"));
    if let Some(problem) = problem {
        text.styled(Tone::Bad, "No team can start").line(format_args!(": {problem}"));
    }
}

fn summary(Account { name, engine, metered, cleared, url, key_header }: &Account) -> String {
    let kind = match (key_header, metered) {
        (Some(KeyHeader::None), _) => "no key",
        (_, true) => "an API key",
        (_, false) => "a subscription",
    };
    let place = url.as_ref().map(|url| format!(" at {url}")).unwrap_or_default();
    format!("{name}: {kind} for {engine}{place}, cleared for {cleared} data")
}
