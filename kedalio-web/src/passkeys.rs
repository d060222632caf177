//! Forms that a passkey signs, and allowing a serious request with one.
//!
//! `passkeys.js` posts such a form to its action's `/challenge`, has the authenticator answer,
//! and then sends the form with that answer in it.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use kedalio_core::{Refusal, Request, RequestId};
use kedalio_service::{Challenge, Error, PasskeyTrouble, Signed};

use super::ui::*;
use crate::ui::status_of;

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/assets/passkeys.js", asset(JAVASCRIPT, include_str!("../assets/passkeys.js")))
        .route("/requests/{id}/allow/challenge", post(challenge))
        .route("/requests/{id}/allow", post(allow))
}

/// A form that a passkey signs.
pub(super) struct Ceremony {
    action: String,
    fields: Markup,
}

impl Ceremony {
    pub(super) fn at(action: impl Into<String>) -> Self {
        Self { action: action.into(), fields: html! {} }
    }

    pub(super) fn with(self, fields: Markup) -> Self {
        Self { fields, ..self }
    }

    pub(super) fn show(self, words: &Words, label: String) -> Markup {
        html! {
            form.stack.ceremony method="post" action=(self.action) data-passkey
                data-cancelled=(t!(words, "passkey-cancelled"))
                data-duplicate=(t!(words, "passkey-duplicate"))
                data-failed=(t!(words, "passkey-failed")) {
                (self.fields)
                .actions { button.primary { (icon(Icon::Key)) (label) } }
                .notice.bad role="alert" data-keep hidden {}
            }
        }
    }
}

pub(super) fn allow_button(page: &Page, request: &Request) -> Markup {
    Ceremony::at(format!("/requests/{}/allow", request.id)).show(page, t!(page, "passkey-allow"))
}

/// A challenge for the script, or words for it to show in the form.
pub(super) fn offer(words: &Words, challenge: Result<Challenge, Error>) -> Response {
    match challenge {
        Ok(challenge) => Json(challenge).into_response(),
        Err(error) => (StatusCode::CONFLICT, trouble(words, &error)).into_response(),
    }
}

pub(super) fn signed(form: &Form) -> Signed {
    let (challenge, credential) = (form.text("challenge").into(), form.text("credential").into());
    Signed { challenge, credential }
}

pub(super) fn trouble(words: &Words, error: &Error) -> Markup {
    let said = match error {
        Error::Passkey(PasskeyTrouble::Missing) => {
            return html! {
                (t!(words, "passkey-missing")) " "
                a href="/system/passkeys" { (t!(words, "passkey-add")) }
            };
        }
        Error::Passkey(PasskeyTrouble::Needed) => t!(words, "passkey-needed"),
        Error::Passkey(PasskeyTrouble::OtherSite(site)) => {
            t!(words, "passkey-other-site", site = site.as_str())
        }
        Error::Passkey(PasskeyTrouble::Address(url)) => {
            t!(words, "passkey-address", url = url.to_string())
        }
        Error::Passkey(PasskeyTrouble::Stale) => t!(words, "passkey-stale"),
        Error::Passkey(PasskeyTrouble::Rejected) => t!(words, "passkey-rejected"),
        Error::Passkey(PasskeyTrouble::Taken(name)) => {
            t!(words, "passkey-taken", name = name)
        }
        Error::Refused(Refusal::Closed { .. }) | Error::Settled { .. } => {
            t!(words, "passkey-too-late")
        }
        other => return prose(&sentence(&other.to_string())),
    };
    html! { (said) }
}

async fn challenge(page: Page, Id(id): Id<RequestId>) -> Response {
    offer(&page, page.service.begin_allowing(&page.caller, &id).await)
}

async fn allow(page: Page, Id(id): Id<RequestId>, form: Form) -> Shown {
    let request = format!("/requests/{id}");
    let error = match page.service.allow_with_passkey(&page.caller, &id, &signed(&form)).await {
        Ok(_) => return Ok(go(request)),
        Err(error) => error,
    };
    let screen = page.screen(Section::Today, t!(page, "passkey-not-allowed"));
    Ok(screen.status(status_of(&error)).show(html! {
        (notice(Tone::Bad, trouble(&page, &error)))
        .actions { a.button.primary href=(request) { (t!(page, "passkey-to-request")) } }
    }))
}
