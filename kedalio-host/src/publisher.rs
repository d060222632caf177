//! Pushes one run's work to the project's repository once it has passed its checks, and reports
//! each result to the server.

use std::convert::Infallible;
use std::time::Duration;

use futures_util::future::select_all;
use kedalio_api::{Client, PushReport};
use kedalio_core::{HeldBack, PushObstacle};
use tokio::sync::Mutex;

use crate::error::{HostError, Result};
use crate::git::{Destination, RefMove, Remote, WorkTree};
use crate::notices::Notices;
use crate::obstacle;
use crate::push_check::PushCheck;
use crate::redactor::Redactor;
use crate::text::fit_text;

const OBSTACLES_REPORTED_MAX: usize = 10;

#[derive(Debug)]
pub(crate) struct BranchPublisher {
    pub(crate) tree: WorkTree,
    /// Has the host's token.
    client: Client,
    secrets: Redactor,
    /// What holds the run's branch back. Locked through a push, since the host and the agent may
    /// both push that branch.
    obstacles: Mutex<Vec<PushObstacle>>,
}

/// What came of pushing all that was saved.
#[derive(Debug)]
pub(crate) enum SavedWork {
    Pushed,
    Failed,
    HeldBack(Vec<PushObstacle>),
}

impl SavedWork {
    /// Whether another attempt would end the same.
    pub(crate) fn is_final(&self) -> bool {
        match self {
            Self::Pushed => true,
            Self::Failed => false,
            Self::HeldBack(obstacles) => obstacles.iter().all(PushObstacle::is_final),
        }
    }
}

impl BranchPublisher {
    pub(crate) fn new(tree: WorkTree, client: Client, secrets: Redactor) -> Self {
        Self { tree, client, secrets, obstacles: Mutex::default() }
    }

    /// Fetches the forge's token each time, so that a replaced token is used at once.
    pub(crate) async fn remote(&self) -> Result<Remote> {
        Remote::new(self.tree.store.clone(), self.client.forge_access(&self.tree.run).await?)
    }

