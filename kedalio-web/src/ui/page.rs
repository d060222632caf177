//! What a handler starts from: who looks, and what the address says.

use std::convert::Infallible;
use std::ops::Deref;

use axum::extract::{self, FromRequestParts};
use axum::http::request::Parts;
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use kedalio_service::{Caller, Service};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::de::DeserializeOwned;

use super::{Fault, Words, session};

/// As an [`axum::Extension`] on the router, it marks every page as a demo.
#[derive(Clone, Copy, Debug)]
pub struct Demo;

/// Anybody who opens a page.
#[derive(Debug)]
pub(crate) struct Visitor {
    pub(crate) service: Service,
    pub(crate) is_demo: bool,
    words: Words,
}

/// The signed-in owner. Anybody else is sent to sign in, and then comes back.
#[derive(Debug)]
pub(crate) struct Page {
    pub(crate) caller: Caller,
    visitor: Visitor,
}

impl Visitor {
    pub(super) async fn of(parts: &Parts, service: &Service) -> Self {
        Self {
            service: service.clone(),
            is_demo: parts.extensions.get::<Demo>().is_some(),
            // The page that says that the database has failed needs words too.
            words: Words::new(service.owner_preferences().await.ok(), &parts.headers),
        }
    }
}

impl Deref for Visitor {
    type Target = Words;

    fn deref(&self) -> &Words {
        &self.words
    }
}

impl Deref for Page {
    type Target = Visitor;

    fn deref(&self) -> &Visitor {
        &self.visitor
    }
}

impl FromRequestParts<Service> for Visitor {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, service: &Service) -> Result<Self, Infallible> {
        Ok(Self::of(parts, service).await)
    }
}

impl FromRequestParts<Service> for Page {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, service: &Service) -> Result<Self, Response> {
        match session::owner(service, &parts.headers).await {
            Ok(Some(caller)) => Ok(Self { caller, visitor: Visitor::of(parts, service).await }),
            Ok(None) => {
                let wanted = parts.uri.path_and_query().filter(|_| parts.method == Method::GET);
                Err(go(format!("/login?next={}", segment(wanted.map_or("/", |it| it.as_str())))))
            }
            Err(error) => Err(Fault::from(error).into_response()),
        }
    }
}

/// What the path names. One that is malformed names nothing.
pub(crate) struct Id<T>(pub(crate) T);

impl<T: DeserializeOwned + Send, S: Sync + Send> FromRequestParts<S> for Id<T> {
    type Rejection = Fault;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Fault> {
        let path = extract::Path::from_request_parts(parts, state).await;
        path.map(|it| Self(it.0)).map_err(|_| Fault::not_found())
    }
}

pub(crate) struct Query<T>(pub(crate) T);

impl<T: DeserializeOwned, S: Sync + Send> FromRequestParts<S> for Query<T> {
    type Rejection = Fault;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Fault> {
        let query = extract::Query::try_from_uri(&parts.uri).map(|it| Self(it.0));
        query.map_err(|error| Fault::new(StatusCode::BAD_REQUEST, error.body_text()))
    }
}

/// Sends the browser on, so that a reload does not post again.
pub(crate) fn go(address: impl AsRef<str>) -> Response {
    Redirect::to(address.as_ref()).into_response()
}

/// Like [`go`], and the next page says that the change is saved.
pub(crate) fn go_saved(address: impl AsRef<str>) -> Response {
    go(format!("{}#saved", address.as_ref()))
}

/// Any text as one segment of a path, or one value of a query.
pub(crate) fn segment(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    utf8_percent_encode(text, RESERVED).to_string()
}
