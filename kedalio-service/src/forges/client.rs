//! The HTTP client for one forge. It sends the forge's token to no other address.

use std::time::Duration;

use kedalio_api::{Forge, ForgeAccess, ForgeFault, ForgeKind, Page, Secret, http};
use reqwest::header::HeaderMap;
use reqwest::{Certificate, Client, Method, Request, RequestBuilder, StatusCode, Url};
use serde::de::DeserializeOwned;

use crate::{Error, ForgeObjection, InvalidInput, Result};

const TIMEOUT: Duration = Duration::from_secs(60);
const REDIRECTS_MAX: usize = 5;
const RESPONSE_BYTES_MAX: usize = 32 * 1024 * 1024;
/// The longest list that is read whole: 10,000 entries or more.
pub(super) const PAGES_MAX: u32 = 200;
/// A rate limit that ends within this many seconds is waited out, a few times.
const RATE_WAIT_MAX: u64 = 10;
const RATE_RETRIES: u32 = 2;

pub(crate) struct ForgeClient {
    pub(super) forge: Forge,
    pub(super) token: Secret,
    http: Client,
}

pub(super) struct ForgeResponse {
    pub(super) status: StatusCode,
    pub(super) headers: HeaderMap,
    pub(super) body: Vec<u8>,
}

impl ForgeClient {
    pub(crate) fn new(ForgeAccess { forge, token }: ForgeAccess) -> Result<Self> {
        let mut http = http::client_builder(forge.is_loopback()).timeout(TIMEOUT);
        if let Some(pem) = &forge.ca {
            let found = Certificate::from_pem_bundle(pem.as_bytes()).ok();
            let found = found
                .filter(|certificates| !certificates.is_empty() && !pem.contains("PRIVATE KEY"));
            http = http.tls_certs_merge(found.ok_or(InvalidInput::BadCertificates)?);
        }
        let http = http.build().map_err(|error| match forge.ca {
            Some(_) => InvalidInput::BadCertificates.into(),
            None => Error::from(forge.explain(&ForgeFault::Down(error.to_string()))),
        })?;
        Ok(Self { forge, token, http })
    }

    /// An address below the API's base. `path` is already escaped.
    pub(super) fn api(&self, path: &str) -> Url {
        format!("{}/{path}", self.forge.api_url()).parse().expect("a forge's address is checked")
    }

    pub(super) fn request(&self, method: Method, url: Url) -> RequestBuilder {
        let request = self.http.request(method, url).bearer_auth(self.token.expose());
        match self.forge.kind {
            ForgeKind::GitHub => request.header("X-GitHub-Api-Version", "2022-11-28"),
            _ => request,
        }
    }

    /// A request as git itself would make it.
    pub(super) fn git_request(&self, url: &str) -> RequestBuilder {
        self.http.get(url).basic_auth(self.forge.git_user(), Some(self.token.expose()))
    }

    /// The forge's answer, whatever its status, after its own redirects and any short rate limit.
    ///
    /// Redirects are followed here because a client would turn a write into a read at a 301, and
    /// the write would seem to have succeeded.
    pub(super) async fn send(&self, request: RequestBuilder) -> Result<ForgeResponse> {
        let mut request = request.build().map_err(|error| self.unreachable(&error))?;
        let (mut redirects, mut retries) = (0, 0);
        loop {
            let response =
                self.send_once(request.try_clone().expect("no body is a stream")).await?;
            let moved = response.header("location").filter(|_| response.status.is_redirection());
            let moved = moved.and_then(|location| request.url().join(location).ok());
            match (moved, response.rate_wait()) {
                (Some(url), _) if self.forge.owns(url.as_str()) && redirects < REDIRECTS_MAX => {
                    redirects += 1;
                    *request.url_mut() = url;
                }
                (_, Some(seconds)) if seconds <= RATE_WAIT_MAX && retries < RATE_RETRIES => {
                    retries += 1;
                    tokio::time::sleep(Duration::from_secs(seconds)).await;
                }
                _ => return Ok(response),
            }
        }
    }

    async fn send_once(&self, request: Request) -> Result<ForgeResponse> {
        let mut response =
            self.http.execute(request).await.map_err(|error| self.unreachable(&error))?;
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| self.unreachable(&error))? {
            body.extend(chunk);
            if body.len() > RESPONSE_BYTES_MAX {
                let mib = RESPONSE_BYTES_MAX >> 20;
                return Err(self.refused(ForgeObjection::ForgeAnswerTooLarge { mib }));
            }
        }
        Ok(ForgeResponse { status: response.status(), headers: response.headers().clone(), body })
    }

    /// Sends a request, and fails unless the forge answers with a success.
    pub(super) async fn fetch(&self, request: RequestBuilder) -> Result<ForgeResponse> {
        self.checked(self.send(request).await?)
    }

    /// A file that the forge may keep elsewhere. The token does not go there.
    pub(super) async fn download(&self, request: RequestBuilder) -> Result<Vec<u8>> {
        let response = self.send(request).await?;
        let moved = response.header("location").filter(|_| response.status.is_redirection());
        match moved.filter(|url| url.starts_with("https://") || self.forge.is_loopback()) {
            Some(url) => Ok(self.fetch(self.http.get(url)).await?.body),
            None => Ok(self.checked(response)?.body),
        }
    }

    pub(super) async fn get<T: DeserializeOwned>(&self, url: Url) -> Result<T> {
        self.read(self.send(self.request(Method::GET, url)).await?)
    }

    pub(super) fn read<T: DeserializeOwned>(&self, response: ForgeResponse) -> Result<T> {
        serde_json::from_slice(&self.checked(response)?.body).map_err(|_| {
            self.refused(ForgeObjection::NotThatForgeKind { expected: self.forge.kind })
        })
    }

    /// Asks for one page of a list. The page's address is ours, and never one that a header names.
    pub(super) async fn get_page(&self, url: &Url, page: u32) -> Result<ForgeResponse> {
        let size = match self.forge.kind {
            ForgeKind::Forgejo | ForgeKind::Gitea => ("limit", 50),
            ForgeKind::GitHub | ForgeKind::GitLab => ("per_page", 100),
        };
        self.send(self.request(Method::GET, url.clone()).query(&[size, ("page", page)])).await
    }

    pub(super) fn read_page<T: DeserializeOwned>(
        &self,
        response: ForgeResponse,
        page: u32,
    ) -> Result<Page<T>> {
        let next = response.has_next_page().then(|| page.saturating_add(1));
        Ok(Page { items: self.read::<super::wire::List<T>>(response)?.into(), next })
    }

    /// A whole list. Some of Gitea's give only a total, and no link to the next page.
    pub(super) async fn all<T: DeserializeOwned>(&self, url: Url) -> Result<Vec<T>> {
        let mut all = Vec::new();
        for page in 1..=PAGES_MAX {
            let response = self.get_page(&url, page).await?;
            let total = response.number("x-total-count").unwrap_or(0);
            let Page { items, next } = self.read_page(response, page)?;
            let is_last = items.is_empty();
            all.extend(items);
            if is_last || (next.is_none() && all.len() as u64 >= total) {
                return Ok(all);
            }
        }
        Err(self.refused(ForgeObjection::ForgeListTooLong { max: PAGES_MAX }))
    }
}

impl ForgeResponse {
    pub(super) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok().map(str::trim).filter(|value| !value.is_empty())
    }

    pub(super) fn has_next_page(&self) -> bool {
        self.header("link").is_some_and(|links| links.contains("rel=\"next\""))
    }

    pub(super) fn number(&self, header: &str) -> Option<u64> {
        self.header(header)?.parse().ok()
    }
}