    pub(crate) fn check(&self) -> PushCheck<'_> {
        PushCheck { tree: &self.tree, client: &self.client, secrets: &self.secrets }
    }

    /// Pushes the run's branch once in each `period` in which it has moved, and when a request that
    /// held it back is answered. The agent is told of each new obstacle.
    pub(crate) async fn push_periodically(
        &self,
        period: Duration,
        notices: &Notices,
    ) -> Infallible {
        let mut told = None;
        loop {
            let obstacles = self.obstacles.lock().await.clone();
            let text = (!obstacles.is_empty()).then(|| obstacle::for_agent(&obstacles));
            if let Some(text) = text.clone().filter(|_| text != told) {
                notices.add(text);
            }
            told = text;
            self.wait_for_answer(&obstacles, period).await;
            // An unreadable tree is tried again, and at worst reported by the final save. A branch
            // that was held back may have been reset to what is pushed already.
            if !obstacles.is_empty() || self.tree.has_moved().await.unwrap_or(false) {
                // The server has been told of a failure, and tells the owner.
                let _ = self.push_branch().await;
            }
        }
    }

    /// Waits until a request among `obstacles` has ended, and says whether one did in time.
    pub(crate) async fn wait_for_answer(
        &self,
        obstacles: &[PushObstacle],
        timeout: Duration,
    ) -> bool {
        let answered = async {
            let requests = obstacles.iter().filter_map(PushObstacle::request);
            let ends: Vec<_> = requests.map(|id| Box::pin(self.check().end_of(id))).collect();
            if ends.is_empty() {
                std::future::pending::<()>().await;
            }
            select_all(ends).await;
        };
        tokio::time::timeout(timeout, answered).await.is_ok()
    }

    /// Pushes the commits of the run's branch, and fails unless they arrive on that branch.
    pub(crate) async fn push_branch(&self) -> Result<()> {
        let (run, mut obstacles) = (&self.tree.run, self.obstacles.lock().await);
        obstacles.clear();
        let commit = self.tree.branch_commit().await?;
        let sent = async {
            let remote = self.remote().await?;
            *obstacles =
                self.check().commits(&remote, std::slice::from_ref(&commit)).await?.obstacles;
            if obstacles.is_empty() {
                return remote.publish_tip(run, &commit).await.map(status_of);
            }
            self.tree.store.set_tip(run, &commit).await?;
            Ok(PushReport { held_back: self.held_back(&obstacles), ..PushReport::default() })
        };
        let not_pushed = |error| self.failure(&format!("Its branch is not pushed: {error}"));
        let status = sent.await.unwrap_or_else(not_pushed);
        self.client.report_push(run, &status).await?;
        match status.problem {
            Some(problem) => Err(HostError::Run(problem)),
            None if obstacles.is_empty() => Ok(()),
            None => Err(HostError::Run(obstacle::for_agent(&obstacles))),
        }
    }

    /// Pushes all that was saved, but for the commits that are held back.
    pub(crate) async fn push_saved(&self, timeout: Duration) -> Result<SavedWork> {
        let (run, tree) = (&self.tree.run, self.tree.path());
        let sent = async {
            let remote = self.remote().await?;
            let commits = self.tree.unpublished().await?;
            if commits.is_empty() {
                return Ok(None);
            }
            let mut checked = self.check().commits(&remote, &commits).await?;
            let mut destination = remote.publish_saved(run, &checked.cleared).await?;
            // A stray file must not hold back the commits, which a periodic push would have taken.
            if destination.is_none()
                && let Some(commit) = self.tree.unpublished_below(&commits[0]).await?
            {
                let below = self.check().commits(&remote, std::slice::from_ref(&commit)).await?;
                if below.obstacles.is_empty() {
                    destination = Some(remote.publish_branch(run, &commit).await?);
                }
                below.obstacles.into_iter().for_each(|obstacle| checked.add(obstacle));
            }
            Ok(Some((destination, checked.obstacles)))
        };
        let too_slow = || Err(HostError::Run("the push is taking long".to_owned()));
        let (outcome, status) = match tokio::time::timeout(timeout, sent)
            .await
            .unwrap_or_else(|_| too_slow())
        {
            Ok(None) => return Ok(SavedWork::Pushed),
            Ok(Some((Some(destination), obstacles))) if obstacles.is_empty() => {
                (SavedWork::Pushed, status_of(destination))
            }
            Ok(Some((destination, obstacles))) => {
                let pushed = destination.map(status_of).unwrap_or_default();
                let status = PushReport { held_back: self.held_back(&obstacles), ..pushed };
                (SavedWork::HeldBack(obstacles), status)
            }
            Err(error) => {
                let problem = format!(
                    "Its work is not in the repository yet: {error}. The host keeps trying, and the \
                     working tree is kept at {}",
                    tree.display()
                );
                (SavedWork::Failed, self.failure(&problem))
            }
        };
        self.client.report_push(run, &status).await?;
        Ok(outcome)
    }

    /// Tells the server that the pushed work is incomplete.
    pub(crate) async fn report_unsaved(&self) -> Result<()> {
        let status = self.failure("Only a part of its work may be in the repository");
        Ok(self.client.report_push(&self.tree.run, &status).await?)
    }

    /// Forwards an agent's own push, which the gate has checked.
    pub(crate) async fn forward(&self, moves: &[RefMove]) -> Result<()> {
        let mut obstacles = self.obstacles.lock().await;
        self.remote().await?.forward(moves).await?;
        let (run, branch) = (&self.tree.run, self.tree.run.branch());
        let own = moves.iter().find(|moved| moved.update.branch() == Some(branch.as_str()));
        if let Some(commit) = own.and_then(|moved| moved.update.commit.clone()) {
            obstacles.clear();
            self.tree.store.set_tip(run, &commit).await?;
            self.tree.store.note_published(&branch, &commit).await?;
            self.client.report_push(run, &status_of(Destination::OwnBranch(commit))).await?;
        }
        Ok(())
    }

    fn held_back(&self, obstacles: &[PushObstacle]) -> Option<HeldBack> {
        (!obstacles.is_empty()).then(|| HeldBack {
            obstacles: obstacles.iter().take(OBSTACLES_REPORTED_MAX).cloned().collect(),
            tree: self.tree.path().display().to_string(),
            fetch: self.tree.store.fetch_command(&self.tree.run),
        })
    }

    /// It is blanked before it is cut, since a cut could split a secret.
    fn failure(&self, problem: &str) -> PushReport {
        let problem = Some(fit_text(self.secrets.redact(problem).into_owned()));
        PushReport { problem, ..PushReport::default() }
    }
}

fn status_of(destination: Destination) -> PushReport {
    let (commit, problem) = match destination {
        Destination::OwnBranch(commit) => (Some(commit), None),
        Destination::OtherBranch(branch) => {
            let why = "The repository would not move its branch";
            (None, Some(format!("{why}, so its work is on {branch}")))
        }
    };
    PushReport { commit, problem, held_back: None }
}
