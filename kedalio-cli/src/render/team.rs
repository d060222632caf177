//! Terminal output for a team: its tree of runs, its limits and its final report.

use std::collections::HashMap;

use kedalio_api::{Comparison, Project};
use kedalio_core::{
    HeldBack, Request, RunId, RunState, RunView, TeamView, Usd, Verification, rule_for_host,
};
use kedalio_text::precise_money;

use super::{check_result, count, first_line, held_back, outcome, utc_time};
use crate::terminal::{Text, Tone};

const BRIEF_SHOWN: usize = 60;
const FILES_SHOWN: usize = 20;

/// What the branch of a team's lead has changed since the team started.
pub(crate) struct Changes {
    pub(crate) project: Project,
    pub(crate) branch: String,
    pub(crate) comparison: Comparison,
    /// The team's other branches, with stashes and the like.
    pub(crate) saved: Vec<String>,
}

/// One line of a listing.
pub(crate) fn row(text: &mut Text, team: &TeamView) {
    let lead = &team.runs[0];
    text.add(format_args!("{}  ", team.id));
    text.styled(tone(team.state), format_args!("{:<13}", team.state));
    let verification = verification(team).map(|it| it.to_string()).unwrap_or_default();
    text.add(format_args!("{verification:<12}  {:<18}", spending(lead)));
    text.styled(Tone::Quiet, lead.started_at.format("  %Y-%m-%d %H:%M  "));
    if let Some(project) = &team.project {
        text.add(format_args!("{project}: "));
    }
    text.prose(first_line(&lead.brief, BRIEF_SHOWN)).end_line();
}

/// Each run below its parent. `runs` has each parent right before its children.
pub(crate) fn tree(text: &mut Text, runs: &[RunView]) {
    let last_child: HashMap<_, _> = runs.iter().map(|run| (run.parent.as_ref(), &run.id)).collect();
    let mut indents = HashMap::<&RunId, String>::new();
    let mut names = Vec::new();
    for run in runs {
        let indent = run.parent.as_ref().and_then(|parent| indents.get(parent)).cloned();
        let (connector, below) = match indent {
            None => ("", ""),
            Some(_) if last_child[&run.parent.as_ref()] == &run.id => ("└─ ", "   "),
            Some(_) => ("├─ ", "│  "),
        };
        let indent = indent.unwrap_or_default();
        // The line of its present step continues the lines that lead to its children and siblings.
        let to_children = if last_child.contains_key(&Some(&run.id)) { "│ " } else { "  " };
        names.push((
            format!("{indent}{connector}{}", run.id),
            format!("{indent}{below}{to_children}"),
        ));
        indents.insert(&run.id, indent + below);
    }
    let width = names.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
    for ((name, below), run) in names.iter().zip(runs) {
        run_line(text.add(format_args!("{name:<width$}")), run);
        if let Some(step) = &run.step {
            text.add(below).styled_prose(Tone::Quiet, format_args!("› {step}")).end_line();
        }
    }
}

/// What follows a run's name: its state, its cost, how its pushes go, and its task.
pub(crate) fn run_line(text: &mut Text, run: &RunView) {
    let state = if run.ending.is_some() { "ending".to_owned() } else { run.state.to_string() };
    text.styled(tone(run.state), format_args!("  {state:<7}"));
    text.add(format_args!("  {:<18} ", spending(run)));
    if let Some(reset) = run.limited_until {
        text.styled(Tone::Caution, format_args!("at its usage limit until {}  ", utc_time(reset)));
    }
    if let Some(delay) = run.waiting_for {
        text.styled(Tone::Caution, format_args!("for {}  ", delay.cause));
    }
    match (&run.push_problem, &run.pushed) {
        (Some(_), _) => text.styled(Tone::Bad, "not pushed  "),
        (None, Some(commit)) => text.add(format_args!("pushed {commit:.7}  ")),
        (None, None) => text,
    };
    text.styled_prose(Tone::Quiet, first_line(&run.brief, BRIEF_SHOWN)).end_line();
}

