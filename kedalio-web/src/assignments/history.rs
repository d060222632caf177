//! The list of an assignment's firings, each with its result.

use kedalio_core::RunState;
use kedalio_core::assignment::{
    AssignmentId, AssignmentState, AssignmentView, Firing, FiringState, Origin, SkipReason,
};
use kedalio_text::t;
use maud::{Markup, html};

use super::address;
use crate::ui::{self, Locale, Page, PageResult, Path, Tone};

const PAGE_SIZE: usize = 25;

pub(super) async fn cancel(
    page: Page,
    Path((id, number)): Path<(AssignmentId, u64)>,
) -> PageResult {
    page.service.assignments().cancel_firing(&page.caller, &id, number).await?;
    Ok(ui::redirect(address(&id)))
}

pub(super) async fn list(
    page: &Page,
    assignment: &AssignmentView,
    before: Option<u64>,
) -> PageResult<Markup> {
    let (id, limit) = (&assignment.id, PAGE_SIZE as u32 + 1);
    let firings = page.service.assignments().firings(&page.caller, id, before, limit).await?;
    if firings.is_empty() {
        let advice = match assignment.state {
            AssignmentState::Closed => t!(page, "assignments-never-fired"),
            _ => t!(page, "assignments-no-history-advice"),
        };
        return Ok(ui::empty_state(t!(page, "assignments-no-history"), advice, None));
    }
    let (shown, older) = firings.split_at(firings.len().min(PAGE_SIZE));
    Ok(html! {
        ul.list #history {
            @for firing in shown {
                li id={ "firing-" (firing.number) } {
                    @match &firing.team {
                        Some(team) => { a.item href={ "/teams/" (team) } { (row(page, firing)) } }
                        None => { .item {
                            (row(page, firing))
                            @if firing.state == FiringState::Waiting {
                                (ui::confirm_button(page, t!(page, "assignments-cancel"), t!(page, "assignments-cancel-firing"),
                                    format!("{}/firings/{}/cancel", address(id), firing.number), t!(page, "assignments-cancel-firing-confirm")))
                            }
                        } }
                    }
                }
            }
        }
        @if let Some(last) = shown.last().filter(|_| !older.is_empty()) {
            .actions { a.button.small href={ "?before=" (last.number) } { (t!(page, "projects-older")) } }
        }
    })
}

fn row(page: &Page, firing: &Firing) -> Markup {
    let (due, about) =
        (page.date_time(firing.due, page.now), firing.about.clone().unwrap_or_default());
    let (title, origin) = match firing.origin {
        Origin::Schedule | Origin::Date => (due, t!(page, "assignments-on-time")),
        Origin::Event => (due, about),
        Origin::Manual => (due, t!(page, "assignments-by-hand")),
        Origin::Backlog => (about, due),
    };
    html! {
        .item-main {
            .item-title { (ui::text(&title)) }
            .item-meta.dotted {
                // An event's description is stored in English.
                span lang=[(firing.origin == Origin::Event).then_some("en")] { (ui::text(&origin)) }
                @if let Some(reason) = firing.reason { span { (skip_reason(page, reason)) } }
                @if firing.outcome.is_some() { span { (page.money(firing.spent)) } }
            }
            @if let Some(detail) = &firing.detail { .item-meta lang="en" { (page.with_remedies(detail)) } }
        }
        (result_badge(page, firing))
    }
}

pub(super) fn result_badge(page: &Page, firing: &Firing) -> Markup {
    match firing.state {
        FiringState::Waiting => ui::badge(Tone::Warn, t!(page, "assignments-waiting")),
        FiringState::Missed => ui::badge(Tone::Bad, t!(page, "assignments-missed")),
        FiringState::Skipped => ui::badge(Tone::Neutral, t!(page, "assignments-skipped")),
        FiringState::Started => crate::teams::check::badges(
            page,
            firing.outcome.map_or(RunState::Working, RunState::from),
            firing.verification,
        ),
    }
}

pub(crate) fn skip_reason(locale: &Locale, reason: SkipReason) -> String {
    match reason {
        SkipReason::NoHost => t!(locale, "assignments-no-host"),
        SkipReason::CannotStart => t!(locale, "assignments-cannot-start"),
        SkipReason::ServerDown => t!(locale, "assignments-server-down"),
        SkipReason::Overlap => t!(locale, "assignments-overlap"),
        SkipReason::DailyCap => t!(locale, "assignments-past-cap"),
        SkipReason::Paused => t!(locale, "assignments-was-paused"),
        SkipReason::Closed => t!(locale, "assignments-was-closed"),
        SkipReason::SpendingCap => t!(locale, "assignments-spending-cap"),
        SkipReason::Cancelled => t!(locale, "assignments-was-cancelled"),
        SkipReason::QueueFull => t!(locale, "assignments-queue-full"),
    }
}
