//! API calls on models' prices, and on what a run can afford of a model call.

use kedalio_api::{Allowance, Items, ModelCall, UsageLimit};
use kedalio_core::metering::Price;
use kedalio_core::{RunId, RunView};

use super::{Wait, endpoints};
use crate::Readiness;

endpoints! {
    Api(service, caller);

    /// Save a model's price, in place of any other
    #[route(post, "/prices", 200)]
    async fn save_price(Body(body): Body<Price>) -> Price {
        service.prices().save(&caller, body).await?
    }

    /// List the prices that the owner has saved
    #[route(get, "/prices", 200)]
    async fn list_prices() -> Items<Price> {
        Items { items: service.prices().saved(&caller).await? }
    }

    /// Get the price that a model's calls are booked at
    ///
    /// It is the owner's, or else the built-in one. A model with neither gets 404 `unknown_price`.
    #[route(get, "/prices/{id}", 200)]
    async fn get_price(Id(model): Id<String>) -> Price {
        service.prices().get(&caller, &model).await?
    }

    /// Remove a price that the owner has saved
    #[route(delete, "/prices/{id}", 200)]
    async fn remove_price(Id(model): Id<String>) -> Price {
        service.prices().remove(&caller, &model).await?
    }

    /// Hold a model call's worst case, at the highest output limit that fits
    ///
    /// A spend with the same id settles it.
    #[route(post, "/runs/{id}/model-calls", 200)]
    async fn hold_model_call(Id(id): Id<RunId>, Body(body): Body<ModelCall>) -> Allowance {
        service.runs().hold_call(&caller, &id, body).await?
    }

    /// Say that a run's subscription is at its usage limit
    ///
    /// The run waits for the reset, or expires at its deadline.
    #[route(post, "/runs/{id}/usage-limit", 200)]
    async fn usage_limit(
        Id(id): Id<RunId>,
        Query(query): Query<Wait>,
        Extension(readiness): Extension<Readiness>,
        Body(body): Body<UsageLimit>,
    ) -> RunView {
        let poll = |timeout| service.runs().await_reset(&caller, &id, body.clone(), timeout);
        readiness.long_poll(query.wait, poll).await?
    }
}