/// For a run that has failed, is out of money or time, or has lost its host: why, and how to resume it.
pub(crate) fn resume_hint(run: &RunView) -> Option<String> {
    let id = &run.id;
    let (what, more) = match run.state {
        RunState::OutOfBudget => {
            (format!("is out of budget, at {}", spending(run)), "--budget AMOUNT")
        }
        RunState::Expired => {
            (format!("reached its deadline, {}", utc_time(run.budget.deadline)), "--deadline TIME")
        }
        RunState::Failed if run.engine.is_hosted() => {
            return Some(format!("{id} has failed. To try again: kedalio teams resume {id}"));
        }
        RunState::Lost => {
            return Some(format!("{id} lost its host. To go on: kedalio teams resume {id}"));
        }
        _ => return None,
    };
    Some(format!("{id} {what}. To go on: kedalio teams resume {id} {more}"))
}

/// What a run has to work with.
pub(crate) fn funds(RunView { id, state, available, budget, .. }: &RunView) -> String {
    let (available, deadline) = (precise_money(*available), utc_time(budget.deadline));
    format!("{id} is {state}, with {available} available until {deadline}.")
}

pub(crate) fn limits(text: &mut Text, team: &TeamView) {
    let (budget, lead) = (team.budget, &team.runs[0]);
    let engine = [Some(lead.engine.to_string()), lead.model.clone(), lead.account.clone()];
    text.field("engine", engine.into_iter().flatten().collect::<Vec<_>>().join(", "));
    text.list("host", &lead.host);
    text.list("waits", team.obstacle);
    text.field(
        "budget",
        format_args!("{}, until {}", precise_money(budget.cost), utc_time(budget.deadline)),
    );
    let agents = format!("{} in all, {} at once", budget.agents, budget.concurrent);
    text.field("agents", format_args!("{agents}, {} deep", count(budget.depth as usize, "level")));
    text.list("check", team.check.as_ref().map(|check| &check.command));
}

/// The tree, each run's branch and summary, what has changed, and the total.
pub(crate) fn report(text: &mut Text, team: &TeamView, changes: Option<&Changes>) {
    tree(text, &team.runs);
    for run in team.runs.iter().filter(|run| !run.state.is_live() || run.push_problem.is_some()) {
        text.end_line().styled(Tone::Strong, &run.id).add(" ");
        text.styled_line(tone(run.state), run.state);
        text.list("why", run.failure).list("branch", saved_branch(run));
        outcome(text, run.summary.as_deref(), run.other_problem());
        run.held_back.iter().for_each(|held| held_back(text, held));
    }
    refused_connections(text, team);
    changes.into_iter().for_each(|changes| what_changed(text.end_line(), team, changes));
    if let Some(result) = &team.check_result {
        text.end_line().styled(Tone::Strong, "Check: ");
        text.styled_line(
            if team.state == RunState::Done { Tone::Good } else { Tone::Bad },
            team.verification,
        );
        check_result(text, result);
    }
    pull_request(text, team);
    if let Some(hint) = resume_hint(&team.runs[0]) {
        text.end_line().styled_line(Tone::Caution, hint);
    }
    if team.runs[0].engine.is_hosted() && !team.state.is_live() {
        text.end_line().line(format_args!("To read its conversation: kedalio logs {}", team.id));
        text.line(format_args!("To give it more to do: kedalio run --continue {} BRIEF", team.id));
    }
    text.end_line().add(format_args!("Team {}: ", team.id)).styled(tone(team.state), team.state);
    text.add(". Total ").styled(Tone::Strong, precise_money(team.spent));
    text.add(format_args!(" of {}", precise_money(team.budget.cost)));
    if team.estimated > Usd::ZERO {
        text.add(format_args!(" ({} of it is an estimate)", precise_money(team.estimated)));
    }
    let free_tokens = team.runs[0].tokens.free;
    if free_tokens > 0 {
        text.add(format_args!(", and {free_tokens} tokens that cost nothing"));
    }
    text.add(format_args!(", for {}.", count(team.runs.len(), "agent")));
    text.line(match verification(team) {
        Some(Verification::Verified) => " Its work is verified.",
        Some(Verification::CheckFailed) => " Its check failed.",
        Some(Verification::Unchecked) => " Its work is unchecked.",
        None => "",
    });
}

/// What is shown beside the state of a hosted team that has ended.
fn verification(team: &TeamView) -> Option<Verification> {
    (!team.state.is_live() && team.runs[0].engine.is_hosted()).then_some(team.verification)
}

