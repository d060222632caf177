//! Has each outward connection of a run decided, and then relays it, serves it or refuses it.

use std::collections::HashMap;
use std::io;
use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use kedalio_api::{Client, Endpoint, is_public_address};
use kedalio_core::{Access, Connection, ConnectionRefusal, RefusedConnection, Ruling, RunId};
use parking_lot::Mutex;
use tokio::io::AsyncWriteExt;
use tokio::net::TcpStream;
use tokio::sync::mpsc;

use super::upstream::Route;
use super::{greeting, relay};
use crate::notices::Notices;
use crate::packages::{PackageProxy, PackageRefusal};
use crate::text::reason_lines;

/// How soon a `WebFetch` call that was allowed must connect.
const PASS_LIFETIME: Duration = Duration::from_secs(60);

/// What decides and serves one run's connections.
#[derive(Debug)]
pub(crate) struct Gateway {
    run: RunId,
    /// Has the run's token.
    client: Client,
    notices: Notices,
    pub(super) packages: Arc<PackageProxy>,
    pub(super) local_services: Vec<Endpoint>,
    /// While the set-up command runs, no rule applies.
    pub(super) is_setting_up: AtomicBool,
    /// Hosts to which one connection is allowed, each with the time when that was given.
    passes: Mutex<HashMap<String, Instant>>,
}

/// Where a connection goes.
enum Destination {
    Service(Route),
    Internet(Route),
    Packages,
}

/// Why a connection goes nowhere.
enum Failure {
    Rules(Ruling),
    Refused(ConnectionRefusal),
    Unreachable(String),
}

impl<E: std::error::Error> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Unreachable(error.to_string())
    }
}

impl Gateway {
    pub(crate) fn new(
        run: RunId,
        client: Client,
        notices: Notices,
        packages: Arc<PackageProxy>,
        local_services: Vec<Endpoint>,
    ) -> Self {
        let (is_setting_up, passes) = Default::default();
        Self { run, client, notices, packages, local_services, is_setting_up, passes }
    }

    pub(super) fn give_pass(&self, host: String) {
        let mut passes = self.passes.lock();
        passes.retain(|_, given| given.elapsed() < PASS_LIFETIME);
        passes.insert(host, Instant::now());
    }

    pub(super) fn note_unreachable(&self, endpoint: &Endpoint, cause: &str) -> String {
        let notice = format!("{}:{} could not be reached: {cause}.", endpoint.host, endpoint.port);
        self.notices.add(notice.clone());
        notice
    }

    /// An error here ends only this connection, which is how its program learns of it.
    pub(super) async fn serve(&self, mut client: TcpStream, endpoint: Endpoint) -> io::Result<()> {
        let failure = match self.decide(&endpoint).await {
            Ok(Destination::Packages) => {
                self.serve_packages(client, endpoint).await;
                return Ok(());
            }
            Ok(Destination::Service(route)) => match route.connect().await {
                Ok(mut server) => return relay::both_ways(&mut client, &mut server).await,
                Err(error) => error.into(),
            },
            Ok(Destination::Internet(route)) => match route.connect().await {
                Ok(server) => return self.relay_by_name(client, server, &endpoint).await,
                Err(error) => error.into(),
            },
            Err(failure) => failure,
        };
        let (status, reason) = match failure {
            Failure::Unreachable(cause) => {
                ("502 Bad Gateway", self.note_unreachable(&endpoint, &cause))
            }
            Failure::Refused(cause) => ("403 Forbidden", self.report(&endpoint, cause).await),
            Failure::Rules(ruling) => {
                let reason = refusal_by_rules(&endpoint, &ruling);
                self.notices.add(reason.clone());
                ("403 Forbidden", reason)
            }
        };
        greeting::refuse(client, status, &reason).await
    }

