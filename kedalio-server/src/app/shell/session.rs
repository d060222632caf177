//! Who is signed in.

use axum::http::HeaderMap;
use axum_extra::extract::CookieJar;
use kedalio_service::{Caller, Error, Service};

const COOKIE: &str = "kedalio_session";

/// The owner, if the request comes from a browser where they are signed in.
pub(crate) async fn owner(service: &Service, headers: &HeaderMap) -> Result<Option<Caller>, Error> {
    let cookies = CookieJar::from_headers(headers);
    let Some(cookie) = cookies.get(COOKIE) else { return Ok(None) };
    match service.authenticate(cookie.value().into()).await {
        Err(Error::Unauthenticated) => Ok(None),
        caller => caller.map(Some),
    }
}
