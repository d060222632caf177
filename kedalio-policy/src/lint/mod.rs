//! The linter, which finds rules that do not do what their author thinks.
//!
//! Nothing here matches rules. Each rule is turned into sample calls, and the engine itself says
//! what becomes of them.

mod breadth;
mod meaning;
mod overlap;
mod samples;
mod text_index;

use std::fmt;

use jsonc_parser::common::Ranged;
use serde::Serialize;

use crate::error::RuleError;
use crate::permissions::Permissions;
use crate::rules::RuleSet;
use crate::settings::Settings;
use crate::{Hint, PolicyError, RuleFault, RulesProblem, Verdict, pool, serialize_english};
pub(crate) use breadth::allows_any_program;

/// A settings file to look at.
#[derive(Clone, Copy, Debug)]
pub struct LintSource<'a> {
    /// What findings call it, such as its path.
    pub name: &'a str,
    /// Its text.
    pub text: &'a str,
    /// Where its `/p` patterns start, if not at the project. See [`Pool::new`](crate::Pool::new).
    pub anchor: Option<&'a str>,
}

/// One thing to mend.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Lint {
    /// The name of its source.
    pub file: String,
    /// Its line, from 1.
    pub line: usize,
    /// What sort of fault it is.
    pub kind: LintKind,
    /// The rule as it is written, if it is about one.
    pub rule: Option<String>,
    /// What is wrong.
    #[serde(serialize_with = "serialize_english")]
    pub message: RulesProblem,
    /// What to do about it.
    #[serde(serialize_with = "serialize_english")]
    pub fix: Hint,
}

/// The sorts of [`Lint`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LintKind {
    /// It stops the file from loading.
    Invalid,
    /// It matches no call, or not the one that it was plainly written for.
    NeverMatches,
    /// Kedalio honours it, and Claude Code by itself ignores it.
    NotPortable,
    /// It allows far more than it seems to.
    TooBroad,
    /// Another rule decides every call that it matches.
    Shadowed,
    /// The same list has it already.
    Repeated,
}

/// Looks at files that are pooled, such as a user's and a project's. The findings are in the order
/// of the files and their lines, with at most one for each rule.
///
/// ```
/// use kedalio_policy::{LintKind, LintSource, lint};
///
/// let text = r#"{"permissions": {"allow": ["Bash(sudo:*)"]}}"#;
/// let found = lint(&[LintSource { name: "settings.json", text, anchor: None }]);
/// assert_eq!((found[0].line, found[0].kind), (1, LintKind::TooBroad));
/// ```
pub fn lint(sources: &[LintSource<'_>]) -> Vec<Lint> {
    let (mut rules, mut found) = (Vec::new(), Vec::new());
    for source in sources {
        read(*source, &mut rules, &mut found);
    }
    let overlaps = overlap::Overlaps::new(&rules);
    for (number, rule) in rules.iter().enumerate() {
        let fault = (overlaps.repeat(number))
            .or_else(|| meaning::fault(rule))
            .or_else(|| overlaps.stricter(number))
            .or_else(|| breadth::fault(rule))
            .or_else(|| overlaps.broader(number));
        found.extend(fault.map(|fault| rule.lint(fault)));
    }
    found.sort_by_key(|lint| {
        (sources.iter().position(|source| source.name == lint.file), lint.line)
    });
    found
}

/// A rule that loads, and where it stands.
struct Rule<'a> {
    file: &'a str,
    line: usize,
    list: Verdict,
    written: String,
    /// As the pool reads it.
    text: String,
}

/// What one check found about a rule.
struct Finding(LintKind, RuleFault, Hint);

impl Rule<'_> {
    /// Its tool, and its pattern if it has one.
    fn parts(&self) -> (&str, Option<&str>) {
        match self.text.trim().strip_suffix(')').and_then(|rule| rule.split_once('(')) {
            Some((tool, pattern)) => (tool.trim(), Some(pattern.trim())),
            None => (self.text.trim(), None),
        }
    }

    fn lint(&self, Finding(kind, fault, fix): Finding) -> Lint {
        let message =
            RulesProblem::FaultyRule { list: self.list, rule: self.written.clone(), fault };
        let (file, rule) = (self.file.to_owned(), Some(self.written.clone()));
        Lint { file, line: self.line, kind, rule, message, fix }
    }
}

/// Takes in the rules of one file, and reports all that does not load.
fn read<'a>(source: LintSource<'a>, rules: &mut Vec<Rule<'a>>, found: &mut Vec<Lint>) {
    let file = source.name;
    let about_file =
        |line, kind, message, fix| Lint { file: file.into(), line, kind, rule: None, message, fix };
    let invalid = |line, error: PolicyError| {
        about_file(line, LintKind::Invalid, error.message().clone(), error.hint().clone())
    };
    let settings = match Settings::parse(source.text) {
        Ok(settings) => settings,
        Err(error) => return found.push(invalid(error.position().map_or(1, |at| at.line), error)),
    };
    let line_ends: Vec<_> = settings.text.match_indices('\n').map(|(at, _)| at).collect();
    let line_at = |offset| line_ends.partition_point(|end| *end < offset) + 1;

    for entry in &settings.entries {
        let (key, line) = (entry.name.as_str(), line_at(entry.name.start()));
        let value = entry.value.clone().into();
        match Permissions::default().read(key, &value) {
            Err(error) => found.push(invalid(line, error)),
            Ok(_) if key == "defaultMode" && value == "bypassPermissions" => {
                let (mode, fix) = (RulesProblem::BypassPermissionsMode, Hint::ReplaceModeWithRules);
                found.push(about_file(line, LintKind::TooBroad, mode, fix));
            }
            Ok(_) => {}
        }
        let Some((list, array)) = Verdict::named(key).zip(entry.value.as_array()) else { continue };
        for written in array.elements.iter().filter_map(|element| element.as_string_lit()) {
            let line = line_at(written.start());
            let text = pool::readings(&written.value, list, source.anchor).swap_remove(0);
            let rule = Rule { file, line, list, written: written.value.to_string(), text };
            let kind =
                if list == Verdict::Allow { LintKind::NeverMatches } else { LintKind::Invalid };
            match RuleSet::default().add(list, 0, &rule.written) {
                Ok(()) => rules.push(rule),
                // Claude Code has this tool on Windows, where its patterns do match.
                Err(_) if list == Verdict::Allow && rule.parts().0 == "PowerShell" => {}
                Err(RuleError(fault, fix)) => found.push(rule.lint(Finding(kind, fault, fix))),
            }
        }
    }
}

impl fmt::Display for LintKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Invalid => "invalid",
            Self::NeverMatches => "never matches",
            Self::NotPortable => "not portable",
            Self::TooBroad => "too broad",
            Self::Shadowed => "shadowed",
            Self::Repeated => "repeated",
        })
    }
}
