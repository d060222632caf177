//! One use of a tool.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::effect::visit;
use crate::effects::{Act, Hazard, Mentions, Tool};
use crate::programs::Kind;
use crate::syntax::HOLE;
use crate::{CallError, Context, Effect, Refspec, SUBJECT_BYTES_MAX, normalize_path};

/// The most `..` of one path that are looked behind.
const CLIMBS_MAX: usize = 16;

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

    /// Checks that the call has the input that rules read, within the limits on size and nesting.
    /// A call that fails this is never allowed.
    pub fn validate(&self) -> Result<(), CallError> {
        let mut is_too_deep = false;
        visit(self, &Context::new("/"), Mentions::None, |act| {
            is_too_deep |= matches!(act, Act::Hazard { hazard: Hazard::TooDeep, .. });
        })?;
        if is_too_deep { Err(CallError::CallTooDeep) } else { Ok(()) }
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

    /// Everything that the call is seen to do, in order, on any way through its command.
    pub fn effects(&self, context: &Context) -> Vec<Effect> {
        let mut effects = Vec::new();
        let visited = visit(self, context, Mentions::None, |act| effects.extend(Effect::of(act)));
        effects.extend(visited.err().map(|error| Effect::Unknown { why: error.to_string() }));
        effects
    }

    /// The pushes whose refs the call's text tells, so that a host can look up their commits.
    pub fn refspecs(&self, context: &Context) -> Vec<Refspec> {
        let mut refspecs = Vec::new();
        // A call that is not valid pushes nothing, since it is never allowed.
        let _ = visit(self, context, Mentions::None, |act| refspecs.extend(Refspec::of(act)));
        refspecs
    }

    /// Every absolute path that the call is seen to touch or to name, so that a host can resolve
    /// symbolic links and fill [`Context::links`]. Of a glob it gives the folder before the first
    /// wildcard. Of a path with `..` it also gives what stands before that, which may be a link.
    pub fn paths(&self, context: &Context) -> Vec<String> {
        let (mut paths, mut directory) = (BTreeSet::new(), Vec::new());
        directory.push(context.cwd.clone().unwrap_or_else(|| context.worktree.clone()));
        // A call that is not valid touches nothing, since it is never allowed.
        let _ = visit(self, context, Mentions::All, |act| match act {
            Act::Run(run) => {
                directory = run.directories.iter().map(|it| it.text.to_owned()).collect()
            }
            Act::File(access) => {
                let is_wild =
                    |it| it == HOLE || (access.kind != Kind::Literal && "*?[".contains(it));
                let known =
                    access.path.find(is_wild).map(|at| access.path[..at].rfind('/').unwrap_or(0));
                paths.insert(access.path[..known.unwrap_or(access.path.len()).max(1)].to_owned());
                let climbs = access.written.match_indices("/..").take(CLIMBS_MAX);
                for before in
                    climbs.map(|(at, _)| &access.written[..at]).filter(|it| !it.contains(is_wild))
                {
                    let starts =
                        if before.starts_with('/') { &[String::new()][..] } else { &directory };
                    let known = starts.iter().filter(|start| !start.contains(HOLE));
                    paths.extend(known.map(|start| normalize_path(&format!("{start}/{before}"))));
                }
            }
            _ => {}
        });
        paths.into_iter().collect()
    }

    /// The text of the input that rules read. It is empty for a tool that has none.
    pub(crate) fn checked_subject(&self, field: Option<&'static str>) -> Result<&str, CallError> {
        let Some(field) = field else { return Ok("") };
        // Most calls have one input, and comparing its name is quicker than searching for it.
        let only =
            self.input.as_object().filter(|it| it.len() == 1).and_then(|it| it.iter().next());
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
