//! API calls that start and show teams.

use kedalio_api::{Items, NewTeam, SpendPoint, StartedTeam, WaitingTeam};
use kedalio_core::assignment::Firing;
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
        /// With `true`, all the teams that have a live run, on one page. With `false`, only the
        /// others, the last to end first.
        live: Option<bool>,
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
        let (teams, before) = (service.teams(), query.before.as_ref());
        let items = match query.live {
            None => teams.list(&caller, project, before, limit).await?,
            Some(true) if before.is_some() => Vec::new(),
            Some(true) => teams.live(&caller, project).await?,
            Some(false) => teams.ended(&caller, project, before, limit).await?,
        };
        Items { items }
    }

    /// Show a team with all its runs
    #[route(get, "/teams/{id}", 200)]
    async fn show_team(Id(id): Id<TeamId>) -> TeamView {
        service.teams().get(&caller, &id).await?
    }

    /// List a team's total spend at some moments of its life, the oldest first
    #[route(get, "/teams/{id}/spend", 200)]
    async fn list_spend(Id(id): Id<TeamId>) -> Items<SpendPoint> {
        let history = service.teams().spend_history(&caller, &id).await?;
        Items { items: history.into_iter().map(|(at, spent)| SpendPoint { at, spent }).collect() }
    }

    /// Show the firing that started a team, if one did
    #[route(get, "/teams/{id}/firing", 200)]
    async fn show_team_firing(Id(id): Id<TeamId>) -> Option<Firing> {
        service.assignments().firing_of_team(&caller, &id).await?
    }

    /// List the teams that have trouble which only the owner can put right
    #[route(get, "/waiting-teams", 200)]
    async fn list_waiting_teams() -> Items<WaitingTeam> {
        let waiting = service.notifications().waiting_teams(&caller).await?.into_iter();
        Items { items: waiting.map(|(team, concerns)| WaitingTeam { team, concerns }).collect() }
    }

    /// Take a team off that list, until it has new trouble
    #[route(post, "/teams/{id}/dismiss", 200)]
    async fn dismiss_team(Id(id): Id<TeamId>) -> TeamView {
        service.notifications().dismiss_team(&caller, &id).await?;
        service.teams().get(&caller, &id).await?
    }
}
