//! Getting one run's work to the project's repository, and telling the server how that goes.

use std::convert::Infallible;
use std::time::Duration;

use kedalio_api::{Client, Published};
use kedalio_core::RunId;
use tokio::sync::Mutex;

use super::clipped;
use crate::error::HostError;
use crate::git::{Arrival, Move, Remote, Tree};
use crate::host::Site;

#[derive(Debug)]
pub(crate) struct Courier {
    pub(crate) tree: Tree,
    /// Has the host's token.
    client: Client,
    /// The host and the agent may both push the run's branch.
    sending: Mutex<()>,
}

impl Courier {
    pub(super) fn new(site: &Site, run: &RunId, repository: &str) -> Self {
        let tree = Tree::new(site.store(repository), run.clone(), site.folder.worktree(run));
        Self { tree, client: site.client.clone(), sending: Mutex::new(()) }
    }

    pub(super) fn needing_sandbox(self, needs_sandbox: bool) -> Self {
        Self { tree: self.tree.needing_sandbox(needs_sandbox), ..self }
    }

    /// Asks for the token each time, so that one that the owner has replaced is used at once.
    pub(crate) async fn remote(&self) -> Result<Remote, HostError> {
        Remote::new(self.tree.store().clone(), self.client.forge_access(self.tree.run()).await?)
    }

    /// Pushes the run's branch once in each `period` in which it has moved.
    pub(super) async fn keep_up(&self, period: Duration) -> Infallible {
        loop {
            tokio::time::sleep(period).await;
            // A tree that cannot be read just now is tried again, and the last save reports it.
            if self.tree.has_moved().await.unwrap_or(false) {
                // The server has been told of a failure, and tells the owner.
                let _ = self.send_branch().await;
            }
        }
    }

    /// Pushes the commits of the run's branch, and fails unless they arrive on that branch.
    pub(super) async fn send_branch(&self) -> Result<(), HostError> {
        let _sending = self.sending.lock().await;
        let commit = self.tree.branch_commit().await?;
        let sent = async { self.remote().await?.publish_tip(self.tree.run(), &commit).await };
        let news = match sent.await {
            Ok(arrival) => news_of(arrival),
            Err(error) => failure(format!("Its branch is not pushed: {error}")),
        };
        self.client.published(self.tree.run(), &news).await?;
        news.problem.map_or(Ok(()), |problem| Err(HostError::Run(problem)))
    }

    /// Pushes all that was saved, and says whether it is in the repository now.
    pub(super) async fn send_saved(&self, patience: Duration) -> Result<bool, HostError> {
        let sent = async { self.remote().await?.publish_saved(&self.tree).await };
        let late = || Err(HostError::Run("the push is taking long".to_owned()));
        let sent = tokio::time::timeout(patience, sent).await.unwrap_or_else(|_| late());
        let has_arrived = sent.is_ok();
        let news = match sent {
            Ok(None) => return Ok(true),
            Ok(Some(arrival)) => news_of(arrival),
            Err(error) => failure(format!(
                "Its work is not in the repository yet: {error}. The host keeps trying, and the \
                 working tree is kept at {}",
                self.tree.path().display()
            )),
        };
        self.client.published(self.tree.run(), &news).await?;
        Ok(has_arrived)
    }

    /// Says that what has arrived is not all of the run's work.
    pub(super) async fn report_unsaved(&self) -> Result<(), HostError> {
        let news = failure("Only a part of its work may be in the repository".to_owned());
        Ok(self.client.published(self.tree.run(), &news).await?)
    }

    /// Passes on a push of the agent's, which the server has allowed.
    pub(crate) async fn pass_on(&self, moves: &[Move]) -> Result<(), HostError> {
        let _sending = self.sending.lock().await;
        self.remote().await?.pass_on(moves).await?;
        let (run, branch) = (self.tree.run(), self.tree.run().branch());
        let own = moves.iter().find(|it| it.update.branch() == Some(branch.as_str()));
        if let Some(commit) = own.and_then(|it| it.update.commit.clone()) {
            self.tree.store().set_tip(run, &commit).await?;
            self.tree.store().note_published(&branch, &commit).await?;
            self.client.published(run, &news_of(Arrival::OnItsBranch(commit))).await?;
        }
        Ok(())
    }
}

fn news_of(arrival: Arrival) -> Published {
    match arrival {
        Arrival::OnItsBranch(commit) => Published { commit: Some(commit), problem: None },
        Arrival::Diverted(branch) => {
            failure(format!("The repository would not move its branch, so its work is on {branch}"))
        }
    }
}

fn failure(problem: String) -> Published {
    Published { commit: None, problem: Some(clipped(problem)) }
}
