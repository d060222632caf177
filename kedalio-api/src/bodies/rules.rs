//! Rules while they are being written: what is wrong with them, and what they say to a call.

use std::collections::BTreeMap;

use kedalio_core::{Call, LintKind, Reason, Verdict};
use serde::Serialize;

use super::bodies;

bodies! {
    /// A project's lists of rules as a person types them, one line for each entry. A line may be
    /// blank, or quoted as in a settings file.
    #[derive(Default)]
    #[serde(default, deny_unknown_fields)]
    pub struct RuleDraft {
        /// The lists of its delegation.
        pub delegation: BTreeMap<Verdict, Vec<String>>,
        /// The owner's `ask`, `serious` and `deny` lists for it.
        pub rules: BTreeMap<Verdict, Vec<String>>,
    }

    /// A call to try, with no team and no request.
    #[serde(deny_unknown_fields)]
    pub struct Trial {
        /// The call. A relative path starts at a lead's working tree.
        pub call: Call,
        /// Rules to try in place of the project's own lists.
        pub draft: Option<RuleDraft>,
    }

    /// What a project's rules say to a call of a team's lead.
    pub struct Tried {
        /// The strictest of the parts' verdicts.
        pub verdict: Verdict,
        /// Each command that it runs and each file that it touches.
        pub parts: Vec<TriedPart>,
    }

    /// One part of a call that was tried.
    pub struct TriedPart {
        /// Its own verdict.
        pub verdict: Verdict,
        /// Where that came from.
        pub reason: Reason,
    }
}

/// One thing to mend in a [`RuleDraft`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct RuleFinding {
    /// Its list, such as `delegation.allow` or `rules.deny`.
    pub list: String,
    /// Its line in that list, from 1.
    pub line: usize,
    /// `invalid`, `never_matches`, `not_portable`, `too_broad`, `shadowed` or `repeated`.
    #[cfg_attr(feature = "openapi", schema(value_type = String))]
    pub kind: LintKind,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub fix: String,
}
