//! What a hosted run can read and write on its project's forge, with no token of its own.

use kedalio_api::{
    CiResult, Diff, ForgeIssue, IssueThread, Page, Pull, PullThread, Remark, RunComment, pull_watch,
};
use kedalio_core::RunId;
use kedalio_core::validate::{Field, check_branch, check_filled};
use serde_json::json;

use super::{Forges, RemoteRepository, wire};
use crate::{Caller, ForgeError, Result};

impl Forges {
    /// One page of the open issues of a run's project. Pages count from 1.
    pub async fn run_issues(
        &self,
        caller: &Caller,
        run: &RunId,
        page: u32,
    ) -> Result<Page<ForgeIssue>> {
        let remote = self.remote_of(caller, run).await?;
        let mut url = remote.url(&["issues"]);
        url.query_pairs_mut()
            .extend_pairs([("type", "issues")].iter().filter(|_| !remote.is_github()));
        let response = remote.client.get_page(&url, page).await?;
        let mut page = remote.client.read_page::<wire::Issue>(response, page)?;
        page.items.retain(|issue| issue.pull_request.is_none());
        Ok(wire::converted(page))
    }

    /// One of its issues.
    pub async fn run_issue(
        &self,
        caller: &Caller,
        run: &RunId,
        number: u64,
    ) -> Result<IssueThread> {
        let remote = self.remote_of(caller, run).await?;
        let issue: wire::Issue =
            remote.client.get(remote.url(&["issues", &number.to_string()])).await?;
        Ok(IssueThread {
            issue: issue.into(),
            remarks: wire::all_converted(remote.comments(number).await?),
        })
    }

    /// One page of its open pull requests.
    pub async fn run_pulls(&self, caller: &Caller, run: &RunId, page: u32) -> Result<Page<Pull>> {
        self.remote_of(caller, run).await?.pulls(false, page).await
    }

    /// One of its pull requests.
    pub async fn run_pull(&self, caller: &Caller, run: &RunId, number: u64) -> Result<PullThread> {
        let remote = self.remote_of(caller, run).await?;
        let pull = remote.pull(number).await?;
        Ok(PullThread { pull, remarks: wire::all_converted(remote.remarks(number).await?) })
    }

    /// What one of its pull requests changes.
    pub async fn run_pull_diff(&self, caller: &Caller, run: &RunId, number: u64) -> Result<Diff> {
        self.remote_of(caller, run).await?.diff(&["pulls"], &number.to_string()).await
    }

    /// What CI says of a commit, or of the tip of a branch: by default the run's own.
    pub async fn run_ci(
        &self,
        caller: &Caller,
        run: &RunId,
        of: Option<String>,
    ) -> Result<Vec<CiResult>> {
        let (remote, mut of) =
            (self.remote_of(caller, run).await?, of.unwrap_or_else(|| run.branch()));
        check_branch(&of)?;
        if kedalio_core::validate::check_commit(Some(&of)).is_err() {
            of =
                remote.client.get::<wire::Branch>(remote.url(&["branches", &of])).await?.commit.sha;
        }
        Ok(remote.with_logs(remote.ci_jobs(&of).await?).await)
    }

    /// Comments in a run's name. The same text twice in a row is one comment, so that a call
    /// can be repeated.
    pub async fn run_comment(
        &self,
        caller: &Caller,
        run: &RunId,
        new: RunComment,
    ) -> Result<Remark> {
        let remote = self.remote_of(caller, run).await?;
        check_filled(Field::MessageText, &new.body)?;
        let number = match new.number {
            Some(number) => number,
            None => {
                let base = self.cache.project_of(run).await?.base_branch;
                let own = remote.open_between(&run.branch(), &base).await?;
                own.ok_or_else(|| ForgeError::NoOwnPull { run: run.clone() })?.number
            }
        };
        let body = pull_watch::comment(run, &new.body);
        match remote.comments(number).await?.pop().map(Remark::from) {
            Some(last) if last.body.trim() == body => Ok(last),
            _ => {
                remote
                    .remark(&["issues", &number.to_string(), "comments"], json!({ "body": body }))
                    .await
            }
        }
    }

    /// Only while the run works, and only for a hosted one, whose calls its host has decided.
    async fn remote_of(&self, caller: &Caller, run: &RunId) -> Result<RemoteRepository> {
        self.cache.read_as(caller, run, |team, actor| Ok(team.own_branch(&actor, run)?)).await?;
        self.remote(&self.cache.project_of(run).await?).await?.with_api()
    }
}
