//! Shows a request's tool call, and highlights the parts that its reasons name.

use std::ops::Range;

use kedalio_core::{Reason, RefUpdate, Request, truncate};
use kedalio_text::t;
use maud::{Markup, html};
use serde_json::Value;

use crate::ui::{self, Locale};

const CARD_LENGTH: usize = 480;
const CARD_LINES: usize = 10;
/// Each reason costs a search of the command.
const REASONS_MARKED: usize = 32;

/// Every input but the subject, each with its name.
fn other_inputs(request: &Request) -> Vec<(&str, String)> {
    let Value::Object(inputs) = &request.call.input else {
        return vec![("input", format!("{:#}", request.call.input))];
    };
    let subject = request.call.subject();
    // By address, so that another input with the same text is still shown.
    let is_subject = |value: &str| subject.is_some_and(|subject| std::ptr::eq(subject, value));
    let shown = inputs.iter().filter_map(|(name, value)| match value {
        Value::String(value) if is_subject(value) => None,
        Value::String(value) => Some((name.as_str(), value.clone())),
        value => Some((name.as_str(), format!("{value:#}"))),
    });
    shown.collect()
}

pub(super) fn fits_a_card(request: &Request) -> bool {
    if request.question.is_some() {
        return true;
    }
    let others = other_inputs(request);
    let others = others.iter().flat_map(|(name, value)| [*name, value]);
    let pushes = request.pushes.iter().map(|update| update.name.as_str());
    let texts: Vec<_> = request.call.subject().into_iter().chain(others).chain(pushes).collect();
    texts.iter().map(|text| text.len()).sum::<usize>() <= CARD_LENGTH
        && texts.iter().map(|text| text.lines().count()).sum::<usize>() <= CARD_LINES
}

/// The whole call. An answer covers all of it, so nothing is left out.
pub(super) fn full(locale: &Locale, request: &Request) -> Markup {
    if let Some(question) = &request.question {
        return ui::prose(&question.text);
    }
    if let Some(host) = &request.host {
        return ui::code_block(host);
    }
    html! {
        .stack.tight {
            @if let Some(subject) = request.call.subject() {
                (ui::marked_block(subject, &marks(subject, &request.reasons)))
            }
            @for (name, value) in other_inputs(request) {
                .input {
                    span.item-meta { (ui::code(name)) }
                    @if value.contains('\n') { (ui::code_block(&value)) } @else { " " (ui::code(&value)) }
                }
            }
            @for update in &request.pushes { p.small { (push(locale, update)) } }
        }
    }
}

pub(super) fn start(request: &Request) -> Markup {
    let subject = request.call.subject().unwrap_or(&request.call.tool);
    let shown = shortened(subject, CARD_LENGTH / 2);
    ui::marked_block(&shown, &marks(&shown, &request.reasons))
}

/// The start of a command: at most `length` characters, on three lines.
pub(crate) fn shortened(command: &str, length: usize) -> String {
    match command.trim_end().match_indices('\n').nth(2) {
        Some((end, _)) if command[..end].chars().count() < length => {
            format!("{}…", &command[..end])
        }
        _ => truncate(command, length).into_owned(),
    }
}

fn push(locale: &Locale, update: &RefUpdate) -> Markup {
    let verb = match (&update.commit, update.forced) {
        (None, _) => t!(locale, "requests-push-deletes"),
        (Some(_), true) => t!(locale, "requests-push-forces"),
        (Some(_), false) => t!(locale, "requests-push-moves"),
    };
    html! {
        strong { (verb) } " " (ui::code(&update.name))
        @if let Some(commit) = &update.commit { " → " (ui::code(commit)) }
    }
}

