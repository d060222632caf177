//! A small web server for tests of the network, which records all that reaches it.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

use kedalio_api::http::crypto_provider;
use rustls::pki_types::PrivateKeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use socket2::{Domain, Socket, Type};

/// Answers each request with `hello from` and its address. As a proxy, it answers inside the tunnel.
pub struct Site {
    /// In PEM, if it speaks TLS.
    pub certificate: String,
    received: Arc<Mutex<Vec<String>>>,
}

impl Site {
    pub fn http(address: &str) -> Self {
        Self::start(address, None, String::new())
    }

    pub fn https(address: &str, name: &str) -> Self {
        let made = rcgen::generate_simple_self_signed([name.to_owned()]).unwrap();
        let key = PrivateKeyDer::try_from(made.signing_key.serialize_der()).unwrap();
        let config = ServerConfig::builder_with_provider(crypto_provider().into());
        let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
        let config = config.with_single_cert(vec![made.cert.der().clone()], key).unwrap();
        Self::start(address, Some(config.into()), made.cert.pem())
    }

    fn start(address: &str, tls: Option<Arc<ServerConfig>>, certificate: String) -> Self {
        let socket = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
        socket.set_ip_transparent_v4(true).unwrap();
        socket.bind(&address.parse::<SocketAddr>().unwrap().into()).unwrap();
        socket.listen(1024).unwrap();
        let site = Self { certificate, received: Arc::default() };
        let (received, body) = (site.received.clone(), format!("hello from {address}\n"));
        let serve = move |stream: TcpStream| match &tls {
            None => respond(stream, &body, &received),
            Some(tls) => {
                let connection = ServerConnection::new(tls.clone()).unwrap();
                respond(StreamOwned::new(connection, stream), &body, &received)
            }
        };
        thread::spawn(move || {
            for stream in TcpListener::from(socket).incoming().flatten() {
                let serve = serve.clone();
                thread::spawn(move || serve(stream));
            }
        });
        site
    }

    /// The head of each request so far.
    pub fn received(&self) -> Vec<String> {
        self.received.lock().unwrap().clone()
    }
}

fn respond(stream: impl Read + Write, body: &str, received: &Mutex<Vec<String>>) -> io::Result<()> {
    let mut stream = BufReader::new(stream);
    loop {
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") && stream.read_line(&mut head)? > 0 {}
        if head.is_empty() {
            return Ok(());
        }
        let is_tunnel = head.starts_with("CONNECT");
        received.lock().unwrap().push(head);
        let rest = format!("Connection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len());
        write!(stream.get_mut(), "HTTP/1.1 200 OK\r\n{}", if is_tunnel { "\r\n" } else { &rest })?;
        stream.get_mut().flush()?;
    }
}
