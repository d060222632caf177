//! Builds the command line and environment that make Claude Code put every call to the host.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use reqwest::Url;
use secrecy::{ExposeSecret, SecretString};
use serde_json::{Value, json};
use tokio::process::Command;
use uuid::Uuid;

use crate::driver::Launch;
use crate::engine::hook::TIMEOUT_SECONDS;
use crate::error::Result;
use crate::fs_util::list_folder;
use crate::meter::Meter;
use crate::sandbox::{ExtraPath, locate};
use crate::untrusted::UntrustedFolder;

/// The enabled tools. The engine's own agents, timers, worktrees, messages and second shell are
/// off.
const TOOLS: &str = "Bash,Read,Edit,Write,Glob,Grep,NotebookEdit,TaskStop,WebFetch,WebSearch";

pub(in crate::engine) const NO_TELEMETRY: [(&str, &str); 4] = [
    ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
    ("DISABLE_AUTOUPDATER", "1"),
    ("DISABLE_ERROR_REPORTING", "1"),
    ("DISABLE_TELEMETRY", "1"),
];

/// A script that passes the first line of its input to the engine through a pipe, which can be read
/// only once. Any command could read a variable in `/proc`.
const PASS_TOKEN: &str = r#"IFS= read -r token && exec "$@" 3< <(printf %s "$token")"#;

/// Makes the engine ask about every call, also one that a failed hook would let through.
pub(super) const ASK_RULE: &str = "*";

/// How an engine reaches its model.
#[derive(Debug)]
pub(super) enum ModelAccess {
    /// Through the host, which alone has the key.
    Metered(Meter),
    /// Directly. The token must be the first line that the command is given.
    Subscription { provider: Url, token: SecretString },
}

pub(super) fn build(
    program: &Path,
    launch: &Launch,
    access: &ModelAccess,
    resume: Option<Uuid>,
) -> Result<Command> {
    let team_tools = json!({ "mcpServers": { "kedalio": {
        "type": "sdk", "name": "kedalio", "alwaysLoad": true, "timeout": TIMEOUT_SECONDS * 1000,
    } } });
    // Before each fetch the engine would ask Anthropic about the host, past the meter.
    let settings = json!({ "permissions": { "ask": [ASK_RULE] }, "skipWebFetchPreflight": true });
    let mut command = match access {
        ModelAccess::Metered(_) => launch.command(program)?,
        ModelAccess::Subscription { .. } => {
            let program = locate(program)?;
            let engine = [ExtraPath::Program(program.clone())];
            let mut bash = launch.sandbox.command(Path::new("bash"), &engine)?;
            bash.args(["--norc", "-c", PASS_TOKEN, "bash"]).arg(program);
            bash
        }
    };
    command
        .args(["-p", "--verbose"])
        .args(["--input-format", "stream-json", "--output-format", "stream-json"])
        .args(["--permission-mode", "manual", "--permission-prompt-tool", "stdio"])
        .args(["--settings", &settings.to_string()])
        // A repository's settings could run hooks, start servers and redirect the model's traffic.
        .args(["--setting-sources", "", "--disable-slash-commands", "--strict-mcp-config"])
        .args(["--mcp-config", &team_tools.to_string(), "--tools", TOOLS])
        .args(launch.model.iter().map(|model| format!("--model={model}")))
        .envs(NO_TELEMETRY)
        .env("CLAUDE_CONFIG_DIR", &launch.state)
        .env("CLAUDE_CODE_TMPDIR", launch.state.join("tmp"))
        .env("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "1")
        .env("ENABLE_TOOL_SEARCH", "false");
    if let Some(conversation) = resume {
        command.arg(format!("--resume={conversation}"));
    }
    if notes_stay_inside(&launch.worktree) {
        command.arg("--add-dir").arg(&launch.worktree);
        command.env("CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD", "1");
    }
    match access {
        ModelAccess::Metered(meter) => command
            .env("ANTHROPIC_BASE_URL", meter.url())
            .env("ANTHROPIC_API_KEY", meter.token().expose_secret()),
        ModelAccess::Subscription { provider, .. } => command
            .arg("--include-partial-messages")
            .env("ANTHROPIC_BASE_URL", provider.as_str().trim_end_matches('/'))
            .env("CLAUDE_CODE_OAUTH_TOKEN_FILE_DESCRIPTOR", "3"),
    };
    Ok(command)
}

/// The engine follows a `CLAUDE.md` that is a link, which could send any file to the model.
fn notes_stay_inside(worktree: &Path) -> bool {
    ["CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/rules"]
        .iter()
        .filter_map(|name| worktree.join(name).canonicalize().ok())
        .all(|target| target.starts_with(worktree))
}

/// The conversation to go on with. An engine that died before it recorded its first message leaves
/// a transcript that cannot be resumed.
pub(super) fn earlier_conversation(state: &Path) -> Option<Uuid> {
    let has_a_message = |transcript: File| {
        let lines = BufReader::new(transcript).lines().map_while(Result::ok);
        let mut entries = lines.flat_map(|line| serde_json::from_str::<Value>(&line));
        entries.any(|entry| entry["type"] == "user")
    };
    let projects = list_folder(state.join("projects"));
    projects.flat_map(|project| list_folder(project.path())).find_map(|entry| {
        let id = entry.file_name().to_str()?.strip_suffix(".jsonl")?.parse().ok()?;
        let transcript =
            UntrustedFolder::new(entry.path().parent()?).open(entry.file_name()).ok()?;
        has_a_message(transcript).then_some(id)
    })
}
