//! Matches rules about a call as a whole: its tool's name, an input, its domain, agent or skill.

use serde_json::Value;

use super::domain::{self, Domain};
use super::index::{Index, Key};
use super::wildcard::{Wildcard, prefix_of};
use super::{Hit, RuleId, Strictest};
use crate::call::Tool;
use crate::error::RuleError;
use crate::glob::Match;
use crate::{Call, Hint, RuleFault};

const NOT_A_DOMAIN: RuleError = RuleError(RuleFault::NamesNoHost, Hint::WriteDomain);

/// The name under which rules know a tool.
pub(crate) fn canonical_tool(name: &str) -> &str {
    match name {
        "Task" => "Agent",
        "apply_patch" => "Edit",
        "view_image" => "Read",
        _ => name,
    }
}

/// A call that is being matched.
pub(crate) struct ToolCall<'a> {
    pub(crate) name: &'a str,
    pub(crate) host: Option<String>,
    input: &'a Value,
    key: Key,
    /// The keys of its server, its domain, and its inputs.
    other_keys: Vec<Key>,
    /// It is the usual call to the shell, with nothing but its command.
    is_bare_shell: bool,
}

impl<'a> ToolCall<'a> {
    #[inline]
    pub(crate) fn new(call: &'a Call, name: &'a str, tool: Tool, subject: &str) -> Self {
        let (key, mut other_keys) = (Key::of(name), Vec::new());
        let host = if tool == Tool::Fetches { domain::host_of(subject) } else { None };
        let inputs = call.input.as_object();
        let is_bare_shell =
            name == "Bash" && inputs.is_some_and(|map| map.len() == 1) && !subject.is_empty();
        if !is_bare_shell {
            other_keys.extend(server_of(name).map(Key::of));
            other_keys
                .extend(inputs.into_iter().flatten().map(|(input, _)| key.then(Key::of(input))));
            other_keys.extend(host.iter().flat_map(|host| domain::keys_of(key, host)));
        }
        Self { name, host, input: &call.input, key, other_keys, is_bare_shell }
    }

    /// An input that is not the command of a call to the shell.
    pub(crate) fn extra(&self, key: &str) -> Option<&'a Value> {
        if self.is_bare_shell { None } else { self.input.get(key) }
    }

    fn text(&self, key: &str) -> Option<&'a str> {
        self.input.get(key)?.as_str()
    }

    pub(crate) fn agent(&self) -> &'a str {
        self.text("subagent_type").filter(|name| !name.is_empty()).unwrap_or("general-purpose")
    }

    pub(crate) fn skill(&self) -> &'a str {
        self.text("skill").unwrap_or_default().trim().trim_start_matches('/')
    }
}

#[derive(Default)]
pub(crate) struct ToolRules {
    allowed: Index<ToolRule>,
    restricted: Index<ToolRule>,
    /// Some rule restricts the shell by its name alone, or may.
    restricts_shell: bool,
    /// The `allow` rules that match hosts of anyone's choosing.
    any_host: Vec<RuleId>,
}

struct ToolRule {
    id: RuleId,
    /// In lower case when the rule restricts.
    name: Wildcard,
    condition: Condition,
}

enum Condition {
    Always,
    /// `Write(*)` and its like, which allow only inside the worktree.
    InWorktree,
    Input(String, Wildcard),
    Domain(Domain),
    Agent(Wildcard),
    Skill(Wildcard),
}

