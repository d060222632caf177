//! The hook requests and responses that Claude Code and Codex have in common.

use kedalio_core::Call;
use serde_json::{Value, json};

use crate::driver::{Permission, RunHandle};
use crate::error::Result;

pub(super) const PRE_TOOL_USE: &str = "PreToolUse";

/// Close to the longest that a JavaScript timer can run: 23 days. A call that waits longer fails.
pub(super) const TIMEOUT_SECONDS: u64 = 2_000_000;

/// Has the call in a hook's input decided.
pub(super) async fn decide(run: &dyn RunHandle, hook: &Value) -> Result<Permission> {
    let text = |key| hook[key].as_str().unwrap_or_default();
    run.decide(text("tool_use_id"), call_of(hook), text("cwd")).await
}

/// Tells the run what the call in a hook's input gave.
pub(super) async fn note_result(run: &dyn RunHandle, hook: &Value, result: &Value) -> Result<()> {
    let text = result.as_str().map_or_else(|| result.to_string(), str::to_owned);
    run.note_result(call_of(hook), &text).await
}

fn call_of(hook: &Value) -> Call {
    Call::new(hook["tool_name"].as_str().unwrap_or_default(), hook["tool_input"].clone())
}

pub(super) fn decision(decision: &str, reason: &str) -> Value {
    json!({ "hookSpecificOutput": {
        "hookEventName": PRE_TOOL_USE,
        "permissionDecision": decision,
        "permissionDecisionReason": reason,
    } })
}

/// Adds the agent's unread messages, up to `bytes_max`, to the `answer` to a hook.
pub(super) async fn with_messages(
    mut answer: Value,
    run: &dyn RunHandle,
    hook: &Value,
    bytes_max: usize,
) -> Result<Value> {
    if let Some(messages) = run.take_messages(bytes_max).await? {
        answer["hookSpecificOutput"]["hookEventName"] = hook["hook_event_name"].clone();
        answer["hookSpecificOutput"]["additionalContext"] = messages.into();
    }
    Ok(answer)
}
