//! Merges several settings files into one level, as Claude Code does the user's and the project's.

use std::collections::HashMap;

use crate::judge::explain;
use crate::permissions::Permissions;
use crate::rules::escape_path;
use crate::settings::Settings;
use crate::{Call, Chain, Context, Delegation, Part, PolicyError, Restrictions, Verdict};

const PATH_TOOLS: [&str; 7] =
    ["Read", "Edit", "Write", "MultiEdit", "NotebookEdit", "Glob", "Grep"];

/// The rules of several settings files. A call is allowed when any of them allows it, and none
/// restricts it. A `!` pattern cancels no restrictive rule of another file.
#[derive(Clone, Debug)]
pub struct Pool {
    files: Vec<Permissions>,
    chain: Chain,
    /// Where each pooled rule was first written: its file, and its position in that list.
    origins: HashMap<(Verdict, String), (usize, usize)>,
}

impl Pool {
    /// Pools files. One that comes with a folder has its `/p` patterns start there, as those of
    /// the user's settings start at `~/.claude`.
    pub fn new<'a>(
        files: impl IntoIterator<Item = (Delegation, Option<&'a str>)>,
    ) -> Result<Self, PolicyError> {
        Self::of(files.into_iter().map(|(file, anchor)| (file.permissions().clone(), anchor)))
    }

    /// The same from the files' texts, in half the time, since each rule is compiled only once. It
    /// gives no warnings, and an error does not say where it is: [`Delegation::from_settings`] does.
    pub fn from_settings<'a>(
        files: impl IntoIterator<Item = (&'a str, Option<&'a str>)>,
    ) -> Result<Self, PolicyError> {
        let read = |(text, anchor)| Ok((Settings::parse(text)?.permissions()?.0, anchor));
        Self::of(files.into_iter().map(read).collect::<Result<Vec<_>, PolicyError>>()?)
    }

    fn of<'a>(
        files: impl IntoIterator<Item = (Permissions, Option<&'a str>)>,
    ) -> Result<Self, PolicyError> {
        let (files, anchors): (Vec<Permissions>, Vec<_>) = files.into_iter().unzip();
        let (mut grants, mut restrictions) = (Permissions::default(), Vec::new());
        let mut origins = HashMap::new();
        for (number, (file, anchor)) in files.iter().zip(anchors).enumerate() {
            let mut restrictive = Permissions::default();
            for list in Verdict::ALL {
                let pooled = if list == Verdict::Allow { &mut grants } else { &mut restrictive };
                for (position, written) in file.list(list).iter().enumerate() {
                    for rule in readings(written, list, anchor) {
                        origins.entry((list, rule.clone())).or_insert((number, position));
                        pooled.list_mut(list).push(rule);
                    }
                }
            }
            grants.without_baseline |= file.without_baseline;
            grants.accept_edits |= file.accept_edits;
            grants.additional_directories.extend_from_slice(&file.additional_directories);
            restrictions.push(Restrictions(Delegation::from_permissions(restrictive)?));
        }
        let granting = Chain::new([Delegation::from_permissions(grants)?]);
        let chain = restrictions.into_iter().fold(granting, Chain::restricted_by);
        Ok(Self { files, chain, origins })
    }

    /// The chain that decides calls.
    pub fn chain(&self) -> &Chain {
        &self.chain
    }

    /// Every part of a call with its verdict. The chain has the files' restrictive rules in the
    /// place of the owner's, and unlike its reasons, these do not call them that.
    pub fn parts(&self, call: &Call, context: &Context) -> Vec<Part> {
        explain(&self.chain, call, context, false).1
    }

    /// The pool's chain, with more `allow` rules.
    pub fn with_allow_rules(
        &self,
        rules: impl IntoIterator<Item = String>,
    ) -> Result<Chain, PolicyError> {
        Ok(self.chain.with_levels(vec![self.chain.levels()[0].with_rules(Verdict::Allow, rules)?]))
    }

    /// The number of the file that has the rule behind a verdict, and the rule as written there.
    pub fn origin(&self, verdict: Verdict, rule: &str) -> Option<(usize, &str)> {
        // A rule that only might match gives `ask`, whatever its own list.
        Verdict::ALL.into_iter().filter(|list| *list >= verdict).find_map(|list| {
            let &(file, position) = self.origins.get(&(list, rule.to_owned()))?;
            Some((file, self.files[file].list(list)[position].as_str()))
        })
    }
}

