//! API calls that start and show teams.

use kedalio_api::{Items, NewTeam, StartedTeam};
use kedalio_core::{TeamId, TeamView};

use super::endpoints;

endpoints! {
    struct TeamPage {
        /// Only the teams of this project.
        project: Option<String>,
        /// The last team of the previous page.
        before: Option<TeamId>,
        /// How many: 50 by default, and at most 200.
        limit: Option<u32>,
    }

    Api(service, caller);

    /// Start a team
    #[route(post, "/teams", 201)]
    async fn start_team(Body(body): Body<NewTeam>) -> StartedTeam {
        service.teams().start(&caller, body).await?
    }

    /// List teams, the newest first
    #[route(get, "/teams", 200)]
    async fn list_teams(Query(query): Query<TeamPage>) -> Items<TeamView> {
        let (project, limit) = (query.project.as_deref(), query.limit.unwrap_or(50));
        Items { items: service.teams().list(&caller, project, query.before.as_ref(), limit).await? }
    }

    /// Show a team with all its runs
    #[route(get, "/teams/{id}", 200)]
    async fn show_team(Id(id): Id<TeamId>) -> TeamView {
        service.teams().get(&caller, &id).await?
    }
}
