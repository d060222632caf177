//! Passing a request to the provider with the real key, and its response back unbuffered.

use axum::body::{Body, Bytes};
use axum::http::header::CONTENT_TYPE;
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use kedalio_core::Usd;
use reqwest::Url;
use secrecy::{ExposeSecret, SecretString};
use tokio_util::sync::CancellationToken;

use super::ledger::Tab;
use super::prices;
use super::proxy::Refusal;
use super::usage::UsageReader;
use crate::client::{http_client, root_cause};
use crate::error::HostError;

/// Headers that belong to one connection. Without `accept-encoding` the response stays readable.
const NOT_PASSED: [&str; 8] = [
    "accept-encoding",
    "authorization",
    "connection",
    "content-length",
    "host",
    "keep-alive",
    "transfer-encoding",
    "upgrade",
];

/// Anthropic's API, or whatever stands in for it.
#[derive(Debug)]
pub(crate) struct Provider {
    http: reqwest::Client,
    url: Url,
    key: HeaderValue,
}

/// The cost of one request, kept current so that it can be booked whenever the request is cut.
pub(super) struct Bill {
    tab: Tab,
    model: String,
    /// What is booked if the provider may have done the work, but told nothing about it.
    guess: Usd,
    reader: UsageReader,
}

impl Provider {
    pub(crate) fn new(url: Url, key: &SecretString) -> Result<Self, HostError> {
        let mut key = HeaderValue::from_str(key.expose_secret()).map_err(|_| {
            HostError::Run(
                "ANTHROPIC_API_KEY holds more than a key. Set it to the key alone".into(),
            )
        })?;
        key.set_sensitive(true);
        let http = http_client(&url).map_err(|error| HostError::Run(root_cause(&error)))?;
        Ok(Self { http, url, key })
    }

    pub(super) async fn forward(
        &self,
        head: Parts,
        body: Bytes,
        mut bill: Option<Bill>,
        closing: CancellationToken,
    ) -> Result<Response, Refusal> {
        let mut url = self.url.clone();
        url.set_path(&format!("{}{}", self.url.path().trim_end_matches('/'), head.uri.path()));
        url.set_query(head.uri.query());
        let mut headers = passed(head.headers);
        headers.insert("x-api-key", self.key.clone());

        let sent = self.http.post(url).headers(headers).body(body).send().await;
        let is_free =
            sent.as_ref().map_or_else(|it| it.is_connect(), |it| !it.status().is_success());
        if let Some(mut bill) = bill.take_if(|_| is_free) {
            bill.tab.set(Usd::ZERO, false);
        }
        let response = sent.map_err(|error| {
            let message = format!("the provider cannot be reached: {}", root_cause(&error));
            Refusal(StatusCode::BAD_GATEWAY, "api_error", message)
        })?;

        // The engine would try a refused key again for three minutes, and say nothing meanwhile.
        if response.status() == StatusCode::UNAUTHORIZED {
            return Err(Refusal::unpaid(
                "the provider refused the account's key. Save it again with `kedalio account add`, \
                 or mend ANTHROPIC_API_KEY where the host starts",
            ));
        }

        let (status, headers) = (response.status(), passed(response.headers().clone()));
        if let Some(bill) = &mut bill {
            let kind = headers.get(CONTENT_TYPE).map(HeaderValue::as_bytes).unwrap_or_default();
            bill.reader = UsageReader::new(kind.starts_with(b"text/event-stream"));
        }
        let chunks = Box::pin(response.bytes_stream().take_until(closing.cancelled_owned()));
        let chunks = stream::unfold((chunks, bill), async |(mut chunks, mut bill)| {
            let chunk = chunks.next().await?;
            // The cost is recorded before the engine sees the end, and so before it asks again.
            bill.take_if(|bill| chunk.as_ref().is_ok_and(|bytes| bill.read(bytes)));
            Some((chunk, (chunks, bill)))
        });
        Ok((status, headers, Body::from_stream(chunks)).into_response())
    }
}

fn passed(mut headers: HeaderMap) -> HeaderMap {
    for name in NOT_PASSED {
        headers.remove(name);
    }
    headers
}

impl Bill {
    pub(super) fn new(mut tab: Tab, model: String, guess: Usd) -> Self {
        tab.set(guess, true);
        Self { tab, model, guess, reader: UsageReader::default() }
    }

    /// Says whether the response is complete.
    fn read(&mut self, bytes: &[u8]) -> bool {
        let knew_input = self.reader.usage().is_some();
        self.reader.read(bytes);
        if !knew_input && self.reader.usage().is_some() {
            self.update();
        }
        self.reader.has_stopped()
    }

    fn update(&mut self) {
        match self.reader.usage().map(|usage| prices::cost(&self.model, &usage)) {
            Some(Ok(cost)) => self.tab.set(cost, !self.reader.is_exact()),
            Some(Err(error)) => {
                tracing::warn!(%error, "a response is booked as an estimate");
                self.tab.set(self.guess, true);
            }
            None => {}
        }
    }
}

impl Drop for Bill {
    fn drop(&mut self) {
        self.reader.finish();
        self.update();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_refused_key_becomes_the_refusal_that_ends_a_turn() {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap()).parse().unwrap();
        let refuses = axum::Router::new().fallback(async || StatusCode::UNAUTHORIZED);
        tokio::spawn(axum::serve(listener, refuses).into_future());

        let (head, ()) = axum::http::Request::new(()).into_parts();
        let provider = Provider::new(url, &"wrong".into()).unwrap();
        let answer = provider.forward(head, Bytes::new(), None, CancellationToken::new()).await;
        let Err(Refusal(status, _, message)) = answer else { panic!("it was passed on") };
        assert_eq!(status, StatusCode::PAYMENT_REQUIRED);
        assert!(message.contains("refused the account's key"), "{message}");
    }
}
