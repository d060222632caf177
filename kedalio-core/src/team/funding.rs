//! The commands that give a run more money or time, and that resume one that ran out or failed.

use std::collections::BTreeMap;

use super::memory::IdempotencyKey;
use super::run::Run;
use super::{EventKind, Extension, MessageBody, RunState, Step, Team};
use crate::refusal::ensure;
use crate::{
    Actor, AmountKind, Budget, Forbidden, InvalidInput, Refusal, Remaining, Result, RunId,
    Timestamp, Usd,
};

/// New budgets, checked as a whole before any is recorded.
#[derive(Default)]
pub(super) struct NewBudgets(BTreeMap<RunId, Budget>);

impl NewBudgets {
    pub(super) fn of(&mut self, run: &Run) -> &mut Budget {
        self.0.entry(run.id.clone()).or_insert(run.budget)
    }
}

impl RunState {
    /// Whether it is a failure, or an end for lack of money, time or a host. A run can go on from those.
    pub fn is_resumable(self) -> bool {
        matches!(self, Self::Failed | Self::OutOfBudget | Self::Expired | Self::Lost)
    }
}

impl Run {
    fn is_resumable(&self) -> bool {
        !self.is_live() && self.may_go_on()
    }
}

impl Team {
    pub(super) fn plan_extension(
        &self,
        now: Timestamp,
        by: &Actor,
        run: &Run,
        extension: &Extension,
    ) -> Result<NewBudgets> {
        let funder = self.active_run_of(by, now)?;
        let mut budgets = NewBudgets::default();
        if let Some(amount) = extension.cost {
            if let Some(funder) = funder {
                self.check_affords(funder, amount)?;
            }
            let is_below_funder =
                |raised: &&Run| funder.is_none_or(|funder| funder.id != raised.id);
            for raised in self.tree.lineage(run).take_while(is_below_funder) {
                budgets.of(raised).cost =
                    (raised.budget.cost + amount).within_max(AmountKind::BudgetCost)?;
            }
        }
        if let Some(duration) = extension.deadline {
            ensure!(funder.is_none(), Forbidden::OnlyOwnerExtends);
            let deadline = now + duration;
            if deadline < run.budget.deadline {
                let (run, deadline) = (run.id.clone(), run.budget.deadline);
                return Err(InvalidInput::DeadlineShortened { run, deadline }.into());
            }
            // Runs below it that had inherited its deadline go on sharing it, unless a follow-up
            // has given another to a run in between.
            let inheritors = self.tree.subtree(run).filter(|below| {
                let mut between = self.tree.lineage(below).take_while(|above| above.id != run.id);
                between.all(|above| above.budget.deadline == run.budget.deadline)
            });
            for raised in self.tree.ancestors(run).chain(inheritors) {
                budgets.of(raised).deadline = raised.budget.deadline.max(deadline);
            }
        }
        Ok(budgets)
    }

    pub(super) fn plan_reopening(
        &self,
        now: Timestamp,
        run: &Run,
        budgets: &mut NewBudgets,
    ) -> Result<()> {
        self.free_slots(run)?;
        self.plan_shares(run, budgets);
        ensure!(budgets.of(run).deadline > now, run.limit_reached(Remaining::NoTimeLeft));
        for above in self.tree.lineage(run) {
            let has_money = self.money_for(run, above, budgets) > Usd::ZERO;
            ensure!(has_money, above.limit_reached(Remaining::MoneyLeft { amount: Usd::ZERO }));
        }
        Ok(())
    }

    /// An ended subtree gave its unused share back, and gets again only what is still there.
    fn plan_shares(&self, run: &Run, budgets: &mut NewBudgets) {
        let lineage: Vec<_> = self.tree.lineage(run).collect();
        for pair in lineage.windows(2).rev() {
            let (child, parent) = (pair[0], pair[1]);
            if child.subtree.live == 0 {
                let above = *budgets.of(parent);
                let money = above.cost.saturating_sub(self.allocated_money(parent));
                let agents = above.agents.saturating_sub(self.allocated_agents(parent));
                let budget = budgets.of(child);
                budget.cost = budget.cost.min(self.charge(child) + money);
                budget.agents = budget.agents.min(child.subtree.runs + agents);
            }
        }
    }

