//! Errors as pages.

use axum::Extension;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use kedalio_core::Refusal;
use kedalio_service::{Error, Service};
use maud::{Markup, html};

use super::text::sentence;
use super::{Visitor, go, prose, t};

/// A handler's answer.
pub(crate) type Shown = Result<Response, Fault>;

/// Why a page cannot be shown. [`explain_faults`] puts it in the reader's language.
#[derive(Clone, Debug)]
pub(crate) struct Fault {
    status: StatusCode,
    detail: Option<String>,
    /// The held change that the owner is sent to, in place of an error.
    pub(super) held: Option<String>,
}

impl Fault {
    pub(crate) fn new(status: StatusCode, detail: impl ToString) -> Self {
        Self { status, detail: Some(detail.to_string()), held: None }
    }

    pub(crate) fn not_found() -> Self {
        Self { status: StatusCode::NOT_FOUND, detail: None, held: None }
    }

    pub(super) fn detail(&self) -> Markup {
        html! { @if let Some(detail) = &self.detail { (prose(&sentence(detail))) } }
    }

    fn page(self, visitor: &Visitor) -> Response {
        let (title, advice) = match self.status {
            StatusCode::NOT_FOUND => (t!(visitor, "fault-missing"), t!(visitor, "fault-address")),
            status if status.is_server_error() => {
                (t!(visitor, "fault-server"), t!(visitor, "fault-try-again"))
            }
            _ => (t!(visitor, "fault-refused"), t!(visitor, "fault-go-back")),
        };
        visitor.screen(title).status(self.status).show(html! {
            .card.stack {
                (self.detail())
                p.muted { (advice) }
                .actions { a.button.primary href="/" { (t!(visitor, "fault-home")) } }
            }
        })
    }
}

pub(crate) fn status_of(error: &Error) -> StatusCode {
    if error.kind().is_none() {
        tracing::error!(%error, "a call failed");
    }
    StatusCode::from_u16(error.http_status()).unwrap_or(StatusCode::SERVICE_UNAVAILABLE)
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        let held = if let Error::Held { id, .. } = &error { Some(id.clone()) } else { None };
        Self { held, ..Self::new(status_of(&error), error) }
    }
}

impl From<Refusal> for Fault {
    fn from(refusal: Refusal) -> Self {
        Error::from(refusal).into()
    }
}

impl From<String> for Fault {
    fn from(message: String) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, message)
    }
}

impl IntoResponse for Fault {
    fn into_response(self) -> Response {
        match &self.held {
            Some(id) => go(format!("/changes/{id}")),
            None => (self.status, Extension(self)).into_response(),
        }
    }
}

pub(crate) async fn explain_faults(
    State(service): State<Service>,
    request: Request,
    next: Next,
) -> Response {
    let (parts, body) = request.into_parts();
    let mut response = next.run(Request::from_parts(parts.clone(), body)).await;
    match response.extensions_mut().remove::<Fault>() {
        Some(fault) => fault.page(&Visitor::of(&parts, &service).await),
        None => response,
    }
}