impl ToolRules {
    pub(super) fn allow(
        &mut self,
        id: RuleId,
        tool: &str,
        specifier: Option<&str>,
    ) -> Result<(), RuleError> {
        if tool.contains('*')
            && server_of(tool)
                .is_none_or(|server| server.len() == tool.len() || server.contains('*'))
        {
            return Err(RuleError(RuleFault::WildcardInToolName, Hint::NameEachTool));
        }
        let condition = match (tool, specifier) {
            (_, None) | ("WebFetch" | "WebSearch" | "Skill" | "Agent", Some("*")) => {
                Condition::Always
            }
            ("Write" | "MultiEdit" | "NotebookEdit" | "Glob" | "Grep", Some(pattern)) => {
                let family = if tool.starts_with('G') { "Read" } else { "Edit" };
                let hint = Hint::WriteInstead { text: format!("{family}({pattern})") };
                let error = RuleError(RuleFault::MatchesNothing, hint);
                (pattern == "*").then_some(Condition::InWorktree).ok_or(error)?
            }
            ("WebFetch", Some(pattern)) => {
                let domain = pattern.strip_prefix("domain:").and_then(Domain::exactly);
                Condition::Domain(domain.ok_or(NOT_A_DOMAIN)?)
            }
            ("Agent", Some(name)) if !name.contains('*') => Condition::Agent(Wildcard::new(name)),
            ("Skill", Some(pattern)) => {
                let name = pattern.trim_start_matches('/');
                let prefix = name.strip_suffix(" *").map(|start| format!("{start}*"));
                if let Some(start) = name.strip_suffix(":*") {
                    insert(&mut self.allowed, id, tool, Condition::Skill(Wildcard::new(start)));
                } else if prefix.is_none() && name.contains(['*', ' ']) {
                    return Err(RuleError(RuleFault::MatchesNothing, Hint::NameSkill));
                }
                Condition::Skill(Wildcard::new(prefix.as_deref().unwrap_or(name)))
            }
            _ => return Err(RuleError(RuleFault::MatchesNothing, Hint::RemoveUnusedPattern)),
        };
        match &condition {
            Condition::Always if tool == "WebFetch" => self.any_host.push(id),
            Condition::Domain(domain) if domain.is_open() => self.any_host.push(id),
            _ => {}
        }
        insert(&mut self.allowed, id, tool, condition);
        Ok(())
    }

    pub(crate) fn allowing_any_host(&self) -> &[RuleId] {
        &self.any_host
    }

    pub(super) fn restrict(
        &mut self,
        id: RuleId,
        tool: &str,
        specifier: Option<&str>,
    ) -> Result<(), RuleError> {
        let open = |pattern: &str| {
            prefix_of(pattern).map_or(pattern.to_owned(), |start| format!("{start}*"))
        };
        let condition = match (tool, specifier) {
            (_, None) => Condition::Always,
            ("WebFetch", Some(pattern)) => {
                let domain = Domain::broadly(pattern.strip_prefix("domain:").unwrap_or(pattern));
                let domain = domain.filter(|_| !pattern.starts_with("url:"));
                Condition::Domain(domain.ok_or(NOT_A_DOMAIN)?)
            }
            ("Agent", Some(name)) => Condition::Agent(Wildcard::new(&name.to_lowercase())),
            ("Skill", Some(name)) => {
                Condition::Skill(Wildcard::new(&open(name.trim_start_matches('/')).to_lowercase()))
            }
            ("WebSearch", Some(query)) => {
                Condition::Input("query".to_owned(), Wildcard::new(&open(query)))
            }
            ("PowerShell" | "Monitor", Some(command)) => {
                Condition::Input("command".to_owned(), Wildcard::new(&open(command)))
            }
            _ => {
                let hint = Hint::WriteToolOrInputTest { tool: tool.to_owned() };
                return Err(RuleError(RuleFault::UnsupportedPattern, hint));
            }
        };
        self.restricts_shell |= tool == "Bash" || tool.contains('*');
        let name = tool.trim_end_matches(":*").to_ascii_lowercase();
        insert(&mut self.restricted, id, &name, condition);
        Ok(())
    }

