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
/// use kedalio_policy::{Chain, Context, Delegation, Sight};
///
/// let rules = Delegation::from_lists([], [], ["Read(//srv/keys/*.pem)"])?;
/// let (concealment, context) = (Chain::new([rules]).concealment(), Context::new("/work"));
/// assert_eq!(concealment.sight("/srv/keys", &context), Sight::OnTheWay);
/// assert_eq!(concealment.sight("/srv/keys/site.pem", &context), Sight::Hidden);
/// assert_eq!(concealment.sight("/srv/www", &context), Sight::Plain);
/// # Ok::<(), kedalio_policy::PolicyError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Concealment(Vec<Delegation>);

/// What a [`Concealment`] says of one path. It guides a search from the root down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sight {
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
    pub fn concealment(&self) -> Concealment {
        let conceals = |level: &&Delegation| level.rule_set().paths.denies_reading();
        Concealment(self.delegations().iter().filter(conceals).cloned().collect())
    }
}

impl Concealment {
    /// Judges an absolute path as it is spelled. No link is followed.
    pub fn sight(&self, path: &str, context: &Context) -> Sight {
        let arena = Bump::new();
        let (places, path) = (Places::new(&arena, context), join(&arena, "/", path));
        if below(path, places.worktree).is_some() {
            return Sight::Plain;
        }
        let access = Access::reading(path);
        let target = Target::new(&arena, &places, &access);
        let sights = self.0.iter().map(|level| level.rule_set().paths.sight(&target));
        sights.max().unwrap_or(Sight::Plain)
    }
}
