//! API calls on forges and accounts, whose secrets are in the vault.

use kedalio_api::{
    Account, AccountAccess, Forge, ForgeAccess, ForgeRepository, Items, NewAccount, NewForge,
};
use kedalio_core::RunId;

use super::endpoints;

endpoints! {
    Api(service, caller);

    /// Save a forge, in place of any of the same name
    #[route(post, "/forges", 200)]
    async fn save_forge(Body(body): Body<NewForge>) -> Forge {
        service.forges().save(&caller, body).await?
    }

    /// List forges
    #[route(get, "/forges", 200)]
    async fn list_forges() -> Items<Forge> {
        Items { items: service.forges().list(&caller).await? }
    }

    /// Remove a forge that no project uses
    #[route(delete, "/forges/{id}", 200)]
    async fn remove_forge(Id(id): Id<String>) -> Forge {
        service.forges().remove(&caller, &id).await?
    }

    /// List the repositories that a forge's token can push to
    #[route(get, "/forges/{id}/repositories", 200)]
    async fn list_repositories(Id(id): Id<String>) -> Items<ForgeRepository> {
        Items { items: service.forges().repositories(&caller, &id).await? }
    }

    /// Save an account, in place of any of the same name
    #[route(post, "/accounts", 200)]
    async fn save_account(Body(body): Body<NewAccount>) -> Account {
        service.accounts().save(&caller, body).await?
    }

    /// List accounts: the vault's, then those in hosts' environments
    #[route(get, "/accounts", 200)]
    async fn list_accounts() -> Items<Account> {
        Items { items: service.accounts().list(&caller).await? }
    }

    /// Remove an account that no project names
    #[route(delete, "/accounts/{id}", 200)]
    async fn remove_account(Id(id): Id<String>) -> Account {
        service.accounts().remove(&caller, &id).await?
    }

    /// Get the token for a run's repository, as its host
    ///
    /// It is null for a local repository.
    #[route(get, "/runs/{id}/forge", 200)]
    async fn forge_access(Id(id): Id<RunId>) -> Option<ForgeAccess> {
        service.forges().access(&caller, &id).await?
    }

    /// Get the key of a live run's account, as its host
    ///
    /// It is null for an account that is not in the vault.
    #[route(get, "/runs/{id}/account", 200)]
    async fn account_access(Id(id): Id<RunId>) -> Option<AccountAccess> {
        service.accounts().access(&caller, &id).await?
    }
}
