//! `kedalio hook`: Kedalio's rules as a `PreToolUse` hook of plain Claude Code.

mod install;

use std::collections::HashMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use anyhow::{Context as _, ensure};
use kedalio_core::{Call, Context, Verdict};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::settings::{self, SettingsFile, SettingsOption, Workspace};
use crate::show;
use crate::terminal::{Format, complain, one_line, print_json};

/// The one exit status at which Claude Code blocks the call, whatever the hook's options.
const BLOCK: u8 = 2;
const EVENT: &str = "PreToolUse";
const INPUT_BYTES_MAX: u64 = 64 << 20;
const REASONS_SHOWN: usize = 5;

#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    format: Format,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Add the hook to Claude Code's settings, and keep the rest of the file as it is
    Install(install::Arguments),
}

#[derive(Deserialize)]
struct Event {
    cwd: PathBuf,
    tool_name: String,
    tool_input: Value,
    permission_mode: Option<String>,
}

/// What Claude Code remembers of the folders that it has worked in.
#[derive(Deserialize)]
struct Memory {
    projects: HashMap<PathBuf, Remembered>,
}

#[derive(Deserialize)]
struct Remembered {
    #[serde(default, rename = "hasTrustDialogAccepted")]
    is_trusted: bool,
}

pub(crate) fn run(Arguments { command, format }: Arguments) -> anyhow::Result<ExitCode> {
    match command {
        Some(Command::Install(arguments)) => install::run(arguments, format),
        None => Ok(answer()),
    }
}

/// Answers the event on standard input. Whatever goes wrong blocks the call.
pub(crate) fn answer() -> ExitCode {
    let answered = std::panic::catch_unwind(|| anyhow::Ok(print_json(&decide()?)?));
    let Err(error) = answered.unwrap_or_else(|_| Err(anyhow::anyhow!("it has a bug"))) else {
        return ExitCode::SUCCESS;
    };
    complain(format_args!("kedalio hook cannot judge this call, and so blocks it: {error:#}"));
    BLOCK.into()
}

fn decide() -> anyhow::Result<Value> {
    let mut input = String::new();
    io::stdin().take(INPUT_BYTES_MAX).read_to_string(&mut input)?;
    let Event { cwd, tool_name, tool_input, permission_mode } =
        serde_json::from_str(input.trim_start_matches('\u{feff}'))
            .context("its input is no PreToolUse event")?;
    ensure!(cwd.is_absolute(), "the event's `cwd` is not an absolute path");
    let workspace = match env::var_os("CLAUDE_PROJECT_DIR").filter(|it| !it.is_empty()) {
        Some(root) => Workspace { root: root.into() },
        None => Workspace::around(&cwd),
    };
    let files = SettingsOption::default().read(&workspace)?;
    let pool = settings::pool(&files, SettingsFile::load)?;
    let call = Call::new(tool_name, tool_input);
    call.validate()?;
    let context = workspace.context(&cwd, &call);

    let decision = pool.chain().check(&call, &context);
    let permission = match decision.verdict() {
        Verdict::Deny => "deny",
        Verdict::Ask | Verdict::Serious if decision.is_restricted() => "ask",
        Verdict::Allow
            if permission_mode.as_deref() != Some("plan")
                && is_users_will(&workspace, &files, &call, &context)? =>
        {
            "allow"
        }
        // No rule has a say, so Claude Code goes by its mode and by what its user has approved.
        _ => return Ok(json!({})),
    };
    let reasons = match decision.verdict() {
        Verdict::Allow => vec!["the rules cover every part of it".to_owned()],
        _ => decision.reasons().iter().take(REASONS_SHOWN).map(show::rules::reason).collect(),
    };
    Ok(json!({ "hookSpecificOutput": {
        "hookEventName": EVENT,
        "permissionDecision": permission,
        "permissionDecisionReason": one_line(&format!("Kedalio: {}", reasons.join("; "))),
    } }))
}

/// As in Claude Code, a project's `allow` rules count only once its user has trusted it.
fn is_users_will(
    workspace: &Workspace,
    files: &[SettingsFile],
    call: &Call,
    context: &Context,
) -> anyhow::Result<bool> {
    let users = &files[..files.iter().take_while(|file| file.anchor.is_some()).count()];
    Ok(users.len() == files.len()
        || is_trusted(&workspace.root)
        || settings::pool(users, SettingsFile::load)?.chain().check(call, context).verdict()
            == Verdict::Allow)
}

fn is_trusted(root: &Path) -> bool {
    let memory = settings::memory_file().and_then(|path| fs::read_to_string(path).ok());
    let memory = memory.and_then(|text| serde_json::from_str::<Memory>(&text).ok());
    memory.is_some_and(|memory| memory.projects.get(root).is_some_and(|it| it.is_trusted))
}
