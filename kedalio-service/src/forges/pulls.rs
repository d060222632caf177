//! Pull requests: listing, opening, commenting on, reviewing and merging them.

use std::time::Duration;

use kedalio_api::notifications::{Notification, PullLink};
use kedalio_api::pending_changes::Preview;
use kedalio_api::{
    Diff, Merge, NewComment, NewPull, NewReview, Page, Pull, PullState, Remark, ReviewKind, RunPull,
};
use kedalio_core::RunId;
use kedalio_core::validate::{check_branch, check_commit};
use reqwest::{Method, StatusCode, Url};
use serde_json::json;

use super::{Forges, RemoteRepository, wire};
use crate::store::Operation;
use crate::{Caller, ForgeObjection, InvalidInput, Result};

/// Gitea gives one answer for a conflict and for a check that is still running.
const MERGE_TRIES: u32 = 8;
const MERGE_PAUSE: Duration = Duration::from_secs(1);

impl Forges {
    /// One page of a project's open pull requests, or of all of them. Pages count from 1.
    pub async fn pulls(
        &self,
        caller: &Caller,
        project: &str,
        all: bool,
        page: u32,
    ) -> Result<Page<Pull>> {
        self.browse(caller, project).await?.pulls(all, page).await
    }

    /// One pull request.
    pub async fn pull(&self, caller: &Caller, project: &str, number: u64) -> Result<Pull> {
        self.browse(caller, project).await?.pull(number).await
    }

    /// What a pull request changes.
    pub async fn pull_diff(&self, caller: &Caller, project: &str, number: u64) -> Result<Diff> {
        self.browse(caller, project).await?.diff(&["pulls"], &number.to_string()).await
    }

    /// A pull request's comments and reviews, the oldest first.
    pub async fn remarks(
        &self,
        caller: &Caller,
        project: &str,
        number: u64,
    ) -> Result<Vec<Remark>> {
        Ok(wire::all_converted(self.browse(caller, project).await?.remarks(number).await?))
    }

    /// Opens a pull request, or finds the one that is open between the same branches.
    pub async fn open_pull(&self, caller: &Caller, project: &str, new: NewPull) -> Result<Pull> {
        let project = self.owners_project(caller, project).await?;
        let base = new.base.as_ref().unwrap_or(&project.base_branch);
        self.remote(&project).await?.with_api()?.open(&new.head, base, &new.title, &new.body).await
    }

    /// The pull request that is open from a branch into the project's base branch, if there is one.
    pub async fn pull_from(
        &self,
        caller: &Caller,
        project: &str,
        head: &str,
    ) -> Result<Option<Pull>> {
        let project = self.owners_project(caller, project).await?;
        self.remote(&project).await?.with_api()?.open_between(head, &project.base_branch).await
    }

    /// Opens a pull request from a run's own branch into its project's base branch.
    pub async fn open_run_pull(&self, caller: &Caller, run: &RunId, new: RunPull) -> Result<Pull> {
        let head = self.cache.read_as(caller, run, |team, actor| Ok(team.own_branch(&actor, run)?));
        let head = head.await?;
        let project = self.cache.project_of(run).await?;
        let remote = self.remote(&project).await?.with_api()?;
        let new = new.screened();
        let pull = remote.open(&head, &project.base_branch, &new.title, &new.body).await?;
        let link = PullLink { number: pull.number, url: pull.url.clone() };
        self.store.notify(Notification::of_pull(&project.name, run.clone(), link)).await?;
        Ok(pull)
    }

    /// Comments on a pull request.
    pub async fn comment(
        &self,
        caller: &Caller,
        project: &str,
        number: u64,
        new: NewComment,
    ) -> Result<Remark> {
        let remote = self.browse(caller, project).await?;
        // Issues and pull requests share their numbers and this call.
        remote.pull(number).await?;
        remote.remark(&["issues", &number.to_string(), "comments"], json!({"body": new.body})).await
    }

    /// Reviews a pull request.
    pub async fn review(
        &self,
        caller: &Caller,
        project: &str,
        number: u64,
        new: NewReview,
    ) -> Result<Remark> {
        let remote = self.browse(caller, project).await?;
        let event = match new.review {
            ReviewKind::Approve if remote.is_github() => "APPROVE",
            // Gitea takes GitHub's word too, but then leaves the review unsent.
            ReviewKind::Approve => "APPROVED",
            ReviewKind::RequestChanges => "REQUEST_CHANGES",
            ReviewKind::Comment => "COMMENT",
        };
        let review = json!({"event": event, "body": new.body});
        remote.remark(&["pulls", &number.to_string(), "reviews"], review).await
    }

    /// Merges a pull request, if its tip is still the one that was reviewed.
    pub async fn merge(
        &self,
        caller: &Caller,
        project: &str,
        number: u64,
        merge: Merge,
    ) -> Result<Pull> {
        let project = self.owners_project(caller, project).await?;
        self.refresh_protected_branches(&project).await?;
        let project = self.settings.project(&project.name).await?;
        let remote = self.remote(&project).await?.with_api()?;
        check_commit(Some(&merge.commit))?;
        let pull = remote.pull(number).await?;

        let mut settings = self.store.lock_settings().await?;
        let preview = Preview::of_merge(&project, &settings.all().await?, &pull, &merge);
        let operation =
            Operation::Merge { project: project.name.clone(), number, merge: merge.clone() };
        self.gate.admit(caller, settings, operation, preview).await?.commit().await?;
        let merged = remote.merge(number, &merge).await;
        match &merged {
            // The merge stands if its branch cannot be deleted, and a later pruning finds that.
            Ok(_) => drop(self.delete_merged_branch(&project, &remote, &pull).await),
            Err(error) => self.gate.record_failure(caller, error).await?,
        }
        merged
    }
}

