//! `kedalio teams`: lists and shows teams, funds or resumes runs, and shows their verdicts.

use anyhow::Result;
use kedalio_api::AuditEntry;
use kedalio_core::{DurationSpec, Extension, RunId, RunView, Usd, Verdict};

use super::review;
use crate::arguments::run_or_team;
use crate::render::{self, utc_time};
use crate::session::OwnerSession;
use crate::terminal::{Format, Text, Tone};

#[derive(Debug, clap::Args)]
pub(crate) struct TeamsArgs {
    #[command(subcommand)]
    command: Option<TeamsCommand>,
    /// Show this team's tree, branches and summaries
    #[arg(value_name = "TEAM", value_parser = run_or_team)]
    team: Option<RunId>,
    /// How many of the newest teams to list
    #[arg(long, default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..=200))]
    limit: u32,
}

#[derive(Debug, clap::Subcommand)]
enum TeamsCommand {
    /// Give a team or a run more money or time
    Fund(ExtendArgs),
    /// Restart a run that ran out or failed, with more money or time
    Resume(ExtendArgs),
    /// Show what a team, or one of its runs, has changed
    Diff {
        /// A run, or a team for its lead
        #[arg(value_name = "ID", value_parser = run_or_team)]
        run: RunId,
    },
    /// Show the verdict on each of a run's calls
    Verdicts {
        /// A run, or a team for its lead
        #[arg(value_name = "ID", value_parser = run_or_team)]
        run: RunId,
    },
}

#[derive(Debug, clap::Args)]
struct ExtendArgs {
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

pub(crate) async fn run(session: &mut OwnerSession, args: TeamsArgs, format: Format) -> Result<()> {
    let TeamsArgs { command, team, limit } = args;
    match (command, team) {
        (Some(TeamsCommand::Fund(args)), _) => extend(session, "fund", args, format).await,
        (Some(TeamsCommand::Resume(args)), _) => extend(session, "resume", args, format).await,
        (Some(TeamsCommand::Diff { run }), _) => review::diff(session, &run, format).await,
        (Some(TeamsCommand::Verdicts { run }), _) => verdicts(session, &run, format).await,
        (None, Some(run)) => {
            let team = session.client().await?.team(run.team()).await?;
            let changes = if format.json { None } else { review::changes(session, &team).await };
            format.print(&team, |text, team| {
                text.styled_line(Tone::Strong, format_args!("Team {}", team.id));
                text.list("project", &team.project).prose_field("brief", team.runs[0].brief.trim());
                render::team::limits(text, team);
                render::team::report(text.end_line(), team, changes.as_ref());
            })
        }
        (None, None) => {
            let teams = session.list(&format!("/teams?limit={limit}")).await?;
            let if_empty = "There is no team yet. `kedalio run \"brief\"` starts one.";
            format.print_items(teams, if_empty, render::team::row)
        }
    }
}

async fn extend(
    session: &mut OwnerSession,
    call: &str,
    ExtendArgs { run, budget: cost, deadline }: ExtendArgs,
    format: Format,
) -> Result<()> {
    let (path, body) = (format!("/runs/{run}/{call}"), Extension { cost, deadline, key: None });
    let run: RunView = session.post(&path, &body).await?;
    format.print(&run, |text, RunView { team, state, .. }| {
        text.line(render::team::funds(&run));
        if session.server().is_none() && state.is_live() && run.engine.is_hosted() {
            text.line(format_args!("No server is running. To go on: kedalio run --follow {team}"));
        }
    })
}

async fn verdicts(session: &mut OwnerSession, run: &RunId, format: Format) -> Result<()> {
    let mut items: Vec<AuditEntry> = Vec::new();
    loop {
        let after = items.last().map(|last| format!("after={:?}", last.at)).unwrap_or_default();
        let page = session.list(&format!("/runs/{run}/verdicts?{after}")).await?;
        if page.is_empty() {
            return format.print_items(items, "It has made no call.", describe);
        }
        items.extend(page);
    }
}

fn describe(text: &mut Text, AuditEntry { at, tool, subject, ruling, .. }: &AuditEntry) {
    text.styled(Tone::Quiet, utc_time(*at)).add("  ");
    render::rules::verdict(text, ruling.verdict).add(format_args!(" {tool} "));
    text.line(subject.as_deref().unwrap_or_default());
    if ruling.verdict != Verdict::Allow {
        text.list("why", ruling.reasons.iter().map(render::rules::reason));
    }
    text.list("request", &ruling.request);
}
