//! What happened to an agent, in words.

use std::cmp::Reverse;

use kedalio_core::{Event, EventKind, MessageBody, RunView, Timestamp};

use super::{actor_name, agent_name, state_name, state_tone};
use crate::requests;
use crate::ui::*;

const STEPS_SHOWN: usize = 40;
const QUOTE_LENGTH: usize = 200;

struct Step {
    tone: Tone,
    what: String,
    quote: Option<Markup>,
}

/// `events` are the latest that name the run. The trail has the newest first too.
pub(super) fn trail(
    words: &Words,
    run: &RunView,
    children: &[&RunView],
    events: &[Event],
) -> Markup {
    let own = events.iter().filter_map(|it| Some((it.at, step(words, run, &it.change)?)));
    let starts = children.iter().rev().map(|child| {
        let what = t!(words, "activity-started-child", agent = agent_name(words, &child.id));
        (child.started_at, Step { tone: Tone::Busy, what, quote: Some(quoted(&child.brief)) })
    });
    let mut steps: Vec<(Timestamp, Step)> = starts.chain(own).collect();
    steps.sort_by_key(|(at, _)| Reverse(*at));
    html! {
        ol.trail {
            @for (at, step) in steps.iter().take(STEPS_SHOWN) {
                li.(step.tone.class()) {
                    .spread.top { span { (step.what) } span.item-meta { (words.time(*at)) } }
                    @if let Some(quote) = &step.quote { p.item-meta { (quote) } }
                }
            }
        }
    }
}

fn quoted(said: &str) -> Markup {
    text(&excerpt(said, QUOTE_LENGTH))
}

fn step(words: &Words, own: &RunView, change: &EventKind) -> Option<Step> {
    let (tone, what, quote) = match change {
        EventKind::RunStarted { budget, .. } => {
            (Tone::Busy, t!(words, "activity-started", amount = words.money(budget.cost)), None)
        }
        EventKind::Claimed { host, .. } => {
            (Tone::Neutral, t!(words, "activity-claimed", host = host), None)
        }
        EventKind::RequestOpened { request, .. } if request.run == own.id => {
            (Tone::Warn, t!(words, "activity-asked"), Some(requests::glimpse(&request.call)))
        }
        EventKind::Delivered { run, letter } if *run == own.id => return mail(words, letter),
        EventKind::Rebudgeted { budget, .. } => {
            let (amount, time) = (words.money(budget.cost), words.moment(budget.deadline));
            (Tone::Neutral, t!(words, "activity-rebudgeted", amount = amount, time = time), None)
        }
        EventKind::Published { problem: Some(problem), .. } => {
            (Tone::Bad, t!(words, "teams-unpushed"), Some(quoted(problem)))
        }
        EventKind::Published { commit: Some(commit), .. } => {
            (Tone::Neutral, t!(words, "activity-pushed", commit = commit.get(..10)?), None)
        }
        EventKind::RunEnding { outcome, summary, .. } => {
            let state = (*outcome).into();
            (state_tone(state), state_name(words, state), summary.as_deref().map(quoted))
        }
        EventKind::Resumed { .. } => (Tone::Busy, t!(words, "activity-resumed"), None),
        _ => return None,
    };
    Some(Step { tone, what, quote })
}

fn mail(words: &Words, letter: &MessageBody) -> Option<Step> {
    let (tone, what, quote) = match letter {
        MessageBody::Result { run, outcome, summary, .. } => {
            let (agent, state) = (agent_name(words, run), (*outcome).into());
            let what = format!("{agent}: {}", state_name(words, state));
            (state_tone(state), what, summary.as_deref().map(quoted))
        }
        MessageBody::Message { from, text } => {
            let what = t!(words, "activity-message", sender = actor_name(words, from));
            (Tone::Neutral, what, Some(quoted(text)))
        }
        MessageBody::Request { run, call, .. } => {
            let what = t!(words, "activity-was-asked", agent = agent_name(words, run));
            (Tone::Neutral, what, Some(requests::glimpse(call)))
        }
        MessageBody::Warning { available } => {
            (Tone::Warn, t!(words, "activity-warned", amount = words.money(*available)), None)
        }
        _ => return None,
    };
    Some(Step { tone, what, quote })
}
