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
/// let (concealment, context) = (Chain::new([rules]).concealment(), Context::new("/work"));
/// assert_eq!(concealment.sight("/srv/keys", &context), Visibility::OnTheWay);
/// assert_eq!(concealment.sight("/srv/keys/site.pem", &context), Visibility::Hidden);
/// assert_eq!(concealment.sight("/srv/www", &context), Visibility::Plain);
/// # Ok::<(), kedalio_policy::PolicyError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[cfg_attr(feature = "openapi", schema(as = Concealment))]
pub struct HiddenPaths(Vec<Delegation>);

/// What a [`HiddenPaths`] says of one path. It guides a search from the root down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Visibility {
    /// Nothing at or below it is hidden.
    Plain,
    /// A `**` passes through it, so something below may be hidden. As in a shell, that is no reason
    /// to follow a link.
    Crossed,
    /// A pattern names it on the way to something below.
    OnTheWay,
    /// It is hidden, with all below it.
    Hidden,
}

impl Chain {
    /// What this chain hides from a run's programs.
    pub fn concealment(&self) -> HiddenPaths {
        let conceals = |level: &&Delegation| level.rule_set().paths.denies_reading();
        HiddenPaths(self.delegations().iter().filter(conceals).cloned().collect())
    }
}

impl HiddenPaths {
    /// Judges an absolute path as it is spelled. No link is followed.
    pub fn sight(&self, path: &str, context: &Context) -> Visibility {
        let arena = Bump::new();
        let (places, path) = (Places::new(&arena, context), join(&arena, "/", path));
        if below(path, places.worktree).is_some() {
            return Visibility::Plain;
        }
        let access = Access::reading(path);
        let target = Target::new(&arena, &places, &access);
        let sights = self.0.iter().map(|level| level.rule_set().paths.sight(&target));
        sights.max().unwrap_or(Visibility::Plain)
    }
}
