//! `kedalio report`: prints the morning report.

use anyhow::Result;
use chrono::NaiveDate;
use kedalio_api::notifications::{Report, ReportedTeam, RequestSummary, UnstartedFirings};
use kedalio_core::time::Zone;
use kedalio_text::precise_money;

use crate::render::{count, local_time, outcome};
use crate::session::OwnerSession;
use crate::terminal::{Format, Text, Tone};

#[derive(Debug, clap::Args)]
pub(crate) struct ReportArgs {
    /// The report of this day, such as 2027-01-04 [default: the latest]
    #[arg(value_parser = day)]
    day: Option<NaiveDate>,
    /// Show what has happened since the latest report
    #[arg(long, conflicts_with = "day")]
    so_far: bool,
}

fn day(typed: &str) -> Result<NaiveDate, &'static str> {
    typed.trim().parse().map_err(|_| "write a day with its year first, like 2027-01-04")
}

pub(crate) async fn run(
    session: &mut OwnerSession,
    ReportArgs { day, so_far }: ReportArgs,
    format: Format,
) -> Result<()> {
    let client = session.client().await?;
    let report: Report = match day {
        Some(day) => client.get(&format!("/report?day={day}")).await?,
        None if so_far => client.get("/report/so-far").await?,
        None => match client.get("/report").await {
            Err(error) if error.code() == Some("not_found") => client.get("/report/so-far").await?,
            latest => latest?,
        },
    };
    let zone = session.localizer().await?.zone;
    format.print(&report, |text, report| describe(text, report, &zone))
}

fn describe(text: &mut Text, report: &Report, zone: &Zone) {
    let time = |at| local_time(at, zone);
    let title = report.day.map_or("So far".to_owned(), |day| format!("Morning report of {day}"));
    text.styled(Tone::Strong, title);
    // Before the first morning report `since` may be now, though all earlier events are covered.
    let start = report.day.map_or("up".to_owned(), |_| time(report.since));
    text.line(format_args!(" ({start} to {}, {zone})", time(report.until)));

    let (flagged, others): (Vec<_>, Vec<_>) =
        report.teams.iter().partition(|team| team.needs_owner);
    heading(text, "Needs you", report.requests.len() + flagged.len());
    report.requests.iter().for_each(|asked| request(text, asked, "asks"));
    flagged.iter().for_each(|reported| team(text, reported));
    heading(text, "Teams", others.len());
    others.iter().for_each(|reported| team(text, reported));
    heading(
        text,
        "Missed, skipped and held up",
        report.unstarted.len() + report.missed_follow_ups.len(),
    );
    for UnstartedFirings { assignment, title, state, reason, count, first, last, .. } in
        &report.unstarted
    {
        let due = match count {
            1 => time(*first),
            _ if first == last => format!("{count} firings, from {}", time(*first)),
            _ => format!("{count} firings, {} to {}", time(*first), time(*last)),
        };
        text.line(format_args!("{assignment}  {state}: {reason} ({due})"));
        text.prose_list("brief", Some(title).filter(|title| *title != assignment.as_str()));
    }
    for run in &report.missed_follow_ups {
        text.line(format_args!("{run}  missed a follow-up"));
    }
    heading(text, "Unanswered", report.unanswered.len());
    report.unanswered.iter().for_each(|asked| request(text, asked, "asked"));
    text.end_line().add("Cost: ").styled(Tone::Strong, precise_money(report.cost));
    text.line(format_args!(", for {}.", count(report.teams.len(), "team")));
}

fn heading(text: &mut Text, title: &str, entries: usize) {
    if entries > 0 {
        text.end_line().styled_line(Tone::Strong, title);
    }
}

fn request(text: &mut Text, summary: &RequestSummary, verb: &str) {
    let RequestSummary { request, run, tool, host, holds_back_work, is_question, serious } =
        summary;
    let serious = if *serious { " (serious)" } else { "" };
    let what = match host {
        Some(host) => format!("connect to {host}"),
        None if *is_question => "have a question answered".to_owned(),
        None if *holds_back_work => "push changes to restricted files".to_owned(),
        None => format!("use {tool}"),
    };
    text.line(format_args!("{request}  {run} {verb} to {what}{serious}"));
}

fn team(text: &mut Text, team: &ReportedTeam) {
    text.add(format_args!("{}  ", team.id));
    text.styled(if team.needs_owner { Tone::Caution } else { Tone::Good }, team.state);
    if !team.state.is_live() {
        text.add(format_args!(", {}", team.verification));
    }
    text.add(format_args!("  {}  ", precise_money(team.cost))).prose(&team.title).end_line();
    text.list("project", &team.project).list("assignment", &team.assignment);
    text.list("branch", &team.branches).list("pull", team.pulls.iter().map(|pull| &pull.url));
    text.list("refused", &team.refused_connections);
    text.list("why", team.failure)
        .list("waits", team.waiting_for.map(|cause| format!("for {cause}")));
    outcome(text, team.summary.as_deref(), team.other_problem());
    team.check_result.iter().for_each(|result| crate::render::check_result(text, result));
    team.held_back.iter().for_each(|held| crate::render::held_back(text, held));
}
