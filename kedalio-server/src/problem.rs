//! Error responses, in the form of RFC 9457 problems.

use axum::http::header::{CONTENT_TYPE, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use kedalio_api::Problem;
use kedalio_service::Error;

pub(crate) const MEDIA_TYPE: &str = "application/problem+json";

#[derive(Debug)]
pub(crate) struct Failure {
    status: StatusCode,
    code: &'static str,
    detail: String,
    cause: Option<Box<Error>>,
}

impl Failure {
    pub(crate) fn new(status: StatusCode, code: &'static str, detail: impl ToString) -> Self {
        Self { status, code, detail: detail.to_string(), cause: None }
    }
}

pub(crate) fn status_of(error: &Error) -> StatusCode {
    StatusCode::from_u16(error.http_status()).unwrap_or(StatusCode::SERVICE_UNAVAILABLE)
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let failure = Self::new(status_of(&error), error.code(), &error);
        Self { cause: Some(error.into()), ..failure }
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let Self { status, code, detail, cause } = self;
        let link = cause.as_deref().and_then(Error::link).map(str::to_owned);
        let title = status.canonical_reason().unwrap_or_default().to_owned();
        let problem =
            Problem { title, status: status.as_u16(), code: code.to_owned(), detail, link };
        let cause = cause.map(|error| Extension(*error));
        let mut response =
            (status, [(CONTENT_TYPE, MEDIA_TYPE)], cause, Json(problem)).into_response();
        if status == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_response_carries_its_error_for_the_log() {
        let response = Failure::from(Error::Interrupted).into_response();
        assert_eq!(response.status(), StatusCode::SERVICE_UNAVAILABLE);
        assert_eq!(response.extensions().get(), Some(&Error::Interrupted));
    }
}
