//! JSON bodies for linting rules and for trying a call against them, before they are saved.

use std::collections::BTreeMap;

use kedalio_core::{
    Call, Hint, LintKind, Reason, RulesProblem, Verdict, messages, serialize_english,
};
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
    pub struct TrialCall as Trial {
        /// The call. A relative path starts at a lead's working tree.
        pub call: Call,
        /// Rules to try in place of the project's own lists.
        pub draft: Option<RuleDraft>,
    }

    /// What a project's rules say to a call of a team's lead.
    pub struct TrialResult as Tried {
        /// The strictest of the parts' verdicts.
        pub verdict: Verdict,
        /// Each command that it runs and each file that it touches.
        pub parts: Vec<TrialPart>,
    }

    /// One part of a call that was tried.
    pub struct TrialPart as TriedPart {
        /// Its own verdict.
        pub verdict: Verdict,
        /// The reason for that verdict.
        pub reason: Reason,
    }
}

/// One problem in a [`RuleDraft`].
#[derive(Clone, Debug, PartialEq, Serialize, utoipa::ToSchema)]
pub struct RuleFinding {
    /// Its list, such as `delegation.allow` or `rules.deny`.
    pub list: String,
    /// Its line in that list, from 1.
    pub line: usize,
    /// `invalid`, `never_matches`, `not_portable`, `too_broad`, `shadowed` or `repeated`.
    #[schema(value_type = String)]
    pub kind: LintKind,
    /// What is wrong.
    #[serde(serialize_with = "serialize_english")]
    #[schema(value_type = String)]
    pub message: RulesProblem,
    /// What to do about it.
    #[serde(serialize_with = "serialize_english")]
    #[schema(value_type = String)]
    pub fix: LintFix,
}

messages! {
    /// A lint's hint, with the command of the program that helps to follow it, if there is one.
    pub enum LintFix {
        PlainFix { hint: Hint } => "{hint}";
        FixBySuggestedRules { hint: Hint } => "{hint}; `kedalio rules suggest` offers rules";
        FixBySomeSuggested { hint: Hint } => "{hint}; `kedalio rules suggest` offers some";
    }
}

impl From<Hint> for LintFix {
    fn from(hint: Hint) -> Self {
        match hint {
            Hint::NameCommandsInFull => Self::FixBySuggestedRules { hint },
            Hint::ReplaceModeWithRules => Self::FixBySomeSuggested { hint },
            hint => Self::PlainFix { hint },
        }
    }
}
