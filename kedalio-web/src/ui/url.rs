//! Helpers for URLs and redirects.

use axum::http::header::REFERER;
use axum::http::{HeaderMap, Uri};
use axum::response::{IntoResponse, Redirect, Response};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

/// A 303 redirect, so that a reload does not post again.
pub(crate) fn redirect(address: impl AsRef<str>) -> Response {
    Redirect::to(address.as_ref()).into_response()
}

/// Like [`redirect`], and the next page shows the "Saved" toast.
pub(crate) fn redirect_saved(address: impl AsRef<str>) -> Response {
    redirect(format!("{}#saved", address.as_ref()))
}

/// Any text as one segment of a path, or one value of a query.
pub(crate) fn url_encode(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    utf8_percent_encode(text, RESERVED).to_string()
}

/// The address of a form, with a project selected in advance.
pub(crate) fn with_project(path: &str, project: Option<&str>) -> String {
    project.map_or(path.to_owned(), |name| format!("{path}?project={}", url_encode(name)))
}

/// Anybody can write an address into a link, so it must not lead to another site.
pub(crate) fn local_path(address: &str) -> &str {
    let is_plain = address.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\');
    if is_plain && address.starts_with('/') && !address.starts_with("//") { address } else { "/" }
}

/// The page whose form was posted, or Today if the browser does not say.
pub(super) fn posting_page(headers: &HeaderMap) -> String {
    let referrer = headers.get(REFERER).and_then(|value| Uri::try_from(value.as_bytes()).ok());
    let path = referrer.as_ref().and_then(Uri::path_and_query);
    local_path(path.map_or("/", |path| path.as_str())).to_owned()
}

/// A URL that a forge gave, if it is safe to link to.
pub(crate) fn web_address(url: &str) -> Option<&str> {
    ["https://", "http://"].iter().any(|scheme| url.starts_with(scheme)).then_some(url)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_web_address_is_linked_to() {
        assert!(web_address("https://forge.example/a/b/pulls/1").is_some());
        assert_eq!(["javascript:x", "/logout", ""].map(web_address), [None; 3]);
    }
}
