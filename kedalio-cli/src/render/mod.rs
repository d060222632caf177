//! Terminal output for the API's types, and shared formatting of times, counts and long text.

pub(crate) mod assignment;
pub(crate) mod pull;
pub(crate) mod request;
pub(crate) mod rules;
pub(crate) mod team;

use std::borrow::Cow;
use std::fmt::Display;

use kedalio_api::HostReport;
use kedalio_core::time::{WALL_FORMAT, Zone};
use kedalio_core::{Timestamp, Usd, truncate};

use crate::terminal::Text;

/// Dollars, to a hundredth of a cent.
pub(crate) fn money(amount: Usd) -> String {
    let units = (amount.as_nanos() + 50_000) / 100_000;
    let fraction = format!("{:04}", units % 10_000);
    format!("${}.{:0<2}", units / 10_000, fraction.trim_end_matches('0'))
}

pub(crate) fn utc_time(at: Timestamp) -> impl Display {
    at.format("%Y-%m-%d %H:%M:%S UTC")
}

/// A time in the owner's time zone.
pub(crate) fn local_time(at: Timestamp, zone: &Zone) -> String {
    at.with_timezone(zone).format(WALL_FORMAT).to_string()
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

/// Such as `1 rule` and `2 rules`.
pub(crate) fn count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn money_shows_cents_and_what_small_amounts_need() {
        let shown = ["10", "2.5", "0.00315", "3.333333333", "0.99999"];
        let shown = shown.map(|amount| money(amount.parse().unwrap()));
        assert_eq!(shown, ["$10.00", "$2.50", "$0.0032", "$3.3333", "$1.00"]);
    }
}
