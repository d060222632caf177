//! Serves a router on a socket, so that no silent or stalled client can keep others out.

use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use rustix::process::{Resource, getrlimit};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Notify, OwnedSemaphorePermit, Semaphore};
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};
use tokio_io_timeout::TimeoutWriter;
use tokio_util::sync::CancellationToken;
use tower_http::timeout::RequestBodyTimeout;

/// How long a shutdown waits for the calls in flight.
const CALLS_TIMEOUT: Duration = Duration::from_secs(10);
/// How long a connection may have no request. Clients close their own idle ones sooner.
const IDLE_TIMEOUT: Duration = Duration::from_secs(120);
/// How long a client may send none of a request's body, or read none of a response.
const STALL_TIMEOUT: Duration = Duration::from_secs(60);
/// A new connection has this long to send its request, even while the server is full.
const GRACE: Duration = Duration::from_secs(1);
const CONNECTIONS_MAX: u32 = 100_000;

/// A router that is served on a socket, in a background task.
#[derive(Debug)]
pub(crate) struct HttpServer {
    pub(crate) url: String,
    closing: CancellationToken,
    task: JoinHandle<()>,
}

#[derive(Debug)]
struct Connections {
    router: Router,
    slots: Arc<Semaphore>,
    full: Notify,
    closing: CancellationToken,
}

impl HttpServer {
    pub(crate) fn start(mut listener: TcpListener, router: Router) -> io::Result<Self> {
        let url = format!("http://{}", reachable(listener.local_addr()?));
        // A quarter of the files is left for the store and for the server's own host.
        let files = getrlimit(Resource::Nofile).current.and_then(|it| u32::try_from(it).ok());
        let count = files.map_or(CONNECTIONS_MAX, |files| CONNECTIONS_MAX.min(files - files / 4));
        let (slots, closing) = (Arc::new(Semaphore::new(count as usize)), CancellationToken::new());
        let all =
            Arc::new(Connections { router, slots, full: Notify::new(), closing: closing.clone() });
        let task = tokio::spawn(async move {
            let accepting = async {
                loop {
                    let (socket, _) = Listener::accept(&mut listener).await;
                    tokio::spawn(all.clone().serve(socket, all.free_slot().await));
                }
            };
            all.closing.run_until_cancelled(accepting).await;
            drop(listener);
            drop(all.slots.acquire_many(count).await);
        });
        Ok(Self { url, closing, task })
    }

    /// Takes no more connections, and waits for the calls in flight.
    pub(crate) async fn close(self) {
        self.closing.cancel();
        if timeout(CALLS_TIMEOUT, self.task).await.is_err() {
            tracing::warn!(seconds = CALLS_TIMEOUT.as_secs(), "calls that still last are cut off");
        }
    }
}

impl Connections {
    /// While there is none, idle connections are closed, and the others after their call.
    async fn free_slot(&self) -> OwnedSemaphorePermit {
        loop {
            if let Ok(Ok(slot)) = timeout(GRACE / 10, self.slots.clone().acquire_owned()).await {
                return slot;
            }
            self.full.notify_waiters();
        }
    }

    async fn serve(self: Arc<Self>, socket: TcpStream, _slot: OwnedSemaphorePermit) {
        // Sends small responses and events at once. If this fails, they are only slower.
        drop(socket.set_nodelay(true));
        let mut socket = TimeoutWriter::new(socket);
        socket.set_timeout(Some(STALL_TIMEOUT));
        let routes =
            TowerToHyperService::new(RequestBodyTimeout::new(self.router.clone(), STALL_TIMEOUT));
        let has_asked = AtomicBool::new(false);
        let service = service_fn(|request| {
            has_asked.store(true, Relaxed);
            routes.call(request)
        });
        let mut http = http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(IDLE_TIMEOUT);
        let mut connection = pin!(http.serve_connection(TokioIo::new(Box::pin(socket)), service));
        let crowded_out = async {
            sleep(GRACE).await;
            self.full.notified().await;
        };
        tokio::select! {
            biased;
            _ = &mut connection => return,
            () = self.closing.cancelled() => {}
            () = crowded_out => {}
        }
        if has_asked.load(Relaxed) {
            connection.as_mut().graceful_shutdown();
            drop(connection.await);
        }
    }
}

/// A server that listens everywhere is reached on loopback.
fn reachable(mut address: SocketAddr) -> SocketAddr {
    match address {
        _ if !address.ip().is_unspecified() => {}
        SocketAddr::V4(_) => address.set_ip(Ipv4Addr::LOCALHOST.into()),
        SocketAddr::V6(_) => address.set_ip(Ipv6Addr::LOCALHOST.into()),
    }
    address
}
