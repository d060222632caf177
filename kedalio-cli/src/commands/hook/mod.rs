//! `kedalio hook`: Kedalio's rules as a `PreToolUse` hook of plain Claude Code.

mod install;
mod settings_edit;

use std::collections::HashMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{ExitCode, Termination};
use std::{env, fs};

use anyhow::{Context as _, Result, ensure};
use kedalio_core::{Call, Context, Verdict};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::render;
use crate::settings::{self, SettingsFile, SettingsOption, Workspace};
use crate::terminal::{Format, one_line, print_json, print_stderr};

/// The only exit status at which Claude Code blocks the call, whatever the hook's options.
const BLOCK: u8 = 2;
const EVENT: &str = "PreToolUse";
const INPUT_BYTES_MAX: u64 = 64 << 20;
const REASONS_SHOWN: usize = 5;

#[derive(Debug, clap::Args)]
pub(crate) struct HookArgs {
    #[command(subcommand)]
    command: Option<HookCommand>,
    #[command(flatten)]
    format: Format,
}

#[derive(Debug, clap::Subcommand)]
enum HookCommand {
    /// Add the hook to Claude Code's settings, and keep the rest of the file as it is
    Install(install::InstallArgs),
    /// Take the hook out of Claude Code's settings, and keep the rest of the file as it is
    Uninstall(install::InstallArgs),
}

#[derive(Deserialize)]
struct Event {
    cwd: PathBuf,
    tool_name: String,
    tool_input: Value,
    permission_mode: Option<String>,
}

/// The part of Claude Code's `.claude.json` that says which folders are trusted.
#[derive(Deserialize)]
struct ClaudeState {
    projects: HashMap<PathBuf, ProjectState>,
}

#[derive(Deserialize)]
struct ProjectState {
    #[serde(default, rename = "hasTrustDialogAccepted")]
    is_trusted: bool,
}

pub(crate) fn run(HookArgs { command, format }: HookArgs) -> Result<ExitCode> {
    match command {
        Some(HookCommand::Install(args)) => install::install(args, format).map(Termination::report),
        Some(HookCommand::Uninstall(args)) => {
            install::uninstall(args, format).map(Termination::report)
        }
        None => Ok(answer()),
    }
}

/// Answers the event on standard input. Whatever goes wrong blocks the call.
pub(crate) fn answer() -> ExitCode {
    let answered = std::panic::catch_unwind(|| anyhow::Ok(print_json(&decide()?)?));
    let Err(error) = answered.unwrap_or_else(|_| Err(anyhow::anyhow!("it has a bug"))) else {
        return ExitCode::SUCCESS;
    };
    print_stderr(format_args!("kedalio hook cannot judge this call, and so blocks it: {error:#}"));
    BLOCK.into()
}

fn decide() -> Result<Value> {
    let mut input = String::new();
    io::stdin().take(INPUT_BYTES_MAX).read_to_string(&mut input)?;
    let Event { cwd, tool_name, tool_input, permission_mode } =
        serde_json::from_str(input.trim_start_matches('\u{feff}'))
            .context("its input is no PreToolUse event")?;
    ensure!(cwd.is_absolute(), "the event's `cwd` is not an absolute path");
    let workspace = match env::var_os("CLAUDE_PROJECT_DIR").filter(|root| !root.is_empty()) {
        Some(root) => Workspace { root: root.into() },
        None => Workspace::around(&cwd),
    };
    let files = SettingsOption::default().read(&workspace)?;
    let pool = settings::pool(&files)?;
    let call = Call::new(tool_name, tool_input);
    call.validate()?;
    let context = workspace.context(&cwd, &call, pool.chain());

    let decision = pool.chain().check(&call, &context);
    let permission = match decision.verdict() {
        Verdict::Deny => "deny",
        Verdict::Ask | Verdict::Serious if decision.is_restricted() => "ask",
        Verdict::Allow
            if permission_mode.as_deref() != Some("plan")
                && is_allowed_by_user(&workspace, &files, &call, &context)? =>
        {
            "allow"
        }
        // No rule applies, so Claude Code goes by its mode and by what its user has approved.
        _ => return Ok(json!({})),
    };
    let reasons = match decision.verdict() {
        Verdict::Allow => vec!["the rules cover every part of it".to_owned()],
        _ => decision.reasons().iter().take(REASONS_SHOWN).map(render::rules::reason).collect(),
    };
    Ok(json!({ "hookSpecificOutput": {
        "hookEventName": EVENT,
        "permissionDecision": permission,
        "permissionDecisionReason": one_line(&format!("Kedalio: {}", reasons.join("; "))),
    } }))
}

/// As in Claude Code, a project's `allow` rules count only once its user has trusted it.
fn is_allowed_by_user(
    workspace: &Workspace,
    files: &[SettingsFile],
    call: &Call,
    context: &Context,
) -> Result<bool> {
    let users = &files[..files.iter().take_while(|file| file.anchor.is_some()).count()];
    Ok(users.len() == files.len()
        || is_trusted(&workspace.root)
        || settings::pool(users)?.chain().check(call, context).verdict() == Verdict::Allow)
}

fn is_trusted(root: &Path) -> bool {
    let state = settings::state_file().and_then(|path| fs::read_to_string(path).ok());
    let state = state.and_then(|text| serde_json::from_str::<ClaudeState>(&text).ok());
    state.is_some_and(|state| state.projects.get(root).is_some_and(|project| project.is_trusted))
}
