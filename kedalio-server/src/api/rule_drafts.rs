//! Linting rules, and trying a call against a project's.

use axum::Json;
use kedalio_api::{Items, RuleDraft, RuleFinding, Trial, Tried};
use utoipa_axum::routes;

use super::{Reply, Routes, items};
use crate::extract::{Api, Body, Id};

pub(super) fn routes() -> Routes {
    vec![routes!(lint_rules), routes!(try_call)]
}

/// List the rules that do not load, never match, are shadowed or repeated, or allow too much
#[utoipa::path(
    post, path = "/rules/lint",
    request_body = RuleDraft,
    responses((status = 200, body = Items<RuleFinding>))
)]
async fn lint_rules(
    Api(service, caller): Api,
    Body(body): Body<RuleDraft>,
) -> Reply<Items<RuleFinding>> {
    Ok(items(service.lint_rules(&caller, &body)?))
}

/// Judge a call by a project's rules, with no team and no request
#[utoipa::path(
    post, path = "/projects/{id}/check",
    params(("id" = String, Path)),
    request_body = Trial,
    responses((status = 200, body = Tried))
)]
async fn try_call(
    Api(service, caller): Api,
    Id(id): Id<String>,
    Body(body): Body<Trial>,
) -> Reply<Tried> {
    Ok(Json(service.try_call(&caller, &id, &body).await?))
}
