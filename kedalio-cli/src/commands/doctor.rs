//! `kedalio doctor`.

use std::process::ExitCode;

use kedalio_api::{Client, Finding, Health, HostView, Items};

use super::host::{Membership, explained};
use crate::data::DataOption;
use crate::link::Link;
use crate::show;
use crate::terminal::{Format, Text, Tone};

#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    #[command(flatten)]
    data: DataOption,
    #[command(flatten)]
    format: Format,
}

pub(crate) async fn run(Arguments { data, format }: Arguments) -> anyhow::Result<ExitCode> {
    let folder = data.folder()?;
    let items = match Membership::of(&folder)? {
        Some(membership) if folder.server().await?.is_none() => of_joined_host(membership).await,
        _ => Link::with(&folder, of_installation).await.unwrap_or_else(|error| {
            vec![Finding::new("server", Health::Problem, format_args!("{error:#}"))]
        }),
    };
    let is_well = items.iter().all(|finding| finding.health != Health::Problem);
    format.print(&Items { items }, |text, findings| describe(text, &findings.items))?;
    Ok(if is_well { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// This machine, as `kedalio host` would find it now.
async fn of_joined_host(Membership { server, token }: Membership) -> Vec<Finding> {
    let known = async { Client::new(&server, token.expose().into())?.get("/host").await };
    let known: anyhow::Result<HostView> = known.await.map_err(|error| explained(error.into()));
    let joined = known.as_ref().map(|host| format!("{server} knows this host as {}", host.name));
    let mut findings = vec![Finding::of("server", joined)];
    let settings = known.map(|host| host.settings).unwrap_or_default();
    let here = HostView::surveyed(kedalio_host::survey().await, settings);
    findings.extend(here.findings());
    findings
}

async fn of_installation(link: &mut Link) -> anyhow::Result<Vec<Finding>> {
    let saved: Vec<Finding> = link.list("/findings").await?;
    let (fleet, projects) = (link.fleet().await?, link.list("/projects").await?);
    let mut findings = vec![match link.server() {
        Some(server) => Finding::new("server", Health::Ok, format!("answers at {}", server.url)),
        None => Finding::new(
            "server",
            Health::Note,
            "none is running, so no assignment fires; `kedalio serve` starts one. What follows is \
             what one started from here would find",
        ),
    }];
    findings.extend(fleet.hosts.iter().flat_map(HostView::findings));
    findings.extend(saved);
    findings.extend(fleet.findings(&projects));
    Ok(findings)
}

fn describe(text: &mut Text, findings: &[Finding]) {
    for Finding { subject, health, text: found } in findings {
        match health {
            Health::Ok => text.toned(Tone::Good, "ok       "),
            Health::Note => text.toned(Tone::Caution, "note     "),
            Health::Problem => text.toned(Tone::Bad, "problem  "),
        };
        text.toned(Tone::Strong, subject).line(format_args!(": {found}"));
    }
    let problems = findings.iter().filter(|finding| finding.health == Health::Problem).count();
    text.end_line().line(format_args!("{} found.", show::count(problems, "problem")));
}
