//! `kedalio hosts`.

use std::process::ExitCode;

use clap::builder::{BoolishValueParser, TypedValueParser};
use kedalio_api::{AddedHost, HostChange, HostView, NewHost};
use kedalio_core::DurationSpec;

use super::{in_path, secret};
use crate::data::DataOption;
use crate::link::Link;
use crate::show;
use crate::terminal::{self, Format, Text, Tone};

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
    /// Show all hosts
    List,
    /// Let a host in, or replace its token. Prints the token, this once
    Add {
        /// What teams call it
        #[arg(value_parser = secret::name)]
        name: String,
    },
    /// Change a host's settings. The host inside the server is `local`
    Set {
        #[arg(value_parser = secret::name)]
        name: String,
        /// Without a sandbox, a program that the rules allow can do whatever the host's user can
        #[arg(long, value_name = "on|off", value_parser = BoolishValueParser::new().map(Switch))]
        sandbox: Option<Switch>,
        /// How long it may be silent before its runs are lost [at first: 10m]
        #[arg(long, value_name = "TIME", required_unless_present = "sandbox")]
        lost_after: Option<DurationSpec>,
    },
    /// Revoke a host's token. Its runs are lost
    Remove {
        #[arg(value_parser = secret::name)]
        name: String,
    },
}

#[derive(Clone, Copy, Debug)]
struct Switch(bool);

pub(crate) async fn run(
    Arguments { command, data, format }: Arguments,
) -> anyhow::Result<ExitCode> {
    let path = |name: &str| format!("/hosts/{}", in_path(name));
    Link::with(&data.folder()?, async |link| {
        match command.unwrap_or(Command::List) {
            Command::List => format.print(&link.list("/hosts").await?, |text, hosts| {
                hosts.iter().for_each(|host| describe(text, host));
                if hosts.is_empty() {
                    text.line("There is no host. `kedalio serve` has one of its own.");
                }
            })?,
            Command::Add { name } => {
                let added: AddedHost =
                    link.client().await?.post("/hosts", &NewHost { name }).await?;
                format.print(&added, |text, added| {
                    text.line(added.token.expose());
                })?;
                terminal::complain(
                    "Give this token to `kedalio host --server URL` on that machine.",
                );
            }
            Command::Set { name, sandbox, lost_after } => {
                let change = HostChange { is_sandboxed: sandbox.map(|it| it.0), lost_after };
                format
                    .print(&link.client().await?.patch(&path(&name), &change).await?, describe)?;
            }
            Command::Remove { name } => {
                let host: HostView = link.client().await?.delete(&path(&name)).await?;
                format.print(&host, |text, HostView { name, teams, .. }| {
                    let teams = show::count(*teams as usize, "team");
                    text.line(format_args!("Removed {name}, which was working on {teams}."));
                })?;
            }
        }
        Ok(ExitCode::SUCCESS)
    })
    .await
}

fn describe(text: &mut Text, host: &HostView) {
    let HostView { name, report, settings, teams, .. } = host;
    text.toned(Tone::Strong, name).add("  ");
    match (host.is_online, host.heard_at) {
        (true, _) => text.toned(Tone::Good, "online"),
        (_, Some(at)) => {
            text.toned(Tone::Caution, format_args!("offline since {}", show::time(at)))
        }
        (_, None) => text.toned(Tone::Quiet, "has not joined"),
    };
    let capacity = report.capacity.map(|it| format!(" of {it}")).unwrap_or_default();
    text.end_line().field("teams", format_args!("{teams}{capacity}"));
    text.list("engine", show::engines(report));
    text.list("account", report.accounts.iter().map(|account| &account.name));
    match (settings.is_sandboxed, &report.sandbox_problem) {
        (false, _) => text.field("sandbox", "off"),
        (true, None) => text.field("sandbox", "on"),
        (true, Some(problem)) => text.field("sandbox", problem),
    };
    text.field("lost after", settings.lost_after);
}