    pub(super) fn restrict_input(
        &mut self,
        id: RuleId,
        tool: &str,
        key: &str,
        value: &str,
    ) -> Result<(), RuleError> {
        if tool.contains('*') && !tool.starts_with("mcp__") {
            return Err(RuleError(RuleFault::WildcardToolWithPattern, Hint::NameOneTool));
        }
        if (tool, key) == ("WebFetch", "domain") {
            return Domain::broadly(value).map(drop).ok_or(NOT_A_DOMAIN);
        }
        let condition = Condition::Input(key.to_owned(), Wildcard::new(value));
        insert(&mut self.restricted, id, &tool.to_ascii_lowercase(), condition);
        Ok(())
    }

    /// The rule that allows a call. `is_inside` says that its file lies in the worktree.
    pub(crate) fn find_allowed(&self, call: &ToolCall<'_>, is_inside: bool) -> Option<RuleId> {
        let mut found = None;
        candidates(&self.allowed, call, |rule| {
            let passes = match &rule.condition {
                Condition::InWorktree => is_inside,
                Condition::Agent(name) => name.matches(call.agent()),
                Condition::Skill(name) => name.matches(call.skill()),
                condition => condition.passes(call),
            };
            if passes && rule.name.matches(call.name) {
                found.get_or_insert(rule.id);
            }
        });
        found
    }

    #[inline]
    pub(crate) fn strictest(&self, call: &ToolCall<'_>) -> Option<Hit> {
        if call.is_bare_shell && !self.restricts_shell { None } else { self.search(call) }
    }

    #[inline(never)]
    fn search(&self, call: &ToolCall<'_>) -> Option<Hit> {
        let mut strictest = Strictest::default();
        candidates(&self.restricted, call, |rule| {
            let matches =
                rule.name.matches(&call.name.to_ascii_lowercase()) && rule.condition.passes(call);
            strictest.offer(rule.id, Match::surely(matches));
        });
        strictest.0
    }
}

impl Condition {
    fn passes(&self, call: &ToolCall<'_>) -> bool {
        match self {
            Self::Always | Self::InWorktree => true,
            Self::Input(key, value) => match call.input.get(key) {
                Some(Value::String(text)) => value.matches(text),
                Some(scalar @ (Value::Bool(_) | Value::Number(_))) => {
                    value.matches(&scalar.to_string())
                }
                _ => false,
            },
            Self::Domain(domain) => call.host.as_ref().is_some_and(|host| domain.matches(host)),
            Self::Agent(name) => name.matches(&call.agent().to_lowercase()),
            Self::Skill(name) => {
                let with_args =
                    format!("{} {}", call.skill(), call.text("args").unwrap_or_default());
                [call.skill(), with_args.trim()]
                    .iter()
                    .any(|text| name.matches(&text.to_lowercase()))
            }
        }
    }
}

/// `mcp__server`, for the name of a server or of one of its tools.
fn server_of(tool: &str) -> Option<&str> {
    let (_, rest) =
        tool.split_at_checked(5).filter(|parts| parts.0.eq_ignore_ascii_case("mcp__"))?;
    Some(&tool[..tool.len() - rest.len() + rest.find("__").unwrap_or(rest.len())])
}

fn insert(index: &mut Index<ToolRule>, id: RuleId, tool: &str, condition: Condition) {
    let server = server_of(tool).filter(|server| !server.contains('*'));
    let name = if server == Some(tool) { format!("{tool}__*") } else { tool.to_owned() };
    let key = match &condition {
        _ if name.contains('*') => server.map(Key::of),
        Condition::Input(input, _) => Some(Key::of(tool).then(Key::of(input))),
        Condition::Domain(domain) => Some(domain.key(Key::of(tool))),
        _ => Some(Key::of(tool)),
    };
    index.insert(ToolRule { id, name: Wildcard::new(&name), condition }, key);
}

#[inline]
fn candidates(index: &Index<ToolRule>, call: &ToolCall<'_>, mut visit: impl FnMut(&ToolRule)) {
    if index.all().is_empty() {
        return;
    }
    index.unkeyed().for_each(&mut visit);
    index.get(call.key).for_each(&mut visit);
    call.other_keys.iter().flat_map(|&key| index.get(key)).for_each(visit);
}
