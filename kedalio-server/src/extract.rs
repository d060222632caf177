//! Extractors of a request's token, path, query and body, which fail as RFC 9457 problems.

use std::fmt::Display;

use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{self, FromRequest, FromRequestParts, Request};
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use axum::http::{HeaderMap, Method, StatusCode};
use kedalio_service::{Caller, Error, Service};
use secrecy::SecretString;
use serde::de::DeserializeOwned;

use crate::BODY_BYTES_MAX;
use crate::problem::Failure;
use crate::strict_json::StrictJson;

/// The service, and who calls it. No handler gets one without the other.
pub(crate) struct Api(pub(crate) Service, pub(crate) Caller);

impl FromRequestParts<Service> for Api {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, service: &Service) -> Result<Self, Failure> {
        let token = bearer(&parts.headers).ok_or(Error::Unauthenticated)?;
        Ok(Self(service.clone(), service.auth().authenticate(token).await?))
    }
}

pub(crate) fn bearer(headers: &HeaderMap) -> Option<SecretString> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim().into())
}

/// The parameters in the path. A malformed one gets 404, since it names nothing.
pub(crate) struct Path<T>(pub(crate) T);

impl<T: DeserializeOwned + Send, S: Sync + Send> FromRequestParts<S> for Path<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Failure> {
        let path = extract::Path::from_request_parts(parts, state).await;
        path.map(|path| Self(path.0))
            .map_err(|error| Failure::new(StatusCode::NOT_FOUND, "not_found", error.body_text()))
    }
}

pub(crate) struct Query<T>(pub(crate) T);

impl<T: DeserializeOwned, S: Sync + Send> FromRequestParts<S> for Query<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Failure> {
        let query = extract::Query::try_from_uri(&parts.uri);
        query.map(|query| Self(query.0)).map_err(|error| invalid(error.body_text()))
    }
}

/// A JSON body, whatever its content type says. Only a `POST` may leave it out: other
/// methods replace something, and a script's failed export must not wipe that.
pub(crate) struct Body<T>(pub(crate) T);

impl<T: DeserializeOwned, S: Sync + Send> FromRequest<S> for Body<T> {
    type Rejection = Failure;

    async fn from_request(request: Request, state: &S) -> Result<Self, Failure> {
        let is_optional = request.method() == Method::POST;
        let bytes = Bytes::from_request(request, state)
            .await
            .map_err(|error| unreadable_body(&error, BODY_BYTES_MAX))?;
        let json = match bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).trim_ascii() {
            [] if is_optional => b"{}",
            json @ [b'{', ..] => json,
            _ => return Err(malformed("it must start with `{`, and be in UTF-8")),
        };
        let mut reader = serde_json::Deserializer::from_slice(json);
        let body = serde_path_to_error::deserialize(StrictJson(&mut reader)).map_err(|error| {
            if error.inner().is_data() { invalid(error) } else { malformed(error) }
        })?;
        reader.end().map_err(malformed)?;
        Ok(Self(body))
    }
}

/// A body that did not arrive whole, or is past the limit of `bytes_max`.
pub(crate) fn unreadable_body(error: &BytesRejection, bytes_max: usize) -> Failure {
    if error.status() != StatusCode::PAYLOAD_TOO_LARGE {
        return malformed(error.body_text());
    }
    let detail = format!("the body is past the limit of {} MiB", bytes_max >> 20);
    Failure::new(error.status(), "too_large", detail)
}

pub(crate) fn invalid(cause: impl ToString) -> Failure {
    Failure::new(StatusCode::UNPROCESSABLE_ENTITY, "invalid", cause)
}

fn malformed(cause: impl Display) -> Failure {
    let detail = format!("the body is not a JSON object: {cause}");
    Failure::new(StatusCode::BAD_REQUEST, "malformed", detail)
}
