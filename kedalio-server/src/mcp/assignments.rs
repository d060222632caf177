//! The MCP tools that add, edit, list, run, pause and close assignments, and that queue briefs.

use std::collections::BTreeSet;

use kedalio_api::backlog::NewBriefs;
use kedalio_api::{AssignmentChange, NewAssignment, NewWhen};
use kedalio_core::Outcome;
use kedalio_core::assignment::{AssignmentId, AssignmentState, AssignmentView, Audience, Firing};
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;
use serde_json::{Value, json};

use super::arguments::{Dollars, OfProject, budget};
use super::results::{LINE_LENGTH, PARAGRAPH_LENGTH, ToolContext, list, untrusted};
use super::tool::{Effect, Tool, ToolResult};

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::new(
            ("tasks.schedule_preview", "Read a schedule back"),
            Effect::Reads,
            preview,
            "Puts a `when` in words, with its next times on the owner's clock. It saves nothing. \
             Read the result to the owner before tasks_assignment_add.",
        ),
        Tool::new(
            ("tasks.assignment_add", "Add an assignment"),
            Effect::Starts,
            add,
            "Adds an assignment, which starts a team on a schedule, on a date or on an event. \
             First read the brief and the result of tasks_schedule_preview back to the owner, and \
             call this once they agree. Only the app can add one that a webhook starts.",
        ),
        Tool::new(
            ("tasks.assignment_edit", "Edit an assignment"),
            Effect::Replaces,
            edit,
            "Changes the settings that are given, and keeps the rest, the history and the followers. \
             First read a new brief or a new `when` back to the owner.",
        ),
        Tool::new(
            ("tasks.backlog_add", "Queue briefs"),
            Effect::Starts,
            queue,
            "Queues briefs in a project's backlog. Each starts a team of its own when its turn comes, \
             within the owner's spending caps. First read the briefs back to the owner.",
        ),
        Tool::new(
            ("tasks.assignment_list", "List assignments"),
            Effect::Reads,
            show,
            "Lists the assignments, each with its id, its `when` in words, its next time and how \
             it last went.",
        ),
        Tool::new(
            ("tasks.assignment_run", "Run an assignment now"),
            Effect::Starts,
            run,
            "Starts an assignment's team now, as well as at its usual times. The result says \
             whether the team started, and if not, why.",
        ),
        Tool::new(
            ("tasks.assignment_pause", "Pause an assignment"),
            Effect::Switches,
            pause,
            "Keeps an assignment from starting teams until it is resumed. A team at work goes on.",
        ),
        Tool::new(
            ("tasks.assignment_resume", "Resume an assignment"),
            Effect::Switches,
            resume,
            "Lets a paused assignment start teams again, from now. It does not catch up.",
        ),
        Tool::new(
            ("tasks.assignment_close", "Close an assignment"),
            Effect::Replaces,
            close,
            "Ends an assignment for good, and keeps its history. The result names the followers and \
             follow-ups that end with it: tell the owner. For a break, pause it instead.",
        ),
    ]
}

