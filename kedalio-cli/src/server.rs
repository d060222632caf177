//! A server and its own host, put together in one process.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};

use anyhow::Context;
use axum::serve::ListenerExt;
use kedalio_host::{Host, HostConfig};
use kedalio_server::Readiness;
use kedalio_service::Service;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use crate::data::{DataFolder, ServerLock};

const OWN_HOST: &str = "local";

#[derive(Debug)]
pub(crate) struct Server {
    url: String,
    service: Service,
    host: Option<Host>,
    _lock: ServerLock,
}

impl Server {
    /// Returns once the API answers, and the host has said what it can run.
    pub(crate) async fn start(
        folder: &DataFolder,
        mut lock: ServerLock,
        listen: &str,
        with_host: bool,
    ) -> anyhow::Result<Self> {
        let service = folder.service().await?;
        let listener = TcpListener::bind(listen).await.with_context(|| {
            format!("cannot listen on {listen}; name a free address with --listen, as HOST:PORT")
        })?;
        let url = format!("http://{}", reachable(listener.local_addr()?));
        let readiness = Readiness::default();
        let router = kedalio_server::router(service.clone(), readiness.clone());
        // Small answers and events go out at once. Should that fail, they are only slower.
        let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
        tokio::spawn(axum::serve(listener, router).into_future());

        let host = if with_host {
            // New at each start and kept only in memory, so there is no file for an agent to read.
            let token = service.create_host_token(OWN_HOST).await?;
            Some(Host::connect(HostConfig::from_env(&url, token, folder.host_folder())).await?)
        } else {
            service.retire_host(OWN_HOST).await?;
            None
        };
        lock.publish(&url)?;
        readiness.announce();
        Ok(Self { url, service, host, _lock: lock })
    }

    pub(crate) fn url(&self) -> &str {
        &self.url
    }

    /// Works until `shutdown`. The service outlasts the host, which needs it to save its runs.
    pub(crate) async fn run(self, shutdown: CancellationToken) -> anyhow::Result<()> {
        let host_done = CancellationToken::new();
        let hosting = async {
            let _done = host_done.drop_guard_ref();
            let Some(host) = self.host else {
                shutdown.cancelled().await;
                return Ok(());
            };
            host.run(shutdown).await
        };
        let (hosted, ()) = tokio::join!(hosting, self.service.run(host_done.clone()));
        Ok(hosted?)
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