    /// What the budget of `above`, which may be `run` itself, leaves for `run` to spend.
    fn money_for(&self, run: &Run, above: &Run, budgets: &mut NewBudgets) -> Usd {
        let used = if above.id == run.id {
            self.allocated_money(above)
        } else {
            above.subtree.money.spent
        };
        budgets.of(above).cost.saturating_sub(used + above.reserved)
    }

    /// Whether a resumed run could call its model. That call also has the news of the resume, so
    /// it takes somewhat more than the one that the run could not pay for.
    fn pays_for_a_call(&self, run: &Run, budgets: &mut NewBudgets) -> bool {
        let needs = run.attempt.needed + run.attempt.needed / 4;
        let needs = needs.max(self.governance.first_call_needs(&run.engine_config));
        let needs = needs.max(Usd::nanos(1));
        self.tree.lineage(run).all(|above| self.money_for(run, above, budgets) >= needs)
    }

    pub(super) fn check_pays_for_a_call(&self, run: &Run, budgets: &mut NewBudgets) -> Result<()> {
        if self.pays_for_a_call(run, budgets) {
            return Ok(());
        }
        Err(Refusal::TooLittleToResume {
            least: self.least_to_resume(&run.id)?,
            run: run.id.clone(),
        })
    }

    /// The least that the owner must add, in whole cents, for a resumed run to call its model.
    /// Zero for a run that has enough, or that is live.
    pub fn least_to_resume(&self, id: &RunId) -> Result<Usd> {
        const NANOS_PER_CENT: u64 = 10_000_000;
        let run = self.tree.get(id)?;
        let is_enough = |cents: u64| {
            let mut budgets = NewBudgets::default();
            for raised in self.tree.lineage(run) {
                budgets.of(raised).cost += Usd::nanos(cents * NANOS_PER_CENT);
            }
            self.plan_shares(run, &mut budgets);
            self.pays_for_a_call(run, &mut budgets)
        };
        let (mut least, mut enough) = (0, if run.is_live() { 0 } else { u32::MAX.into() });
        while least < enough {
            let middle = u64::midpoint(least, enough);
            if is_enough(middle) { enough = middle } else { least = middle + 1 }
        }
        Ok(Usd::nanos(least * NANOS_PER_CENT))
    }
}

impl Step<'_> {
    pub(super) fn fund(&mut self, by: &Actor, id: RunId, extension: &Extension) -> Result<()> {
        let run = self.team.descendant(by, &id)?;
        let key = IdempotencyKey::of(by, extension.key.as_deref(), &("fund", extension))?;
        if run.memory.earlier_result(key.as_ref())?.is_some() {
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
        let budgets = self.team.plan_extension(self.now, by, run, extension)?;
        self.set_budgets(budgets);
        self.remember(&id, key, &id);
        Ok(())
    }

    pub(super) fn resume(&mut self, by: &Actor, id: RunId, extension: &Extension) -> Result<()> {
        let run = self.team.descendant(by, &id)?;
        let key = IdempotencyKey::of(by, extension.key.as_deref(), &("resume", extension))?;
        if run.memory.earlier_result(key.as_ref())?.is_some() {
            return Ok(());
        }
        ensure!(run.is_resumable(), Refusal::NotResumable { run: id });
        self.team.governance.check_clearance(&run.engine_config)?;
        let mut budgets = self.team.plan_extension(self.now, by, run, extension)?;
        self.team.plan_reopening(self.now, run, &mut budgets)?;
        self.team.check_pays_for_a_call(run, &mut budgets)?;
        self.set_budgets(budgets);
        if *by == Actor::Owner {
            self.renew_tokens();
        }
        self.record(EventKind::Resumed { run: id.clone() });
        let available = self.team.available(&self.team.tree[&id]);
        self.deliver(id.clone(), MessageBody::Resumed { available });
        self.remember(&id, key, &id);
        Ok(())
    }

    pub(super) fn set_budgets(&mut self, budgets: NewBudgets) {
        for (run, budget) in budgets.0 {
            if self.team.tree[&run].budget != budget {
                self.record(EventKind::BudgetChanged { run, budget });
            }
        }
    }
}
