//! Claude Code's control protocol: answers its hooks and permission checks, and reads its usage.

use std::collections::HashSet;
use std::sync::Arc;

use kedalio_core::Timestamp;
use kedalio_core::metering::RunningTotal;
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::command::ASK_RULE;
use super::usage;
use crate::driver::{Permission, RunHandle};
use crate::engine::exchange::Exchange;
use crate::engine::hook::{self, PRE_TOOL_USE, TIMEOUT_SECONDS};
use crate::engine::mcp;
use crate::error::{HostError, Result};
use crate::meter::{CallProblem, Ledger};

/// Also comes for a turn that the engine starts by itself.
pub(super) const USER_PROMPT_SUBMIT: &str = "UserPromptSubmit";
/// Comes between a response's calls and the next model request.
const POST_TOOL_BATCH: &str = "PostToolBatch";

/// The engine shows the model only the start of a longer text, and saves the rest in a file.
const INBOX_BYTES_MAX: usize = 9_000;

#[derive(Debug)]
pub(super) struct Control {
    pub(super) exchange: Exchange,
    run: Arc<dyn RunHandle>,
    ledger: Arc<Ledger>,
    /// The calls that the hook allowed, until the engine's own permission check asks about them.
    allowed: Mutex<HashSet<String>>,
    /// If not, the engine's own totals are the only record of its cost.
    is_metered: bool,
    booked: tokio::sync::Mutex<Option<RunningTotal>>,
}

impl Control {
    pub(super) fn new(
        exchange: Exchange,
        run: Arc<dyn RunHandle>,
        ledger: Arc<Ledger>,
        is_metered: bool,
    ) -> Self {
        let (allowed, booked) = Default::default();
        Self { exchange, run, ledger, allowed, is_metered, booked }
    }

    /// Sends a control request. Never returns if the engine dies first.
    async fn request(&self, request: Value) -> Result<Value> {
        let message =
            |id: &str| json!({ "type": "control_request", "request_id": id, "request": request });
        let mut answer = self.exchange.request(message).await;
        if answer["subtype"] == "success" {
            return Ok(answer["response"].take());
        }
        let (kind, error) = (&request["subtype"], &answer["error"]);
        Err(HostError::Run(format!("Claude Code refused {kind}: {error}")))
    }

    /// Installs the hooks and checks that they apply, since the engine ignores settings silently.
    pub(super) async fn initialize(&self, instructions: &str, install: &str) -> Result<()> {
        let hook = |event: &str| {
            let callback = json!([{
                "hookCallbackIds": [event], "timeout": TIMEOUT_SECONDS, "onFailure": "block",
            }]);
            (event.to_owned(), callback)
        };
        let hooks: Value =
            [USER_PROMPT_SUBMIT, PRE_TOOL_USE, POST_TOOL_BATCH].into_iter().map(hook).collect();
        let request =
            json!({ "subtype": "initialize", "hooks": hooks, "appendSystemPrompt": instructions });
        let started = self.request(request).await?;
        let settings = self.request(json!({ "subtype": "get_settings" })).await?;
        // A machine's managed settings may add rules of their own.
        let asks = settings["effective"]["permissions"]["ask"].as_array();
        if started["hooks_applied"] != true
            || started["hook_on_failure_supported"] != true
            || !asks.is_some_and(|rules| rules.contains(&ASK_RULE.into()))
        {
            return Err(HostError::Run(format!(
                "this Claude Code would not put every call to Kedalio. Install one that does: \
                 {install}"
            )));
        }
        self.ledger.price(settings["applied"]["model"].as_str().unwrap_or_default()).await?;
        self.count_cost().await
    }

    /// Records what the engine has spent since it was last asked.
    pub(super) async fn count_cost(&self) -> Result<()> {
        if self.is_metered {
            return Ok(());
        }
        // Locked before asking: an older answer that came late would look like a counter's reset.
        let mut booked = self.booked.lock().await;
        let answer =
            self.request(json!({ "subtype": "get_usage", "skip_behaviors": true })).await?;
        usage::record_growth(&self.ledger, &mut booked, &answer).await
    }

    /// Notes a `rate_limit_event`, which comes before the end of the turn that the limit stops.
    pub(super) fn note_usage_limit(&self, limits: &Value) {
        if !self.is_metered && limits["status"] == "rejected" && limits["isUsingOverage"] != true {
            let reset = limits["resetsAt"].as_i64().and_then(Timestamp::from_timestamp_secs);
            self.ledger.note(CallProblem::UsageLimit(reset));
        }
    }

    /// Interrupts any response in flight first, since the engine counts one only when it ends.
    pub(super) async fn count_last_cost(&self) -> Result<()> {
        if !self.is_metered {
            self.request(json!({ "subtype": "interrupt" })).await?;
        }
        self.count_cost().await
    }

    pub(super) async fn book_cost(&self) {
        let booked = async {
            self.count_cost().await?;
            Ok(self.ledger.flush().await?)
        };
        booked.await.unwrap_or_else(|error| self.run.halt(error));
    }

    /// On a failure the engine gets no answer, so it does and spends nothing until it is closed.
    pub(super) async fn handle(&self, id: &str, request: &Value) {
        let respond = |response: Value| {
            self.exchange.send(json!({ "type": "control_response", "response": response }));
        };
        let answer = match request["subtype"].as_str() {
            Some("hook_callback") if request["callback_id"] == PRE_TOOL_USE => {
                self.before_tool_call(&request["input"]).await
            }
            Some("hook_callback") => self.before_model_request(&request["input"]).await,
            Some("can_use_tool") => Ok(self.permission_check(request)),
            Some("mcp_message") => Ok(self.team_tools(&request["message"]).await),
            _ => {
                let error = "Kedalio does not take this request";
                return respond(json!({ "subtype": "error", "request_id": id, "error": error }));
            }
        };
        match answer {
            Ok(ok) => respond(json!({ "subtype": "success", "request_id": id, "response": ok })),
            Err(error) => self.run.halt(error),
        }
    }

    async fn before_tool_call(&self, input: &Value) -> Result<Value> {
        Ok(match hook::decide(&*self.run, input).await? {
            Permission::Granted => {
                let id = input["tool_use_id"].as_str().unwrap_or_default();
                self.allowed.lock().insert(id.to_owned());
                hook::decision("allow", "Kedalio allows this call.")
            }
            Permission::Refused(reason) => hook::decision("deny", &reason),
        })
    }

    /// MCP travels in control requests here, so it needs no port or token, and even a notification
    /// needs an answer.
    async fn team_tools(&self, message: &Value) -> Value {
        let answer = mcp::serve_team_tools(&*self.run, message, "claudecode/toolUseId").await;
        let acknowledged = || json!({ "jsonrpc": "2.0", "id": 0, "result": {} });
        json!({ "mcp_response": answer.unwrap_or_else(acknowledged) })
    }

    fn permission_check(&self, request: &Value) -> Value {
        if self.allowed.lock().remove(request["tool_use_id"].as_str().unwrap_or_default()) {
            json!({ "behavior": "allow" })
        } else {
            json!({ "behavior": "deny", "message": "Kedalio has not decided this call." })
        }
    }

    async fn before_model_request(&self, input: &Value) -> Result<Value> {
        if !self.is_metered {
            self.count_cost().await?;
            if !self.ledger.wait_for_any().await? {
                // The run is ending, so the engine must not be allowed another step.
                std::future::pending::<()>().await;
            }
        }
        hook::with_messages(json!({}), &*self.run, input, INBOX_BYTES_MAX).await
    }
}
