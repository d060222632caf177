//! The branches, commits and differences of a project's repository.

use std::num::NonZeroU32;

use axum::Json;
use kedalio_api::{Branch, BranchDiff, Commit, Comparison, Diff, Items, Page};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::{Reply, Routes, items, page_number};
use crate::extract::{Api, Id, Query};

pub(super) fn routes() -> Routes {
    vec![
        routes!(list_branches),
        routes!(list_repository_branches),
        routes!(list_commits),
        routes!(show_commit_diff),
        routes!(compare),
        routes!(show_branch_diff),
    ]
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct CommitPage {
    /// The branch.
    branch: String,
    /// The page, from 1.
    #[param(value_type = Option<u32>, minimum = 1)]
    page: Option<NonZeroU32>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct Sides {
    /// The branch to compare against.
    base: String,
    /// The branch with the work.
    head: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct Repository {
    /// Its address, or its path on the server.
    repository: String,
    /// By default the one whose address it is under.
    forge: Option<String>,
}

/// Name the branches of a repository that is no project's yet, its default one first
#[utoipa::path(
    get, path = "/branches",
    params(Repository),
    responses((status = 200, body = Items<String>))
)]
async fn list_repository_branches(
    Api(service, caller): Api,
    Query(query): Query<Repository>,
) -> Reply<Items<String>> {
    Ok(items(service.repository_branches(&caller, &query.repository, query.forge).await?))
}

/// List a project's branches
#[utoipa::path(
    get, path = "/projects/{id}/branches",
    params(("id" = String, Path)),
    responses((status = 200, body = Items<Branch>))
)]
async fn list_branches(Api(service, caller): Api, Id(id): Id<String>) -> Reply<Items<Branch>> {
    Ok(items(service.branches(&caller, &id).await?))
}

/// List a branch's commits, the newest first
#[utoipa::path(
    get, path = "/projects/{id}/commits",
    params(("id" = String, Path), CommitPage),
    responses((status = 200, body = Page<Commit>))
)]
async fn list_commits(
    Api(service, caller): Api,
    Id(id): Id<String>,
    Query(query): Query<CommitPage>,
) -> Reply<Page<Commit>> {
    Ok(Json(service.commits(&caller, &id, &query.branch, page_number(query.page)).await?))
}

/// Show what a commit changes
#[utoipa::path(
    get, path = "/projects/{id}/commits/{commit}/diff",
    params(("id" = String, Path), ("commit" = String, Path)),
    responses((status = 200, body = Diff))
)]
async fn show_commit_diff(
    Api(service, caller): Api,
    Id((id, commit)): Id<(String, String)>,
) -> Reply<Diff> {
    Ok(Json(service.commit_diff(&caller, &id, &commit).await?))
}

/// Show what one branch has that another lacks
#[utoipa::path(
    get, path = "/projects/{id}/compare",
    params(("id" = String, Path), Sides),
    responses((status = 200, body = Comparison))
)]
async fn compare(
    Api(service, caller): Api,
    Id(id): Id<String>,
    Query(query): Query<Sides>,
) -> Reply<Comparison> {
    Ok(Json(service.compare(&caller, &id, &query.base, &query.head).await?))
}

/// Show what a branch has changed since it left another
#[utoipa::path(
    get, path = "/projects/{id}/compare/diff",
    params(("id" = String, Path), Sides),
    responses((status = 200, body = BranchDiff))
)]
async fn show_branch_diff(
    Api(service, caller): Api,
    Id(id): Id<String>,
    Query(query): Query<Sides>,
) -> Reply<BranchDiff> {
    Ok(Json(service.branch_diff(&caller, &id, &query.base, &query.head).await?))
}
