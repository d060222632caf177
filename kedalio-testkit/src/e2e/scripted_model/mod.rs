//! A mock of Anthropic's and OpenAI's model APIs that plays a script for each agent.
//!
//! A `[role]` in an agent's brief selects its script. Its position in the script is read from the
//! conversation that it sends, so an engine that forgets its conversation starts over.

mod conversation;
mod default_scripts;
mod messages;
mod responses;
mod script;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

use axum::extract::{DefaultBodyLimit, State};
use axum::http::HeaderMap;
use axum::response::Response;
use axum::routing::post;
use axum::{Json, Router};
use serde_json::Value;
use tokio::net::TcpListener;

pub use conversation::Conversation;
pub use messages::{event_frame, message_events};
pub use script::Script;

/// The role of an agent whose brief names none. It has a default script.
pub const LEAD: &str = "lead";

#[derive(Clone)]
pub struct ScriptedModel {
    pub url: String,
    roles: Arc<Mutex<BTreeMap<String, Role>>>,
}

struct Role {
    script: Arc<Script>,
    requests: Vec<Conversation>,
}

impl ScriptedModel {
    /// Serves until the runtime is dropped.
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a free port");
        let url = format!("http://{}", listener.local_addr().expect("an address"));
        let model = Self { url, roles: Arc::default() };
        default_scripts::install(&model);
        let routes = Router::new()
            .route("/v1/messages", post(respond))
            .route("/v1/responses", post(respond));
        let routes = routes.layer(DefaultBodyLimit::disable()).with_state(model.clone());
        tokio::spawn(axum::serve(listener, routes).into_future());
        model
    }

    pub fn set_script(&self, role: &str, script: Script) {
        self.roles().insert(role.into(), Role { script: Arc::new(script), requests: Vec::new() });
    }

    /// Every request that agents in this role have made.
    pub fn requests(&self, role: &str) -> Vec<Conversation> {
        self.roles()[role].requests.clone()
    }

    /// The conversation of the role's latest request.
    pub fn latest(&self, role: &str) -> Conversation {
        self.requests(role).pop().unwrap_or_default()
    }

    fn roles(&self) -> MutexGuard<'_, BTreeMap<String, Role>> {
        self.roles.lock().expect("no script panics")
    }

    fn receive(&self, conversation: &Conversation) -> Arc<Script> {
        let (mut roles, brief) = (self.roles(), conversation.brief());
        let named = roles.keys().find(|role| brief.contains(&format!("[{role}]"))).cloned();
        let role = roles.get_mut(named.as_deref().unwrap_or(LEAD)).expect("the lead has a script");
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
    let respond = if conversation.is_codex() { responses::response } else { messages::response };
    respond(&conversation.request, reply)
}
