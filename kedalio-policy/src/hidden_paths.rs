//! The paths outside the worktree that `Read` denies hide, for a sandbox to enforce.

use bumpalo::Bump;
use serde::{Deserialize, Serialize};

use crate::analysis::Access;
use crate::path::{Places, join};
use crate::rules::{PathTarget, Visibility};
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

impl Chain {
    /// What this chain hides from a run's programs.
    pub fn hidden_paths(&self) -> HiddenPaths {
        let hides = |level: &&Delegation| level.rule_set().paths.denies_reading();
        HiddenPaths(self.delegations().iter().filter(hides).cloned().collect())
    }
}

impl HiddenPaths {
    /// Judges an absolute path as it is spelled. No link is followed.
    pub fn visibility(&self, path: &str, context: &Context) -> Visibility {
        let arena = Bump::new();
        let (places, path) = (Places::new(&arena, context), join(&arena, "/", path));
        if places.in_worktree(path) {
            return Visibility::Visible;
        }
        let access = Access::reading(path);
        let target = PathTarget::new(&arena, &places, &access);
        let visibilities = self.0.iter().map(|level| level.rule_set().paths.visibility(&target));
        visibilities.max().unwrap_or(Visibility::Visible)
    }
}
