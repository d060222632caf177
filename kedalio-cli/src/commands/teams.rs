//! `kedalio teams`.

use std::process::ExitCode;

use kedalio_api::{AuditEntry, Items};
use kedalio_core::{DurationSpec, Extension, RunId, RunView, TeamView, Usd, Verdict};

use super::run_or_team;
use crate::data::DataOption;
use crate::link::Link;
use crate::show::{self, money, time};
use crate::terminal::{Format, Text, Tone};

#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// Show this team's tree, branches and summaries
    #[arg(value_name = "TEAM", value_parser = run_or_team)]
    team: Option<RunId>,
    /// How many of the newest teams to list
    #[arg(long, default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..=200))]
    limit: u32,
    #[command(flatten)]
    data: DataOption,
    #[command(flatten)]
    format: Format,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Give a team or a run more money or time
    Fund(More),
    /// Restart a run that ran out, with more money or time
    Resume(More),
    /// Show the verdict on each of a run's calls
    Verdicts {
        /// A run, or a team for its lead
        #[arg(value_name = "ID", value_parser = run_or_team)]
        run: RunId,
    },
}

#[derive(Debug, clap::Args)]
struct More {
    /// A run, or a team for its lead
    #[arg(value_name = "ID", value_parser = run_or_team)]
    run: RunId,
    /// Dollars to add
    #[arg(long, value_name = "AMOUNT", value_parser = Usd::from_typed, allow_hyphen_values = true)]
    budget: Option<Usd>,
    /// The new deadline, counted from now, such as 2h
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    deadline: Option<DurationSpec>,
}

pub(crate) async fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let Arguments { command, team, limit, data, format } = arguments;
    Link::with(&data.folder()?, async |link| match (command, team) {
        (Some(Command::Fund(more)), _) => extend(link, "fund", more, format).await,
        (Some(Command::Resume(more)), _) => extend(link, "resume", more, format).await,
        (Some(Command::Verdicts { run }), _) => verdicts(link, &run, format).await,
        (None, Some(run)) => {
            let team = link.client().await?.team(run.team()).await?;
            Ok(format.print(&team, |text, team| {
                text.toned(Tone::Strong, format_args!("Team {}", team.id)).end_line();
                text.list("project", &team.project).field("brief", team.runs[0].brief.trim());
                show::team::limits(text, team);
                show::team::report(text.end_line(), team);
            })?)
        }
        (None, None) => {
            let teams: Items<TeamView> = link.get(&format!("/teams?limit={limit}")).await?;
            Ok(format.print(&teams, |text, teams| {
                if teams.items.is_empty() {
                    text.line("There is no team yet. `kedalio run \"brief\"` starts one.");
                }
                teams.items.iter().for_each(|team| show::team::row(text, team));
            })?)
        }
    })
    .await?;
    Ok(ExitCode::SUCCESS)
}

async fn extend(link: &mut Link, call: &str, more: More, format: Format) -> anyhow::Result<()> {
    let More { run, budget: cost, deadline } = more;
    let (path, body) = (format!("/runs/{run}/{call}"), Extension { cost, deadline, key: None });
    let run: RunView = link.client().await?.post(&path, &body).await?;
    Ok(format.print(&run, |text, RunView { id, team, state, available, budget, .. }| {
        let (available, deadline) = (money(*available), time(budget.deadline));
        text.line(format_args!("{id} is {state}, with {available} available until {deadline}."));
        if link.server().is_none() && state.is_live() && run.engine.is_hosted() {
            text.line(format_args!("No server is running. To go on: kedalio run --follow {team}"));
        }
    })?)
}

async fn verdicts(link: &mut Link, run: &RunId, format: Format) -> anyhow::Result<()> {
    let mut items: Vec<AuditEntry> = Vec::new();
    loop {
        let after = items.last().map(|last| format!("after={:?}", last.at)).unwrap_or_default();
        let page = link.list(&format!("/runs/{run}/verdicts?{after}")).await?;
        if page.is_empty() {
            return Ok(format.print(&Items { items }, |text, trail| describe(text, &trail.items))?);
        }
        items.extend(page);
    }
}

fn describe(text: &mut Text, trail: &[AuditEntry]) {
    if trail.is_empty() {
        text.line("It has made no call.");
    }
    for AuditEntry { at, tool, subject, ruling, .. } in trail {
        text.toned(Tone::Quiet, time(*at)).add("  ");
        show::rules::verdict(text, ruling.verdict).add(format_args!(" {tool} "));
        text.line(subject.as_deref().unwrap_or_default());
        if ruling.verdict != Verdict::Allow {
            text.list("why", ruling.reasons.iter().map(show::rules::reason));
        }
        text.list("request", &ruling.request);
    }
}
