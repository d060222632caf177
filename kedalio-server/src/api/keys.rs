//! API tokens, passkeys, and the changes that wait for one. No call here can confirm a change.

use axum::Json;
use kedalio_api::pending_changes::PendingChange;
use kedalio_api::{Items, PasskeyView, TokenView};
use utoipa_axum::routes;

use super::{Reply, Routes, items};
use crate::extract::{Api, Id};

pub(super) fn routes() -> Routes {
    vec![
        routes!(list_tokens),
        routes!(revoke_token),
        routes!(list_passkeys),
        routes!(list_changes),
        routes!(show_change),
        routes!(decline_change),
    ]
}

/// List the owner's API tokens
#[utoipa::path(get, path = "/tokens", responses((status = 200, body = Items<TokenView>)))]
async fn list_tokens(Api(service, caller): Api) -> Reply<Items<TokenView>> {
    Ok(items(service.api_tokens(&caller).await?))
}

/// Revoke an API token
#[utoipa::path(
    delete, path = "/tokens/{id}",
    params(("id" = String, Path)),
    responses((status = 200, body = TokenView))
)]
async fn revoke_token(Api(service, caller): Api, Id(id): Id<String>) -> Reply<TokenView> {
    Ok(Json(service.revoke_api_token(&caller, &id).await?))
}

/// List the owner's passkeys
#[utoipa::path(get, path = "/passkeys", responses((status = 200, body = Items<PasskeyView>)))]
async fn list_passkeys(Api(service, caller): Api) -> Reply<Items<PasskeyView>> {
    Ok(items(service.passkeys(&caller).await?))
}

/// List the changes that wait for the owner
#[utoipa::path(get, path = "/changes", responses((status = 200, body = Items<PendingChange>)))]
async fn list_changes(Api(service, caller): Api) -> Reply<Items<PendingChange>> {
    Ok(items(service.held_changes(&caller).await?))
}

/// Show a held change, in any state
#[utoipa::path(
    get, path = "/changes/{id}",
    params(("id" = String, Path)),
    responses((status = 200, body = PendingChange))
)]
async fn show_change(Api(service, caller): Api, Id(id): Id<String>) -> Reply<PendingChange> {
    Ok(Json(service.held_change(&caller, &id).await?))
}

/// Decline a held change
///
/// Only the app can confirm one.
#[utoipa::path(
    post, path = "/changes/{id}/decline",
    params(("id" = String, Path)),
    responses((status = 200, body = PendingChange))
)]
async fn decline_change(Api(service, caller): Api, Id(id): Id<String>) -> Reply<PendingChange> {
    Ok(Json(service.decline_change(&caller, &id).await?))
}
