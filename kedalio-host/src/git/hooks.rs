//! Gives a new tree the commit hooks of the owner's checkout. They run only in the run's sandbox.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use super::command::quoted;
use super::owner::OwnerSettings;
use crate::error::{At, Result};
use crate::fs_util::list_folder;

/// How the names of git's other hooks start. Those act on the owner's machine, and may hold keys.
const OTHER_HOOKS: &str = "applypatch- fsmonitor- p4- post- pre-applypatch pre-auto-gc pre-push \
    pre-rebase pre-receive proc-receive push-to-checkout reference-transaction sendemail- update";
/// Hooks keep helpers in folders beside them, and no deeper than this.
const DEPTH_MAX: usize = 2;

/// Copies the hooks into a tree that no agent has seen, and returns the settings that go with them.
pub(super) fn copy(owner: &OwnerSettings, tree: &Path) -> Result<String> {
    let (top, git_folder) = owner.local.clone().unzip();
    let named = owner.path("core.hookspath");
    let from = match &named {
        Some(named) => top.as_deref().unwrap_or(Path::new("/")).join(named),
        None => git_folder.map(|folder| folder.join("hooks")).unwrap_or_default(),
    };
    let in_checkout = match &top {
        Some(top) => from.strip_prefix(top).ok(),
        None => named.as_deref().filter(|named| named.is_relative()),
    };
    // A hook in the checkout, such as Husky's, finds its neighbours by its own path.
    let is_usable = |folder: &&Path| {
        let leads_out = folder.ancestors().any(|step| tree.join(step).is_symlink());
        !leads_out && folder.iter().all(|name| name != ".." && name != ".git")
    };
    let folder = in_checkout.filter(|_| named.is_some()).filter(is_usable);
    let folder = folder.unwrap_or(Path::new(".git/hooks"));
    let to = tree.join(folder);
    let mut settings = String::new();
    if !to.exists() && from.is_dir() && (top.is_some() || in_checkout.is_none()) {
        copy_folder(&from, &to, top.as_deref(), folder.iter().count(), 0).at(&from)?;
        if to.exists() && !folder.starts_with(".git") {
            fs::write(to.join(".gitignore"), "*\n").at(&to)?;
        }
    }
    if named.is_some() {
        settings += &format!("[core]\nhooksPath = {}\n", quoted(&folder.to_string_lossy()));
    }
    Ok(settings)
}

/// `levels` is how far `to` is below the tree's top.
fn copy_folder(
    from: &Path,
    to: &Path,
    checkout: Option<&Path>,
    levels: usize,
    depth: usize,
) -> std::io::Result<()> {
    for entry in list_folder(from) {
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
        let is_other = OTHER_HOOKS.split_whitespace().any(|start| name.starts_with(start));
        if is_other || name.ends_with(".sample") || name == ".gitignore" {
            continue;
        }
        let real = path.canonicalize().unwrap_or_default();
        let linked =
            checkout.filter(|_| path.is_symlink()).and_then(|it| real.strip_prefix(it).ok());
        fs::create_dir_all(to)?;
        match linked.filter(|file| !file.starts_with(".git")) {
            // It leads to the tree's version of that file.
            Some(file) => symlink(Path::new(&"../".repeat(levels)).join(file), to.join(name))?,
            None if real.is_file() => drop(fs::copy(&real, to.join(name))?),
            None if real.is_dir() && depth < DEPTH_MAX => {
                copy_folder(&path, &to.join(name), checkout, levels + 1, depth + 1)?;
            }
            None => {}
        }
    }
    Ok(())
}
