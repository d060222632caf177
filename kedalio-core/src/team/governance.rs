//! What a team's project and owner put above it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::run::Phase;
use super::{EventKind, Outcome, Step};
use crate::{DataClass, Delegation, EngineConfig, Refusal, Restrictions, Usd};

/// What stands above a team, and can change while it works.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Governance {
    /// The project's delegation: the first level of every chain.
    #[serde(deserialize_with = "Option::deserialize")]
    pub delegation: Option<Delegation>,
    /// Takes the place of `delegation` for a run of Codex that has only Codex above it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub codex_delegation: Option<Delegation>,
    /// The owner's rules.
    pub restrictions: Vec<Restrictions>,
    /// Branches that it is serious to push to, beside those in a run's context.
    pub protected: Vec<String>,
    /// What a child may run on, beside its parent's seat.
    pub seats: Vec<EngineConfig>,
    /// Those of `seats` that the team's host cannot fill, each with the cause and the remedy.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unfilled: Vec<(EngineConfig, String)>,
    /// The class of the project's data.
    pub data_class: DataClass,
    /// What each account is cleared for. Any other has the default.
    pub clearances: BTreeMap<String, DataClass>,
    /// What a metered run needs for its first call, by its model or else its engine.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub first_calls: BTreeMap<String, Usd>,
}

impl Governance {
    pub(crate) fn check_filled(&self, seat: &EngineConfig) -> Result<(), Refusal> {
        let unfilled = self.unfilled.iter().find(|(it, _)| it == seat);
        unfilled.map_or(Ok(()), |(_, problem)| Err(Refusal::Seat(problem.clone())))
    }

    /// A run never starts on an account below its project's class.
    pub fn check_cleared(&self, seat: &EngineConfig) -> Result<(), Refusal> {
        let cleared = seat.account.as_ref().and_then(|name| self.clearances.get(name));
        let (cleared, class) = (cleared.copied().unwrap_or_default(), self.data_class);
        if cleared >= class || !seat.engine.is_hosted() {
            return Ok(());
        }
        let account = seat.account.as_deref().unwrap_or("of its host");
        Err(Refusal::Seat(format!(
            "the project's data is {class}, and the account {account} is cleared only for \
             {cleared}; save one with `kedalio account add --cleared {class}`"
        )))
    }
}

impl Step<'_> {
    /// Fails the runs whose account lost its clearance while they were queued.
    pub(super) fn end_uncleared(&mut self) {
        for run in self.ids_of(|run| run.phase == Phase::Queued) {
            if let Err(refusal) = self.team.governance.check_cleared(&self.team.tree[&run].seat) {
                let summary = Some(refusal.to_string());
                self.record(EventKind::RunEnding { run, outcome: Outcome::Failed, summary });
            }
        }
    }
}
