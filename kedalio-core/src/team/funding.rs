//! More money or time for a run, and resuming one that ran out.

use std::collections::BTreeMap;

use super::memory::Key;
use super::run::Run;
use super::{EventKind, Extension, MessageBody, RunState, Step, Team};
use crate::refusal::ensure;
use crate::{
    Actor, Amount, Budget, Forbidden, InvalidInput, Refusal, Remaining, RunId, Timestamp, Usd,
};

/// New budgets, checked as a whole before any is recorded.
#[derive(Default)]
struct Plan(BTreeMap<RunId, Budget>);

impl Plan {
    fn of(&mut self, run: &Run) -> &mut Budget {
        self.0.entry(run.id.clone()).or_insert(run.budget)
    }
}

impl RunState {
    /// Whether it is an end for want of money, time or a host, from which a run can go on.
    pub fn is_resumable(self) -> bool {
        matches!(self, Self::OutOfBudget | Self::Expired | Self::Lost)
    }
}

impl Run {
    fn is_resumable(&self) -> bool {
        !self.is_live() && self.ran_out()
    }
}

impl Team {
    fn plan_extension(
        &self,
        now: Timestamp,
        by: &Actor,
        run: &Run,
        extension: &Extension,
    ) -> Result<Plan, Refusal> {
        let funder = self.acting_run_of(by, now)?;
        let mut plan = Plan::default();
        if let Some(amount) = extension.cost {
            if let Some(funder) = funder {
                self.check_affords(funder, amount)?;
            }
            let is_below_funder = |it: &&Run| funder.is_none_or(|funder| funder.id != it.id);
            for raised in self.tree.lineage(run).take_while(is_below_funder) {
                plan.of(raised).cost =
                    (raised.budget.cost + amount).within_max(Amount::BudgetCost)?;
            }
        }
        if let Some(span) = extension.deadline {
            ensure!(funder.is_none(), Forbidden::OnlyOwnerExtends);
            let deadline = now + span;
            if deadline < run.budget.deadline {
                let (run, deadline) = (run.id.clone(), run.budget.deadline);
                return Err(InvalidInput::DeadlineShortened { run, deadline }.into());
            }
            // Runs below it that had inherited its deadline go on sharing it, unless a follow-up
            // has given another to a run in between.
            let heirs = self.tree.subtree(run).filter(|heir| {
                let mut between = self.tree.lineage(heir).take_while(|it| it.id != run.id);
                between.all(|it| it.budget.deadline == run.budget.deadline)
            });
            for raised in self.tree.ancestors(run).chain(heirs) {
                plan.of(raised).deadline = raised.budget.deadline.max(deadline);
            }
        }
        Ok(plan)
    }

    /// An ended subtree gave its unused share back, and gets again only what is still there.
    fn plan_reopening(&self, now: Timestamp, run: &Run, plan: &mut Plan) -> Result<(), Refusal> {
        self.free_slots(run)?;
        let lineage: Vec<_> = self.tree.lineage(run).collect();
        for pair in lineage.windows(2).rev() {
            let (child, parent) = (pair[0], pair[1]);
            if child.subtree.live == 0 {
                let above = *plan.of(parent);
                let money = above.cost.saturating_sub(self.money_given(parent));
                let agents = above.agents.saturating_sub(self.agents_given(parent));
                let budget = plan.of(child);
                budget.cost = budget.cost.min(self.charge(child) + money);
                budget.agents = budget.agents.min(child.subtree.runs + agents);
            }
        }
        ensure!(plan.of(run).deadline > now, run.limit_reached(Remaining::NoTimeLeft));
        let used =
            |it: &Run| if it.id == run.id { self.money_given(it) } else { it.subtree.money.spent };
        match lineage.into_iter().find(|it| plan.of(it).cost <= used(it) + it.reserved) {
            Some(spent) => Err(spent.limit_reached(Remaining::MoneyLeft { amount: Usd::ZERO })),
            None => Ok(()),
        }
    }
}

impl Step<'_> {
    pub(super) fn fund(
        &mut self,
        by: &Actor,
        id: RunId,
        extension: &Extension,
    ) -> Result<(), Refusal> {
        let run = self.team.below(by, &id)?;
        let key = Key::of(by, extension.key.as_deref(), &("fund", extension))?;
        if run.memory.repeat_of(key.as_ref())?.is_some() {
            return Ok(());
        }
        let adds_money = extension.cost > Some(Usd::ZERO);
        ensure!(adds_money || extension.deadline.is_some(), InvalidInput::EmptyExtension);
        if let Some(outcome) = run.outcome()
            && run.subtree.live == 0
            && !run.is_resumable()
        {
            return Err(Refusal::RunEnded { run: id, outcome });
        }
        let plan = self.team.plan_extension(self.now, by, run, extension)?;
        self.carry_out(plan);
        self.remember(&id, key, &id);
        Ok(())
    }

    pub(super) fn resume(
        &mut self,
        by: &Actor,
        id: RunId,
        extension: &Extension,
    ) -> Result<(), Refusal> {
        let run = self.team.below(by, &id)?;
        let key = Key::of(by, extension.key.as_deref(), &("resume", extension))?;
        if run.memory.repeat_of(key.as_ref())?.is_some() {
            return Ok(());
        }
        ensure!(run.is_resumable(), Refusal::NotResumable { run: id });
        self.team.governance.check_clearance(&run.engine_config)?;
        let mut plan = self.team.plan_extension(self.now, by, run, extension)?;
        self.team.plan_reopening(self.now, run, &mut plan)?;
        self.carry_out(plan);
        self.record(EventKind::Resumed { run: id.clone() });
        let available = self.team.available(&self.team.tree[&id]);
        self.record(EventKind::Delivered {
            run: id.clone(),
            body: MessageBody::Resumed { available },
        });
        self.remember(&id, key, &id);
        Ok(())
    }

    fn carry_out(&mut self, plan: Plan) {
        for (run, budget) in plan.0 {
            if self.team.tree[&run].budget != budget {
                self.record(EventKind::BudgetChanged { run, budget });
            }
        }
    }
}
