//! Teams: starting one, its live tree and budget, and each of its agents.

mod activity;
mod agent;
mod budget;
mod list;
mod new;
mod orders;
mod team;
mod tree;

use kedalio_core::{Actor, Engine, RunId, RunState, RunView, TeamView};

pub(crate) use self::agent::verdict_badge;
pub(crate) use self::list::{cards, ended_rows, list};
pub(crate) use self::new::{button as new_button, first_a_project};
use super::ui::*;

/// How much of a brief names its team or agent.
const TITLE_LENGTH: usize = 90;

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/teams", get(list::all))
        .route("/teams/new", get(new::ask).post(new::start))
        .route("/teams/{id}", get(team::show))
        .route("/runs/{id}", get(agent::show))
        .route("/runs/{id}/stop", post(orders::stop))
        .route("/runs/{id}/fund", post(orders::fund))
}

pub(crate) fn title(run: &RunView) -> String {
    excerpt(&run.brief, TITLE_LENGTH)
}

/// That of a run that ran out is the server's, and says no more than its state.
fn summary(run: &RunView) -> Option<&str> {
    run.summary.as_deref().filter(|_| !run.state.is_resumable())
}

pub(crate) fn lead(team: &TeamView) -> &RunView {
    &team.runs[0]
}

/// "Lead", or "Agent 3".
pub(crate) fn agent_name(words: &Words, run: &RunId) -> String {
    match run.number() {
        1 => t!(words, "teams-lead"),
        number => t!(words, "teams-agent", number = number.to_string()),
    }
}

pub(crate) fn actor_name(words: &Words, actor: &Actor) -> String {
    match actor {
        Actor::Owner => t!(words, "teams-you"),
        Actor::Run(run) => agent_name(words, run),
    }
}

pub(crate) fn state_badge(words: &Words, state: RunState) -> Markup {
    badge(state_tone(state), state_name(words, state))
}

fn state_name(words: &Words, state: RunState) -> String {
    match state {
        RunState::Queued => t!(words, "teams-queued"),
        RunState::Working => t!(words, "teams-working"),
        RunState::Waiting => t!(words, "teams-waiting"),
        RunState::Done => t!(words, "teams-done"),
        RunState::Failed => t!(words, "teams-failed"),
        RunState::Stopped => t!(words, "teams-stopped"),
        RunState::OutOfBudget => t!(words, "teams-out-of-budget"),
        RunState::Expired => t!(words, "teams-expired"),
        RunState::Lost => t!(words, "teams-lost"),
    }
}

fn state_tone(state: RunState) -> Tone {
    match state {
        RunState::Working | RunState::Waiting => Tone::Busy,
        RunState::Done => Tone::Good,
        RunState::Queued | RunState::Stopped => Tone::Neutral,
        RunState::OutOfBudget | RunState::Expired | RunState::Lost => Tone::Warn,
        RunState::Failed => Tone::Bad,
    }
}

/// A run's state, unless it is on its way to its end, or its subscription holds it up.
fn run_state(words: &Words, run: &RunView) -> (Tone, String) {
    match (run.ending, run.limited_until) {
        (Some(_), _) => (Tone::Neutral, t!(words, "teams-ending")),
        (None, Some(until)) => {
            (Tone::Neutral, t!(words, "teams-limited", time = words.moment(until)))
        }
        (None, None) => (state_tone(run.state), state_name(words, run.state)),
    }
}

pub(crate) fn engine_name(words: &Words, engine: Engine) -> String {
    match engine {
        Engine::ClaudeCode => "Claude Code".to_owned(),
        Engine::Codex => "Codex".to_owned(),
        Engine::External => t!(words, "teams-external"),
    }
}

fn project_link(team: &TeamView) -> Markup {
    html! {
        @if let Some(project) = &team.project {
            a href=(kedalio_api::project_page(project)) { (text(project)) }
        }
    }
}

/// When its last run ended, unless one is live.
fn ended_at(team: &TeamView) -> Option<kedalio_core::Timestamp> {
    team.runs.iter().filter_map(|run| run.ended_at).max().filter(|_| !team.state.is_live())
}
