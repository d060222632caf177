//! `kedalio doctor`: diagnoses an installation or a host, and says how to fix each problem.

use std::process::ExitCode;

use anyhow::Result;
use kedalio_api::{Client, EngineReport, Finding, Health, HostView, Items, OWN_HOST};

use super::host::{Membership, explain_token_error};
use crate::arguments::OwnerArgs;
use crate::checkout::Checkout;
use crate::installation::Installation;
use crate::session::OwnerSession;
use crate::terminal::{Text, Tone};
use crate::{render, unused};

pub(crate) async fn run(OwnerArgs { data, format, .. }: OwnerArgs<()>) -> Result<ExitCode> {
    let installation = data.installation()?;
    let membership = match &installation {
        Installation::Folder(folder) if folder.server().await?.is_none() => Membership::of(folder)?,
        _ => None,
    };
    let items = match membership {
        Some(membership) => of_joined_host(membership).await,
        None => OwnerSession::with(&installation, of_installation).await.unwrap_or_else(|error| {
            vec![Finding::new("server", Health::Problem, format_args!("{error:#}"))]
        }),
    };
    let is_healthy = items.iter().all(|finding| finding.health != Health::Problem);
    format.print(&Items { items }, |text, findings| describe(text, &findings.items))?;
    Ok(if is_healthy { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Checks this machine as a host of another machine's server.
async fn of_joined_host(Membership { server, token }: Membership) -> Vec<Finding> {
    let known = async { Client::new(&server, token.expose().into())?.get("/host").await };
    let known: Result<HostView> = known.await.map_err(|error| explain_token_error(error.into()));
    let joined = known.as_ref().map(|host| format!("{server} knows this host as {}", host.name));
    let mut findings = vec![Finding::of("server", joined)];
    let settings = known.map(|host| host.settings).unwrap_or_default();
    let here = HostView::from_report(kedalio_host::probe().await, settings);
    findings.extend(of_host(&here, "this machine"));
    findings
}

async fn of_installation(session: &mut OwnerSession) -> Result<Vec<Finding>> {
    let saved: Vec<Finding> = session.list("/findings").await?;
    let (fleet, projects) = (session.fleet().await?, session.list("/projects").await?);
    let mut findings = vec![match session.server() {
        Some(server) => Finding::new("server", Health::Ok, format!("answers at {}", server.url)),
        None => Finding::new(
            "server",
            Health::Note,
            "none is running, so no assignment fires; `kedalio serve` starts one. What follows is \
             what one started from here would find",
        ),
    }];
    let own_machine = if session.is_remote() { "the server's machine" } else { "this machine" };
    findings.extend(fleet.hosts.iter().flat_map(|host| of_host(host, own_machine)));
    findings.extend(saved);
    findings.extend(fleet.findings(&projects));
    for project in projects.iter().filter(|_| !session.is_remote()) {
        let checkout = project.local_path().and_then(|path| Checkout::find(path.as_ref()).ok());
        let unused = checkout.map(|checkout| unused::find(&checkout, project)).unwrap_or_default();
        let subject = format!("project {}", project.name);
        let note =
            |what| Finding::new(&subject, Health::Note, format!("found, and not used: {what}"));
        findings.extend(unused.into_iter().map(note));
    }
    Ok(findings)
}

fn of_host(host: &HostView, own_machine: &str) -> Vec<Finding> {
    let untested = host.report.engines.iter().filter_map(|EngineReport { engine, version, .. }| {
        let tested = kedalio_host::tested_version(*engine).filter(|it| version.as_deref().is_some_and(|own| own != *it))?;
        let text = format!(
            "Kedalio is tested with {tested}. If this one misbehaves, run `kedalio engines install {engine}` on {}",
            if host.name == OWN_HOST { own_machine } else { &host.name }
        );
        Some(Finding::new(engine, Health::Note, text))
    });
    host.findings().into_iter().chain(untested).collect()
}

fn describe(text: &mut Text, findings: &[Finding]) {
    for Finding { subject, health, text: found } in findings {
        match health {
            Health::Ok => text.styled(Tone::Good, "ok       "),
            Health::Note => text.styled(Tone::Caution, "note     "),
            Health::Problem => text.styled(Tone::Bad, "problem  "),
        };
        text.styled(Tone::Strong, subject).line(format_args!(": {found}"));
    }
    let problems = findings.iter().filter(|finding| finding.health == Health::Problem).count();
    text.end_line().line(format_args!("{} found.", render::count(problems, "problem")));
}
