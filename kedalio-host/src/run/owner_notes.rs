//! Reads the instructions that the owner gives Claude Code in every repository.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::engine::notes::imports;
use crate::error::Result;
use crate::fs_util::list_folder;
use crate::git::CommitFilter;

/// As in Claude Code.
const IMPORT_DEPTH_MAX: usize = 5;
const FILE_BYTES_MAX: u64 = 1 << 20;

/// The user's `CLAUDE.md`, `rules` and what those import, less what the run's rules deny reading.
pub(super) async fn read(rules: &impl CommitFilter) -> Result<String> {
    let home = env::home_dir().unwrap_or_default();
    let folder = env::var_os("CLAUDE_CONFIG_DIR").map_or(home.join(".claude"), PathBuf::from);
    let mut files = Vec::from_iter(list_folder(folder.join("rules")).map(|entry| entry.path()));
    files.retain(|file| file.extension().is_some_and(|ending| ending == "md"));
    files.sort();
    files.insert(0, folder.join("CLAUDE.md"));

    let (mut notes, mut seen) = (String::new(), BTreeSet::new());
    for _ in 0..=IMPORT_DEPTH_MAX {
        let mut imported = Vec::new();
        for file in files.iter().filter(|file| file.is_absolute()) {
            let Ok(real) = file.canonicalize() else { continue };
            let fits = real.metadata().is_ok_and(|it| it.is_file() && it.len() <= FILE_BYTES_MAX);
            let both = [kedalio_core::normalize_path(&file.to_string_lossy()).into(), real.clone()];
            if !fits || !seen.insert(real) || rules.may_read(&both).await?.contains(&false) {
                continue;
            }
            let bytes = fs::read(file).unwrap_or_default();
            let text = encoding_rs::UTF_8.decode(&bytes).0;
            notes +=
                &format!("\n\n# The owner's instructions, from {}\n\n{text}", both[0].display());
            imported.extend(imports(&text).map(|name| match name.strip_prefix("~/") {
                Some(rest) => home.join(rest),
                None => file.parent().unwrap_or(Path::new("/")).join(name),
            }));
        }
        files = imported;
    }
    Ok(notes)
}
