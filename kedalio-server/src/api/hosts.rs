//! API calls that manage hosts, and with which a host takes and releases runs.

use kedalio_api::{
    AddedHost, Claim, ClaimedRun, Finding, Fleet, HostChange, HostReport, HostRuns, HostView,
    Items, NewHost, Release, ServerView, TeamIds, TranscriptPart,
};
use kedalio_core::{CheckResult, RunId, RunView};

use super::endpoints;
use crate::Readiness;

endpoints! {
    struct RunsPoll {
        /// The `instance` of the host's report.
        instance: Option<String>,
        /// The tag of the list that the host already has.
        seen: Option<String>,
        /// Seconds to wait for another list. More than 60 counts as 60.
        wait: Option<f64>,
    }

    struct TranscriptPage {
        /// How many parts to leave out, from the first.
        skip: Option<u32>,
    }

    Api(service, caller);

    /// List hosts, with their engines and accounts
    #[route(get, "/hosts", 200)]
    async fn list_hosts() -> Items<HostView> {
        Items { items: service.hosts().list(&caller).await? }
    }

    /// Show the hosts with the vault's accounts, which together decide where a team can start
    #[route(get, "/fleet", 200)]
    async fn show_fleet() -> Fleet {
        service.accounts().fleet(&caller).await?
    }

    /// Show the server's public address
    #[route(get, "/server", 200)]
    async fn show_server() -> ServerView {
        service.settings().server(&caller).await?
    }

    /// Add a host, and get its token
    #[route(post, "/hosts", 201)]
    async fn add_host(Body(body): Body<NewHost>) -> AddedHost {
        service.hosts().add(&caller, body).await?
    }

    /// Change a host's settings
    #[route(patch, "/hosts/{id}", 200)]
    async fn change_host(Id(id): Id<String>, Body(body): Body<HostChange>) -> HostView {
        service.hosts().change(&caller, &id, body).await?
    }

    /// Revoke a host's token, and mark its runs as lost
    #[route(delete, "/hosts/{id}", 200)]
    async fn remove_host(Id(id): Id<String>) -> HostView {
        service.hosts().remove(&caller, &id).await?
    }

    /// Try out the saved accounts, forges and repositories
    #[route(get, "/findings", 200)]
    async fn list_findings() -> Items<Finding> {
        Items { items: service.admin().findings(&caller).await? }
    }

    /// Show the calling host
    #[route(get, "/host", 200)]
    async fn show_host() -> HostView {
        service.hosts().own_view(&caller).await?
    }

    /// Say that the calling host shuts down
    #[route(delete, "/host", 200)]
    async fn leave() -> HostView {
        service.hosts().leave(&caller).await?
    }

    /// Report what the calling host can run
    #[route(put, "/host", 200)]
    async fn report_host(Body(body): Body<HostReport>) -> HostView {
        service.hosts().report(&caller, body).await?
    }

    /// List the runs that need the calling host
    #[route(get, "/host/runs", 200)]
    async fn list_host_runs(
        Query(query): Query<RunsPoll>,
        Extension(readiness): Extension<Readiness>,
    ) -> HostRuns {
        let (instance, seen) = (query.instance.as_deref(), query.seen.as_deref());
        let poll = |timeout| service.hosts().poll_runs(&caller, instance, seen, timeout);
        readiness.long_poll(query.wait, poll).await?
    }

    /// Say which teams the server does not have, so that a host can delete their files
    #[route(post, "/host/unknown-teams", 200)]
    async fn find_unknown_teams(Body(body): Body<TeamIds>) -> TeamIds {
        TeamIds { items: service.teams().unknown_among(&caller, body.items).await? }
    }

    /// Take a run, as a host
    #[route(post, "/runs/{id}/claim", 200)]
    async fn claim(Id(id): Id<RunId>, Body(body): Body<Claim>) -> ClaimedRun {
        service.hosts().claim(&caller, &id, body).await?
    }

    /// Complete a run's end, as its host
    #[route(post, "/runs/{id}/release", 200)]
    async fn release(Id(id): Id<RunId>, Body(body): Body<Release>) -> RunView {
        service.hosts().release(&caller, &id, body).await?
    }

    /// Keep a part of the file from which a run's engine resumes, as its host
    #[route(post, "/runs/{id}/transcript", 200)]
    async fn keep_transcript(Id(id): Id<RunId>, Body(body): Body<TranscriptPart>) -> RunView {
        service.hosts().keep_transcript(&caller, &id, &body).await?
    }

    /// List the next 16 of those parts, by file and number
    #[route(get, "/runs/{id}/transcript", 200)]
    async fn list_transcript(
        Id(id): Id<RunId>,
        Query(query): Query<TranscriptPage>,
    ) -> Items<TranscriptPart> {
        Items { items: service.hosts().transcript(&caller, &id, query.skip.unwrap_or(0)).await? }
    }

    /// Say what came of the check that a lead waits for
    #[route(post, "/runs/{id}/checked", 200)]
    async fn report_check(Id(id): Id<RunId>, Body(body): Body<CheckResult>) -> RunView {
        service.hosts().checked(&caller, &id, body).await?
    }

    /// Open the pull request of a lead that is done, once its work is pushed
    #[route(post, "/runs/{id}/submit", 200)]
    async fn submit_run(Id(id): Id<RunId>) -> RunView {
        service.forges().submit(&caller, &id).await?
    }
}
