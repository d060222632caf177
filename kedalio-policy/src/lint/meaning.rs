//! Lint checks for rules that load, but miss what they were written for.

use std::collections::HashSet;

use bumpalo::Bump;

use super::samples::{self, Probe};
use super::{Finding, LintKind, Rule};
use crate::rules::{RuleSet, TOOLS, canonical_tool, known_tool};
use crate::{Call, Hint, RuleFault, Verdict, syntax};

/// Folders at the root of a machine that a project hardly ever has at its own.
const SYSTEM_FOLDERS: [&str; 5] = ["/home/", "/Users/", "/usr/", "/private/", "/mnt/"];

/// More tools, whose names a restrictive rule may also spell in lower case.
const OTHER_TOOLS: &str = "AskUserQuestion Monitor PowerShell TaskCreate TaskGet TaskList \
    TaskOutput TaskStop TaskUpdate TodoWrite ToolSearch Workflow";

pub(super) fn fault(rule: &Rule<'_>) -> Option<Finding> {
    let misnamed = bare_program(rule).or_else(|| misspelt_tool(rule));
    misnamed.or_else(|| misplaced_root(rule)).or_else(|| match rule.list {
        Verdict::Allow => allows_nothing(rule),
        _ => ignored_by_claude_code(rule),
    })
}

/// `curl` in place of `Bash(curl:*)`. Claude Code's tools start with a capital, and those of MCP
/// servers and of Codex have an underscore.
fn bare_program(rule: &Rule<'_>) -> Option<Finding> {
    let (tool, None) = rule.parts() else { return None };
    let name = tool.trim_end_matches(":*");
    let is_program = name.starts_with(|ch: char| ch.is_ascii_lowercase())
        && !name.contains(['_', '*'])
        && known_tool(name).is_none()
        && !OTHER_TOOLS.split(' ').any(|other| other.eq_ignore_ascii_case(name));
    (rule.list != Verdict::Allow && is_program).then(|| {
        let fix = Hint::WriteInstead { text: format!("Bash({name}:*)") };
        Finding(LintKind::NeverMatches, RuleFault::NamesProgramAsTool, fix)
    })
}

fn misspelt_tool(rule: &Rule<'_>) -> Option<Finding> {
    let near_forms = |name: &str| -> HashSet<String> {
        let without =
            |at| name.chars().enumerate().filter(|pair| pair.0 != at).map(|pair| pair.1).collect();
        (0..=name.len()).map(without).collect()
    };
    let (tool, _) = rule.parts();
    if tool.len() > 16 || tool.contains('*') || known_tool(tool).is_some() {
        return None;
    }
    let mut current = TOOLS.into_iter().filter(|known| canonical_tool(known) == *known);
    let meant = current.find(|known| !near_forms(known).is_disjoint(&near_forms(tool)))?;
    Some(Finding(LintKind::NeverMatches, RuleFault::NamesNoTool, Hint::SpellTool { tool: meant }))
}

fn misplaced_root(rule: &Rule<'_>) -> Option<Finding> {
    let (tool, pattern) = rule.written.split_once('(')?;
    let is_absolute = SYSTEM_FOLDERS.iter().any(|folder| pattern.starts_with(folder));
    (matches!(tool, "Read" | "Edit") && is_absolute).then(|| {
        let allows = rule.list == Verdict::Allow;
        let kind = if allows { LintKind::NeverMatches } else { LintKind::NotPortable };
        let fix = Hint::WriteInstead { text: format!("{tool}(/{pattern}") };
        Finding(kind, RuleFault::SingleLeadingSlash, fix)
    })
}

fn allows_nothing(rule: &Rule<'_>) -> Option<Finding> {
    let never = |fault, fix| Some(Finding(LintKind::NeverMatches, fault, fix));
    let (calls, probe, context) = (samples::candidates(rule), Probe::of(rule), samples::context());
    let decision = |call| probe.chain.check(call, &context);
    let is_useful =
        |call| decision(call).verdict() == Verdict::Allow || !probe.matches(call).is_empty();
    if calls.is_empty() || calls.iter().any(is_useful) {
        return None;
    }
    let parses =
        |call: &&Call| syntax::parse(&Bump::new(), call.subject().unwrap_or(""), 0).1.is_none();
    match rule.parts() {
        ("Edit", Some(_)) if calls.iter().all(|call| decision(call).is_restricted()) => {
            never(RuleFault::NamesProtectedPath, Hint::RemoveProtectedPathRule)
        }
        ("Bash", Some(_)) if !calls.iter().any(|call| parses(&call)) => {
            never(RuleFault::ScriptFragment, Hint::ReplaceScriptWithCommands)
        }
        // A guard hides what the rule would have matched.
        ("Bash", Some(_))
            if calls.iter().filter(parses).any(|call| decision(call).is_restricted()) =>
        {
            None
        }
        ("Bash", Some(pattern)) if pattern.contains(['|', '&', ';']) => {
            never(RuleFault::WildcardAcrossCommands, Hint::SplitCommands)
        }
        ("Bash", Some(pattern)) => {
            let start = pattern.strip_suffix(":*").filter(|start| start.contains('*'))?;
            let fix = Hint::WriteInstead { text: format!("Bash({start} *)") };
            never(RuleFault::StarBeforePrefixMark, fix)
        }
        _ => None,
    }
}

/// Kedalio reads a restrictive rule broadly, and Claude Code as it reads an `allow` rule.
pub(super) fn ignored_by_claude_code(rule: &Rule<'_>) -> Option<Finding> {
    let (tool, pattern) = rule.parts();
    let takes_patterns =
        known_tool(tool).is_some_and(|name| !matches!(canonical_tool(name), "Agent" | "Skill"));
    // Only a restrictive rule can test an input, as in `Grep(output_mode:content)`.
    let tests_input =
        tool != "WebFetch" && tool != "Bash" && pattern.is_some_and(|text| text.contains(':'));
    let fault = RuleSet::default().add(Verdict::Allow, 0, &rule.written).err();
    let fault = fault.filter(|_| takes_patterns && !tests_input)?;
    Some(Finding(LintKind::NotPortable, RuleFault::IgnoredByClaudeCode, fault.1))
}
