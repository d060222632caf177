//! Starts a team, and starts children out of a parent's budget.

use super::memory::IdempotencyKey;
use super::run::Run;
use super::{ChildSpec, Event, EventKind, Governance, Step, Team, TeamConfig, TeamSpec, location};
use crate::refusal::ensure;
use crate::validate::{Field, check_commit, check_filled, check_folder, check_name};
use crate::{
    Actor, Budget, BudgetSpec, DurationSpec, EngineSelector, InvalidInput, Remaining, Result,
    RunId, TeamId, Timestamp, Usd,
};

const ANSWER_WITHIN: DurationSpec = DurationSpec::minutes(5);

impl Team {
    /// Starts a team with its lead, and gives its first events.
    pub fn start(
        now: Timestamp,
        id: TeamId,
        spec: TeamSpec,
        governance: Governance,
    ) -> Result<(Self, Vec<Event>)> {
        check_filled(Field::Brief, &spec.brief)?;
        check_commit(spec.start.as_deref())?;
        spec.folder.as_deref().map_or(Ok(()), check_folder)?;
        spec.budget.validate()?;
        spec.check.iter().try_for_each(super::Check::validate)?;
        let needs_host = spec.check.is_some() || spec.wants_review;
        let is_hosted = spec.engine_config.engine.is_hosted();
        ensure!(is_hosted || !needs_host, InvalidInput::ExternalTeamWithCheck);
        if let Some(host) = &spec.host {
            check_name(Field::HostName, host)?;
            ensure!(is_hosted, InvalidInput::ExternalTeamWithHost);
        }
        governance.check_clearance(&spec.engine_config)?;
        let budget = spec.budget.for_team(now);
        governance.check_first_call(&spec.engine_config, budget.cost)?;
        let context = location::for_lead(&spec.engine_config, spec.context)?;
        let config = TeamConfig {
            id,
            project: spec.project,
            rules: spec.rules,
            settings_rules: spec.settings_rules,
            answer_within: spec.answer_within.unwrap_or(ANSWER_WITHIN),
            owner_answer_within: spec.owner_answer_within,
            host: spec.host,
            follow_ups_a_day: spec.follow_ups_a_day,
            defer_after: spec.defer_after,
            folder: spec.folder,
            check: spec.check,
            wants_review: spec.wants_review,
            effort: spec.effort,
            tokens: spec.budget.tokens,
        };
        let mut team = Self::empty(config.clone(), governance.clone());
        let mut step = Step::new(&mut team, now);
        step.record(EventKind::TeamStarted { config, governance });
        step.record(EventKind::RunStarted {
            run: step.team.lead(),
            parent: None,
            brief: spec.brief,
            engine_config: spec.engine_config,
            budget,
            delegation: spec.delegation,
            context: Box::new(context),
            start: spec.start,
        });
        let events = step.events;
        Ok((team, events))
    }

    /// The folder of the repository in which its hosted agents begin, unless that is the top.
    pub fn folder(&self) -> Option<&str> {
        self.config.folder.as_deref()
    }

    /// How hard its hosted agents' models think, unless their engines choose.
    pub fn effort(&self) -> Option<crate::Effort> {
        self.config.effort
    }

    /// How many more runs can be live below `run`, or the ancestor whose ceiling is reached.
    pub(super) fn free_slots(&self, run: &Run) -> Result<u32> {
        self.tree.lineage(run).try_fold(u32::MAX, |free, ancestor| {
            match ancestor.budget.concurrent.saturating_sub(ancestor.subtree.live) {
                0 => Err(ancestor.limit_reached(Remaining::NoSlotLeft)),
                here => Ok(free.min(here)),
            }
        })
    }

    /// The run itself, and each child's share of `agents`; of an ended subtree, what it used.
    pub(super) fn allocated_agents(&self, run: &Run) -> u32 {
        let charge = |child: &Run| {
            if child.subtree.live > 0 { child.budget.agents } else { child.subtree.runs }
        };
        1 + self.tree.children(run).map(charge).sum::<u32>()
    }

    fn child_budget(&self, now: Timestamp, parent: &Run, named: BudgetSpec) -> Result<Budget> {
        let levels_left = parent.budget.depth.saturating_sub(1);
        let depth = named.depth.unwrap_or(levels_left);
        let fits = levels_left > 0 && depth <= levels_left;
        ensure!(fits, parent.limit_reached(Remaining::LevelsLeft { count: levels_left }));

        let slots = self.free_slots(parent)?;
        let count = parent.budget.concurrent;
        let concurrent = named.concurrent.unwrap_or(count);
        ensure!(concurrent <= count, parent.limit_reached(Remaining::SlotCeiling { count }));

        let agents_left = parent.budget.agents.saturating_sub(self.allocated_agents(parent));
        let agents = named.agents.unwrap_or(1);
        ensure!(
            agents <= agents_left,
            parent.limit_reached(Remaining::AgentsLeft { count: agents_left })
        );

        let share = self.available(parent) / (slots.min(agents_left) + 1);
        let cost = named.cost.unwrap_or(share.min(self.spendable(parent).0));
        self.check_affords(parent, cost.max(Usd::nanos(1)))?;

        let deadline = named.deadline.map_or(parent.budget.deadline, |duration| now + duration);
        if deadline > parent.budget.deadline {
            let seconds = (parent.budget.deadline - now).num_seconds();
            return Err(parent.limit_reached(Remaining::SecondsLeft { seconds }));
        }
        Ok(Budget { cost, depth, concurrent, agents, deadline })
    }
}

impl Step<'_> {
    pub(super) fn start_child(&mut self, parent: &RunId, child: ChildSpec) -> Result<RunId> {
        let team = &*self.team;
        let parent = team.tree.get(parent)?;
        let key = IdempotencyKey::of(&Actor::Run(parent.id.clone()), child.key.as_deref(), &child)?;
        if let Some(started) = parent.memory.earlier_result(key.as_ref())? {
            return Ok(started.clone());
        }
        check_filled(Field::Brief, &child.brief)?;
        check_commit(child.start.as_deref())?;
        let named = child.budget.unwrap_or_default();
        named.validate()?;
        ensure!(named.tokens.is_none(), InvalidInput::TokensOfChild);
        parent.check_active(self.now)?;

        let (account, model) = (child.account.as_deref(), child.model.as_deref());
        let choice = EngineSelector { engine: child.engine, account, model };
        let engine_config = team.governance.select_for_child(choice, &parent.engine_config)?;
        team.governance.check_clearance(&engine_config)?;
        let context = location::for_child(&team.tree, parent, &engine_config, child.context)?;
        let budget = team.child_budget(self.now, parent, named)?;
        team.governance.check_first_call(&engine_config, budget.cost)?;

        let (run, parent) = (RunId::new(team.id(), team.tree.len()), parent.id.clone());
        self.record(EventKind::RunStarted {
            run: run.clone(),
            parent: Some(parent.clone()),
            brief: child.brief,
            engine_config,
            budget,
            delegation: child.delegation,
            context: Box::new(context),
            start: child.start,
        });
        self.remember(&parent, key, &run);
        Ok(run)
    }
}