fn pull_request(text: &mut Text, team: &TeamView) {
    match &team.pull {
        Some(pull) => text.end_line().line(format_args!("Pull request: {}", pull.url)),
        None if team.pull_request && team.state == RunState::Done => text.end_line().styled_line(
            Tone::Caution,
            "No pull request is open: the branch has no commit, or the forge has not taken it yet.",
        ),
        None => return,
    };
    text.line("While `kedalio serve` runs, it sees the pull request through.");
}

/// What has become of the work that an answered request held back.
pub(crate) fn after_answer(text: &mut Text, team: &TeamView, request: &Request) {
    for run in team.runs.iter().filter(|run| run.id == request.run || run.held_back.is_some()) {
        let id = &run.id;
        if run.held_back.iter().flat_map(HeldBack::requests).any(|it| *it == request.id) {
            text.line(format_args!("The host of {id} acts on this as soon as it can."));
        } else if run.push_problem.is_some() {
            text.styled_line(Tone::Caution, format_args!("The work of {id} is not pushed."));
            outcome(text, None, run.other_problem());
            run.held_back.iter().for_each(|held| held_back(text, held));
        } else if let Some(branch) = saved_branch(run).filter(|_| !run.state.is_live()) {
            text.line(format_args!("The work of {id} is pushed to {branch}."));
        }
    }
}

fn what_changed(text: &mut Text, team: &TeamView, changes: &Changes) {
    let Changes { project, branch, comparison: Comparison { commits, files, .. }, saved } = changes;
    if !saved.is_empty() {
        text.line("Stashes and side branches are saved on:").list("", saved);
    }
    if commits.is_empty() {
        text.line(format_args!("{branch} has no commit of its own."));
        return;
    }
    let [changed, commits] = [count(files.len(), "file"), count(commits.len(), "commit")];
    text.styled_line(Tone::Strong, format_args!("{branch} changes {changed}, in {commits}"));
    let more = files.len().saturating_sub(FILES_SHOWN);
    text.list("", files.iter().take(FILES_SHOWN));
    text.list("", (more > 0).then(|| format!("… and {more} more")));
    text.line(format_args!("To see it: kedalio teams diff {}", team.id));
    let name = shlex::try_quote(&project.name).unwrap_or_default();
    match (&team.pull, project.local_path()) {
        (Some(pull), _) => text.line(format_args!(
            "To merge it: kedalio pulls --project {name} merge {}",
            pull.number
        )),
        (None, Some(_)) => text.line(format_args!("To merge it: git merge {branch}")),
        (None, None) => text.line(format_args!(
            "To merge it: kedalio pulls --project {name} open {branch} --title TITLE, and then \
             kedalio pulls --project {name} merge NUMBER"
        )),
    };
    text.line(format_args!("To delete merged branches: kedalio prune --project {name}"));
}

fn refused_connections(text: &mut Text, team: &TeamView) {
    let refused = team.refused_connections();
    if refused.is_empty() {
        return;
    }
    text.end_line().styled_line(Tone::Caution, "Refused connections").list("", refused);
    let hosts = team.hosts_refused_by_rules();
    if let Some(project) = team.project.as_ref().filter(|_| !hosts.is_empty()) {
        text.line("To let the project's programs send anything to one of them:");
        for rule in hosts.into_iter().flat_map(rule_for_host) {
            text.line(format_args!("  kedalio project set {project} --allow '{rule}'"));
        }
    }
}

/// Its branch, once that is in the project's repository.
pub(crate) fn saved_branch(run: &RunView) -> Option<&String> {
    run.branch.as_ref().filter(|_| run.pushed.is_some())
}

fn spending(run: &RunView) -> String {
    format!("{} of {}", precise_money(run.spent), precise_money(run.budget.cost))
}

fn tone(state: RunState) -> Tone {
    match state {
        RunState::Queued | RunState::Waiting => Tone::Quiet,
        RunState::Working => Tone::Busy,
        RunState::Done => Tone::Good,
        RunState::Stopped | RunState::OutOfBudget | RunState::Expired => Tone::Caution,
        RunState::Failed | RunState::Lost => Tone::Bad,
    }
}
