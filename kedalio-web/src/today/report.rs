//! The morning report: in short on Today, and whole on a screen of its own.

use chrono::NaiveDate;
use kedalio_api::notifications::{Asked, Report, ReportedTeam, Unstarted};
use kedalio_core::assignment::FiringState;
use serde::Deserialize;

use crate::ui::*;
use crate::{assignments, teams};

#[derive(Deserialize)]
pub(super) struct Which {
    day: Option<NaiveDate>,
}

pub(super) fn card(words: &Words, report: Option<&Report>) -> Markup {
    html! {
        section #report {
            h2 { (t!(words, "report-title")) }
            .card.stack.tight {
                @if let Some(report) = report {
                    p.item-meta { (period(words, report)) }
                    (figures(words, report))
                } @else {
                    p.muted.small { (t!(words, "report-none-advice")) }
                }
                .actions {
                    @if report.is_some() { a.button.small href="/report" { (t!(words, "report-read")) } }
                    a.button.small href="/report/so-far" { (t!(words, "report-so-far")) }
                }
            }
        }
    }
}

pub(super) async fn show(page: Page, Query(Which { day }): Query<Which>) -> Shown {
    let report = page.service.report(&page.caller, day).await?;
    let screen =
        page.screen(Section::Today, t!(page, "report-title")).back("/", t!(page, "nav-today"));
    let Some(report) = report else {
        let so_far = Some(("/report/so-far", t!(page, "report-so-far")));
        return Ok(screen.show(empty(
            t!(page, "report-none"),
            t!(page, "report-none-advice"),
            so_far,
        )));
    };
    let day_before = report.day.and_then(|day| day.pred_opt());
    let earlier = html! {
        @if let Some(day) = day_before {
            a.button href={ "/report?day=" (day) } { (t!(page, "report-day-before")) }
        }
    };
    Ok(screen.lead(period(&page, &report)).actions(earlier).show(whole(&page, &report)))
}

pub(super) async fn so_far(page: Page) -> Shown {
    let report = page.service.report_so_far(&page.caller).await?;
    let screen =
        page.screen(Section::Today, t!(page, "report-so-far")).back("/", t!(page, "nav-today"));
    Ok(screen.lead(period(&page, &report)).show(whole(&page, &report)))
}

fn period(words: &Words, report: &Report) -> Markup {
    html! { (words.time(report.since)) " – " (words.time(report.until)) }
}

fn figures(words: &Words, report: &Report) -> Markup {
    let (for_owner, unstarted) = (report.needing_owner(), report.not_started());
    html! {
        dl.figures {
            div { dt { (t!(words, "report-teams")) } dd { (report.teams.len()) } }
            div.warn[for_owner > 0] { dt { (t!(words, "report-for-you")) } dd { (for_owner) } }
            @if unstarted > 0 { .warn { dt { (t!(words, "report-unstarted")) } dd { (unstarted) } } }
            div { dt { (t!(words, "report-spent")) } dd { (words.money(report.cost)) } }
        }
    }
}

fn whole(words: &Words, report: &Report) -> Markup {
    html! {
        .card { (figures(words, report)) }
        (requests(words, t!(words, "report-requests"), &report.requests))
        section {
            h2 { (t!(words, "report-teams")) }
            @if report.teams.is_empty() { p.calm { (t!(words, "report-quiet")) } } @else {
                ul.list { @for it in &report.teams { (team(words, it)) } }
            }
        }
        @if report.not_started() > 0 {
            section {
                h2 { (t!(words, "report-unstarted")) }
                ul.list {
                    @for it in &report.unstarted { li { (unstarted(words, it)) } }
                    @for run in &report.missed_follow_ups {
                        li { a.item href={ "/runs/" (run) } {
                            (t!(words, "report-follow-up", agent = teams::agent_name(words, run)))
                        } }
                    }
                }
            }
        }
        (requests(words, t!(words, "report-unanswered"), &report.unanswered))
    }
}

fn requests(words: &Words, heading: String, requests: &[Asked]) -> Markup {
    html! {
        @if !requests.is_empty() {
            section {
                h2 { (heading) }
                ul.list {
                    @for asked in requests {
                        @let agent = teams::agent_name(words, &asked.run);
                        li { a.item href={ "/requests/" (asked.request) } {
                            .item-main {
                                span.item-title { (t!(words, "requests-asks-use", agent = agent, tool = &asked.tool)) }
                                span.item-meta { (code(&asked.request.to_string())) }
                            }
                            @if asked.serious { (badge(Tone::Bad, t!(words, "requests-serious"))) }
                        } }
                    }
                }
            }
        }
    }
}

fn team(words: &Words, team: &ReportedTeam) -> Markup {
    html! {
        li.item { .item-main.stack.tight {
            .spread.top {
                a.item-title href={ "/teams/" (team.id) } { (text(&team.title)) }
                (teams::state_badge(words, team.state))
            }
            @if let Some(summary) = team.summary.as_ref().filter(|_| !team.state.is_resumable()) {
                .small { (prose(summary)) }
            }
            @if let Some(problem) = &team.problem { (notice(Tone::Bad, prose(problem))) }
            .item-meta.dotted {
                @if let Some(project) = &team.project { span { (text(project)) } }
                span { (words.money(team.cost)) }
                @for pull in &team.pulls {
                    @let name = t!(words, "report-pull", number = pull.number);
                    span { a href=[web_address(&pull.url)] { (name) } }
                }
                @for branch in &team.branches { span { (code(branch)) } }
            }
        } }
    }
}

fn unstarted(words: &Words, firings: &Unstarted) -> Markup {
    let what = match firings.state {
        FiringState::Missed => badge(Tone::Warn, t!(words, "report-missed", count = firings.count)),
        _ => badge(Tone::Neutral, t!(words, "report-skipped", count = firings.count)),
    };
    html! {
        a.item href={ "/assignments/" (firings.assignment) } {
            .item-main {
                span.item-title { (text(&firings.title)) }
                .item-meta.dotted {
                    span { (assignments::hindrance(words, firings.reason)) }
                    span { (words.time(firings.last)) }
                }
            }
            (what)
        }
    }
}
