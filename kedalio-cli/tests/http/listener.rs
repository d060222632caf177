//! A web server of a test's own, on loopback, which keeps what it is sent.
#![allow(clippy::unwrap_used, reason = "a failure here should fail the test")]

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::Bytes;
use axum::http::StatusCode;
use axum::http::request::Parts;
use tokio::net::TcpListener;
use tokio::runtime::{Builder, Runtime};

pub(crate) struct Listener {
    pub(crate) url: String,
    received: Arc<Mutex<Vec<(Parts, Bytes)>>>,
    _runtime: Runtime,
}

impl Listener {
    pub(crate) fn start(answer: fn(&Parts) -> (StatusCode, String)) -> Self {
        let runtime = Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        let socket = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}", socket.local_addr().unwrap());
        let received = Arc::new(Mutex::new(Vec::new()));
        let kept = received.clone();
        let router = Router::new().fallback(async move |head: Parts, body: Bytes| {
            let answered = answer(&head);
            kept.lock().unwrap().push((head, body));
            answered
        });
        runtime.spawn(axum::serve(socket, router).into_future());
        Self { url, received, _runtime: runtime }
    }

    /// What was posted to the paths that end so.
    pub(crate) fn posts(&self, ending: &str) -> Vec<(Parts, Bytes)> {
        let is_it = |head: &Parts| head.method == "POST" && head.uri.path().ends_with(ending);
        self.received.lock().unwrap().iter().filter(|(head, _)| is_it(head)).cloned().collect()
    }
}
