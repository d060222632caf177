//! A webhook's address, which is shown once.

use kedalio_api::AddedAssignment;
use kedalio_core::assignment::AssignmentId;

use super::address;
use crate::ui::*;

pub(super) async fn renew(page: Page, Id(id): Id<AssignmentId>) -> Shown {
    let renewed = page.service.renew_hook(&page.caller, &id).await?;
    show_once(&page, t!(page, "assignments-renewed"), &renewed)
}

/// The address is in this answer alone, so there is no redirect to lose it in.
pub(super) fn show_once(page: &Page, title: String, added: &AddedAssignment) -> Shown {
    let AddedAssignment { id, hook_url, hook_secret, hook_steps, warnings } = added;
    if hook_url.is_none() && warnings.is_empty() {
        return Ok(go_saved(address(id)));
    }
    Ok(page.screen(Section::Assignments, title).show(html! {
        .card.stack {
            @if let Some(hook) = hook_url {
                (notice(Tone::Warn, html! { strong { (t!(page, "assignments-hook-once")) } }))
                h2 { (t!(page, "assignments-hook-address")) }
                (copyable(page, "hook-address", hook))
            }
            @if let Some(secret) = hook_secret {
                h2 { (t!(page, "assignments-hook-secret")) }
                (copyable(page, "hook-secret", secret.expose()))
            }
            @if let Some(steps) = hook_steps {
                div lang="en" { (prose(steps)) }
            } @else if hook_url.is_some() {
                p.muted { (t!(page, "assignments-hook-how")) }
            }
            @for warning in warnings { (notice(Tone::Warn, html! { div lang="en" { (prose(warning)) } })) }
            .actions { a.button.primary href=(address(id)) { (t!(page, "assignments-go-on")) } }
        }
    }))
}
