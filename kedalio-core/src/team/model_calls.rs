//! Holding a model call's worst case, and what else can stand between a run and its model.

use super::run::Phase;
use super::{Awaited, EventKind, Governance, Step, Team};
use crate::metering::{CostBound, Price};
use crate::validate::{Field, check_name};
use crate::{EngineConfig, Refusal, RunId, Timestamp, Usd};

impl Team {
    /// The most that was held under `id`, also after it is settled.
    pub fn held(&self, run: &RunId, id: &str) -> Result<Option<Usd>, Refusal> {
        Ok(self.tree.get(run)?.ledger.held_as(id))
    }
}

impl Governance {
    /// Says what the first call of a run on `engine_config` needs, at the price of its model.
    pub fn price_first_call(&mut self, engine_config: &EngineConfig, price: &Price) {
        self.first_calls.insert(
            model_of(engine_config),
            CostBound::first_of(engine_config.engine).needs(price),
        );
    }

    /// A metered run that could never call its model is not started.
    pub(super) fn check_first_call(
        &self,
        engine_config: &EngineConfig,
        share: Usd,
    ) -> Result<(), Refusal> {
        let model = model_of(engine_config);
        match self.first_calls.get(&model) {
            Some(&needs) if engine_config.metered && share < needs => {
                Err(Refusal::ShareTooSmall { share, model, needs })
            }
            _ => Ok(()),
        }
    }
}

fn model_of(engine_config: &EngineConfig) -> String {
    engine_config.model.clone().unwrap_or_else(|| engine_config.engine.to_string())
}

impl Step<'_> {
    pub(super) fn hold_call(
        &mut self,
        run: RunId,
        id: String,
        bound: CostBound,
        price: &Price,
    ) -> Result<(), Refusal> {
        let holder = self.team.tree.get(&run)?;
        check_name(Field::Id, &id)?;
        price.validate()?;
        let fit = |money| bound.output_within(price, money).map(|it| bound.worst_case(price, it));
        if holder.ledger.has(&id) {
            let is_repeat = holder.ledger.held_as(&id).is_some_and(|max| fit(max) == Some(max));
            return if is_repeat { Ok(()) } else { Err(Refusal::KeyReused { key: id }) };
        }
        let needs = bound.needs(price);
        self.team.check_affords(holder.calling(self.now)?, needs)?;
        let max = fit(self.team.spendable(holder).0).unwrap_or(needs);
        // Such a hold takes what there is, so it does not say that money is low, and no more does
        // one for a whole context window. The agent hears a warning only with its next call, so
        // this one and that one are expected to cost what its calls have so far.
        let is_telling = bound.input_tokens.is_some() && bound.searches == 0;
        if is_telling && holder.ledger.money.held == Usd::ZERO {
            let usual = holder.ledger.mean_cost();
            self.warn_if_low(run.clone(), usual + usual.max(needs));
        }
        self.reserve(run, id, max);
        Ok(())
    }

    pub(super) fn await_reset(&mut self, run: RunId, until: Timestamp) -> Result<(), Refusal> {
        let waiter = self.team.tree.get(&run)?.calling(self.now)?;
        if until > self.now && waiter.phase != Phase::Waiting(Awaited::Reset(until)) {
            self.record(EventKind::UsageLimited { run, until });
        }
        Ok(())
    }
}
