//! The states of a pending change, from waiting for the owner to each of its ends.

use serde::{Deserialize, Serialize};

/// The state of a pending change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[schema(as = HeldState)]
#[serde(rename_all = "snake_case")]
pub enum PendingState {
    /// It waits for the owner.
    Pending,
    /// The owner confirmed it, and it was made.
    Confirmed,
    /// The owner said no.
    Declined,
    /// The owner did not answer in time.
    Lapsed,
    /// It would no longer have done what the owner was shown, so it was not made.
    Outdated,
    /// The owner confirmed it, but it could not be made.
    Failed,
}
