//! Decides what one run sees: the order in which its files are shown and hidden.

use std::path::{Path, PathBuf};

use kedalio_core::{HiddenPaths, follow_links};

use super::layout::{Layout, Mount, backing_folder};
use super::{
    SHOWN_VARIABLE, SandboxSpec, TEMPORARY, denied, environment, home, keys, programs, settings,
    shown, system,
};
use crate::error::Result;
use crate::fs_util::write_atomically;
use crate::untrusted::UntrustedFolder;

/// Each step overrides those before it.
pub(super) fn lay_out(spec: &SandboxSpec, sealed: &[PathBuf]) -> Result<Layout> {
    let SandboxSpec { folder, context, hidden_paths, object_folders, .. } = spec;
    let is_new = !folder.exists();
    let are_files_open = spec.settings.are_files_open;
    let mut layout = Layout::new(if are_files_open { Mount::ReadOnly } else { Mount::Empty });
    for path in TEMPORARY {
        let path = layout.resolve(Path::new(path));
        layout.put(&path, Mount::own(folder, &path));
    }
    home::lay_out(&mut layout, folder);
    if are_files_open {
        home::show_ordinary_files(&mut layout);
    }
    shown::show(&mut layout, hidden_paths, context, sealed);
    // Services and sessions keep their sockets and secrets here.
    layout.hide(Path::new("/run"));

    // A deny of the whole home means the owner's files, and not their toolchains.
    let home = context.home.as_deref().unwrap_or("/");
    let particular = hidden_paths.without_hiding_all_of(home, context);
    let hide_denied = |layout: &mut Layout, rules: &HiddenPaths| {
        // Hidden first, so that other runs' trees are not searched.
        sealed.iter().for_each(|path| layout.hide(path));
        denied::hide(layout, rules, context)
    };
    if particular != *hidden_paths {
        hide_denied(&mut layout, hidden_paths)?;
    }
    system::show_programs(&mut layout);
    system::show_settings(&mut layout);
    home::show_toolchains(&mut layout, folder);
    keys::paths(home::user_home().as_deref()).iter().for_each(|path| layout.hide(path));
    programs::show(&mut layout);
    let is_wanted = |path: &PathBuf| !denied::is_denied(path, &particular, context);
    for path in system::settings_files().chain(programs::settings_files(&layout)).filter(is_wanted)
    {
        replace_settings(&mut layout, spec, &path)?;
    }
    let mut named = environment::paths_in(SHOWN_VARIABLE);
    named.retain(|path| !denied::is_denied(path, hidden_paths, context));
    named.iter().for_each(|path| layout.show(path));
    hide_denied(&mut layout, &particular)?;

    system::show_programs(&mut layout);
    system::show_network_settings(&mut layout);
    sealed.iter().for_each(|path| layout.seal(path));
    object_folders.iter().for_each(|path| layout.show(path));
    layout.put(Path::new(&context.worktree), Mount::Writable(context.worktree.clone().into()));
    for (path, source) in &spec.additions.files {
        layout.replace_file(path, source.clone());
    }
    layout.prepare()?;

    for path in home::settings_files().filter(|path| is_new && is_wanted(path)) {
        let location = follow_links(&path, |link| layout.read_link(link));
        if let Some((own, name)) = layout.writable_folder(&location)
            && let Some(text) = settings::cleaned(&path, spec.settings.is_network_open)
        {
            UntrustedFolder::new(own).write(name, text.as_bytes())?;
        }
    }
    Ok(layout)
}

/// Shows a copy of the machine's settings without their credentials, or else nothing.
fn replace_settings(layout: &mut Layout, spec: &SandboxSpec, path: &Path) -> Result<()> {
    let Some(text) = settings::cleaned(path, spec.settings.is_network_open) else {
        layout.hide(path);
        return Ok(());
    };
    let copy = backing_folder(&spec.folder, path);
    write_atomically(&copy, text.as_bytes())?;
    layout.replace_file(path, copy);
    Ok(())
}
