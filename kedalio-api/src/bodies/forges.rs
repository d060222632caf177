//! JSON bodies for repositories, commits and pull requests, the same for every kind of forge.

use serde::{Deserialize, Serialize};

use super::bodies;
use crate::schema;

/// The state of a pull request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum PullState {
    /// It can still be merged.
    Open,
    /// It was closed without a merge.
    Closed,
    /// It was merged.
    Merged,
}

/// What a review says of a pull request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ReviewKind {
    /// It may be merged. Forges refuse this from the user who opened it.
    Approve,
    /// It needs more work. Forges refuse this too from the user who opened it.
    RequestChanges,
    /// It only comments.
    Comment,
}

/// How a pull request's commits reach its base.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum MergeMethod {
    /// With a merge commit.
    #[default]
    Merge,
    /// As one commit.
    Squash,
    /// One by one, on top of the base.
    Rebase,
}

/// How one job of CI has fared on a commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum CiState {
    /// It has not ended.
    Pending,
    /// It has succeeded.
    Passed,
    /// It has failed, or run out of time.
    Failed,
    /// It was skipped or cancelled, or only warns.
    Other,
}

/// One page of a list that can be very long.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Page<T> {
    /// Its entries.
    pub items: Vec<T>,
    /// The number of the next page, if there is one.
    pub next: Option<u32>,
}

bodies! {
    /// A repository that a forge's token can push to.
    pub struct ForgeRepository {
        /// Its path on the forge, such as `owner/name`.
        pub name: String,
        /// Its address, for a project's `repository`.
        pub url: String,
        /// Its default branch.
        pub default_branch: Option<String>,
    }

    /// A branch on a forge.
    pub struct Branch {
        /// Its name.
        pub name: String,
        /// Its tip.
        pub commit: String,
    }

    /// A commit on a forge.
    pub struct Commit {
        /// Its hash.
        pub id: String,
        /// Its author's name.
        pub author: String,
        /// When it was written, as the forge gives it.
        pub date: String,
        /// Its whole message.
        pub message: String,
    }

    /// What one branch has that another lacks.
    pub struct Comparison {
        /// The commits, the newest first.
        pub commits: Vec<Commit>,
        /// The files that they change.
        pub files: Vec<String>,
        /// False when the forge lists only part of the commits or files.
        pub complete: bool,
    }

    /// The differences of a commit or a pull request.
    pub struct Diff {
        /// As `git diff` prints them.
        pub diff: String,
    }

    /// What a branch has changed since it left another.
    pub struct BranchDiff {
        /// One, for the whole branch.
        pub patches: Vec<Patch>,
        /// False when the forge will not give a diff so large. There is then no patch.
        pub complete: bool,
    }

    /// A part of a [`BranchDiff`].
    pub struct Patch {
        /// Null, since it is that of the whole branch.
        pub commit: Option<Commit>,
        /// As `git diff` prints it.
        pub diff: String,
    }

    /// A pull request.
    pub struct Pull {
        /// Its number in its repository.
        pub number: u64,
        /// Its title.
        pub title: String,
        /// Its description.
        pub body: String,
        /// Its state.
        pub state: PullState,
        /// The user who opened it.
        pub author: String,
        /// The branch with its commits.
        pub head: String,
        /// That branch's tip.
        pub commit: String,
        /// The branch that it goes into.
        pub base: String,
        /// Whether it is a draft, which cannot be merged.
        #[serde(default)]
        pub is_draft: bool,
        /// Whether it can be merged as it is, if the forge has said.
        pub mergeable: Option<bool>,
        /// Its page on the forge.
        pub url: String,
    }

    /// A comment on a pull request, or a review of it.
    pub struct Remark {
        /// Its user.
        pub author: String,
        /// When it was made, as the forge gives it.
        pub date: String,
        /// Its text.
        pub body: String,
        /// What it says, if it is a review.
        pub review: Option<ReviewKind>,
        /// The file that it is about, if it is on one.
        pub path: Option<String>,
        /// The line of that file.
        pub line: Option<u64>,
    }

    /// An issue on a forge.
    pub struct ForgeIssue {
        /// Its number in its repository.
        pub number: u64,
        /// Its title.
        pub title: String,
        /// Its text.
        pub body: String,
        /// Whether it is open.
        pub is_open: bool,
        /// The user who opened it.
        pub author: String,
        /// The names of its labels.
        pub labels: Vec<String>,
    }

    /// An issue with its comments.
    pub struct IssueThread {
        /// The issue.
        pub issue: ForgeIssue,
        /// Its comments, the oldest first.
        pub remarks: Vec<Remark>,
    }

    /// A pull request with its comments and reviews.
    pub struct PullThread {
        /// The pull request.
        pub pull: Pull,
        /// Its comments and reviews, the oldest first.
        pub remarks: Vec<Remark>,
    }

    /// What one job of CI says of a commit.
    pub struct CiResult {
        /// The job's name.
        pub name: String,
        /// How it has fared.
        pub state: CiState,
        /// What it says, with the end of its log if it has failed and the forge gives that.
        pub details: String,
        /// Its page.
        pub url: Option<String>,
    }

    /// A comment that a run writes on its project's forge.
    #[serde(deny_unknown_fields)]
    pub struct RunComment {
        /// An issue or a pull request. By default the pull request from the run's own branch.
        pub number: Option<u64>,
        /// Its text.
        pub body: String as schema::FilledText,
    }

    /// Which of the agents' merged branches to delete.
    #[derive(Default)]
    #[serde(default, deny_unknown_fields)]
    pub struct Prune {
        /// Only name them.
        pub dry_run: bool,
    }

    /// A pull request to open. If one is already open between its branches, that is the answer.
    #[serde(deny_unknown_fields)]
    pub struct NewPull {
        /// The branch with its commits.
        pub head: String as schema::BranchName,
        /// The branch that it goes into: by default the project's base branch.
        pub base: Option<String> as Option<schema::BranchName>,
        /// Its title.
        pub title: String as schema::Label,
        /// Its description.
        #[serde(default)]
        pub body: String,
    }

    /// A pull request from a run's own branch into its project's base branch.
    #[serde(deny_unknown_fields)]
    pub struct RunPull {
        /// Its title.
        pub title: String as schema::Label,
        /// Its description.
        #[serde(default)]
        pub body: String,
    }

    /// A comment to add to a pull request.
    #[serde(deny_unknown_fields)]
    pub struct NewComment {
        /// Its text.
        pub body: String,
    }

    /// A review to add to a pull request.
    #[serde(deny_unknown_fields)]
    pub struct NewReview {
        /// What it says.
        pub review: ReviewKind,
        /// Its text.
        #[serde(default)]
        pub body: String,
    }

    /// A merge of a pull request.
    #[serde(deny_unknown_fields)]
    pub struct Merge {
        /// The tip that was reviewed. If the branch has moved since, nothing is merged.
        pub commit: String as schema::CommitHash,
        /// How the commits reach the base.
        #[serde(default)]
        pub method: MergeMethod,
    }
}
