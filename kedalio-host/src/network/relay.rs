//! Moves the bytes of one connection to another inside the kernel, with no copy.

use std::io;

use tokio::io::{AsyncWriteExt, Interest};
use tokio::net::TcpStream;
use tokio::net::tcp::{ReadHalf, WriteHalf};

use crate::platform::{pipe, splice};

const PIPE_BYTES: usize = 256 * 1024;

/// Relays both ways until both have ended, or one fails.
pub(super) async fn both_ways(client: &mut TcpStream, server: &mut TcpStream) -> io::Result<()> {
    let ((from_client, to_client), (from_server, to_server)) = (client.split(), server.split());
    tokio::try_join!(one_way(from_client, to_server), one_way(from_server, to_client)).map(drop)
}

/// Relays until `from` ends, and passes that end on.
pub(super) async fn one_way(from: ReadHalf<'_>, mut to: WriteHalf<'_>) -> io::Result<()> {
    let (output, input) = pipe(PIPE_BYTES)?;
    let (source, sink) = (from.as_ref(), to.as_ref());
    loop {
        let fill = || Ok(splice(source, &input, PIPE_BYTES)?);
        let mut waiting = source.async_io(Interest::READABLE, fill).await?;
        if waiting == 0 {
            return to.shutdown().await;
        }
        while waiting > 0 {
            let drain = || Ok(splice(&output, sink, waiting)?);
            waiting -= sink.async_io(Interest::WRITABLE, drain).await?;
        }
    }
}
