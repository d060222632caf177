//! `kedalio hosts`: lists, adds, changes and removes a server's hosts.

use anyhow::Result;
use clap::builder::BoolishValueParser;
use kedalio_api::{AddedHost, HostChange, HostView, NewHost};
use kedalio_core::DurationSpec;

use crate::arguments::Subcommands;
use crate::session::{OwnerSession, url_encode};
use crate::terminal::{Format, Text, Tone, print_stderr};
use crate::{render, secret};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum HostsCommand {
    /// Show all hosts
    List,
    /// Add a host, or replace its token. The token is printed only this once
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
        #[arg(long, value_name = "on|off", value_parser = BoolishValueParser::new())]
        sandbox: Option<bool>,
        /// How long it may be silent before its runs are lost [initially: 10m]
        #[arg(long, value_name = "TIME", required_unless_present = "sandbox")]
        lost_after: Option<DurationSpec>,
    },
    /// Revoke a host's token. Its runs are lost
    Remove {
        #[arg(value_parser = secret::name)]
        name: String,
    },
}

pub(crate) async fn run(
    session: &mut OwnerSession,
    args: Subcommands<HostsCommand>,
    format: Format,
) -> Result<()> {
    let path = |name: &str| format!("/hosts/{}", url_encode(name));
    match args.command.unwrap_or(HostsCommand::List) {
        HostsCommand::List => {
            let hosts = session.list("/hosts").await?;
            let if_empty = "There is no host. `kedalio serve` has one of its own.";
            format.print(&hosts, |text, hosts| text.each(hosts, if_empty, describe))?;
        }
        HostsCommand::Add { name } => {
            let added: AddedHost = session.post("/hosts", &NewHost { name }).await?;
            format.print_line(&added, added.token.expose())?;
            print_stderr("Give this token to `kedalio host --server URL` on that machine.");
        }
        HostsCommand::Set { name, sandbox, lost_after } => {
            let change = HostChange { is_sandboxed: sandbox, lost_after };
            format.print(&session.client().await?.patch(&path(&name), &change).await?, describe)?;
        }
        HostsCommand::Remove { name } => {
            let host: HostView = session.delete(&path(&name)).await?;
            let teams = render::count(host.teams as usize, "team");
            format.print_line(&host, format!("Removed {name}, which was working on {teams}."))?;
        }
    }
    Ok(())
}

fn describe(text: &mut Text, host: &HostView) {
    let HostView { name, report, settings, teams, .. } = host;
    text.styled(Tone::Strong, name).add("  ");
    match (host.is_online, host.heard_at) {
        (true, _) => text.styled(Tone::Good, "online"),
        (_, Some(at)) => {
            text.styled(Tone::Caution, format_args!("offline since {}", render::utc_time(at)))
        }
        (_, None) => text.styled(Tone::Quiet, "has not joined"),
    };
    let capacity = report.capacity.map(|most| format!(" of {most}")).unwrap_or_default();
    text.end_line().field("teams", format_args!("{teams}{capacity}"));
    text.list("engine", render::engines(report));
    text.list("account", report.accounts.iter().map(|account| &account.name));
    match (settings.is_sandboxed, &report.sandbox_problem) {
        (false, _) => text.field("sandbox", "off"),
        (true, None) => text.field("sandbox", "on"),
        (true, Some(problem)) => text.field("sandbox", problem),
    };
    text.field("lost after", settings.lost_after);
}
