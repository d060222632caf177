//! The tools for teams, proposals, and what the owner should know of them.

use chrono::NaiveDate;
use kedalio_api::NewTeam;
use kedalio_api::connector::{Proposal, ProposedWork};
use kedalio_api::notifications::{Report, ReportedTeam};
use kedalio_core::{RunView, TeamId, TeamView};
use kedalio_service::{Error, Waiting};
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;
use serde_json::{Value, json};

use super::arguments::{Dollars, Nothing, budget};
use super::results::{Call, LINE, PARAGRAPH, data, list};
use super::tool::{Effect, Outcome, Tool};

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
            ("work.stop", "Stop a team"),
            Effect::Replaces,
            stop,
            "Stops a team and all its agents, for good. What they have done stays on their branches.",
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
struct Period {
    /// The report of this day instead, such as `2027-01-04`.
    #[schemars(with = "Option<String>")]
    day: Option<NaiveDate>,
    /// Without `day`: what has happened since the latest report instead.
    so_far: Option<bool>,
}

async fn start(call: Call, work: Work) -> Outcome {
    let (brief, key, project) = (work.brief, work.key, Some(work.project));
    let new = NewTeam { brief, key, project, budget: budget(work.budget), ..NewTeam::default() };
    Ok(team(&call, &call.chat.start_team(new).await?))
}

async fn status(call: Call, selection: Selection) -> Outcome {
    let Some(id) = selection.team else {
        let teams = call.chat.teams(selection.project.as_deref()).await?;
        return Ok(json!({ "teams": list(&teams, |it| team(&call, it)), "link": call.link("/") }));
    };
    let view = call.chat.team(&id).await?;
    let mut shown = team(&call, &view);
    shown["agents"] = list(&view.runs, agent);
    Ok(shown)
}

async fn stop(call: Call, one: OneTeam) -> Outcome {
    Ok(team(&call, &call.chat.stop_team(&one.team).await?))
}

async fn waiting(call: Call, _: Nothing) -> Outcome {
    let Waiting { requests, changes, proposals } = call.chat.waiting().await?;
    let requests = list(&requests, |request| {
        let asked = format!("{} {}", request.call.tool, request.call.subject().unwrap_or_default());
        json!({
            "agent": request.run,
            "call": data(&asked, LINE),
            "takes_passkey": request.serious,
            "link": call.link(format!("/requests/{}", request.id)),
        })
    });
    let changes = list(&changes, |change| {
        let why: Vec<_> = change.preview.loosenings.iter().map(ToString::to_string).collect();
        json!({ "change": data(&why.join("; "), LINE), "link": call.link(change.path()) })
    });
    let (proposals, link) = (list(&proposals, |it| proposal(&call, it)), call.link("/"));
    Ok(json!({ "requests": requests, "changes": changes, "proposals": proposals, "link": link }))
}

async fn report(call: Call, Period { day, so_far }: Period) -> Outcome {
    let report = match (call.chat.report(day).await?, day) {
        (None, Some(day)) => return Err(Error::NotFound(format!("there is no report for {day}"))),
        (Some(report), _) if day.is_some() || so_far != Some(true) => report,
        _ => call.chat.report_so_far().await?,
    };
    Ok(morning(&call, &report))
}

async fn propose(call: Call, Work { project, brief, budget, key }: Work) -> Outcome {
    let work = ProposedWork { project, brief, cost: budget.map(|it| it.0) };
    Ok(proposal(&call, &call.chat.propose(work, key).await?))
}

async fn proposals(call: Call, _: Nothing) -> Outcome {
    let proposals = list(&call.chat.proposals().await?, |it| proposal(&call, it));
    Ok(json!({ "proposals": proposals, "link": call.link("/") }))
}

fn team(call: &Call, team: &TeamView) -> Value {
    let lead = &team.runs[0];
    json!({
        "team": team.id,
        "project": team.project,
        "state": team.state,
        "waits_because": team.obstacle.as_ref().map(ToString::to_string),
        "started": call.time(lead.started_at),
        "spent": team.spent,
        "budget": team.budget.cost,
        "brief": data(&lead.brief, LINE),
        "summary": lead.summary.as_deref().map(|it| data(it, LINE)),
        "link": call.link(format!("/teams/{}", team.id)),
    })
}

fn agent(run: &RunView) -> Value {
    let room = if run.parent.is_none() { PARAGRAPH } else { LINE };
    json!({
        "agent": run.id,
        "parent": run.parent,
        "state": run.state,
        "spent": run.own_spent,
        "branch": run.branch,
        "brief": data(&run.brief, room),
        "summary": run.summary.as_deref().map(|it| data(it, room)),
        "problem": run.unsaved_work().map(|it| data(it, LINE)),
    })
}

fn proposal(call: &Call, proposal: &Proposal) -> Value {
    json!({
        "proposal": proposal.id,
        "state": proposal.state,
        "project": proposal.work.project,
        "brief": data(&proposal.work.brief, LINE),
        "team": proposal.team,
        "link": call.link(proposal.path()),
    })
}

fn morning(call: &Call, report: &Report) -> Value {
    let team = |team: &ReportedTeam| {
        json!({
            "team": team.id,
            "project": team.project,
            "assignment": team.assignment,
            "state": team.state,
            "needs_owner": team.needs_owner,
            "cost": team.cost,
            "brief": data(&team.title, LINE),
            "summary": team.summary.as_deref().map(|it| data(it, PARAGRAPH)),
            "problem": team.problem.as_deref().map(|it| data(it, LINE)),
            "pull_requests": list(&team.pulls, |pull| json!(pull.url)),
        })
    };
    let unstarted = list(
        &report.unstarted,
        |it| json!({ "assignment": it.assignment, "times": it.count, "why": it.reason.to_string() }),
    );
    let path = report.day.map_or("/report/so-far".to_owned(), |day| format!("/report?day={day}"));
    json!({
        "since": call.time(report.since),
        "until": call.time(report.until),
        "cost": report.cost,
        "requests_waiting": report.requests.len(),
        "requests_unanswered": report.unanswered.len(),
        "follow_ups_missed": report.missed_follow_ups.len(),
        "teams": list(&report.teams, team),
        "not_started": unstarted,
        "link": call.link(path),
    })
}
