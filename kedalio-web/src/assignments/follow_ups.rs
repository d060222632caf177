//! Rows for the follow-ups that agents schedule for themselves, listed among assignments.

use kedalio_core::{FollowUp, FollowUpId, FollowUpState};
use kedalio_text::t;
use maud::{Markup, html};

use crate::labels;
use crate::ui::{self, Page, PageResult, Path, Tone};

pub(super) async fn cancel(page: Page, Path(id): Path<FollowUpId>) -> PageResult {
    page.service.runs().cancel_follow_up(&page.caller, &id).await?;
    Ok(ui::redirect("/assignments"))
}

pub(super) fn row(page: &Page, follow_up: &FollowUp, shows_project: bool) -> Markup {
    let FollowUp { id, run, project, brief, at, state, reason, .. } = follow_up;
    let (tone, label) = match state {
        FollowUpState::Scheduled => (Tone::Good, t!(page, "assignments-active")),
        FollowUpState::Waiting | FollowUpState::Queued => {
            (Tone::Warn, t!(page, "assignments-waiting"))
        }
        FollowUpState::Started => (Tone::Neutral, t!(page, "assignments-started")),
        FollowUpState::Missed => (Tone::Bad, t!(page, "assignments-missed")),
        FollowUpState::Cancelled => (Tone::Neutral, t!(page, "assignments-cancelled")),
    };
    html! {
        li.item id={ "follow-up-" (id) } {
            .item-main {
                .item-title { (ui::text(&labels::title(brief))) }
                .item-meta.dotted {
                    @if let Some(project) = project.as_ref().filter(|_| shows_project) {
                        span { (ui::text(project)) }
                    }
                    span { (page.date_time(*at, page.now)) }
                    span { a href={ "/runs/" (run) } { (t!(page, "assignments-follow-up")) } }
                }
                @if let Some(reason) = reason { .item-meta lang="en" { (ui::text(reason)) } }
            }
            @if state.is_pending() {
                (ui::confirm_button(page, t!(page, "assignments-cancel"),
                    t!(page, "assignments-cancel-warning"), format!("/follow-ups/{id}/cancel"),
                    t!(page, "assignments-cancel-confirm")))
            }
            (ui::badge(tone, label))
        }
    }
}
