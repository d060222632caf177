//! The project's and the owner's policy for a team: rules, engines and data clearance.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::run::Phase;
use super::{EventKind, Outcome, Step};
use crate::refusal::ensure;
use crate::{
    DataClass, Delegation, EngineConfig, EngineRefusal, EngineSelector, Refusal, Restrictions,
    Result, Usd,
};

/// The project's and the owner's policy for a team. It can change while the team works.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Governance {
    /// The project's delegation: the first level of every chain.
    #[serde(deserialize_with = "Option::deserialize")]
    pub delegation: Option<Delegation>,
    /// `delegation` with its default rules, which takes its place for a call in a closed sandbox.
    #[serde(default, skip_serializing_if = "Option::is_none", rename = "codex_delegation")]
    pub closed_sandbox_delegation: Option<Delegation>,
    /// The owner's rules.
    pub restrictions: Vec<Restrictions>,
    /// Branches that it is serious to push to, beside those in a run's context.
    pub protected: Vec<String>,
    /// What a child may run on, besides its parent's engine config.
    #[serde(rename = "seats")]
    pub engine_configs: Vec<EngineConfig>,
    /// The `engine_configs` that the team's host cannot run, each with the cause and the remedy.
    #[serde(default, skip_serializing_if = "Vec::is_empty", rename = "unfilled")]
    pub unavailable: Vec<(EngineConfig, String)>,
    /// The engine and account that a run goes on with when its own account is at a usage limit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fallback: Option<EngineConfig>,
    /// The class of the project's data.
    pub data_class: DataClass,
    /// What each account is cleared for. Any other has the default.
    pub clearances: BTreeMap<String, DataClass>,
    /// What a metered run needs for its first call, by its model or else its engine.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub first_calls: BTreeMap<String, Usd>,
}

impl Governance {
    /// A child's engine config: its parent's, or the listed one that is most like it.
    pub(super) fn select_for_child(
        &self,
        selector: EngineSelector<'_>,
        parent: &EngineConfig,
    ) -> Result<EngineConfig> {
        let problem = |config: &_| self.unavailable.iter().find(|(other, _)| other == config);
        let loses_meter = |config: &EngineConfig| parent.metered && !config.metered;
        let mut configs: Vec<_> =
            [parent].into_iter().chain(&self.engine_configs).cloned().collect();
        configs.sort_by_key(|config| {
            let account = (config.account != parent.account, problem(config).is_some());
            (
                loses_meter(config),
                config.engine != parent.engine,
                account,
                config.model != parent.model,
            )
        });
        let config = selector.select(&configs)?;
        if let Some((_, problem)) = problem(&config) {
            return Err(EngineRefusal::EngineUnavailable { problem: problem.clone() }.into());
        }
        ensure!(
            !loses_meter(&config),
            EngineRefusal::UnmeteredChild { config: config.to_string() }
        );
        Ok(config)
    }

    /// A run never starts on an account below its project's class.
    pub fn check_clearance(&self, engine_config: &EngineConfig) -> Result<()> {
        let cleared = engine_config.account.as_ref().and_then(|name| self.clearances.get(name));
        let (cleared, class) = (cleared.copied().unwrap_or_default(), self.data_class);
        if cleared >= class || !engine_config.engine.is_hosted() {
            return Ok(());
        }
        Err(Refusal::Engine(match engine_config.account.clone() {
            Some(account) => EngineRefusal::AccountNotCleared { account, class, cleared },
            None => EngineRefusal::HostAccountNotCleared { class, cleared },
        }))
    }
}

impl Step<'_> {
    /// Fails the runs whose account lost its clearance while they were queued.
    pub(super) fn end_uncleared(&mut self) {
        for run in self.run_ids_where(|run| run.phase == Phase::Queued) {
            if let Err(refusal) =
                self.team.governance.check_clearance(&self.team.tree[&run].engine_config)
            {
                let summary = Some(refusal.to_string());
                self.record(EventKind::RunEnding { run, outcome: Outcome::Failed, summary });
            }
        }
    }
}
