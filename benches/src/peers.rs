//! The engines that the benchmark compares Kedalio with: the fastest found among existing parts.
//!
//! Both parse a line with brush-parser and look up each simple command. They do less than Kedalio:
//! they see no substitution, wrapper, respelling or path.

use std::collections::{BTreeSet, HashMap};

use brush_parser::ast::{Command, CommandPrefixOrSuffixItem, CompoundCommand, CompoundList};
use cedar_policy::{
    Authorizer, Context, Decision, Entities, Entity, EntityUid, Policy, PolicyId, PolicySet,
    Request, RestrictedExpression,
};
use kedalio_policy::Verdict;
use regex::{RegexSet, RegexSetBuilder};

use crate::rules::{Pattern, Rule};

pub trait Matcher {
    /// Judges one simple command, given with single spaces between its words, and where each ends.
    fn verdict(&self, command: &str, word_ends: &[usize]) -> Verdict;

    /// Parses a line, and gives the strictest verdict of its commands.
    fn decide(&self, line: &str) -> Verdict {
        let options = brush_parser::ParserOptions::default();
        let Ok(program) = brush_parser::Parser::new(line.as_bytes(), &options).parse_program()
        else {
            return Verdict::Ask;
        };
        let mut verdict = Verdict::Allow;
        for list in &program.complete_commands {
            each_command(list, &mut |command, ends| {
                verdict = verdict.max(self.verdict(command, ends))
            });
        }
        verdict
    }
}

fn each_command(list: &CompoundList, visit: &mut dyn FnMut(&str, &[usize])) {
    for command in
        list.0.iter().flat_map(|item| item.0.iter()).flat_map(|(_, pipeline)| &pipeline.seq)
    {
        match command {
            Command::Simple(simple) => {
                let Some(name) = &simple.word_or_name else { continue };
                let (mut text, mut ends) = (name.value.clone(), Vec::with_capacity(16));
                ends.push(text.len());
                for item in simple.suffix.iter().flat_map(|suffix| &suffix.0) {
                    if let CommandPrefixOrSuffixItem::Word(word) = item {
                        text.extend([" ", &word.value]);
                        ends.push(text.len());
                    }
                }
                visit(&text, &ends);
            }
            Command::Compound(CompoundCommand::ForClause(clause), _) => {
                each_command(&clause.body.list, visit)
            }
            Command::Compound(CompoundCommand::Subshell(inner), _) => {
                each_command(&inner.list, visit)
            }
            Command::Compound(CompoundCommand::BraceGroup(inner), _) => {
                each_command(&inner.list, visit)
            }
            _ => {}
        }
    }
}

/// The lists that a chain comes to: every level's `deny`, every level's `ask`, and each `allow`.
fn lists(levels: &[Vec<Rule>]) -> Vec<Vec<&Pattern>> {
    fn patterns(levels: &[Vec<Rule>], list: Verdict) -> Vec<&Pattern> {
        levels.iter().flatten().filter(|rule| rule.list == list).map(|rule| &rule.pattern).collect()
    }
    let allowed = levels.chunks(1).map(|level| patterns(level, Verdict::Allow));
    [patterns(levels, Verdict::Deny), patterns(levels, Verdict::Ask)]
        .into_iter()
        .chain(allowed)
        .collect()
}

/// One `RegexSet` for each list, asked only for yes or no.
pub struct Regexes(Vec<RegexSet>);

impl Regexes {
    pub fn new(levels: &[Vec<Rule>]) -> anyhow::Result<Self> {
        let regex = |pattern: &Pattern| match pattern {
            Pattern::Prefix(words) => format!("^{}(?: |$)", regex::escape(words)),
            Pattern::Exact(words) => format!("^{}$", regex::escape(words)),
            Pattern::Around(before, after) => {
                format!("^{} (?s:.*) {}$", regex::escape(before), regex::escape(after))
            }
        };
        let set = |list: Vec<&Pattern>| {
            RegexSetBuilder::new(list.into_iter().map(regex)).dfa_size_limit(1 << 26).build()
        };
        Ok(Self(lists(levels).into_iter().map(set).collect::<Result<_, _>>()?))
    }
}

impl Matcher for Regexes {
    fn verdict(&self, command: &str, _: &[usize]) -> Verdict {
        if self.0[0].is_match(command) {
            Verdict::Deny
        } else if self.0[1].is_match(command)
            || !self.0[2..].iter().all(|set| set.is_match(command))
        {
            Verdict::Ask
        } else {
            Verdict::Allow
        }
    }
}

