//! A run's worktree and current directory, checked so that no move widens its path rules.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path};

use serde::{Deserialize, Serialize};

use super::pushes::check_updates;
use super::run::Run;
use super::tree::Tree;
use super::{RefUpdate, Team};
#[cfg(feature = "openapi")]
use crate::AbsolutePathSchema;
use crate::refusal::ensure;
use crate::{Context, EngineConfig, InvalidInput, Isolation, Result, RunId, normalize_path};

/// The worktree of a run that was given none: relative paths are inside it, and others outside.
const NOMINAL_WORKTREE: &str = "/worktree";

/// The part of a run's context that can differ from call to call.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = Place))]
#[serde(deny_unknown_fields)]
pub struct CallLocation {
    /// The current directory.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(feature = "openapi", schema(value_type = Option<AbsolutePathSchema>))]
    pub cwd: Option<String>,
    /// The branch that is checked out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// Symbolic links among the call's paths, each with its target.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[cfg_attr(feature = "openapi", schema(value_type = BTreeMap<AbsolutePathSchema, AbsolutePathSchema>))]
    pub links: BTreeMap<String, String>,
    /// Restricted files that a search or a copy in the call could open.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    #[cfg_attr(feature = "openapi", schema(value_type = Vec<AbsolutePathSchema>))]
    pub files: BTreeSet<String>,
    /// What the call would push. A request shows it, and its approval then covers that push.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(feature = "openapi", schema(max_items = 100))]
    pub pushes: Vec<RefUpdate>,
}

impl Team {
    /// Where the run works.
    pub fn context(&self, run: &RunId) -> Result<&Context> {
        Ok(&self.tree.get(run)?.context)
    }

    /// The context of a call that `run` makes at `location`.
    pub(super) fn context_at(&self, run: &Run, location: CallLocation) -> Result<Context> {
        check_updates(&location.pushes)?;
        let mut context = run.context.clone();
        context.cwd = location.cwd.or(context.cwd);
        context.branch = location.branch.or(context.branch);
        context.links.extend(location.links);
        context.files.extend(location.files);
        context.validate()?;
        Ok(context)
    }
}

pub(super) fn for_lead(engine_config: &EngineConfig, named: Option<Context>) -> Result<Context> {
    let Some(context) = named else { return Ok(Context::new(NOMINAL_WORKTREE)) };
    check_may_name(engine_config, &context)?;
    // Only a host's claim vouches for a sandbox.
    Ok(Context { isolation: Isolation::None, ..context })
}

pub(super) fn for_child(
    tree: &Tree,
    parent: &Run,
    engine_config: &EngineConfig,
    named: Option<Context>,
) -> Result<Context> {
    let mut context = Context { isolation: Isolation::None, ..parent.context.clone() };
    let Some(named) = named else { return Ok(context) };
    check_may_name(engine_config, &named)?;

    let keeps = |named: &Option<String>, own: &Option<String>| named.is_none() || named == own;
    let keeps_guards = keeps(&named.home, &context.home)
        && keeps(&named.runs_root, &context.runs_root)
        && keeps(&named.host_token, &context.host_token);
    ensure!(keeps_guards, InvalidInput::ChildChangesGuards);
    if normalize_path(&named.worktree) != normalize_path(&context.worktree) {
        check_own_worktree(tree, &context, &normalize_path(&named.worktree))?;
        (context.worktree, context.cwd, context.branch) = (named.worktree, None, None);
    }
    context.cwd = named.cwd.or(context.cwd);
    context.branch = named.branch.or(context.branch);
    context.links.extend(named.links);
    context.files.extend(named.files);
    let added: Vec<_> =
        named.protected.into_iter().filter(|branch| !context.protected.contains(branch)).collect();
    context.protected.extend(added);
    Ok(context)
}

fn check_may_name(engine_config: &EngineConfig, context: &Context) -> Result<()> {
    ensure!(!engine_config.engine.is_hosted(), InvalidInput::HostedRunWithContext);
    Ok(context.validate()?)
}

fn check_own_worktree(tree: &Tree, parent: &Context, worktree: &str) -> Result<()> {
    let worktree = Path::new(worktree);
    // With a runs' root, a run owns the whole entry of it that contains its worktree.
    let folder = match parent.runs_root.as_deref().map(normalize_path) {
        Some(root) => match worktree.strip_prefix(&root).ok().and_then(|below| below.iter().next())
        {
            Some(entry) => Path::new(&root).join(entry),
            None => return Err(InvalidInput::WorktreeOutsideRoot.into()),
        },
        None if is_near(worktree, Path::new(&normalize_path(&parent.worktree))) => worktree.into(),
        None => return Err(InvalidInput::WorktreeTooFar.into()),
    };
    let overlaps = |other: &String| {
        let other = normalize_path(other);
        folder.starts_with(&other) || Path::new(&other).starts_with(&folder)
    };
    ensure!(
        !tree.runs().any(|run| overlaps(&run.context.worktree)),
        InvalidInput::WorktreeOverlaps
    );
    let is_inside = |path: &String| Path::new(&normalize_path(path)).starts_with(&folder);
    let mut secrets = parent.home.iter().chain(&parent.host_token);
    ensure!(!secrets.any(is_inside), InvalidInput::WorktreeHasSecrets);
    Ok(())
}

/// Under the same top-level folder, and in no hidden one such as `.ssh` where the two part.
fn is_near(worktree: &Path, parent: &Path) -> bool {
    let shared = worktree.components().zip(parent.components()).take_while(|(a, b)| a == b).count();
    let is_hidden = |part: Component<'_>| part.as_os_str().as_encoded_bytes().starts_with(b".");
    shared >= 2 && !worktree.components().skip(shared).any(is_hidden)
}
