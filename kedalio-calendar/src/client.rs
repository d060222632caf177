//! Fetches a calendar over HTTP.

use std::error::Error;

use kedalio_core::Timestamp;
use kedalio_core::assignment::CalendarFilter;
use reqwest::header::{CACHE_CONTROL, CONTENT_TYPE, LOCATION};
use reqwest::{Client, Method, Response};
use url::Url;

use crate::feed::check_size;
use crate::limits::{FETCH_TIME_MAX, REDIRECTS_MAX};
use crate::reading::starts_within;
use crate::settings::{check_url, host_of, is_loopback};
use crate::{Access, Calendar, CalendarError, Feed, caldav, check_access};

/// Reads a whole feed, or the part of a [CalDAV](Access::is_caldav) calendar that can fire after
/// `from` and no later than `to`.
///
/// The `client` must follow no redirect by itself: this function does, and checks each one.
pub async fn fetch(
    client: &Client,
    calendar: &Calendar,
    access: &Access,
    filter: &CalendarFilter,
    from: Timestamp,
    to: Timestamp,
) -> Result<Feed, CalendarError> {
    check_access(calendar, access)?;
    let login = calendar.user.as_deref().zip(access.password.as_deref());
    let server = Server { client, address: access.address()?, login };
    let (from, to) = starts_within(filter, from, to).into_inner();
    let feed = async {
        if access.is_caldav() {
            server.query(from, to).await
        } else {
            Feed::new(&server.ask(None).await?)
        }
    };
    tokio::time::timeout(FETCH_TIME_MAX, feed).await.unwrap_or_else(|_| {
        Err(CalendarError::CalendarSilent {
            host: access.host(),
            seconds: FETCH_TIME_MAX.as_secs(),
        })
    })
}

struct Server<'a> {
    client: &'a Client,
    address: Url,
    login: Option<(&'a str, &'a str)>,
}

struct DavRequest<'a> {
    method: &'static str,
    depth: &'static str,
    body: &'a str,
}

impl Server<'_> {
    async fn query(&self, from: Timestamp, to: Timestamp) -> Result<Feed, CalendarError> {
        let host = host_of(&self.address);
        // An account's address can answer a query too, with no events: it would never fire.
        let kind = DavRequest { method: "PROPFIND", depth: "0", body: caldav::KIND_QUERY };
        caldav::check_kind(&self.ask(Some(kind)).await?, &host)?;
        let query =
            DavRequest { method: "REPORT", depth: "1", body: &caldav::events_query(from, to) };
        match caldav::documents(&self.ask(Some(query)).await?, &host)?.trim() {
            "" => Feed::new(b"BEGIN:VCALENDAR\nEND:VCALENDAR"),
            documents => Feed::new(documents.as_bytes()),
        }
    }

    /// The body of the answer to a request of WebDAV, or else to a `GET`.
    async fn ask(&self, dav: Option<DavRequest<'_>>) -> Result<Vec<u8>, CalendarError> {
        let mut url = self.address.clone();
        for _ in 0..=REDIRECTS_MAX {
            let (host, is_home) = (host_of(&url), url.origin() == self.address.origin());
            let mut request = match &dav {
                None => self.client.get(url.clone()).header(CACHE_CONTROL, "no-cache"),
                Some(DavRequest { method, depth, body }) => {
                    let method = Method::from_bytes(method.as_bytes()).expect("it is a word");
                    let request = self.client.request(method, url.clone()).header("Depth", *depth);
                    request.header(CONTENT_TYPE, "application/xml").body((*body).to_owned())
                }
            };
            if let Some((user, password)) = self.login.filter(|_| is_home) {
                request = request.basic_auth(user, Some(password));
            }
            let response = request.send().await.map_err(|error| {
                let cause = root_cause(&error.without_url());
                CalendarError::CalendarUnreachable { host: host.clone(), cause }
            })?;
            return Err(match response.status().as_u16() {
                200 | 203 | 207 => return body(response).await,
                301..=303 | 307 | 308 => {
                    let location = response.headers().get(LOCATION).and_then(|to| to.to_str().ok());
                    url = (location.and_then(|location| redirected(&url, location)))
                        .ok_or(CalendarError::CalendarBadRedirect { host })?;
                    continue;
                }
                401 | 403 if self.login.is_none() => CalendarError::CalendarLoginNeeded { host },
                401 | 403 if is_home => CalendarError::CalendarLoginRefused { host },
                401 | 403 => CalendarError::CalendarMoved { host },
                404 | 410 => CalendarError::CalendarNotFound { host },
                405 | 501 if dav.is_some() => CalendarError::CalendarNotCaldav { host },
                206 => CalendarError::CalendarTruncated,
                status @ (408 | 429 | 500..) => CalendarError::CalendarUnavailable { host, status },
                status => CalendarError::CalendarRefused { host, status },
            });
        }
        Err(CalendarError::CalendarBadRedirect { host: host_of(&self.address) })
    }
}

/// Where a redirect leads, if that is safe. A server elsewhere cannot point at this machine.
fn redirected(from: &Url, location: &str) -> Option<Url> {
    let to = from.join(location).ok()?;
    (check_url(&to).is_ok() && (is_loopback(from) || !is_loopback(&to))).then_some(to)
}

async fn body(mut response: Response) -> Result<Vec<u8>, CalendarError> {
    check_size(response.content_length().unwrap_or(0).try_into().unwrap_or(usize::MAX))?;
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|_| CalendarError::CalendarTruncated)? {
        check_size(bytes.len() + chunk.len())?;
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}

fn root_cause(error: &(dyn Error + 'static)) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_redirect_keeps_to_https_and_away_from_this_machine() {
        let from = "https://example.com/a/b.ics".parse().unwrap();
        let check = |location| redirected(&from, location).map(String::from);
        assert_eq!(check("c.ics").unwrap(), "https://example.com/a/c.ics");
        assert_eq!(check("//example.org/d").unwrap(), "https://example.org/d");
        for unsafe_place in
            ["http://example.com/", "http://127.0.0.1/", "https://[::1]/", "file:///a"]
        {
            assert_eq!(check(unsafe_place), None);
        }
    }
}
