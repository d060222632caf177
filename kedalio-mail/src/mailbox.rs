//! A saved mailbox, without its secret.

use std::net::SocketAddr;

use serde::{Deserialize, Serialize};
use url::Host;

use crate::MailError;
use crate::address::is_dns_name;
use crate::filter::is_short_line;
use crate::limits::TEXT_BYTES_MAX;

const IMAPS_PORT: u16 = 993;

/// Where a mailbox is, and who logs in to it.
#[derive(Serialize, Deserialize, Clone, Debug, PartialEq)]
pub struct Mailbox {
    /// As `imap.example.com` or `imap.example.com:993`. The connection is always TLS.
    pub server: String,
    pub user: String,
    /// The secret is an OAuth access token, or a JSON object with a refresh token.
    #[serde(default)]
    pub oauth: bool,
    /// The DNS server that is asked for DKIM keys; by default the system's.
    #[serde(default)]
    pub dns: Option<SocketAddr>,
}

impl Mailbox {
    /// Checks the form of the server and the user.
    pub fn validate(&self) -> Result<(), MailError> {
        self.host_and_port()?;
        if !is_short_line(&self.user) {
            return Err(MailError::MailUserInvalid { max: TEXT_BYTES_MAX });
        }
        Ok(())
    }

    /// The error does not quote the server, which may be an address with a password in it.
    pub(crate) fn host_and_port(&self) -> Result<(String, u16), MailError> {
        let (host, port) = match self.server.rsplit_once(':') {
            Some((host, port)) if !port.ends_with(']') => (host, port.parse().unwrap_or(0)),
            _ => (self.server.as_str(), IMAPS_PORT),
        };
        let host = match Host::parse(host) {
            _ if port == 0 => None,
            Ok(Host::Domain(name)) => is_dns_name(name.trim_end_matches('.')).then_some(name),
            Ok(Host::Ipv4(address)) => Some(address.to_string()),
            Ok(Host::Ipv6(address)) => Some(address.to_string()),
            Err(_) => None,
        };
        Ok((host.ok_or(MailError::MailServerInvalid)?, port))
    }
}
