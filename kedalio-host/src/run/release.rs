//! Saves and pushes a run's work once its processes are gone, and releases the run to the server.

use std::path::Path;
use std::time::Duration;

use kedalio_api::{ClaimedRun, Release};
use kedalio_core::{Outcome, RunState, Usd};

use super::agent::Agent;
use super::pending_push::PendingPush;
use crate::context::HostContext;
use crate::error::Result;
use crate::git::LeftOut;
use crate::publisher::SavedWork;

/// How long an end, or a shutdown, waits for its push.
const LAST_PUSH_TIMEOUT: Duration = Duration::from_secs(30);
/// How many of the files that stay behind in a tree are named.
const NAMED_FILES_MAX: usize = 20;
/// For a run that this host has no trace of, as when another machine has taken its name.
const TREE_MISSING: &str =
    "Its host came back without its working tree, so only what it had pushed is saved";

/// Saves and pushes the run's work. If the run is ending it is released, and its tree is deleted
/// once all that it holds is in the repository.
pub(super) async fn save_and_release(
    host: &HostContext,
    claimed: ClaimedRun,
    agent: &Agent,
) -> Result<()> {
    let (id, tree) = (&claimed.run.id, agent.tree());
    tree.discard_if_unready().await?;
    let left_out = if tree.path().exists() { tree.save(agent).await } else { Ok(LeftOut::new()) };
    agent.ledger.flush().await?;
    let is_submitted =
        claimed.pull_request && agent.client.run(id).await?.ending == Some(Outcome::Done);
    // If this fails, so does the push, which is reported.
    if is_submitted && let Ok(remote) = agent.publisher.remote().await {
        remote.share(id).await?;
    }
    let outcome = agent.publisher.push_saved(LAST_PUSH_TIMEOUT).await?;
    let is_pushed = matches!(outcome, SavedWork::Pushed);
    if agent.client.run(id).await?.is_active() {
        return left_out.map(drop);
    }
    if left_out.is_err() && is_pushed {
        agent.publisher.report_unsaved().await?;
    }
    if is_submitted && is_pushed {
        agent.host_client.submit(id).await?;
    }
    let problem = problem(left_out, tree.path()).map(|text| agent.fit_text(&text));
    let pending_push =
        PendingPush { repository: claimed.repository, keeps_tree: problem.is_some() };
    if is_pushed {
        pending_push.clean_up(host, tree).await?;
    } else if !outcome.is_final() {
        pending_push.record(host, id)?;
    }
    let commit = tree.saved_commit().await;
    let has_worked = claimed.run.state == RunState::Lost || claimed.run.spent > Usd::ZERO;
    let is_missing = has_worked && commit.is_none();
    let problem = problem.or(is_missing.then(|| TREE_MISSING.to_owned()));
    Ok(agent.host_client.release(id, &Release { commit, problem }).await?)
}

/// What the owner and the parent should know about a save.
fn problem(left_out: Result<LeftOut>, tree: &Path) -> Option<String> {
    let what = match left_out {
        Err(error) => format!("Its work could not be saved: {error}"),
        Ok(files) if files.is_empty() => return None,
        Ok(files) => {
            let named = files.iter().take(NAMED_FILES_MAX).map(|(path, why)| {
                format!("{} ({why})", path.strip_prefix(tree).unwrap_or(path).display())
            });
            let more = files.len().checked_sub(NAMED_FILES_MAX).filter(|more| *more > 0);
            let named: Vec<_> = named.chain(more.map(|more| format!("and {more} more"))).collect();
            format!("These are not committed: {}", named.join(", "))
        }
    };
    Some(format!("{}. The working tree is kept at {}", what.trim_end_matches('.'), tree.display()))
}
