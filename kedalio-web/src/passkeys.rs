//! Forms that a passkey signs, and the handlers that allow a serious request with one.
//!
//! `passkeys.js` posts such a form to its action's `/challenge`, has the authenticator answer,
//! and then sends the form with that answer in it.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use kedalio_core::{Refusal, RequestId};
use kedalio_service::{Challenge, Error, PasskeyError, SignedChallenge};
use kedalio_text::t;
use maud::{Markup, html};

use crate::ui::{self, Form, Icon, Locale, Page, PageResult, Path, Routes, Section, Tone};

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/assets/passkeys.js", ui::script(include_str!("../assets/passkeys.js")))
        .route("/requests/{id}/allow/challenge", post(challenge))
        .route("/requests/{id}/allow", post(allow))
}

/// A form that a passkey signs.
pub(super) fn form(locale: &Locale, action: &str, label: String, fields: Markup) -> Markup {
    html! {
        form.stack.ceremony method="post" action=(action) data-passkey
            data-cancelled=(t!(locale, "passkey-cancelled"))
            data-duplicate=(t!(locale, "passkey-duplicate"))
            data-failed=(t!(locale, "passkey-failed")) {
            (fields)
            .actions { button.primary { (ui::icon(Icon::Key)) (label) } }
            .notice.bad role="alert" data-keep hidden {}
        }
    }
}

/// The challenge as JSON for the script, or an error for it to show in the form.
pub(super) fn challenge_response(locale: &Locale, challenge: Result<Challenge, Error>) -> Response {
    match challenge {
        Ok(challenge) => Json(challenge).into_response(),
        Err(error) => (StatusCode::CONFLICT, error_text(locale, &error)).into_response(),
    }
}

pub(super) fn signed(form: &Form) -> SignedChallenge {
    let (challenge, credential) = (form.text("challenge").into(), form.text("credential").into());
    SignedChallenge { challenge, credential }
}

pub(super) fn error_text(locale: &Locale, error: &Error) -> Markup {
    let sentence = match error {
        Error::Passkey(PasskeyError::Missing) => {
            return html! {
                (t!(locale, "passkey-missing")) " "
                a href="/system/passkeys" { (t!(locale, "passkey-add")) }
            };
        }
        Error::Passkey(PasskeyError::Needed) => t!(locale, "passkey-needed"),
        Error::Passkey(PasskeyError::OtherSite(site)) => {
            t!(locale, "passkey-other-site", site = site.as_str())
        }
        Error::Passkey(PasskeyError::Address(url)) => {
            t!(locale, "passkey-address", url = url.to_string())
        }
        Error::Passkey(PasskeyError::Stale) => t!(locale, "passkey-stale"),
        Error::Passkey(PasskeyError::Rejected) => t!(locale, "passkey-rejected"),
        Error::Passkey(PasskeyError::Taken(name)) => t!(locale, "passkey-taken", name = name),
        Error::Refused(Refusal::RequestClosed { .. }) | Error::ChangeClosed { .. } => {
            t!(locale, "passkey-too-late")
        }
        other => return locale.paragraph(other),
    };
    html! { (sentence) }
}

async fn challenge(page: Page, Path(id): Path<RequestId>) -> Response {
    challenge_response(&page, page.service.requests().begin_allowing(&page.caller, &id).await)
}

async fn allow(page: Page, Path(id): Path<RequestId>, form: Form) -> PageResult {
    let request = format!("/requests/{id}");
    let error =
        match page.service.requests().allow_with_passkey(&page.caller, &id, &signed(&form)).await {
            Ok(_) => return Ok(ui::redirect(request)),
            Err(error) => error,
        };
    let screen = page.screen(Section::Today, t!(page, "passkey-not-allowed"));
    let explanation = error_text(&page, &error);
    Ok(screen.error(Some(error)).render(html! {
        (ui::notice(Tone::Bad, explanation))
        .actions { a.button.primary href=(request) { (t!(page, "passkey-to-request")) } }
    }))
}
