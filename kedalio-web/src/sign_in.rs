//! The sign-in and sign-out pages. The owner signs in with a one-time link or a passkey.

use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use kedalio_service::Error;
use kedalio_text::t;
use maud::{Markup, html};
use secrecy::SecretString;
use serde::Deserialize;

use crate::passkeys;
use crate::ui::{
    self, Form, Page, PageResult, PublicPage, Query, Routes, Tone, local_path, session,
};

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/login", get(show).post(with_link))
        .route("/login/passkey/challenge", post(challenge))
        .route("/login/passkey", post(with_passkey))
        .route("/logout", post(sign_out))
        .route("/logout/everywhere", post(sign_out_everywhere))
}

#[derive(Deserialize)]
struct SignInQuery {
    code: Option<String>,
    #[serde(default)]
    next: String,
}

/// A GET does not use up the code, since chat apps fetch the links that pass through them. The
/// page's script posts it.
async fn show(
    page: PublicPage,
    headers: HeaderMap,
    Query(query): Query<SignInQuery>,
) -> PageResult {
    if let Some(code) = query.code {
        return Ok(page.screen(t!(page, "sign-in")).render(html! {
            form.card.stack method="post" action="/login" data-send-at-once {
                input type="hidden" name="code" value=(code);
                // The script knows where this browser was going when it had to sign in.
                input type="hidden" name="next" data-resumes;
                p { (t!(page, "sign-in-link-once")) }
                .actions { button.primary { (t!(page, "sign-in")) } }
            }
        }));
    }
    match session::owner(&page.service, &headers).await? {
        Some(_) => Ok(ui::redirect(local_path(&query.next))),
        None => screen(&page, &query.next, None).await,
    }
}

async fn with_link(page: PublicPage, headers: HeaderMap, form: Form) -> PageResult {
    // A link cannot open in an app on an iPhone's home screen, so it can be pasted whole.
    let code = form.text("code").rsplit('=').next().unwrap_or_default();
    let next = form.text("next");
    match page.service.auth().sign_in_with_code(&code.into()).await {
        Ok(session) => start_session(&page, &session, next).await,
        Err(Error::Unauthenticated) => match session::owner(&page.service, &headers).await? {
            Some(_) => Ok(ui::redirect(local_path(next))),
            None => screen(&page, next, Some(html! { (t!(page, "sign-in-link-expired")) })).await,
        },
        Err(error) => Err(error.into()),
    }
}

async fn challenge(page: PublicPage) -> Response {
    passkeys::challenge_response(&page, page.service.auth().begin_sign_in().await)
}

async fn with_passkey(page: PublicPage, form: Form) -> PageResult {
    let next = form.text("next");
    match page.service.auth().sign_in_with_passkey(&passkeys::signed(&form)).await {
        Ok(session) => start_session(&page, &session, next).await,
        // A failure of the server is no refusal: it gets the error page, and is logged.
        Err(error) if error.kind().is_none() => Err(error.into()),
        Err(error) => screen(&page, next, Some(passkeys::error_text(&page, &error))).await,
    }
}

async fn sign_out(page: Page) -> PageResult {
    page.service.auth().sign_out(&page.caller).await?;
    end_session(&page).await
}

async fn sign_out_everywhere(page: Page) -> PageResult {
    page.service.auth().sign_out_everywhere(&page.caller).await?;
    end_session(&page).await
}

async fn start_session(page: &PublicPage, session: &SecretString, next: &str) -> PageResult {
    let cookie = session::set(&page.service.settings().public_url().await?, session);
    Ok((cookie, ui::redirect(local_path(next))).into_response())
}

async fn end_session(page: &Page) -> PageResult {
    let cookie = session::clear(&page.service.settings().public_url().await?);
    Ok((cookie, ui::redirect("/login")).into_response())
}

async fn screen(page: &PublicPage, next: &str, error: Option<Markup>) -> PageResult {
    let status = if error.is_some() { StatusCode::FORBIDDEN } else { StatusCode::OK };
    let has_passkey = page.service.auth().has_passkey().await?;
    let next = html! { input type="hidden" name="next" value=(local_path(next)) data-interrupted; };
    let by_link = html! {
        form.stack method="post" action="/login" {
            p { (t!(page, "sign-in-link-how")) }
            (ui::copyable(page, "login-command", "kedalio login"))
            (next)
            (Form::default().field("code", t!(page, "sign-in-link-paste")).mono().input())
            .actions { button.primary[!has_passkey] { (t!(page, "sign-in")) } }
        }
    };
    Ok(page.screen(t!(page, "sign-in")).status(status).render(html! {
        @if let Some(error) = error { (ui::notice(Tone::Bad, error)) }
        @if has_passkey {
            .card { (passkeys::form(page, "/login/passkey", t!(page, "sign-in-passkey"), next)) }
            details.card { summary { (t!(page, "sign-in-no-passkey")) } (by_link) }
        } @else {
            .card { (by_link) }
        }
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signing_in_never_leads_to_another_site() {
        assert_eq!(local_path("/requests/a1-q1?from=/"), "/requests/a1-q1?from=/");
        for next in ["", "//a.example", "/\\a.example", "/\t/a.example", "https://a.example"] {
            assert_eq!(local_path(next), "/", "{next}");
        }
    }
}
