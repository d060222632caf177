//! Sample calls that stand for all that a rule matches, for the linter to try.
//!
//! A wildcard is filled with words that no real rule names. So another rule matches such a call
//! only by a wildcard of its own, and would match any other filling too.

use serde_json::json;

use super::Rule;
use crate::rules::prefix_of;
use crate::{Call, Chain, Context, Delegation, Part, Restrictions, Verdict};

pub(super) const WORD: &str = "zqxj";
pub(super) const HOME: &str = "/zqxhome";
const WORKTREE: &str = "/zqxwork";

pub(super) fn context() -> Context {
    Context { home: Some(HOME.to_owned()), ..Context::new(WORKTREE) }
}

/// Some rules of one list, with nothing else that could decide a call.
pub(super) struct Probe {
    pub(super) list: Verdict,
    pub(super) chain: Chain,
}

impl Probe {
    pub(super) fn new<'a>(list: Verdict, rules: impl IntoIterator<Item = &'a Rule<'a>>) -> Self {
        let texts: Vec<_> = rules.into_iter().map(|rule| &rule.text).collect();
        let lists = json!({ list.as_str(): texts, "baseline": false });
        let loaded = Delegation::from_value(&lists).unwrap_or_default();
        let chain = match list {
            Verdict::Allow => Chain::new([loaded]),
            _ => Chain::new([]).restricted_by(Restrictions(loaded)),
        };
        Self { list, chain }
    }

    pub(super) fn of(rule: &Rule<'_>) -> Self {
        Self::new(rule.list, [rule])
    }

    /// For each part of the call that one of the rules decides, that rule.
    pub(super) fn matches(&self, call: &Call) -> Vec<String> {
        let parts = self.chain.check(call, &context()).parts().into_iter();
        parts
            .filter_map(|Part { verdict, reason }| reason.rule.filter(|_| verdict == self.list))
            .collect()
    }
}

/// Calls that a rule may match, the most general last. None where its pattern is too intricate.
pub(super) fn candidates(rule: &Rule<'_>) -> Vec<Call> {
    let (tool, pattern) = rule.parts();
    let each = |key: &str, values: Vec<String>| -> Vec<_> {
        values.into_iter().map(|value| Call::new(tool, json!({ key: value }))).collect()
    };
    let filled = |pattern: &str| vec![pattern.replace('*', WORD)];
    match (tool, pattern) {
        ("Bash", pattern) => each("command", commands(pattern.unwrap_or("*"))),
        ("Read" | "Edit" | "Write", pattern) => each("file_path", paths(pattern.unwrap_or("//**"))),
        ("WebFetch", pattern) => {
            let host = pattern.map_or("*", |text| text.trim_start_matches("domain:"));
            let urls = [WORD, "zqxa.zqxb"]
                .map(|filling| format!("https://{}/", host.replace('*', filling)));
            each("url", urls.into())
        }
        ("Skill", pattern) => each("skill", filled(&pattern.unwrap_or("*").replace(" *", "*"))),
        ("Agent", pattern) => each("subagent_type", filled(pattern.unwrap_or("*"))),
        (_, Some(_)) => Vec::new(),
        (name, None) => {
            let names = [name.to_owned(), format!("{name}__*")];
            names.map(|name| Call::new(name.replace('*', WORD), json!({}))).into()
        }
    }
}

/// A command's pattern as the shell would see it, and whether more words may follow.
pub(super) fn stem(pattern: &str) -> (String, bool) {
    let open = prefix_of(pattern);
    let text = open.unwrap_or(pattern).replace(r"\(", "(").replace(r"\)", ")");
    (text.replace(r"\\", r"\"), open.is_some())
}

fn commands(pattern: &str) -> Vec<String> {
    let (stem, is_open) = stem(pattern);
    // A pattern may leave a quote open, for its last wildcard to close.
    let quote = ["'", "\""].into_iter().find(|quote| stem.matches(quote).count() % 2 == 1);
    let last = format!("zqxa {WORD}{}", quote.unwrap_or(""));
    let starts = ["", WORD, &last].map(|filling| stem.replace('*', filling));
    let endings = [Some(String::new()), is_open.then(|| format!(" {last}"))];
    let mut lines = Vec::new();
    for ending in endings.iter().flatten() {
        lines.extend(starts.iter().map(|start| format!("{start}{ending}")));
    }
    lines.retain(|line| !line.trim().is_empty());
    lines.dedup();
    lines
}

fn paths(pattern: &str) -> Vec<String> {
    if pattern.starts_with('!') || pattern.contains(['?', '[', '{', '\\']) {
        return Vec::new();
    }
    let (root, rest) = match (pattern.strip_prefix("//"), pattern.strip_prefix("~/")) {
        (Some(rest), _) => ("", rest),
        (_, Some(rest)) => (HOME, rest),
        _ => (WORKTREE, pattern.trim_start_matches("./")),
    };
    let rest = rest.trim_matches('/');
    let shallow = rest.replace("**/", "").replace("**", "*").replace('*', WORD);
    let deep = rest.replace("**", "zqxa/zqxb/*").replace('*', WORD);
    let nested = format!("zqxc/{deep}");
    [shallow, deep, nested]
        .iter()
        .flat_map(|path| [format!("{root}/{path}"), format!("{root}/{path}/zqxd")])
        .collect()
}