impl Delegation {
    /// The restrictive rules of a settings file, for agents in worktrees of their own. Its `/p`
    /// starts at `anchor`, as in a [`Pool`]. A path that it names inside `checkout`, from the root or
    /// from `home`, is restricted in a worktree too.
    pub fn restrictions_for_worktrees(
        &self,
        anchor: Option<&str>,
        checkout: Option<&str>,
        home: Option<&str>,
    ) -> Result<Restrictions, PolicyError> {
        let in_worktree = |rule: &str| {
            let (tool, pattern) = rule.split_once('(')?;
            let path = match pattern.trim_start().strip_prefix('~') {
                Some(rest) => format!("{}{rest}", home?.trim_end_matches('/')),
                None => pattern.trim_start().replace("//", "/"),
            };
            let rest = path.strip_prefix(checkout?.trim_end_matches('/'))?.strip_prefix('/')?;
            // A rule for the whole checkout keeps agents out of it, and not out of their own tree.
            let is_whole = rest.trim_start_matches(['*', '/']).trim() == ")";
            (PATH_TOOLS.contains(&tool.trim()) && !is_whole).then(|| format!("{tool}(/{rest}"))
        };
        let mut permissions = Permissions::default();
        for list in [Verdict::Ask, Verdict::Serious, Verdict::Deny] {
            for rule in self.rules(list) {
                let readings = readings(rule, list, anchor).into_iter();
                permissions.list_mut(list).extend(readings.chain(in_worktree(rule)));
            }
        }
        Self::from_permissions(permissions).map(Restrictions)
    }
}

/// A rule with its `/p` made absolute. A restrictive `/p` may also mean the file system's root.
pub(crate) fn readings(rule: &str, list: Verdict, anchor: Option<&str>) -> Vec<String> {
    let anchored = || {
        let (tool, pattern) = rule.split_once('(')?;
        let pattern = if list == Verdict::Allow { pattern } else { pattern.trim_start() };
        let path = pattern.strip_prefix('/').filter(|path| !path.starts_with('/'))?;
        let folder = literal(anchor.filter(|_| PATH_TOOLS.contains(&tool.trim()))?);
        let from_root = (list != Verdict::Allow).then(|| format!("{tool}(//{path}"));
        Some([format!("{tool}(/{folder}/{path}")].into_iter().chain(from_root).collect())
    };
    anchored().unwrap_or_else(|| vec![rule.to_owned()])
}

/// The rule's grammar takes off one layer of backslashes before the pattern is read.
fn literal(folder: &str) -> String {
    escape_path(folder.trim_end_matches('/')).replace('\\', r"\\")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_give_the_same_pool_as_loaded_files() {
        let user =
            r#"{"permissions": {"allow": ["Bash(make:*)", "("], "deny": ["Read(/keys/**)"]}}"#;
        let project =
            r#"{"permissions": {"ask": ["Bash(make deploy)"], "defaultMode": "acceptEdits"}}"#;
        let texts = [(user, Some("/home/dev/.claude")), (project, None)];
        let loaded = texts.map(|(text, anchor)| (Delegation::from_settings(text).unwrap(), anchor));
        let pools = [Pool::from_settings(texts).unwrap(), Pool::new(loaded).unwrap()];
        for (line, verdict) in [
            ("make test", Verdict::Allow),
            ("make deploy", Verdict::Ask),
            ("cat /home/dev/.claude/keys/a", Verdict::Deny),
        ] {
            let call = Call::new("Bash", serde_json::json!({ "command": line }));
            for pool in &pools {
                assert_eq!(pool.chain().check(&call, &Context::new("/app")).verdict(), verdict);
            }
        }
        assert!(Pool::from_settings([(r#"{"deny": ["Bash("]}"#, None)]).is_err());
    }
}
