//! Finds what the owner has set up for Claude Code or git, and a team does not get.

use std::path::{Path, PathBuf};

use kedalio_api::Project;
use serde_json::Value;

use crate::checkout::Checkout;
use crate::mcp_file;
use crate::settings::{self, LOCAL_FILE, PROJECT_FILE, SettingsFile};

/// Keys of a settings file, each with what to use in its place.
const SETTINGS: [(&str, &str); 3] = [
    ("hooks", "git's commit hooks do run"),
    ("env", "`kedalio project set --env` sets variables"),
    ("enabledPlugins", "only the repository's skills are used"),
];

/// One sentence for each thing.
pub(crate) fn find(checkout: &Checkout, project: &Project) -> Vec<String> {
    let (root, mut found) = (&checkout.root, Vec::new());
    match mcp_file::read(&root.join(mcp_file::FILE)) {
        Ok(servers) => {
            let names =
                servers.keys().filter(|name| !project.sandbox.mcp_servers.contains_key(*name));
            found.extend(names.map(|name| {
                let quoted = shlex::try_quote(name).unwrap_or_default();
                format!("the MCP server {name}; `kedalio project mcp add {quoted}` adds it")
            }));
        }
        Err(error) => found.push(format!("the MCP servers, since {error}")),
    }

    let files = [PROJECT_FILE, LOCAL_FILE].map(|name| root.join(name));
    for path in files.into_iter().chain(settings::user_file()) {
        let Ok(Some(file)) = SettingsFile::read(&path) else { continue };
        let parsed: Value = serde_json::from_str(&file.text).unwrap_or_default();
        let is_set = |key: &str| parsed[key].as_object().is_some_and(|entries| !entries.is_empty());
        let set = SETTINGS.iter().filter(|(key, _)| is_set(key));
        found.extend(
            set.map(|(key, instead)| format!("`{key}` in {}; {instead}", shown(&path, root))),
        );
    }

    let users = settings::user_folder().into_iter();
    let folders = [".claude/agents", ".claude/commands"].map(|name| root.join(name)).into_iter();
    let folders = folders
        .chain(users.flat_map(|it| ["agents", "commands", "skills"].map(|name| it.join(name))));
    found.extend(
        folders
            .filter(|it| entries(it).next().is_some())
            .map(|it| format!("{}/", shown(&it, root))),
    );
    found.extend(
        ["CLAUDE.local.md"].into_iter().filter(|it| root.join(it).exists()).map(str::to_owned),
    );

    for skill in entries(&root.join(".claude/skills")) {
        let Ok(Some(SettingsFile { text, .. })) = SettingsFile::read(&skill.join("SKILL.md"))
        else {
            continue;
        };
        if ["\nhooks:", "!`", "```!"].iter().any(|sign| text.contains(sign)) {
            found.push(format!("the hooks and inline commands of {}", shown(&skill, root)));
        }
    }
    if checkout.lacks_large_files() {
        found.push("Git LFS; no run starts on a host without git-lfs".to_owned());
    }
    let filters = checkout.filters().into_iter().filter(|filter| filter != "lfs");
    found.extend(
        filters.map(|it| format!("git's filter {it}; agents cannot commit the files under it")),
    );
    found
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let mut paths: Vec<_> =
        folder.read_dir().into_iter().flatten().flatten().map(|it| it.path()).collect();
    paths.sort();
    paths.into_iter()
}

fn shown(path: &Path, root: &Path) -> String {
    path.strip_prefix(root).unwrap_or(path).display().to_string()
}
