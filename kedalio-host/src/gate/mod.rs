//! The push gate: a small git server on loopback, which is one tree's `origin`.
//!
//! Whatever starts a push, be it a script, an alias or a setting, git tells the gate the refs that
//! it really moves. The server judges those and the files that they change, and the host then
//! pushes them with the forge's token.

mod checks;
mod protocol;

use std::sync::Arc;

use axum::Router;
use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::{CONTENT_ENCODING, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use kedalio_api::{Client, Push};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio_util::io::ReaderStream;
use tokio_util::sync::{CancellationToken, DropGuard};
use uuid::Uuid;

use self::checks::{authorize_edits, authorize_refs, screen};
use crate::error::{HostError, Result};
use crate::loopback::Loopback;
use crate::publisher::BranchPublisher;

/// A push stays in memory until it is judged.
const REQUEST_MEBIBYTES_MAX: usize = 256;
const UPLOAD: &str = "git-upload-pack";
const RECEIVE: &str = "git-receive-pack";

/// An open gate. It closes when it is dropped, and cuts the pushes in flight.
#[derive(Debug)]
pub(crate) struct PushGate {
    pub(crate) port: u16,
    _closing: DropGuard,
}

struct GateState {
    /// The unguessable start of every path, since any user of the machine can reach loopback.
    root: String,
    /// Has the run's token.
    client: Client,
    publisher: Arc<BranchPublisher>,
    closing: CancellationToken,
}

impl PushGate {
    /// Opens a gate, and makes it the `origin` of the publisher's tree.
    pub(crate) fn open(client: Client, publisher: Arc<BranchPublisher>) -> Result<Self> {
        let port = Loopback::bind("the push gate")?;
        let root = format!("/{}/origin", Uuid::new_v4().simple());
        publisher.tree.set_origin(&format!("http://{}{root}", port.address))?;
        let state = Arc::new(GateState { root, client, publisher, closing: port.closing.clone() });
        let router = Router::new().fallback(serve).with_state(state);
        Ok(Self { port: port.address.port(), _closing: port.serve(router).0 })
    }
}

/// Git shows the text of an error to whoever ran it.
async fn serve(State(state): State<Arc<GateState>>, request: Request) -> Response {
    match state.closing.run_until_cancelled(state.handle(request)).await {
        Some(Ok(response)) => response,
        Some(Err(error)) => (StatusCode::BAD_GATEWAY, format!("Kedalio: {error}.")).into_response(),
        None => StatusCode::GONE.into_response(),
    }
}

impl GateState {
    async fn handle(&self, request: Request) -> Result<Response> {
        let (head, body) = request.into_parts();
        // A push to the repository's own address comes here too, with whatever ending it had.
        let path = head.uri.path().strip_prefix(&self.root).unwrap_or_default();
        let path = path.trim_start_matches('/').trim_start_matches(".git").trim_start_matches('/');
        let query = head.uri.query().unwrap_or_default();
        let (service, kind) = match (head.method.as_str(), path, query.strip_prefix("service=")) {
            ("GET", "info/refs", Some(service @ (UPLOAD | RECEIVE))) => (service, "advertisement"),
            ("POST", service @ (UPLOAD | RECEIVE), None) => (service, "result"),
            _ => return Ok(StatusCode::NOT_FOUND.into_response()),
        };
        let Ok(body) = to_bytes(body, REQUEST_MEBIBYTES_MAX << 20).await else {
            return Ok(StatusCode::PAYLOAD_TOO_LARGE.into_response());
        };
        let content_type = [(CONTENT_TYPE, format!("application/x-{service}-{kind}"))];
        match path {
            RECEIVE => return Ok((content_type, self.receive(&body).await?).into_response()),
            UPLOAD => {}
            _ => self.publisher.remote().await?.refresh_mirror().await?,
        }

        let header = |name| head.headers.get(name).and_then(|value| value.to_str().ok());
        let request = [
            ("REQUEST_METHOD", head.method.as_str()),
            ("PATH_INFO", &format!("/{path}")),
            ("QUERY_STRING", query),
            ("CONTENT_TYPE", header(CONTENT_TYPE).unwrap_or_default()),
            ("HTTP_CONTENT_ENCODING", header(CONTENT_ENCODING).unwrap_or_default()),
        ];
        let output = self.publisher.tree.store.serve(&request, body.into())?;
        let mut headers = BufReader::new(output).lines();
        while headers.next_line().await.is_ok_and(|line| line.is_some_and(|line| !line.is_empty()))
        {
        }
        let content = Body::from_stream(ReaderStream::new(headers.into_inner()));
        Ok((content_type, content).into_response())
    }

    /// Returns git's report on the push in `body`. A refusal is part of that report.
    async fn receive(&self, body: &[u8]) -> Result<Vec<u8>> {
        let Self { client, publisher, .. } = self;
        let unreadable = || HostError::Run("that is not a push of git's".to_owned());
        let mut received = protocol::read_push(body).ok_or_else(unreadable)?;
        // Git tries the address with an empty push before it sends a large one.
        if received.moves.is_empty() {
            return Ok(Vec::new());
        }
        let forwarded = async {
            let (tree, moves) = (&publisher.tree, &mut received.moves);
            tree.store.receive_pack(moves, received.pack.to_vec()).await?;
            screen(publisher, moves).await?;
            let push = Push { updates: moves.iter().map(|moved| moved.update.clone()).collect() };
            authorize_refs(client, &tree.run, &push).await?;
            authorize_edits(publisher, moves).await?;
            publisher.forward(moves).await?;
            Ok::<_, HostError>(client.push_landed(&tree.run, &push).await?)
        };
        let refusal = forwarded.await.err().map(|error| format!("Kedalio: {error}\n"));
        Ok(received.report(refusal.as_deref()))
    }
}
