//! The owner's side of the connector: connections and proposals.

use axum::Json;
use kedalio_api::Items;
use kedalio_api::connector::{Connection, Proposal, ProposalEdits};
use utoipa_axum::routes;

use super::{Reply, Routes, items};
use crate::extract::{Api, Body, Id};

pub(super) fn routes() -> Routes {
    vec![
        routes!(list_connections),
        routes!(revoke_connection),
        routes!(list_proposals),
        routes!(approve_proposal),
        routes!(decline_proposal),
    ]
}

/// List the clients and agents that can use the connector
#[utoipa::path(get, path = "/connections", responses((status = 200, body = Items<Connection>)))]
async fn list_connections(Api(service, caller): Api) -> Reply<Items<Connection>> {
    Ok(items(service.connections(&caller).await?))
}

/// Revoke a connection
#[utoipa::path(
    delete, path = "/connections/{id}",
    params(("id" = String, Path)),
    responses((status = 200, body = Connection))
)]
async fn revoke_connection(Api(service, caller): Api, Id(id): Id<String>) -> Reply<Connection> {
    Ok(Json(service.revoke_connection(&caller, &id).await?))
}

/// List the proposals that wait, and then the latest that were answered
#[utoipa::path(get, path = "/proposals", responses((status = 200, body = Items<Proposal>)))]
async fn list_proposals(Api(service, caller): Api) -> Reply<Items<Proposal>> {
    Ok(items(service.proposals(&caller).await?))
}

/// Approve a proposal, which starts its team
///
/// Approving it again gives the same team.
#[utoipa::path(
    post, path = "/proposals/{id}/approve",
    params(("id" = String, Path)),
    request_body = ProposalEdits,
    responses((status = 200, body = Proposal))
)]
async fn approve_proposal(
    Api(service, caller): Api,
    Id(id): Id<String>,
    Body(edits): Body<ProposalEdits>,
) -> Reply<Proposal> {
    Ok(Json(service.approve_proposal(&caller, &id, edits).await?))
}

/// Decline a proposal
#[utoipa::path(
    post, path = "/proposals/{id}/decline",
    params(("id" = String, Path)),
    responses((status = 200, body = Proposal))
)]
async fn decline_proposal(Api(service, caller): Api, Id(id): Id<String>) -> Reply<Proposal> {
    Ok(Json(service.decline_proposal(&caller, &id).await?))
}
