//! Signing in, with a one-time link or a passkey, and out.

use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use kedalio_service::Error;
use secrecy::SecretString;
use serde::Deserialize;

use super::passkeys::{self, Ceremony};
use super::ui::{session, *};

pub(super) fn routes() -> Routes {
    Routes::new()
        .route("/login", get(show).post(with_link))
        .route("/login/passkey/challenge", post(challenge))
        .route("/login/passkey", post(with_passkey))
        .route("/logout", post(sign_out))
        .route("/logout/everywhere", post(sign_out_everywhere))
}

#[derive(Deserialize)]
struct Arrival {
    code: Option<String>,
    #[serde(default)]
    next: String,
}

/// Reading the page uses up nothing, since chat apps fetch the links that pass through them.
/// Its script posts the code.
async fn show(visitor: Visitor, headers: HeaderMap, Query(arrival): Query<Arrival>) -> Shown {
    if let Some(code) = arrival.code {
        return Ok(visitor.screen(t!(visitor, "sign-in")).show(html! {
            form.card.stack method="post" action="/login" data-send-at-once {
                input type="hidden" name="code" value=(code);
                p { (t!(visitor, "sign-in-link-once")) }
                .actions { button.primary { (t!(visitor, "sign-in")) } }
            }
        }));
    }
    match session::owner(&visitor.service, &headers).await? {
        Some(_) => Ok(go(within_the_app(&arrival.next))),
        None => ways_in(&visitor, &arrival.next, None).await,
    }
}

async fn with_link(visitor: Visitor, headers: HeaderMap, form: Form) -> Shown {
    // A link cannot open in an app on an iPhone's home screen, so it can be pasted whole.
    let code = form.text("code").rsplit('=').next().unwrap_or_default();
    let next = form.text("next");
    match visitor.service.sign_in_with_code(&code.into()).await {
        Ok(session) => welcome(&visitor, &session, next).await,
        Err(Error::Unauthenticated) => match session::owner(&visitor.service, &headers).await? {
            Some(_) => Ok(go(within_the_app(next))),
            None => {
                ways_in(&visitor, next, Some(html! { (t!(visitor, "sign-in-link-dead")) })).await
            }
        },
        Err(error) => Err(error.into()),
    }
}

async fn challenge(visitor: Visitor) -> Response {
    passkeys::offer(&visitor, visitor.service.begin_sign_in().await)
}

async fn with_passkey(visitor: Visitor, form: Form) -> Shown {
    let next = form.text("next");
    match visitor.service.sign_in_with_passkey(&passkeys::signed(&form)).await {
        Ok(session) => welcome(&visitor, &session, next).await,
        Err(error) => ways_in(&visitor, next, Some(passkeys::trouble(&visitor, &error))).await,
    }
}

async fn sign_out(page: Page) -> Shown {
    page.service.sign_out(&page.caller).await?;
    farewell(&page).await
}

async fn sign_out_everywhere(page: Page) -> Shown {
    page.service.sign_out_everywhere(&page.caller).await?;
    farewell(&page).await
}

async fn welcome(visitor: &Visitor, session: &SecretString, next: &str) -> Shown {
    let cookie = session::keep(&visitor.service.public_url().await?, session);
    Ok((cookie, go(within_the_app(next))).into_response())
}

async fn farewell(page: &Page) -> Shown {
    Ok((session::forget(&page.service.public_url().await?), go("/login")).into_response())
}

async fn ways_in(visitor: &Visitor, next: &str, problem: Option<Markup>) -> Shown {
    let status = if problem.is_some() { StatusCode::FORBIDDEN } else { StatusCode::OK };
    let has_passkey = visitor.service.has_passkey().await?;
    let next = html! { input type="hidden" name="next" value=(within_the_app(next)); };
    let by_link = html! {
        form.stack method="post" action="/login" {
            p { (t!(visitor, "sign-in-link-how")) }
            (copyable(visitor, "login-command", "kedalio login"))
            (next)
            (Form::default().field("code", t!(visitor, "sign-in-link-paste")).mono().input())
            .actions { button.primary[!has_passkey] { (t!(visitor, "sign-in")) } }
        }
    };
    Ok(visitor.screen(t!(visitor, "sign-in")).status(status).show(html! {
        @if let Some(problem) = problem { (notice(Tone::Bad, problem)) }
        @if has_passkey {
            .card {
                (Ceremony::at("/login/passkey").with(next).show(visitor, t!(visitor, "sign-in-passkey")))
            }
            details.card { summary { (t!(visitor, "sign-in-no-passkey")) } (by_link) }
        } @else {
            .card { (by_link) }
        }
    }))
}

/// Anybody can write `next` into a link, so it never leads to another site.
fn within_the_app(next: &str) -> &str {
    let is_plain = next.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
    if is_plain && next.starts_with('/') && !next.starts_with("//") { next } else { "/" }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signing_in_never_leads_to_another_site() {
        assert_eq!(within_the_app("/requests/a1-q1?from=/"), "/requests/a1-q1?from=/");
        for next in ["", "//a.example", "/\\a.example", "/\t/a.example", "https://a.example"] {
            assert_eq!(within_the_app(next), "/", "{next}");
        }
    }
}
