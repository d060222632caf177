//! Validation of the names, texts, branches and commits that callers choose.

use crate::limits::{NAME_BYTES_MAX, TEXT_BYTES_MAX};
use crate::refusal::ensure;
use crate::{InvalidInput, Result, messages, truncate};

const PATH_BYTES_MAX: usize = 2048;

messages! {
    /// The text or name that is being checked, for the refusal to point at.
    #[derive(Copy)]
    pub enum Field {
        Brief => "brief";
        MessageText => "message";
        Summary => "summary";
        Note => "note";
        Question => "question";
        AnswerText => "answer";
        CheckCommand => "check";
        CheckOutput => "check's output";
        HostProblem => "problem";
        Key => "key";
        Id => "id";
        CallId => "call's id";
        EventId => "event's id";
        IssueLabel => "label";
        Name => "name";
        BranchName => "branch's name";
        HostName => "host's name";
        ProjectName => "project's name";
        ModelName => "name of a model";
        AccountOrModelName => "name of an account or model";
        AccountModelOrHostName => "name of an account, model or host";
        TokenName => "token's name";
        AgentName => "agent's name";
        PasskeyName => "passkey's name";
        DeviceName => "device's name";
    }
}

/// Checks the length of a brief, a message, a summary or a note.
pub fn check_text(what: Field, text: &str) -> Result<()> {
    let max = TEXT_BYTES_MAX / 1024;
    ensure!(text.len() <= TEXT_BYTES_MAX, InvalidInput::TextTooLong { what, max });
    Ok(())
}

/// Like [`check_text`], for a text that must not be blank.
pub fn check_filled(what: Field, text: &str) -> Result<()> {
    ensure!(!text.trim().is_empty(), InvalidInput::TextEmpty { what });
    check_text(what, text)
}

/// Checks a key, an id or a name that a caller chose.
pub fn check_name(what: Field, name: &str) -> Result<()> {
    let is_valid = (1..=NAME_BYTES_MAX).contains(&name.len()) && !name.contains(char::is_control);
    ensure!(is_valid, InvalidInput::BadName { what, max: NAME_BYTES_MAX });
    Ok(())
}

/// Refuses a name that git would not take for a branch, or could read as something else.
pub fn check_branch(branch: &str) -> Result<()> {
    check_name(Field::BranchName, branch)?;
    let is_odd = branch.starts_with(['-', '.', '/'])
        || branch.ends_with(['.', '/'])
        || branch.contains(|letter: char| letter.is_whitespace() || "~^:?*[\\".contains(letter))
        || ["..", "@{"].iter().any(|sequence| branch.contains(sequence));
    ensure!(!is_odd, InvalidInput::BadBranch { text: quoted(branch) });
    Ok(())
}

/// Takes only a path that stays below the top of a repository.
pub fn check_folder(folder: &str) -> Result<()> {
    let is_plain = |name| !["", ".", "..", ".git"].contains(&name);
    let is_valid = folder.split('/').all(is_plain)
        && folder.len() <= PATH_BYTES_MAX
        && !folder.contains(char::is_control);
    ensure!(is_valid, InvalidInput::BadFolder { text: quoted(folder) });
    Ok(())
}

/// Takes only a full hash, which can never be read as an option or as a ref that moves.
pub fn check_commit(commit: Option<&str>) -> Result<()> {
    let Some(text) = commit else { return Ok(()) };
    let is_hash = matches!(text.len(), 40 | 64) && text.bytes().all(|b| b.is_ascii_hexdigit());
    ensure!(is_hash, InvalidInput::BadCommit { text: quoted(text) });
    Ok(())
}

/// Bad input, quoted and cut short enough for an error message.
pub fn quoted(text: &str) -> String {
    format!("{:?}", truncate(text, 60))
}
