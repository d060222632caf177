//! API calls on the mailboxes and calendars that assignments read.

use kedalio_api::{Items, NewSource, Source};

use super::endpoints;

endpoints! {
    Api(service, caller);

    /// Save a mailbox or a calendar
    ///
    /// It is tried first. Its secrets go to the vault, and no call shows them.
    #[route(post, "/sources", 201)]
    async fn save_source(Body(body): Body<NewSource>) -> Source {
        service.sources().save(&caller, body).await?
    }

    /// List mailboxes and calendars
    #[route(get, "/sources", 200)]
    async fn list_sources() -> Items<Source> {
        Items { items: service.sources().list(&caller).await? }
    }

    /// Remove a mailbox or a calendar that no open assignment reads
    #[route(delete, "/sources/{name}", 200)]
    async fn remove_source(Id(name): Id<String>) -> Source {
        service.sources().remove(&caller, &name).await?
    }
}
