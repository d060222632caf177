//! An agent's conversation, as a timeline.

use std::collections::{HashMap, HashSet};

use kedalio_api::conversation::{Step, StepContent, tool_name};
use kedalio_core::{Actor, InboxEntry, RunId, Verdict};
use kedalio_text::t;
use maud::{Markup, html};

use crate::labels::{actor_name, verdict_badge};
use crate::requests;
use crate::ui::{self, Locale};

/// How many steps a page has. A call, its output and its cost are three.
pub(super) const PAGE: u32 = 60;
/// A text past either of these is folded.
const OPEN_LINES_MAX: usize = 8;
const OPEN_BYTES_MAX: usize = 600;
const PREVIEW_LENGTH: usize = 200;

/// A page of steps, the oldest first, and then the messages that the agent has yet to read.
pub(super) fn section(
    locale: &Locale,
    run: &RunId,
    steps: &[Step],
    unread: &[InboxEntry],
    is_latest: bool,
) -> Markup {
    let (mut outputs, mut calls) = (HashMap::new(), HashSet::new());
    for step in steps {
        match &step.content {
            StepContent::Call { id, .. } => drop(calls.insert(id)),
            StepContent::Output { id, .. } => drop(outputs.insert(id, &step.content)),
            _ => {}
        }
    }
    // An output stands under its call. A cost stands beside the answer that it paid for, which may
    // have been recorded just before it or just after.
    let (mut rows, mut costs) = (Vec::<(&Step, Vec<&StepContent>)>::new(), Vec::new());
    let mut is_answering = false;
    for step in steps {
        match (&step.content, rows.last_mut()) {
            (StepContent::Cost { .. }, Some((_, own))) if is_answering && own.is_empty() => {
                own.push(&step.content)
            }
            (StepContent::Cost { .. }, _) => costs.push(&step.content),
            (StepContent::Output { id, .. }, _) if calls.contains(id) => {}
            (
                StepContent::Said { .. } | StepContent::Thought { .. } | StepContent::Call { .. },
                _,
            ) => {
                rows.push((step, std::mem::take(&mut costs)));
                is_answering = true;
            }
            _ => {
                rows.push((step, Vec::new()));
                is_answering = false;
            }
        }
    }
    rows.last_mut().into_iter().for_each(|(_, own)| own.append(&mut costs));
    let first = steps.first().filter(|first| first.number > 1 && steps.len() == PAGE as usize);
    html! {
        section #conversation {
            h2 { (t!(locale, "conversation-title")) }
            .card.stack {
                @if let Some(first) = first {
                    a.button #earlier href={ "/runs/" (run) "?before_step=" (first.number) "#conversation" } {
                        (t!(locale, "conversation-earlier"))
                    }
                }
                ol.steps #steps {
                    @for (step, costs) in rows { (row(locale, step, &costs, &outputs)) }
                    @for entry in unread { (unread_row(locale, entry)) }
                }
                @if steps.is_empty() { p.muted { (t!(locale, "conversation-empty")) } }
                @if !is_latest {
                    a.button #latest href={ "/runs/" (run) "#talk" } { (t!(locale, "conversation-latest")) }
                }
            }
        }
    }
}

fn row(
    locale: &Locale,
    step: &Step,
    costs: &[&StepContent],
    outputs: &HashMap<&String, &StepContent>,
) -> Markup {
    let (class, label, body) = match &step.content {
        StepContent::Message { from, text } => ("told", sender(locale, from), ui::prose(text)),
        StepContent::Said { text } => ("said", t!(locale, "conversation-agent"), ui::prose(text)),
        StepContent::Notice { text } => {
            ("aside", "Kedalio".to_owned(), folded(text, ui::untranslated))
        }
        StepContent::Thought { text } => {
            ("aside", t!(locale, "conversation-thought"), folded(text, ui::prose))
        }
        StepContent::Call { id, tool, verdict, .. } => {
            let body = html! {
                (call(locale, &step.content))
                @if let Some(given) = outputs.get(id) { (output(locale, given, *verdict == Verdict::Deny)) }
            };
            ("call", tool_name(tool).to_owned(), body)
        }
        other => ("call", t!(locale, "conversation-earlier-call"), output(locale, other, false)),
    };
    html! {
        li.step.(class) id={ "step-" (step.number) } {
            .item-meta.dotted {
                strong { (ui::text(&label)) }
                span { (locale.short_time(step.at, locale.now)) }
                @for cost in costs {
                    @if let StepContent::Cost { cost, estimate } = cost {
                        span.step-cost { @if *estimate { "≈ " } (locale.money(*cost)) }
                    }
                }
            }
            (body)
        }
    }
}

fn unread_row(locale: &Locale, entry: &InboxEntry) -> Markup {
    let StepContent::Message { from, text } = StepContent::of_message(&entry.body) else {
        return html! {};
    };
    html! {
        li.step.told.unread id={ "unread-" (entry.number) } {
            .item-meta.dotted {
                strong { (sender(locale, &from)) }
                span { (t!(locale, "conversation-unread")) }
            }
            (ui::prose(&text))
        }
    }
}

fn sender(locale: &Locale, from: &Actor) -> String {
    match from {
        Actor::Owner => t!(locale, "conversation-you"),
        Actor::Run(_) => actor_name(locale, from),
    }
}

fn call(locale: &Locale, call: &StepContent) -> Markup {
    let StepContent::Call { subject, input, edit, verdict, request, .. } = call else {
        return html! {};
    };
    html! {
        .spread.top {
            .subject { @if let Some(subject) = subject { (folded(subject, ui::code)) } }
            (verdict_badge(locale, *verdict))
        }
        @if let Some(request) = request.as_ref().filter(|_| *verdict != Verdict::Allow) {
            a.small href={ "/requests/" (request) } { (t!(locale, "teams-see-request")) }
        }
        @if let Some(input) = input {
            (block(t!(locale, "conversation-input", count = lines(input)), input, ui::code_block))
        }
        @if let Some(edit) = edit.as_deref() {
            @let count = |sign| edit.lines().filter(|line| line.starts_with(sign)).count();
            (block(t!(locale, "conversation-edit", added = count('+'), removed = count('-')), edit, ui::diff))
        }
    }
}

fn output(locale: &Locale, output: &StepContent, was_denied: bool) -> Markup {
    let StepContent::Output { text, is_error, .. } = output else { return html! {} };
    let (text, count) = (text.trim_end(), lines(text));
    html! {
        .output.failed[*is_error] {
            @if *is_error && !was_denied { span.small { (t!(locale, "conversation-failed")) } }
            @if !text.is_empty() {
                (block(t!(locale, "conversation-output", count = count), text, ui::code_block))
            }
        }
    }
}

fn lines(text: &str) -> usize {
    text.trim_end().lines().count()
}

fn is_long(text: &str) -> bool {
    text.len() > OPEN_BYTES_MAX || lines(text) > OPEN_LINES_MAX
}

/// A block of code, which is folded under `summary` if it is long.
fn block(summary: String, text: &str, show: fn(&str) -> Markup) -> Markup {
    html! {
        @if is_long(text) { details.folded { summary { (summary) } (show(text)) } } @else { (show(text)) }
    }
}

/// A text, which is folded under its own start if it is long.
fn folded(text: &str, show: fn(&str) -> Markup) -> Markup {
    html! {
        @if is_long(text) {
            details.folded { summary { (ui::text(&requests::shortened(text, PREVIEW_LENGTH))) } (show(text)) }
        } @else {
            (show(text))
        }
    }
}
