//! Connects to a host for a run: directly to an address that was checked, or through a proxy.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use kedalio_api::http::is_own_address;
use kedalio_api::{Endpoint, is_public_address, is_public_host};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpStream, lookup_host};
use tokio::time::timeout;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Behind a proxy, a machine may have no name server that answers.
const LOOKUP_TIMEOUT_WITH_PROXY: Duration = Duration::from_secs(1);
const PROXY_RESPONSE_BYTES_MAX: usize = 16 * 1024;

/// How to reach one endpoint.
pub(super) enum Route {
    Direct(Vec<SocketAddr>),
    Proxy(Box<Intercept>, Endpoint),
}

impl Route {
    /// To a service that the owner has named, wherever it is.
    pub(super) async fn to_service(endpoint: &Endpoint) -> io::Result<Self> {
        Ok(Self::Direct(look_up(endpoint).await?))
    }

    /// To the public internet, or none if the host is on this machine or a private network.
    pub(super) async fn public(endpoint: &Endpoint) -> io::Result<Option<Self>> {
        let is_public =
            |address: &SocketAddr| is_public_address(address.ip()) && !is_own_address(address.ip());
        let scheme = if endpoint.port == 80 { "http" } else { "https" };
        let uri = format!("{scheme}://{}/", endpoint.host).parse().map_err(io::Error::other)?;
        let Some(proxy) = Matcher::from_env().intercept(&uri) else {
            let mut addresses = look_up(endpoint).await?;
            addresses.retain(is_public);
            return Ok((!addresses.is_empty()).then_some(Self::Direct(addresses)));
        };
        // The proxy resolves the name itself, so all that is known of it here must be public.
        let known = timeout(LOOKUP_TIMEOUT_WITH_PROXY, look_up(endpoint)).await;
        let is_allowed = known.into_iter().flatten().flatten().all(|address| is_public(&address))
            && url::Host::parse(&endpoint.host).is_ok_and(|host| is_public_host(&host));
        Ok(is_allowed.then(|| Self::Proxy(Box::new(proxy), endpoint.clone())))
    }

    pub(super) async fn connect(self) -> io::Result<TcpStream> {
        let stream = match self {
            Self::Direct(addresses) => connect_to_first(&addresses).await?,
            Self::Proxy(proxy, endpoint) => {
                timeout(CONNECT_TIMEOUT * 3, tunnel(&proxy, &endpoint)).await??
            }
        };
        stream.set_nodelay(true)?;
        Ok(stream)
    }
}

async fn look_up(Endpoint { host, port }: &Endpoint) -> io::Result<Vec<SocketAddr>> {
    let mut addresses: Vec<_> =
        lookup_host((host.trim_matches(['[', ']']), *port)).await?.collect();
    // A broken IPv6 route would cost a time-out for each connection.
    addresses.sort_by_key(SocketAddr::is_ipv6);
    Ok(addresses)
}

async fn connect_to_first(addresses: &[SocketAddr]) -> io::Result<TcpStream> {
    let mut failure = io::ErrorKind::HostUnreachable.into();
    for address in addresses {
        match timeout(CONNECT_TIMEOUT, TcpStream::connect(address)).await {
            Ok(Ok(stream)) => return Ok(stream),
            Ok(Err(error)) => failure = error,
            Err(elapsed) => failure = elapsed.into(),
        }
    }
    Err(failure)
}

async fn tunnel(proxy: &Intercept, Endpoint { host, port }: &Endpoint) -> io::Result<TcpStream> {
    let uri = proxy.uri();
    let Some(name) = uri.host().filter(|_| uri.scheme_str() == Some("http")) else {
        return Err(io::Error::other("the host's proxy must have an http:// address"));
    };
    let address = Endpoint { host: name.to_owned(), port: uri.port_u16().unwrap_or(80) };
    let mut stream = connect_to_first(&look_up(&address).await?).await?;
    let mut request = format!("CONNECT {host}:{port} HTTP/1.1\r\nHost: {host}:{port}\r\n");
    if let Some(login) = proxy.basic_auth().and_then(|login| login.to_str().ok()) {
        request += &format!("Proxy-Authorization: {login}\r\n");
    }
    stream.write_all((request + "\r\n").as_bytes()).await?;

    // Byte by byte, since what follows belongs to the tunnel.
    let mut response = Vec::new();
    while !response.ends_with(b"\r\n\r\n") && response.len() < PROXY_RESPONSE_BYTES_MAX {
        response.push(stream.read_u8().await?);
    }
    match String::from_utf8_lossy(&response).split_whitespace().nth(1).map(str::parse::<u16>) {
        Some(Ok(200..300)) => Ok(stream),
        Some(Ok(status)) => Err(io::Error::other(format!("the host's proxy answered {status}"))),
        _ => Err(io::Error::other("the host's proxy does not speak HTTP")),
    }
}
