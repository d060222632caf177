//! Teams, requests and rules in words.

pub(crate) mod assignment;
pub(crate) mod pull;
pub(crate) mod request;
pub(crate) mod rules;
pub(crate) mod team;

use std::fmt::Display;

use kedalio_api::HostReport;
use kedalio_core::time::{WALL_FORMAT, Zone};
use kedalio_core::{Timestamp, Usd};

/// Dollars, to a hundredth of a cent.
pub(crate) fn money(amount: Usd) -> String {
    let units = (amount.as_nanos() + 50_000) / 100_000;
    let fraction = format!("{:04}", units % 10_000);
    format!("${}.{:0<2}", units / 10_000, fraction.trim_end_matches('0'))
}

pub(crate) fn time(at: Timestamp) -> impl Display {
    at.format("%Y-%m-%d %H:%M:%S UTC")
}

/// A time on the owner's clock.
pub(crate) fn wall(at: Timestamp, zone: &Zone) -> String {
    at.with_timezone(zone).format(WALL_FORMAT).to_string()
}

/// Each of a host's engines, with its version.
pub(crate) fn engines(report: &HostReport) -> impl Iterator<Item = String> {
    let engines = report.engines.iter();
    engines.map(|it| format!("{} {}", it.engine, it.version.as_deref().unwrap_or("is missing")))
}

/// The start of a text's first line.
pub(crate) fn excerpt(text: &str, characters_max: usize) -> String {
    let text = text.trim();
    let shown: String = text.lines().next().unwrap_or("").chars().take(characters_max).collect();
    if shown.len() < text.len() { shown + "…" } else { shown }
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
