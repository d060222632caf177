//! Opening the pull request of a team that is done, and watching it until it is merged or closed.
//!
//! Each look reads the whole pull request, and the team knows which feedback it has had. So a look
//! that is lost or repeated changes when the agent hears of an event, and never how often.

use std::time::Duration;

use chrono::TimeDelta;
use futures_util::{StreamExt, stream};
use kedalio_api::notifications::{Notification, NotificationKind};
use kedalio_api::pull_watch::{self, PullStall};
use kedalio_api::{Project, PullState, RunPull};
use kedalio_core::{Command, Outcome, Refusal, RunId, RunState, RunView, Submission, Team, TeamId};

use super::{Forges, wire};
use crate::background::BackgroundJob;
use crate::clock::now;
use crate::{Caller, Result};

const TICK: Duration = Duration::from_secs(1);
/// Only a crash or a very slow forge lets a look's lease expire.
const LEASE: TimeDelta = TimeDelta::minutes(5);
const LOOKS_AT_ONCE: usize = 8;

/// Whether a pull request needs another look.
#[derive(PartialEq)]
enum Watch {
    GoesOn,
    IsOver,
}

impl Forges {
    /// Refuses a project whose repository can have no pull request.
    pub(crate) async fn check_has_pulls(&self, project: &Project) -> Result<()> {
        self.remote(project).await?.with_api().map(drop)
    }

    /// For a lead's host, once its work is pushed: opens its pull request. What fails here is left
    /// to the watch.
    pub async fn submit(&self, caller: &Caller, run: &RunId) -> Result<RunView> {
        let host = caller.host_for(run)?;
        let read = self.cache.read_team(run.team(), |team| {
            team.may_read_secrets(host, run)?;
            Ok(team.clone())
        });
        let team = read.await?;
        let lead = team.run(&team.lead())?;
        let is_done = lead.ending == Some(Outcome::Done) || lead.state == RunState::Done;
        if is_done
            && team.wants_review()
            && let Err(error) = self.open_for_review(&team).await
        {
            self.report_stall(&team, PullStall::NotOpened, error).await?;
        }
        Ok(team.run(run)?)
    }

    /// Looks at the pull requests that are due. It never returns.
    pub(crate) async fn run_pull_watches(&self) {
        let looks = || async {
            let due = stream::iter(self.store.pull_watches_due(now()).await?);
            let looks = due.map(|team| self.look_under_lease(team)).buffer_unordered(LOOKS_AT_ONCE);
            looks.collect::<Vec<_>>().await.into_iter().collect()
        };
        BackgroundJob::new(&self.store, "pull requests").repeat(TICK, looks).await;
    }

    async fn look_under_lease(&self, id: TeamId) -> Result<()> {
        let lease = now() + LEASE;
        if !self.store.lease_pull_watch(&id, now(), lease).await? {
            return Ok(());
        }
        let team = self.cache.read_team(&id, |team| Ok(team.clone())).await?;
        let lead = team.run(&team.lead())?;
        let (looked, stall) = match team.submission() {
            // Its next end starts the watch again.
            _ if team.outcome() != Some(Outcome::Done) => {
                (Ok(Watch::IsOver), PullStall::NoMoreWork)
            }
            Some(submission) => (self.look(&team, &lead, submission).await, PullStall::Unreadable),
            None => (self.open_for_review(&team).await, PullStall::NotOpened),
        };
        let watch = match looked {
            Ok(watch) => watch,
            Err(error) => self.report_stall(&team, stall, error).await.map(|()| Watch::GoesOn)?,
        };
        let next = lead.ended_at.filter(|_| watch == Watch::GoesOn);
        let next = next.and_then(|ended| pull_watch::next_look(now(), ended));
        self.store.release_pull_watch(&id, lease, next).await
    }

    async fn open_for_review(&self, team: &Team) -> Result<Watch> {
        let (view, head) = (team.view(), team.lead().branch());
        if view.pull.is_some() || view.runs[0].push_problem.is_some() {
            return Ok(Watch::GoesOn);
        }
        let project = self.cache.project_of(&team.lead()).await?;
        let remote = self.remote(&project).await?.with_api()?;
        let commits = remote.comparison(&project.base_branch, &head).await?.commits;
        let commits = wire::all_converted(commits.unwrap_or_default());
        if commits.is_empty() {
            return Ok(Watch::IsOver);
        }
        let about = self.store.firing_of_team(team.id()).await?.and_then(|firing| firing.about);
        let RunPull { title, body } = RunPull::of_team(&view, &commits, about.as_deref());
        let pull = remote.open(&head, &project.base_branch, &title, &body).await?;
        let submit = Command::Submit(Submission { number: pull.number, url: pull.url });
        self.cache.change_team(team.id(), |team| team.handle(submit)).await?;
        Ok(Watch::GoesOn)
    }

    async fn look(&self, team: &Team, lead: &RunView, submission: &Submission) -> Result<Watch> {
        let remote = self.remote(&self.cache.project_of(&lead.id).await?).await?.with_api()?;
        let pull = remote.pull(submission.number).await?;
        // The project may have moved to another repository, where the number means something else.
        if pull.state != PullState::Open || pull.head != lead.id.branch() {
            return Ok(Watch::IsOver);
        }
        let feedback = remote.feedback(&pull, |it| !team.has_had_feedback(&it.key)).await?;
        if feedback.is_empty() || lead.push_problem.is_some() {
            return Ok(Watch::GoesOn);
        }
        let keys = feedback.iter().map(|it| it.key.clone()).collect();
        let feedback = pull_watch::rework_brief(&pull, lead.pushed.as_deref(), &feedback);
        let reworked = self.cache.change_team(team.id(), |team| match team.is_assignment_closed {
            true => Ok(()),
            false => team.handle(Command::Rework { keys, feedback }).map(drop),
        });
        match reworked.await {
            Err(error) if error.refusal().is_none() => return Err(error),
            Err(error) if !matches!(error.refusal(), Some(Refusal::NotDone { .. })) => {
                self.report_stall(team, PullStall::NoMoreWork, error).await?;
            }
            _ => {}
        }
        Ok(Watch::IsOver)
    }

    /// Tells the owner, unless the error can go away by itself.
    async fn report_stall(&self, team: &Team, cause: PullStall, error: crate::Error) -> Result<()> {
        tracing::warn!(team = %team.id(), %error, "a pull request is not seen through");
        if error.is_transient() {
            return Ok(());
        }
        let kind = NotificationKind::PullStalled { run: team.lead(), cause };
        self.store.notify(Notification::alert(team.project(), kind)).await
    }
}
