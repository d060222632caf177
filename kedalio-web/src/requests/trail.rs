//! Who held a request and why, and how it ended.

use kedalio_core::{Actor, Cause, Escalation, Request, RequestState, Resolution};

use super::{state_name, tone};
use crate::teams::{actor_name, agent_name};
use crate::ui::*;

pub(super) fn show(words: &Words, request: &Request) -> Markup {
    let is_pending = request.state == RequestState::Pending;
    html! {
        ol.trail {
            @for (number, step) in (1..).zip(&request.trail) {
                @let is_present = is_pending && number == request.trail.len();
                li.warn[is_present] {
                    .spread.top {
                        strong { (t!(words, "requests-reached", holder = actor_name(words, &step.holder), owner = is_owner(&step.holder))) }
                        span.item-meta { (words.time(step.at)) }
                    }
                    p.item-meta { (why(words, step)) }
                    @if let Some(note) = &step.note { blockquote { (prose(note)) } }
                    @if let Some(due) = request.due.filter(|_| is_present) {
                        p.item-meta {
                            (t!(words, "requests-due", time = words.moment(due), owner = is_owner(&step.holder)))
                        }
                    }
                }
            }
            @if let Some(closing) = &request.closing {
                li.(tone(request).class()) {
                    .spread.top {
                        strong { (state_name(words, request)) }
                        span.item-meta { (words.time(closing.at)) }
                    }
                    p.item-meta { (how_it_ended(words, closing)) }
                }
            }
        }
    }
}

/// Fluent chooses by a word.
fn is_owner(actor: &Actor) -> &'static str {
    if *actor == Actor::Owner { "yes" } else { "no" }
}

/// Why a request reached one of its holders.
pub(super) fn why(words: &Words, step: &Escalation) -> String {
    let cause = match (step.cause, &step.holder) {
        (Cause::Opened, Actor::Run(_)) => t!(words, "requests-cause-nearest"),
        (Cause::Opened, Actor::Owner) => t!(words, "requests-cause-nobody"),
        (Cause::Serious, _) => t!(words, "requests-cause-serious"),
        (Cause::TimedOut, _) => t!(words, "requests-cause-silence"),
        (Cause::PassedUp, _) => t!(words, "requests-cause-passed"),
        (Cause::HolderGone, _) => t!(words, "requests-cause-gone"),
        (Cause::RulesChanged, _) => t!(words, "requests-cause-rules"),
    };
    let beyond: Vec<_> = step.beyond.iter().map(|run| agent_name(words, run)).collect();
    match beyond.is_empty() {
        true => cause,
        false => format!("{cause} {}", t!(words, "requests-beyond", agents = beyond.join(", "))),
    }
}

pub(super) fn how_it_ended(words: &Words, closing: &Resolution) -> String {
    match (&closing.by, closing.state) {
        (Some(Actor::Owner), _) if closing.passkey.is_some() => t!(words, "requests-by-passkey"),
        (Some(Actor::Owner), _) => t!(words, "requests-by-you"),
        (Some(Actor::Run(run)), _) => t!(words, "requests-by", agent = agent_name(words, run)),
        (None, RequestState::Withdrawn) => t!(words, "requests-by-end"),
        (None, RequestState::Unanswered) => t!(words, "requests-by-silence"),
        (None, _) => t!(words, "requests-by-rules"),
    }
}
