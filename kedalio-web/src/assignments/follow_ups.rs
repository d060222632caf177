//! The follow-ups that agents have set themselves, which list among the assignments with a date.

use kedalio_core::{FollowUp, FollowUpId, FollowUpState};

use super::TITLE_LENGTH;
use crate::ui::*;

pub(super) async fn cancel(page: Page, Id(id): Id<FollowUpId>) -> Shown {
    page.service.cancel_follow_up(&page.caller, &id).await?;
    Ok(go("/assignments"))
}

pub(super) fn row(page: &Page, follow_up: &FollowUp, names_project: bool) -> Markup {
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
                .item-title { (text(&excerpt(brief, TITLE_LENGTH))) }
                .item-meta.dotted {
                    @if let Some(project) = project.as_ref().filter(|_| names_project) {
                        span { (text(project)) }
                    }
                    span { (page.date_time(*at)) }
                    span { a href={ "/runs/" (run) } { (t!(page, "assignments-follow-up")) } }
                }
                @if let Some(reason) = reason { .item-meta lang="en" { (text(reason)) } }
            }
            @if state.is_pending() {
                (confirm(page, t!(page, "assignments-call-off"), t!(page, "assignments-call-off-warning"),
                    format!("/follow-ups/{id}/cancel"), t!(page, "assignments-call-off-for-good")))
            }
            (badge(tone, label))
        }
    }
}
