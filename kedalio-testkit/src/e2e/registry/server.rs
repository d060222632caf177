//! Serves the registry's files over HTTP/1.1, with a thread for each connection.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use rustls::{ServerConfig, ServerConnection, StreamOwned};
use socket2::{Domain, Socket, Type};

use super::{REGISTRY_TOKEN, Received, State};

/// The user `me` and [`REGISTRY_TOKEN`], in base 64.
const BASIC_LOGIN: &str = "bWU6cmVnaXN0cnktdG9rZW4tNWMxZQ==";

/// A network between the registry and its clients.
#[derive(Clone, Copy, Debug)]
pub struct Link {
    /// Before each answer.
    pub delay: Duration,
    /// For each answer.
    pub bytes_per_second: f64,
}

pub(super) fn listen(port: u16, tls: Option<Arc<ServerConfig>>, state: Arc<State>) {
    let socket = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
    socket.set_ip_transparent_v4(true).unwrap();
    socket.set_tcp_nodelay(true).unwrap();
    socket.bind(&SocketAddr::from(([0; 4], port)).into()).unwrap();
    socket.listen(1024).unwrap();
    let serve = move |stream: TcpStream| match &tls {
        None => state.serve(stream),
        Some(tls) => {
            state.serve(StreamOwned::new(ServerConnection::new(tls.clone()).unwrap(), stream))
        }
    };
    thread::spawn(move || {
        for stream in TcpListener::from(socket).incoming().flatten() {
            let serve = serve.clone();
            thread::spawn(move || serve(stream));
        }
    });
}

fn header<'a>(head: &'a str, name: &str) -> &'a str {
    let mut headers = head.lines().filter_map(|line| line.split_once(": "));
    headers.find(|(found, _)| found.eq_ignore_ascii_case(name)).map_or("", |(_, value)| value)
}

impl State {
    fn serve(&self, stream: impl Read + Write) -> io::Result<()> {
        let mut stream = BufReader::new(stream);
        loop {
            let mut head = String::new();
            while !head.ends_with("\r\n\r\n") && stream.read_line(&mut head)? > 0 {}
            let [method, path, ..] = head.split(' ').collect::<Vec<_>>()[..] else { return Ok(()) };
            let mut body = vec![0; header(&head, "content-length").parse().unwrap_or(0)];
            stream.read_exact(&mut body)?;
            self.received.lock().unwrap().push(Received {
                method: method.to_owned(),
                address: format!("{}{path}", header(&head, "host")),
                text: format!("{head}{}", String::from_utf8_lossy(&body)),
            });

            let (start, file) = self.answer(&head, path);
            let length = file.as_ref().map_or(0, |file| file.metadata().unwrap().len());
            thread::sleep(self.link.get().map_or(Duration::ZERO, |link| link.delay));
            let start = format!("HTTP/1.1 {start}\r\nContent-Length: {length}\r\n\r\n");
            stream.get_mut().write_all(start.as_bytes())?;
            if let Some(file) = file.filter(|_| method != "HEAD") {
                self.send(File::open(file)?, stream.get_mut())?;
            }
            stream.get_mut().flush()?;
        }
    }

    /// The status with any headers, and the body.
    fn answer(&self, head: &str, path: &str) -> (String, Option<PathBuf>) {
        let logins = [format!("Bearer {REGISTRY_TOKEN}"), format!("Basic {BASIC_LOGIN}")];
        if header(head, "host") == "private.test"
            && !logins.iter().any(|login| login == header(head, "authorization"))
        {
            return ("401 Unauthorized".into(), None);
        }
        let path = path.split('?').next().unwrap();
        let tails = path.match_indices('/').map(|(at, _)| &path[at + 1..]);
        let names = tails.flat_map(|tail| {
            ["", "index.html", ".json", ".redirect"].map(|ending| format!("{tail}{ending}"))
        });
        let mut files = names.filter(|name| !name.starts_with('/')).map(|it| self.files.join(it));
        let Some(file) = files.find(|file| file.is_file()) else {
            return ("404 Not Found".into(), None);
        };
        let kind = match file.extension().and_then(|ending| ending.to_str()) {
            Some("redirect") => {
                let target = fs::read_to_string(file).unwrap();
                return (format!("302 Found\r\nLocation: {target}"), None);
            }
            Some("html") => "text/html",
            Some("json") => "application/json",
            _ => "application/octet-stream",
        };
        let start = format!("200 OK\r\nSet-Cookie: session=1\r\nContent-Type: {kind}");
        let packed = file.with_added_extension("gzip");
        if header(head, "accept-encoding").contains("gzip") && packed.exists() {
            return (format!("{start}\r\nContent-Encoding: gzip"), Some(packed));
        }
        (start, Some(file))
    }

    fn send(&self, mut file: File, stream: &mut impl Write) -> io::Result<()> {
        let (started, mut sent, mut buffer) = (Instant::now(), 0, vec![0; 64 << 10]);
        while let length @ 1.. = file.read(&mut buffer)? {
            stream.write_all(&buffer[..length])?;
            sent += length;
            if let Some(link) = self.link.get() {
                let due = Duration::from_secs_f64(sent as f64 / link.bytes_per_second);
                thread::sleep(due.saturating_sub(started.elapsed()));
            }
        }
        Ok(())
    }
}
