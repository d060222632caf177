//! API calls on the owner's tokens, passkeys and pending changes. None can confirm a change.

use kedalio_api::pending_changes::PendingChange;
use kedalio_api::{Items, PasskeyView, TokenView};

use super::endpoints;

endpoints! {
    Api(service, caller);

    /// List the owner's API tokens
    #[route(get, "/tokens", 200)]
    async fn list_tokens() -> Items<TokenView> {
        Items { items: service.auth().api_tokens(&caller).await? }
    }

    /// Revoke an API token
    #[route(delete, "/tokens/{id}", 200)]
    async fn revoke_token(Id(id): Id<String>) -> TokenView {
        service.auth().revoke_api_token(&caller, &id).await?
    }

    /// List the owner's passkeys
    #[route(get, "/passkeys", 200)]
    async fn list_passkeys() -> Items<PasskeyView> {
        Items { items: service.auth().passkeys(&caller).await? }
    }

    /// List the changes that wait for the owner
    #[route(get, "/changes", 200)]
    async fn list_changes() -> Items<PendingChange> {
        Items { items: service.pending_changes().list(&caller).await? }
    }

    /// Show a pending change, in any state
    #[route(get, "/changes/{id}", 200)]
    async fn show_change(Id(id): Id<String>) -> PendingChange {
        service.pending_changes().get(&caller, &id).await?
    }

    /// Decline a pending change
    ///
    /// Only the app can confirm one.
    #[route(post, "/changes/{id}/decline", 200)]
    async fn decline_change(Id(id): Id<String>) -> PendingChange {
        service.pending_changes().decline(&caller, &id).await?
    }
}
