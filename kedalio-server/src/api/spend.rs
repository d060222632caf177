//! API calls on what was spent, and on the caps that hold across teams.

use kedalio_api::Items;
use kedalio_api::spend::{CapsChange, CapsView, SpendReport};

use super::endpoints;

endpoints! {
    struct Period {
        /// Only the teams of this project.
        project: Option<String>,
        /// How many days, today included: 30 by default, and from 1 to 366.
        days: Option<u32>,
    }

    Api(service, caller);

    /// Show what was spent, by day, project, assignment and model
    #[route(get, "/spend", 200)]
    async fn show_spend(Query(query): Query<Period>) -> SpendReport {
        service.spend().report(&caller, query.project.as_deref(), query.days).await?
    }

    /// List the caps on all teams and on each project, with what counts against them
    #[route(get, "/caps", 200)]
    async fn list_caps() -> Items<CapsView> {
        Items { items: service.spend().caps(&caller).await? }
    }

    /// Change the caps on a project, or those on all teams
    ///
    /// Once the owner has a passkey, raising or removing one waits for it.
    #[route(patch, "/caps", 200)]
    async fn change_caps(Body(body): Body<CapsChange>) -> CapsView {
        service.spend().change_caps(&caller, body).await?
    }
}
