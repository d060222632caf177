//! The tools that rules know, and the files that those other than the shell touch.

use serde_json::Value;

use super::operands::HERE;
use super::{How, Origin, UNKNOWN, Walker};
use crate::Uncertainty;
use crate::programs::{Arg, Kind};
use crate::{Call, braces};

/// The lines of a Codex patch that name a file.
const PATCH_HEADERS: [&str; 4] =
    ["*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"];

/// What a tool does, as far as rules care.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tool {
    Shell,
    Reads,
    Writes,
    Patches,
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
            "Grep" | "Glob" => {
                (Self::Searches, call.input.get("path").filter(|it| !it.is_null()).map(|_| "path"))
            }
            "WebFetch" => (Self::Fetches, Some("url")),
            _ => (Self::Other, None),
        }
    }
}

impl<'a> Walker<'a, '_> {
    /// Reports everything that a call does.
    pub(crate) fn walk(&mut self, call: &'a Call, tool: Tool, subject: &'a str) {
        let (read, write) = (How::READ.from(Origin::Tool), How::WRITE.from(Origin::Tool));
        self.start(subject);
        match tool {
            Tool::Shell => self.line(subject),
            Tool::Reads => self.touch(self.tool_path(subject), read),
            Tool::Writes => self.touch(self.tool_path(subject), write),
            Tool::Patches => {
                self.scope.text = &call.tool;
                let header = |line: &'a str| {
                    PATCH_HEADERS.iter().find_map(|it| line.trim().strip_prefix(it))
                };
                let mut paths = subject.lines().filter_map(header).peekable();
                if paths.peek().is_none() {
                    self.unknown(Uncertainty::PatchWithoutFile);
                }
                paths.for_each(|path| self.touch(Arg::literal(path.trim()), write));
            }
            Tool::Searches => self.search(call, subject),
            Tool::Fetches | Tool::Other => {}
        }
    }

    fn tool_path(&self, text: &'a str) -> Arg<'a> {
        // Claude Code trims a path and expands its `~` before it opens it.
        let file = Arg::literal(text.trim());
        if file.text.starts_with('~') { self.at_home(file) } else { file }
    }

    #[inline(never)]
    fn search(&mut self, call: &'a Call, folder: &'a str) {
        let how = How::READ.from(Origin::Tool).tree(true);
        let folder = if folder.is_empty() { HERE } else { self.tool_path(folder) };
        let is_glob = call.tool == "Glob";
        let pattern =
            call.input.get(if is_glob { "pattern" } else { "glob" }).and_then(Value::as_str);
        let pattern = self.tool_path(pattern.unwrap_or_default());
        if !is_glob || !pattern.text.starts_with('/') {
            self.touch(
                folder,
                how.tree(!is_glob || pattern.text.starts_with(['*', '{', '?', '['])),
            );
        }
        if pattern.text.is_empty() || pattern.text.starts_with('!') {
            return;
        }
        self.enter(folder);
        let Some(patterns) = braces::expand(pattern.text) else { return self.touch(UNKNOWN, how) };
        for pattern in patterns {
            let text = &*self.arena.alloc_str(&pattern);
            let wild = text.find(['*', '?', '[']).unwrap_or(text.len());
            let fixed = if wild == text.len() {
                text
            } else {
                &text[..text[..wild].rfind('/').map_or(0, |at| at + 1)]
            };
            if is_glob && !fixed.is_empty() {
                let climbs = text[fixed.len()..].split('/').any(|name| name == "..");
                let kind = if climbs || text.contains(crate::syntax::HOLE) {
                    Kind::Unknown
                } else {
                    Kind::Literal
                };
                self.touch(Arg { text: fixed, raw: text, kind }, how);
            } else if text.split('/').any(|name| name == "..") {
                self.touch(UNKNOWN, how);
            }
            // Only a pattern that spells out restricted files counts, since any `*` could match one.
            self.touch(Arg::literal(text), How::READ.from(Origin::Mention));
        }
    }
}
