//! One run on this host, from its claim to its release.

mod agent;
mod courier;
mod debt;
mod inbox;
mod instructions;
mod setup;
pub(crate) mod tools;
mod turns;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use kedalio_core::api::{Claim, Claimed, Ending, Release};
use kedalio_core::limits::TEXT_BYTES_MAX;
use kedalio_core::{Context, Outcome, RunId, RunState, RunView};
use tokio_util::sync::CancellationToken;

pub(crate) use agent::{Agent, Permission, denial, refusal};
pub(crate) use courier::Courier;
pub(crate) use debt::repay;

use self::debt::Debt;
use crate::engine::Launch;
use crate::error::HostError;
use crate::folder::remove_folder;
use crate::gate::Gate;
use crate::git::Tree;
use crate::host::Site;
use crate::keeper;
use crate::sandbox::Plan;

/// How long a child waits for its parent's tree, when both were started from outside at once.
const PARENT_TIMEOUT: Duration = Duration::from_secs(300);
const PARENT_PAUSE: Duration = Duration::from_millis(100);
/// How long an end, or a shutdown, waits for its push.
const LAST_PUSH_TIMEOUT: Duration = Duration::from_secs(30);
/// How many of the files that stay behind in a tree are named.
const NAMED_FILES_MAX: usize = 5;
/// For a lost run that this host has no trace of, as when another machine has taken its name.
const NOT_HERE: &str = "Its host came back without its working tree, so only what it had pushed \
    is saved";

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
    Debt::forget(site, id)?;
    keeper::all_gone(&site.folder.run(id)).await;
    agent.tree().discard_if_unready().await?;

    if claimed.run.is_active()
        && !wind_up.is_cancelled()
        && let Err(error) = work(site, &claimed, &agent, wind_up).await
        && !wind_up.is_cancelled()
        // An engine that outlived its run's loss does not speak for the run that was resumed.
        && agent.client.run(id).await?.resumes == claimed.run.resumes
    {
        // The server refuses this for a run that is already ending, whose outcome then stands.
        let summary = Some(clipped(error.to_string()));
        let _ = agent.client.finish(id, &Ending { outcome: Some(Outcome::Failed), summary }).await;
    }

    let Courier { tree, .. } = &*agent.courier;
    tree.discard_if_unready().await?;
    let left_out = if tree.path().exists() { tree.save(&*agent).await } else { Ok(Vec::new()) };
    agent.ledger().flush().await?;
    let has_arrived = agent.courier.send_saved(LAST_PUSH_TIMEOUT).await?;
    if agent.client.run(id).await?.is_active() {
        return left_out.map(drop);
    }
    let problem = problem(left_out, tree.path()).map(clipped);
    let debt = Debt { repository: claimed.repository, keeps_tree: problem.is_some() };
    match has_arrived {
        true => debt.settle(site, &agent.courier).await?,
        false => debt.record(site, id)?,
    }
    let commit = tree.saved_commit().await;
    let is_missing = claimed.run.state == RunState::Lost && commit.is_none();
    let problem = problem.or(is_missing.then(|| NOT_HERE.to_owned()));
    Ok(site.client.release(id, &Release { commit, problem }).await?)
}

