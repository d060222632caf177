//! A request's history: each holder that it went to and why, and how it ended.

use kedalio_core::{Actor, Cause, Escalation, Request, RequestState, Resolution};
use kedalio_text::t;
use maud::{Markup, html};

use super::state_label;
use crate::labels::{actor_name, agent_name};
use crate::ui::{self, Locale};

pub(super) fn show(locale: &Locale, request: &Request) -> Markup {
    let is_pending = request.state == RequestState::Pending;
    html! {
        ol.trail {
            @for (number, step) in (1..).zip(&request.trail) {
                @let is_current = is_pending && number == request.trail.len();
                @let holder = actor_name(locale, &step.holder);
                // A Fluent selector cannot take a boolean.
                @let owner = if step.holder == Actor::Owner { "yes" } else { "no" };
                li.warn[is_current] {
                    .spread.top {
                        strong { (t!(locale, "requests-reached", holder = holder, owner = owner)) }
                        span.item-meta { (locale.time(step.at)) }
                    }
                    @if request.question.is_none() || step.cause != Cause::Opened {
                        p.item-meta { (why(locale, step)) }
                    }
                    @if let Some(note) = &step.note { blockquote { (ui::prose(note)) } }
                    @if let Some(due) = request.due.filter(|_| is_current) {
                        @let time = locale.short_time(due, locale.now);
                        p.item-meta { (t!(locale, "requests-due", time = time, owner = owner)) }
                    }
                }
            }
            @if let Some(resolution) = &request.resolution {
                @let (tone, state) = state_label(locale, request);
                li.(tone.class()) {
                    .spread.top {
                        strong { (state) }
                        span.item-meta { (locale.time(resolution.at)) }
                    }
                    p.item-meta { (how_it_ended(locale, resolution)) }
                }
            }
        }
    }
}

/// Why a request reached one of its holders.
pub(super) fn why(locale: &Locale, step: &Escalation) -> String {
    let cause = match (step.cause, &step.holder) {
        (Cause::Opened, Actor::Run(_)) => t!(locale, "requests-cause-nearest"),
        (Cause::Opened, Actor::Owner) => t!(locale, "requests-cause-nobody"),
        (Cause::Serious, _) => t!(locale, "requests-cause-serious"),
        (Cause::TimedOut, _) => t!(locale, "requests-cause-timeout"),
        (Cause::PassedUp, _) => t!(locale, "requests-cause-passed"),
        (Cause::HolderGone, _) => t!(locale, "requests-cause-gone"),
        (Cause::RulesChanged, _) => t!(locale, "requests-cause-rules"),
    };
    let beyond: Vec<_> = step.beyond.iter().map(|run| agent_name(locale, run)).collect();
    if beyond.is_empty() {
        cause
    } else {
        format!("{cause} {}", t!(locale, "requests-beyond", agents = beyond.join(", ")))
    }
}

pub(super) fn how_it_ended(locale: &Locale, resolution: &Resolution) -> String {
    match (&resolution.by, resolution.state) {
        (Some(Actor::Owner), _) if resolution.passkey.is_some() => {
            t!(locale, "requests-by-passkey")
        }
        (Some(Actor::Owner), _) => t!(locale, "requests-by-you"),
        (Some(Actor::Run(run)), _) => t!(locale, "requests-by", agent = agent_name(locale, run)),
        (None, RequestState::Withdrawn) => t!(locale, "requests-by-end"),
        (None, RequestState::Unanswered) => t!(locale, "requests-by-timeout"),
        (None, _) => t!(locale, "requests-by-rules"),
    }
}
