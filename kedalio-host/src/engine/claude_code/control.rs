//! Claude Code's control protocol: answers its hooks and permission checks.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::command::ASK_RULE;
use super::skills::{self, Skills};
use crate::driver::{Background, Permission, RunHandle};
use crate::engine::exchange::Exchange;
use crate::engine::hook::{self, PRE_TOOL_USE, TIMEOUT_SECONDS};
use crate::engine::mcp;
use crate::engine::notes::Notes;
use crate::error::{HostError, Result};
use crate::meter::SearchPermit;

/// Also comes for a turn that the engine starts by itself.
pub(super) const USER_PROMPT_SUBMIT: &str = "UserPromptSubmit";
/// Comes between a response's calls, failed and refused ones too, and the next model request.
const POST_TOOL_BATCH: &str = "PostToolBatch";

/// The tool that has the provider search, in a model request of its own.
const WEB_SEARCH: &str = "WebSearch";

/// The engine shows the model only the start of a longer text, and saves the rest in a file.
const INBOX_BYTES_MAX: usize = 9_000;

#[derive(Debug)]
pub(super) struct Control {
    pub(super) exchange: Exchange,
    pub(super) run: Arc<dyn RunHandle>,
    searches: SearchPermit,
    /// The calls that the hook allowed, until the engine's own permission check asks about them.
    allowed: Mutex<HashSet<String>>,
    notes: Mutex<Notes>,
    skills: Skills,
    /// What the agent has yet to be told about MCP servers that did not start.
    server_failures: Mutex<String>,
    pub(super) background: Mutex<Background>,
}

impl Control {
    pub(super) fn new(
        exchange: Exchange,
        run: Arc<dyn RunHandle>,
        searches: SearchPermit,
        notes: Notes,
        skills: Skills,
    ) -> Self {
        let (allowed, server_failures, background) = Default::default();
        Self {
            exchange,
            run,
            searches,
            allowed,
            notes: notes.into(),
            skills,
            server_failures,
            background,
        }
    }

    /// The engine goes on without a server that fails, and tells nobody.
    pub(super) fn note_servers(&self, servers: &Value) {
        let servers = servers.as_array().into_iter().flatten();
        let failed = servers.filter(|it| it["status"] == "failed" || it["status"] == "needs-auth");
        let notes = failed.map(|server| {
            let name = &server["name"];
            format!("The MCP server {name} could not be started. Say so in your final message.\n")
        });
        *self.server_failures.lock() = notes.collect();
    }

    /// Follows what a `system` message says of the commands in the background.
    pub(super) fn note_tasks(&self, message: &Value) {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let (mut background, id) = (self.background.lock(), text(&message["task_id"]));
        if message["subtype"] == "background_tasks_changed" {
            let tasks = message["tasks"].as_array().into_iter().flatten();
            background.running =
                tasks.map(|task| (text(&task["task_id"]), text(&task["description"]))).collect();
        } else if message["subtype"] == "task_notification"
            && background.running.contains_key(&id)
            && (message["status"] == "completed" || message["status"] == "failed")
        {
            background.unheard.insert(id);
        }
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
        Ok(())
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
        if input["tool_name"] == skills::TOOL {
            return self.before_skill(input).await;
        }
        let mut answer = self.decide(input).await?;
        if !is_allow(&answer) {
            return Ok(answer);
        }
        let mut notes = std::mem::take(&mut *self.server_failures.lock());
        // As in plain Claude Code, a folder's instructions come with the first of its files.
        let file =
            ["file_path", "notebook_path"].iter().find_map(|key| input["tool_input"][key].as_str());
        if let Some(folder) = file.and_then(|file| Path::new(file).parent()) {
            notes += &self.notes.lock().down_to(folder);
        }
        if !notes.is_empty() {
            answer["hookSpecificOutput"]["additionalContext"] = notes.into();
        }
        Ok(answer)
    }

    /// The engine never gets the arguments, since it would read an `@path` among them.
    async fn before_skill(&self, input: &Value) -> Result<Value> {
        let text = |key| input["tool_input"][key].as_str().unwrap_or_default();
        let Some((name, skill)) = self.skills.text(text("skill"), text("args")) else {
            return Ok(hook::decision("deny", "Only the repository's own skills can be used."));
        };
        let mut judged = input.clone();
        judged["tool_input"]["skill"] = name.into();
        let mut answer = self.decide(&judged).await?;
        if is_allow(&answer) {
            answer["hookSpecificOutput"]["updatedInput"] = json!({ "skill": text("skill") });
            answer["hookSpecificOutput"]["additionalContext"] = skill.into();
        }
        Ok(answer)
    }

    async fn decide(&self, input: &Value) -> Result<Value> {
        Ok(match hook::decide(&*self.run, input).await? {
            Permission::Granted => {
                let id = input["tool_use_id"].as_str().unwrap_or_default();
                self.allowed.lock().insert(id.to_owned());
                if input["tool_name"] == WEB_SEARCH {
                    self.searches.set(true);
                }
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
        self.searches.set(false);
        let prompt = input["prompt"].as_str().unwrap_or_default();
        self.background.lock().unheard.retain(|id| !prompt.contains(id));
        for call in input["tool_calls"].as_array().into_iter().flatten() {
            // A look at the output of a command that still runs is waiting.
            let named = call["tool_input"].to_string();
            if !self.background.lock().running.keys().any(|id| named.contains(id)) {
                hook::note_result(&*self.run, call, &call["tool_response"]).await?;
            }
        }
        hook::with_messages(json!({}), &*self.run, input, INBOX_BYTES_MAX).await
    }
}

fn is_allow(answer: &Value) -> bool {
    answer["hookSpecificOutput"]["permissionDecision"] == "allow"
}
