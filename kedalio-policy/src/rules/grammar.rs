//! Parses the outer form of a rule: `Tool` or `Tool(specifier)`.

use nom::bytes::complete::take_while1;
use nom::character::complete::{char, space0};
use nom::combinator::rest;
use nom::sequence::separated_pair;
use nom::{IResult, Parser as _};

use super::canonical_tool;
use crate::error::RuleError;
use crate::{Hint, RuleFault};

/// The tools whose names a restrictive rule may spell in any case.
pub(crate) const TOOLS: [&str; 13] = [
    "Agent",
    "Bash",
    "Edit",
    "Glob",
    "Grep",
    "MultiEdit",
    "NotebookEdit",
    "Read",
    "Skill",
    "Task",
    "WebFetch",
    "WebSearch",
    "Write",
];

const SEVERAL_PATTERNS: RuleError = RuleError(RuleFault::SeveralPatterns, Hint::SplitPatterns);

pub(super) struct ParsedRule<'a> {
    pub(super) tool: &'a str,
    /// With `\(`, `\)` and `\\` resolved.
    pub(super) specifier: Option<String>,
}

impl<'a> ParsedRule<'a> {
    /// Reads an `allow` rule, in which nothing is trimmed.
    pub(super) fn exactly(text: &'a str) -> Result<Self, RuleError> {
        let (tool, specifier) = split(text)?;
        if tool.trim() != tool || specifier.is_some_and(|text| text.trim() != text) {
            let specifier = specifier.map(|text| format!("({})", text.trim())).unwrap_or_default();
            let hint = Hint::WriteInstead { text: format!("{}{specifier}", tool.trim()) };
            return Err(RuleError(RuleFault::StrayBlanks, hint));
        }
        if let Some(known) = known_tool(tool).filter(|known| *known != tool) {
            return Err(RuleError(RuleFault::NamesNoTool, Hint::SpellTool { tool: known }));
        }
        Self::new(tool, specifier)
    }

    /// Reads a restrictive rule.
    pub(super) fn broadly(text: &'a str) -> Result<Self, RuleError> {
        let (tool, specifier) = split(text.trim())?;
        let tool = tool.trim();
        Self::new(known_tool(tool).unwrap_or(tool), specifier.map(str::trim))
    }

    fn new(tool: &'a str, specifier: Option<&str>) -> Result<Self, RuleError> {
        let is_name = |ch: char| ch.is_alphanumeric() || "_-.*".contains(ch);
        if tool.is_empty() || !tool.trim_end_matches(":*").chars().all(is_name) {
            return Err(RuleError(RuleFault::NamesNoTool, Hint::WriteToolName));
        }
        if specifier.is_some_and(|text| text.is_empty() || text == ":*") {
            let hint = Hint::WriteToolOrPattern { tool: tool.to_owned() };
            return Err(RuleError(RuleFault::EmptyPattern, hint));
        }
        if specifier.is_some_and(|text| text.contains(":*,")) {
            return Err(SEVERAL_PATTERNS);
        }
        Ok(Self { tool: canonical_tool(tool), specifier: specifier.map(unescape) })
    }
}

pub(crate) fn known_tool(name: &str) -> Option<&'static str> {
    TOOLS.into_iter().find(|known| known.eq_ignore_ascii_case(name))
}

fn split(text: &str) -> Result<(&str, Option<&str>), RuleError> {
    let Some((tool, inside)) = text.split_once('(') else { return Ok((text, None)) };
    let starts_rule = |text: &str| {
        let name = text.trim_start_matches([',', ' ']).split_once('(');
        name.is_some_and(|(name, _)| known_tool(name).is_some())
    };
    if inside.split(')').skip(1).any(starts_rule) {
        return Err(SEVERAL_PATTERNS);
    }
    match inside.rsplit_once(')') {
        Some((specifier, "")) => Ok((tool, Some(specifier))),
        Some((specifier, _))
            if specifier.matches('(').count() == specifier.matches(')').count() =>
        {
            let hint = Hint::WriteOneRule { text: format!("{tool}({specifier})") };
            Err(RuleError(RuleFault::TextAfterPattern, hint))
        }
        _ => Err(RuleError(
            RuleFault::UnclosedPattern,
            Hint::WriteInstead { text: format!("{text})") },
        )),
    }
}

fn unescape(specifier: &str) -> String {
    let mut text = String::with_capacity(specifier.len());
    let mut characters = specifier.chars().peekable();
    while let Some(character) = characters.next() {
        let escaped = characters.next_if(|next| character == '\\' && "()\\".contains(*next));
        text.push(escaped.unwrap_or(character));
    }
    text
}

/// The two sides of `name:value`, which tests one input of a call.
pub(super) fn input_test(specifier: &str) -> Option<(&str, &str)> {
    let name = take_while1(|ch: char| ch.is_ascii_alphanumeric() || ch == '_' || ch == '-');
    let parsed: IResult<_, _, ()> =
        separated_pair(name, (space0, char(':'), space0), rest).parse(specifier);
    parsed.ok().map(|(_, test)| test).filter(|(_, value)| !value.is_empty())
}
