//! Builds the command line and environment that make Claude Code put every call to the host.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use serde_json::{Value, json};
use tokio::process::Command;
use uuid::Uuid;

use super::skills::{self, Skills};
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
/// only once. Any command could read a variable in `/proc`. It first goes to the folder `$1`, where
/// a resumed engine must be to find its conversation.
const PASS_TOKEN: &str = r#"{ [ -d "$1" ] || mkdir -p "$1"; } && cd "$1" && IFS= read -r token &&
    exec "${@:2}" 3< <(printf %s "$token")"#;

/// Makes the engine ask about every call, also one that a failed hook would let through.
pub(super) const ASK_RULE: &str = "*";

/// The meter's token must be the first line that the command is given.
pub(super) fn build(
    program: &Path,
    launch: &Launch,
    meter: &Meter,
    skills: &Skills,
    resume: Option<Uuid>,
) -> Result<Command> {
    let mut servers = launch.mcp_servers.clone();
    // A relative path in a definition is from the top of the tree, wherever the agent begins.
    for server in servers.values_mut().filter(|server| server["command"].is_string()) {
        let mut arguments = vec![json!("-c"), json!(r#"cd "$0" && exec "$@""#)];
        arguments.extend([json!(launch.worktree), server["command"].take()]);
        arguments.extend(server["args"].as_array().cloned().unwrap_or_default());
        (server["command"], server["args"]) = (json!("/bin/sh"), arguments.into());
    }
    let team_tools = json!({ "type": "sdk", "name": "kedalio", "alwaysLoad": true, "timeout": TIMEOUT_SECONDS * 1000 });
    servers.insert("kedalio".to_owned(), team_tools);
    let settings = json!({
        "permissions": { "ask": [ASK_RULE] },
        // Before each fetch the engine would ask Anthropic about the host, past the meter.
        "skipWebFetchPreflight": true,
        "disableBundledSkills": true,
        "disableSkillShellExecution": true,
        "skillOverrides": { "plugin-authoring": "off" },
    });
    let plugin = skills.write_plugin()?;
    launch.sandbox.conceal_next_program();
    let program = locate(program)?;
    let mut engine = vec![ExtraPath::Program(program.clone())];
    engine.extend(plugin.clone().map(ExtraPath::ReadOnly));
    let mut command = launch.sandbox.command(Path::new("bash"), &engine)?;
    // With `-p`, bash does not read BASH_ENV, which would give the engine the project's variables.
    command.args(["--norc", "-p", "-c", PASS_TOKEN, "bash"]);
    command.arg(launch.worktree.join(&launch.folder)).arg(program);
    let token_variable = if meter.is_for_subscription() {
        "CLAUDE_CODE_OAUTH_TOKEN_FILE_DESCRIPTOR"
    } else {
        "CLAUDE_CODE_API_KEY_FILE_DESCRIPTOR"
    };
    command
        .args(["-p", "--verbose"])
        .args(["--input-format", "stream-json", "--output-format", "stream-json"])
        .args(["--permission-mode", "manual", "--permission-prompt-tool", "stdio"])
        .args(["--settings", &settings.to_string()])
        // A repository's settings could run hooks, start servers and redirect the model's traffic.
        .args(["--setting-sources", "", "--strict-mcp-config"])
        .args(["--mcp-config", &json!({ "mcpServers": servers }).to_string()])
        .args(launch.model.iter().map(|model| format!("--model={model}")))
        .args(launch.effort.iter().map(|effort| format!("--effort={effort}")))
        .envs(NO_TELEMETRY)
        .env("ANTHROPIC_BASE_URL", meter.url())
        .env(token_variable, "3")
        .env("CLAUDE_CONFIG_DIR", &launch.state)
        .env("CLAUDE_CODE_TMPDIR", launch.state.join("tmp"))
        .env("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "1")
        .env("ENABLE_TOOL_SEARCH", "false");
    match plugin {
        Some(plugin) => command
            .args(["--tools", &format!("{TOOLS},{}", skills::TOOL), "--plugin-dir"])
            .arg(plugin),
        None => command.args(["--tools", TOOLS, "--disable-slash-commands"]),
    };
    if let Some(conversation) = resume {
        command.arg(format!("--resume={conversation}"));
    }
    if notes_stay_inside(&launch.worktree) {
        command.arg("--add-dir").arg(&launch.worktree);
        command.env("CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD", "1");
    }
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
