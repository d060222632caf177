//! Holding money for a run's model calls, and waiting out a subscription's usage limit.

use std::time::Duration;

use kedalio_api::{Allowance, ModelCall, UsageLimit};
use kedalio_core::{Command, Limit, Refusal, RunId, RunView};

use super::Runs;
use crate::cache::wait_if;
use crate::{Caller, Result};

impl Runs {
    /// Holds the worst case of a model call, at the highest output limit that the run can afford.
    pub async fn hold_call(
        &self,
        caller: &Caller,
        run: &RunId,
        ModelCall { id, model, cost_bound: bound }: ModelCall,
    ) -> Result<Allowance> {
        let price = self.settings.price(&model).await?;
        let (name, boxed) = (id.clone(), Box::new(price.clone()));
        let held = self.cache.act_on_entry(caller, run, Some(id.clone()), move |team, run| {
            let command = Command::HoldCall { run: run.clone(), id, bound, price: boxed };
            let Err(error) = team.handle(command) else { return Ok(team.held(run, &name)?) };
            match error.refusal() {
                Some(
                    Refusal::LimitReached { limit: Limit::Cost, .. } | Refusal::CapReached { .. },
                ) => Ok(None),
                _ => Err(error),
            }
        });
        let output_tokens = held.await?.and_then(|held| bound.output_within(&price, held));
        Ok(Allowance { output_tokens, needs: bound.needs(&price), price })
    }

    /// Says that a run's account is at its usage limit. The run moves to another, or waits for the reset.
    pub async fn await_reset(
        &self,
        caller: &Caller,
        run: &RunId,
        UsageLimit { until, account }: UsageLimit,
        timeout: Duration,
    ) -> Result<RunView> {
        if let Some(from) = account.clone() {
            let moved =
                self.own_command(caller, run, |run| Command::UseFallback { run, from }).await?;
            if moved.account != account {
                return Ok(moved);
            }
        }
        self.own_command(caller, run, |run| Command::AwaitReset { run, until }).await?;
        let watched = self.cache.watch_team(run.team(), timeout, |team| {
            let run = team.run(run)?;
            Ok(wait_if(run.limited_until.is_some(), run))
        });
        watched.await
    }
}
