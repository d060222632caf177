//! HTTP servers on a loopback port, for the meter, the push gate and Codex's hooks.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};

use axum::Router;
use axum::serve::ListenerExt;
use tokio::net::TcpListener;
use tokio::task::JoinHandle;
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::error::{HostError, Result};

/// A free port on loopback. Any user of the machine can reach it, so each server checks a secret.
pub(crate) struct Loopback {
    pub(crate) address: SocketAddr,
    /// Cancelled when the server closes. Handlers use it to cut the requests in flight.
    pub(crate) closing: CancellationToken,
    listener: TcpListener,
}

impl Loopback {
    /// `name` names the server in an error.
    pub(crate) fn bind(name: &str) -> Result<Self> {
        let bind = || {
            let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
            listener.set_nonblocking(true)?;
            let (address, closing) = (listener.local_addr()?, CancellationToken::new());
            io::Result::Ok(Self { address, closing, listener: TcpListener::from_std(listener)? })
        };
        bind().map_err(|error| HostError::Run(format!("{name} cannot listen on loopback: {error}")))
    }

    /// Serves in a new task until the guard is dropped.
    pub(crate) fn serve(self, router: Router) -> (DropGuard, JoinHandle<io::Result<()>>) {
        // Otherwise the system delays a small chunk until the one before is acknowledged.
        let listener = self.listener.tap_io(|connection| drop(connection.set_nodelay(true)));
        let closed = self.closing.clone().cancelled_owned();
        let server = axum::serve(listener, router).with_graceful_shutdown(closed);
        (self.closing.drop_guard(), tokio::spawn(server.into_future()))
    }
}
