//! The tools and folders that a level allows with no rule.

use bumpalo::Bump;

use crate::path::{Places, below, join};
use crate::permissions::Permissions;

/// Whether a tool only works on the agent's own conversation, or is one of the team's.
pub(super) fn has_tool(name: &str) -> bool {
    const TOOLS: [&str; 9] = [
        "Agent",
        "TaskCreate",
        "TaskGet",
        "TaskList",
        "TaskOutput",
        "TaskStop",
        "TaskUpdate",
        "TodoWrite",
        "ToolSearch",
    ];
    TOOLS.contains(&name) || name.starts_with("mcp__kedalio__")
}

/// Whether a path is in one of a level's `additionalDirectories`.
pub(super) fn is_in_added_directory(
    arena: &Bump,
    permissions: &Permissions,
    places: &Places<'_>,
    path: &str,
) -> bool {
    permissions.additional_directories.iter().any(|directory| {
        let (start, rest) = match directory.strip_prefix('~') {
            Some(rest) if rest.is_empty() || rest.starts_with('/') => {
                (places.home, rest.trim_start_matches('/'))
            }
            _ => (Some(places.worktree), directory.as_str()),
        };
        start.is_some_and(|start| below(path, join(arena, start, rest)).is_some())
    })
}
