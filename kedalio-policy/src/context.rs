//! The context of a call: its worktree, its branch, and what the guards protect.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::CallError;
use crate::glob::Glob;

/// Where a call is made, and what the guards protect. All paths are absolute.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Context {
    /// The working tree of the run that makes the call. Path patterns anchor here.
    #[cfg_attr(feature = "openapi", schema(value_type = AbsolutePathSchema))]
    pub worktree: String,
    /// Where the call's own relative paths start. The worktree, when absent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<AbsolutePathSchema>))]
    pub cwd: Option<String>,
    /// What `~` and `$HOME` stand for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<AbsolutePathSchema>))]
    pub home: Option<String>,
    /// The branch that is checked out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// Branches that it is serious to push to. A `*` stands for any text, slashes included.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub protected: Vec<String>,
    /// The folder that contains one folder for each run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<AbsolutePathSchema>))]
    pub runs_root: Option<String>,
    /// The file that contains the host's token.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<AbsolutePathSchema>))]
    pub host_token: Option<String>,
    /// Symbolic links and their targets. An entry also resolves every path below the link.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[cfg_attr(feature = "openapi", schema(value_type = BTreeMap<AbsolutePathSchema, AbsolutePathSchema>))]
    pub links: BTreeMap<String, String>,
    /// Restricted files that exist. A search or a copy that would open one is refused.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    #[cfg_attr(feature = "openapi", schema(value_type = Vec<AbsolutePathSchema>))]
    pub files: BTreeSet<String>,
    /// The sandbox in which the call runs.
    #[serde(default, skip_serializing_if = "Isolation::is_none")]
    pub isolation: Isolation,
}

/// How far a sandbox confines a run's programs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Isolation {
    /// There is no sandbox.
    #[default]
    None,
    /// Other runs and the host's secrets are hidden, but the owner's files or the network are open.
    Open,
    /// The owner's files are hidden too, and every connection is decided.
    Closed,
}

impl Isolation {
    fn is_none(&self) -> bool {
        *self == Self::None
    }
}

impl Context {
    /// A context that knows only the worktree.
    pub fn new(worktree: impl Into<String>) -> Self {
        Self {
            worktree: worktree.into(),
            cwd: None,
            home: None,
            branch: None,
            protected: Vec::new(),
            runs_root: None,
            host_token: None,
            links: BTreeMap::new(),
            files: BTreeSet::new(),
            isolation: Isolation::None,
        }
    }

    /// Whether it is serious to push to `branch`.
    pub fn protects(&self, branch: &str) -> bool {
        let mut patterns = self.protected.iter().map(|name| name.trim_start_matches("refs/heads/"));
        patterns.any(|pattern| Glob::of_rule(pattern).matches(branch))
    }

    /// Checks that every path is absolute. No call is allowed in a context that fails this.
    pub fn validate(&self) -> Result<(), CallError> {
        let absolute = |field: &str, path: Option<&String>| match path {
            Some(path) if !path.starts_with('/') => {
                Err(CallError::RelativePath { field: field.to_owned(), path: path.clone() })
            }
            _ => Ok(()),
        };
        absolute("worktree", Some(&self.worktree))?;
        absolute("cwd", self.cwd.as_ref())?;
        absolute("home", self.home.as_ref())?;
        absolute("runs_root", self.runs_root.as_ref())?;
        absolute("host_token", self.host_token.as_ref())?;
        self.files.iter().try_for_each(|file| absolute("files", Some(file)))?;
        self.links.iter().try_for_each(|(link, target)| {
            absolute("links", Some(link)).and(absolute("links", Some(target)))
        })
    }
}

/// A path that starts with `/`
#[cfg(feature = "openapi")]
#[derive(Debug, utoipa::ToSchema)]
#[schema(as = AbsolutePath, pattern = "^/")]
pub struct AbsolutePathSchema(pub String);
