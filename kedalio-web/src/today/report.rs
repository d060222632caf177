//! The morning report: its card on Today, and its own page.

use std::time::Duration;

use chrono::NaiveDate;
use kedalio_api::notifications::{Report, ReportedTeam, RequestSummary, UnstartedFirings};
use kedalio_core::RefusalKind;
use kedalio_core::assignment::FiringState;
use kedalio_text::t;
use maud::{Markup, html};
use serde::Deserialize;

use crate::ui::{self, Locale, Page, PageResult, Query, Section, Tone};
use crate::{assignments, labels, requests, teams};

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
                    // What needs the owner is counted once on Today, as it is now.
                    (figures(locale, report, None))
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
    let [earlier, later] = match report.as_ref().and_then(|report| report.day).or(day) {
        Some(day) => page.service.notifications().report_days_around(&page.caller, day).await?,
        None => [None; 2],
    };
    let screen = screen.actions(html! {
        @if let Some(day) = earlier { a.button href={ "/report?day=" (day) } { (t!(page, "report-earlier")) } }
        @if let Some(day) = later { a.button href={ "/report?day=" (day) } { (t!(page, "report-later")) } }
    });
    let Some(report) = report else {
        let so_far = Some(("/report/so-far", t!(page, "report-so-far")));
        let advice = t!(page, "report-none-advice");
        return Ok(screen.render(ui::empty_state(t!(page, "report-none"), advice, so_far)));
    };
    let body = body(&page, &report).await?;
    Ok(screen.subtitle(period(&page, &report)).render(body))
}

pub(super) async fn so_far(page: Page) -> PageResult {
    let report = page.service.notifications().report_so_far(&page.caller).await?;
    let body = body(&page, &report).await?;
    let screen = page.subscreen(Section::Today, t!(page, "report-so-far"));
    Ok(screen.subtitle(period(&page, &report)).render(body))
}

fn period(locale: &Locale, report: &Report) -> Markup {
    html! { (locale.time(report.since)) " – " (locale.time(report.until)) }
}

fn figures(locale: &Locale, report: &Report, for_owner: Option<u64>) -> Markup {
    let unstarted = report.not_started();
    html! {
        dl.figures {
            div { dt { (t!(locale, "report-teams")) } dd { (report.teams.len()) } }
            @if let Some(count) = for_owner {
                div.warn[count > 0] { dt { (t!(locale, "report-for-you")) } dd { (count) } }
            }
            @if unstarted > 0 { .warn { dt { (t!(locale, "report-unstarted")) } dd { (unstarted) } } }
            div { dt { (t!(locale, "report-spent")) } dd { (locale.money(report.cost)) } }
        }
    }
}

async fn body(page: &Page, report: &Report) -> PageResult<Markup> {
    let locale: &Locale = page;
    let waiting = request_rows(page, t!(page, "report-requests"), &report.requests).await?;
    let unanswered = request_rows(page, t!(page, "report-unanswered"), &report.unanswered).await?;
    Ok(html! {
        .card { (figures(locale, report, Some(report.needing_owner()))) }
        (waiting)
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
        (unanswered)
    })
}

/// A report keeps no command, so each request is read. One whose team is deleted is left out.
async fn request_rows(
    page: &Page,
    heading: String,
    summaries: &[RequestSummary],
) -> PageResult<Markup> {
    let mut found = Vec::new();
    for summary in summaries {
        match page.service.requests().get(&page.caller, &summary.request, Duration::ZERO).await {
            Ok(request) => found.push(request),
            Err(error) if error.kind() == Some(RefusalKind::Unknown) => {}
            Err(error) => return Err(error.into()),
        }
    }
    let teams = requests::Teams::of(page, &found).await?;
    Ok(html! { @if !found.is_empty() { section { h2 { (heading) } (teams.rows(page, &found)) } } })
}

fn team(locale: &Locale, team: &ReportedTeam) -> Markup {
    html! {
        li.item { .item-main.stack.tight {
            .spread.top {
                a.item-title href={ "/teams/" (team.id) } { (ui::text(&team.title)) }
                (teams::check::badges(locale, team.state, team.verification))
            }
            @if team.needs_owner && !team.state.is_resumable() {
                p.concern.warn { (t!(locale, "report-needs-you")) }
            }
            @if let Some(cause) = team.waiting_for { p { strong { (labels::delay_name(locale, cause)) } } }
            @if team.failure.is_some() {
                p { strong { (labels::failure_name(locale, team.failure)) } }
            }
            @if let Some(summary) = labels::own_summary(team.state, team.summary.as_deref()) {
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
        FiringState::Waiting => ui::badge(Tone::Warn, t!(locale, "backlog-waiting", count = count)),
        _ => ui::badge(Tone::Neutral, t!(locale, "report-skipped", count = count)),
    };
    let reason = assignments::skip_reason(locale, firings.reason);
    let details =
        html! { .item-meta.dotted { span { (reason) } span { (locale.time(firings.last)) } } };
    let address = format!("/assignments/{}", firings.assignment);
    ui::link_row(address, ui::text(&firings.title), details, badge)
}
