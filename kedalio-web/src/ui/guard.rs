//! Keeps other sites from posting to the app, framing it, or putting anything in it.

use axum::extract::Request;
use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, HOST, ORIGIN, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS,
    X_FRAME_OPTIONS,
};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::Response;

use super::{Fault, Shown};

const CONTENT_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self'; connect-src 'self'; manifest-src 'self'; worker-src 'self'; \
    form-action 'self'; frame-ancestors 'none'; base-uri 'none'";

/// For a page whose form is answered with a redirect to another site, which browsers check too.
pub(crate) fn policy_leading_to(scheme: &str) -> String {
    CONTENT_POLICY.replace("form-action 'self'", &format!("form-action 'self' {scheme}:"))
}

/// Adds the headers that confine a page, where its handler has set none of its own.
pub(crate) async fn confine(request: Request, next: Next) -> Response {
    let mut response = next.run(request).await;
    for (name, value) in [
        (CONTENT_SECURITY_POLICY, CONTENT_POLICY),
        (X_FRAME_OPTIONS, "DENY"),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (REFERRER_POLICY, "same-origin"),
        (CACHE_CONTROL, "no-store"),
    ] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

pub(crate) async fn refuse_other_sites(request: Request, next: Next) -> Shown {
    if !request.method().is_safe() && comes_from_elsewhere(request.headers()) {
        return Err(Fault::new(StatusCode::FORBIDDEN, "another site cannot send Kedalio's forms"));
    }
    Ok(next.run(request).await)
}

/// A browser names a post's source in one of two headers, which no page can forge. A client that
/// sends neither is no browser, and so carries no cookie against its user's will.
fn comes_from_elsewhere(headers: &HeaderMap) -> bool {
    if let Some(site) = headers.get("sec-fetch-site") {
        return site != "same-origin";
    }
    headers.get(ORIGIN).is_some_and(|origin| {
        let authority = origin.to_str().ok().and_then(|it| it.split_once("://"));
        authority.zip(headers.get(HOST)).is_none_or(|((_, authority), host)| host != authority)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_apps_own_origin_may_post() {
        let cases = [
            (Some(("sec-fetch-site", "same-origin")), false),
            (Some(("sec-fetch-site", "same-site")), true),
            (Some(("sec-fetch-site", "cross-site")), true),
            (Some(("origin", "http://localhost:7700")), false),
            (Some(("origin", "http://localhost:3000")), true),
            (Some(("origin", "null")), true),
            (None, false),
        ];
        for (header, is_refused) in cases {
            let mut headers = HeaderMap::new();
            for (name, value) in header.into_iter().chain([("host", "localhost:7700")]) {
                headers.insert(name, HeaderValue::from_static(value));
            }
            assert_eq!(comes_from_elsewhere(&headers), is_refused, "{header:?}");
        }
    }
}
