//! Model prices. A price that the owner saves overrides the built-in one.

use std::sync::Arc;

use kedalio_core::metering::Price;

use crate::cache::TeamCache;
use crate::store::Store;
use crate::{Caller, NotFound, Result, Settings};

part! {
    /// Models' prices.
    pub struct Prices {
        store: Arc<Store>,
        settings: Arc<Settings>,
        cache: Arc<TeamCache>,
    }
}

impl Prices {
    /// Saves a price, which overrides any other for that model from the next call on.
    pub async fn save(&self, caller: &Caller, price: Price) -> Result<Price> {
        caller.owner()?;
        let price = Price { model: Price::name_of(&price.model).to_owned(), ..price };
        price.validate()?;
        self.cache.change_setting(&price.model, |_| Ok(price.clone())).await
    }

    /// The prices that the owner has saved.
    pub async fn saved(&self, caller: &Caller) -> Result<Vec<Price>> {
        caller.owner()?;
        self.store.all_settings().await
    }

    /// Removes a price that the owner has saved.
    pub async fn remove(&self, caller: &Caller, model: &str) -> Result<Price> {
        caller.owner()?;
        let model = Price::name_of(model);
        let missing = || NotFound::NoSavedPrice { model: model.into() };
        let price = self.store.setting(model).await?.ok_or_else(missing)?;
        self.store.remove_setting::<Price>(model).await?;
        Ok(price)
    }

    /// The price that a model's calls are booked at. Any caller may know it.
    pub async fn get(&self, _: &Caller, model: &str) -> Result<Price> {
        self.settings.price(model).await
    }
}
