//! The MCP tools for teams, proposals, the morning report, and what waits for the owner.

use chrono::NaiveDate;
use kedalio_api::connector::{Proposal, ProposedWork};
use kedalio_api::notifications::{Report, ReportedTeam};
use kedalio_api::{Continuation, NewMessage, NewTeam};
use kedalio_core::{CheckResult, RunId, RunView, TeamId, TeamView};
use kedalio_service::{AwaitingOwner, NotFound};
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;
use serde_json::{Value, json};

use super::arguments::{Dollars, NoArguments, budget};
use super::results::{LINE_LENGTH, PARAGRAPH_LENGTH, ToolContext, list, list_of, untrusted};
use super::tool::{Effect, Tool, ToolResult};

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            ("work.start", "Start a team"),
            Effect::Starts,
            start,
            "Starts a team of coding agents in a project, and returns at once with its id. The \
             team works on its own branches and spends up to its budget. For later or repeated \
             work, use tasks_assignment_add.",
        ),
        Tool::new(
            ("work.status", "See how work is going"),
            Effect::Reads,
            status,
            "Lists the teams at work and the last few that ended, with their state and spend. With \
             `team`, shows each of that team's agents, with its branch and summary.",
        ),
        Tool::new(
            ("work.message", "Write to an agent"),
            Effect::Starts,
            message,
            "Writes to an agent that is at work, in the owner's name. It reads the message at its \
             next step. For one that has ended, use work_continue.",
        ),
        Tool::new(
            ("work.continue", "Continue an agent that has ended"),
            Effect::Starts,
            continue_run,
            "Gives an agent that has ended a new brief, in the same conversation and on the same \
             branch. It spends what it has left, and any `budget` that is added.",
        ),
        Tool::new(
            ("work.stop", "Stop a team"),
            Effect::Replaces,
            stop,
            "Stops a team and all its agents. What they have done stays on their \
             branches.",
        ),
        Tool::new(
            ("work.waiting", "See what waits for the owner"),
            Effect::Reads,
            waiting,
            "Lists what waits for the owner: agents' requests, changes to confirm, and proposals. \
             No tool can answer them, so give the owner the links.",
        ),
        Tool::new(
            ("work.report", "Read the morning report"),
            Effect::Reads,
            report,
            "Gives the latest morning report: what teams did and cost, what needs the owner, and \
             which assignments did not start.",
        ),
        Tool::new(
            ("work.propose", "Propose work"),
            Effect::Proposes,
            propose,
            "Puts a brief before the owner, who is notified. Nothing starts unless they approve it \
             in the app. Use it for work that they have not asked for.",
        ),
        Tool::new(
            ("work.proposals", "List proposals"),
            Effect::Reads,
            proposals,
            "Lists the proposals that wait and the latest that were answered, each with the team \
             that it started. Read it before proposing, so as not to repeat one.",
        ),
    ]
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Work {
    /// The project's name, as kedalio_projects lists it.
    project: String,
    /// The goal, the context, and what "done" means. The agents see nothing else of this chat.
    brief: String,
    /// The most that the whole team may spend, in dollars: 10 by default.
    #[schemars(with = "Option<f64>")]
    budget: Option<Dollars>,
    /// Leave it out, unless the same call within ten minutes is meant to count twice. Then give a
    /// new, unique one.
    key: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Selection {
    /// A team's id.
    #[schemars(with = "Option<String>")]
    team: Option<TeamId>,
    /// Without `team`: only this project's teams.
    project: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct OneTeam {
    /// The team's id, as work_status lists it.
    #[schemars(with = "String")]
    team: TeamId,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Message {
    /// An agent's id, or a team's for its lead, as work_status lists them.
    agent: String,
    /// What the owner wants to tell it.
    text: String,
    /// Leave it out, unless the same call within ten minutes is meant to count twice.
    key: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct MoreWork {
    /// An agent's id, or a team's for its lead, as work_status lists them.
    agent: String,
    /// What it is to do now. It remembers its earlier work, and sees nothing of this chat.
    brief: String,
    /// Dollars to add to what it has left.
    #[schemars(with = "Option<f64>")]
    budget: Option<Dollars>,
    /// Leave it out, unless the same call within ten minutes is meant to count twice.
    key: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Period {
    /// The report of this day instead, such as `2027-01-04`.
    #[schemars(with = "Option<String>")]
    day: Option<NaiveDate>,
    /// Without `day`: what has happened since the latest report instead.
    so_far: Option<bool>,
}

async fn start(context: ToolContext, work: Work) -> ToolResult {
    let (brief, key, project) = (work.brief, work.key, Some(work.project));
    let new = NewTeam { brief, key, project, budget: budget(work.budget), ..NewTeam::default() };
    Ok(team(&context, &context.chat.start_team(new).await?))
}

async fn status(context: ToolContext, selection: Selection) -> ToolResult {
    let Some(id) = selection.team else {
        let teams = context.chat.teams(selection.project.as_deref()).await?;
        let teams = list(&teams, |view| team(&context, view));
        return Ok(json!({ "teams": teams, "link": context.link("/") }));
    };
    let view = context.chat.team(&id).await?;
    let mut shown = team(&context, &view);
    shown["agents"] = list(&view.runs, agent);
    shown["check"] = view.check_result.as_ref().map(check).into();
    Ok(shown)
}

async fn message(context: ToolContext, Message { agent, text, key }: Message) -> ToolResult {
    let run = RunId::or_lead(&agent)?;
    Ok(team(&context, &context.chat.message(&run, NewMessage { text, key }).await?))
}

async fn continue_run(context: ToolContext, work: MoreWork) -> ToolResult {
    let (run, cost) = (RunId::or_lead(&work.agent)?, work.budget.map(|dollars| dollars.0));
    let new = Continuation { brief: work.brief, cost, deadline: None, key: work.key };
    Ok(team(&context, &context.chat.continue_run(&run, new).await?))
}

async fn stop(context: ToolContext, one: OneTeam) -> ToolResult {
    Ok(team(&context, &context.chat.stop_team(&one.team).await?))
}

async fn waiting(context: ToolContext, _: NoArguments) -> ToolResult {
    let AwaitingOwner { requests, more_requests, changes, proposals } =
        context.chat.awaiting_owner().await?;
    let requests = list_of(requests.len() + more_requests, &requests, |request| {
        let asked = match (&request.host, &request.question) {
            (Some(host), _) => format!("connect to {host}"),
            (_, Some(question)) => format!("asks: {}", question.text),
            _ => format!("{} {}", request.call.tool, request.call.subject().unwrap_or_default()),
        };
        json!({
            "agent": request.run,
            "call": untrusted(&asked, LINE_LENGTH),
            "takes_passkey": request.serious,
            "link": context.link(format!("/requests/{}", request.id)),
        })
    });
    let changes = list(&changes, |change| {
        let why: Vec<_> = change.preview.relaxations.iter().map(ToString::to_string).collect();
        let why = untrusted(&why.join("; "), LINE_LENGTH);
        json!({ "change": why, "link": context.link(change.path()) })
    });
    let (proposals, link) = (list(&proposals, |one| proposal(&context, one)), context.link("/"));
    Ok(json!({ "requests": requests, "changes": changes, "proposals": proposals, "link": link }))
}

async fn report(context: ToolContext, Period { day, so_far }: Period) -> ToolResult {
    let report = match (context.chat.report(day).await?, day) {
        (None, Some(day)) => return Err(NotFound::NoReport { day }.into()),
        (Some(report), _) if day.is_some() || so_far != Some(true) => report,
        _ => context.chat.report_so_far().await?,
    };
    Ok(morning_report(&context, &report))
}

async fn propose(context: ToolContext, Work { project, brief, budget, key }: Work) -> ToolResult {
    let work = ProposedWork { project, brief, cost: budget.map(|dollars| dollars.0) };
    Ok(proposal(&context, &context.chat.propose(work, key).await?))
}

async fn proposals(context: ToolContext, _: NoArguments) -> ToolResult {
    let proposals = list(&context.chat.proposals().await?, |one| proposal(&context, one));
    Ok(json!({ "proposals": proposals, "link": context.link("/") }))
}

fn team(context: &ToolContext, team: &TeamView) -> Value {
    let lead = &team.runs[0];
    json!({
        "team": team.id,
        "project": team.project,
        "state": team.state,
        "verification": team.verification,
        "pull_request": team.pull.as_ref().map(|pull| &pull.url),
        "waits_because": team.obstacle.as_ref().map(ToString::to_string),
        "started": context.time(lead.started_at),
        "spent": team.spent,
        "budget": team.budget.cost,
        "brief": untrusted(&lead.brief, LINE_LENGTH),
        "summary": lead.summary.as_deref().map(|text| untrusted(text, LINE_LENGTH)),
        "link": context.link(format!("/teams/{}", team.id)),
    })
}

fn check(result: &CheckResult) -> Value {
    let end =
        result.output.ceil_char_boundary(result.output.len().saturating_sub(PARAGRAPH_LENGTH));
    json!({
        "output": untrusted(&result.output[end..], PARAGRAPH_LENGTH),
        "base_fails_too": result.base_fails,
        "changed_tests": untrusted(&result.changed_tests.join(", "), PARAGRAPH_LENGTH),
    })
}

fn agent(run: &RunView) -> Value {
    let length = if run.parent.is_none() { PARAGRAPH_LENGTH } else { LINE_LENGTH };
    json!({
        "agent": run.id,
        "parent": run.parent,
        "state": run.state,
        "waits_for": run.waiting_for.map(|delay| delay.cause.to_string()),
        "step": run.step.as_deref().map(|text| untrusted(text, LINE_LENGTH)),
        "failure": run.failure,
        "spent": run.own_spent,
        "branch": run.branch,
        "brief": untrusted(&run.brief, length),
        "summary": run.summary.as_deref().map(|text| untrusted(text, length)),
        "problem": run.unsaved_work().map(|text| untrusted(text, LINE_LENGTH)),
    })
}

fn proposal(context: &ToolContext, proposal: &Proposal) -> Value {
    json!({
        "proposal": proposal.id,
        "state": proposal.state,
        "project": proposal.work.project,
        "brief": untrusted(&proposal.work.brief, LINE_LENGTH),
        "team": proposal.team,
        "link": context.link(proposal.path()),
    })
}

fn morning_report(context: &ToolContext, report: &Report) -> Value {
    let team = |team: &ReportedTeam| {
        json!({
            "team": team.id,
            "project": team.project,
            "assignment": team.assignment,
            "state": team.state,
            "failure": team.failure,
            "verification": team.verification,
            "needs_owner": team.needs_owner,
            "cost": team.cost,
            "brief": untrusted(&team.title, LINE_LENGTH),
            "summary": team.summary.as_deref().map(|text| untrusted(text, PARAGRAPH_LENGTH)),
            "problem": team.problem.as_deref().map(|text| untrusted(text, LINE_LENGTH)),
            "pull_requests": list(&team.pulls, |pull| json!(pull.url)),
        })
    };
    let unstarted = list(&report.unstarted, |firings| {
        let why = firings.reason.to_string();
        json!({ "assignment": firings.assignment, "times": firings.count, "why": why })
    });
    let path = report.day.map_or("/report/so-far".to_owned(), |day| format!("/report?day={day}"));
    json!({
        "since": context.time(report.since),
        "until": context.time(report.until),
        "cost": report.cost,
        "requests_waiting": report.requests.len(),
        "requests_unanswered": report.unanswered.len(),
        "follow_ups_missed": report.missed_follow_ups.len(),
        "teams": list(&report.teams, team),
        "not_started": unstarted,
        "link": context.link(path),
    })
}
