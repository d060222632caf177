//! Rules about a call as a whole: its tool's name, one of its inputs, its domain, agent or skill.

use serde_json::Value;

use super::domain::{self, Domain};
use super::index::{Index, Key};
use super::wildcard::Wildcard;
use super::{Hit, RuleId, Strictest};
use crate::Call;
use crate::effects::Tool;
use crate::error::RuleError;
use crate::glob::Match;
use crate::{Hint, RuleFault};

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
        let host = if tool == Tool::Fetches { super::host_of(subject) } else { None };
        let inputs = call.input.as_object();
        let is_bare_shell =
            name == "Bash" && inputs.is_some_and(|it| it.len() == 1) && !subject.is_empty();
        if !is_bare_shell {
            other_keys.extend(server_of(name).map(Key::of));
            other_keys.extend(inputs.into_iter().flatten().map(|(it, _)| key.then(Key::of(it))));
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
        self.text("subagent_type").filter(|it| !it.is_empty()).unwrap_or("general-purpose")
    }

    pub(crate) fn skill(&self) -> &'a str {
        self.text("skill").unwrap_or_default().trim().trim_start_matches('/')
    }
}

#[derive(Default)]
pub(crate) struct ToolRules {
    allowed: Index<Entry>,
    restricted: Index<Entry>,
    /// Some rule restricts the shell by its name alone, or may.
    restricts_shell: bool,
}

struct Entry {
    id: RuleId,
    /// In lower case when the rule restricts.
    name: Wildcard,
    test: Test,
}

