//! Security middleware: the content security policy, and the defence against cross-site posts.

use axum::extract::Request;
use axum::http::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, HOST, ORIGIN, REFERRER_POLICY, X_CONTENT_TYPE_OPTIONS,
    X_FRAME_OPTIONS,
};
use axum::http::{HeaderMap, HeaderValue};
use axum::middleware::Next;
use axum::response::Response;

use super::error::{PageError, PageResult};

const CONTENT_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self'; connect-src 'self'; manifest-src 'self'; worker-src 'self'; \
    form-action 'self'; frame-ancestors 'none'; base-uri 'none'";

/// The policy for a page whose form redirects to another site: `form-action` covers redirects.
pub(crate) fn csp_allowing_redirect(scheme: &str) -> String {
    CONTENT_POLICY.replace("form-action 'self'", &format!("form-action 'self' {scheme}:"))
}

/// Adds each security header that the page's handler has not set itself.
pub(crate) async fn add_security_headers(request: Request, next: Next) -> Response {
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

pub(crate) async fn reject_cross_site_posts(request: Request, next: Next) -> PageResult {
    if !request.method().is_safe() && is_cross_site(request.headers()) {
        return Err(PageError::CrossSite);
    }
    Ok(next.run(request).await)
}

/// A browser names a post's source in one of two headers, which no page can forge. A client that
/// sends neither is no browser, and so cannot be tricked into sending a cookie.
fn is_cross_site(headers: &HeaderMap) -> bool {
    if let Some(site) = headers.get("sec-fetch-site") {
        return site != "same-origin";
    }
    headers.get(ORIGIN).is_some_and(|origin| {
        let authority = origin.to_str().ok().and_then(|origin| origin.split_once("://"));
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
            assert_eq!(is_cross_site(&headers), is_refused, "{header:?}");
        }
    }
}
