//! The delegations from the root down to one run.

use crate::error::RuleFault;
use crate::{Call, Context, Decision, Delegation, Part, Reason, Restrictions, Verdict};

/// The delegations from the root of a team down to one run, and the owner's rules over them.
#[derive(Clone, Debug)]
pub struct Chain {
    levels: Vec<Delegation>,
    restrictions: Vec<Restrictions>,
}

impl Chain {
    /// A chain of delegations, root first. An empty one allows only the baseline.
    pub fn new(levels: impl IntoIterator<Item = Delegation>) -> Self {
        let mut levels: Vec<_> = levels.into_iter().collect();
        if levels.is_empty() {
            levels.push(Delegation::default());
        }
        Self { levels, restrictions: Vec::new() }
    }

    /// This chain under one more set of the owner's rules.
    #[must_use]
    pub fn restricted_by(mut self, restrictions: Restrictions) -> Self {
        self.restrictions.push(restrictions);
        self
    }

    /// Decides a call.
    pub fn check<'a>(&'a self, call: &'a Call, context: &'a Context) -> Decision<'a> {
        let verdict = self.explain(call, context).iter().map(|part| part.verdict).max();
        Decision { verdict: verdict.unwrap_or(Verdict::Ask), chain: self, call, context }
    }

    pub(crate) fn explain(&self, call: &Call, context: &Context) -> Vec<Part> {
        let subject = call.subject().unwrap_or(&call.tool);
        let plain = |it: char| it.is_alphanumeric() || " -_./=:".contains(it);
        let understood = call.validate().and(context.validate()).is_ok()
            && (call.subject().is_none() || (call.tool == "Bash" && subject.chars().all(plain)));
        let levels = self.levels.iter().enumerate().map(|(level, it)| (Some(level), it));
        let answers = levels.chain(self.restrictions.iter().map(|it| (None, &it.0)));
        let strictest = answers.map(|(level, delegation)| {
            let baseline = !delegation.permissions().without_baseline
                && (call.tool.starts_with("mcp__kedalio__") || call.tool == "TaskStop");
            let found = delegation.rule_set().strictest(&call.tool, subject);
            let (verdict, text) = match found {
                Some((list, _)) if list > Verdict::Allow => (list, "a rule restricts this"),
                _ if !understood => (Verdict::Ask, "this is not understood"),
                None if level.is_some() && !baseline => (Verdict::Ask, "no rule covers this"),
                _ => (Verdict::Allow, "this is allowed"),
            };
            let rule = found.map(|(list, position)| delegation.rules(list)[position].clone());
            let reason = Reason { part: subject.to_owned(), level, rule, text: text.to_owned() };
            Part { verdict, reason }
        });
        strictest.max_by_key(|part| part.verdict).into_iter().collect()
    }
}

/// Bare tool names, and exact or prefix patterns.
#[derive(Default)]
pub(crate) struct RuleSet(Vec<(Verdict, usize, String, Option<String>)>);

impl RuleSet {
    pub(crate) fn add(&mut self, list: Verdict, at: usize, rule: &str) -> Result<(), RuleFault> {
        let (tool, pattern) = match rule.split_once('(') {
            None => (rule, None),
            Some((tool, rest)) => {
                let unclosed = || RuleFault::new("is never closed", format!("write `{rule})`"));
                (tool, Some(rest.strip_suffix(')').ok_or_else(unclosed)?))
            }
        };
        self.0.push((list, at, tool.to_owned(), pattern.map(str::to_owned)));
        Ok(())
    }

    fn strictest(&self, called: &str, subject: &str) -> Option<(Verdict, usize)> {
        let matches = |pattern: &str| match pattern.strip_suffix(":*") {
            Some(prefix) => format!("{subject} ").starts_with(&format!("{prefix} ")),
            None => pattern == subject,
        };
        (self.0.iter())
            .filter(|(_, _, tool, it)| tool == called && it.as_deref().is_none_or(matches))
            .map(|&(list, position, ..)| (list, position))
            .max()
    }
}
