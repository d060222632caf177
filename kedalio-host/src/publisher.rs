//! Pushes one run's work to the project's repository once it has passed its checks, and reports
//! each result to the server.

use std::convert::Infallible;
use std::time::Duration;

use futures_util::future::select_all;
use kedalio_api::{Client, PushReport};
use kedalio_core::{HeldBack, PushFinding, PushObstacle};
use tokio::sync::Mutex;

use crate::error::{HostError, Result};
use crate::git::{Destination, RefMove, Remote, WorkTree};
use crate::notices::Notices;
use crate::obstacle;
use crate::push_check::{Ask, PushCheck};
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
    /// The findings that the agent has been told of.
    told: parking_lot::Mutex<Vec<PushFinding>>,
}

/// What came of pushing all that was saved.
#[derive(Debug)]
pub(crate) enum SavedWork {
    Pushed,
    Failed,
    /// The repository answered, and would not take it.
    Refused,
    /// It took the agent's commits, and not what the host saved on top of them.
    SaveRefused,
    HeldBack(Vec<PushObstacle>),
}

/// How far a push of saved work has come.
#[derive(Default)]
struct Sent {
    destination: Option<Destination>,
    obstacles: Vec<PushObstacle>,
    /// Whether every commit that the agent made is in the repository.
    has_all_commits: bool,
}

impl SavedWork {
    /// Whether another attempt would end the same.
    pub(crate) fn is_final(&self) -> bool {
        match self {
            Self::Pushed | Self::SaveRefused => true,
            Self::Failed | Self::Refused => false,
            Self::HeldBack(obstacles) => obstacles.iter().all(PushObstacle::is_final),
        }
    }
}

impl BranchPublisher {
    pub(crate) fn new(tree: WorkTree, client: Client, secrets: Redactor) -> Self {
        Self { tree, client, secrets, obstacles: Mutex::default(), told: Default::default() }
    }

    /// Fetches the forge's token each time, so that a replaced token is used at once.
    pub(crate) async fn remote(&self) -> Result<Remote> {
        Remote::new(self.tree.store.clone(), self.client.forge_access(&self.tree.run).await?)
    }

