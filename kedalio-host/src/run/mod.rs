//! One run on this host, from its claim to its release.

mod agent;
mod checkout;
mod courier;
mod debt;
mod inbox;
mod instructions;
mod release;
mod setup;
pub(crate) mod tools;
mod turns;

use std::path::Path;
use std::sync::Arc;

use kedalio_api::{Claim, Claimed, Ending};
use kedalio_core::limits::TEXT_BYTES_MAX;
use kedalio_core::{Context, Outcome, RunId, RunView};
use tokio_util::sync::CancellationToken;

pub(crate) use agent::{Agent, Permission, denial, refusal};
pub(crate) use courier::Courier;
pub(crate) use debt::repay;

use self::debt::Debt;
use crate::engine::Launch;
use crate::error::HostError;
use crate::gate::Gate;
use crate::host::Site;
use crate::keeper;
use crate::sandbox::Plan;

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

    release::save_and_release(site, claimed, &agent).await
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
        false => Some(checkout::check_out(site, claimed, agent, wind_up).await?),
    };
    let _gate = Gate::open(agent.client.clone(), agent.courier.clone())?;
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
        checkout::make_ready(run, agent, &new_tree).await?;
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

/// Cuts a text to what the server takes.
fn clipped(mut text: String) -> String {
    text.truncate(text.floor_char_boundary(TEXT_BYTES_MAX));
    text
}
