//! Pushes one run's branch to the project's repository, and reports each result to the server.

use std::convert::Infallible;
use std::time::Duration;

use kedalio_api::{Client, PushReport};
use tokio::sync::Mutex;

use crate::error::{HostError, Result};
use crate::git::{Destination, RefMove, Remote, WorkTree};
use crate::text::fit_text;

#[derive(Debug)]
pub(crate) struct BranchPublisher {
    pub(crate) tree: WorkTree,
    /// Has the host's token.
    client: Client,
    /// The host and the agent may both push the run's branch.
    pushing: Mutex<()>,
}

impl BranchPublisher {
    pub(crate) fn new(tree: WorkTree, client: Client) -> Self {
        Self { tree, client, pushing: Mutex::new(()) }
    }

    /// Fetches the forge's token each time, so that a replaced token is used at once.
    pub(crate) async fn remote(&self) -> Result<Remote> {
        Remote::new(self.tree.store.clone(), self.client.forge_access(&self.tree.run).await?)
    }

    /// Pushes the run's branch once in each `period` in which it has moved.
    pub(crate) async fn push_periodically(&self, period: Duration) -> Infallible {
        loop {
            tokio::time::sleep(period).await;
            // An unreadable tree is tried again, and at worst reported by the final save.
            if self.tree.has_moved().await.unwrap_or(false) {
                // The server has been told of a failure, and tells the owner.
                let _ = self.push_branch().await;
            }
        }
    }

    /// Pushes the commits of the run's branch, and fails unless they arrive on that branch.
    pub(crate) async fn push_branch(&self) -> Result<()> {
        let _pushing = self.pushing.lock().await;
        let commit = self.tree.branch_commit().await?;
        let sent = async { self.remote().await?.publish_tip(&self.tree.run, &commit).await };
        let status = match sent.await {
            Ok(destination) => status_of(destination),
            Err(error) => failure(format!("Its branch is not pushed: {error}")),
        };
        self.client.report_push(&self.tree.run, &status).await?;
        status.problem.map_or(Ok(()), |problem| Err(HostError::Run(problem)))
    }

    /// Pushes all that was saved, and says whether it is in the repository now.
    pub(crate) async fn push_saved(&self, timeout: Duration) -> Result<bool> {
        let sent = async { self.remote().await?.publish_saved(&self.tree).await };
        let too_slow = || Err(HostError::Run("the push is taking long".to_owned()));
        let sent = tokio::time::timeout(timeout, sent).await.unwrap_or_else(|_| too_slow());
        let is_pushed = sent.is_ok();
        let status = match sent {
            Ok(None) => return Ok(true),
            Ok(Some(destination)) => status_of(destination),
            Err(error) => failure(format!(
                "Its work is not in the repository yet: {error}. The host keeps trying, and the \
                 working tree is kept at {}",
                self.tree.path().display()
            )),
        };
        self.client.report_push(&self.tree.run, &status).await?;
        Ok(is_pushed)
    }

    /// Tells the server that the pushed work is incomplete.
    pub(crate) async fn report_unsaved(&self) -> Result<()> {
        let status = failure("Only a part of its work may be in the repository".to_owned());
        Ok(self.client.report_push(&self.tree.run, &status).await?)
    }

    /// Forwards an agent's own push, which the server has allowed.
    pub(crate) async fn forward(&self, moves: &[RefMove]) -> Result<()> {
        let _pushing = self.pushing.lock().await;
        self.remote().await?.forward(moves).await?;
        let (run, branch) = (&self.tree.run, self.tree.run.branch());
        let own = moves.iter().find(|moved| moved.update.branch() == Some(branch.as_str()));
        if let Some(commit) = own.and_then(|moved| moved.update.commit.clone()) {
            self.tree.store.set_tip(run, &commit).await?;
            self.tree.store.note_published(&branch, &commit).await?;
            self.client.report_push(run, &status_of(Destination::OwnBranch(commit))).await?;
        }
        Ok(())
    }
}

fn status_of(destination: Destination) -> PushReport {
    match destination {
        Destination::OwnBranch(commit) => PushReport { commit: Some(commit), problem: None },
        Destination::OtherBranch(branch) => {
            failure(format!("The repository would not move its branch, so its work is on {branch}"))
        }
    }
}

fn failure(problem: String) -> PushReport {
    PushReport { commit: None, problem: Some(fit_text(problem)) }
}
