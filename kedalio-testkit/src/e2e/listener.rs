//! A mock HTTP server on loopback that records the requests it receives.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::Bytes;
use axum::http::StatusCode;
use axum::http::request::Parts;
use tokio::net::TcpListener;
use tokio::runtime::{Builder, Runtime};

pub struct Listener {
    pub url: String,
    received: Arc<Mutex<Vec<(Parts, Bytes)>>>,
    _runtime: Runtime,
}

/// A small runtime, for the servers and async clients of a blocking test.
pub fn runtime() -> Runtime {
    Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap()
}

impl Listener {
    pub fn start(respond: fn(&Parts) -> (StatusCode, String)) -> Self {
        let runtime = runtime();
        let socket = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}", socket.local_addr().unwrap());
        let received = Arc::new(Mutex::new(Vec::new()));
        let log = received.clone();
        let router = Router::new().fallback(async move |head: Parts, body: Bytes| {
            let response = respond(&head);
            log.lock().unwrap().push((head, body));
            response
        });
        runtime.spawn(axum::serve(socket, router).into_future());
        Self { url, received, _runtime: runtime }
    }

    /// The POST requests whose path ends with `ending`.
    pub fn posts(&self, ending: &str) -> Vec<(Parts, Bytes)> {
        let matches = |head: &Parts| head.method == "POST" && head.uri.path().ends_with(ending);
        self.received.lock().unwrap().iter().filter(|(head, _)| matches(head)).cloned().collect()
    }
}
