//! Sets a run that has ended to work again, on a new brief from the owner.

use super::memory::IdempotencyKey;
use super::{EventKind, Extension, MessageBody, Step};
use crate::refusal::ensure;
use crate::validate::{Field, check_filled};
use crate::{Actor, Refusal, Result, RunId};

impl Step<'_> {
    pub(super) fn continue_run(
        &mut self,
        id: RunId,
        brief: String,
        mut extension: Extension,
    ) -> Result<()> {
        let (team, run) = (&*self.team, self.team.tree.get(&id)?);
        let content = ("continue", &brief, &extension);
        let key = IdempotencyKey::of(&Actor::Owner, extension.key.as_deref(), &content)?;
        if run.memory.earlier_result(key.as_ref())?.is_some() {
            return Ok(());
        }
        check_filled(Field::Brief, &brief)?;
        ensure!(!run.is_live(), Refusal::StillLive { run: id });
        team.governance.check_clearance(&run.engine_config)?;

        let length = team.length();
        // A run that ended early may still have more time than it is given now.
        extension.deadline = Some(extension.deadline.unwrap_or(length))
            .filter(|given| self.now + *given > run.budget.deadline);
        let mut budgets = team.plan_extension(self.now, &Actor::Owner, run, &extension)?;
        team.plan_reopening(self.now, run, &mut budgets)?;
        team.check_pays_for_a_call(run, &mut budgets)?;

        self.set_budgets(budgets);
        self.renew_tokens();
        self.record(EventKind::Resumed { run: id.clone() });
        self.record(EventKind::Continued { run: id.clone(), length });
        let available = self.team.available(&self.team.tree[&id]);
        self.deliver(id.clone(), MessageBody::Continued { brief, available });
        self.remember(&id, key, &id);
        Ok(())
    }
}
