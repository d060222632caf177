//! Answering what the engine asks: may this call run, and may the next model request go out.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use kedalio_core::{Call, Timestamp};
use serde_json::{Value, json};

use super::command::{self, PATIENCE_SECONDS};
use super::pipe::Pipe;
use super::{mcp, usage};
use crate::error::HostError;
use crate::locked;
use crate::meter::{RunningTotal, Setback};
use crate::run::{Agent, Permission};

const BEFORE_A_CALL: &str = "PreToolUse";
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
                super::INSTALL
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
            Some("mcp_message") => {
                Ok(json!({ "mcp_response": mcp::serve(&self.agent, &request["message"]).await }))
            }
            _ => return self.pipe.answer(id, Err("Kedalio does not take this request")),
        };
        match answer {
            Ok(answer) => self.pipe.answer(id, Ok(answer)),
            Err(error) => self.agent.halt(error),
        }
    }

    async fn before_a_call(&self, hook: &Value) -> Result<Value, HostError> {
        let text = |key| hook[key].as_str().unwrap_or_default();
        let call = Call::new(text("tool_name"), hook["tool_input"].clone());
        let id = text("tool_use_id");
        let (decision, reason) = match self.agent.decide(id, call, text("cwd")).await? {
            Permission::Granted => {
                locked(&self.allowed).insert(id.to_owned());
                ("allow", "Kedalio allows this call.".to_owned())
            }
            Permission::Refused(reason) => ("deny", reason),
        };
        Ok(json!({ "hookSpecificOutput": {
            "hookEventName": BEFORE_A_CALL,
            "permissionDecision": decision,
            "permissionDecisionReason": reason,
        } }))
    }

    fn second_check(&self, request: &Value) -> Value {
        match locked(&self.allowed).remove(request["tool_use_id"].as_str().unwrap_or_default()) {
            true => json!({ "behavior": "allow" }),
            false => json!({ "behavior": "deny", "message": "Kedalio has not decided this call." }),
        }
    }

    async fn before_a_step(&self, hook: &Value) -> Result<Value, HostError> {
        if let Some(total) = &self.total {
            self.count_cost().await?;
            total.wait_for_money().await?;
        }
        Ok(match self.agent.news(NEWS_BYTES_MAX).await? {
            Some(news) => json!({ "hookSpecificOutput": {
                "hookEventName": hook["hook_event_name"], "additionalContext": news,
            } }),
            None => json!({}),
        })
    }
}

/// A machine's managed settings may add rules of their own.
fn asks_about_everything(effective: &Value) -> bool {
    let ours = &command::settings()["permissions"]["ask"][0];
    effective["permissions"]["ask"].as_array().is_some_and(|rules| rules.contains(ours))
}
