//! Rules that load, and still miss what they were written for.

use std::collections::HashSet;

use bumpalo::Bump;

use super::samples::{self, Trial};
use super::{Fault, LintKind, Rule};
use crate::rules::{RuleSet, TOOLS, canonical_tool, known_tool};
use crate::{Call, Verdict, syntax};

/// Folders at the root of a machine that a project hardly ever has at its own.
const SYSTEM_FOLDERS: [&str; 5] = ["/home/", "/Users/", "/usr/", "/private/", "/mnt/"];

pub(super) fn fault(rule: &Rule<'_>) -> Option<Fault> {
    misspelt_tool(rule).or_else(|| misplaced_root(rule)).or_else(|| match rule.list {
        Verdict::Allow => allows_nothing(rule),
        _ => ignored_by_claude_code(rule),
    })
}

fn misspelt_tool(rule: &Rule<'_>) -> Option<Fault> {
    let near_forms = |name: &str| -> HashSet<String> {
        let without =
            |at| name.chars().enumerate().filter(|it| it.0 != at).map(|it| it.1).collect();
        (0..=name.len()).map(without).collect()
    };
    let (tool, _) = rule.parts();
    if tool.len() > 16 || tool.contains('*') || known_tool(tool).is_some() {
        return None;
    }
    let mut current = TOOLS.into_iter().filter(|known| canonical_tool(known) == *known);
    let meant = current.find(|known| !near_forms(known).is_disjoint(&near_forms(tool)))?;
    Some(Fault::new(LintKind::NeverMatches, "names no tool", format!("spell it `{meant}`")))
}

fn misplaced_root(rule: &Rule<'_>) -> Option<Fault> {
    let (tool, pattern) = rule.written.split_once('(')?;
    let is_absolute = SYSTEM_FOLDERS.iter().any(|folder| pattern.starts_with(folder));
    (matches!(tool, "Read" | "Edit") && is_absolute).then(|| {
        let kind = if rule.list == Verdict::Allow {
            LintKind::NeverMatches
        } else {
            LintKind::NotPortable
        };
        let cause =
            "has one leading `/`, which Claude Code does not read as the file system's root";
        Fault::new(kind, cause, format!("write `{tool}(/{pattern}`"))
    })
}

fn allows_nothing(rule: &Rule<'_>) -> Option<Fault> {
    let never = |cause: &str, fix: &str| Some(Fault::new(LintKind::NeverMatches, cause, fix));
    let (calls, trial, context) = (samples::candidates(rule), Trial::of(rule), samples::context());
    let decision = |call| trial.chain.check(call, &context);
    let is_useful =
        |call| decision(call).verdict() == Verdict::Allow || !trial.matches(call).is_empty();
    if calls.is_empty() || calls.iter().any(is_useful) {
        return None;
    }
    let parses =
        |call: &&Call| syntax::parse(&Bump::new(), call.subject().unwrap_or(""), 0).1.is_none();
    match rule.parts() {
        ("Edit", Some(_)) if calls.iter().all(|call| decision(call).is_restricted()) => never(
            "names a protected path, which no allow rule covers",
            "remove it; such an edit is always asked about",
        ),
        ("Bash", Some(_)) if !calls.iter().any(|call| parses(&call)) => never(
            "is a piece of a script, and no command",
            "remove it, and allow each command that the script runs",
        ),
        // A guard hides what the rule would have matched.
        ("Bash", Some(_)) if calls.iter().filter(parses).any(|it| decision(it).is_restricted()) => {
            None
        }
        ("Bash", Some(pattern)) if pattern.contains(['|', '&', ';']) => never(
            "has a wildcard across several commands, which are matched one by one",
            "give each command a rule of its own",
        ),
        ("Bash", Some(pattern)) => {
            let start = pattern.strip_suffix(":*").filter(|start| start.contains('*'))?;
            never(
                "ends in `:*`, which makes its other `*` a plain star",
                &format!("write `Bash({start} *)`"),
            )
        }
        _ => None,
    }
}

/// Kedalio reads a restrictive rule broadly, and Claude Code as it reads an `allow` rule.
pub(super) fn ignored_by_claude_code(rule: &Rule<'_>) -> Option<Fault> {
    let (tool, pattern) = rule.parts();
    let takes_patterns =
        known_tool(tool).is_some_and(|it| !matches!(canonical_tool(it), "Agent" | "Skill"));
    // Only a restrictive rule can test an input, as in `Grep(output_mode:content)`.
    let tests_input =
        tool != "WebFetch" && tool != "Bash" && pattern.is_some_and(|it| it.contains(':'));
    let fault = RuleSet::default().add(Verdict::Allow, 0, &rule.written).err();
    let fault = fault.filter(|_| takes_patterns && !tests_input)?;
    Some(Fault::new(
        LintKind::NotPortable,
        "holds in Kedalio, but Claude Code ignores it",
        fault.hint,
    ))
}
