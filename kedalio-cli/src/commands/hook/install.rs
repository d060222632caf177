//! `kedalio hook install` and `uninstall`: add the hook to a settings file, and take it out.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail};
use kedalio_service::settings_files;
use serde::Serialize;

use super::settings_edit::{with_hook, without_hook};
use crate::settings::{self, LOCAL_FILE, PROJECT_FILE, SettingsFile, Workspace};
use crate::terminal::Format;

#[derive(Debug, clap::Args)]
pub(super) struct InstallArgs {
    /// Whose settings to change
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
struct Edited {
    file: PathBuf,
    command: String,
    changed: bool,
}

pub(super) fn install(InstallArgs { scope }: InstallArgs, format: Format) -> Result<()> {
    let (file, command) = scope.file_and_command()?;
    // If a rule in the file does not load, the hook would block every call.
    SettingsFile::read(&file)?.map(|settings| settings.load()).transpose()?;
    let changed = edit(&file, |old| with_hook(old, &command))?;
    format.print(&Edited { file, command, changed }, |text, Edited { file, command, .. }| {
        let has = if changed { "now has" } else { "already has" };
        text.line(format_args!("{} {has} the hook: {command}", file.display()));
        text.line(
            "It fails closed: run `kedalio hook uninstall` before you move or remove that program.",
        );
    })
}

/// Loads no rule, since a broken one is a reason to take the hook out.
pub(super) fn uninstall(InstallArgs { scope }: InstallArgs, format: Format) -> Result<()> {
    let (file, command) = scope.file_and_command()?;
    let changed = edit(&file, |old| without_hook(old, &command))?;
    let outcome = match changed {
        true => format!("{} no longer has the hook.", file.display()),
        false => format!("{} does not have the hook; --scope names another file.", file.display()),
    };
    format.print_line(&Edited { file, command, changed }, outcome)
}

impl Scope {
    fn file_and_command(self) -> Result<(PathBuf, String)> {
        let root = Workspace::current()?.root;
        let (file, program) = match self {
            Self::User => {
                (settings::user_file().context("there is no home folder")?, env::current_exe()?)
            }
            Self::Local => (root.join(LOCAL_FILE), env::current_exe()?),
            Self::Project => (root.join(PROJECT_FILE), "kedalio".into()),
        };
        Ok((file, format!("{} hook", shlex::try_quote(&program.to_string_lossy())?)))
    }
}

/// Changes a file's text, which is empty if it is missing, and says whether it now differs.
fn edit(file: &Path, change: impl FnOnce(&str) -> Result<String>) -> Result<bool> {
    // This refuses what is no file, or is too large.
    settings_files::read(file)?;
    let old = match fs::read_to_string(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
        Err(error) if error.kind() == ErrorKind::InvalidData => {
            bail!("{} is not UTF-8; save it as that", file.display())
        }
        old => old.with_context(|| format!("{} cannot be read", file.display()))?,
    };
    let new = change(&old).with_context(|| file.display().to_string())?;
    if new != old {
        replace(file, &new).with_context(|| format!("{} cannot be written", file.display()))?;
    }
    settings::warn_unless_strict(file, &new);
    Ok(new != old)
}

/// Replaces the file atomically. A symbolic link stays one, and the file keeps its mode.
fn replace(path: &Path, text: &str) -> Result<()> {
    let absolute = std::path::absolute(path)?.to_string_lossy().into_owned();
    let target = kedalio_disk::resolve_links([absolute]).into_values().next();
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
