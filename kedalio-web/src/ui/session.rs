//! The cookie that carries a signed-in browser's session.

use axum::http::HeaderMap;
use axum::http::header::SET_COOKIE;
use axum::response::IntoResponseParts;
use axum_extra::extract::CookieJar;
use chrono::TimeDelta;
use kedalio_api::PublicUrl;
use kedalio_service::{Caller, Error, SESSION_LIFETIME, Service};
use secrecy::{ExposeSecret, SecretString};

/// The owner, if the request comes from a browser where they are signed in.
pub(crate) async fn owner(service: &Service, headers: &HeaderMap) -> Result<Option<Caller>, Error> {
    let (cookies, url) = (CookieJar::from_headers(headers), service.settings().public_url().await?);
    let Some(cookie) = cookies.get(name(&url)) else { return Ok(None) };
    match service.auth().resume_session(cookie.value().into()).await {
        Err(Error::Unauthenticated) => Ok(None),
        caller => caller.map(Some),
    }
}

pub(crate) fn set(url: &PublicUrl, session: &SecretString) -> impl IntoResponseParts + use<> {
    [(SET_COOKIE, cookie(url, session.expose_secret(), SESSION_LIFETIME))]
}

pub(crate) fn clear(url: &PublicUrl) -> impl IntoResponseParts + use<> {
    [(SET_COOKIE, cookie(url, "", TimeDelta::zero()))]
}

/// `Lax`, so that a link in a notification opens signed in.
fn cookie(url: &PublicUrl, value: &str, lifetime: TimeDelta) -> String {
    let (name, seconds) = (name(url), lifetime.num_seconds());
    let secure = if url.is_https() { "; Secure" } else { "" };
    format!("{name}={value}; Max-Age={seconds}; Path=/; HttpOnly; SameSite=Lax{secure}")
}

/// The prefix keeps a neighbouring subdomain from setting the cookie.
fn name(url: &PublicUrl) -> &'static str {
    if url.is_https() { "__Host-kedalio_session" } else { "kedalio_session" }
}
