//! What holds up a run that is otherwise at work: an outside fault, its commands, or the check.

use std::fmt;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::{EventKind, Step};
use crate::refusal::ensure;
use crate::{DurationSpec, Forbidden, Result, RunId};

/// A fault that lasts this long is worth telling the owner of.
const LASTING: DurationSpec = DurationSpec::minutes(10);

/// What a run waits for at no cost. Its deadline still applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(deny_unknown_fields)]
pub struct Delay {
    /// Why it waits.
    pub cause: DelayCause,
    /// When that began.
    pub since: DateTime<Utc>,
    /// When it tries again, after a fault.
    pub until: Option<DateTime<Utc>>,
}

/// The cause of a [`Delay`]. Its `Display` completes "waits for …".
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum DelayCause {
    /// The provider says that it cannot answer now.
    Overloaded,
    /// The provider takes no more requests for a while.
    RateLimited,
    /// Something between the host and the model answers with errors, or cuts the answers.
    Gateway,
    /// The provider cannot be reached.
    Network,
    /// The engine has died, and is started again.
    Engine,
    /// The agent has ended its turn while commands of its own still run.
    Background,
    /// The team's check runs on the lead's work.
    Check,
    /// A daily or monthly cap leaves no room for its next call.
    SpendingCap,
}

impl Delay {
    /// Whether it is a fault that will have lasted ten minutes by the next try.
    pub fn is_lasting(&self) -> bool {
        self.until
            .is_some_and(|until| (until - self.since).to_std().is_ok_and(|it| it >= LASTING.into()))
    }
}

impl fmt::Display for DelayCause {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Overloaded => "an overloaded provider",
            Self::RateLimited => "a rate limit",
            Self::Gateway => "a failing gateway",
            Self::Network => "the network",
            Self::Engine => "its engine to restart",
            Self::Background => "its background commands",
            Self::Check => "the check",
            Self::SpendingCap => "room under a spending cap",
        })
    }
}

impl Step<'_> {
    pub(super) fn report_delay(&mut self, id: RunId, delay: Option<Delay>) -> Result<()> {
        let run = self.team.tree.get(&id)?.check_can_call(self.now)?;
        let is_check = delay.is_some_and(|delay| delay.cause == DelayCause::Check);
        ensure!(!is_check, Forbidden::OnlyTeamStartsCheck);
        // A report that comes late must not call off the check.
        if run.delay != delay && !run.awaits_check() {
            self.record(EventKind::Delayed { run: id, delay });
        }
        Ok(())
    }
}
