//! Errors as RFC 9457 problems.

use axum::Json;
use axum::http::header::{CONTENT_TYPE, WWW_AUTHENTICATE};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use kedalio_api::Problem;
use kedalio_service::Error;

use crate::observe::log_failure;

pub(crate) const MEDIA_TYPE: &str = "application/problem+json";

#[derive(Debug)]
pub(crate) struct Failure {
    status: StatusCode,
    code: &'static str,
    detail: String,
    link: Option<String>,
}

impl Failure {
    pub(crate) fn new(status: StatusCode, code: &'static str, detail: impl ToString) -> Self {
        Self { status, code, detail: detail.to_string(), link: None }
    }
}

/// It logs an error that is not the caller's fault.
pub(crate) fn status_of(error: &Error) -> StatusCode {
    if error.kind().is_none() {
        log_failure(error);
    }
    StatusCode::from_u16(error.http_status()).unwrap_or(StatusCode::SERVICE_UNAVAILABLE)
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let link = error.link().map(str::to_owned);
        Self { link, ..Self::new(status_of(&error), error.code(), error) }
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let Self { status, code, detail, link } = self;
        let title = status.canonical_reason().unwrap_or_default().to_owned();
        let problem =
            Problem { title, status: status.as_u16(), code: code.to_owned(), detail, link };
        let mut response = (status, [(CONTENT_TYPE, MEDIA_TYPE)], Json(problem)).into_response();
        if status == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}
