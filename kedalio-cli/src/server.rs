//! Starts and shuts down the server process: the HTTP listener, background jobs and its own host.

use std::fs::File;
use std::path::PathBuf;
use std::pin::pin;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::{Extension, Router};
use kedalio_api::PublicUrl;
use kedalio_host::{Host, HostConfig};
use kedalio_server::Readiness;
use kedalio_service::{ClusterClient, DEFAULT_PORT, Retention, Service, VAULT_FOLDER};
use kedalio_web::Demo;
use tokio::net::TcpListener;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use crate::data_folder::{DataFolder, ServerAddress, ServerLock};
use crate::http_server::HttpServer;

pub(crate) const ANY_LOOPBACK_PORT: &str = "127.0.0.1:0";
/// How long a shutdown waits for the host to save its runs.
const HOST_TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Clone, Debug, clap::Args)]
pub(crate) struct ServerOptions {
    /// The address to listen on
    #[arg(long, value_name = "ADDR", default_value_t = format!("127.0.0.1:{DEFAULT_PORT}"))]
    #[arg(default_value_if("demo", "true", ANY_LOOPBACK_PORT))]
    listen: String,
    /// Where people and forges reach it, for links, webhooks and passkeys [default: http://localhost:PORT]
    #[arg(long, value_name = "URL")]
    public_url: Option<PublicUrl>,
    /// Run no agents here: external teams work, and others wait for a host
    #[arg(long)]
    no_host: bool,
    /// Run the teams that wait for a host as jobs, on the Kubernetes or Nomad that this file describes
    #[arg(long, value_name = "FILE", conflicts_with_all = ["demo", "temporary"])]
    cluster: Option<PathBuf>,
    /// Delete a team with its activity and audit trail this long after its end, such as 90d [default: never]
    #[arg(long, value_name = "DAYS")]
    retain: Option<Retention>,
    /// Show scripted agents at work on a scratch repository, with no account and no engine
    #[arg(long, conflicts_with_all = ["no_host", "temporary"])]
    pub(crate) demo: bool,
    /// End when no command uses the folder. `kedalio run` starts its server this way
    #[arg(long, hide = true, conflicts_with = "public_url")]
    pub(crate) temporary: bool,
}

#[derive(Debug)]
pub(crate) struct Server {
    api: HttpServer,
    readiness: Readiness,
    service: Service,
    host: Option<Host>,
    cluster: Option<ClusterClient>,
    options: ServerOptions,
    _host_lock: Option<File>,
    _lock: Option<ServerLock>,
}

impl Server {
    /// Returns once the API answers, and the host has said what it can run. Of the servers
    /// that share a folder, the first that wants a host has it.
    pub(crate) async fn start(
        folder: &DataFolder,
        service: Service,
        mut lock: Option<ServerLock>,
        options: &ServerOptions,
        connect_host: impl AsyncFnOnce(&Service, &DataFolder, &str) -> Result<Host>,
    ) -> Result<Self> {
        let cluster = options.cluster.as_deref().map(ClusterClient::open).transpose()?;
        if let Some(cluster) = &cluster {
            service.jobs().enrol(cluster).await?;
        }
        let (listener, readiness) = (listen(&options.listen).await?, Readiness::default());
        let local = PublicUrl::local(listener.local_addr()?.port());
        if options.temporary {
            service.settings().set_temporary_url(local);
        } else {
            service.settings().set_public_url(options.public_url.clone(), local).await?;
        }
        let router = router(&service, readiness.clone());
        let router = if options.demo { router.layer(Extension(Demo)) } else { router };
        let api = HttpServer::start(listener, router)?;
        let url = &api.url;
        // A later server with no host must not be in the way of one that starts beside it.
        let needs_host_lock = lock.is_some() || !options.no_host;
        let mut host_lock = if needs_host_lock { folder.try_host_lock()? } else { None };
        if needs_host_lock && host_lock.is_none() {
            tracing::info!("another server has this folder's host, so this one runs no agents");
        }
        if let Some(_lock) = host_lock.take_if(|_| options.no_host) {
            service.hosts().retire_own_host().await?;
        }
        let host = match host_lock {
            Some(_) => Some(connect_host(&service, folder, url).await?),
            None => None,
        };
        if let Some(lock) = &mut lock {
            lock.publish(&ServerAddress { url: url.clone(), is_temporary: options.temporary })?;
        }
        for key in service.admin().missing_keys().await? {
            let file = key.display();
            tracing::warn!(%file, "some secrets cannot be opened until this key is copied here");
        }
        readiness.announce();
        tracing::info!(url, version = env!("CARGO_PKG_VERSION"), "the server is ready");
        let options = options.clone();
        Ok(Self {
            api,
            readiness,
            service,
            host,
            cluster,
            options,
            _host_lock: host_lock,
            _lock: lock,
        })
    }

