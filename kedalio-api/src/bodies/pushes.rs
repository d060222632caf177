//! JSON bodies of the calls with which a host has the edits of a push judged.

use std::collections::BTreeSet;

use kedalio_core::{PushObstacle, RequestId, RunId};

use super::bodies;

bodies! {
    /// What a host needs in order to tell which changes of a push are whose.
    pub struct EditScope {
        /// The project's base branch. What came from there is no edit.
        pub base_branch: String,
        /// The commit that the owner started the team from, if one was named. Nor is that an edit.
        pub start: Option<String>,
        /// The run and those above it, the lead last.
        pub lineage: Vec<RunId>,
        /// The team's runs that have had a request.
        pub askers: BTreeSet<RunId>,
    }

    /// What came of a host's findings in a push.
    pub struct FindingsRuling {
        /// Why it may not be pushed. With null, the owner has passed them all.
        pub obstacle: Option<PushObstacle>,
    }

    /// A request that holds work back.
    #[serde(deny_unknown_fields)]
    pub struct EditRequest {
        /// Its id.
        pub request: RequestId,
    }
}
