//! A verdict, and its explanation on demand.

use serde::{Deserialize, Serialize};

use crate::judge::explain;
use crate::{Call, Chain, Context, Reason, Verdict};

/// The answer to one call. Its explanation is worked out only when it is asked for.
#[derive(Clone, Copy, Debug)]
pub struct Decision<'a> {
    pub(crate) verdict: Verdict,
    pub(crate) is_restricted: bool,
    pub(crate) chain: &'a Chain,
    pub(crate) call: &'a Call,
    pub(crate) context: &'a Context,
}

impl Decision<'_> {
    /// The strictest verdict of the call's parts.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    /// Whether a restrictive rule or a guard holds the call up, or could once it runs. A call that
    /// is asked about and is not restricted only lacks an `allow` rule.
    pub fn is_restricted(&self) -> bool {
        self.is_restricted
    }

    /// The reasons behind the verdict: one for each part that is as strict as the whole call.
    pub fn reasons(&self) -> Vec<Reason> {
        self.chain.explain(self.call, self.context).1
    }

    /// Every part of the call with its own verdict, in the order in which they run.
    pub fn parts(&self) -> Vec<Part> {
        explain(self.chain, self.call, self.context, true).1
    }
}

/// One command that a call runs, or one file that it reads or writes, and how it was judged.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    /// The strictest answer of the chain's levels, the owner's rules and the guards.
    pub verdict: Verdict,
    /// Where that answer came from.
    #[serde(flatten)]
    pub reason: Reason,
}
