//! Holds for a model call's worst-case cost, and what a run does at a usage limit.

use super::run::Phase;
use super::{Awaited, EventKind, Governance, Step, Team};
use crate::metering::{CostBound, Price};
use crate::validate::{Field, check_name};
use crate::{EngineConfig, Refusal, Result, RunId, Timestamp, Usd};

impl Team {
    /// The most that was held under `id`, also after it is settled.
    pub fn held(&self, run: &RunId, id: &str) -> Result<Option<Usd>> {
        Ok(self.tree.get(run)?.ledger.held_as(id))
    }
}

impl Governance {
    /// Says what the first call of a run needs, at the price of its model.
    pub fn price_first_call(&mut self, engine_config: &EngineConfig, price: &Price) {
        self.first_calls.insert(
            model_of(engine_config),
            CostBound::first_of(engine_config.engine).needs(price),
        );
    }

    /// Nothing for a run that is not metered, or whose model has no price.
    pub(super) fn first_call_needs(&self, engine_config: &EngineConfig) -> Usd {
        let needs = self.first_calls.get(&model_of(engine_config)).copied();
        needs.filter(|_| engine_config.metered).unwrap_or_default()
    }

    /// A metered run that could never call its model is not started.
    pub(super) fn check_first_call(&self, engine_config: &EngineConfig, share: Usd) -> Result<()> {
        let needs = self.first_call_needs(engine_config);
        if share < needs {
            return Err(Refusal::ShareTooSmall { share, model: model_of(engine_config), needs });
        }
        Ok(())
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
    ) -> Result<()> {
        let holder = self.team.tree.get(&run)?;
        check_name(Field::Id, &id)?;
        price.validate()?;
        let fit =
            |money| bound.output_within(price, money).map(|limit| bound.worst_case(price, limit));
        if holder.ledger.has(&id) {
            let is_repeat = holder.ledger.held_as(&id).is_some_and(|max| fit(max) == Some(max));
            return if is_repeat { Ok(()) } else { Err(Refusal::KeyReused { key: id }) };
        }
        let needs = bound.needs(price);
        self.team.check_affords(holder.check_can_call(self.now)?, needs)?;
        self.check_caps(needs)?;
        if price.is_free() {
            self.hold_tokens(run, id, needs, bound.tokens(price));
            return Ok(());
        }
        let max = fit(self.within_caps(self.team.spendable(holder).0)).unwrap_or(needs);
        // A hold grows to take whatever money there is, so its size does not show that money is
        // low. The warning goes by the run's mean cost instead. The agent reads it only with its
        // next call, so it allows for two calls.
        let is_close_bound = bound.input_tokens.is_some() && bound.searches == 0;
        if is_close_bound && holder.ledger.money.held == Usd::ZERO {
            let usual = holder.ledger.mean_cost();
            self.warn_if_low(run.clone(), usual + usual.max(needs));
        }
        self.reserve(run, id, max, 0);
        Ok(())
    }

    pub(super) fn use_fallback(&mut self, run: RunId, from: &str) -> Result<()> {
        let own = &self.team.tree.get(&run)?.check_can_call(self.now)?.engine_config;
        let governance = &self.team.governance;
        let fallback = governance.fallback.as_ref().filter(|fallback| {
            (fallback.engine, fallback.metered) == (own.engine, own.metered)
                && own.account.as_deref() == Some(from)
                && governance.check_clearance(fallback).is_ok()
        });
        if let Some(account) = fallback.and_then(|it| it.account.clone()).filter(|it| it != from) {
            self.record(EventKind::AccountChanged { run, account });
        }
        Ok(())
    }

    pub(super) fn await_reset(&mut self, run: RunId, until: Timestamp) -> Result<()> {
        let waiter = self.team.tree.get(&run)?.check_can_call(self.now)?;
        if until > self.now && waiter.phase != Phase::Waiting(Awaited::Reset(until)) {
            self.record(EventKind::UsageLimited { run, until });
        }
        Ok(())
    }
}
