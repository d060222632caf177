//! API calls on a project's pull requests.

use std::num::NonZeroU32;

use kedalio_api::{
    Diff, Items, Merge, NewComment, NewPull, NewReview, Page, Pull, Remark, RunPull,
};
use kedalio_core::RunId;
use serde::Deserialize;
use utoipa::IntoParams;

use super::{endpoints, page_number};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct PullPath {
    id: String,
    number: u64,
}

endpoints! {
    struct PullPage {
        /// Closed and merged ones too.
        all: Option<bool>,
        /// The page, from 1.
        #[param(value_type = Option<u32>, minimum = 1)]
        page: Option<NonZeroU32>,
    }

    struct PullHead {
        /// The branch that it would merge.
        head: String,
    }

    Api(service, caller);

    /// List a project's pull requests
    #[route(get, "/projects/{id}/pulls", 200)]
    async fn list_pulls(Id(id): Id<String>, Query(query): Query<PullPage>) -> Page<Pull> {
        let (all, page) = (query.all == Some(true), page_number(query.page));
        service.forges().pulls(&caller, &id, all, page).await?
    }

    /// Show the pull request that is open from a branch into the base branch, if there is one
    #[route(get, "/projects/{id}/pull", 200)]
    async fn find_pull(Id(id): Id<String>, Query(query): Query<PullHead>) -> Option<Pull> {
        service.forges().pull_from(&caller, &id, &query.head).await?
    }

    /// Open a pull request
    #[route(post, "/projects/{id}/pulls", 201)]
    async fn open_pull(Id(id): Id<String>, Body(body): Body<NewPull>) -> Pull {
        service.forges().open_pull(&caller, &id, body).await?
    }

    /// Open a pull request from a run's own branch into the base branch
    #[route(post, "/runs/{id}/pull", 201)]
    async fn open_run_pull(Id(id): Id<RunId>, Body(body): Body<RunPull>) -> Pull {
        service.forges().open_run_pull(&caller, &id, body).await?
    }

    /// Show a pull request
    #[route(get, "/projects/{id}/pulls/{number}", 200)]
    async fn show_pull(Path(pull): Path<PullPath>) -> Pull {
        service.forges().pull(&caller, &pull.id, pull.number).await?
    }

    /// Show what a pull request changes
    #[route(get, "/projects/{id}/pulls/{number}/diff", 200)]
    async fn show_pull_diff(Path(pull): Path<PullPath>) -> Diff {
        service.forges().pull_diff(&caller, &pull.id, pull.number).await?
    }

    /// List a pull request's comments and reviews
    #[route(get, "/projects/{id}/pulls/{number}/comments", 200)]
    async fn list_remarks(Path(pull): Path<PullPath>) -> Items<Remark> {
        Items { items: service.forges().remarks(&caller, &pull.id, pull.number).await? }
    }

    /// Comment on a pull request
    #[route(post, "/projects/{id}/pulls/{number}/comments", 201)]
    async fn comment(Path(pull): Path<PullPath>, Body(body): Body<NewComment>) -> Remark {
        service.forges().comment(&caller, &pull.id, pull.number, body).await?
    }

    /// Review a pull request
    #[route(post, "/projects/{id}/pulls/{number}/reviews", 201)]
    async fn review(Path(pull): Path<PullPath>, Body(body): Body<NewReview>) -> Remark {
        service.forges().review(&caller, &pull.id, pull.number, body).await?
    }

    /// Merge a pull request, if its tip is still the one that was reviewed
    #[route(post, "/projects/{id}/pulls/{number}/merge", 200)]
    async fn merge(Path(pull): Path<PullPath>, Body(body): Body<Merge>) -> Pull {
        service.forges().merge(&caller, &pull.id, pull.number, body).await?
    }
}
