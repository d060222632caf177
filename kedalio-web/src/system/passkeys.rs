//! The Passkeys page: adding and removing the owner's passkeys, and signing out everywhere.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use kedalio_api::PasskeyView;
use kedalio_api::pending_changes::ChangeTarget;
use kedalio_service::Error;
use kedalio_text::t;
use maud::{Markup, html};

use crate::changes;
use crate::passkeys::{self, challenge_response, error_text, signed};
use crate::ui::{self, Form, Page, PageResult, Path, Section, Tone};

pub(super) const PATH: &str = "/system/passkeys";

pub(super) async fn show(page: Page) -> PageResult {
    screen(&page, &Form::default(), None).await
}

pub(super) async fn challenge(page: Page, form: Form) -> Response {
    if !form.is_filled("name") {
        let advice = html! { (t!(page, "system-passkey-name-first")) };
        return (StatusCode::CONFLICT, advice).into_response();
    }
    let challenge = page.service.auth().begin_adding_passkey(&page.caller, form.text("name")).await;
    challenge_response(&page, challenge)
}

pub(super) async fn add(page: Page, form: Form) -> PageResult {
    match page.service.auth().add_passkey(&page.caller, form.text("name"), &signed(&form)).await {
        Ok(_) => Ok(ui::redirect_saved(PATH)),
        Err(error) => screen(&page, &form, Some(error)).await,
    }
}

pub(super) async fn remove(page: Page, Path(id): Path<String>) -> PageResult {
    page.service.auth().remove_passkey(&page.caller, &id).await?;
    Ok(ui::redirect(PATH))
}

async fn screen(page: &Page, form: &Form, error: Option<Error>) -> PageResult {
    let passkeys = page.service.auth().passkeys(&page.caller).await?;
    let url = page.service.settings().public_url().await?;
    let rows = passkeys.iter().map(|passkey| passkey_row(page, passkey, url.host()));
    let mut pending = page.service.pending_changes().list(&page.caller).await?;
    pending.retain(|change| matches!(change.preview.target, ChangeTarget::Passkey { .. }));
    let name = form.field("name", t!(page, "system-name"));
    let name = name.hint(t!(page, "system-device-hint")).required().input();
    let everywhere = t!(page, "system-sign-out-everywhere");
    let screen = page.subscreen(Section::System, t!(page, "system-passkeys"));
    Ok(screen.error(error.clone()).render(html! {
        @if let Some(error) = &error { (ui::notice(Tone::Bad, error_text(page, error))) }
        (changes::list(page, &pending))
        (ui::list(Some("passkeys"), rows, (t!(page, "passkey-missing"), t!(page, "system-no-passkey-advice"))))
        section {
            h2 { (t!(page, "system-new-passkey")) }
            .card { (passkeys::form(page, PATH, t!(page, "passkey-add"), name)) }
        }
        section {
            h2 { (t!(page, "system-lost-device")) }
            .card.stack {
                p { (t!(page, "system-lost-device-advice")) }
                @let warning = t!(page, "system-sign-out-warning");
                .actions {
                    (ui::confirm_button(page, &everywhere, warning, "/logout/everywhere", &everywhere))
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
            (ui::badge(Tone::Bad, t!(page, "system-passkey-elsewhere", site = site.as_str())))
        }
        (ui::post_button(format!("{PATH}/{id}/remove"), t!(page, "system-remove")))
    };
    ui::list_row(ui::text(name), about, actions)
}
