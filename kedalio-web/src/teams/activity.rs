//! The timeline of an agent's events, on its page.

use std::cmp::Reverse;

use kedalio_core::{Event, EventKind, MessageBody, RunState, RunView, Timestamp};
use kedalio_text::{excerpt, t};
use maud::{Markup, html};

use crate::labels::{actor_name, agent_name, own_summary, state_label, stopped_by};
use crate::requests;
use crate::ui::{self, Locale, Tone};

const STEPS_SHOWN: usize = 40;
const QUOTE_LENGTH: usize = 200;

/// An entry of the timeline: its colour, its label, and any text that it quotes.
type Step = (Tone, String, Option<Markup>);

/// `events` are the run's latest, newest first, which is also the timeline's order.
pub(super) fn timeline(
    locale: &Locale,
    run: &RunView,
    children: &[&RunView],
    events: &[Event],
) -> Markup {
    let own = events.iter().filter_map(|event| Some((event.at, step(locale, run, &event.kind)?)));
    let starts = children.iter().rev().map(|child| {
        let label = t!(locale, "activity-started-child", agent = agent_name(locale, &child.id));
        (child.started_at, (Tone::Busy, label, Some(quoted(&child.brief))))
    });
    let mut steps: Vec<(Timestamp, Step)> = starts.chain(own).collect();
    steps.sort_by_key(|(at, _)| Reverse(*at));
    html! {
        ol.trail {
            @for (at, (tone, label, quote)) in steps.iter().take(STEPS_SHOWN) {
                li.(tone.class()) {
                    .spread.top { span { (label) } span.item-meta { (locale.time(*at)) } }
                    @if let Some(quote) = quote { p.item-meta { (quote) } }
                }
            }
        }
    }
}

fn quoted(content: &str) -> Markup {
    ui::text(&excerpt(content, QUOTE_LENGTH))
}

fn step(locale: &Locale, own: &RunView, kind: &EventKind) -> Option<Step> {
    Some(match kind {
        EventKind::RunStarted { budget, .. } => {
            (Tone::Busy, t!(locale, "activity-started", amount = locale.money(budget.cost)), None)
        }
        EventKind::Claimed { host, .. } => {
            (Tone::Neutral, t!(locale, "activity-claimed", host = host), None)
        }
        EventKind::RequestOpened { request, .. } if request.run == own.id => {
            (Tone::Warn, t!(locale, "activity-asked"), Some(requests::preview_of(request)))
        }
        EventKind::Delivered { run, body } if *run == own.id => return message_step(locale, body),
        EventKind::BudgetChanged { budget, .. } => {
            let (amount, time) =
                (locale.money(budget.cost), locale.short_time(budget.deadline, locale.now));
            (Tone::Neutral, t!(locale, "activity-rebudgeted", amount = amount, time = time), None)
        }
        EventKind::Published { problem: Some(problem), .. } => {
            (Tone::Bad, t!(locale, "teams-unpushed"), Some(quoted(problem)))
        }
        EventKind::Published { held_back: Some(held), .. } => {
            let obstacles = super::held_back::obstacles(locale, held);
            (Tone::Warn, t!(locale, "teams-held-back"), Some(obstacles))
        }
        EventKind::Published { commit: Some(commit), .. } => {
            (Tone::Neutral, t!(locale, "activity-pushed", commit = commit.get(..10)?), None)
        }
        EventKind::RunEnding { outcome, summary, .. } => {
            ending(locale, (*outcome).into(), summary.as_deref())
        }
        EventKind::Checked { result, .. } => {
            let (tone, label) = super::check::label(locale, result.verification);
            (tone, label, result.output.lines().last().map(quoted))
        }
        EventKind::AccountChanged { account, .. } => {
            (Tone::Warn, t!(locale, "activity-account-changed", account = account), None)
        }
        EventKind::Resumed { .. } => (Tone::Busy, t!(locale, "activity-resumed"), None),
        _ => return None,
    })
}

fn ending(locale: &Locale, state: RunState, summary: Option<&str>) -> Step {
    let (tone, label) = state_label(locale, state);
    let label = stopped_by(state, summary)
        .map_or(label, |by| t!(locale, "activity-stopped-by", actor = actor_name(locale, &by)));
    (tone, label, own_summary(state, summary).map(quoted))
}

fn message_step(locale: &Locale, message: &MessageBody) -> Option<Step> {
    Some(match message {
        MessageBody::Result { run, outcome, summary, .. } => {
            let (tone, state, quote) = ending(locale, (*outcome).into(), summary.as_deref());
            (tone, format!("{}: {state}", agent_name(locale, run)), quote)
        }
        MessageBody::Message { from, text } => {
            let label = t!(locale, "activity-message", sender = actor_name(locale, from));
            (Tone::Neutral, label, Some(quoted(text)))
        }
        MessageBody::Request { run, call, .. } => {
            let label = t!(locale, "activity-was-asked", agent = agent_name(locale, run));
            (Tone::Neutral, label, Some(requests::preview(call)))
        }
        MessageBody::Question { run, question, .. } => {
            let label = t!(locale, "question-asks", agent = agent_name(locale, run));
            (Tone::Neutral, label, Some(quoted(&question.text)))
        }
        MessageBody::Continued { brief, .. } => {
            (Tone::Neutral, t!(locale, "talk-continued"), Some(quoted(brief)))
        }
        MessageBody::Rework { .. } => (Tone::Warn, t!(locale, "activity-rework"), None),
        MessageBody::Warning { available } => {
            (Tone::Warn, t!(locale, "activity-warned", amount = locale.money(*available)), None)
        }
        _ => return None,
    })
}
