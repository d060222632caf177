//! Axum extractors for page handlers: the signed-in owner, the locale, the path and the query.

use std::convert::Infallible;
use std::ops::Deref;

use axum::extract::{self, FromRequestParts};
use axum::http::Method;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use kedalio_service::{Caller, Service};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::error::PageError;
use super::locale::Locale;
use super::session;
use super::url::{posting_page, redirect, url_encode};

/// As an [`axum::Extension`] on the router, it marks every page as a demo.
#[derive(Clone, Copy, Debug)]
pub struct Demo;

/// The context of a page that anybody may open.
#[derive(Debug)]
pub(crate) struct PublicPage {
    pub(crate) service: Service,
    pub(crate) is_demo: bool,
    locale: Locale,
}

/// The context of a page for the signed-in owner. Anybody else is redirected to sign in first.
#[derive(Debug)]
pub(crate) struct Page {
    pub(crate) caller: Caller,
    public: PublicPage,
}

impl PublicPage {
    pub(super) async fn of(parts: &Parts, service: &Service) -> Self {
        Self {
            service: service.clone(),
            is_demo: parts.extensions.get::<Demo>().is_some(),
            // The error page for a failed database needs a locale too.
            locale: Locale::new(service.settings().owner_preferences().await.ok(), &parts.headers),
        }
    }
}

impl Deref for PublicPage {
    type Target = Locale;

    fn deref(&self) -> &Locale {
        &self.locale
    }
}

impl Deref for Page {
    type Target = PublicPage;

    fn deref(&self) -> &PublicPage {
        &self.public
    }
}

impl FromRequestParts<Service> for PublicPage {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, service: &Service) -> Result<Self, Infallible> {
        Ok(Self::of(parts, service).await)
    }
}

impl FromRequestParts<Service> for Page {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, service: &Service) -> Result<Self, Response> {
        match session::owner(service, &parts.headers).await {
            Ok(Some(caller)) => Ok(Self { caller, public: PublicPage::of(parts, service).await }),
            Ok(None) => {
                let wanted = parts.uri.path_and_query().filter(|_| parts.method == Method::GET);
                let next = wanted.map_or_else(|| posting_page(&parts.headers), ToString::to_string);
                Err(redirect(format!("/login?next={}", url_encode(&next))))
            }
            Err(error) => Err(PageError::from(error).into_response()),
        }
    }
}

/// Like axum's `Path`, but a malformed path gives the "Not found" page.
pub(crate) struct Path<T>(pub(crate) T);

impl<T: DeserializeOwned + Send, S: Sync + Send> FromRequestParts<S> for Path<T> {
    type Rejection = PageError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, PageError> {
        let path = extract::Path::from_request_parts(parts, state).await;
        path.map(|path| Self(path.0)).map_err(|_| PageError::NotFound)
    }
}

/// Like axum's `Query`, but a malformed query gives an error page.
pub(crate) struct Query<T>(pub(crate) T);

impl<T: DeserializeOwned, S: Sync + Send> FromRequestParts<S> for Query<T> {
    type Rejection = PageError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, PageError> {
        let query = extract::Query::try_from_uri(&parts.uri).map(|query| Self(query.0));
        query.map_err(|error| PageError::Malformed(error.status(), error.body_text()))
    }
}

/// The query of a paged list. `before` is the last item of the previous page.
#[derive(Deserialize)]
pub(crate) struct Paging<T> {
    pub(crate) before: Option<T>,
}

/// The query of a form whose link selects a project in advance.
#[derive(Deserialize)]
pub(crate) struct ProjectQuery {
    #[serde(default)]
    pub(crate) project: String,
}
