//! One run on this host, from its claim to its release.

mod agent;
mod inbox;
mod instructions;
pub(crate) mod tools;
mod turns;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use kedalio_core::api::{Claim, Claimed, Ending, Release};
use kedalio_core::limits::TEXT_BYTES_MAX;
use kedalio_core::{Context, Outcome, RunId, RunView};
use tokio_util::sync::CancellationToken;

pub(crate) use agent::{Agent, Permission};

use crate::engine::Launch;
use crate::error::HostError;
use crate::git::{Saved, Tree};
use crate::host::Site;

/// How long a child waits for its parent's tree, when both were started from outside at once.
const PARENT_TIMEOUT: Duration = Duration::from_secs(300);
const PARENT_PAUSE: Duration = Duration::from_millis(100);
/// How many of the files that stay behind in a tree are named.
const NAMED_FILES_MAX: usize = 5;

/// Tells a run that may still act from one that has ended, or is ending.
pub(crate) trait Active {
    fn is_active(&self) -> bool;
}

impl Active for RunView {
    fn is_active(&self) -> bool {
        self.state.is_live() && self.ending.is_none()
    }
}

/// Claims a run and works on it until it ends or `wind_up` is cancelled. Its work is then saved,
/// and if the server says that it is ending, it is released.
pub(crate) async fn attend(
    site: &Site,
    id: &RunId,
    wind_up: &CancellationToken,
) -> Result<(), HostError> {
    let context = context(site, id);
    let claimed = site.client.claim(id, &Claim { context: context.clone() }).await?;
    let agent = Agent::new(site, &claimed, context);

    if claimed.run.is_active()
        && !wind_up.is_cancelled()
        && let Err(error) = work(site, &claimed, &agent, wind_up).await
        && !wind_up.is_cancelled()
    {
        // The server refuses this for a run that is already ending, whose outcome then stands.
        let summary = Some(clipped(error.to_string()));
        let _ = agent.client.finish(id, &Ending { outcome: Some(Outcome::Failed), summary }).await;
    }

    let saved = match agent.tree.path().exists() {
        true => agent.tree.save(&*agent).await,
        false => Ok(Saved::default()),
    };
    agent.ledger().flush().await?;
    if agent.client.run(id).await?.is_active() {
        return saved.map(drop);
    }
    if agent.tree.path().exists() && saved.as_ref().is_ok_and(|it| it.left_out.is_empty()) {
        let removed = async {
            site.folder.shelve_engine_state(id)?;
            agent.tree.remove().await
        };
        removed.await.unwrap_or_else(|error| tracing::warn!(%error, "a saved tree is left"));
    }
    let commit = agent.tree.saved_commit().await;
    let problem = problem(saved, agent.tree.path()).map(clipped);
    Ok(site.client.release(id, &Release { commit, problem }).await?)
}

fn context(site: &Site, id: &RunId) -> Context {
    let text = |path: &Path| path.display().to_string();
    Context {
        home: std::env::var("HOME").ok().filter(|home| home.starts_with('/')),
        branch: Some(id.branch()),
        runs_root: Some(text(&site.folder.runs_root())),
        ..Context::new(text(&site.folder.worktree(id)))
    }
}

/// Runs the engine. However this ends, all of the agent's processes are gone when it returns.
async fn work(
    site: &Site,
    claimed: &Claimed,
    agent: &Arc<Agent>,
    wind_up: &CancellationToken,
) -> Result<(), HostError> {
    let run = &claimed.run;
    let engine = site.engines.iter().find(|engine| engine.name() == run.engine);
    let engine =
        engine.ok_or_else(|| HostError::Run(format!("this host cannot run {}", run.engine)))?;
    if !agent.tree.path().exists() {
        check_out(site, claimed, agent, wind_up).await?;
    }
    site.folder.restore_engine_state(&run.id)?;
    let launch = Launch {
        worktree: agent.tree.path().to_owned(),
        state: site.folder.engine_state(&run.id),
        account: run.account.clone(),
        model: run.model.clone(),
        instructions: instructions::for_run(run, &claimed.base_branch),
    };
    let mut session = engine.start(launch, agent.clone())?;
    let outcome = tokio::select! {
        biased;
        () = wind_up.cancelled() => Ok(()),
        fault = agent.halted() => Err(fault),
        outcome = turns::converse(session.as_mut(), agent, &run.brief) => outcome,
    };
    session.close().await;
    outcome
}

/// Makes the run's tree: at its start, or where it ended if it is resumed.
async fn check_out(
    site: &Site,
    claimed: &Claimed,
    agent: &Agent,
    wind_up: &CancellationToken,
) -> Result<(), HostError> {
    let Claimed { run, repository, base_branch, .. } = claimed;
    let store = site.store(repository);
    let start = match (store.tip(&run.id).await.or(run.start.clone()), &run.parent) {
        (None, Some(parent)) => {
            let parent = Tree::new(store.clone(), parent.clone(), site.folder.worktree(parent));
            let commit = tokio::time::timeout(PARENT_TIMEOUT, commit_of(&parent));
            let commit = wind_up.run_until_cancelled(commit).await.and_then(Result::ok);
            Some(commit.ok_or(HostError::Run("its parent has no commit to start from".into()))?)
        }
        (start, _) => start,
    };
    let commit = store.begin(&run.id, base_branch, start.as_deref()).await?;
    agent.tree.create(base_branch, &commit).await?;
    if run.resumes > 0 {
        for below in agent.client.tree(&run.id).await?.iter().filter(|it| !it.state.is_live()) {
            agent.tree.receive(&below.id).await?;
        }
    }
    Ok(())
}

/// Where a parent is now: in its tree, or else at its last saved commit.
async fn commit_of(parent: &Tree) -> String {
    loop {
        if let Ok(commit) = parent.current_commit().await {
            return commit;
        }
        if let Some(commit) = parent.saved_commit().await {
            return commit;
        }
        tokio::time::sleep(PARENT_PAUSE).await;
    }
}

/// What the owner and the parent should know about a save.
fn problem(saved: Result<Saved, HostError>, tree: &Path) -> Option<String> {
    let kept = format!("The working tree is kept at {}", tree.display());
    let Saved { diverted, left_out } = match saved {
        Ok(saved) => saved,
        Err(error) => return Some(format!("Its work is not in the repository: {error}. {kept}")),
    };
    let mut problems = Vec::new();
    if let Some(branch) = diverted {
        problems
            .push(format!("The repository would not move its branch, so its work is on {branch}"));
    }
    if !left_out.is_empty() {
        let names = left_out.iter().map(|path| path.strip_prefix(tree).unwrap_or(path).display());
        let names: Vec<_> = names.take(NAMED_FILES_MAX).map(|name| name.to_string()).collect();
        problems.push(format!(
            "Files under a Read deny and repositories inside the tree are not committed \
             ({} in all: {}). {kept}",
            left_out.len(),
            names.join(", ")
        ));
    }
    (!problems.is_empty()).then(|| problems.join(". "))
}

/// Cuts a text to what the server takes.
fn clipped(mut text: String) -> String {
    text.truncate(text.floor_char_boundary(TEXT_BYTES_MAX));
    text
}