/// The byte ranges in `subject` of the parts that the reasons name: ascending, and merged.
fn marks(subject: &str, reasons: &[Reason]) -> Vec<Range<usize>> {
    let words = words_of(subject);
    let reasons = reasons.iter().take(REASONS_MARKED);
    let mut found: Vec<_> = reasons.flat_map(|reason| ranges_of(&reason.part, &words)).collect();
    found.sort_by_key(|range| range.start);
    found.dedup_by(|next, kept| {
        let overlaps = next.start <= kept.end;
        if overlaps {
            kept.end = kept.end.max(next.end);
        }
        overlaps
    });
    found
}

type Word = (Range<usize>, String);

/// Splits a command into words without their quotes, which a reason's part also lacks.
fn words_of(text: &str) -> Vec<Word> {
    let mut start = 0;
    let pieces =
        text.split([' ', '\t', '\n', ';', '&', '|', '(', ')', '<', '>', '`']).map(|piece| {
            let range = start..start + piece.len();
            start = range.end + 1;
            (range, piece.replace(['\'', '"', '\\'], ""))
        });
    pieces.filter(|(_, word)| !word.is_empty()).collect()
}

fn ranges_of(part: &str, subject: &[Word]) -> Vec<Range<usize>> {
    let part = words_of(part.trim_end_matches('…'));
    let matches_of = |part: &[Word]| -> Vec<_> {
        let windows = subject.windows(part.len().max(1));
        let windows = windows
            .filter(|window| window.iter().map(|word| &word.1).eq(part.iter().map(|word| &word.1)));
        windows.map(|window| window[0].0.start..window[window.len() - 1].0.end).collect()
    };
    let ending_in = |name: &str| -> Vec<_> {
        let words = subject.iter().filter(|(_, word)| word.rsplit('/').next() == Some(name));
        words.map(|(range, _)| range.clone()).collect()
    };
    match (matches_of(&part), part.as_slice()) {
        (exact, _) if !exact.is_empty() => exact,
        // A file is named by a verb and its full path.
        (_, [(_, verb), .., (_, path)]) if ["read", "write", "name"].contains(&verb.as_str()) => {
            ending_in(path.rsplit('/').next().unwrap_or(path))
        }
        // Something stands between its words, such as a redirection, so its start is marked.
        _ => {
            let mut starts =
                (1..=part.len().min(3)).rev().map(|length| matches_of(&part[..length]));
            starts.find(|found| !found.is_empty()).unwrap_or_default()
        }
    }
}

#[cfg(test)]
mod tests {
    use kedalio_core::{Call, Chain, Context, Delegation};

    use super::*;

    #[test]
    fn the_parts_at_issue_are_found_however_they_are_written() {
        let allowed = ["Bash(make:*)", "Bash(echo:*)"];
        let chain = Chain::new([Delegation::from_lists(allowed, [], []).unwrap()]);
        let cases: [(&str, &[&str]); 7] = [
            ("make test && curl -s example.test", &["curl -s example.test"]),
            ("make;npm   install 'left pad'&&make", &["npm   install 'left pad'"]),
            ("make && npm \\\n  ci", &["npm \\\n  ci"]),
            ("make $(npm bin) | docker load", &["npm bin", "docker load"]),
            ("echo é > ../notes.txt", &["../notes.txt"]),
            ("make curls; curl x", &["curl x"]),
            ("make; npm install 2>&1 zod", &["npm install"]),
        ];
        for (command, expected) in cases {
            let (call, context) = (Call::bash(command), Context::new("/work/app"));
            let reasons = chain.check(&call, &context).reasons();
            let marked: Vec<_> =
                marks(command, &reasons).into_iter().map(|range| &command[range]).collect();
            assert_eq!(marked, expected, "{reasons:?}");
        }
    }

    #[test]
    fn a_shortened_command_says_that_there_is_more() {
        assert_eq!(shortened("ls\n\n\n\nrm -rf x", 100), "ls\n\n…");
        assert_eq!(shortened("èèèè", 2), "èè…");
        assert_eq!(shortened("ls\n", 100), "ls\n");
    }
}
