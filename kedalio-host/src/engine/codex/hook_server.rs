//! Serves Codex's hooks and team tools, as two MCP servers on one loopback port.

use std::future::pending;
use std::net::SocketAddr;
use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::StatusCode;
use axum::http::header::AUTHORIZATION;
use axum::middleware::{Next, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use axum::{Json, Router};
use kedalio_api::conversation::StepContent;
use secrecy::{ExposeSecret, SecretString};
use serde_json::{Value, json};
use tokio_util::sync::{CancellationToken, DropGuard};
use uuid::Uuid;

use super::background::Commands;
use crate::driver::{Permission, RunHandle};
use crate::engine::{hook, mcp};
use crate::error::Result;
use crate::loopback::Loopback;

pub(super) const TEAM_TOOLS: &str = "/tools";
pub(super) const HOOKS: &str = "/hooks";

/// Twice the largest call that the server decides, so that the agent gets the server's reason. Past
/// this the hook fails, which blocks the call too.
const MESSAGE_BYTES_MAX: usize = 8 * 1024 * 1024;
/// Fits the hooks' `additionalContextLimit`, past which Codex shows only a part.
const INBOX_BYTES_MAX: usize = 30_000;

/// Dropping it closes the port, and cuts the calls in flight.
#[derive(Debug)]
pub(super) struct HookServer {
    pub(super) address: SocketAddr,
    pub(super) token: SecretString,
    _closing: DropGuard,
}

#[derive(Clone)]
struct Auth {
    /// Any user of the machine can reach loopback, and so can the runs of other engines.
    token: SecretString,
    closing: CancellationToken,
}

impl HookServer {
    pub(super) fn open(run: Arc<dyn RunHandle>, commands: Arc<Commands>) -> Result<Self> {
        let port = Loopback::bind("the server of Codex's hooks")?;
        let token = SecretString::from(Uuid::new_v4().simple().to_string());
        let auth = Auth { token: token.clone(), closing: port.closing.clone() };
        let routes = Router::new()
            .route(TEAM_TOOLS, post(team_tools))
            .route(HOOKS, post(hooks).with_state((run.clone(), commands)))
            .layer(DefaultBodyLimit::max(MESSAGE_BYTES_MAX))
            .layer(from_fn_with_state(auth, authenticate))
            .with_state(run);
        Ok(Self { address: port.address, token, _closing: port.serve(routes).0 })
    }

    pub(super) fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }
}

async fn authenticate(State(auth): State<Auth>, request: Request, next: Next) -> Response {
    let expected = format!("Bearer {}", auth.token.expose_secret());
    if request.headers().get(AUTHORIZATION).is_none_or(|header| *header != expected) {
        return StatusCode::UNAUTHORIZED.into_response();
    }
    let answer = auth.closing.run_until_cancelled(next.run(request)).await;
    answer.unwrap_or_else(|| StatusCode::SERVICE_UNAVAILABLE.into_response())
}

async fn team_tools(State(run): State<Arc<dyn RunHandle>>, Json(message): Json<Value>) -> Response {
    respond(mcp::serve_team_tools(&*run, &message, "callId").await)
}

async fn hooks(
    State((run, commands)): State<(Arc<dyn RunHandle>, Arc<Commands>)>,
    Json(message): Json<Value>,
) -> Response {
    let call =
        async |parameters: &Value| match answer(&*run, &commands, &parameters["arguments"]).await {
            Ok(answer) => Ok(answer.to_string()),
            // With no answer Codex does and spends nothing until it is closed.
            Err(error) => {
                run.halt(error);
                pending().await
            }
        };
    respond(mcp::serve(&message, || json!([]), call).await)
}

async fn answer(run: &dyn RunHandle, commands: &Commands, hook: &Value) -> Result<Value> {
    let mut answer = json!({});
    // No hook comes after a patch that fails. Its text and the files decide what it gives.
    let is_patch = hook["tool_name"] == "apply_patch";
    if hook["hook_event_name"] == hook::PRE_TOOL_USE {
        match hook::decide(run, hook).await? {
            Permission::Granted if is_patch => hook::note_result(run, hook, &Value::Null).await?,
            // Codex accepts no `allow`. Messages come after the call, since it may be a `wait` for
            // them.
            Permission::Granted => return Ok(answer),
            Permission::Refused(reason) => {
                answer = hook::decision("deny", &reason);
                let id = hook["tool_use_id"].as_str().unwrap_or_default().to_owned();
                run.record(StepContent::Output { id, text: reason.clone(), is_error: true });
                hook::note_result(run, hook, &reason.into()).await?;
            }
        }
    } else if !is_patch {
        commands.note_heard(hook["tool_use_id"].as_str().unwrap_or_default());
        hook::note_result(run, hook, &hook["tool_response"]).await?;
    }
    hook::with_messages(answer, run, hook, INBOX_BYTES_MAX).await
}

fn respond(answer: Option<Value>) -> Response {
    answer
        .map_or_else(|| StatusCode::ACCEPTED.into_response(), |answer| Json(answer).into_response())
}
