//! `kedalio hook install`: adds the hook to a Claude Code settings file.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use jsonc_parser::cst::{CstArray, CstObject, CstRootNode};
use jsonc_parser::{ParseOptions, json};
use serde::Serialize;

use super::EVENT;
use crate::settings::{self, LOCAL_FILE, PROJECT_FILE, SettingsFile, Workspace};
use crate::terminal::{Format, Text};

#[derive(Debug, clap::Args)]
pub(super) struct InstallArgs {
    /// Whose settings get the hook
    #[arg(long, value_enum, default_value_t = Scope::User)]
    scope: Scope,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Scope {
    /// Yours, for every project
    User,
    /// Yours, for this project
    Local,
    /// This project's, for all who work on it. They need `kedalio` on their PATH
    Project,
}

#[derive(Serialize)]
struct Installed {
    file: PathBuf,
    command: String,
    changed: bool,
}

pub(super) fn run(InstallArgs { scope }: InstallArgs, format: Format) -> Result<()> {
    let root = Workspace::current()?.root;
    let (file, program) = match scope {
        Scope::User => {
            (settings::user_file().context("there is no home folder")?, env::current_exe()?)
        }
        Scope::Local => (root.join(LOCAL_FILE), env::current_exe()?),
        Scope::Project => (root.join(PROJECT_FILE), "kedalio".into()),
    };
    let command = format!("{} hook", shlex::try_quote(&program.to_string_lossy())?);
    // If a rule in the file does not load, the hook would block every call.
    SettingsFile::read(&file)?.map(|settings| settings.load()).transpose()?;

    let old = match fs::read_to_string(&file) {
        Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
        old => old.with_context(|| format!("{} cannot be read", file.display()))?,
    };
    let new = with_hook(&old, &command).with_context(|| file.display().to_string())?;
    if new != old {
        replace(&file, &new).with_context(|| format!("{} cannot be written", file.display()))?;
    }
    settings::warn_unless_strict(&file, &new);
    format.print(&Installed { file, command, changed: new != old }, describe)
}

fn describe(text: &mut Text, Installed { file, command, changed }: &Installed) {
    let has = if *changed { "now has" } else { "already has" };
    text.line(format_args!("{} {has} the hook: {command}", file.display()));
    text.line("It fails closed: take it out before you move or remove that program.");
}

/// The settings with the hook added, or with one that is there pointed at `command`.
fn with_hook(settings: &str, command: &str) -> Result<String> {
    let text = settings.trim_start_matches('\u{feff}');
    let root = CstRootNode::parse(text, &ParseOptions::default())?;
    let hooks = root.object_value_or_create().and_then(|top| top.object_value_or_create("hooks"));
    let matchers = hooks.and_then(|hooks| hooks.array_value_or_create(EVENT));
    let matchers = matchers.with_context(|| format!("`hooks.{EVENT}` is not a list; mend it"))?;

    let hooks = objects(&matchers)
        .filter_map(|matcher| matcher.array_value("hooks"))
        .flat_map(|hooks| objects(&hooks));
    let ours = hooks.filter_map(|hook| hook.get("command")).find(|entry| {
        let old = entry.value().and_then(|value| value.as_string_lit()?.decoded_value().ok());
        let words = old.and_then(|old| shlex::split(&old)).unwrap_or_default();
        matches!(&words[..], [program, hook] if hook == "hook" && Path::new(program).ends_with("kedalio"))
    });
    match ours {
        Some(entry) => entry.set_value(command.into()),
        // Without `onFailure`, a hook that crashes, hangs or is missing lets the call run.
        None => drop(matchers.append(json!({
            "matcher": "*",
            "hooks": [{ "type": "command", "command": (command), "onFailure": "block" }]
        }))),
    }
    Ok(format!("{}{root}", &settings[..settings.len() - text.len()]))
}

fn objects(array: &CstArray) -> impl Iterator<Item = CstObject> + use<> {
    array.elements().into_iter().filter_map(|element| element.as_object())
}

/// Replaces the file atomically. A symbolic link stays one, and the file keeps its mode.
fn replace(path: &Path, text: &str) -> Result<()> {
    let absolute = std::path::absolute(path)?.to_string_lossy().into_owned();
    let target = kedalio_host::resolve_links([absolute]).into_values().next();
    let path = target.as_deref().map_or(path, Path::new);
    let folder = path.parent().context("it is in no folder")?;
    fs::create_dir_all(folder)?;
    let mut new = tempfile::NamedTempFile::new_in(folder)?;
    if let Ok(old) = fs::metadata(path) {
        new.as_file().set_permissions(old.permissions())?;
    }
    new.write_all(text.as_bytes())?;
    new.as_file().sync_all()?;
    new.persist(path)?;
    Ok(())
}