    pub(crate) fn check(&self) -> PushCheck<'_> {
        let ask = Ask::WhenRepeated(&self.told);
        PushCheck { tree: &self.tree, client: &self.client, secrets: &self.secrets, ask }
    }

    /// What screening finds in the run's branch now, so that its agent can mend that before it ends.
    /// Nobody is asked.
    pub(crate) async fn screen_branch(&self) -> Result<Vec<PushObstacle>> {
        let commit = self.tree.branch_commit().await?;
        if self.tree.store.is_known(&self.tree.run, &commit).await? {
            return Ok(Vec::new());
        }
        let check = PushCheck { ask: Ask::Never, ..self.check() };
        Ok(check.screen(&self.remote().await?, &[commit]).await?.obstacles)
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
        let mut sent = Sent::default();
        let too_slow = || Err(HostError::Run("the push is taking long".to_owned()));
        let ended = tokio::time::timeout(timeout, self.send_saved(&mut sent)).await;
        let Sent { destination, obstacles, has_all_commits } = sent;
        let (pushed, tree) = (destination.map(status_of), self.tree.path().display());
        let (outcome, status) = match (ended.unwrap_or_else(|_| too_slow()), pushed) {
            (Ok(()), None) if obstacles.is_empty() => return Ok(SavedWork::Pushed),
            (Ok(()), Some(pushed)) if obstacles.is_empty() => (SavedWork::Pushed, pushed),
            (Ok(()), pushed) => {
                let held_back = self.held_back(&obstacles);
                (
                    SavedWork::HeldBack(obstacles),
                    PushReport { held_back, ..pushed.unwrap_or_default() },
                )
            }
            (Err(error), pushed) => {
                let (outcome, what, next) = match error {
                    HostError::Rejected { .. } if has_all_commits => (
                        SavedWork::SaveRefused,
                        "Its commits are pushed, but not what it left uncommitted",
                        "The",
                    ),
                    HostError::Rejected { .. } => (
                        SavedWork::Refused,
                        "Its work is not in the repository yet",
                        "The host tries again for about an hour, and the",
                    ),
                    _ => (
                        SavedWork::Failed,
                        "Its work is not in the repository yet",
                        "The host keeps trying, and the",
                    ),
                };
                let problem = format!("{what}: {error}. {next} working tree is kept at {tree}");
                let commit = pushed.and_then(|pushed| pushed.commit);
                (outcome, PushReport { commit, ..self.failure(&problem) })
            }
        };
        self.client.report_push(&self.tree.run, &status).await?;
        Ok(outcome)
    }

    /// The agent's own commits go first and by themselves, so that nothing which it left lying about
    /// can keep them out. Nor does one refusal keep out the commits after it.
    async fn send_saved(&self, sent: &mut Sent) -> Result<()> {
        let (run, remote) = (&self.tree.run, self.remote().await?);
        let commits = self.tree.unpublished().await?;
        let Some(tip) = commits.first() else { return Ok(()) };
        let check = PushCheck { ask: Ask::Now, ..self.check() };
        let (mut checked, is_save) =
            tokio::try_join!(check.commits(&remote, &commits), self.tree.saved_on(tip))?;
        let mut refusal = None;
        if let Some(below) = &is_save
            && !self.tree.store.is_known(run, below).await?
        {
            let mut obstacles = Vec::new();
            if !checked.cleared.contains(tip) {
                obstacles = check.commits(&remote, std::slice::from_ref(below)).await?.obstacles;
            }
            if obstacles.is_empty() {
                match remote.publish_branch(run, below).await {
                    Err(error @ HostError::Rejected { .. }) => refusal = Some(error),
                    outcome => sent.destination = Some(outcome?),
                }
            }
            obstacles.into_iter().for_each(|obstacle| checked.add(obstacle));
        }
        let mut has_all_commits = refusal.is_none() && checked.obstacles.is_empty();
        sent.obstacles = checked.obstacles;
        for commit in &checked.cleared {
            match remote.publish_saved(run, commit).await {
                Ok(Some(destination)) => (sent.destination, refusal) = (Some(destination), None),
                Ok(None) => {}
                Err(error @ HostError::Rejected { .. }) => {
                    has_all_commits &= commit == tip && is_save.is_some();
                    refusal = refusal.or(Some(error));
                }
                Err(error) => return Err(error),
            }
        }
        // With no commit of the agent's, a refusal says nothing about the save in particular.
        let published = self.tree.store.has_published(run).await;
        sent.has_all_commits = has_all_commits && published;
        refusal.map_or(Ok(()), Err)
    }

    /// Tells the server that the pushed work is incomplete.
    pub(crate) async fn report_unsaved(&self) -> Result<()> {
        let status = self.failure("Only a part of its work may be in the repository");
        Ok(self.client.report_push(&self.tree.run, &status).await?)
    }

    /// Forwards an agent's own push, which the gate has checked.
    pub(crate) async fn forward(&self, moves: &[RefMove]) -> Result<()> {
        let mut obstacles = self.obstacles.lock().await;
        let remote = self.remote().await?;
        remote.forward(moves).await?;
        let (run, branch) = (&self.tree.run, self.tree.run.branch());
        let own = moves.iter().find(|moved| moved.update.branch() == Some(branch.as_str()));
        if let Some(commit) = own.and_then(|moved| moved.update.commit.clone()) {
            obstacles.clear();
            self.tree.store.set_tip(run, &commit).await?;
            self.tree.store.note_published(&branch, &commit).await?;
            self.client
                .report_push(run, &status_of(Destination::OwnBranch(commit.clone())))
                .await?;
            remote.update_shared(run, &commit).await?;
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
