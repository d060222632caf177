//! API calls that start runs, decide their tool calls and pushes, and end them.

use kedalio_api::{
    AuditEntry, Checks, DelayReport, EndTurn, Ending, Failing, Items, Push, PushReport, StartedRun,
};
use kedalio_core::{
    ChildSpec, Connection, ConnectionRuling, Context, HiddenPaths, RefusedConnection, Ruling,
    RunId, RunView, Timestamp, ToolCall,
};

use super::endpoints;

endpoints! {
    struct VerdictPage {
        /// The time of the last verdict of the previous page.
        #[param(value_type = Option<String>, format = DateTime)]
        after: Option<Timestamp>,
    }

    Api(service, caller);

    /// Show a run
    #[route(get, "/runs/{id}", 200)]
    async fn show_run(Id(id): Id<RunId>) -> RunView {
        service.runs().get(&caller, &id).await?
    }

    /// List a run and everything below it
    #[route(get, "/runs/{id}/tree", 200)]
    async fn show_subtree(Id(id): Id<RunId>) -> Items<RunView> {
        Items { items: service.runs().subtree(&caller, &id).await? }
    }

    /// Start a child
    ///
    /// A start that would pass a limit gets 409, with that limit's name as its `code`.
    #[route(post, "/runs/{id}/children", 201)]
    async fn start_child(Id(id): Id<RunId>, Body(body): Body<ChildSpec>) -> StartedRun {
        service.runs().start_child(&caller, &id, body).await?
    }

    /// Decide a tool call
    ///
    /// After `ask` or `serious` the call waits: it may run once its request is `allowed`.
    #[route(post, "/runs/{id}/calls", 200)]
    async fn decide_call(Id(id): Id<RunId>, Body(body): Body<ToolCall>) -> Ruling {
        service.runs().call(&caller, &id, body).await?
    }

    /// Decide a connection of one of a run's programs
    ///
    /// One that the rules leave open is refused, and opens a request for its host.
    #[route(post, "/runs/{id}/connections", 200)]
    async fn decide_connection(Id(id): Id<RunId>, Body(body): Body<Connection>) -> ConnectionRuling {
        service.runs().connect(&caller, &id, body).await?
    }

    /// List a connection that a run's host has refused
    #[route(post, "/runs/{id}/connections/refused", 200)]
    async fn report_refusal(Id(id): Id<RunId>, Body(body): Body<RefusedConnection>) -> RunView {
        service.runs().report_refusal(&caller, &id, body).await?
    }

    /// Check calls against a run's rules, and open no request
    #[route(post, "/runs/{id}/checks", 200)]
    async fn check_calls(Id(id): Id<RunId>, Body(body): Body<Checks>) -> Items<Ruling> {
        Items { items: service.runs().check(&caller, &id, body).await? }
    }

    /// Show where a run works
    #[route(get, "/runs/{id}/context", 200)]
    async fn show_context(Id(id): Id<RunId>) -> Context {
        service.runs().context(&caller, &id).await?
    }

    /// Show the rules that restrict what a run reads, to find the `files` of a call's context
    #[route(get, "/runs/{id}/hidden-paths", 200)]
    async fn show_hidden_paths(Id(id): Id<RunId>) -> HiddenPaths {
        service.runs().hidden_paths(&caller, &id).await?
    }

    /// List a run's verdicts, the oldest first and 1,000 at a time
    #[route(get, "/runs/{id}/verdicts", 200)]
    async fn list_verdicts(
        Id(id): Id<RunId>,
        Query(query): Query<VerdictPage>,
    ) -> Items<AuditEntry> {
        Items { items: service.runs().verdicts(&caller, &id, query.after).await? }
    }

    /// End an agent's turn
    ///
    /// The run goes on if it has messages, waits if runs below it are live or it has a deferred
    /// request, and is otherwise done.
    #[route(post, "/runs/{id}/rest", 200)]
    async fn rest(Id(id): Id<RunId>, Body(body): Body<EndTurn>) -> RunView {
        service.runs().end_turn(&caller, &id, body).await?
    }

    /// Finish a run, and leave its children working
    #[route(post, "/runs/{id}/finish", 200)]
    async fn finish(Id(id): Id<RunId>, Body(body): Body<Ending>) -> RunView {
        service.runs().finish(&caller, &id, body).await?
    }

    /// End a run as failed, and say why
    #[route(post, "/runs/{id}/fail", 200)]
    async fn fail_run(Id(id): Id<RunId>, Body(body): Body<Failing>) -> RunView {
        service.runs().fail(&caller, &id, body).await?
    }

    /// Say what holds a run up, or that nothing does any more
    #[route(post, "/runs/{id}/delay", 200)]
    async fn report_delay(Id(id): Id<RunId>, Body(body): Body<DelayReport>) -> RunView {
        service.runs().report_delay(&caller, &id, body).await?
    }

    /// Stop a run and everything below it
    #[route(post, "/runs/{id}/stop", 200)]
    async fn stop(Id(id): Id<RunId>, Body(body): Body<Ending>) -> RunView {
        service.runs().stop(&caller, &id, body).await?
    }

    /// Decide a push by the refs that it moves
    #[route(post, "/runs/{id}/pushes", 200)]
    async fn push(Id(id): Id<RunId>, Body(body): Body<Push>) -> Ruling {
        service.runs().push(&caller, &id, body).await?
    }

    /// Say that a push has arrived, which uses up its approval
    #[route(post, "/runs/{id}/pushes/landed", 200)]
    async fn landed(Id(id): Id<RunId>, Body(body): Body<Push>) -> RunView {
        service.runs().landed(&caller, &id, body).await?
    }

    /// Report how far a run's work has been pushed, as its host
    #[route(post, "/runs/{id}/published", 200)]
    async fn published(Id(id): Id<RunId>, Body(body): Body<PushReport>) -> RunView {
        service.hosts().published(&caller, &id, body).await?
    }
}
