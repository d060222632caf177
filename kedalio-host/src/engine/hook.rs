//! Hooks, which both engines ask and hear in one form.

use kedalio_core::Call;
use serde_json::{Value, json};

use crate::error::HostError;
use crate::run::{Agent, Permission};

pub(super) const BEFORE_A_CALL: &str = "PreToolUse";

/// Close to the longest that a JavaScript timer can hold: 23 days. A call that waits longer fails.
pub(super) const PATIENCE_SECONDS: u64 = 2_000_000;

/// Has the call in a hook's input decided.
pub(super) async fn decide(agent: &Agent, hook: &Value) -> Result<Permission, HostError> {
    let text = |key| hook[key].as_str().unwrap_or_default();
    let call = Call::new(text("tool_name"), hook["tool_input"].clone());
    agent.decide(text("tool_use_id"), call, text("cwd")).await
}

pub(super) fn decision(decision: &str, reason: &str) -> Value {
    json!({ "hookSpecificOutput": {
        "hookEventName": BEFORE_A_CALL,
        "permissionDecision": decision,
        "permissionDecisionReason": reason,
    } })
}

/// Adds the agent's new mail, as much as fits in `room` bytes, to the `answer` to a hook.
pub(super) async fn with_news(
    mut answer: Value,
    agent: &Agent,
    hook: &Value,
    room: usize,
) -> Result<Value, HostError> {
    if let Some(news) = agent.news(room).await? {
        answer["hookSpecificOutput"]["hookEventName"] = hook["hook_event_name"].clone();
        answer["hookSpecificOutput"]["additionalContext"] = news.into();
    }
    Ok(answer)
}
