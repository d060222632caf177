//! Reads Claude Code's settings files, whose restrictive rules apply to every team of a project.

use std::io::ErrorKind::{NotADirectory, NotFound};
use std::path::Path;
use std::{env, fs, io};

use kedalio_core::{Delegation, Restrictions};

use crate::{Result, SettingsError};

/// The user's file, in Claude Code's own folder.
pub const USER_FILE: &str = "settings.json";
/// The file that a repository shares.
pub const PROJECT_FILE: &str = ".claude/settings.json";
/// The file that stays in one checkout.
pub const LOCAL_FILE: &str = ".claude/settings.local.json";
const FILE_BYTES_MAX: u64 = 8 << 20;

/// The text of a settings file, or none if there is no such file.
pub fn read(path: &Path) -> Result<Option<String>> {
    let file = path.display().to_string();
    let unreadable = |error: io::Error| SettingsError::SettingsUnreadable {
        file: file.clone(),
        cause: error.to_string(),
    };
    let metadata = match fs::metadata(path) {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => return Ok(None),
        result => result.map_err(unreadable)?,
    };
    if !metadata.is_file() {
        return Err(SettingsError::SettingsNotAFile { file }.into());
    }
    check_size(&file, metadata.len())?;
    decode(&file, &fs::read(path).map_err(unreadable)?).map(Some)
}

/// The restrictive rules of the user's file, and of the two files in a checkout, file by file.
pub fn rules_on_disk(
    user_folder: Option<&Path>,
    checkout: Option<&Path>,
) -> Result<Vec<Restrictions>> {
    let users = user_folder.map(|folder| (folder.join(USER_FILE), folder.to_str()));
    let projects =
        checkout.iter().flat_map(|root| [PROJECT_FILE, LOCAL_FILE].map(|name| root.join(name)));
    let mut rules = Vec::new();
    for (path, anchor) in users.into_iter().chain(projects.map(|path| (path, None))) {
        if let Some(text) = read(&path)? {
            rules.extend(rules_in(&path.display().to_string(), &text, anchor, checkout)?);
        }
    }
    Ok(rules)
}

/// The restrictive rules in the text of `file`, if it has any.
pub(crate) fn rules_in(
    file: &str,
    text: &str,
    anchor: Option<&str>,
    checkout: Option<&Path>,
) -> Result<Option<Restrictions>> {
    let home = env::home_dir();
    let (checkout, home) =
        (checkout.and_then(Path::to_str), home.as_deref().and_then(Path::to_str));
    let rules = Delegation::from_settings(text)
        .and_then(|settings| settings.restrictions_for_worktrees(anchor, checkout, home))
        // The error's own text quotes the line, and a settings file may hold keys.
        .map_err(|error| SettingsError::SettingsInvalid {
            file: error.position().map_or(file.to_owned(), |at| format!("{file}:{}", at.line)),
            problem: error.message().clone().into(),
            hint: error.hint().clone(),
        })?;
    Ok((!rules.is_empty()).then_some(rules))
}

/// A byte-order mark picks the encoding, as for a file that Windows saved as UTF-16.
pub(crate) fn decode(file: &str, bytes: &[u8]) -> Result<String> {
    check_size(file, bytes.len() as u64)?;
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(SettingsError::SettingsNotUtf8 { file: file.to_owned() }.into()),
    }
}

fn check_size(file: &str, bytes: u64) -> Result<()> {
    if bytes > FILE_BYTES_MAX {
        let (file, mib) = (file.to_owned(), FILE_BYTES_MAX >> 20);
        return Err(SettingsError::SettingsTooLarge { file, mib }.into());
    }
    Ok(())
}