    pub(crate) fn url(&self) -> &str {
        &self.api.url
    }

    /// Works until `shutdown`. Each part then ends before the one that it needs: the host saves
    /// its runs through the API, and the API's last calls add to the service's audit trail.
    pub(crate) async fn run(self, shutdown: CancellationToken) -> Result<()> {
        let api_closed = CancellationToken::new();
        let http = async {
            let _closed = api_closed.drop_guard_ref();
            let hosted = run_host(self.host, &self.readiness, &shutdown).await;
            self.readiness.close();
            self.api.close().await;
            hosted
        };
        let background_jobs = async {
            if self.options.temporary {
                self.service.run_live_teams(&api_closed).await
            } else {
                self.service.run(api_closed.clone()).await
            }
        };
        let pruning = async {
            if let Some(retention) = self.options.retain {
                api_closed.run_until_cancelled(self.service.teams().run_retention(retention)).await;
            }
        };
        let cluster_jobs = async {
            if let Some(cluster) = &self.cluster {
                api_closed.run_until_cancelled(self.service.jobs().run(cluster)).await;
            }
        };
        let (hosted, (), (), ()) = tokio::join!(http, background_jobs, pruning, cluster_jobs);
        hosted.inspect(|()| tracing::info!("the server has shut down"))
    }
}

/// Runs the host, if there is one, until `shutdown`, and then lets it save its runs.
async fn run_host(
    host: Option<Host>,
    readiness: &Readiness,
    shutdown: &CancellationToken,
) -> Result<()> {
    let Some(host) = host else {
        shutdown.cancelled().await;
        return Ok(());
    };
    let mut hosting = pin!(host.run(shutdown.clone()));
    if let Some(ended) = shutdown.run_until_cancelled(&mut hosting).await {
        return Ok(ended?);
    }
    readiness.withdraw();
    Ok(timeout(HOST_TIMEOUT, hosting).await.ok().context(
        "the host did not save its runs in time; their working trees are kept, and the next \
         server on this folder takes them up",
    )??)
}

async fn listen(address: &str) -> Result<TcpListener> {
    TcpListener::bind(address).await.with_context(|| {
        format!("cannot listen on {address}; name a free address with --listen, as HOST:PORT")
    })
}

/// Everything that is served over HTTP: the API, the connector and the app.
fn router(service: &Service, readiness: Readiness) -> Router {
    kedalio_server::router(service.clone(), readiness, kedalio_web::router(service))
}

/// Serves on a free loopback port until the process ends, and returns the address.
pub(crate) async fn serve_on_loopback(service: &Service) -> Result<String> {
    let listener = listen(ANY_LOOPBACK_PORT).await?;
    Ok(HttpServer::start(listener, router(service, Readiness::default()))?.url)
}

/// Starts the host inside the server. The caller must have the folder's host lock.
pub(crate) async fn connect_own_host(
    service: &Service,
    folder: &DataFolder,
    url: &str,
) -> Result<Host> {
    // New at each start and kept only in memory, so there is no file for an agent to read.
    let token = service.hosts().enrol_own_host().await?;
    let config =
        HostConfig::from_env(url, token, folder.host_folder()).with_hidden_path(folder.path());
    Ok(Host::connect(config.with_guarded_path(&folder.path().join(VAULT_FOLDER))).await?)
}
