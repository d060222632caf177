//! Rules, compiled and indexed, and how each kind is matched. Nothing here walks a command line.
//!
//! An `allow` rule means exactly what it means to Claude Code. A restrictive rule is compiled to
//! every reading that its author may have meant, and applies if any of them matches.

mod allowed;
mod clauses;
mod command_pattern;
mod command_rule;
mod command_target;
mod domain;
mod grammar;
mod index;
mod path_pattern;
mod paths;
mod restricted;
mod term;
mod tools;
mod wildcard;

use crate::Verdict;
use crate::error::RuleError;
use crate::glob::Match;
pub(crate) use allowed::{AllowedCommands, Spelling, compact_line};
pub(crate) use command_target::CommandTarget;
use grammar::ParsedRule;
pub(crate) use grammar::{TOOLS, known_tool};
pub(crate) use index::KeyFilter;
pub use path_pattern::Reach;
pub(crate) use path_pattern::escape as escape_path;
use paths::Family;
pub(crate) use paths::PathTarget;
pub(crate) use restricted::Progress;
pub(crate) use tools::{ToolCall, canonical_tool};
pub(crate) use wildcard::prefix_of;

/// Where a rule stands in its delegation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct RuleId {
    pub(crate) list: Verdict,
    pub(crate) position: usize,
}

/// A restrictive rule that matches, or that may at run time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Hit {
    pub(crate) rule: RuleId,
    pub(crate) is_sure: bool,
}

impl Hit {
    pub(crate) fn verdict(self) -> Verdict {
        if self.is_sure { self.rule.list } else { Verdict::Ask }
    }
}

/// Keeps the strictest of the hits that it is shown, and of equals the one written first.
#[derive(Default)]
struct Strictest(Option<Hit>);

impl Strictest {
    #[inline]
    fn offer(&mut self, rule: RuleId, certainty: Match) {
        let hit = Hit { rule, is_sure: certainty == Match::Yes };
        let rank = |hit: Hit| (hit.verdict(), hit.is_sure, std::cmp::Reverse(hit.rule.position));
        if certainty != Match::No && self.0.is_none_or(|old| rank(hit) > rank(old)) {
            self.0 = Some(hit);
        }
    }
}

/// The rules of one delegation.
#[derive(Default)]
pub(crate) struct RuleSet {
    /// The rule that allows the shell as a whole.
    pub(crate) any_command: Option<RuleId>,
    pub(crate) allowed: AllowedCommands,
    pub(crate) restricted: restricted::RestrictedCommands,
    pub(crate) clauses: clauses::Clauses,
    pub(crate) paths: paths::PathRules,
    pub(crate) tools: tools::ToolRules,
}

impl RuleSet {
    pub(crate) fn add(
        &mut self,
        list: Verdict,
        position: usize,
        text: &str,
    ) -> Result<(), RuleError> {
        let id = RuleId { list, position };
        match list {
            Verdict::Allow => self.allow(id, ParsedRule::exactly(text)?),
            _ => self.restrict(id, ParsedRule::broadly(text)?),
        }
    }

    fn allow(&mut self, id: RuleId, rule: ParsedRule<'_>) -> Result<(), RuleError> {
        match (rule.tool, rule.specifier.as_deref()) {
            ("Bash", None | Some("*")) => drop(self.any_command.get_or_insert(id)),
            ("Bash", Some(pattern)) => self.allowed.add(id, pattern),
            ("Read", Some(pattern)) => self.paths.add(id, Family::Read, pattern)?,
            ("Edit", Some(pattern)) => self.paths.add(id, Family::Edit, pattern)?,
            (tool, specifier) => self.tools.allow(id, tool, specifier)?,
        }
        Ok(())
    }

    fn restrict(&mut self, id: RuleId, rule: ParsedRule<'_>) -> Result<(), RuleError> {
        let family = match rule.tool {
            "Read" | "Glob" | "Grep" => Some(Family::Read),
            "Edit" | "Write" | "MultiEdit" | "NotebookEdit" => Some(Family::Edit),
            _ => None,
        };
        let Some(specifier) = rule.specifier.as_deref().filter(|specifier| *specifier != "*")
        else {
            let is_whole_family = matches!(rule.tool, "Read" | "Edit") || rule.specifier.is_some();
            if let Some(family) = family.filter(|_| is_whole_family) {
                self.paths.restrict_all(id, family);
            }
            return self.tools.restrict(id, rule.tool, None);
        };

        // `timeout:*` may name a program or an input, so it is read both ways.
        let (specifier, input) = match grammar::input_test(specifier) {
            Some(("command", "*")) => (specifier, None),
            Some(("command", subject)) => (subject, None),
            Some(("file_path" | "notebook_path" | "path", path)) if family.is_some() => {
                (path, None)
            }
            input => (specifier, input),
        };
        if let Some((key, value)) = input {
            self.tools.restrict_input(id, rule.tool, key, value)?;
        }
        match (rule.tool, family) {
            ("Bash", _) => command_rule::compile(self, id, specifier),
            (_, Some(family)) => self.paths.add(id, family, specifier),
            (tool, None) => match self.tools.restrict(id, tool, Some(specifier)) {
                Err(_) if input.is_some() => Ok(()),
                added => added,
            },
        }
    }
}