fn context(site: &Site, id: &RunId) -> Context {
    let text = |path: &Path| path.display().to_string();
    Context {
        home: std::env::var("HOME").ok().filter(|home| home.starts_with('/')),
        branch: Some(id.branch()),
        runs_root: Some(text(&site.folder.runs_root())),
        host_token: site.secrets.as_deref().map(text),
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
    let key = site.client.account_access(&run.id).await?;
    let new_tree = match agent.tree().path().exists() {
        true => None,
        false => Some(check_out(site, claimed, agent, wind_up).await?),
    };
    let _gate = Gate::open(agent.client.clone(), agent.courier.clone()).await?;
    let plan = Plan {
        is_on: claimed.is_sandboxed,
        folder: site.folder.sandbox(&run.id),
        context: agent.context.clone(),
        concealment: claimed.concealment.clone(),
        history: agent.tree().store().history(),
    };
    let sandbox = Arc::new(site.sandboxes.open(plan).await?);
    agent.sandbox.get_or_init(|| sandbox.clone());
    if let Some(new_tree) = new_tree {
        if let Some(setup) = &claimed.setup {
            setup::run(setup, &sandbox, wind_up).await?;
        }
        make_ready(run, agent, &new_tree).await?;
    }
    site.folder.restore_engine_state(&run.id)?;
    let launch = Launch {
        sandbox,
        worktree: agent.tree().path().to_owned(),
        state: site.folder.engine_state(&run.id),
        account: run.account.clone(),
        key,
        model: run.model.clone(),
        instructions: instructions::for_run(run, &claimed.base_branch),
    };
    let mut session = engine.start(launch, agent.clone())?;
    let outcome = tokio::select! {
        biased;
        () = wind_up.cancelled() => Ok(()),
        fault = agent.halted() => Err(fault),
        never = agent.courier.keep_up(site.push_period) => match never {},
        outcome = turns::converse(session.as_mut(), agent, &run.brief) => outcome,
    };
    session.close().await;
    outcome
}

/// The commits of a tree that no agent has had.
struct NewTree {
    /// Where it is. With a set-up command, that is where the team started.
    current: String,
    /// Where the run starts, or where it ended if it is resumed.
    own: String,
}

/// Makes the run's tree, unready.
async fn check_out(
    site: &Site,
    claimed: &Claimed,
    agent: &Agent,
    wind_up: &CancellationToken,
) -> Result<NewTree, HostError> {
    let Claimed { run, repository, base_branch, .. } = claimed;
    let store = site.store(repository);
    let start = match (
        store.tip(&run.id).await.or(run.pushed.clone()).or(run.start.clone()),
        &run.parent,
    ) {
        (None, Some(parent)) => {
            let parent = Tree::new(store.clone(), parent.clone(), site.folder.worktree(parent));
            let parent = parent.needing_sandbox(claimed.is_sandboxed);
            let commit = tokio::time::timeout(PARENT_TIMEOUT, commit_of(&parent));
            let commit = wind_up.run_until_cancelled(commit).await.and_then(Result::ok);
            Some(commit.ok_or(HostError::Run("its parent has no commit to start from".into()))?)
        }
        (start, _) => start,
    };
    let remote = agent.courier.remote().await?;
    let commits = wind_up.run_until_cancelled(async {
        let own = remote.begin(&run.id, base_branch, start.as_deref()).await?;
        // An agent chooses a child's start, and only the owner a lead's.
        let named = run.start.as_deref().filter(|_| run.parent.is_none());
        // Fixed also with no set-up command, since the project may get one later.
        let team_start = remote.team_start(&run.id, named).await;
        let current = if claimed.setup.is_some() { team_start? } else { own.clone() };
        Ok::<_, HostError>(NewTree { current, own })
    });
    let new_tree = commits.await.ok_or(HostError::Run("it ended before it began".into()))??;
    // An earlier home folder holds what the agent wrote there.
    remove_folder(&site.folder.sandbox(&run.id)).await?;
    agent.tree().mark_unready()?;
    agent.tree().create(base_branch, &new_tree.current).await?;
    Ok(new_tree)
}

/// Brings the agents' work into a tree that is set up.
async fn make_ready(run: &RunView, agent: &Agent, new_tree: &NewTree) -> Result<(), HostError> {
    agent.tree().advance(&new_tree.current, &new_tree.own).await?;
    if run.resumes > 0 {
        for below in agent.client.tree(&run.id).await?.iter().filter(|it| !it.state.is_live()) {
            agent.tree().receive(&below.id).await?;
        }
    }
    agent.tree().mark_ready()
}

/// Where a parent is now: in its tree, or else at its last saved commit.
async fn commit_of(parent: &Tree) -> String {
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

/// What the owner and the parent should know about a save.
fn problem(left_out: Result<Vec<PathBuf>, HostError>, tree: &Path) -> Option<String> {
    let what = match left_out {
        Err(error) => format!("Its work could not be saved: {error}"),
        Ok(files) if files.is_empty() => return None,
        Ok(files) => {
            let names = files.iter().map(|path| path.strip_prefix(tree).unwrap_or(path).display());
            let names: Vec<_> = names.take(NAMED_FILES_MAX).map(|name| name.to_string()).collect();
            format!(
                "Files under a Read deny and repositories inside the tree are not committed \
                 ({} in all: {})",
                files.len(),
                names.join(", ")
            )
        }
    };
    Some(format!("{}. The working tree is kept at {}", what.trim_end_matches('.'), tree.display()))
}

/// Cuts a text to what the server takes.
fn clipped(mut text: String) -> String {
    text.truncate(text.floor_char_boundary(TEXT_BYTES_MAX));
    text
}
