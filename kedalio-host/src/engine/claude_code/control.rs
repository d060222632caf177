//! Answering what the engine asks: may this call run, and may the next model request go out.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use kedalio_core::Timestamp;
use serde_json::{Value, json};

use super::command;
use super::pipe::Pipe;
use super::usage;
use crate::engine::hook::{self, BEFORE_A_CALL, PATIENCE_SECONDS};
use crate::engine::mcp;
use crate::error::HostError;
use crate::locked;
use crate::meter::{RunningTotal, Setback};
use crate::run::{Agent, Permission};

/// Also comes for a turn that the engine starts by itself.
pub(super) const BEFORE_A_TURN: &str = "UserPromptSubmit";
/// Comes between a response's calls and the next model request.
const AFTER_THE_CALLS: &str = "PostToolBatch";

/// Of a longer text the engine shows only the beginning, and the name of a file with the rest.
const NEWS_BYTES_MAX: usize = 9_000;

#[derive(Debug)]
pub(super) struct Control {
    pub(super) pipe: Pipe,
    agent: Arc<Agent>,
    /// The calls that the hook allowed, until the engine's own permission check asks about them.
    allowed: Mutex<HashSet<String>>,
    /// Present when no meter sees the traffic, so that the engine's own count is all there is.
    total: Option<RunningTotal>,
}

impl Control {
    pub(super) fn new(pipe: Pipe, agent: Arc<Agent>, metered: bool) -> Self {
        let total = (!metered).then(|| RunningTotal::new(agent.ledger()));
        Self { pipe, agent, allowed: Mutex::default(), total }
    }

    /// Installs the hooks and checks that they took, since the engine drops settings in silence.
    pub(super) async fn initialize(&self, instructions: &str) -> Result<(), HostError> {
        let hook = |event: &str| {
            let callback = json!([{
                "hookCallbackIds": [event], "timeout": PATIENCE_SECONDS, "onFailure": "block",
            }]);
            (event.to_owned(), callback)
        };
        let hooks: Value =
            [BEFORE_A_TURN, BEFORE_A_CALL, AFTER_THE_CALLS].into_iter().map(hook).collect();
        let request =
            json!({ "subtype": "initialize", "hooks": hooks, "appendSystemPrompt": instructions });
        let started = self.pipe.ask(request).await?;
        let settings = self.pipe.ask(json!({ "subtype": "get_settings" })).await?;
        if started["hooks_applied"] != true
            || started["hook_on_failure_supported"] != true
            || !asks_about_everything(&settings["effective"])
        {
            return Err(HostError::Run(format!(
                "this Claude Code would not put every call to Kedalio. Install one that does: {}",
                super::CLAUDE_CODE.install
            )));
        }
        self.agent
            .ledger()
            .price(settings["applied"]["model"].as_str().unwrap_or_default())
            .await?;
        self.count_cost().await
    }

    /// Records what the engine has spent since it was last asked.
    pub(super) async fn count_cost(&self) -> Result<(), HostError> {
        let Some(total) = &self.total else { return Ok(()) };
        let told = self.pipe.ask(json!({ "subtype": "get_usage", "skip_behaviors": true })).await?;
        Ok(total.reached(usage::readings(&told)?).await?)
    }

    /// The engine's word on its subscription's limits comes before the turn that they end.
    pub(super) fn hear_of_limits(&self, limits: &Value) {
        if self.total.is_some()
            && limits["status"] == "rejected"
            && limits["isUsingOverage"] != true
        {
            let reset = limits["resetsAt"].as_i64().and_then(Timestamp::from_timestamp_secs);
            self.agent.ledger().note(Setback::UsageLimit(reset));
        }
    }

    /// Ends a response that is on its way, since the engine counts it only then.
    pub(super) async fn count_last_cost(&self) -> Result<(), HostError> {
        if self.total.is_some() {
            self.pipe.ask(json!({ "subtype": "interrupt" })).await?;
        }
        self.count_cost().await
    }

    pub(super) async fn book_cost(&self) {
        let booked = async {
            self.count_cost().await?;
            Ok(self.agent.ledger().flush().await?)
        };
        booked.await.unwrap_or_else(|error| self.agent.halt(error));
    }

    /// On a failure the engine gets no answer, so it does and spends nothing until it is closed.
    pub(super) async fn handle(&self, id: &str, request: &Value) {
        let answer = match request["subtype"].as_str() {
            Some("hook_callback") if request["callback_id"] == BEFORE_A_CALL => {
                self.before_a_call(&request["input"]).await
            }
            Some("hook_callback") => self.before_a_step(&request["input"]).await,
            Some("can_use_tool") => Ok(self.second_check(request)),
            Some("mcp_message") => Ok(self.team_tools(&request["message"]).await),
            _ => return self.pipe.answer(id, Err("Kedalio does not take this request")),
        };
        match answer {
            Ok(answer) => self.pipe.answer(id, Ok(answer)),
            Err(error) => self.agent.halt(error),
        }
    }

    async fn before_a_call(&self, input: &Value) -> Result<Value, HostError> {
        Ok(match hook::decide(&self.agent, input).await? {
            Permission::Granted => {
                let id = input["tool_use_id"].as_str().unwrap_or_default();
                locked(&self.allowed).insert(id.to_owned());
                hook::decision("allow", "Kedalio allows this call.")
            }
            Permission::Refused(reason) => hook::decision("deny", &reason),
        })
    }

    /// On this pipe the tools need no port or token, and a notification is answered too.
    async fn team_tools(&self, message: &Value) -> Value {
        let answer = mcp::serve_team_tools(&self.agent, message, "claudecode/toolUseId").await;
        let noted = || json!({ "jsonrpc": "2.0", "id": 0, "result": {} });
        json!({ "mcp_response": answer.unwrap_or_else(noted) })
    }

    fn second_check(&self, request: &Value) -> Value {
        match locked(&self.allowed).remove(request["tool_use_id"].as_str().unwrap_or_default()) {
            true => json!({ "behavior": "allow" }),
            false => json!({ "behavior": "deny", "message": "Kedalio has not decided this call." }),
        }
    }

    async fn before_a_step(&self, input: &Value) -> Result<Value, HostError> {
        if let Some(total) = &self.total {
            self.count_cost().await?;
            total.wait_for_money().await?;
        }
        hook::with_news(json!({}), &self.agent, input, NEWS_BYTES_MAX).await
    }
}

/// A machine's managed settings may add rules of their own.
fn asks_about_everything(effective: &Value) -> bool {
    let ours = &command::settings()["permissions"]["ask"][0];
    effective["permissions"]["ask"].as_array().is_some_and(|rules| rules.contains(ours))
}