/// Cedar with an index: prefix and exact rules are sets on an entity, the caller passes the
/// command's word prefixes, and picks the wildcard rules by the first word.
pub struct Cedar {
    by_program: HashMap<String, PolicySet>,
    without_wildcards: PolicySet,
    entities: Entities,
    rules: EntityUid,
    deny: PolicyId,
    prefixes_max: usize,
}

impl Cedar {
    /// The same, but passing no prefix that is longer than the longest rule.
    pub fn with_short_prefixes(levels: &[Vec<Rule>]) -> anyhow::Result<Self> {
        let words = levels.iter().flatten().map(|rule| match &rule.pattern {
            Pattern::Prefix(words) => words.split(' ').count(),
            _ => 0,
        });
        Ok(Self { prefixes_max: words.max().unwrap_or(0), ..Self::new(levels)? })
    }

    pub fn new(levels: &[Vec<Rule>]) -> anyhow::Result<Self> {
        let lists = lists(levels);
        let (mut sets, mut programs) = (HashMap::new(), BTreeSet::new());
        for (number, list) in lists.iter().enumerate() {
            let (mut prefixes, mut exact) = (Vec::new(), Vec::new());
            for pattern in list {
                match pattern {
                    Pattern::Prefix(words) => prefixes.push(string(words)),
                    Pattern::Exact(words) => exact.push(string(words)),
                    Pattern::Around(before, _) => drop(programs.insert(first_word(before))),
                }
            }
            sets.insert(format!("prefixes{number}"), RestrictedExpression::new_set(prefixes));
            sets.insert(format!("exact{number}"), RestrictedExpression::new_set(exact));
        }
        let rules: EntityUid = r#"Rules::"all""#.parse()?;
        let entities =
            Entities::from_entities([Entity::new(rules.clone(), sets, [].into())?], None)?;
        let own = |program: &str| Ok((program.to_owned(), policies(&lists, program)?));
        let by_program = programs.into_iter().map(own).collect::<anyhow::Result<_>>()?;
        let without_wildcards = policies(&lists, "")?;
        Ok(Self {
            by_program,
            without_wildcards,
            entities,
            rules,
            deny: PolicyId::new("deny"),
            prefixes_max: usize::MAX,
        })
    }
}

fn policies(lists: &[Vec<&Pattern>], program: &str) -> anyhow::Result<PolicySet> {
    let condition = |number: usize| {
        let wildcards = lists[number].iter().filter_map(|pattern| match pattern {
            Pattern::Around(before, after) if first_word(before) == program => {
                Some(format!(r#" || context.command like "{before} * {after}""#))
            }
            _ => None,
        });
        let sets = format!(
            "resource.prefixes{number}.containsAny(context.prefixes) \
             || resource.exact{number}.contains(context.command)"
        );
        format!("when {{ {sets}{} }}", wildcards.collect::<String>())
    };
    let policy = |id: &str, effect: &str, conditions: String| {
        Ok(Policy::parse(
            Some(PolicyId::new(id)),
            format!("{effect}(principal, action, resource) {conditions};"),
        )?)
    };
    let all: [anyhow::Result<Policy>; 3] = [
        policy("deny", "forbid", condition(0)),
        policy("ask", "forbid", condition(1)),
        policy("allow", "permit", (2..lists.len()).map(condition).collect()),
    ];
    Ok(PolicySet::from_policies(all.into_iter().collect::<anyhow::Result<Vec<_>>>()?)?)
}

impl Matcher for Cedar {
    fn verdict(&self, command: &str, word_ends: &[usize]) -> Verdict {
        let prefixes = word_ends.iter().take(self.prefixes_max).map(|&end| string(&command[..end]));
        let context = Context::from_pairs([
            ("command".to_owned(), string(command)),
            ("prefixes".to_owned(), RestrictedExpression::new_set(prefixes)),
        ]);
        let id = || self.rules.clone();
        let request = Request::new(id(), id(), id(), context.expect("the keys differ"), None);
        let policies = self.by_program.get(first_word(command)).unwrap_or(&self.without_wildcards);
        let response = Authorizer::new().is_authorized(
            &request.expect("there is no schema"),
            policies,
            &self.entities,
        );
        match response.decision() {
            Decision::Allow => Verdict::Allow,
            Decision::Deny if response.diagnostics().reason().any(|id| *id == self.deny) => {
                Verdict::Deny
            }
            Decision::Deny => Verdict::Ask,
        }
    }
}

fn string(text: &str) -> RestrictedExpression {
    RestrictedExpression::new_string(text.to_owned())
}

fn first_word(text: &str) -> &str {
    text.split(' ').next().unwrap_or(text)
}
