//! Forges and accounts, whose secrets go into the vault.

use axum::Json;
use kedalio_api::{
    Account, AccountAccess, Forge, ForgeAccess, ForgeRepository, Items, NewAccount, NewForge,
};
use kedalio_core::RunId;
use utoipa_axum::routes;

use super::{Reply, Routes, items};
use crate::extract::{Api, Body, Id};

pub(super) fn routes() -> Routes {
    vec![
        routes!(save_forge, list_forges),
        routes!(remove_forge),
        routes!(list_repositories),
        routes!(save_account, list_accounts),
        routes!(remove_account),
        routes!(forge_access),
        routes!(account_access),
    ]
}

/// Save a forge, in place of any of the same name
#[utoipa::path(
    post, path = "/forges",
    request_body = NewForge,
    responses((status = 200, body = Forge))
)]
async fn save_forge(Api(service, caller): Api, Body(body): Body<NewForge>) -> Reply<Forge> {
    Ok(Json(service.save_forge(&caller, body).await?))
}

/// List forges
#[utoipa::path(get, path = "/forges", responses((status = 200, body = Items<Forge>)))]
async fn list_forges(Api(service, caller): Api) -> Reply<Items<Forge>> {
    Ok(items(service.forges(&caller).await?))
}

/// Remove a forge that no project uses
#[utoipa::path(
    delete, path = "/forges/{id}",
    params(("id" = String, Path)),
    responses((status = 200, body = Forge))
)]
async fn remove_forge(Api(service, caller): Api, Id(id): Id<String>) -> Reply<Forge> {
    Ok(Json(service.remove_forge(&caller, &id).await?))
}

/// List the repositories that a forge's token can push to
#[utoipa::path(
    get, path = "/forges/{id}/repositories",
    params(("id" = String, Path)),
    responses((status = 200, body = Items<ForgeRepository>))
)]
async fn list_repositories(
    Api(service, caller): Api,
    Id(id): Id<String>,
) -> Reply<Items<ForgeRepository>> {
    Ok(items(service.repositories(&caller, &id).await?))
}

/// Save an account, in place of any of the same name
#[utoipa::path(
    post, path = "/accounts",
    request_body = NewAccount,
    responses((status = 200, body = Account))
)]
async fn save_account(Api(service, caller): Api, Body(body): Body<NewAccount>) -> Reply<Account> {
    Ok(Json(service.save_account(&caller, body).await?))
}

/// List accounts: the vault's, then those in hosts' environments
#[utoipa::path(get, path = "/accounts", responses((status = 200, body = Items<Account>)))]
async fn list_accounts(Api(service, caller): Api) -> Reply<Items<Account>> {
    Ok(items(service.accounts(&caller).await?))
}

/// Remove an account that no project names
#[utoipa::path(
    delete, path = "/accounts/{id}",
    params(("id" = String, Path)),
    responses((status = 200, body = Account))
)]
async fn remove_account(Api(service, caller): Api, Id(id): Id<String>) -> Reply<Account> {
    Ok(Json(service.remove_account(&caller, &id).await?))
}

/// Get the token for a run's repository, as its host
///
/// It is null for a local repository.
#[utoipa::path(
    get, path = "/runs/{id}/forge",
    params(("id" = RunId, Path)),
    responses((status = 200, body = Option<ForgeAccess>))
)]
async fn forge_access(Api(service, caller): Api, Id(id): Id<RunId>) -> Reply<Option<ForgeAccess>> {
    Ok(Json(service.forge_access(&caller, &id).await?))
}

/// Get the key of a live run's account, as its host
///
/// It is null for an account that is not in the vault.
#[utoipa::path(
    get, path = "/runs/{id}/account",
    params(("id" = RunId, Path)),
    responses((status = 200, body = Option<AccountAccess>))
)]
async fn account_access(
    Api(service, caller): Api,
    Id(id): Id<RunId>,
) -> Reply<Option<AccountAccess>> {
    Ok(Json(service.account_access(&caller, &id).await?))
}
