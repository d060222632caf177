//! The page that shows an assignment's webhook address and secret, once.

use kedalio_core::assignment::AssignmentId;
use kedalio_service::AssignmentSetup;
use kedalio_text::t;
use maud::html;

use super::address;
use crate::ui::{self, Form, Page, PageResult, Path, Section, Tone};

pub(super) async fn renew(page: Page, Path(id): Path<AssignmentId>, form: Form) -> PageResult {
    form.use_key(&page).await?;
    let renewed = page.service.triggers().renew_webhook(&page.caller, &id).await?;
    show_once(&page, t!(page, "assignments-renewed"), &renewed)
}

/// Only this response has the address, so it must not redirect.
pub(super) fn show_once(page: &Page, title: String, setup: &AssignmentSetup) -> PageResult {
    let AssignmentSetup { id, webhook_url, webhook_secret, webhook_steps, warnings } = setup;
    if webhook_url.is_none() && warnings.is_empty() {
        return Ok(ui::redirect_saved(address(id)));
    }
    Ok(page.screen(Section::Assignments, title).render(html! {
        .card.stack {
            @if let Some(url) = webhook_url {
                (ui::notice(Tone::Warn, html! { strong { (t!(page, "assignments-webhook-once")) } }))
                h2 { (t!(page, "assignments-webhook-address")) }
                (ui::copyable(page, "hook-address", url))
            }
            @if let Some(secret) = webhook_secret {
                h2 { (t!(page, "assignments-webhook-secret")) }
                (ui::copyable(page, "hook-secret", secret.expose()))
            }
            @if let Some(steps) = webhook_steps {
                (ui::prose(&page.message(steps)))
            } @else if webhook_url.is_some() {
                p.muted { (t!(page, "assignments-webhook-how")) }
            }
            @for warning in warnings {
                (ui::notice(Tone::Warn, page.paragraph(warning)))
            }
            .actions { a.button.primary href=(address(id)) { (t!(page, "assignments-open")) } }
        }
    }))
}
