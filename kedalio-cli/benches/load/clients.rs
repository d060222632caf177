//! Minimal HTTP clients for the load benchmark, so that a measured rate is the server's.

use std::cell::Cell;
use std::time::{Duration, Instant};

use futures_util::future::try_join_all;
use serde_json::Value;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::BenchResult;

pub(crate) const CLIENTS: usize = 32;

/// One kept connection, with one request on it at a time.
pub(crate) struct Connection {
    stream: TcpStream,
    answer: Vec<u8>,
}

impl Connection {
    pub(crate) async fn to(url: &str) -> BenchResult<Self> {
        let stream = TcpStream::connect(url.trim_start_matches("http://")).await?;
        stream.set_nodelay(true)?;
        Ok(Self { stream, answer: Vec::new() })
    }

    pub(crate) async fn all_to(url: &str) -> BenchResult<Vec<Self>> {
        try_join_all((0..CLIENTS).map(|_| Self::to(url))).await
    }

    pub(crate) async fn health(&mut self) -> BenchResult<()> {
        self.send("GET /healthz HTTP/1.1\r\nhost: bench\r\n\r\n").await.map(drop)
    }

    pub(crate) async fn post(&mut self, token: &str, path: &str, body: &str) -> BenchResult<&str> {
        self.call("POST", token, path, body).await
    }

    pub(crate) async fn call(
        &mut self,
        method: &str,
        token: &str,
        path: &str,
        body: &str,
    ) -> BenchResult<&str> {
        let head = format!(
            "host: bench\r\nauthorization: Bearer {token}\r\ncontent-length: {}",
            body.len()
        );
        self.send(&format!("{method} /api/v1{path} HTTP/1.1\r\n{head}\r\n\r\n{body}")).await
    }

    pub(crate) async fn post_json(
        &mut self,
        token: &str,
        path: &str,
        body: Value,
    ) -> BenchResult<Value> {
        Ok(serde_json::from_str(self.post(token, path, &body.to_string()).await?)?)
    }

    /// Returns the body of an answer that is a success.
    async fn send(&mut self, request: &str) -> BenchResult<&str> {
        self.stream.write_all(request.as_bytes()).await?;
        self.answer.clear();
        let start = loop {
            if self.stream.read_buf(&mut self.answer).await? == 0 {
                return Err("the server hung up".into());
            }
            if let Some(start) = body_start(&self.answer) {
                break start;
            }
        };
        let answer = std::str::from_utf8(&self.answer)?;
        if answer.starts_with("HTTP/1.1 20") { Ok(&answer[start..]) } else { Err(answer.into()) }
    }
}

/// Once the answer is whole.
fn body_start(answer: &[u8]) -> Option<usize> {
    let (head, body) = std::str::from_utf8(answer).ok()?.split_once("\r\n\r\n")?;
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")).unwrap_or("0");
    (body.len() >= length.parse().ok()?).then_some(head.len() + 4)
}

/// Has every client repeat `work` for `time`, and returns how often a second they did it in all.
pub(crate) async fn rate<C>(
    clients: &mut [C],
    time: Duration,
    work: impl AsyncFn(&mut C) -> BenchResult<()>,
) -> BenchResult<f64> {
    let (start, done) = (Instant::now(), Cell::new(0_u32));
    let client = async |client: &mut C| {
        while start.elapsed() < time {
            work(client).await?;
            done.set(done.get() + 1);
        }
        BenchResult::Ok(())
    };
    try_join_all(clients.iter_mut().map(client)).await?;
    Ok(f64::from(done.get()) / start.elapsed().as_secs_f64())
}

/// Has the clients share `count` repeats of `work`, and returns the results.
pub(crate) async fn repeat<C, T>(
    clients: &mut [C],
    count: usize,
    work: impl AsyncFn(&mut C) -> BenchResult<T>,
) -> BenchResult<Vec<T>> {
    let begun = Cell::new(0);
    let client = async |client: &mut C| {
        let mut results = Vec::new();
        while begun.replace(begun.get() + 1) < count {
            results.push(work(client).await?);
        }
        BenchResult::Ok(results)
    };
    Ok(try_join_all(clients.iter_mut().map(client)).await?.into_iter().flatten().collect())
}
