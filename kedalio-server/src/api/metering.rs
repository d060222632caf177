//! Models' prices, and what runs can afford of their calls.

use axum::{Extension, Json};
use kedalio_api::{Allowance, Items, ModelCall, UsageLimit};
use kedalio_core::metering::Price;
use kedalio_core::{RunId, RunView};
use utoipa_axum::routes;

use super::{Reply, Routes, Wait, items};
use crate::Readiness;
use crate::extract::{Api, Body, Id, Query};

pub(super) fn routes() -> Routes {
    vec![
        routes!(save_price, list_prices),
        routes!(get_price, remove_price),
        routes!(hold_model_call),
        routes!(usage_limit),
    ]
}

/// Save a model's price, in place of any other
#[utoipa::path(
    post, path = "/prices",
    request_body = Price,
    responses((status = 200, body = Price))
)]
async fn save_price(Api(service, caller): Api, Body(body): Body<Price>) -> Reply<Price> {
    Ok(Json(service.save_price(&caller, body).await?))
}

/// List the prices that the owner has saved
#[utoipa::path(get, path = "/prices", responses((status = 200, body = Items<Price>)))]
async fn list_prices(Api(service, caller): Api) -> Reply<Items<Price>> {
    Ok(items(service.saved_prices(&caller).await?))
}

/// Get the price that a model's calls are booked at
///
/// It is the owner's, or else the built-in one. A model with neither gets 404 `unknown_price`.
#[utoipa::path(
    get, path = "/prices/{id}",
    params(("id" = String, Path)),
    responses((status = 200, body = Price))
)]
async fn get_price(Api(service, caller): Api, Id(model): Id<String>) -> Reply<Price> {
    Ok(Json(service.price(&caller, &model).await?))
}

/// Remove a price that the owner has saved
#[utoipa::path(
    delete, path = "/prices/{id}",
    params(("id" = String, Path)),
    responses((status = 200, body = Price))
)]
async fn remove_price(Api(service, caller): Api, Id(model): Id<String>) -> Reply<Price> {
    Ok(Json(service.remove_price(&caller, &model).await?))
}

/// Hold a model call's worst case, at the highest output limit that fits
///
/// A spend with the same id settles it.
#[utoipa::path(
    post, path = "/runs/{id}/model-calls",
    params(("id" = RunId, Path)),
    request_body = ModelCall,
    responses((status = 200, body = Allowance))
)]
async fn hold_model_call(
    Api(service, caller): Api,
    Id(id): Id<RunId>,
    Body(body): Body<ModelCall>,
) -> Reply<Allowance> {
    Ok(Json(service.hold_call(&caller, &id, body).await?))
}

/// Say that a run's subscription is at its usage limit
///
/// The run waits for the reset, or expires at its deadline.
#[utoipa::path(
    post, path = "/runs/{id}/usage-limit",
    params(("id" = RunId, Path), Wait),
    request_body = UsageLimit,
    responses((status = 200, body = RunView))
)]
async fn usage_limit(
    Api(service, caller): Api,
    Id(id): Id<RunId>,
    Query(query): Query<Wait>,
    Extension(readiness): Extension<Readiness>,
    Body(body): Body<UsageLimit>,
) -> Reply<RunView> {
    let poll = |patience| service.await_reset(&caller, &id, body.clone(), patience);
    Ok(Json(readiness.long_poll(query.wait, poll).await?))
}
