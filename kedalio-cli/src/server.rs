//! A server and its own host, put together in one process.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};

use anyhow::Context;
use axum::serve::ListenerExt;
use axum::{Extension, Router};
use kedalio_core::hosting::PublicUrl;
use kedalio_host::{Host, HostConfig};
use kedalio_server::{Demo, Readiness};
use kedalio_service::{DEFAULT_PORT, Service, VAULT_FOLDER};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use crate::data::{Address, DataFolder, ServerLock};
use crate::demo;

pub(crate) const ANY_LOOPBACK_PORT: &str = "127.0.0.1:0";

#[derive(Debug, clap::Args)]
pub(crate) struct Options {
    /// The address to listen on
    #[arg(long, value_name = "ADDR", default_value_t = format!("127.0.0.1:{DEFAULT_PORT}"))]
    #[arg(default_value_if("demo", "true", ANY_LOOPBACK_PORT))]
    listen: String,
    /// Where people and forges reach it, for links, hooks and passkeys [default: http://localhost:PORT]
    #[arg(long, value_name = "URL")]
    public_url: Option<PublicUrl>,
    /// Run no agents here: external teams work, and others wait for a host
    #[arg(long)]
    no_host: bool,
    /// Show scripted agents at work on a scratch repository, with no account and no engine
    #[arg(long, conflicts_with_all = ["no_host", "temporary"])]
    pub(crate) demo: bool,
    /// End when no command uses the folder. `kedalio run` starts its own server so
    #[arg(long, hide = true, conflicts_with = "public_url")]
    pub(crate) temporary: bool,
}

#[derive(Debug)]
pub(crate) struct Server {
    url: String,
    service: Service,
    host: Option<Host>,
    is_temporary: bool,
    _lock: ServerLock,
}

impl Server {
    /// Returns once the API answers, and the host has said what it can run.
    pub(crate) async fn start(
        folder: &DataFolder,
        mut lock: ServerLock,
        options: &Options,
    ) -> anyhow::Result<Self> {
        let (service, readiness) = (folder.service().await?, Readiness::default());
        let listener = listen(&options.listen).await?;
        let local = PublicUrl::local(listener.local_addr()?.port());
        if options.temporary {
            service.set_temporary_url(local);
        } else {
            service.set_public_url(options.public_url.clone().unwrap_or(local)).await?;
        }
        let router = kedalio_server::router(service.clone(), readiness.clone());
        let url =
            serve_api(listener, if options.demo { router.layer(Extension(Demo)) } else { router })?;
        let host = if options.no_host {
            service.retire_own_host().await?;
            None
        } else if options.demo {
            Some(demo::host(&service, folder, &url).await?)
        } else {
            Some(own_host(&service, folder, &url).await?)
        };
        lock.publish(&Address { url: url.clone(), is_temporary: options.temporary })?;
        readiness.announce();
        Ok(Self { url, service, host, is_temporary: options.temporary, _lock: lock })
    }

    pub(crate) fn url(&self) -> &str {
        &self.url
    }

    pub(crate) fn service(&self) -> &Service {
        &self.service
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
        let serving = async {
            match self.is_temporary {
                true => self.service.run_live_teams(&host_done).await,
                false => self.service.run(host_done.clone()).await,
            }
        };
        let (hosted, ()) = tokio::join!(hosting, serving);
        Ok(hosted?)
    }
}

pub(crate) async fn listen(address: &str) -> anyhow::Result<TcpListener> {
    TcpListener::bind(address).await.with_context(|| {
        format!("cannot listen on {address}; name a free address with --listen, as HOST:PORT")
    })
}

/// Answers the API until the process ends, and gives its address.
pub(crate) fn serve_api(listener: TcpListener, router: Router) -> anyhow::Result<String> {
    let url = format!("http://{}", reachable(listener.local_addr()?));
    // Small answers and events go out at once. Should that fail, they are only slower.
    let listener = listener.tap_io(|connection| drop(connection.set_nodelay(true)));
    tokio::spawn(axum::serve(listener, router).into_future());
    Ok(url)
}

/// The folder's host, for whoever holds the folder's server lock.
pub(crate) async fn own_host(
    service: &Service,
    folder: &DataFolder,
    url: &str,
) -> anyhow::Result<Host> {
    // New at each start and kept only in memory, so there is no file for an agent to read.
    let token = service.enrol_own_host().await?;
    let config = HostConfig::from_env(url, token, folder.host_folder()).hiding(folder.path());
    Ok(Host::connect(config.guarding(&folder.path().join(VAULT_FOLDER))).await?)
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
