//! The morning report: its card on Today, and its own page.

use chrono::NaiveDate;
use kedalio_api::notifications::{Report, ReportedTeam, RequestSummary, UnstartedFirings};
use kedalio_core::assignment::FiringState;
use kedalio_text::t;
use maud::{Markup, html};
use serde::Deserialize;

use crate::ui::{self, Locale, Page, PageResult, Query, Section, Tone};
use crate::{assignments, labels, teams};

#[derive(Deserialize)]
pub(super) struct ReportQuery {
    day: Option<NaiveDate>,
}

pub(super) fn card(locale: &Locale, report: Option<&Report>) -> Markup {
    html! {
        section #report {
            h2 { (t!(locale, "report-title")) }
            .card.stack.tight {
                @if let Some(report) = report {
                    p.item-meta { (period(locale, report)) }
                    (figures(locale, report))
                } @else {
                    p.muted.small { (t!(locale, "report-none-advice")) }
                }
                .actions {
                    @if report.is_some() { a.button.small href="/report" { (t!(locale, "report-read")) } }
                    a.button.small href="/report/so-far" { (t!(locale, "report-so-far")) }
                }
            }
        }
    }
}

pub(super) async fn show(page: Page, Query(ReportQuery { day }): Query<ReportQuery>) -> PageResult {
    let report = page.service.notifications().report(&page.caller, day).await?;
    let screen = page.subscreen(Section::Today, t!(page, "report-title"));
    let Some(report) = report else {
        let so_far = Some(("/report/so-far", t!(page, "report-so-far")));
        let advice = t!(page, "report-none-advice");
        return Ok(screen.render(ui::empty_state(t!(page, "report-none"), advice, so_far)));
    };
    let day_before = report.day.and_then(|day| day.pred_opt());
    let earlier = html! {
        @if let Some(day) = day_before {
            a.button href={ "/report?day=" (day) } { (t!(page, "report-day-before")) }
        }
    };
    Ok(screen.subtitle(period(&page, &report)).actions(earlier).render(body(&page, &report)))
}

pub(super) async fn so_far(page: Page) -> PageResult {
    let report = page.service.notifications().report_so_far(&page.caller).await?;
    let screen = page.subscreen(Section::Today, t!(page, "report-so-far"));
    Ok(screen.subtitle(period(&page, &report)).render(body(&page, &report)))
}

fn period(locale: &Locale, report: &Report) -> Markup {
    html! { (locale.time(report.since)) " – " (locale.time(report.until)) }
}

fn figures(locale: &Locale, report: &Report) -> Markup {
    let (for_owner, unstarted) = (report.needing_owner(), report.not_started());
    html! {
        dl.figures {
            div { dt { (t!(locale, "report-teams")) } dd { (report.teams.len()) } }
            div.warn[for_owner > 0] { dt { (t!(locale, "report-for-you")) } dd { (for_owner) } }
            @if unstarted > 0 { .warn { dt { (t!(locale, "report-unstarted")) } dd { (unstarted) } } }
            div { dt { (t!(locale, "report-spent")) } dd { (locale.money(report.cost)) } }
        }
    }
}

fn body(locale: &Locale, report: &Report) -> Markup {
    html! {
        .card { (figures(locale, report)) }
        (requests(locale, t!(locale, "report-requests"), &report.requests))
        section {
            h2 { (t!(locale, "report-teams")) }
            @if report.teams.is_empty() { p.calm { (t!(locale, "report-quiet")) } } @else {
                ul.list { @for reported in &report.teams { (team(locale, reported)) } }
            }
        }
        @if report.not_started() > 0 {
            section {
                h2 { (t!(locale, "report-unstarted")) }
                ul.list {
                    @for firings in &report.unstarted { li { (unstarted(locale, firings)) } }
                    @for run in &report.missed_follow_ups {
                        li { a.item href={ "/runs/" (run) } {
                            (t!(locale, "report-follow-up", agent = labels::agent_name(locale, run)))
                        } }
                    }
                }
            }
        }
        (requests(locale, t!(locale, "report-unanswered"), &report.unanswered))
    }
}

fn requests(locale: &Locale, heading: String, requests: &[RequestSummary]) -> Markup {
    html! {
        @if !requests.is_empty() {
            section {
                h2 { (heading) }
                ul.list {
                    @for RequestSummary { request, run, tool, host, holds_back_work, is_question, serious } in requests {
                        @let agent = labels::agent_name(locale, run);
                        @let title = match host {
                            Some(host) => html! { (t!(locale, "connections-asks", agent = agent)) ": " (ui::code(host)) },
                            None if *is_question => html! { (t!(locale, "question-asks", agent = agent)) },
                            None if *holds_back_work => html! { (t!(locale, "requests-asks-push-files", agent = agent)) },
                            None => html! { (t!(locale, "requests-asks-use", agent = agent, tool = tool)) },
                        };
                        @let id = html! { .item-meta { (ui::code(&request.to_string())) } };
                        @let badge = html! { @if *serious { (ui::badge(Tone::Bad, t!(locale, "requests-serious"))) } };
                        li { (ui::link_row(format!("/requests/{request}"), title, id, badge)) }
                    }
                }
            }
        }
    }
}

fn team(locale: &Locale, team: &ReportedTeam) -> Markup {
    html! {
        li.item { .item-main.stack.tight {
            .spread.top {
                a.item-title href={ "/teams/" (team.id) } { (ui::text(&team.title)) }
                (teams::check::badges(locale, team.state, team.verification))
            }
            @if team.failure.is_some() {
                p { strong { (labels::failure_name(locale, team.failure)) } }
            }
            @if let Some(summary) = team.summary.as_ref().filter(|_| !labels::has_run_out(team.state)) {
                .small { (ui::prose(summary)) }
            }
            @if let Some(result) = &team.check_result { (teams::check::details(locale, result)) }
            @if let Some(problem) = team.other_problem() { (ui::notice(Tone::Bad, ui::untranslated(problem))) }
            @for held in &team.held_back { (teams::held_back::notice(locale, held)) }
            @if !team.refused_connections.is_empty() {
                p.small {
                    a href={ "/teams/" (team.id) "#connections" } { (t!(locale, "connections-refused")) } ":"
                    @for connection in &team.refused_connections { " " (teams::connection_address(connection)) }
                }
            }
            .item-meta.dotted {
                @if let Some(project) = &team.project { span { (ui::text(project)) } }
                span { (locale.money(team.cost)) }
                @for pull in &team.pulls {
                    @let name = t!(locale, "report-pull", number = pull.number);
                    span { a href=[ui::web_address(&pull.url)] { (name) } }
                }
                @for branch in &team.branches { span { (ui::code(branch)) } }
            }
        } }
    }
}

fn unstarted(locale: &Locale, firings: &UnstartedFirings) -> Markup {
    let count = firings.count;
    let badge = match firings.state {
        FiringState::Missed => ui::badge(Tone::Warn, t!(locale, "report-missed", count = count)),
        _ => ui::badge(Tone::Neutral, t!(locale, "report-skipped", count = count)),
    };
    let reason = assignments::skip_reason(locale, firings.reason);
    let details =
        html! { .item-meta.dotted { span { (reason) } span { (locale.time(firings.last)) } } };
    let address = format!("/assignments/{}", firings.assignment);
    ui::link_row(address, ui::text(&firings.title), details, badge)
}
