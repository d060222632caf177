//! Answers a run's connection to a package host, and refuses all but its downloads.

use std::convert::Infallible;
use std::future::ready;
use std::net::Ipv6Addr;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::http::{Method, Request, StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures_util::TryStreamExt;
use hyper::body::Incoming;
use hyper::server::conn::{http1, http2};
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo};
use kedalio_api::Endpoint;
use kedalio_api::packages::web_address;
use tokio::net::TcpStream;
use tokio::sync::mpsc::UnboundedSender;

use super::{Inner, PackageProxy, PackageRefusal};

/// The first byte of every TLS connection.
const TLS_HANDSHAKE: u8 = 0x16;
/// Each request in flight takes a connection to the registry.
const STREAMS_MAX: u32 = 32;
const DISCARD_TIMEOUT: Duration = Duration::from_secs(2);
/// npm posts its list of packages here after each install, and goes on if that fails.
const NPM_AUDIT: &str = "/-/npm/v1/security/";

impl PackageProxy {
    /// Serves a connection that was dialled to `endpoint`, in TLS or plain HTTP, until it ends.
    ///
    /// A host that `is_open` is one that the rules allow fully. It comes here only for its token.
    pub(crate) async fn serve(
        &self,
        connection: TcpStream,
        endpoint: Endpoint,
        is_open: bool,
        refused: UnboundedSender<PackageRefusal>,
    ) {
        let mut first = [0];
        if connection.set_nodelay(true).and(connection.peek(&mut first).await).is_err() {
            return;
        }
        let (Endpoint { host, port }, is_tls) = (endpoint, first == [TLS_HANDSHAKE]);
        let scheme = if is_tls { "https" } else { "http" };
        let origin: Arc<str> = match host.parse::<Ipv6Addr>() {
            Ok(_) => format!("{scheme}://[{host}]:{port}").into(),
            Err(_) => format!("{scheme}://{host}:{port}").into(),
        };
        let service = service_fn(|request| {
            let (proxy, origin, refused) = (self.0.clone(), origin.clone(), refused.clone());
            async move { Ok::<_, Infallible>(proxy.answer(&origin, is_open, request, &refused).await) }
        });
        // How a connection ends is for its client to report.
        if !is_tls {
            _ = http1::Builder::new().serve_connection(TokioIo::new(connection), service).await;
            return;
        }
        let Ok(acceptor) = self.0.authority.acceptor(&host) else { return };
        let Ok(stream) = acceptor.accept(connection).await else { return };
        if stream.get_ref().1.alpn_protocol() == Some(b"h2") {
            let mut server = http2::Builder::new(TokioExecutor::new());
            server.max_concurrent_streams(STREAMS_MAX);
            _ = server.serve_connection(TokioIo::new(stream), service).await;
        } else {
            _ = http1::Builder::new().serve_connection(TokioIo::new(stream), service).await;
        }
    }
}

impl Inner {
    /// The address is made from what was dialled. The `Host` header is the run's to write.
    async fn answer(
        &self,
        origin: &str,
        is_open: bool,
        request: Request<Incoming>,
        refused: &UnboundedSender<PackageRefusal>,
    ) -> Response {
        let (head, body) = request.into_parts();
        let target = head.uri.path_and_query().map(|target| target.as_str());
        let target = target.filter(|target| target.starts_with('/'));
        let url = target.and_then(|target| web_address(&format!("{origin}{target}")));
        let is_download = matches!(head.method, Method::GET | Method::HEAD) && body.is_end_stream();
        let unreachable = |why| {
            failure(StatusCode::BAD_GATEWAY, &format!("{origin} could not be reached: {why}"))
        };

        if let Some(url) = url.as_ref().filter(|_| is_open)
            && !(is_download && self.access_to(url).is_some())
        {
            return self.relay(url, head, body).await.unwrap_or_else(unreachable);
        }
        if !is_download {
            if !(head.method == Method::POST && head.uri.path().contains(NPM_AUDIT)) {
                _ = refused.send(PackageRefusal::Upload);
            }
            // A client that is cut off while it sends shows a broken connection, not the reason.
            let discard = Body::new(body).into_data_stream().try_for_each(|_| ready(Ok(())));
            _ = tokio::time::timeout(DISCARD_TIMEOUT, discard).await;
            let reason = "is a package host, where a run can only download: GET or HEAD, no body";
            return failure(StatusCode::FORBIDDEN, &format!("{origin} {reason}"));
        }
        if let Some(url) = url
            && let Some(download) = self.permit(&url).await
        {
            let answer = self.forward(head.method, &download, &head.headers).await;
            return answer.unwrap_or_else(unreachable);
        }
        _ = refused.send(PackageRefusal::UnlistedFile);
        let reason = "serves only the files that the owner's package indexes name, or the lock \
                      files at the team's first commit. This address is not one of them";
        failure(StatusCode::FORBIDDEN, &format!("{origin} {reason}"))
    }
}

/// npm shows the `error` of a JSON body, and the other tools show the body or nothing.
fn failure(status: StatusCode, reason: &str) -> Response {
    let body = serde_json::json!({ "error": format!("Kedalio's sandbox: {reason}.") });
    (status, [(header::CONTENT_TYPE, "application/json")], format!("{body}\n")).into_response()
}
