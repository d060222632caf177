//! The paths outside the worktree that rules hide or show, for a sandbox to enforce.

use std::collections::BTreeSet;

use bumpalo::Bump;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::analysis::Access;
use crate::arena::Arena;
use crate::call::Tool;
use crate::path::{Places, below, join};
use crate::permissions::added_directory;
use crate::rules::{PathTarget, Reach, ToolCall};
use crate::{Call, Chain, Context, Delegation, Verdict};

const READ: &str = "Read";

/// The paths that a chain's `Read` denies hide, and those that its levels show.
///
/// Nothing in the worktree is among them, since git can show any tracked file. Paths are absolute,
/// and are judged as they are spelled: no link is followed.
///
/// ```
/// use kedalio_policy::{Chain, Context, Delegation, Reach};
///
/// let rules = Delegation::from_lists(["Read(//srv/**)"], [], ["Read(//srv/keys/*.pem)"])?;
/// let (paths, context) = (Chain::new([rules]).hidden_paths(), Context::new("/work"));
/// assert_eq!(paths.shown("/srv", &context), Reach::Whole);
/// assert_eq!(paths.hidden("/srv/keys", &context), Reach::NamedAncestor);
/// assert_eq!(paths.hidden("/srv/keys/site.pem", &context), Reach::Whole);
/// assert_eq!(paths.hidden("/srv/www", &context), Reach::Nothing);
/// # Ok::<(), kedalio_policy::PolicyError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "openapi", schema(as = Concealment))]
#[cfg_attr(
    feature = "openapi",
    schema(description = "The rules that hide and show paths outside the worktree, root first.")
)]
pub struct HiddenPaths(Vec<Delegation>);

impl Chain {
    /// Whether any rule restricts a path.
    pub fn restricts_paths(&self) -> bool {
        self.restricts_paths
    }

    /// The strictest list with a rule that surely restricts reading an absolute path, or `allow`.
    pub fn read_restriction(&self, path: &str, context: &Context) -> Verdict {
        let arena = Arena::take();
        let (places, access) =
            (Places::new(&arena, context), Access::reading(join(&arena, "/", path)));
        let target = PathTarget::new(&arena, &places, &access);
        let hits =
            self.delegations().iter().filter_map(|level| level.rule_set().paths.strictest(&target));
        hits.filter(|hit| hit.is_sure).map(|hit| hit.verdict()).max().unwrap_or(Verdict::Allow)
    }

    /// What this chain hides from a run's programs, and shows them.
    pub fn hidden_paths(&self) -> HiddenPaths {
        // The owner's rules are no level, so they need not allow anything.
        let as_level = |rules: &Delegation| {
            rules.with_rules(Verdict::Allow, [READ.into()]).expect("these rules have loaded before")
        };
        let owners = self.delegations()[self.levels().len()..].iter().map(as_level);
        HiddenPaths(self.levels().iter().cloned().chain(owners).collect())
    }
}

impl HiddenPaths {
    /// How much of a path a `Read` deny surely names, at any level or in the owner's rules.
    pub fn hidden(&self, path: &str, context: &Context) -> Reach {
        let reach = with_target(path, context, |target| {
            self.0.iter().map(|level| reach_of_rules(level, Verdict::Deny, target)).max()
        });
        reach.flatten().unwrap_or(Reach::Nothing)
    }

    /// Whether the rules would deny the `Read` tool a file, be it in the worktree or not.
    pub fn denies(&self, file: &str, context: &Context) -> bool {
        let call = Call::new(READ, json!({ "file_path": file }));
        self.chain().check(&call, context).verdict() == Verdict::Deny
    }

    /// The `Read` denies of every level, as they are written.
    pub fn read_denies(&self) -> BTreeSet<&str> {
        let denies = self.0.iter().flat_map(|level| level.rules(Verdict::Deny)).map(String::as_str);
        denies.filter(|rule| rule.trim_start().starts_with(READ)).collect()
    }

