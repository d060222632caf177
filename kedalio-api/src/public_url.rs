//! A server's public address, at which people and forges reach it.

use std::fmt;
use std::str::FromStr;

use kedalio_core::text_form;
use url::Url;

use crate::{ApiRefusal, Result, address};

/// A server's public address: a scheme, a host and a port, written without a final slash.
///
/// Links, webhooks, passkeys and OAuth all use it. It may be that of a proxy in front of the
/// server.
#[derive(Clone, PartialEq, Eq)]
pub struct PublicUrl(Url);

text_form!(PublicUrl, "an address such as https://kedalio.example");

impl PublicUrl {
    /// That of a server which was given none: `http://localhost:PORT`.
    pub fn local(port: u16) -> Self {
        format!("http://localhost:{port}").parse().expect("it is an address with any port")
    }

    /// The address of a page, such as `/teams/ID`.
    pub fn join(&self, path: &str) -> String {
        format!("{self}{path}")
    }

    /// Its host's name or number, without the port.
    pub fn host(&self) -> &str {
        self.0.host_str().expect("a web address has a host")
    }

    /// Whether it starts with `https`.
    pub fn is_https(&self) -> bool {
        self.0.scheme() == "https"
    }

    /// Whether only this machine can reach it.
    pub fn is_loopback(&self) -> bool {
        address::is_loopback(&self.0)
    }
}

/// The path of a project's page in the app.
pub fn project_page(name: &str) -> String {
    let name: String = url::form_urlencoded::byte_serialize(name.as_bytes()).collect();
    format!("/projects/{name}/teams")
}

impl FromStr for PublicUrl {
    type Err = ApiRefusal;

    fn from_str(text: &str) -> Result<Self> {
        let public = Self(address::parse_web_url(text).ok_or(ApiRefusal::PublicUrlNotAddress)?);
        if public.0.as_str() != public.join("/") {
            return Err(ApiRefusal::PublicUrlNotRoot { origin: public.to_string() });
        }
        Ok(public)
    }
}

impl fmt::Display for PublicUrl {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0.origin().ascii_serialization())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_public_address_is_the_same_however_it_is_pasted() {
        for pasted in ["https://kedalio.example", " HTTPS://Kedalio.Example:443/\r\n"] {
            let public: PublicUrl = pasted.parse().unwrap();
            assert_eq!(public.join("/teams/a1"), "https://kedalio.example/teams/a1");
        }
        assert_eq!(PublicUrl::local(7700).to_string(), "http://localhost:7700");
    }

    #[test]
    fn a_public_address_that_cannot_work_says_what_to_write() {
        let cases = [
            ("kedalio.example", "starts with https://"),
            ("localhost:7700", "starts with https://"),
            ("https://kedalio.example/app", "write https://kedalio.example"),
            ("https://me:hunter2@kedalio.example", "write https://kedalio.example"),
        ];
        for (pasted, remedy) in cases {
            let message = pasted.parse::<PublicUrl>().unwrap_err().to_string();
            assert!(message.contains(remedy) && !message.contains("hunter2"), "{message}");
        }
    }
}
