//! A run's own network: a private loopback, and the host as its only way out.
//!
//! The namespace has no device that leads anywhere. Whatever leaves it is carried by this module,
//! so if that stops, nothing does.

mod dns;
mod gateway;
mod greeting;
mod interceptor;
mod relay;
mod routes;
mod upstream;

use std::net::{Ipv4Addr, SocketAddr, SocketAddrV4};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;
use std::{fs, io};

use kedalio_api::Endpoint;
use kedalio_core::ToolCall;
use parking_lot::Mutex;
use tempfile::TempDir;
use tokio::net::{TcpListener, TcpStream, UdpSocket};
use tokio::process::Child;
use tokio::sync::{Semaphore, SetOnce};
use tokio_util::sync::{CancellationToken, DropGuard};

use self::dns::Names;
pub(crate) use self::gateway::Gateway;
use self::interceptor::{Intercepted, Interceptor};
use crate::error::{At, HostError, Result};
use crate::namespace::{Handle, Namespace};
use crate::reaper;
use crate::sandbox::Additions;

/// Further connections wait, so that one run cannot use up the host's descriptors.
const CONNECTIONS_MAX: usize = 512;
/// After an error such as a lack of descriptors. A program sends its SYN again by itself.
const ERROR_PAUSE: Duration = Duration::from_millis(10);

/// The host applies its proxy itself, and the password in one stays outside.
const PROXY_VARIABLES: [&str; 6] =
    ["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy"];

/// One run's network. Dropping it cuts every connection.
#[derive(Debug)]
pub(crate) struct Network {
    shared: Arc<Shared>,
    /// For the resolver's files.
    folder: TempDir,
    _closing: DropGuard,
}

#[derive(Debug)]
struct Shared {
    namespace: Arc<Namespace>,
    gateway: Gateway,
    names: Mutex<Names>,
    connections: Arc<Semaphore>,
    /// Set when registries on the host's loopback can be reached.
    ready: SetOnce<()>,
    /// Cancelled when the network is dropped, or its helper has died.
    closing: CancellationToken,
}

/// Why this machine cannot give a run its own network, and how to fix that.
pub(crate) async fn problem(bubblewrap: &Path) -> Option<String> {
    create(bubblewrap).await.err().map(|error| error.to_string())
}

async fn create(bubblewrap: &Path) -> Result<(Arc<Namespace>, Interceptor, Child)> {
    let created = async {
        let (namespace, helper) = Namespace::create(bubblewrap, &reaper::NETWORK_HELPER).await?;
        let namespace = Arc::new(namespace);
        io::Result::Ok((namespace.clone(), Interceptor::new(namespace)?, helper))
    };
    created.await.map_err(|error| {
        HostError::Run(format!(
            "Each agent gets a network of its own, and this machine cannot make one ({error}). \
             Let bubblewrap make network namespaces: set the sysctl user.max_net_namespaces above \
             0, and under systemd allow `net` in RestrictNamespaces and AF_NETLINK in \
             RestrictAddressFamilies, as docs/network.md shows. Then start the host again."
        ))
    })
}

impl Network {
    /// `run` is the run's folder.
    pub(crate) async fn open(bubblewrap: &Path, run: &Path, gateway: Gateway) -> Result<Self> {
        let folder = TempDir::with_prefix_in("network-", run).at(run)?;
        let (namespace, interceptor, mut helper) = create(bubblewrap).await?;
        let shared = Arc::new(Shared {
            namespace,
            gateway,
            names: Mutex::default(),
            connections: Arc::new(Semaphore::new(CONNECTIONS_MAX)),
            ready: SetOnce::new(),
            closing: CancellationToken::new(),
        });
        let _closing = shared.closing.clone().drop_guard();
        let network = Self { shared: shared.clone(), folder, _closing };
        let closing = shared.closing.clone();
        shared.spawn(async move {
            let _ = helper.wait().await;
            closing.cancel();
        });
        shared.spawn(shared.clone().intercept(interceptor));
        shared.spawn(shared.clone().serve_names(shared.name_server().map_err(cannot_listen)?));
        for service in &shared.gateway.local_services {
            shared.serve_on_loopback(service).map_err(cannot_listen)?;
        }
        network.shared.spawn(async move {
            for registry in shared.gateway.packages.loopback_endpoints().await {
                if let Err(error) = shared.serve_on_loopback(&registry) {
                    shared.gateway.note_unreachable(&registry, &error.to_string());
                }
            }
            let _ = shared.ready.set(());
        });
        Ok(network)
    }

    /// Puts a sandbox into this network.
    pub(crate) fn add_to(&self, additions: &mut Additions) -> Result<()> {
        let machine = rustix::system::uname().nodename().to_string_lossy().into_owned();
        let files = [
            ("resolv.conf", format!("nameserver {}\nsearch .\n", dns::ADDRESS.ip())),
            ("hosts", format!("127.0.0.1 localhost {machine}\n::1 ip6-localhost ip6-loopback\n")),
        ];
        for (name, content) in files {
            let source = self.folder.path().join(name);
            fs::write(&source, content).at(&source)?;
            additions.files.push((Path::new("/etc").join(name), source));
        }
        additions.namespaces = self.shared.namespace.paths();
        additions.variables.extend(PROXY_VARIABLES.map(|name| (name.to_owned(), None)));
        self.shared.gateway.packages.add_to(additions);
        Ok(())
    }

