//! The JSON of the forges' responses. A field that they name differently has both names.

use kedalio_api::{Page, PullState, ReviewKind};
use kedalio_core::Timestamp;
use serde::Deserialize;

/// Gitea's search wraps its list, and its empty lists can be `null`.
#[derive(Deserialize)]
#[serde(untagged)]
pub(super) enum List<T> {
    Plain(Option<Vec<T>>),
    Wrapped { data: Vec<T> },
}

impl<T> From<List<T>> for Vec<T> {
    fn from(list: List<T>) -> Self {
        match list {
            List::Plain(items) => items.unwrap_or_default(),
            List::Wrapped { data } => data,
        }
    }
}

pub(super) fn all_converted<T: Into<U>, U>(items: Vec<T>) -> Vec<U> {
    items.into_iter().map(Into::into).collect()
}

pub(super) fn converted<T: Into<U>, U>(Page { items, next }: Page<T>) -> Page<U> {
    Page { items: all_converted(items), next }
}

#[derive(Deserialize)]
pub(super) struct Repository {
    #[serde(alias = "path_with_namespace")]
    pub(super) full_name: String,
    pub(super) default_branch: Option<String>,
    pub(super) permissions: Option<Permissions>,
}

#[derive(Deserialize)]
pub(super) struct Permissions {
    pub(super) push: bool,
}

#[derive(Deserialize)]
pub(super) struct Branch {
    pub(super) name: String,
    pub(super) commit: Tip,
}

#[derive(Deserialize)]
pub(super) struct Tip {
    #[serde(alias = "id")]
    pub(super) sha: String,
}

#[derive(Deserialize)]
pub(super) struct Commit {
    pub(super) sha: String,
    commit: CommitText,
    parents: Option<Vec<Tip>>,
}

#[derive(Deserialize)]
struct CommitText {
    message: String,
    author: Option<Author>,
}

#[derive(Default, Deserialize)]
struct Author {
    name: String,
    date: String,
}

#[derive(Deserialize)]
pub(super) struct File {
    pub(super) filename: String,
}

#[derive(Deserialize)]
pub(super) struct Comparison {
    pub(super) total_commits: usize,
    pub(super) commits: Option<Vec<Commit>>,
    pub(super) files: Option<Vec<File>>,
}

#[derive(Deserialize)]
pub(super) struct Pull {
    number: u64,
    title: String,
    body: Option<String>,
    state: String,
    merged_at: Option<String>,
    mergeable: Option<bool>,
    draft: Option<bool>,
    user: Option<User>,
    head: Side,
    base: Side,
    html_url: String,
}

#[derive(Deserialize)]
struct Side {
    #[serde(rename = "ref")]
    branch: String,
    sha: String,
    repo: Option<Identified>,
}

#[derive(PartialEq, Deserialize)]
struct Identified {
    id: u64,
}

/// Absent when the user was deleted.
#[derive(Clone, Default, Deserialize)]
struct User {
    login: String,
}

#[derive(Deserialize)]
pub(super) struct Issue {
    number: u64,
    title: String,
    body: Option<String>,
    state: String,
    user: Option<User>,
    labels: Option<Vec<kedalio_api::Label>>,
    /// GitHub lists pull requests among the issues.
    pub(super) pull_request: Option<serde::de::IgnoredAny>,
}

impl From<Issue> for kedalio_api::ForgeIssue {
    fn from(Issue { number, title, body, state, user, labels, .. }: Issue) -> Self {
        Self {
            number,
            title,
            body: body.unwrap_or_default(),
            is_open: state == "open",
            author: user.unwrap_or_default().login,
            labels: labels.into_iter().flatten().map(|label| label.name).collect(),
        }
    }
}

/// A comment, a comment on a line with its `path`, or a review with its `state`.
#[derive(Clone, Deserialize)]
pub(super) struct Remark {
    pub(super) id: Option<u64>,
    /// Whether a review counts towards a merge, on Forgejo and Gitea.
    pub(super) official: Option<bool>,
    /// How many comments on lines a review has, on Forgejo and Gitea.
    comments_count: Option<u64>,
    path: Option<String>,
    /// GitHub's lines: now, and when the comment was made.
    line: Option<u64>,
    original_line: Option<u64>,
    /// The others' lines: in the new file, or else zero and in the old one.
    position: Option<u64>,
    original_position: Option<u64>,
    user: Option<User>,
    body: Option<String>,
    state: Option<String>,
    #[serde(alias = "submitted_at")]
    created_at: Option<String>,
}

impl Commit {
    pub(super) fn parents(&self) -> impl Iterator<Item = &str> {
        self.parents.iter().flatten().map(|parent| parent.sha.as_str())
    }
}

impl From<Commit> for kedalio_api::Commit {
    fn from(Commit { sha, commit, .. }: Commit) -> Self {
        let Author { name, date } = commit.author.unwrap_or_default();
        Self { id: sha, author: name, date, message: commit.message }
    }
}

impl Pull {
    /// A fork's branch of the same name is another branch.
    pub(super) fn joins(&self, head: &str, base: &str) -> bool {
        self.head.branch == head && self.base.branch == base && self.head.repo == self.base.repo
    }
}

impl From<Pull> for kedalio_api::Pull {
    fn from(pull: Pull) -> Self {
        Self {
            number: pull.number,
            title: pull.title,
            body: pull.body.unwrap_or_default(),
            state: match (pull.merged_at, pull.state.as_str()) {
                (Some(_), _) => PullState::Merged,
                (None, "open") => PullState::Open,
                (None, _) => PullState::Closed,
            },
            author: pull.user.unwrap_or_default().login,
            head: pull.head.branch,
            commit: pull.head.sha,
            base: pull.base.branch,
            is_draft: pull.draft == Some(true),
            mergeable: pull.mergeable,
            url: pull.html_url,
        }
    }
}

impl Remark {
    /// Drafts, and Gitea's requests for a review, are listed among the reviews too.
    pub(super) fn is_published(&self) -> bool {
        !matches!(self.state.as_deref(), Some("PENDING" | "REQUEST_REVIEW"))
    }

    /// A review that only gathers comments on lines.
    pub(super) fn says_nothing(&self) -> bool {
        matches!(self.state.as_deref(), Some("COMMENT" | "COMMENTED"))
            && self.body.as_deref().is_none_or(|body| body.trim().is_empty())
    }

    /// A review's id, if it has comments on lines that must be asked for by that id.
    pub(super) fn id_with_comments(&self) -> Option<u64> {
        self.id.filter(|_| self.comments_count.is_some_and(|count| count > 0))
    }

    pub(super) fn date(&self) -> Option<Timestamp> {
        self.created_at.as_ref()?.parse().ok()
    }
}

impl From<Remark> for kedalio_api::Remark {
    fn from(remark: Remark) -> Self {
        let lines = [remark.line, remark.original_line, remark.position, remark.original_position];
        Self {
            line: lines.into_iter().flatten().find(|line| *line > 0),
            path: remark.path,
            author: remark.user.unwrap_or_default().login,
            date: remark.created_at.unwrap_or_default(),
            body: remark.body.unwrap_or_default(),
            review: remark.state.map(|state| match state.as_str() {
                "APPROVED" => ReviewKind::Approve,
                "REQUEST_CHANGES" | "CHANGES_REQUESTED" => ReviewKind::RequestChanges,
                _ => ReviewKind::Comment,
            }),
        }
    }
}
