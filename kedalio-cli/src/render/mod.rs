//! Terminal output for the API's types, and shared formatting of times, counts and long text.

pub(crate) mod assignment;
pub(crate) mod conversation;
pub(crate) mod pull;
pub(crate) mod request;
pub(crate) mod rules;
pub(crate) mod team;

use std::borrow::Cow;
use std::fmt::Display;

use kedalio_api::HostReport;
use kedalio_core::time::{LOCAL_TIME_FORMAT, Zone};
use kedalio_core::{CheckResult, HeldBack, Timestamp, Verification, truncate};

use crate::terminal::Text;

pub(crate) fn utc_time(at: Timestamp) -> impl Display {
    at.format("%Y-%m-%d %H:%M:%S UTC")
}

pub(crate) fn last_use(at: Option<Timestamp>) -> String {
    at.map_or("never used".to_owned(), |at| format!("used {}", utc_time(at)))
}

/// A time in the owner's time zone.
pub(crate) fn local_time(at: Timestamp, zone: &Zone) -> String {
    at.with_timezone(zone).format(LOCAL_TIME_FORMAT).to_string()
}

/// Each of a host's engines, with its version.
pub(crate) fn engines(report: &HostReport) -> impl Iterator<Item = String> {
    let engines = report.engines.iter();
    engines.map(|found| {
        format!("{} {}", found.engine, found.version.as_deref().unwrap_or("is missing"))
    })
}

/// The start of a text's first line, with an ellipsis if anything is left out.
pub(crate) fn first_line(text: &str, characters_max: usize) -> String {
    let text = text.trim();
    match truncate(text.lines().next().unwrap_or_default(), characters_max) {
        Cow::Borrowed(line) if line.len() < text.len() => format!("{line}…"),
        cut => cut.into_owned(),
    }
}

/// What a run said at its end, and what went wrong.
pub(crate) fn outcome(text: &mut Text, summary: Option<&str>, problem: Option<&str>) {
    let [summary, problem] = [summary, problem].map(|value| value.unwrap_or_default().trim());
    if !summary.is_empty() {
        text.prose_field("summary", summary);
    }
    if !problem.is_empty() {
        text.field("problem", problem);
    }
}

/// What came of a check. Of a pass, only the last lines are shown.
pub(crate) fn check_result(text: &mut Text, result: &CheckResult) {
    let base = result.base_fails.map(|fails| if fails { "fails too" } else { "passes" });
    text.list("base", base).list("changed", &result.changed_tests);
    let shown = if result.verification == Verification::Verified { 5 } else { 40 };
    let lines = Vec::from_iter(result.output.lines());
    text.list("output", &lines[lines.len().saturating_sub(shown)..]);
}

/// Why work is not pushed, and the commands that push it or copy it.
pub(crate) fn held_back(text: &mut Text, held: &HeldBack) {
    text.list("held", &held.obstacles).list("tree", [&held.tree]);
    for request in held.requests() {
        text.line(format_args!("To have it pushed: kedalio answer {request} allow"));
    }
    text.line(format_args!("To copy it into a checkout on its host: {}", held.fetch));
}

/// Such as `1 rule` and `2 rules`.
pub(crate) fn count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
