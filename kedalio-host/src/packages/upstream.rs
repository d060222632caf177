//! Sends a permitted download to its registry as a new request, and learns from the answer.

use axum::body::{Body, Bytes};
use axum::http::header::{self, HeaderMap, HeaderValue};
use axum::http::request::Parts;
use axum::http::{self, Method, StatusCode};
use axum::response::Response;
use futures_util::{StreamExt, future, stream};
use hyper::body::Incoming;
use kedalio_api::RegistryAccess;
use kedalio_api::http::root_cause;
use kedalio_api::packages::{Download, IndexKind};
use serde_json::Value;
use url::Url;

use super::Inner;
use super::discovery::{PAGE_BYTES_MAX, Page};

const SENT: [&str; 5] = ["accept", "cache-control", "if-range", "range", "user-agent"];
const CONDITIONS: [&str; 2] = ["if-modified-since", "if-none-match"];
/// These describe one connection.
const HOP_BY_HOP: [&str; 5] =
    ["alt-svc", "connection", "keep-alive", "transfer-encoding", "upgrade"];
const REDIRECTS_MAX: usize = 5;

impl Inner {
    /// What to send when the run asks for `url`, if anything.
    pub(super) async fn permit(&self, url: &Url) -> Option<Download> {
        let search = || self.discovery.search(|downloads| downloads.permit(url));
        if let Some(download) = search().await {
            return Some(download);
        }
        let pages = self.discovery.pages_for(url);
        future::join_all(pages.into_iter().map(|page| self.look_up(page))).await;
        search().await
    }

    async fn look_up(&self, mut page: Download) -> Option<()> {
        let gzip = (header::ACCEPT_ENCODING, HeaderValue::from_static("gzip"));
        let headers = HeaderMap::from_iter([gzip]);
        for _ in 0..REDIRECTS_MAX {
            let answer = self.forward(Method::GET, &page, &headers).await.ok()?;
            page = self.discovery.redirect(&page, location(answer.status(), answer.headers())?)?;
        }
        None
    }

    /// An error says why the registry gave no answer.
    pub(super) async fn forward(
        &self,
        method: Method,
        download: &Download,
        asked: &HeaderMap,
    ) -> Result<Response, String> {
        let Download { url, page_of, is_below_index } = download;
        let page_of = page_of.as_ref().filter(|_| method == Method::GET);
        let client = self.machine.client(url).map_err(|error| root_cause(error))?;
        let mut request =
            client.request(method, url.clone()).headers(self.headers(download, asked));
        let access = self.access_to(url);
        if let Some(access) = access {
            request = match &access.user {
                Some(user) => request.basic_auth(user, Some(access.token.expose())),
                None => request.bearer_auth(access.token.expose()),
            };
        }
        let mut answer = request.send().await.map_err(|error| root_cause(&error))?;

        let (status, mut headers) = (answer.status(), std::mem::take(answer.headers_mut()));
        // A session that a token has opened is as secret as the token.
        HOP_BY_HOP.iter().chain(&["set-cookie"]).for_each(|name| _ = headers.remove(*name));
        if !is_below_index {
            headers.remove(header::ACCEPT_RANGES);
        }
        if let Some(location) = location(status, &headers) {
            self.discovery.redirect(download, location);
        }
        let body = match page_of.filter(|_| status == StatusCode::OK) {
            None => Body::new(http::Response::from(answer).into_body()),
            Some(index) => match read_page(answer).await.map_err(|error| root_cause(&error))? {
                Err(too_long) => too_long,
                Ok(body) => {
                    let page = Page { index: index.clone(), url: url.clone(), body };
                    let is_private_cargo = index.kind() == IndexKind::Cargo && access.is_some();
                    let edited = is_private_cargo.then(|| without_login(&page, &mut headers));
                    let body = edited.flatten().unwrap_or_else(|| page.body.clone());
                    self.discovery.keep(page);
                    body.into()
                }
            },
        };
        let mut response = Response::new(body);
        (*response.status_mut(), *response.headers_mut()) = (status, headers);
        Ok(response)
    }

    /// The private registry that `url` is below, or the innermost of several.
    pub(super) fn access_to(&self, url: &Url) -> Option<&RegistryAccess> {
        let registries = self.registries.iter().filter(|(registry, _)| registry.contains(url));
        Some(&registries.max_by_key(|(registry, _)| registry.url().path().len())?.1)
    }

    /// Passes a request on as the run wrote it, with no token.
    pub(super) async fn relay(
        &self,
        url: &Url,
        mut head: Parts,
        body: Incoming,
    ) -> Result<Response, String> {
        HOP_BY_HOP.iter().chain(&["host"]).for_each(|name| _ = head.headers.remove(*name));
        let client = self.machine.client(url).map_err(|error| root_cause(error))?;
        let request = client.request(head.method, url.clone()).headers(head.headers);
        let answer = request.body(reqwest::Body::wrap(body)).send().await;
        let mut answer = http::Response::from(answer.map_err(|error| root_cause(&error))?);
        HOP_BY_HOP.iter().for_each(|name| _ = answer.headers_mut().remove(*name));
        Ok(answer.map(Body::new))
    }

    /// The few of the run's headers that a download needs. Its own credentials are never among them.
    fn headers(&self, download: &Download, asked: &HeaderMap) -> HeaderMap {
        let mut headers = HeaderMap::new();
        if !download.is_below_index {
            return headers;
        }
        // "Not modified" would not tell where an index keeps its files.
        let needs_body = download.page_of.as_ref().is_some_and(|it| !self.discovery.has_seen(it));
        for &name in SENT.iter().chain(CONDITIONS.iter().filter(|_| !needs_body)) {
            if let Some(value) = asked.get(name) {
                headers.insert(name, value.clone());
            }
        }
        // Of the encodings, only this one can be read here.
        let encodings = asked.get(header::ACCEPT_ENCODING).and_then(|value| value.to_str().ok());
        if encodings.is_some_and(|encodings| encodings.contains("gzip")) {
            headers.insert(header::ACCEPT_ENCODING, HeaderValue::from_static("gzip"));
        }
        headers
    }
}

fn location(status: StatusCode, headers: &HeaderMap) -> Option<&str> {
    headers.get(header::LOCATION).filter(|_| status.is_redirection())?.to_str().ok()
}

/// The whole page, or else a stream of one that is too long to keep.
async fn read_page(mut answer: reqwest::Response) -> reqwest::Result<Result<Bytes, Body>> {
    let mut page = Vec::new();
    while let Some(chunk) = answer.chunk().await? {
        page.extend_from_slice(&chunk);
        if page.len() > PAGE_BYTES_MAX {
            let whole = stream::iter([Ok(Bytes::from(page))]).chain(answer.bytes_stream());
            return Ok(Err(Body::from_stream(whole)));
        }
    }
    Ok(Ok(page.into()))
}

/// A cargo index's `config.json` without `auth-required`, for which cargo would demand a token.
fn without_login(config: &Page, headers: &mut HeaderMap) -> Option<Bytes> {
    let mut config: Value = serde_json::from_str(&config.text()).ok()?;
    config.as_object_mut()?.remove("auth-required")?;
    headers.remove(header::CONTENT_LENGTH);
    headers.remove(header::CONTENT_ENCODING);
    Some(config.to_string().into())
}
