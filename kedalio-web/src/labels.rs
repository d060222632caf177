//! Names and badges that several areas show: for agents, states, verdicts, engines and the like.

use kedalio_api::MergeMethod;
use kedalio_core::{
    Actor, DataClass, DelayCause, Engine, Failure, RunId, RunState, RunView, TeamView, Timestamp,
    Verdict,
};
use kedalio_text::{Localizer, excerpt, t};
use maud::Markup;
use serde_json::Value;

use crate::ui::{self, Locale, Tone};

const TITLE_LENGTH: usize = 90;
pub(crate) const DATA_CLASSES: [DataClass; 3] =
    [DataClass::Public, DataClass::Internal, DataClass::Confidential];

/// The title of a team, agent, assignment or commit: the start of its brief or message.
pub(crate) fn title(brief: &str) -> String {
    excerpt(brief, TITLE_LENGTH)
}

pub(crate) fn team_title(team: &TeamView) -> String {
    title(&lead(team).brief)
}

pub(crate) fn lead(team: &TeamView) -> &RunView {
    &team.runs[0]
}

/// "Lead", or "Agent 3".
pub(crate) fn agent_name(locale: &Locale, run: &RunId) -> String {
    match run.number() {
        1 => t!(locale, "teams-lead"),
        number => t!(locale, "teams-agent", number = number.to_string()),
    }
}

pub(crate) fn actor_name(locale: &Locale, actor: &Actor) -> String {
    match actor {
        Actor::Owner => t!(locale, "teams-you"),
        Actor::Run(run) => agent_name(locale, run),
    }
}

pub(crate) fn state_badge(locale: &Locale, state: RunState) -> Markup {
    let (tone, name) = state_label(locale, state);
    ui::badge(tone, name)
}

pub(crate) fn state_label(locale: &Locale, state: RunState) -> (Tone, String) {
    match state {
        RunState::Queued => (Tone::Neutral, t!(locale, "teams-queued")),
        RunState::Working => (Tone::Busy, t!(locale, "teams-working")),
        RunState::Waiting => (Tone::Busy, t!(locale, "teams-waiting")),
        RunState::Done => (Tone::Good, t!(locale, "teams-done")),
        RunState::Failed => (Tone::Bad, t!(locale, "teams-failed")),
        RunState::Stopped => (Tone::Neutral, t!(locale, "teams-stopped")),
        RunState::OutOfBudget => (Tone::Warn, t!(locale, "teams-out-of-budget")),
        RunState::Expired => (Tone::Warn, t!(locale, "teams-expired")),
        RunState::Lost => (Tone::Warn, t!(locale, "teams-lost")),
    }
}

pub(crate) fn engine_name(locale: &Localizer, engine: Engine) -> String {
    engine.info().title.map_or_else(|| t!(locale, "teams-external"), str::to_owned)
}

pub(crate) fn verdict_badge(locale: &Locale, verdict: Verdict) -> Markup {
    match verdict {
        Verdict::Allow => ui::badge(Tone::Good, t!(locale, "teams-verdict-allow")),
        Verdict::Ask => ui::badge(Tone::Warn, t!(locale, "teams-verdict-ask")),
        Verdict::Serious => ui::badge(Tone::Bad, t!(locale, "teams-verdict-serious")),
        Verdict::Deny => ui::badge(Tone::Bad, t!(locale, "teams-verdict-deny")),
    }
}

pub(crate) fn merge_method_name(locale: &Locale, method: MergeMethod) -> String {
    match method {
        MergeMethod::Merge => t!(locale, "git-method-merge"),
        MergeMethod::Squash => t!(locale, "git-method-squash"),
        MergeMethod::Rebase => t!(locale, "git-method-rebase"),
    }
}

pub(crate) fn data_class_name(locale: &Localizer, class: DataClass) -> String {
    match class {
        DataClass::Public => t!(locale, "system-class-public"),
        DataClass::Internal => t!(locale, "system-class-internal"),
        DataClass::Confidential => t!(locale, "system-class-confidential"),
    }
}

/// Whether it is an end for lack of money, time or a host, whose summary only repeats that.
fn has_run_out(state: RunState) -> bool {
    state.is_resumable() && state != RunState::Failed
}

/// Who stopped a run, if its summary is the sentence that the server stores for a plain stop.
pub(crate) fn stopped_by(state: RunState, summary: Option<&str>) -> Option<Actor> {
    let actor = summary?.strip_prefix("Stopped by ")?.strip_suffix('.')?;
    actor.trim_start_matches("the ").parse().ok().filter(|_| state == RunState::Stopped)
}

/// A run's summary, unless the server wrote it, in English and only to repeat the state.
pub(crate) fn own_summary(state: RunState, summary: Option<&str>) -> Option<&str> {
    summary.filter(|_| !has_run_out(state) && stopped_by(state, summary).is_none())
}

/// Why a run that can be resumed has ended.
pub(crate) fn unfinished_name(
    locale: &Locale,
    state: RunState,
    failure: Option<Failure>,
) -> String {
    match state {
        RunState::OutOfBudget => t!(locale, "teams-ran-out"),
        RunState::Expired => t!(locale, "teams-timed-out"),
        RunState::Lost => t!(locale, "teams-host-lost"),
        _ => failure_name(locale, failure),
    }
}

/// The `text` of a typed message, with its agents and times as the screens name them.
pub(crate) fn in_screen_words(locale: &Locale, mut text: String, message: &Value) -> String {
    for (name, field) in message.as_object().into_iter().flatten() {
        let value = field.as_str().unwrap_or_default();
        if field.is_object() {
            text = in_screen_words(locale, text, field);
        } else if let ("at" | "deadline", Ok(at)) = (name.as_str(), value.parse::<Timestamp>()) {
            let shown = locale.date_time(at, locale.now);
            text = text.replace(value, &shown).replace(&at.to_string(), &shown);
        } else if let ("run", Ok(run)) = (name.as_str(), value.parse::<RunId>())
            // A run that does not exist has no other name, and a command needs the id.
            && message["kind"] != "unknown_run"
            && !text.contains("kedalio")
        {
            text = text.replace(value, &agent_name(locale, &run));
        }
    }
    text
}

pub(crate) fn failure_name(locale: &Locale, failure: Option<Failure>) -> String {
    match failure {
        Some(Failure::GaveUp) => t!(locale, "teams-gave-up"),
        Some(Failure::Blocked) => t!(locale, "teams-blocked"),
        Some(Failure::Loop) => t!(locale, "teams-looped"),
        Some(Failure::Check) => t!(locale, "teams-check-kept-failing"),
        Some(Failure::CheckNotRun) => t!(locale, "teams-check-not-run"),
        None => t!(locale, "teams-could-not-go-on"),
    }
}

pub(crate) fn delay_name(locale: &Locale, cause: DelayCause) -> String {
    match cause {
        DelayCause::Overloaded => t!(locale, "teams-delay-overloaded"),
        DelayCause::RateLimited => t!(locale, "teams-delay-rate-limited"),
        DelayCause::Gateway => t!(locale, "teams-delay-gateway"),
        DelayCause::Network => t!(locale, "teams-delay-network"),
        DelayCause::Engine => t!(locale, "teams-delay-engine"),
        DelayCause::Background => t!(locale, "teams-delay-background"),
        DelayCause::SpendingCap => t!(locale, "spend-delay"),
        DelayCause::Check => t!(locale, "teams-delay-check"),
    }
}
