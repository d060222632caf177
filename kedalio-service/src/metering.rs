//! Models' prices, and what runs can afford of their calls.

use std::time::Duration;

use kedalio_api::{Allowance, ModelCall, UsageLimit};
use kedalio_core::metering::Price;
use kedalio_core::{Command, EngineConfig, Governance, Limit, Refusal, RunId, RunView};

use crate::machines::Look;
use crate::store::Setting;
use crate::{Caller, Error, Result, Service, list_prices};

impl Setting for Price {
    const KIND: &str = "price";
}

impl Service {
    /// Saves a price, which from the next call on hides any other of the same model.
    pub async fn save_price(&self, caller: &Caller, price: Price) -> Result<Price> {
        caller.owner()?;
        let price = Price { model: Price::name_of(&price.model).to_owned(), ..price };
        price.validate()?;
        self.change_setting(&price.model, |_| Ok(price.clone())).await
    }

    /// The prices that the owner has saved.
    pub async fn saved_prices(&self, caller: &Caller) -> Result<Vec<Price>> {
        caller.owner()?;
        Ok(self.store().settings().await?.into_iter().map(|(_, price)| price).collect())
    }

    /// Removes a price that the owner has saved.
    pub async fn remove_price(&self, caller: &Caller, model: &str) -> Result<Price> {
        caller.owner()?;
        let model = Price::name_of(model);
        let missing = || Error::NotFound(format!("no price was saved for the model {model:?}"));
        let price = self.store().setting(model).await?.ok_or_else(missing)?;
        self.store().remove_setting::<Price>(model).await?;
        Ok(price)
    }

    /// The price that a model's calls are booked at. Any caller may know it.
    pub async fn price(&self, _: &Caller, model: &str) -> Result<Price> {
        let unknown = || Refusal::UnknownPrice(Price::name_of(model).to_owned()).into();
        self.find_price(model).await?.ok_or_else(unknown)
    }

    /// Holds the worst case of a model call, at the highest output limit that the run can afford.
    pub async fn hold_call(
        &self,
        caller: &Caller,
        run: &RunId,
        ModelCall { id, model, demand }: ModelCall,
    ) -> Result<Allowance> {
        let price = self.price(caller, &model).await?;
        let (name, boxed) = (id.clone(), Box::new(price.clone()));
        let held = self.acting_as(caller, run, move |team, run| {
            match team.handle(Command::HoldCall { run: run.clone(), id, demand, price: boxed }) {
                Err(Error::Refused(Refusal::Limit { limit: Limit::Cost, .. })) => Ok(None),
                handled => handled.and_then(|_| Ok(team.held(run, &name)?)),
            }
        });
        let output_tokens = held.await?.and_then(|held| demand.output_within(&price, held));
        Ok(Allowance { output_tokens, needs: demand.needs(&price), price })
    }

    /// Says that a run's subscription is at its usage limit, and waits for the reset.
    pub async fn await_reset(
        &self,
        caller: &Caller,
        run: &RunId,
        UsageLimit { until }: UsageLimit,
        patience: Duration,
    ) -> Result<RunView> {
        self.own_command(caller, run, |run| Command::AwaitReset { run, until }).await?;
        self.watch_team(run.team(), patience, |team| {
            let run = team.run(run)?;
            Ok(Look::new(run.limited_until.is_some(), run))
        })
        .await
    }

    /// Says what a first call needs on each of a team's listed seats, and on its lead's.
    pub(crate) async fn price_first_calls(
        &self,
        mut governance: Governance,
        lead: &EngineConfig,
    ) -> Result<Governance> {
        for seat in governance.seats.clone().iter().chain([lead]).filter(|it| it.engine.is_hosted())
        {
            if let Some(price) = self.find_price(list_prices::model_on(seat)).await? {
                governance.price_first_call(seat, &price);
            }
        }
        Ok(governance)
    }

    async fn find_price(&self, model: &str) -> Result<Option<Price>> {
        let model = Price::name_of(model);
        Ok(self.store().setting(model).await?.or_else(|| list_prices::find(model)))
    }
}