    /// A name is resolved only once it is allowed, so that no other reaches a name server.
    async fn decide(&self, endpoint: &Endpoint) -> Result<Destination, Failure> {
        let is_service = self.local_services.contains(endpoint);
        let package_host = if is_service { None } else { self.packages.find(endpoint).await };
        let is_known = is_service || package_host.is_some();
        let local = Failure::Refused(ConnectionRefusal::LocalAddress);
        // No answer could allow it, so nobody is asked.
        if !is_known && endpoint.host.parse().is_ok_and(|address| !is_public_address(address)) {
            return Err(local);
        }
        let is_full = self.is_fully_allowed(endpoint, is_known).await?;
        if is_service {
            return Ok(Destination::Service(Route::to_service(endpoint).await?));
        }
        if !is_full || package_host.is_some_and(|host| host.has_token) {
            return Ok(Destination::Packages);
        }
        match Route::public(endpoint).await? {
            Some(route) => Ok(Destination::Internet(route)),
            None if is_known => Ok(Destination::Packages),
            None => Err(local),
        }
    }

    /// False if the rules allow only what the baseline does for a host that `is_known`.
    async fn is_fully_allowed(&self, endpoint: &Endpoint, is_known: bool) -> Result<bool, Failure> {
        let pass = self.passes.lock().remove(&endpoint.host);
        if self.is_setting_up.load(Ordering::SeqCst)
            || pass.is_some_and(|given| given.elapsed() < PASS_LIFETIME)
        {
            return Ok(true);
        }
        let Endpoint { host, port } = endpoint.clone();
        let connection = Connection { host, port, is_package_host: is_known };
        let decided = self.client.decide_connection(&self.run, &connection).await?;
        match decided.access {
            Access::Full => Ok(true),
            Access::Download => Ok(false),
            Access::Refused => Err(Failure::Rules(decided.ruling)),
        }
    }

    async fn relay_by_name(
        &self,
        mut client: TcpStream,
        mut server: TcpStream,
        endpoint: &Endpoint,
    ) -> io::Result<()> {
        if endpoint.host.parse::<IpAddr>().is_ok() {
            return relay::both_ways(&mut client, &mut server).await;
        }
        let ((mut from_client, to_client), (from_server, mut to_server)) =
            (client.split(), server.split());
        let outward = async {
            let Some(greeting) = greeting::read_for(&endpoint.host, &mut from_client).await? else {
                self.report(endpoint, ConnectionRefusal::NameMismatch).await;
                return Err(io::ErrorKind::PermissionDenied.into());
            };
            to_server.write_all(&greeting).await?;
            relay::one_way(from_client, to_server).await
        };
        tokio::try_join!(outward, relay::one_way(from_server, to_client)).map(drop)
    }

    async fn serve_packages(&self, client: TcpStream, endpoint: Endpoint) {
        let (sender, mut refusals) = mpsc::unbounded_channel();
        let reporting = async {
            while let Some(refusal) = refusals.recv().await {
                let cause = match refusal {
                    PackageRefusal::Upload => ConnectionRefusal::Upload,
                    PackageRefusal::UnlistedFile => ConnectionRefusal::UnlistedFile,
                };
                self.report(&endpoint, cause).await;
            }
        };
        tokio::join!(self.packages.serve(client, endpoint.clone(), sender), reporting);
    }

    /// Tells the agent and the server of a refusal that the rules did not make.
    async fn report(&self, endpoint: &Endpoint, cause: ConnectionRefusal) -> String {
        let Endpoint { host, port } = endpoint.clone();
        let why = match cause {
            ConnectionRefusal::Rules => "your rules do not allow it",
            ConnectionRefusal::LocalAddress => &format!(
                "it is on the owner's machine or a private network. Only the owner can open it, \
                 with `kedalio project set --local-service {host}:{port}`"
            ),
            ConnectionRefusal::NameMismatch => "the program then asked for another host's name",
            ConnectionRefusal::Upload => "it is a package host, from which you can only download",
            ConnectionRefusal::UnlistedFile => {
                "it serves only the files that the project's lock files named at the start"
            }
        };
        let reason = format!("A connection to {host}:{port} was refused: {why}.");
        self.notices.add(reason.clone());
        // The refusal stands even if the server cannot list it.
        let _ =
            self.client.report_refusal(&self.run, &RefusedConnection { host, port, cause }).await;
        reason
    }
}

fn refusal_by_rules(Endpoint { host, port }: &Endpoint, ruling: &Ruling) -> String {
    let refused = format!("A connection to {host}:{port} was refused");
    match &ruling.request {
        Some(request) => format!(
            "{refused}, since no rule allows that host. Request {request} asks for it, and you \
             will be told if it is allowed. Go on without it."
        ),
        None => format!("{refused}.{}", reason_lines(&ruling.reasons)),
    }
}
