//! A team's budget card: the gauge of money used, and the chart of spend over time.

use kedalio_core::{TeamView, Timestamp, Usd};
use kedalio_text::t;
use maud::{Markup, html};

use super::ended_at;
use crate::labels::lead;
use crate::ui::Locale;

/// The chart's width and height in SVG units. The stylesheet stretches it.
const SIDE: f64 = 1000.0;

pub(crate) fn share(part: Usd, whole: Usd) -> f64 {
    (part.as_nanos() as f64 / whole.as_nanos().max(1) as f64).min(1.0)
}

/// A bar, which the figures beside it explain.
pub(crate) fn gauge(spent: Usd, cost: Usd) -> Markup {
    let used = share(spent, cost);
    html! {
        svg.gauge.(if used < 0.8 { "busy" } else { "warn" }) aria-hidden="true" {
            rect width=(format!("{:.1}%", used * 100.0)) height="100%" {}
        }
    }
}

/// Such as "$3.20 of $10.00".
pub(crate) fn used(locale: &Locale, spent: Usd, cost: Usd) -> Markup {
    html! {
        span.used {
            strong { (locale.money(spent)) } " "
            span.muted { (t!(locale, "teams-of", whole = locale.money(cost))) }
        }
    }
}

pub(super) fn card(locale: &Locale, team: &TeamView, history: &[(Timestamp, Usd)]) -> Markup {
    let budget = &team.budget;
    let live = team.runs.iter().filter(|run| run.state.is_live()).count();
    let end = ended_at(team);
    html! {
        section.card.budget #budget {
            .stack.tight {
                h2.label { (t!(locale, "teams-budget-used")) }
                p.figure { (used(locale, team.spent, budget.cost)) }
                (gauge(team.spent, budget.cost))
                .item-meta.dotted {
                    span { (t!(locale, "teams-agents-of", count = team.runs.len(), most = budget.agents)) }
                    @if let Some(end) = end {
                        span { (t!(locale, "teams-took", span = locale.duration(end - lead(team).started_at))) }
                    } @else {
                        span { (t!(locale, "teams-live-of", count = live, most = budget.concurrent)) }
                        @let deadline = locale.short_time(budget.deadline, locale.now);
                        span { (t!(locale, "teams-until", time = deadline)) }
                    }
                    @if team.estimated > Usd::ZERO {
                        span { (t!(locale, "teams-estimated", amount = locale.money(team.estimated))) }
                    }
                }
            }
            @if history.iter().any(|(_, total)| *total > Usd::ZERO) {
                (chart(locale, lead(team).started_at, end.unwrap_or(locale.now), history))
            }
        }
    }
}

fn chart(
    locale: &Locale,
    start: Timestamp,
    end: Timestamp,
    history: &[(Timestamp, Usd)],
) -> Markup {
    let top = history.iter().map(|(_, total)| *total).max().unwrap_or_default();
    let line = steps(start, end, top, history);
    let (from, to) = (locale.short_time(start, locale.now), locale.short_time(end, locale.now));
    let summary = t!(locale, "teams-chart", amount = locale.money(top), from = &from, to = &to);
    html! {
        .chart.busy role="img" aria-label=(summary) {
            svg viewBox=(format!("0 0 {SIDE} {SIDE}")) preserveAspectRatio="none" {
                path.area d={ (line) "V" (SIDE) "Z" } {}
                path.line d=(line) {}
            }
            .spread { span { (from) } span { (t!(locale, "teams-chart-caption")) } span { (to) } }
        }
    }
}

/// An SVG path that rises at each booking, from nothing at `start` to `top`.
fn steps(start: Timestamp, end: Timestamp, top: Usd, history: &[(Timestamp, Usd)]) -> String {
    let length = (end - start).as_seconds_f64().max(f64::EPSILON);
    let mut path = format!("M0 {SIDE}");
    for (at, total) in history {
        let x = ((*at - start).as_seconds_f64() / length).clamp(0.0, 1.0) * SIDE;
        let y = (1.0 - share(*total, top)) * SIDE;
        path += &format!("H{x:.0}V{y:.0}");
    }
    format!("{path}H{SIDE}")
}

#[cfg(test)]
mod tests {
    use chrono::TimeDelta;

    use super::*;

    #[test]
    fn the_line_rises_at_each_booking_and_keeps_a_late_one_in_the_frame() {
        let at = |minutes| Timestamp::UNIX_EPOCH + TimeDelta::minutes(minutes);
        let history =
            [(at(1), 1), (at(5), 3), (at(12), 4)].map(|(at, sum)| (at, Usd::dollars(sum)));
        let line = steps(at(0), at(10), Usd::dollars(4), &history);
        assert_eq!(line, "M0 1000H100V750H500V250H1000V0H1000");
    }
}
