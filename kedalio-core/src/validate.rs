//! Checks on the names and texts that callers choose.

use crate::Refusal;
use crate::limits::{NAME_BYTES_MAX, TEXT_BYTES_MAX};
use crate::text_form::quoted;

/// Checks a brief, a message, a summary or a note.
pub fn check_text(what: &str, text: &str) -> Result<(), Refusal> {
    if text.len() > TEXT_BYTES_MAX {
        let max = TEXT_BYTES_MAX / 1024;
        return Err(Refusal::invalid(format!("the {what} is past the limit of {max} KiB")));
    }
    Ok(())
}

/// Checks a text that must say something.
pub fn check_filled(what: &str, text: &str) -> Result<(), Refusal> {
    if text.trim().is_empty() {
        return Err(Refusal::invalid(format!("the {what} is empty; write what should be done")));
    }
    check_text(what, text)
}

/// Checks a key, an id or a name that a caller chose. `what` names it in the refusal.
pub fn check_name(what: &str, name: &str) -> Result<(), Refusal> {
    if !(1..=NAME_BYTES_MAX).contains(&name.len()) || name.contains(char::is_control) {
        return Err(Refusal::invalid(format!(
            "the {what} must be 1 to {NAME_BYTES_MAX} bytes, with no control characters"
        )));
    }
    Ok(())
}

/// Refuses a name that git would not take for a branch, or could read as something else.
pub fn check_branch(branch: &str) -> Result<(), Refusal> {
    check_name("branch's name", branch)?;
    let is_odd = branch.starts_with(['-', '.', '/'])
        || branch.ends_with(['.', '/'])
        || branch.contains(|it: char| it.is_whitespace() || "~^:?*[\\".contains(it))
        || ["..", "@{"].iter().any(|it| branch.contains(it));
    if is_odd {
        return Err(Refusal::invalid(format!(
            "{} is no name for a git branch; write one such as main",
            quoted(branch)
        )));
    }
    Ok(())
}

/// Takes only a full hash, which can never be read as an option or a moving name.
pub fn check_commit(commit: Option<&str>) -> Result<(), Refusal> {
    let is_hash =
        |it: &str| matches!(it.len(), 40 | 64) && it.bytes().all(|b| b.is_ascii_hexdigit());
    match commit {
        Some(text) if !is_hash(text) => Err(Refusal::invalid(format!(
            "{} is not a commit; give its full hash, as `git rev-parse` prints it",
            quoted(text)
        ))),
        _ => Ok(()),
    }
}
