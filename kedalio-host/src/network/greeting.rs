//! Reads the start of a TLS or HTTP connection for the host that it names, and refuses in kind.

use std::io;
use std::time::Duration;

use rustls::server::Acceptor;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::timeout;

const GREETING_BYTES_MAX: usize = 64 * 1024;
const HEADERS_MAX: usize = 200;
/// How long a refusal waits to learn the protocol. In some, the server speaks first.
const FIRST_BYTE_TIMEOUT: Duration = Duration::from_millis(500);
const DRAIN_TIMEOUT: Duration = Duration::from_secs(1);

const TLS_HANDSHAKE: u8 = 22;
const TLS_ACCESS_DENIED: [u8; 7] = [21, 3, 3, 0, 2, 2, 49];

/// Reads a client's first message. Returns it, unless it asks for another host than `host`, as it
/// could on a server that many sites share.
pub(super) async fn read_for(
    host: &str,
    client: &mut (impl AsyncRead + Unpin),
) -> io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::with_capacity(4096);
    while bytes.len() < GREETING_BYTES_MAX {
        if client.read_buf(&mut bytes).await? == 0 {
            return Ok(Some(Vec::new()));
        }
        if let Some(matches) = names_only(host, &bytes) {
            return Ok(matches.then_some(bytes));
        }
    }
    Ok(None)
}

/// Whether the message names no host but this one, or none while it is incomplete.
fn names_only(host: &str, mut bytes: &[u8]) -> Option<bool> {
    let is_host = |name: &str| name.trim_end_matches('.').eq_ignore_ascii_case(host);
    if let [TLS_HANDSHAKE] | [TLS_HANDSHAKE, 3, ..] = bytes {
        let mut acceptor = Acceptor::default();
        while acceptor.read_tls(&mut bytes).ok()? > 0 {
            match acceptor.accept() {
                Ok(None) => {}
                Ok(Some(hello)) => {
                    return Some(hello.client_hello().server_name().is_none_or(is_host));
                }
                Err(_) => return Some(false),
            }
        }
        return None;
    }
    let mut headers = [httparse::EMPTY_HEADER; HEADERS_MAX];
    let mut request = httparse::Request::new(&mut headers);
    match request.parse(bytes) {
        Ok(httparse::Status::Partial) => None,
        Ok(httparse::Status::Complete(_)) => {
            let named = request.headers.iter().filter(|one| one.name.eq_ignore_ascii_case("host"));
            let mut named = named.map(|header| String::from_utf8_lossy(header.value));
            let is_path = request.path.is_some_and(|path| path.starts_with(['/', '*']));
            Some(is_path && named.all(|name| name.split(':').next().is_some_and(is_host)))
        }
        // Another protocol, unless its first line was that of HTTP.
        Err(_) => Some(request.version.is_none()),
    }
}

/// Ends a connection with an error that the client can show.
pub(super) async fn refuse(mut client: TcpStream, status: &str, reason: &str) -> io::Result<()> {
    match timeout(FIRST_BYTE_TIMEOUT, client.read_u8()).await?? {
        TLS_HANDSHAKE => client.write_all(&TLS_ACCESS_DENIED).await?,
        b'A'..=b'Z' => {
            let body = format!("Kedalio: {reason}\n");
            let head = "Content-Type: text/plain; charset=utf-8\r\nConnection: close";
            let length = body.len();
            let response =
                format!("HTTP/1.1 {status}\r\n{head}\r\nContent-Length: {length}\r\n\r\n{body}");
            client.write_all(response.as_bytes()).await?;
        }
        _ => {}
    }
    client.shutdown().await?;
    // Closing with input unread would reset the connection, and the client would lose the answer.
    timeout(DRAIN_TIMEOUT, tokio::io::copy(&mut client, &mut tokio::io::sink())).await?.map(drop)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use kedalio_api::http::crypto_provider;
    use rustls::{ClientConfig, ClientConnection, RootCertStore};

    use super::*;

    fn client_hello(name: &'static str) -> Vec<u8> {
        let config = ClientConfig::builder_with_provider(crypto_provider().into());
        let config = config.with_safe_default_protocol_versions().unwrap();
        let config = config.with_root_certificates(RootCertStore::empty());
        let config = Arc::new(config.with_no_client_auth());
        let mut bytes = Vec::new();
        let mut client = ClientConnection::new(config, name.try_into().unwrap()).unwrap();
        client.write_tls(&mut bytes).unwrap();
        bytes
    }

    #[test]
    fn tls_must_name_the_host_however_it_is_split() {
        let hello = client_hello("Docs.test");
        assert!((1..hello.len()).all(|end| names_only("docs.test", &hello[..end]).is_none()));
        assert_eq!(names_only("docs.test", &hello), Some(true));
        assert_eq!(names_only("docs.test", &client_hello("other.test")), Some(false));
    }

    #[test]
    fn http_must_name_the_host_and_other_protocols_pass() {
        let cases = [
            ("GET / HTTP/1.1\r\nhost: Docs.test:8080\r\n\r\n", Some(true)),
            ("GET / HTTP/1.1\r\nHost: docs.test\r\n", None),
            ("GET / HTTP/1.1\r\nHost: docs.test\r\nHost: other.test\r\n\r\n", Some(false)),
            ("GET http://other.test/ HTTP/1.1\r\nHost: docs.test\r\n\r\n", Some(false)),
            ("GET / HTTP/1.1\r\nHost : other.test\r\n\r\n", Some(false)),
            ("SSH-2.0-client with a comment\r\n", Some(true)),
            ("\0\0\0\x08", Some(true)),
        ];
        for (bytes, expected) in cases {
            assert_eq!(names_only("docs.test", bytes.as_bytes()), expected, "{bytes}");
        }
    }
}
