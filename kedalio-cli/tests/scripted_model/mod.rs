//! A stand-in for Anthropic's Messages API and OpenAI's Responses API on loopback, which plays a
//! script for each agent.
//!
//! An agent's script is chosen by a `[role]` in its brief, and its place in the script is read from
//! the conversation that it sends. So an engine that forgets its conversation starts over.

mod conversation;
mod responses;
mod script;
mod story;
mod wire;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

use axum::extract::{DefaultBodyLimit, State};
use axum::http::HeaderMap;
use axum::response::Response;
use axum::routing::post;
use axum::{Json, Router};
use serde_json::Value;
use tokio::net::TcpListener;

pub(crate) use conversation::Conversation;
pub(crate) use script::Script;

/// The role of an agent whose brief names none. Unless it is cast, it leads the built-in story.
pub(crate) const LEAD: &str = "lead";

#[derive(Clone)]
pub(crate) struct ScriptedModel {
    pub(crate) url: String,
    roles: Arc<Mutex<BTreeMap<String, Role>>>,
}

struct Role {
    script: Arc<Script>,
    requests: Vec<Conversation>,
}

impl ScriptedModel {
    /// Serves until the runtime ends.
    pub(crate) async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a free port");
        let url = format!("http://{}", listener.local_addr().expect("an address"));
        let model = Self { url, roles: Arc::default() };
        story::cast(&model);
        let routes = Router::new()
            .route("/v1/messages", post(respond))
            .route("/v1/responses", post(respond));
        let routes = routes.layer(DefaultBodyLimit::disable()).with_state(model.clone());
        tokio::spawn(axum::serve(listener, routes).into_future());
        model
    }

    pub(crate) fn cast(&self, role: &str, script: Script) {
        self.roles().insert(role.into(), Role { script: Arc::new(script), requests: Vec::new() });
    }

    /// Every request that agents in this role have made.
    pub(crate) fn requests(&self, role: &str) -> Vec<Conversation> {
        self.roles()[role].requests.clone()
    }

    /// The conversation of the role's latest request.
    pub(crate) fn latest(&self, role: &str) -> Conversation {
        self.requests(role).pop().unwrap_or_default()
    }

    fn roles(&self) -> MutexGuard<'_, BTreeMap<String, Role>> {
        self.roles.lock().expect("no script panics")
    }

    fn receive(&self, conversation: &Conversation) -> Arc<Script> {
        let (mut roles, brief) = (self.roles(), conversation.brief());
        let named = roles.keys().find(|role| brief.contains(&format!("[{role}]"))).cloned();
        let role = roles.get_mut(named.as_deref().unwrap_or(LEAD)).expect("the lead is cast");
        role.requests.push(conversation.clone());
        role.script.clone()
    }
}

async fn respond(
    State(model): State<ScriptedModel>,
    headers: HeaderMap,
    Json(request): Json<Value>,
) -> Response {
    let conversation = Conversation { request, headers };
    let reply = model.receive(&conversation).reply(&conversation).await;
    match conversation.is_codex() {
        true => responses::response(&conversation.request, reply),
        false => wire::response(&conversation.request, reply),
    }
}