/// Exactly one of `cron`, `at`, `label` and `after`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(inline)]
struct When {
    /// A schedule on the owner's own clock, not in UTC: in English or Italian words, such as
    /// `every weekday at 8`, or as five cron fields.
    cron: Option<String>,
    /// Once, on the owner's clock: `2026-11-03T09:00`, `09:00` for the next one, or `+2h`.
    at: Option<String>,
    /// Whenever an issue of the project's repository gets this label.
    label: Option<String>,
    /// Whenever a team of the assignment with this id ends.
    after: Option<String>,
    /// With `after`: only these ends, of `done`, `failed`, `stopped`, `out_of_budget`, `expired`
    /// and `lost`.
    #[schemars(with = "Option<Vec<String>>")]
    outcomes: Option<Vec<Outcome>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Preview {
    when: When,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct New {
    /// The project's name, as kedalio_projects lists it.
    project: String,
    /// The goal, the context, and what "done" means. The agents see nothing else of this chat.
    brief: String,
    when: When,
    /// Its id, such as `nightly-tests`. By default one is made up.
    #[schemars(with = "Option<String>")]
    name: Option<AssignmentId>,
    /// What each team is to produce, in words.
    produces: Option<String>,
    /// Where the owner hears of each time: `notification`, `journal` and `report`. By default the
    /// last two.
    #[schemars(with = "Option<Vec<String>>")]
    tell: Option<BTreeSet<Audience>>,
    /// The most that each team may spend, in dollars: 10 by default.
    #[schemars(with = "Option<f64>")]
    budget: Option<Dollars>,
    /// One of the project's accounts. By default its first.
    account: Option<String>,
    /// The host to work on. By default any that is online.
    host: Option<String>,
    /// Leave it out, unless the same call within ten minutes is meant to count twice. Then give a
    /// new, unique one.
    key: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Edit {
    /// The assignment's id, as tasks_assignment_list gives it.
    assignment: String,
    /// The whole new brief.
    brief: Option<String>,
    when: Option<When>,
    /// What each team is to produce, in words. Empty for nothing.
    produces: Option<String>,
    /// Where the owner hears of each time: `notification`, `journal` and `report`.
    #[schemars(with = "Option<Vec<String>>")]
    tell: Option<BTreeSet<Audience>>,
    /// The most that each team may spend, in dollars.
    #[schemars(with = "Option<f64>")]
    budget: Option<Dollars>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Briefs {
    /// The project's name, as kedalio_projects lists it.
    project: String,
    /// Each with its goal, its context, and what "done" means.
    briefs: Vec<String>,
    /// How many of the backlog's teams work at once. By default as before, and at first 1.
    at_once: Option<u32>,
    /// The most that each of the backlog's teams may spend, in dollars. At first 10.
    #[schemars(with = "Option<f64>")]
    budget: Option<Dollars>,
    /// Leave it out, unless the same call within ten minutes is meant to count twice. Then give a
    /// new, unique one.
    key: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct OneAssignment {
    /// The assignment's id, as tasks_assignment_list gives it.
    assignment: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Run {
    /// The assignment's id, as tasks_assignment_list gives it.
    assignment: String,
    /// Leave it out, unless the same call within ten minutes is meant to count twice. Then give a
    /// new, unique one.
    key: Option<String>,
}

impl From<When> for NewWhen {
    fn from(When { cron, at, label, after, outcomes }: When) -> Self {
        Self { cron, at, label, after, outcomes, ..Self::default() }
    }
}

async fn preview(context: ToolContext, Preview { when }: Preview) -> ToolResult {
    let read = context.chat.read_back(&when.into()).await?;
    Ok(json!({
        "when": read.words,
        "zone": read.zone,
        "next": list(&read.next, |at| context.time(*at).into()),
        "notes": read.notes,
        "link": context.link("/assignments"),
    }))
}

async fn add(context: ToolContext, new: New) -> ToolResult {
    let new = NewAssignment {
        project: new.project,
        brief: new.brief,
        when: new.when.into(),
        name: new.name,
        produces: new.produces,
        tell: new.tell,
        budget: budget(new.budget),
        account: new.account,
        host: new.host,
        key: new.key,
        ..NewAssignment::default()
    };
    Ok(with_warnings(&context, context.chat.add_assignment(new).await?))
}

async fn edit(context: ToolContext, edit: Edit) -> ToolResult {
    let change = AssignmentChange {
        brief: edit.brief,
        when: edit.when.map(Into::into),
        produces: edit.produces.map(Some),
        tell: edit.tell,
        budget: budget(edit.budget),
        ..AssignmentChange::default()
    };
    Ok(with_warnings(&context, context.chat.edit_assignment(&edit.assignment, change).await?))
}

async fn queue(context: ToolContext, new: Briefs) -> ToolResult {
    let Briefs { project, briefs, at_once, key, .. } = new;
    let new = NewBriefs {
        project,
        briefs,
        at_once,
        budget: budget(new.budget),
        key,
        ..NewBriefs::default()
    };
    Ok(assignment(&context, &context.chat.queue(new).await?))
}

fn with_warnings(context: &ToolContext, (view, warnings): (AssignmentView, Vec<String>)) -> Value {
    let mut shown = assignment(context, &view);
    shown["warnings"] = list(&warnings, |text| untrusted(text, PARAGRAPH_LENGTH));
    shown
}

async fn show(context: ToolContext, OfProject { project }: OfProject) -> ToolResult {
    let mut all = context.chat.assignments(project.as_deref()).await?;
    all.sort_by_key(|view| matches!(view.state, AssignmentState::Done | AssignmentState::Closed));
    let assignments = list(&all, |view| assignment(&context, view));
    Ok(json!({ "assignments": assignments, "link": context.link("/assignments") }))
}

async fn run(context: ToolContext, Run { assignment, key }: Run) -> ToolResult {
    let fired = context.chat.run_assignment(&assignment, key).await?;
    let mut shown = firing(&context, &fired);
    shown["link"] = context.link(format!("/assignments/{}", fired.assignment)).into();
    Ok(shown)
}

async fn pause(context: ToolContext, one: OneAssignment) -> ToolResult {
    Ok(assignment(&context, &context.chat.pause_assignment(&one.assignment).await?))
}

async fn resume(context: ToolContext, one: OneAssignment) -> ToolResult {
    Ok(assignment(&context, &context.chat.resume_assignment(&one.assignment).await?))
}

async fn close(context: ToolContext, one: OneAssignment) -> ToolResult {
    let closed = context.chat.close_assignment(&one.assignment).await?;
    let mut shown = assignment(&context, &closed);
    shown["followers_left_without_a_leader"] = list(&closed.followers, |follower| {
        let title = follower.title.as_deref().map(|title| untrusted(title, LINE_LENGTH));
        json!({ "assignment": follower.id, "title": title })
    });
    shown["follow_ups_cancelled"] =
        list(&closed.follow_ups, |it| untrusted(&it.brief, LINE_LENGTH));
    Ok(shown)
}

fn assignment(context: &ToolContext, view: &AssignmentView) -> Value {
    json!({
        "assignment": view.id,
        "project": view.plan.project,
        "state": view.state,
        "when": context.localizer.when(&view.plan.when),
        "next": view.next.map(|at| context.time(at)),
        "waiting": view.waiting,
        "leader_is_gone": view.leader.as_ref().map(|leader| leader.is_gone),
        "brief": untrusted(&view.plan.brief, LINE_LENGTH),
        "latest": view.latest.as_ref().map(|latest| firing(context, latest)),
        "link": context.link(format!("/assignments/{}", view.id)),
    })
}

fn firing(context: &ToolContext, firing: &Firing) -> Value {
    json!({
        "due": context.time(firing.due),
        "state": firing.state,
        "why": firing.reason.map(|reason| reason.to_string()),
        "detail": firing.detail.as_deref().map(|text| untrusted(text, LINE_LENGTH)),
        "team": firing.team,
        "outcome": firing.outcome,
        "verification": firing.verification,
    })
}
