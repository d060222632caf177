//! API calls that read the branches, commits and diffs of a project's repository.

use std::num::NonZeroU32;

use kedalio_api::schema::Repository;
use kedalio_api::{Branch, BranchDiff, Commit, Comparison, Diff, Items, Page, Prune};
use kedalio_core::schema::{BranchName, CommitHash};
use serde::Deserialize;
use utoipa::IntoParams;

use super::{endpoints, page_number};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct CommitPath {
    id: String,
    #[param(value_type = CommitHash)]
    commit: String,
}

endpoints! {
    struct CommitPage {
        /// The branch.
        #[param(value_type = BranchName)]
        branch: String,
        /// The page, from 1.
        #[param(value_type = Option<u32>, minimum = 1)]
        page: Option<NonZeroU32>,
    }

    struct BranchPair {
        /// The branch to compare against, or a commit's full hash.
        #[param(value_type = BranchName)]
        base: String,
        /// The branch with the work.
        #[param(value_type = BranchName)]
        head: String,
    }

    struct RepositoryChoice {
        /// Its address, or its path on the server.
        #[param(value_type = Repository)]
        repository: String,
        /// By default the one whose address it is under.
        forge: Option<String>,
    }

    Api(service, caller);

    /// Name the branches of a repository that is no project's yet, its default one first
    #[route(get, "/branches", 200)]
    async fn list_repository_branches(Query(query): Query<RepositoryChoice>) -> Items<String> {
        let RepositoryChoice { repository, forge } = query;
        Items { items: service.forges().repository_branches(&caller, &repository, forge).await? }
    }

    /// List a project's branches
    #[route(get, "/projects/{id}/branches", 200)]
    async fn list_branches(Id(id): Id<String>) -> Items<Branch> {
        Items { items: service.forges().branches(&caller, &id).await? }
    }

    /// Delete the branches of ended teams that are merged into the base branch, and list them
    #[route(post, "/projects/{id}/prune", 200)]
    async fn prune_branches(Id(id): Id<String>, Body(body): Body<Prune>) -> Items<Branch> {
        Items { items: service.forges().prune(&caller, &id, body).await? }
    }

    /// List a branch's commits, the newest first
    #[route(get, "/projects/{id}/commits", 200)]
    async fn list_commits(Id(id): Id<String>, Query(query): Query<CommitPage>) -> Page<Commit> {
        service.forges().commits(&caller, &id, &query.branch, page_number(query.page)).await?
    }

    /// Show what a commit changes
    #[route(get, "/projects/{id}/commits/{commit}/diff", 200)]
    async fn show_commit_diff(Path(path): Path<CommitPath>) -> Diff {
        service.forges().commit_diff(&caller, &path.id, &path.commit).await?
    }

    /// Show what one branch has that another lacks
    #[route(get, "/projects/{id}/compare", 200)]
    async fn compare(Id(id): Id<String>, Query(query): Query<BranchPair>) -> Comparison {
        service.forges().compare(&caller, &id, &query.base, &query.head).await?
    }

    /// Show what a branch has changed since it left another
    #[route(get, "/projects/{id}/compare/diff", 200)]
    async fn show_branch_diff(Id(id): Id<String>, Query(query): Query<BranchPair>) -> BranchDiff {
        service.forges().branch_diff(&caller, &id, &query.base, &query.head).await?
    }
}
