//! `kedalio doctor`.

use std::process::ExitCode;

use kedalio_core::api::{EngineReport, Finding, Health, HostView, Items};
use kedalio_core::hosting::{Fleet, OWN_HOST, Project, SeatChoice};
use kedalio_core::{Engine, Seat};
use kedalio_host::Client;

use super::host::{Membership, explained};
use crate::data::DataOption;
use crate::link::{Link, check_fills};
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
    findings.extend(of_host(&here));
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
    findings.extend(fleet.hosts.iter().flat_map(of_host));
    findings.extend(saved);
    findings.extend(of_seats(&fleet, &projects));
    Ok(findings)
}

fn of_host(host: &HostView) -> Vec<Finding> {
    let HostView { name, report, settings, .. } = host;
    let part = |part: &str| if name == OWN_HOST { part.into() } else { format!("{name}: {part}") };
    let mut findings = Vec::new();
    if name != OWN_HOST {
        let remedy = format!("run `kedalio host` there, or `kedalio hosts remove {name}` here");
        let state = if host.is_online { Ok("online") } else { Err(format!("offline; {remedy}")) };
        findings.push(Finding::of(format!("host {name}"), state));
    }
    if !host.has_reported() {
        return findings;
    }
    findings.push(Finding::of(part("git"), report.git_problem.as_ref().map_or(Ok("runs"), Err)));
    findings.push(match (settings.is_sandboxed, &report.sandbox_problem) {
        (true, problem) => Finding::of(part("sandbox"), problem.as_ref().map_or(Ok("works"), Err)),
        (false, _) => Finding::new(
            part("sandbox"),
            Health::Note,
            format!("turned off; `kedalio hosts set {name} --sandbox on` turns it on"),
        ),
    });
    // One engine is enough, unless a project needs the other.
    let has_one = report.engines.iter().any(|engine| engine.problem.is_none());
    let missing = if has_one { Health::Note } else { Health::Problem };
    for EngineReport { engine, version, problem } in &report.engines {
        let (health, text) = problem.as_ref().map_or((Health::Ok, version), |_| (missing, problem));
        findings.push(Finding::new(
            part(&engine.to_string()),
            health,
            text.as_deref().unwrap_or(""),
        ));
    }
    findings.extend(report.accounts.iter().map(|account| {
        let text = format!("for {}, from the environment", account.engine);
        Finding::new(part(&format!("account {}", account.name)), Health::Ok, text)
    }));
    findings
}

/// Whether a team could start: in each project, or with none yet, on any engine.
fn of_seats(fleet: &Fleet, projects: &[Project]) -> Vec<Finding> {
    if projects.is_empty() {
        let [first, second] = [Engine::ClaudeCode, Engine::Codex]
            .map(|engine| check_fills(fleet, &Seat { engine, ..Seat::default() }, None));
        return vec![Finding::of("teams", second.or(first).map(|()| "can start"))];
    }
    let lead = |project: &Project| {
        let seat = fleet.lead_seat(project, SeatChoice::default(), None)?;
        project.governance(Default::default(), &fleet.accounts()).check_cleared(&seat)?;
        check_fills(fleet, &seat, fleet.required_host(project, None).as_deref())?;
        anyhow::Ok(format!("can start, on {seat}"))
    };
    let hosted = projects.iter().filter(|project| project.engine.is_hosted());
    hosted.map(|it| Finding::of(format!("teams in {}", it.name), lead(it))).collect()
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
