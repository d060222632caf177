//! A team's tree, and how it ended.

use std::collections::HashMap;

use kedalio_core::{RunId, RunState, RunView, TeamView, Usd};

use super::{count, excerpt, money, time};
use crate::terminal::{Text, Tone};

const BRIEF_SHOWN: usize = 60;

/// One line of a listing.
pub(crate) fn row(text: &mut Text, team: &TeamView) {
    let lead = &team.runs[0];
    text.add(format_args!("{}  ", team.id));
    text.toned(tone(team.state), format_args!("{:<13}", team.state));
    text.add(format_args!("  {:<18}", spending(lead)));
    text.toned(Tone::Quiet, lead.started_at.format("  %Y-%m-%d %H:%M  "));
    if let Some(project) = &team.project {
        text.add(format_args!("{project}: "));
    }
    text.line(excerpt(&lead.brief, BRIEF_SHOWN));
}

/// Each run below its parent. `runs` has each parent right before its children.
pub(crate) fn tree(text: &mut Text, runs: &[RunView]) {
    let last_child: HashMap<_, _> = runs.iter().map(|run| (run.parent.as_ref(), &run.id)).collect();
    let mut stems = HashMap::<&RunId, String>::new();
    let mut names = Vec::new();
    for run in runs {
        let stem = run.parent.as_ref().and_then(|parent| stems.get(parent)).cloned();
        let (twig, below) = match stem {
            None => ("", ""),
            Some(_) if last_child[&run.parent.as_ref()] == &run.id => ("└─ ", "   "),
            Some(_) => ("├─ ", "│  "),
        };
        let stem = stem.unwrap_or_default();
        names.push(format!("{stem}{twig}{}", run.id));
        stems.insert(&run.id, stem + below);
    }
    let width = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
    for (name, run) in names.iter().zip(runs) {
        run_line(text.add(format_args!("{name:<width$}")), run);
    }
}

/// What follows a run's name: its state, its cost, how its pushes go, and its task.
pub(crate) fn run_line(text: &mut Text, run: &RunView) {
    let state = if run.ending.is_some() { "ending".to_owned() } else { run.state.to_string() };
    text.toned(tone(run.state), format_args!("  {state:<7}"));
    text.add(format_args!("  {:<18} ", spending(run)));
    if let Some(reset) = run.limited_until {
        text.toned(Tone::Caution, format_args!("at its usage limit until {}  ", time(reset)));
    }
    match (&run.push_problem, &run.pushed) {
        (Some(_), _) => text.toned(Tone::Bad, "not pushed  "),
        (None, Some(commit)) => text.add(format_args!("pushed {commit:.7}  ")),
        (None, None) => text,
    };
    text.toned(Tone::Quiet, excerpt(&run.brief, BRIEF_SHOWN)).end_line();
}

/// That a run has used up its money or its time, or lost its host, if it has.
pub(crate) fn exhaustion(run: &RunView) -> Option<String> {
    let id = &run.id;
    let (what, more) = match run.state {
        RunState::OutOfBudget => {
            (format!("is out of budget, at {}", spending(run)), "--budget AMOUNT")
        }
        RunState::Expired => {
            (format!("reached its deadline, {}", time(run.budget.deadline)), "--deadline TIME")
        }
        RunState::Lost => {
            return Some(format!("{id} lost its host. To go on: kedalio teams resume {id}"));
        }
        _ => return None,
    };
    Some(format!("{id} {what}. To go on: kedalio teams resume {id} {more}"))
}

pub(crate) fn limits(text: &mut Text, team: &TeamView) {
    let (budget, lead) = (team.budget, &team.runs[0]);
    let seat = [Some(lead.engine.to_string()), lead.model.clone(), lead.account.clone()];
    text.field("engine", seat.into_iter().flatten().collect::<Vec<_>>().join(", "));
    text.list("host", &lead.host);
    text.list("waits", team.obstacle);
    text.field("budget", format_args!("{}, until {}", money(budget.cost), time(budget.deadline)));
    let agents = format!("{} in all, {} at once", budget.agents, budget.concurrent);
    text.field("agents", format_args!("{agents}, {} deep", count(budget.depth as usize, "level")));
}

/// The tree, each run's branch and summary, and the total.
pub(crate) fn report(text: &mut Text, team: &TeamView) {
    tree(text, &team.runs);
    for run in team.runs.iter().filter(|run| !run.state.is_live() || run.push_problem.is_some()) {
        text.end_line().toned(Tone::Strong, &run.id).add(" ");
        text.toned(tone(run.state), run.state).end_line();
        text.list("branch", saved_branch(run));
        // After the end, `problem` includes a failed push.
        let problem = if run.state.is_live() { &run.push_problem } else { &run.problem };
        for (label, said) in [("summary", &run.summary), ("problem", problem)] {
            if let Some(said) = said.as_deref().map(str::trim).filter(|it| !it.is_empty()) {
                text.field(label, said);
            }
        }
    }
    text.end_line().add(format_args!("Team {}: ", team.id)).toned(tone(team.state), team.state);
    text.add(". Total ").toned(Tone::Strong, money(team.spent));
    text.add(format_args!(" of {}", money(team.budget.cost)));
    if team.estimated > Usd::ZERO {
        text.add(format_args!(" ({} of it is an estimate)", money(team.estimated)));
    }
    text.line(format_args!(", for {}.", count(team.runs.len(), "agent")));
}

/// Its branch, once that is in the project's repository.
pub(crate) fn saved_branch(run: &RunView) -> Option<&String> {
    run.branch.as_ref().filter(|_| run.pushed.is_some())
}

fn spending(run: &RunView) -> String {
    format!("{} of {}", money(run.spent), money(run.budget.cost))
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
