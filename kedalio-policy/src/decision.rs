//! Deciding a call against a chain: the verdict, and its explanation on demand.

use crate::judge::{explain, judge};
use crate::{Call, Chain, Context, Part, Reason, Verdict};

/// The answer to one call. Its explanation is worked out only when it is asked for.
#[derive(Clone, Copy, Debug)]
pub struct Decision<'a> {
    verdict: Verdict,
    is_restricted: bool,
    chain: &'a Chain,
    call: &'a Call,
    context: &'a Context,
}

impl Chain {
    /// Decides a call. One that fails [`Call::validate`], or whose context fails
    /// [`Context::validate`], is at least asked about.
    pub fn check<'a>(&'a self, call: &'a Call, context: &'a Context) -> Decision<'a> {
        let (mut verdict, mut is_restricted) = (Verdict::Allow, false);
        judge(self, call, context, |_, outcome| {
            verdict = verdict.max(outcome.verdict());
            is_restricted |= outcome.is_restriction();
        });
        Decision { verdict, is_restricted, chain: self, call, context }
    }

    /// The verdict of [`Chain::check`] and [its reasons](Decision::reasons), in one pass.
    pub fn explain(&self, call: &Call, context: &Context) -> (Verdict, Vec<Reason>) {
        let (verdict, parts) = explain(self, call, context, true);
        let deciding = parts.into_iter().filter(|part| part.verdict == verdict);
        (verdict, deciding.map(|part| part.reason).collect())
    }
}

impl Decision<'_> {
    /// The strictest verdict of the call's parts.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// Whether a restrictive rule or a guard stops the call, or could once it runs. A call that
    /// is asked about and is not restricted only lacks an `allow` rule.
    pub fn is_restricted(&self) -> bool {
        self.is_restricted
    }

    /// The reasons behind the verdict: one for each part that is as strict as the whole call. Of
    /// very many, the rest are counted in a last [`MoreParts`](crate::ReasonKind::MoreParts).
    pub fn reasons(&self) -> Vec<Reason> {
        self.chain.explain(self.call, self.context).1
    }

    /// The parts of the call with their own verdicts, in the order in which they run. Each verdict
    /// has at most 64, and then one that counts the rest.
    pub fn parts(&self) -> Vec<Part> {
        explain(self.chain, self.call, self.context, true).1
    }
}
