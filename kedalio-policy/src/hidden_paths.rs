//! What a chain hides outside the worktree, for a sandbox to enforce.

use bumpalo::Bump;
use serde::{Deserialize, Serialize};

use crate::effects::Access;
use crate::path::{Places, below, join};
use crate::rules::Target;
use crate::{Chain, Context, Delegation};

/// The paths that a `Read` deny surely names, at any level of a chain or in the owner's rules.
///
/// Nothing in the worktree is among them, since git can show any tracked file.
///
/// ```
/// use kedalio_policy::{Chain, Context, Delegation, Visibility};
///
/// let rules = Delegation::from_lists([], [], ["Read(//srv/keys/*.pem)"])?;
/// let (hidden_paths, context) = (Chain::new([rules]).hidden_paths(), Context::new("/work"));
/// assert_eq!(hidden_paths.visibility("/srv/keys", &context), Visibility::NamedAncestor);
/// assert_eq!(hidden_paths.visibility("/srv/keys/site.pem", &context), Visibility::Hidden);
/// assert_eq!(hidden_paths.visibility("/srv/www", &context), Visibility::Visible);
/// # Ok::<(), kedalio_policy::PolicyError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "openapi", schema(as = Concealment))]
#[cfg_attr(
    feature = "openapi",
    schema(description = "The rules whose `Read` denies hide paths outside the worktree.")
)]
pub struct HiddenPaths(Vec<Delegation>);

/// What a [`HiddenPaths`] says of one path. It guides a search from the root down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Visibility {
    /// Nothing at or below it is hidden.
    Visible,
    /// A `**` passes through it, so something below may be hidden. As in a shell, that is no reason
    /// to follow a link.
    WildcardAncestor,
    /// A pattern names it on the way to something below.
    NamedAncestor,
    /// It is hidden, with all below it.
    Hidden,
}

impl Chain {
    /// What this chain hides from a run's programs.
    pub fn hidden_paths(&self) -> HiddenPaths {
        let conceals = |level: &&Delegation| level.rule_set().paths.denies_reading();
        HiddenPaths(self.delegations().iter().filter(conceals).cloned().collect())
    }
}

impl HiddenPaths {
    /// Judges an absolute path as it is spelled. No link is followed.
    pub fn visibility(&self, path: &str, context: &Context) -> Visibility {
        let arena = Bump::new();
        let (places, path) = (Places::new(&arena, context), join(&arena, "/", path));
        if below(path, places.worktree).is_some() {
            return Visibility::Visible;
        }
        let access = Access::reading(path);
        let target = Target::new(&arena, &places, &access);
        let visibilities = self.0.iter().map(|level| level.rule_set().paths.visibility(&target));
        visibilities.max().unwrap_or(Visibility::Visible)
    }
}