    /// A chain that restricts the same paths.
    pub fn chain(&self) -> Chain {
        Chain::new(self.0.iter().cloned())
    }

    /// How much of a path the root level names in a `Read` allow or in `additionalDirectories`,
    /// and every other level may read. So no agent shows its child what it does not see itself.
    pub fn shown(&self, path: &str, context: &Context) -> Reach {
        let reach = with_target(path, context, |target| {
            let of_level = |(depth, level): (usize, &Delegation)| {
                if depth > 0 && may_read(level, target) {
                    return Reach::Whole;
                }
                let directories = level.permissions().additional_directories.iter();
                let added = directories.map(|directory| reach_of_directory(directory, target));
                added.fold(reach_of_rules(level, Verdict::Allow, target), Reach::max)
            };
            self.0.iter().enumerate().map(of_level).min()
        });
        reach.flatten().unwrap_or(Reach::Nothing)
    }

    /// These paths, less what a deny hides only by naming everything in `folder`.
    #[must_use]
    pub fn without_hiding_all_of(&self, folder: &str, context: &Context) -> Self {
        let narrowed = |level| without_rules_for(level, Verdict::Deny, folder, context);
        Self(self.0.iter().map(narrowed).collect())
    }

    /// These paths, less what the root level shows only by naming everything in `folder`.
    #[must_use]
    pub fn without_showing_all_of(&self, folder: &str, context: &Context) -> Self {
        let root = self.0.first();
        let root = root.map(|level| without_rules_for(level, Verdict::Allow, folder, context));
        Self(root.into_iter().chain(self.0.iter().skip(1).cloned()).collect())
    }
}

/// Gives none for a path in the worktree.
fn with_target<T>(
    path: &str,
    context: &Context,
    judge: impl FnOnce(&PathTarget<'_>) -> T,
) -> Option<T> {
    let arena = Bump::new();
    let (places, path) = (Places::new(&arena, context), join(&arena, "/", path));
    let access = Access::reading(path);
    (!places.in_worktree(path)).then(|| judge(&PathTarget::new(&arena, &places, &access)))
}

fn reach_of_rules(level: &Delegation, list: Verdict, target: &PathTarget<'_>) -> Reach {
    level.rule_set().paths.reach(list, target).fold(Reach::Nothing, |all, (_, own)| all.max(own))
}

fn reach_of_directory(directory: &str, target: &PathTarget<'_>) -> Reach {
    match added_directory(target.arena, target.places, directory) {
        Some(directory) if below(target.access.path, directory).is_some() => Reach::Whole,
        Some(directory) if below(directory, target.access.path).is_some() => Reach::NamedAncestor,
        _ => Reach::Nothing,
    }
}

fn may_read(level: &Delegation, target: &PathTarget<'_>) -> bool {
    let (rules, call) = (level.rule_set(), Call::new(READ, Value::Null));
    let call = ToolCall::new(&call, READ, Tool::Reads, "");
    rules.tools.find_allowed(&call, false).or_else(|| rules.paths.find_allowed(target)).is_some()
}

/// A level without the rules of one list that match any name in a folder.
fn without_rules_for(
    level: &Delegation,
    list: Verdict,
    folder: &str,
    context: &Context,
) -> Delegation {
    let mut permissions = level.permissions().clone();
    with_target(&format!("{folder}/*"), context, |target| {
        let rules = level.rule_set().paths.reach(list, target);
        let wide: Vec<_> = rules.filter(|(_, reach)| *reach == Reach::Whole).collect();
        let mut positions = 0..;
        permissions.list_mut(list).retain(|_| {
            positions.next().is_some_and(|position| !wide.contains(&(position, Reach::Whole)))
        });
        permissions.additional_directories.retain(|directory| {
            list != Verdict::Allow || reach_of_directory(directory, target) != Reach::Whole
        });
    });
    Delegation::from_permissions(permissions).expect("these rules have loaded before")
}
