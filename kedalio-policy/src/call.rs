//! A tool call, and which of its inputs rules read.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{CallError, SUBJECT_BYTES_MAX, pushed_files};

/// One use of a tool: its name and its input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Call {
    /// The tool's name, such as `Bash`, `Edit` or `mcp__github__get_issue`.
    pub tool: String,
    /// The tool's input. Only what rules read is needed: the command, path or URL.
    #[serde(default)]
    pub input: Value,
}

impl Call {
    /// A call to any tool.
    pub fn new(tool: impl Into<String>, input: Value) -> Self {
        Self { tool: tool.into(), input }
    }

    /// A call to the shell.
    pub fn bash(command: impl Into<String>) -> Self {
        Self::new("Bash", json!({ "command": command.into() }))
    }

    /// The command, path, patch or URL that rules read. The tool decides which input that is, so
    /// no other input can pose as it.
    pub fn subject(&self) -> Option<&str> {
        self.input.get(Tool::of(self).1?)?.as_str()
    }

    /// The [subject](Self::subject), for a log. Rules read no input of some tools, such as an MCP
    /// server's: for those it is the input that has a subject's usual name, if there is one.
    pub fn logged_subject(&self) -> Option<&str> {
        if Tool::of(self).0 != Tool::Other {
            return self.subject();
        }
        let names = ["command", "file_path", "notebook_path", "path", "url"];
        names.iter().find_map(|name| self.input.get(name)?.as_str())
    }

    /// What two calls of one tool must share for one answer to cover both: the subject of `Bash`
    /// or of a tool that reads or edits one file, and the whole input of any other.
    pub fn defining_input(&self) -> &Value {
        let tools = ["Bash", "Read", "Edit", "MultiEdit", "Write", "NotebookEdit"];
        let field = Tool::of(self).1.filter(|_| tools.contains(&self.tool.as_str()));
        field.and_then(|field| self.input.get(field)).unwrap_or(&self.input)
    }

    /// Its input, less the description and time-out that a model words anew for each command.
    pub fn shown_input(&self) -> Value {
        let mut input = self.input.clone();
        if let Some(fields) = input.as_object_mut().filter(|_| self.tool == "Bash") {
            fields.retain(|name, _| !matches!(name.as_str(), "description" | "timeout"));
        }
        input
    }

    /// The text of the input that rules read. It is empty for a tool that has none.
    pub(crate) fn checked_subject(&self, field: Option<&'static str>) -> Result<&str, CallError> {
        let Some(field) = field else { return Ok("") };
        // Most calls have one input, and comparing its name is quicker than searching for it.
        let only =
            self.input.as_object().filter(|map| map.len() == 1).and_then(|map| map.iter().next());
        let input = only.filter(|(name, _)| *name == field).map(|(_, value)| value);
        match input.or_else(|| self.input.get(field)).and_then(Value::as_str) {
            None => Err(CallError::MissingInput { tool: self.tool.clone(), field: field.into() }),
            Some(text) if text.len() > SUBJECT_BYTES_MAX => {
                Err(CallError::CallTooLong { field: field.into() })
            }
            Some(text) => Ok(text),
        }
    }
}

/// What a tool does, as far as rules care.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tool {
    Shell,
    Reads,
    Writes,
    Patches,
    /// See [`Call::push_of`].
    PushesFiles,
    /// `Grep` and `Glob`.
    Searches,
    Fetches,
    Other,
}

impl Tool {
    /// What a call's tool does, and the input that rules read.
    pub(crate) fn of(call: &Call) -> (Self, Option<&'static str>) {
        let first_of = |keys: &[&'static str]| {
            keys.iter().find(|key| call.input.get(key).is_some()).or(keys.first()).copied()
        };
        match call.tool.as_str() {
            "Bash" => (Self::Shell, Some("command")),
            "Monitor" if call.input.get("command").is_some() => (Self::Shell, Some("command")),
            "Read" => (Self::Reads, Some("file_path")),
            "view_image" => (Self::Reads, first_of(&["path", "file_path"])),
            "Edit" | "Write" | "MultiEdit" => (Self::Writes, Some("file_path")),
            "NotebookEdit" => (Self::Writes, Some("notebook_path")),
            "apply_patch" => (Self::Patches, first_of(&["command", "input", "patch"])),
            "Grep" | "Glob" => (
                Self::Searches,
                call.input.get("path").filter(|path| !path.is_null()).map(|_| "path"),
            ),
            "WebFetch" => (Self::Fetches, Some("url")),
            pushed_files::TOOL => (Self::PushesFiles, Some(pushed_files::FIELD)),
            _ => (Self::Other, None),
        }
    }
}
