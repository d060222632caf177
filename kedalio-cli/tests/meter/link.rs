//! A relay in front of the provider, which can go away as a network does.

use std::net::SocketAddr;

use kedalio_testkit::e2e::EngineFixture;
use tokio::io::copy_bidirectional;
use tokio::net::{TcpSocket, TcpStream};
use tokio::task::{JoinHandle, JoinSet};

use crate::provider::Provider;

pub(crate) struct Link {
    /// Bound and never listening, so that the port stays this test's and refuses connections.
    reserved: TcpSocket,
    provider: SocketAddr,
    relay: Option<JoinHandle<()>>,
}

fn bound(address: SocketAddr) -> TcpSocket {
    let socket = TcpSocket::new_v4().unwrap();
    socket.set_reuseaddr(true).and_then(|()| socket.set_reuseport(true)).unwrap();
    socket.bind(address).unwrap();
    socket
}

impl Link {
    /// It starts cut.
    pub(crate) fn before(env: &mut EngineFixture, provider: &Provider) -> Self {
        let reserved = bound("127.0.0.1:0".parse().unwrap());
        let url = format!("http://{}", reserved.local_addr().unwrap());
        env.variables
            .extend([("OPENAI_BASE_URL", format!("{url}/v1")), ("ANTHROPIC_BASE_URL", url)]);
        Self {
            reserved,
            provider: provider.url.trim_start_matches("http://").parse().unwrap(),
            relay: None,
        }
    }

    pub(crate) fn connect(&mut self, env: &EngineFixture) {
        let (socket, provider) = (bound(self.reserved.local_addr().unwrap()), self.provider);
        let listener = env.block_on(async { socket.listen(128).unwrap() });
        self.relay = Some(env.runtime.spawn(async move {
            let mut connections = JoinSet::new();
            while let Ok((mut near, _)) = listener.accept().await {
                connections.spawn(async move {
                    copy_bidirectional(&mut near, &mut TcpStream::connect(provider).await?).await
                });
            }
        }));
    }

    pub(crate) fn cut(&mut self) {
        self.relay.take().unwrap().abort();
    }
}
