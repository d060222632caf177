//! A webhook's address, which is shown once.

use kedalio_core::api::AddedAssignment;

use super::address;
use crate::app::shell::*;

/// The address is in this answer alone, so there is no redirect to lose it in.
pub(super) fn show_once(page: &Page, title: String, added: &AddedAssignment) -> Shown {
    let AddedAssignment { id, hook_url, warnings, .. } = added;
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
            @if hook_url.is_some() {
                p.muted { (t!(page, "assignments-hook-how")) }
            }
            @for warning in warnings { (notice(Tone::Warn, html! { div lang="en" { (prose(warning)) } })) }
            .actions { a.button.primary href=(address(id)) { (t!(page, "assignments-go-on")) } }
        }
    }))
}
