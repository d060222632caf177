//! What the service's calls to other servers share.

use std::error::Error as _;

use reqwest::redirect::Policy;
use reqwest::{Client, ClientBuilder};

/// A client that follows no redirect, so a token goes only where it was meant to.
pub(crate) fn client(is_loopback: bool) -> ClientBuilder {
    // An error only says that a provider is already installed.
    #[allow(deprecated, reason = "the other provider needs cmake to build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let client = Client::builder().redirect(Policy::none()).user_agent("kedalio");
    if is_loopback { client.no_proxy() } else { client }
}

/// The innermost cause of a failed call, which is the one that says something.
pub(crate) fn cause(error: &reqwest::Error) -> String {
    let causes = std::iter::successors(error.source(), |&cause| cause.source());
    causes.last().map_or_else(|| error.to_string(), ToString::to_string)
}