enum Test {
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
            && server_of(tool).is_none_or(|it| it.len() == tool.len() || it.contains('*'))
        {
            return Err(RuleError(RuleFault::WildcardInToolName, Hint::NameEachTool));
        }
        let test = match (tool, specifier) {
            (_, None) | ("WebFetch" | "WebSearch" | "Skill" | "Agent", Some("*")) => Test::Always,
            ("Write" | "MultiEdit" | "NotebookEdit" | "Glob" | "Grep", Some(pattern)) => {
                let family = if tool.starts_with('G') { "Read" } else { "Edit" };
                let hint = Hint::WriteInstead { text: format!("{family}({pattern})") };
                (pattern == "*")
                    .then_some(Test::InWorktree)
                    .ok_or(RuleError(RuleFault::MatchesNothing, hint))?
            }
            ("WebFetch", Some(pattern)) => {
                let domain = pattern.strip_prefix("domain:").and_then(Domain::exactly);
                Test::Domain(domain.ok_or_else(not_a_domain)?)
            }
            ("Agent", Some(name)) if !name.contains('*') => Test::Agent(Wildcard::new(name)),
            ("Skill", Some(pattern)) => {
                let name = pattern.trim_start_matches('/');
                let prefix = name.strip_suffix(" *").map(|start| format!("{start}*"));
                if let Some(start) = name.strip_suffix(":*") {
                    insert(&mut self.allowed, id, tool, Test::Skill(Wildcard::new(start)));
                } else if prefix.is_none() && name.contains(['*', ' ']) {
                    return Err(RuleError(RuleFault::MatchesNothing, Hint::NameSkill));
                }
                Test::Skill(Wildcard::new(prefix.as_deref().unwrap_or(name)))
            }
            _ => {
                return Err(RuleError(RuleFault::MatchesNothing, Hint::RemoveUnusedPattern));
            }
        };
        insert(&mut self.allowed, id, tool, test);
        Ok(())
    }

    pub(super) fn restrict(
        &mut self,
        id: RuleId,
        tool: &str,
        specifier: Option<&str>,
    ) -> Result<(), RuleError> {
        let open = |pattern: &str| {
            let start = pattern.strip_suffix(":*").or(pattern.strip_suffix(" *"));
            start.map_or(pattern.to_owned(), |start| format!("{start}*"))
        };
        let test = match (tool, specifier) {
            (_, None) => Test::Always,
            ("WebFetch", Some(pattern)) => {
                let domain = Domain::broadly(pattern.strip_prefix("domain:").unwrap_or(pattern));
                let fault = if pattern.starts_with("url:") { None } else { domain };
                Test::Domain(fault.ok_or_else(not_a_domain)?)
            }
            ("Agent", Some(name)) => Test::Agent(Wildcard::new(&name.to_lowercase())),
            ("Skill", Some(name)) => {
                Test::Skill(Wildcard::new(&open(name.trim_start_matches('/')).to_lowercase()))
            }
            ("WebSearch", Some(query)) => {
                Test::Input("query".to_owned(), Wildcard::new(&open(query)))
            }
            ("PowerShell" | "Monitor", Some(it)) => {
                Test::Input("command".to_owned(), Wildcard::new(&open(it)))
            }
            _ => {
                let hint = Hint::WriteToolOrInputTest { tool: tool.to_owned() };
                return Err(RuleError(RuleFault::UnsupportedPattern, hint));
            }
        };
        self.restricts_shell |= tool == "Bash" || tool.contains('*');
        insert(&mut self.restricted, id, &tool.trim_end_matches(":*").to_ascii_lowercase(), test);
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
            return Domain::broadly(value).map(drop).ok_or_else(not_a_domain);
        }
        let test = Test::Input(key.to_owned(), Wildcard::new(value));
        insert(&mut self.restricted, id, &tool.to_ascii_lowercase(), test);
        Ok(())
    }

    /// The rule that allows a call. `is_inside` says that its file lies in the worktree.
    pub(crate) fn find_allowed(&self, call: &ToolCall<'_>, is_inside: bool) -> Option<RuleId> {
        let mut found = None;
        candidates(&self.allowed, call, |entry| {
            let passes = match &entry.test {
                Test::InWorktree => is_inside,
                Test::Agent(name) => name.matches(call.agent()),
                Test::Skill(name) => name.matches(call.skill()),
                test => test.passes(call),
            };
            if passes && entry.name.matches(call.name) {
                found.get_or_insert(entry.id);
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
        candidates(&self.restricted, call, |entry| {
            let matches =
                entry.name.matches(&call.name.to_ascii_lowercase()) && entry.test.passes(call);
            strictest.offer(entry.id, Match::surely(matches));
        });
        strictest.0
    }
}

impl Test {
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

fn not_a_domain() -> RuleError {
    RuleError(RuleFault::NamesNoHost, Hint::WriteDomain)
}

/// `mcp__server`, for the name of a server or of one of its tools.
fn server_of(tool: &str) -> Option<&str> {
    let (_, rest) = tool.split_at_checked(5).filter(|it| it.0.eq_ignore_ascii_case("mcp__"))?;
    Some(&tool[..tool.len() - rest.len() + rest.find("__").unwrap_or(rest.len())])
}

fn insert(index: &mut Index<Entry>, id: RuleId, tool: &str, test: Test) {
    let server = server_of(tool).filter(|server| !server.contains('*'));
    let name = if server == Some(tool) { format!("{tool}__*") } else { tool.to_owned() };
    let key = match &test {
        _ if name.contains('*') => server.map(Key::of),
        Test::Input(input, _) => Some(Key::of(tool).then(Key::of(input))),
        Test::Domain(domain) => Some(domain.key(Key::of(tool))),
        _ => Some(Key::of(tool)),
    };
    index.insert(Entry { id, name: Wildcard::new(&name), test }, key);
}

#[inline]
fn candidates(index: &Index<Entry>, call: &ToolCall<'_>, mut visit: impl FnMut(&Entry)) {
    if index.all().is_empty() {
        return;
    }
    index.unkeyed().for_each(&mut visit);
    index.get(call.key).for_each(&mut visit);
    call.other_keys.iter().flat_map(|&key| index.get(key)).for_each(visit);
}
