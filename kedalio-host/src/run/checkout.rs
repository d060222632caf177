//! Creates a run's working tree, and moves it to the commit that the run starts from.

use std::time::Duration;

use kedalio_api::ClaimedRun;
use tokio_util::sync::CancellationToken;

use super::agent::Agent;
use crate::context::HostContext;
use crate::error::{HostError, Result};
use crate::fs_util::remove_folder;
use crate::git::{Checkout, WorkTree};
use crate::setup::stale_notice;

/// How long a child waits for its parent's tree, when both were started from outside at once.
const PARENT_TIMEOUT: Duration = Duration::from_secs(300);
const PARENT_PAUSE: Duration = Duration::from_millis(100);

/// The commits of a new tree that no agent has used yet.
pub(super) struct NewTree {
    /// What is checked out. With a set-up command, that is the commit that the team started from.
    current: Checkout,
    /// Where the run starts, or where it ended if it is resumed.
    own: Checkout,
}

/// Creates the run's tree, marked as unready.
pub(super) async fn check_out(
    host: &HostContext,
    claimed: &ClaimedRun,
    agent: &Agent,
    stop: &CancellationToken,
) -> Result<NewTree> {
    let ClaimedRun { run, repository, base_branch, .. } = claimed;
    let saved = agent.tree().saved_commit().await;
    let start = match (saved.or(run.pushed.clone()).or(run.start.clone()), &run.parent) {
        (None, Some(parent)) => {
            let parent = host.work_tree(parent, repository).needing_sandbox(claimed.is_sandboxed);
            let commit = tokio::time::timeout(PARENT_TIMEOUT, commit_of(&parent));
            let commit = stop.run_until_cancelled(commit).await.and_then(Result::ok);
            Some(commit.ok_or(HostError::Run("its parent has no commit to start from".into()))?)
        }
        (start, _) => start,
    };
    let remote = agent.publisher.remote().await?;
    let commits = stop.run_until_cancelled(async {
        let own = remote.begin(&run.id, base_branch, start.as_deref()).await?;
        // Only a lead's start comes from the owner. A child's is chosen by an agent, so the set-up
        // command must not trust it.
        let named = run.start.as_deref().filter(|_| run.parent.is_none());
        // Recorded even with no set-up command, since the project may get one later.
        let team_start = remote.team_start(&run.id, named).await;
        let own = remote.complete(&own, team_start.as_deref().ok()).await?;
        let current = match team_start {
            _ if claimed.setup.is_none() => own.clone(),
            Ok(first) if first == own.commit => own.clone(),
            first => {
                let first = first?;
                remote.complete(&first, Some(&first)).await?
            }
        };
        Ok::<_, HostError>(NewTree { current, own })
    });
    let new_tree = commits.await.ok_or(HostError::Run("it ended before it began".into()))??;
    // An earlier home folder holds what the agent wrote there.
    remove_folder(&host.folder.sandbox(&run.id)).await?;
    agent.tree().mark_unready()?;
    agent.tree().create(base_branch, &new_tree.current, &new_tree.own).await?;
    Ok(new_tree)
}

/// Moves a tree that is set up to the run's own commit, and adds its ended children's branches.
pub(super) async fn make_ready(
    claimed: &ClaimedRun,
    agent: &Agent,
    new_tree: &NewTree,
) -> Result<()> {
    let (run, NewTree { current, own }) = (&claimed.run, new_tree);
    agent.tree().advance(current, own).await?;
    if let Some(setup) = claimed.setup.as_ref().filter(|_| current.commit != own.commit) {
        let changed = agent.tree().store.changed_paths(&current.commit, &own.commit).await?;
        if let Some(notice) = stale_notice(&setup.command, &changed) {
            agent.notices.add(notice);
        }
    }
    if run.resumes > 0 {
        for below in agent.client.tree(&run.id).await?.iter().filter(|below| !below.state.is_live())
        {
            agent.tree().receive(&below.id).await?;
        }
    }
    agent.tree().mark_ready()
}

/// The commit that is checked out in a parent's tree, or else its last saved one.
async fn commit_of(parent: &WorkTree) -> String {
    loop {
        if !parent.is_unready()
            && let Ok(commit) = parent.current_commit().await
        {
            return commit;
        }
        if let Some(commit) = parent.saved_commit().await {
            return commit;
        }
        tokio::time::sleep(PARENT_PAUSE).await;
    }
}
