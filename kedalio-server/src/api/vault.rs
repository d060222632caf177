//! API calls on what is in the vault: forges, accounts, and projects' secrets.

use kedalio_api::{
    Account, AccountAccess, Forge, ForgeAccess, ForgeRepository, Items, NewAccount, NewForge,
    NewSecret, ProjectSecrets, RegistryAccess, RunSecrets,
};
use kedalio_core::RunId;
use serde::Deserialize;
use utoipa::IntoParams;

use super::endpoints;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct SecretPath {
    id: String,
    name: String,
}

endpoints! {
    struct RegistryChoice {
        /// The registry's address.
        url: String,
    }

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

    /// List the names of a project's secrets, and its private registries
    #[route(get, "/projects/{id}/secrets", 200)]
    async fn list_secrets(Id(id): Id<String>) -> ProjectSecrets {
        service.projects().secrets(&caller, &id).await?
    }

    /// Save a secret variable of a project, in place of any of the same name
    #[route(post, "/projects/{id}/secrets", 200)]
    async fn save_secret(Id(id): Id<String>, Body(body): Body<NewSecret>) -> ProjectSecrets {
        service.projects().save_secret(&caller, &id, body).await?
    }

    /// Remove a secret variable of a project
    #[route(delete, "/projects/{id}/secrets/{name}", 200)]
    async fn remove_secret(Path(path): Path<SecretPath>) -> ProjectSecrets {
        service.projects().remove_secret(&caller, &path.id, &path.name).await?
    }

    /// Save the token of a project's private registry
    #[route(post, "/projects/{id}/registries", 200)]
    async fn save_registry(Id(id): Id<String>, Body(body): Body<RegistryAccess>) -> ProjectSecrets {
        service.projects().save_registry(&caller, &id, body).await?
    }

    /// Remove a project's private registry
    #[route(delete, "/projects/{id}/registries", 200)]
    async fn remove_registry(
        Id(id): Id<String>,
        Query(query): Query<RegistryChoice>,
    ) -> ProjectSecrets {
        service.projects().remove_registry(&caller, &id, &query.url).await?
    }

    /// Get the secrets of a run's project, as its host
    #[route(get, "/runs/{id}/secrets", 200)]
    async fn run_secrets(Id(id): Id<RunId>) -> RunSecrets {
        service.projects().run_secrets(&caller, &id).await?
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
