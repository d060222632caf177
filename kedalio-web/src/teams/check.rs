//! What a team's check says of its work, and its pull request.

use kedalio_api::notifications::Concern;
use kedalio_core::{CheckResult, RunState, TeamView, Verification};
use kedalio_text::t;
use maud::{Markup, html};

use crate::labels::{lead, state_badge};
use crate::ui::{self, Form, Locale, Tone};

/// A team's state, once a hosted one has ended whether its work is verified, and how many agents
/// below its lead are left unfinished.
pub(super) fn team_badges(locale: &Locale, team: &TeamView) -> Markup {
    let count = Concern::unfinished_runs(team).iter().filter(|run| run.parent.is_some()).count();
    html! {
        span.badges {
            (state_badge(locale, team.state))
            @if lead(team).engine.is_hosted() && !team.state.is_live() { (badge(locale, team.verification)) }
            @if count > 0 { (ui::badge(Tone::Warn, t!(locale, "teams-unfinished", count = count))) }
        }
    }
}

pub(crate) fn badges(locale: &Locale, state: RunState, verification: Verification) -> Markup {
    html! {
        span.badges {
            (state_badge(locale, state))
            @if !state.is_live() { (badge(locale, verification)) }
        }
    }
}

pub(super) fn label(locale: &Locale, verification: Verification) -> (Tone, String) {
    match verification {
        Verification::Verified => (Tone::Good, t!(locale, "teams-verified")),
        Verification::CheckFailed => (Tone::Bad, t!(locale, "teams-check-failed")),
        Verification::Unchecked => (Tone::Neutral, t!(locale, "teams-unchecked")),
    }
}

fn badge(locale: &Locale, verification: Verification) -> Markup {
    let (tone, name) = label(locale, verification);
    ui::badge(tone, name)
}

pub(super) fn section(locale: &Locale, team: &TeamView) -> Markup {
    html! {
        @if let Some(pull) = &team.pull {
            p #pull { a.button href=[ui::web_address(&pull.url)] { (t!(locale, "report-pull", number = pull.number)) } }
        }
        @if let Some(check) = &team.check {
            section #check {
                h2 { (t!(locale, "teams-check")) }
                .card.stack.tight {
                    .spread.top { (ui::code(&check.command)) (badge(locale, team.verification)) }
                    @if let Some(result) = &team.check_result { (details(locale, result)) }
                }
            }
        }
    }
}

pub(crate) fn details(locale: &Locale, result: &CheckResult) -> Markup {
    html! {
        @match result.base_fails {
            Some(true) => p.small { (t!(locale, "teams-base-fails")) },
            Some(false) => p.small { (t!(locale, "teams-base-passes")) },
            None => {},
        }
        @if !result.changed_tests.is_empty() {
            p.small {
                (t!(locale, "teams-changed-tests"))
                @for path in &result.changed_tests { " " (ui::code(path)) }
            }
        }
        @if !result.output.is_empty() {
            details.folded open[result.verification != Verification::Verified] {
                summary { (t!(locale, "teams-check-output")) }
                (ui::code_block(&result.output))
            }
        }
    }
}

/// The fields `check` and `pull_request`, of a new team or a new assignment.
pub(crate) fn fields(locale: &Locale, form: &Form) -> Markup {
    html! {
        (form.field("check", t!(locale, "teams-check")).hint(t!(locale, "teams-check-hint")).mono().input())
        (form.field("pull_request", t!(locale, "teams-pull-request")).checkbox())
    }
}
