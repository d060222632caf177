//! The four verdicts on a call: allow, ask, serious and deny.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The answer to a call. The order is the meaning: later is stricter, and the strictest wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// The call runs.
    Allow,
    /// The call waits for someone whose own rules allow it.
    Ask,
    /// The call waits for the owner, and nobody else.
    Serious,
    /// The call never runs.
    Deny,
}

impl Verdict {
    /// Every verdict, from the most lenient to the strictest.
    pub const ALL: [Self; 4] = [Self::Allow, Self::Ask, Self::Serious, Self::Deny];

    /// The verdict's name, which is also the key of its list in a settings file.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Ask => "ask",
            Self::Serious => "serious",
            Self::Deny => "deny",
        }
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|verdict| verdict.as_str() == name)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.as_str())
    }
}
