//! HTTP clients that send a secret only where it is meant to go.

use std::error::Error;
use std::net::{IpAddr, UdpSocket};
use std::time::Duration;

use reqwest::{Client, ClientBuilder, Url, redirect};
use rustls::crypto::CryptoProvider;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// The cryptography for all of Kedalio's TLS.
pub fn crypto_provider() -> CryptoProvider {
    #[allow(deprecated, reason = "ring has no post-quantum exchange, but builds without cmake")]
    rustls::crypto::ring::default_provider()
}

/// A client that follows no redirect, and takes no proxy from the environment if the other end
/// `is_local` to this machine.
pub fn client_builder(is_local: bool) -> ClientBuilder {
    // An error means that the program has already chosen a provider.
    let _ = crypto_provider().install_default();
    let builder = Client::builder()
        .connect_timeout(CONNECT_TIMEOUT)
        .redirect(redirect::Policy::none())
        .user_agent("kedalio");
    if is_local { builder.no_proxy() } else { builder }
}

/// Such a client for the server at `url`.
pub fn client_for(url: &Url) -> reqwest::Result<Client> {
    let builder = client_builder(is_this_machine(url));
    // Reading the system's certificates takes time, and fails on a machine that has none.
    if url.scheme() == "http" { builder.tls_certs_only([]) } else { builder }.build()
}

/// The innermost error, which says what happened and names no address.
pub fn root_cause(error: &(dyn Error + 'static)) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

/// Whether an address is one of this machine's, which alone can be bound.
pub fn is_own_address(address: IpAddr) -> bool {
    address.to_canonical().is_loopback() || UdpSocket::bind((address, 0)).is_ok()
}

/// Whether an address leads to this machine.
pub fn is_this_machine(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    match host.parse::<IpAddr>() {
        Ok(address) => is_own_address(address),
        Err(_) => host.trim_end_matches('.').rsplit('.').next() == Some("localhost"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_of_this_machine_is_reached_without_a_proxy() {
        let check = |host| is_this_machine(&format!("http://{host}:1").parse().unwrap());
        let here = ["localhost", "LOCALHOST.", "a.localhost", "127.0.0.9", "[::1]", "0.0.0.0"];
        assert!(here.into_iter().all(check));
        assert!(!["localhost.example.test", "192.0.2.1"].into_iter().any(check));
    }
}