impl RemoteRepository {
    pub(super) fn pulls_url(&self, all: bool) -> Url {
        let mut url = self.url(&["pulls"]);
        url.query_pairs_mut().append_pair("state", if all { "all" } else { "open" });
        url
    }

    pub(super) async fn pulls(&self, all: bool, page: u32) -> Result<Page<Pull>> {
        let response = self.client.get_page(&self.pulls_url(all), page).await?;
        Ok(wire::converted::<wire::Pull, _>(self.client.read_page(response, page)?))
    }

    /// A pull request's comments and reviews, the oldest first.
    pub(super) async fn remarks(&self, number: u64) -> Result<Vec<wire::Remark>> {
        let (mut remarks, number) = (self.comments(number).await?, number.to_string());
        remarks.extend(self.client.all(self.url(&["pulls", &number, "reviews"])).await?);
        remarks.retain(wire::Remark::is_published);
        if self.is_github() {
            remarks.extend(self.client.all(self.url(&["pulls", &number, "comments"])).await?);
        }
        for review in Vec::from_iter(remarks.iter().filter_map(wire::Remark::id_with_comments)) {
            let url = self.url(&["pulls", &number, "reviews", &review.to_string(), "comments"]);
            remarks.extend(Vec::from(self.client.get::<wire::List<wire::Remark>>(url).await?));
        }
        remarks.retain(|remark| !remark.says_nothing());
        remarks.sort_by_key(wire::Remark::date);
        Ok(remarks)
    }

    /// The plain comments of an issue or a pull request.
    pub(super) async fn comments(&self, number: u64) -> Result<Vec<wire::Remark>> {
        self.client.all(self.url(&["issues", &number.to_string(), "comments"])).await
    }

    pub(super) async fn pull(&self, number: u64) -> Result<Pull> {
        Ok(self.client.get::<wire::Pull>(self.url(&["pulls", &number.to_string()])).await?.into())
    }

    pub(super) async fn open(
        &self,
        head: &str,
        base: &str,
        title: &str,
        body: &str,
    ) -> Result<Pull> {
        [head, base].into_iter().try_for_each(check_branch)?;
        if title.trim().is_empty() {
            return Err(InvalidInput::PullNeedsTitle.into());
        }
        let new = json!({"head": head, "base": base, "title": title, "body": body});
        let response = self.client.send(self.request(Method::POST, &["pulls"]).json(&new)).await?;
        if matches!(response.status, StatusCode::CONFLICT | StatusCode::UNPROCESSABLE_ENTITY)
            && let Some(same) = self.open_between(head, base).await?
        {
            return Ok(same);
        }
        Ok(self.client.read::<wire::Pull>(response)?.into())
    }

    pub(super) async fn open_between(&self, head: &str, base: &str) -> Result<Option<Pull>> {
        let open: Vec<wire::Pull> = self.client.all(self.pulls_url(false)).await?;
        Ok(open.into_iter().find(|pull| pull.joins(head, base)).map(Pull::from))
    }

    pub(super) async fn remark(
        &self,
        segments: &[&str],
        body: serde_json::Value,
    ) -> Result<Remark> {
        let response = self.client.send(self.request(Method::POST, segments).json(&body)).await?;
        Ok(self.client.read::<wire::Remark>(response)?.into())
    }

    async fn merge(&self, number: u64, Merge { commit, method }: &Merge) -> Result<Pull> {
        let (verb, body) = if self.is_github() {
            (Method::PUT, json!({"merge_method": method, "sha": commit}))
        } else {
            (Method::POST, json!({"Do": method, "head_commit_id": commit}))
        };
        let path = ["pulls", &number.to_string(), "merge"];
        let mut tries = 1;
        loop {
            let response = self.client.send(self.request(verb.clone(), &path).json(&body)).await?;
            if !matches!(response.status, StatusCode::METHOD_NOT_ALLOWED | StatusCode::CONFLICT) {
                self.client.checked(response)?;
                return self.pull(number).await;
            }
            let (pull, error_text) = (self.pull(number).await?, response.error_text());
            let [head, base, tip] =
                [&pull.head, &pull.base, &pull.commit].map(|name| self.client.quote(name));
            let why = match pull.state {
                _ if pull.commit != *commit => ForgeObjection::PullHeadMoved { head, tip },
                PullState::Merged => return Ok(pull),
                PullState::Open if pull.is_draft => ForgeObjection::PullIsDraft,
                PullState::Open if error_text.contains("try again") && tries < MERGE_TRIES => {
                    tries += 1;
                    tokio::time::sleep(MERGE_PAUSE).await;
                    continue;
                }
                PullState::Open if pull.mergeable == Some(false) => {
                    ForgeObjection::PullConflicts { head, base }
                }
                PullState::Open | PullState::Closed => self.client.objection(&response),
            };
            return Err(self.client.refused(why));
        }
    }
}