    /// Makes a port of the host's loopback, such as the meter's, reachable on the run's.
    pub(crate) fn forward(&self, port: u16) -> Result<()> {
        let address = SocketAddrV4::new(Ipv4Addr::LOCALHOST, port);
        let listener = interceptor::listen(&self.shared.namespace, address);
        let relay = move |mut client| async move {
            let mut server = TcpStream::connect(address).await?;
            server.set_nodelay(true)?;
            relay::both_ways(&mut client, &mut server).await
        };
        // A limit of its own, so that a busy install cannot keep the engine from its model.
        let connections = Arc::new(Semaphore::new(CONNECTIONS_MAX));
        self.shared.accept(listener.map_err(cannot_listen)?, connections, relay);
        Ok(())
    }

    /// Runs the set-up command, with all of the public internet in reach.
    pub(crate) async fn with_internet<T>(&self, setup: impl Future<Output = T>) -> T {
        self.wait_until_ready().await;
        self.shared.gateway.is_setting_up.store(true, Ordering::SeqCst);
        let outcome = setup.await;
        self.shared.gateway.is_setting_up.store(false, Ordering::SeqCst);
        outcome
    }

    /// Prepares for a call that was allowed. The engine makes a `WebFetch` from inside the sandbox.
    pub(crate) async fn prepare_for(&self, call: &ToolCall) {
        let url = call.input["url"].as_str().filter(|_| call.tool == "WebFetch");
        if let Some(host) =
            url.and_then(|url| url::Url::parse(url).ok()?.host_str().map(Into::into))
        {
            self.shared.gateway.give_pass(host);
        }
        self.wait_until_ready().await;
    }

    async fn wait_until_ready(&self) {
        self.shared.closing.run_until_cancelled(self.shared.ready.wait()).await;
    }

    /// Waits for the network to stop working.
    pub(crate) async fn failure(&self) -> HostError {
        self.shared.closing.cancelled().await;
        HostError::Run("its network stopped, since the host's helper process was ended".to_owned())
    }
}

impl Shared {
    fn spawn(&self, task: impl Future<Output: Send> + Send + 'static) {
        tokio::spawn(self.closing.clone().run_until_cancelled_owned(task));
    }

    fn name_server(&self) -> io::Result<UdpSocket> {
        let socket = self.namespace.socket(Handle::Udp)?;
        socket.set_nonblocking(true)?;
        socket.bind(&dns::ADDRESS.into())?;
        UdpSocket::from_std(socket.into())
    }

    async fn serve_names(self: Arc<Self>, socket: UdpSocket) {
        let mut query = [0; 512];
        loop {
            let Ok((length, client)) = socket.recv_from(&mut query).await else { continue };
            let response = self.names.lock().respond(&query[..length]);
            if let Some(response) = response {
                let _ = socket.send_to(&response, client).await;
            }
        }
    }

    async fn intercept(self: Arc<Self>, mut interceptor: Interceptor) {
        let endpoint = |address: SocketAddrV4| Endpoint {
            host: self.names.lock().host_at(*address.ip()),
            port: address.port(),
        };
        while let Ok(permit) = self.connections.clone().acquire_owned().await {
            match interceptor.next().await {
                Ok(Intercepted::Accepted(client)) => {
                    let Ok(SocketAddr::V4(dialled)) = client.local_addr() else { continue };
                    let (shared, endpoint) = (self.clone(), endpoint(dialled));
                    self.spawn(
                        async move { (shared.gateway.serve(client, endpoint).await, permit) },
                    );
                }
                Ok(Intercepted::PortTaken(dialled)) => {
                    let cause = "a server of yours has that port on every address. Have it listen \
                                 on 127.0.0.1";
                    self.gateway.note_unreachable(&endpoint(dialled), cause);
                }
                Err(_) => tokio::time::sleep(ERROR_PAUSE).await,
            }
        }
    }

    /// Loopback is not intercepted, so an endpoint on the host's needs a listener on the run's.
    fn serve_on_loopback(self: &Arc<Self>, endpoint: &Endpoint) -> io::Result<()> {
        let is_localhost = endpoint.host.rsplit('.').next() == Some("localhost");
        let address = if is_localhost { Ok(Ipv4Addr::LOCALHOST) } else { endpoint.host.parse() };
        let Some(address) = address.ok().filter(Ipv4Addr::is_loopback) else { return Ok(()) };
        let listener =
            match interceptor::listen(&self.namespace, SocketAddrV4::new(address, endpoint.port)) {
                // The same service under another name.
                Err(error) if error.kind() == io::ErrorKind::AddrInUse => return Ok(()),
                listener => listener?,
            };
        let (shared, endpoint) = (self.clone(), endpoint.clone());
        self.accept(listener, self.connections.clone(), move |client| {
            let (shared, endpoint) = (shared.clone(), endpoint.clone());
            async move { shared.gateway.serve(client, endpoint).await }
        });
        Ok(())
    }

    fn accept<Served: Future<Output = io::Result<()>> + Send + 'static>(
        self: &Arc<Self>,
        listener: TcpListener,
        connections: Arc<Semaphore>,
        serve: impl Fn(TcpStream) -> Served + Send + 'static,
    ) {
        let shared = self.clone();
        self.spawn(async move {
            while let Ok(permit) = connections.clone().acquire_owned().await {
                match listener.accept().await {
                    Ok((client, _)) => {
                        let served = serve(client);
                        shared.spawn(async move { (served.await, permit) });
                    }
                    Err(_) => tokio::time::sleep(ERROR_PAUSE).await,
                }
            }
        });
    }
}

fn cannot_listen(error: io::Error) -> HostError {
    HostError::Run(format!("the host cannot listen in the run's network: {error}"))
}
