//! Starts the analysis of a call by its tool, and finds the files that file tools touch.

use serde_json::Value;

use super::operands::HERE;
use super::{AccessMode, FUEL_BYTES_MIN, FUEL_BYTES_PER_BYTE, Origin, UNKNOWN, Walker};
use crate::call::Tool;
use crate::programs::{Arg, Kind};
use crate::syntax::HOLE;
use crate::{Call, Uncertainty, braces};

/// The lines of a Codex patch that name a file.
const PATCH_HEADERS: [&str; 4] =
    ["*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"];

impl<'a> Walker<'a, '_> {
    /// Reports everything that a call does.
    pub(crate) fn walk(&mut self, call: &'a Call, tool: Tool, subject: &'a str) {
        let (read, write) =
            (AccessMode::READ.from(Origin::Tool), AccessMode::WRITE.from(Origin::Tool));
        let fuel = FUEL_BYTES_MIN + FUEL_BYTES_PER_BYTE * subject.len();
        (self.fuel, self.fuel_reserve, self.scope.text) = (Some(fuel), fuel / 2, subject);
        match tool {
            Tool::Shell => self.line(subject),
            Tool::Reads => self.touch(self.tool_path(subject), read),
            Tool::Writes => self.touch(self.tool_path(subject), write),
            Tool::Patches => {
                self.scope.text = &call.tool;
                let header = |line: &'a str| {
                    PATCH_HEADERS.iter().find_map(|start| line.trim().strip_prefix(start))
                };
                let mut paths = subject.lines().filter_map(header).peekable();
                if paths.peek().is_none() {
                    self.unknown(Uncertainty::PatchWithoutFile);
                }
                paths.for_each(|path| self.touch(Arg::literal(path.trim()), write));
            }
            Tool::PushesFiles => self.pushed_files(subject),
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
        let mode = AccessMode::READ.from(Origin::Tool).tree(true);
        let folder = if folder.is_empty() { HERE } else { self.tool_path(folder) };
        let is_glob = call.tool == "Glob";
        let pattern =
            call.input.get(if is_glob { "pattern" } else { "glob" }).and_then(Value::as_str);
        let pattern = self.tool_path(pattern.unwrap_or_default());
        if !is_glob || !pattern.text.starts_with('/') {
            let descends = !is_glob || pattern.text.starts_with(['*', '{', '?', '[']);
            self.touch(folder, mode.tree(descends));
        }
        if !is_glob && self.follows_searches() {
            self.search_by_tool(call, folder);
        }
        if pattern.text.is_empty() || pattern.text.starts_with('!') {
            return;
        }
        self.enter(folder);
        let Some(patterns) = braces::expand(pattern.text) else { return self.touch(UNKNOWN, mode) };
        for pattern in patterns {
            let text = &*self.arena.alloc_str(&pattern);
            let folder_before = |wild| &text[..text[..wild].rfind('/').map_or(0, |at| at + 1)];
            let fixed = text.find(['*', '?', '[']).map_or(text, folder_before);
            if is_glob && !fixed.is_empty() {
                let climbs = text[fixed.len()..].split('/').any(|name| name == "..");
                let kind =
                    if climbs || text.contains(HOLE) { Kind::Unknown } else { Kind::Literal };
                self.touch(Arg { text: fixed, raw: text, kind }, mode);
            } else if text.split('/').any(|name| name == "..") {
                self.touch(UNKNOWN, mode);
            }
            // Only a pattern that spells out restricted files counts, since any `*` could match one.
            self.touch(Arg::literal(text), AccessMode::NAME_READ);
        }
    }
}
