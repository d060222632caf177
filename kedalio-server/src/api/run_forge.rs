//! API calls with which a hosted run reads its project's forge, and comments there.

use std::num::NonZeroU32;

use kedalio_api::{
    CiResult, Diff, ForgeIssue, IssueThread, Items, Page, Pull, PullThread, Remark, RunComment,
};
use kedalio_core::RunId;
use serde::Deserialize;
use utoipa::IntoParams;

use super::{endpoints, page_number};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct Numbered {
    id: RunId,
    number: u64,
}

endpoints! {
    struct OpenPage {
        /// The page, from 1.
        #[param(value_type = Option<u32>, minimum = 1)]
        page: Option<NonZeroU32>,
    }

    struct CiSubject {
        /// A commit or a branch. By default the run's own branch.
        of: Option<String>,
    }

    Api(service, caller);

    /// List the open issues of a run's project
    #[route(get, "/runs/{id}/issues", 200)]
    async fn list_run_issues(Id(id): Id<RunId>, Query(query): Query<OpenPage>) -> Page<ForgeIssue> {
        service.forges().run_issues(&caller, &id, page_number(query.page)).await?
    }

    /// Show an issue of a run's project, with its comments
    #[route(get, "/runs/{id}/issues/{number}", 200)]
    async fn show_run_issue(Path(issue): Path<Numbered>) -> IssueThread {
        service.forges().run_issue(&caller, &issue.id, issue.number).await?
    }

    /// List the open pull requests of a run's project
    #[route(get, "/runs/{id}/pulls", 200)]
    async fn list_run_pulls(Id(id): Id<RunId>, Query(query): Query<OpenPage>) -> Page<Pull> {
        service.forges().run_pulls(&caller, &id, page_number(query.page)).await?
    }

    /// Show a pull request of a run's project, with its comments and reviews
    #[route(get, "/runs/{id}/pulls/{number}", 200)]
    async fn show_run_pull(Path(pull): Path<Numbered>) -> PullThread {
        service.forges().run_pull(&caller, &pull.id, pull.number).await?
    }

    /// Show what a pull request of a run's project changes
    #[route(get, "/runs/{id}/pulls/{number}/diff", 200)]
    async fn show_run_pull_diff(Path(pull): Path<Numbered>) -> Diff {
        service.forges().run_pull_diff(&caller, &pull.id, pull.number).await?
    }

    /// List what CI says of a commit of a run's project
    #[route(get, "/runs/{id}/ci", 200)]
    async fn list_run_ci(Id(id): Id<RunId>, Query(query): Query<CiSubject>) -> Items<CiResult> {
        Items { items: service.forges().run_ci(&caller, &id, query.of).await? }
    }

    /// Comment on an issue or a pull request, in a run's name
    #[route(post, "/runs/{id}/comments", 201)]
    async fn add_run_comment(Id(id): Id<RunId>, Body(body): Body<RunComment>) -> Remark {
        service.forges().run_comment(&caller, &id, body).await?
    }
}
