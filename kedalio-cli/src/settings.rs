//! Finds and reads Claude Code's settings files.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context as _, Result};
use kedalio_core::{Call, Chain, Context, Delegation, Pool};
use kedalio_service::settings_files::{self, USER_FILE};
pub(crate) use kedalio_service::settings_files::{LOCAL_FILE, PROJECT_FILE};
use serde::de::IgnoredAny;

use crate::terminal::print_stderr;

#[derive(Debug, Default, clap::Args)]
pub(crate) struct SettingsOption {
    /// Read this settings file instead of the user's and the project's. Can be repeated
    #[arg(long, value_name = "FILE")]
    pub(crate) settings: Vec<PathBuf>,
}

#[derive(Debug)]
pub(crate) struct SettingsFile {
    pub(crate) path: PathBuf,
    pub(crate) text: String,
    /// For the user's own file, its folder: `/p` starts there, and not at the project.
    pub(crate) anchor: Option<String>,
}

/// The folder that a session of Claude Code works in.
#[derive(Debug)]
pub(crate) struct Workspace {
    pub(crate) root: PathBuf,
}

impl SettingsOption {
    /// The settings files as one level of rules. Warns of rules that grant nothing.
    pub(crate) fn pool(&self, workspace: &Workspace) -> Result<Pool> {
        pool_with_warnings(&self.read(workspace)?)
    }

    /// The files that were named, or else those that Claude Code reads, the user's first.
    pub(crate) fn read(&self, workspace: &Workspace) -> Result<Vec<SettingsFile>> {
        if !self.settings.is_empty() {
            return self.settings.iter().map(|path| SettingsFile::named(path)).collect();
        }
        let mut paths = Vec::from_iter(user_file());
        paths.extend([PROJECT_FILE, LOCAL_FILE].map(|file| workspace.root.join(file)));
        // In the home folder, the user's file is the project's too.
        paths.dedup();
        paths.iter().filter_map(|path| SettingsFile::read(path).transpose()).collect()
    }
}

impl SettingsFile {
    /// None if there is no such file.
    pub(crate) fn read(path: &Path) -> Result<Option<Self>> {
        let Some(text) = settings_files::read(path)? else { return Ok(None) };
        let is_users = user_file().is_some_and(|file| std::path::absolute(path).ok() == Some(file));
        let anchor = user_folder().filter(|_| is_users).map(|folder| folder.display().to_string());
        Ok(Some(Self { path: path.to_owned(), text, anchor }))
    }

    pub(crate) fn named(path: &Path) -> Result<Self> {
        Self::read(path)?.with_context(|| format!("there is no {}", path.display()))
    }

    /// Loads the rules, and warns of those that grant nothing.
    pub(crate) fn load_with_warnings(&self) -> Result<Delegation> {
        let delegation = self.load()?;
        for warning in delegation.warnings() {
            print_stderr(format_args!("warning: {}: {warning}", self.path.display()));
        }
        Ok(delegation)
    }

    pub(crate) fn load(&self) -> Result<Delegation> {
        Delegation::from_settings(&self.text).with_context(|| self.path.display().to_string())
    }
}

/// Warns of comments and trailing commas, for which Claude Code ignores the whole file.
pub(crate) fn warn_unless_strict(path: &Path, text: &str) {
    let text = text.trim_start_matches('\u{feff}').trim_end();
    if let Some(error) = serde_json::from_str::<IgnoredAny>(text).err().filter(|_| !text.is_empty())
    {
        print_stderr(format_args!(
            "warning: {} is not strict JSON (line {}). Claude Code ignores all of it, rules and \
             hooks too, until it has no comments or trailing commas",
            path.display(),
            error.line()
        ));
    }
}

/// The rules of all the files, as one level.
pub(crate) fn pool(files: &[SettingsFile]) -> Result<Pool> {
    let texts = files.iter().map(|file| (file.text.as_str(), file.anchor.as_deref()));
    Pool::from_settings(texts).or_else(|error| {
        // Loading the files one by one names the one at fault, and the line.
        files.iter().try_for_each(|file| file.load().map(drop))?;
        Err(error.into())
    })
}

/// The same, with a warning for each rule that grants nothing.
pub(crate) fn pool_with_warnings(files: &[SettingsFile]) -> Result<Pool> {
    let loaded = files.iter().map(|file| Ok((file.load_with_warnings()?, file.anchor.as_deref())));
    Ok(Pool::new(loaded.collect::<Result<Vec<_>>>()?)?)
}

/// Claude Code's own folder.
pub(crate) fn user_folder() -> Option<PathBuf> {
    configured_folder().or_else(|| Some(env::home_dir()?.join(".claude")))
}

/// Where Claude Code notes which projects its user trusts.
pub(crate) fn state_file() -> Option<PathBuf> {
    Some(configured_folder().or_else(env::home_dir)?.join(".claude.json"))
}

fn configured_folder() -> Option<PathBuf> {
    std::path::absolute(env::var_os("CLAUDE_CONFIG_DIR")?).ok()
}

pub(crate) fn home() -> Option<String> {
    env::home_dir().filter(|home| home.is_absolute()).map(|home| home.display().to_string())
}

pub(crate) fn user_file() -> Option<PathBuf> {
    Some(user_folder()?.join(USER_FILE))
}

pub(crate) fn current_folder() -> Result<PathBuf> {
    env::current_dir().context("the current folder is gone; go to another")
}

impl Workspace {
    pub(crate) fn current() -> Result<Self> {
        Ok(Self::around(&current_folder()?))
    }

    /// The nearest folder at or above `cwd` that has settings or is the top of a repository.
    pub(crate) fn around(cwd: &Path) -> Self {
        let home = env::home_dir();
        let is_root = |folder: &&Path| {
            [PROJECT_FILE, LOCAL_FILE, ".git"].iter().any(|marker| folder.join(marker).exists())
        };
        let mut below_home = cwd.ancestors().take_while(|folder| Some(*folder) != home.as_deref());
        Self { root: below_home.find(is_root).unwrap_or(cwd).to_owned() }
    }

    /// Where a call is made, with the links and the restricted files that it would meet.
    pub(crate) fn context(&self, cwd: &Path, call: &Call, chain: &Chain) -> Context {
        let text = |path: &Path| path.display().to_string();
        let mut context = Context::new(text(&self.root));
        context.cwd = Some(text(cwd));
        context.home = home();
        context.branch = branch_at(cwd);
        kedalio_disk::look(chain, call, &mut context);
        context
    }
}

/// The current branch, from git's files, since starting git takes longer than a whole hook.
fn branch_at(cwd: &Path) -> Option<String> {
    let top = cwd.ancestors().find(|folder| folder.join(".git").exists())?;
    let read = |path: PathBuf| path.is_file().then(|| fs::read_to_string(path).ok())?;
    let linked = read(top.join(".git"));
    let linked = linked.as_deref().and_then(|text| text.trim_end().strip_prefix("gitdir: "));
    let head = read(top.join(linked.unwrap_or(".git")).join("HEAD"))?;
    Some(head.trim_end().strip_prefix("ref: refs/heads/")?.to_owned())
}
