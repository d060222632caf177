//! Helpers for URLs and redirects.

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
