//! The owner's passkeys, and the browsers that are signed in.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use kedalio_api::PasskeyView;
use kedalio_api::pending_changes::Subject;
use kedalio_service::Error;

use super::part;
use crate::changes;
use crate::passkeys::{Ceremony, offer, signed, trouble};
use crate::ui::status_of;
use crate::ui::*;

pub(super) const PATH: &str = "/system/passkeys";

pub(super) fn routes() -> Routes {
    Routes::new()
        .route(PATH, get(show).post(add))
        .route("/system/passkeys/challenge", post(challenge))
        .route("/system/passkeys/{id}/remove", post(remove))
}

async fn show(page: Page) -> Shown {
    screen(&page, &Form::default(), None).await
}

async fn challenge(page: Page, form: Form) -> Response {
    if !form.is_on("name") {
        let said = html! { (t!(page, "system-passkey-name-first")) };
        return (StatusCode::CONFLICT, said).into_response();
    }
    offer(&page, page.service.begin_adding_passkey(&page.caller, form.text("name")).await)
}

async fn add(page: Page, form: Form) -> Shown {
    match page.service.add_passkey(&page.caller, form.text("name"), &signed(&form)).await {
        Ok(_) => Ok(go_saved(PATH)),
        Err(held @ Error::Held { .. }) => Err(held.into()),
        Err(error) => screen(&page, &form, Some(error)).await,
    }
}

async fn remove(page: Page, Id(id): Id<String>) -> Shown {
    page.service.remove_passkey(&page.caller, &id).await?;
    Ok(go(PATH))
}

async fn screen(page: &Page, form: &Form, error: Option<Error>) -> Shown {
    let passkeys = page.service.passkeys(&page.caller).await?;
    let url = page.service.public_url().await?;
    let mut held = page.service.held_changes(&page.caller).await?;
    held.retain(|change| matches!(change.preview.subject, Subject::Passkey { .. }));
    let name = form.field("name", t!(page, "system-name"));
    let name = name.hint(t!(page, "system-device-hint")).required().input();
    let everywhere = t!(page, "system-sign-out-everywhere");
    let screen = part(page, t!(page, "system-passkeys"));
    Ok(screen.status(error.as_ref().map_or(StatusCode::OK, status_of)).show(html! {
        @if let Some(error) = &error { (notice(Tone::Bad, trouble(page, error))) }
        (changes::list(page, &held))
        @if passkeys.is_empty() {
            (empty(t!(page, "passkey-missing"), t!(page, "system-no-passkey-advice"), None))
        } @else {
            ul.list #passkeys { @for it in &passkeys { (passkey_row(page, it, url.host())) } }
        }
        section {
            h2 { (t!(page, "system-new-passkey")) }
            .card { (Ceremony::at(PATH).with(name).show(page, t!(page, "passkey-add"))) }
        }
        section {
            h2 { (t!(page, "system-lost-device")) }
            .card.stack {
                p { (t!(page, "system-lost-device-advice")) }
                .actions {
                    (confirm(page, &everywhere, t!(page, "system-sign-out-warning"), "/logout/everywhere", &everywhere))
                }
            }
        }
    }))
}

fn passkey_row(page: &Page, passkey: &PasskeyView, host: &str) -> Markup {
    let PasskeyView { id, name, site, created_at, used_at } = passkey;
    let about = html! {
        (t!(page, "system-passkey-made")) " " (page.time(*created_at))
        @if let Some(at) = used_at { " · " (t!(page, "system-passkey-used")) " " (page.ago(*at)) }
    };
    let actions = html! {
        @if site != host {
            (badge(Tone::Bad, t!(page, "system-passkey-elsewhere", site = site.as_str())))
        }
        (post_button(format!("{PATH}/{id}/remove"), t!(page, "system-remove")))
    };
    row(text(name), about, actions)
}
