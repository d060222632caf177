//! Names of branches and commits, checked before they reach a command or an address.

use crate::Refusal;
use crate::refusal::check_name;
use crate::text_form::quoted;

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
