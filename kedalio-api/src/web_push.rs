//! The addresses of Web Push: a subscription's, which a browser names and so is not trusted, and
//! the server's contact.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use url::{Host, Url};

use crate::{ApiRefusal, PublicUrl, Result, address};

const BYTES_MAX: usize = 2048;

/// Names under these mean something only inside a network.
const PRIVATE_SUFFIXES: [&str; 4] = [".localhost", ".local", ".internal", ".arpa"];

/// Endings that networks give their own names, though no standard keeps them for that.
const CUSTOMARY_SUFFIXES: [&str; 8] =
    [".lan", ".home", ".corp", ".intranet", ".private", ".localdomain", ".test", ".invalid"];

const NO_CONTACT: &str = "mailto:kedalio@example.com";

/// The address of a Web Push subscription, once it is checked.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WebPushEndpoint {
    /// Where messages are posted.
    pub url: Url,
    /// Whether that is on this machine.
    pub is_loopback: bool,
}

impl WebPushEndpoint {
    /// Takes a public https address, or one on this machine while the `server` itself is reached
    /// only there.
    pub fn new(endpoint: &str, server: &PublicUrl) -> Result<Self> {
        let is_allowed = |url: &Url| match url.scheme() {
            _ if endpoint.len() > BYTES_MAX || url.authority().contains('@') => false,
            "http" | "https" if address::is_loopback(url) => server.is_loopback(),
            "https" => url.host().is_some_and(|host| is_public_host(&host)),
            _ => false,
        };
        let url =
            Url::parse(endpoint).ok().filter(is_allowed).ok_or(ApiRefusal::WebPushNotPublic)?;
        Ok(Self { is_loopback: address::is_loopback(&url), url })
    }
}

/// The subject of a server's VAPID tokens. Apple refuses one that is no public name.
pub fn web_push_contact(server: &PublicUrl) -> String {
    let is_public_name = Host::parse(server.host()).is_ok_and(|host| {
        let Host::Domain(name) = &host else { return false };
        let name = name.trim_end_matches('.');
        is_public_host(&host) && !CUSTOMARY_SUFFIXES.iter().any(|suffix| name.ends_with(suffix))
    });
    if server.is_https() && is_public_name { server.to_string() } else { NO_CONTACT.to_owned() }
}

/// Whether the whole internet can reach `address`. A public name may still resolve to one that
/// it cannot, so a sender checks each address before it connects.
pub fn is_public_address(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => is_public_v6(address),
    }
}

/// Whether a host may be on the public internet, as far as its spelling tells.
pub fn is_public_host(host: &Host<impl AsRef<str>>) -> bool {
    match host {
        Host::Domain(name) => {
            let name = name.as_ref().trim_end_matches('.');
            name.contains('.') && !PRIVATE_SUFFIXES.iter().any(|suffix| name.ends_with(suffix))
        }
        Host::Ipv4(address) => is_public_v4(*address),
        Host::Ipv6(address) => is_public_address((*address).into()),
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    // This network, carriers' shared space, protocols' own, benchmarks, multicast and reserved.
    let is_special = matches!(
        address.octets(),
        [0 | 224.., ..] | [100, 64..=127, ..] | [192, 0, 0, _] | [198, 18 | 19, ..]
    );
    let is_local = address.is_private() || address.is_loopback() || address.is_link_local();
    !(is_special || is_local || address.is_documentation())
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    match address.segments() {
        // NAT64, through which a network with only IPv6 reaches IPv4.
        [0x64, 0xff9b, 0, 0, 0, 0, ..] => is_public_v4((address.to_bits() as u32).into()),
        // Protocols' own, documentation, and tunnels to any IPv4 address.
        [0x2001, ..0x200 | 0xdb8, ..] | [0x2002, ..] => false,
        [first, ..] => (0x2000..0x3fff).contains(&first),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether a public server takes the endpoint, and whether one on localhost does.
    fn taken(endpoint: &str) -> [bool; 2] {
        let servers = ["https://kedalio.example".parse().unwrap(), PublicUrl::local(7700)];
        servers.map(|server| WebPushEndpoint::new(endpoint, &server).is_ok())
    }

    #[test]
    fn an_endpoint_is_public_https() {
        assert_eq!(taken("https://push.example/send/abc?x=1"), [true, true]);
        let refused = [
            "http://push.example/abc",
            "https://me@push.example/abc",
            "https://printer/abc",
            "https://printer./abc",
            "https://printer.local/abc",
            "https://app.localhost/abc",
            "https://db.corp.internal./abc",
            "https://10.0.0.7/abc",
            "https://0xa.0.0.7/abc",
            "https://167772167/abc",
            "https://[fd00::7]/abc",
            "https://[::ffff:10.0.0.7]/abc",
            "ftp://localhost/abc",
            "push.example/abc",
            &format!("https://push.example/{}", "a".repeat(BYTES_MAX)),
        ];
        for endpoint in refused {
            assert_eq!(taken(endpoint), [false, false], "{endpoint}");
        }
    }

    #[test]
    fn only_a_public_name_is_given_as_the_contact() {
        let contact = |server: &str| web_push_contact(&server.parse().unwrap());
        assert_eq!(contact("https://kedalio.example.org"), "https://kedalio.example.org");
        for host in ["localhost", "nas:8443", "nas.local", "nas.lan", "10.0.0.7", "[2a00::1]"] {
            assert_eq!(contact(&format!("https://{host}")), NO_CONTACT, "{host}");
        }
        assert_eq!(contact("http://kedalio.example.org"), NO_CONTACT);
    }

    #[test]
    fn only_a_server_on_loopback_pushes_to_loopback() {
        for endpoint in ["http://127.0.0.1:9000/a", "https://localhost/a", "http://[::1]:9000/a"] {
            assert_eq!(taken(endpoint), [false, true], "{endpoint}");
        }
    }

    #[test]
    fn addresses_inside_a_network_are_not_public() {
        let is_public = |text: &str| is_public_address(text.parse().unwrap());
        for address in ["100.63.0.1", "172.32.0.1", "2a00::1", "64:ff9b::172.32.0.1"] {
            assert!(is_public(address), "{address}");
        }
        let inside = "0.0.0.0 127.0.0.2 169.254.0.7 172.16.0.1 192.168.1.1 100.64.0.1 224.0.0.1 \
                      255.255.255.255 :: ::1 fe80::1 fc00::1 ff02::1 2002:a00:7:: 64:ff9b::10.0.0.7";
        for address in inside.split_whitespace() {
            assert!(!is_public(address), "{address}");
        }
    }
}
