//! One use of a tool.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{CallError, Context, SUBJECT_BYTES_MAX, normalize_path};

/// One use of a tool: its name and its input.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Call {
    /// The tool's name, such as `Bash`, `Edit` or `mcp__github__get_issue`.
    pub tool: String,
    /// The tool's input. Only what rules read is needed: the command, path or URL.
    #[serde(default)]
    #[cfg_attr(feature = "openapi", schema(value_type = Object))]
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

    /// Checks that the call has the input that rules read, within the limits on size and nesting.
    /// A call that fails this is never allowed.
    pub fn validate(&self) -> Result<(), CallError> {
        let Some(field) = self.subject_field() else { return Ok(()) };
        match self.subject() {
            None => Err(CallError::MissingInput { tool: self.tool.clone(), field }),
            Some(text) if text.len() > SUBJECT_BYTES_MAX => Err(CallError::TooLong { field }),
            Some(_) => Ok(()),
        }
    }

    /// The command, path or URL that rules read.
    pub fn subject(&self) -> Option<&str> {
        self.input.get(self.subject_field()?)?.as_str()
    }

    /// Every absolute path that the call is seen to touch, so that a host can resolve symbolic
    /// links and fill [`Context::links`].
    pub fn paths(&self, context: &Context) -> Vec<String> {
        let cwd = context.cwd.as_ref().unwrap_or(&context.worktree);
        let path = self.subject().filter(|_| self.subject_field() == Some("file_path"));
        let absolute = |path: &str| match path.starts_with('/') {
            true => normalize_path(path),
            false => normalize_path(&format!("{cwd}/{path}")),
        };
        path.map(absolute).into_iter().collect()
    }

    fn subject_field(&self) -> Option<&'static str> {
        match self.tool.as_str() {
            "Bash" => Some("command"),
            "Read" | "Edit" | "Write" | "MultiEdit" => Some("file_path"),
            "NotebookEdit" => Some("notebook_path"),
            "WebFetch" => Some("url"),
            _ => None,
        }
    }
}
