//! Allow rules that would remove questions.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Call, Chain, Context, Verdict};

/// An `allow` rule, and how many of the calls that were asked about it covers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct Suggestion {
    /// The rule, ready for an `allow` list.
    pub rule: String,
    /// How many of the calls need it.
    pub calls: usize,
}

/// The narrowest `allow` rules that remove the most questions, most calls first.
pub fn suggest<'a>(
    chain: &Chain,
    calls: impl IntoIterator<Item = (&'a Call, &'a Context)>,
) -> Vec<Suggestion> {
    let mut counts = BTreeMap::<String, usize>::new();
    for (call, context) in calls {
        let decision = chain.check(call, context);
        let uncovered = decision.verdict() == Verdict::Ask
            && decision.reasons().iter().all(|reason| reason.rule.is_none());
        if uncovered && call.tool.starts_with("mcp__") {
            *counts.entry(call.tool.clone()).or_default() += 1;
        }
    }
    let mut found: Vec<_> =
        counts.into_iter().map(|(rule, calls)| Suggestion { rule, calls }).collect();
    found.sort_by_key(|suggestion| std::cmp::Reverse(suggestion.calls));
    found
}
