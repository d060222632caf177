//! A port for something that only this machine's engines may reach.

use std::net::{Ipv4Addr, SocketAddr};

use tokio::net::TcpListener;

use crate::error::HostError;

/// Listens on a free port. `what` names the listener in an error.
pub(crate) fn listen(what: &str) -> Result<(SocketAddr, TcpListener), HostError> {
    let listen = || {
        let listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        Ok((listener.local_addr()?, TcpListener::from_std(listener)?))
    };
    listen().map_err(|error: std::io::Error| {
        HostError::Run(format!("{what} cannot listen on loopback: {error}"))
    })
}
