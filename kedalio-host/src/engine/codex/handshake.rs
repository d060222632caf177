//! Checks that Codex obeys the host's settings, and then starts or resumes its conversation.
//!
//! Codex can skip a hook silently, and a machine's settings in `/etc/codex` can override ours.

use std::path::Path;

use serde_json::{Value, json};

use super::command;
use super::rpc::RpcClient;
use crate::engine::program::Program;
use crate::error::{HostError, Result};

const HOOK_SERVER: &str = "kedalio_hooks";
const HOOK_EVENTS: [&str; 2] = ["preToolUse", "postToolUse"];

/// A conversation in Codex.
#[derive(Debug, Default)]
pub(super) struct Thread {
    pub(super) id: String,
    pub(super) is_resumed: bool,
}

/// No model request is made, so a Codex that fails here has cost nothing.
pub(super) async fn open(
    rpc: &RpcClient,
    program: &Program,
    worktree: &Path,
    settings: Value,
    has_own_network: bool,
) -> Result<Thread> {
    let client = json!({ "name": "kedalio", "version": env!("CARGO_PKG_VERSION") });
    let greeting = rpc.request("initialize", json!({ "clientInfo": client })).await?;
    // The program may have been replaced since the host checked its version.
    let user_agent = greeting["userAgent"].as_str().unwrap_or_default();
    program.known_version(user_agent).map_err(HostError::Run)?;
    rpc.notify("initialized");

    let require = |condition: bool, otherwise: &str| {
        condition.then_some(()).ok_or_else(|| {
            HostError::Run(format!(
                "this Codex cannot be governed: {otherwise}. Look for settings in /etc/codex that \
                 cause this, or install it anew with `{}`",
                program.spec.install()
            ))
        })
    };
    trust_our_hooks(rpc).await?;
    let hooks = our_hooks(rpc).await?;
    require(all_run(&hooks), "it would not put every call to Kedalio")?;
    let config =
        rpc.request("config/read", json!({ "includeLayers": true, "cwd": worktree })).await?;
    require(ignores_the_repository(&config), "it would obey the repository's own settings")?;
    check_sandbox(rpc).await?;

    let (thread, is_resumed) = start_or_resume(rpc, worktree, settings).await?;
    let is_confined = is_confined(&thread, has_own_network);
    require(is_confined, "it would ask for approvals, or reach the network")?;
    Ok(Thread { id: thread["thread"]["id"].as_str().unwrap_or_default().to_owned(), is_resumed })
}

async fn our_hooks(rpc: &RpcClient) -> Result<Vec<Value>> {
    let listed = rpc.request("hooks/list", json!({})).await?;
    let hooks = listed["data"][0]["hooks"].as_array().into_iter().flatten();
    Ok(hooks
        .filter(|hook| hook["server"] == HOOK_SERVER && hook["source"] == "user")
        .cloned()
        .collect())
}

/// Codex runs only the hooks whose hashes it has been told to trust.
async fn trust_our_hooks(rpc: &RpcClient) -> Result<()> {
    let trust = |hook: Value| {
        let key = hook["key"].as_str().unwrap_or_default().to_owned();
        (key, json!({ "trusted_hash": hook["currentHash"] }))
    };
    let state: Value = our_hooks(rpc).await?.into_iter().map(trust).collect();
    let edit = json!({ "keyPath": "hooks.state", "mergeStrategy": "replace", "value": state });
    let change = json!({ "edits": [edit], "reloadUserConfig": true });
    rpc.request("config/batchWrite", change).await.map(drop)
}

fn all_run(hooks: &[Value]) -> bool {
    let runs = |hook: &&Value| hook["enabled"] == true && hook["trustStatus"] == "trusted";
    HOOK_EVENTS
        .iter()
        .all(|event| hooks.iter().filter(runs).any(|hook| hook["eventName"] == *event))
}

fn ignores_the_repository(config: &Value) -> bool {
    let is_obeyed =
        |layer: &Value| layer["name"]["type"] == "project" && layer["disabledReason"].is_null();
    config["layers"].as_array().is_some_and(|layers| !layers.iter().any(is_obeyed))
}

/// Where its sandbox cannot start, every command would fail after the model was paid for it.
async fn check_sandbox(rpc: &RpcClient) -> Result<()> {
    let tried = rpc.request("command/exec", json!({ "command": ["true"], "disableTimeout": true }));
    let stderr_tail = match tried.await {
        Ok(tried) if tried["exitCode"] == 0 => return Ok(()),
        Ok(tried) => tried["stderr"].as_str().unwrap_or_default().trim().to_owned(),
        Err(error) => error.to_string(),
    };
    Err(HostError::Run(format!(
        "Codex's own sandbox does not start: {stderr_tail}. It needs user namespaces, and a \
         repository in which none of {} is a link",
        command::GUARDED_FOLDERS.join(", ")
    )))
}

async fn start_or_resume(
    rpc: &RpcClient,
    worktree: &Path,
    mut settings: Value,
) -> Result<(Value, bool)> {
    // A conversation is listed once it has its first message.
    let earlier = rpc.request("thread/list", json!({ "limit": 1 })).await?;
    let Some(id) = earlier["data"][0].get("id") else {
        return Ok((rpc.request("thread/start", settings).await?, false));
    };
    settings["threadId"] = id.clone();
    // Otherwise it would work where the conversation began, which may be on another machine.
    settings["cwd"] = json!(worktree);
    settings["excludeTurns"] = true.into();
    Ok((rpc.request("thread/resume", settings).await?, true))
}

fn is_confined(thread: &Value, has_own_network: bool) -> bool {
    thread["approvalPolicy"] == "never"
        && thread["modelProvider"] == "kedalio"
        && thread["sandbox"]["type"] == "workspaceWrite"
        && thread["sandbox"]["networkAccess"] == has_own_network
}
