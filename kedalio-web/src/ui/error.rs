//! The error type of page handlers and forms, with its status and its translated text.

use axum::Extension;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use kedalio_service::Error;
use kedalio_text::t;
use maud::{Markup, html};

use super::locale::Locale;
use super::text::prose;

pub(crate) type PageResult<T = Response> = Result<T, PageError>;

/// Why a page cannot be shown, or a form was refused. It stays typed until it is rendered.
#[derive(Clone, Debug)]
pub(crate) enum PageError {
    Service(Error),
    NotFound,
    CrossSite,
    /// A query or form that does not parse, with axum's status and description.
    Malformed(StatusCode, String),
    /// An answer to a request named none of the buttons.
    NoAnswer,
    /// An answer came after its request had ended.
    RequestEnded,
    /// What a form edits was saved elsewhere while the form was open.
    ChangedMeanwhile,
    /// A form that shows a secret once was sent again, as by a reload.
    SentBefore,
}

impl PageError {
    pub(super) fn status(&self) -> StatusCode {
        match self {
            Self::Service(error) => {
                StatusCode::from_u16(error.http_status()).unwrap_or(StatusCode::SERVICE_UNAVAILABLE)
            }
            Self::NotFound => StatusCode::NOT_FOUND,
            Self::CrossSite => StatusCode::FORBIDDEN,
            Self::Malformed(status, _) => *status,
            Self::NoAnswer => StatusCode::UNPROCESSABLE_ENTITY,
            Self::RequestEnded | Self::ChangedMeanwhile | Self::SentBefore => StatusCode::CONFLICT,
        }
    }

    pub(super) fn render(&self, locale: &Locale) -> Markup {
        prose(&match self {
            Self::Service(error) => return locale.paragraph(error),
            Self::NotFound => return html! {},
            Self::CrossSite => t!(locale, "error-cross-site"),
            Self::Malformed(_, detail) => t!(locale, "error-malformed", detail = detail),
            Self::NoAnswer => t!(locale, "requests-choose"),
            Self::RequestEnded => t!(locale, "requests-already-ended"),
            Self::ChangedMeanwhile => t!(locale, "projects-changed-meanwhile"),
            Self::SentBefore => t!(locale, "error-sent-before"),
        })
    }
}

impl<E: Into<Error>> From<E> for PageError {
    fn from(error: E) -> Self {
        Self::Service(error.into())
    }
}

impl IntoResponse for PageError {
    /// The response has no body yet: `render_errors` writes one in the reader's language.
    fn into_response(self) -> Response {
        (self.status(), Extension(self)).into_response()
    }
}
