//! API calls with which the owner manages the MCP connector's connections and proposals.

use kedalio_api::Items;
use kedalio_api::connector::{Connection, Proposal, ProposalEdits};

use super::endpoints;

endpoints! {
    Api(service, caller);

    /// List the clients and agents that can use the connector
    #[route(get, "/connections", 200)]
    async fn list_connections() -> Items<Connection> {
        Items { items: service.connector().connections(&caller).await? }
    }

    /// Revoke a connection
    #[route(delete, "/connections/{id}", 200)]
    async fn revoke_connection(Id(id): Id<String>) -> Connection {
        service.connector().revoke_connection(&caller, &id).await?
    }

    /// List the proposals that wait, and then the latest that were answered
    #[route(get, "/proposals", 200)]
    async fn list_proposals() -> Items<Proposal> {
        Items { items: service.connector().proposals(&caller).await? }
    }

    /// Show a proposal, in any state
    #[route(get, "/proposals/{id}", 200)]
    async fn show_proposal(Id(id): Id<String>) -> Proposal {
        service.connector().proposal(&caller, &id).await?
    }

    /// Approve a proposal, which starts its team
    ///
    /// Approving it again gives the same team.
    #[route(post, "/proposals/{id}/approve", 200)]
    async fn approve_proposal(Id(id): Id<String>, Body(edits): Body<ProposalEdits>) -> Proposal {
        service.connector().approve_proposal(&caller, &id, edits).await?
    }

    /// Decline a proposal
    #[route(post, "/proposals/{id}/decline", 200)]
    async fn decline_proposal(Id(id): Id<String>) -> Proposal {
        service.connector().decline_proposal(&caller, &id).await?
    }
}
