//! Forms that a passkey signs, and the handlers that allow a serious request with one.
//!
//! `passkeys.js` posts such a form to its action's `/challenge`, has the authenticator answer,
//! and then sends the form with that answer in it.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Extension, Json};
use kedalio_core::RequestId;
use kedalio_service::{Challenge, Error, PasskeyError, SignedChallenge};
use kedalio_text::t;
use maud::{Markup, html};

use crate::ui::{self, Form, Icon, Locale, Page, PageResult, Path, Routes, Section, Tone};

pub(super) fn routes() -> Routes {
    Routes::new()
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
        Err(error) => {
            let text = error_text(locale, &error);
            (StatusCode::CONFLICT, Extension(error), text).into_response()
        }
    }
}

pub(super) fn signed(form: &Form) -> SignedChallenge {
    let (challenge, credential) = (form.text("challenge").into(), form.text("credential").into());
    SignedChallenge { challenge, credential }
}

/// A passkey's own errors get the app's wording, which says what to do next in the app.
pub(super) fn error_text(locale: &Locale, error: &Error) -> Markup {
    let error = match error {
        Error::Passkey(error) => error,
        late if late.code() == "closed" => return html! { (t!(locale, "passkey-too-late")) },
        other => return locale.paragraph(other),
    };
    let sentence = match error {
        PasskeyError::NoPasskeyYet => {
            let add = html! { a href="/system/passkeys" { (t!(locale, "passkey-add")) } };
            return html! { (t!(locale, "passkey-missing")) " " (add) };
        }
        PasskeyError::PasskeyNeeded => t!(locale, "passkey-needed"),
        PasskeyError::PasskeyForOtherSite { site } => t!(locale, "passkey-other-site", site = site),
        PasskeyError::PasskeyAddress { url } => {
            t!(locale, "passkey-address", url = url.to_string())
        }
        PasskeyError::PasskeyStale => t!(locale, "passkey-stale"),
        PasskeyError::PasskeyRejected => t!(locale, "passkey-rejected"),
        PasskeyError::PasskeyTaken { name } => t!(locale, "passkey-taken", name = name),
    };
    html! { (sentence) }
}

async fn challenge(page: Page, Path(id): Path<RequestId>) -> Response {
    challenge_response(&page, page.service.requests().begin_allowing(&page.caller, &id).await)
}

async fn allow(page: Page, Path(id): Path<RequestId>, form: Form) -> PageResult {
    let request = format!("/requests/{id}");
    let signed = signed(&form);
    let allowed = page.service.requests().allow_with_passkey(&page.caller, &id, &signed).await;
    let Err(error) = allowed else { return Ok(ui::redirect(request)) };
    let screen = page.screen(Section::Today, t!(page, "passkey-not-allowed"));
    let explanation = error_text(&page, &error);
    Ok(screen.error(Some(error)).render(html! {
        (ui::notice(Tone::Bad, explanation))
        .actions { a.button.primary href=(request) { (t!(page, "passkey-to-request")) } }
    }))
}
