//! Executes one run on this host, from claiming it to releasing it.

mod agent;
mod background;
mod check;
mod checkout;
mod forge_tools;
mod handle;
mod inbox;
mod instructions;
mod launch;
mod loops;
mod obstacles;
mod owner_notes;
mod packages;
mod pending_push;
mod release;
mod tools;
mod transcripts;
mod turns;
mod workspace;

use std::path::Path;
use std::sync::Arc;

use kedalio_api::{Claim, ClaimedRun, Ending, RunSecrets};
use kedalio_core::metering::{Backoff, Fault};
use kedalio_core::{Context, DelayCause, Isolation, Outcome, RunId, Usd};
use tokio_util::sync::CancellationToken;

use self::agent::Agent;
use self::check::{Checker, KnownBase};
use self::pending_push::PendingPush;
pub(crate) use self::pending_push::{push_once, retry_push};
use self::turns::Next;
use crate::context::HostContext;
use crate::error::{HostError, Result};
use crate::meter::now;
use crate::reaper;

/// An engine that dies this often, with no model call answered in between, is given up.
const DEATHS_MAX: u32 = 4;
/// A server that is away must not keep the work from being saved.
const LAST_STEPS_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(5);

/// What is remembered of a run from one engine to the next.
#[derive(Default)]
struct History {
    deaths: u32,
    backoff: Backoff,
    /// What the run had been billed at the last death.
    billed: Usd,
    known_base: KnownBase,
}

/// Claims a run and works on it until it ends or `stop` is cancelled. Its work is then saved,
/// and if the server says that it is ending, it is released.
pub(crate) async fn execute(
    host: &HostContext,
    id: &RunId,
    stop: &CancellationToken,
) -> Result<()> {
    let mut history = History::default();
    let (claimed, secrets, agent) = loop {
        let context = rule_context(host, id);
        let claimed = host.client.claim(id, &Claim { context: context.clone() }).await?;
        let secrets = host.client.run_secrets(id).await;
        let agent = Agent::new(host, &claimed, context, &secrets.clone().unwrap_or_default());
        PendingPush::remove(host, id)?;
        reaper::wait_until_gone(&host.folder.run(id)).await;
        agent.tree().discard_if_unready().await?;
        let next = match &secrets {
            _ if !claimed.run.is_active() || stop.is_cancelled() => Ok(Next::End),
            Ok(secrets) => work(host, &claimed, secrets, &agent, &mut history, stop).await,
            Err(error) => Err(error.clone().into()),
        };
        // Before the next engine numbers its steps, and before the run is seen to end.
        let _ = tokio::time::timeout(LAST_STEPS_TIMEOUT, agent.recorder.flush()).await;
        match next {
            _ if stop.is_cancelled() => {}
            Ok(Next::StartOver) => continue,
            // If the run was lost and resumed meanwhile, this old engine's failure must not end it.
            Err(error) if agent.client.run(id).await?.resumes == claimed.run.resumes => {
                // The server refuses this for a run that is already ending, whose outcome then stands.
                let (outcome, summary) =
                    (Some(Outcome::Failed), Some(agent.fit_text(&error.to_string())));
                let _ = agent.client.finish(id, &Ending { outcome, summary }).await;
            }
            _ => {}
        }
        break (claimed, secrets, agent);
    };
    // Without the secrets, the host cannot tell whether the work holds one. The store can have
    // commits to push even where there is no tree.
    if agent.tree().path().exists() || agent.tree().saved_commit().await.is_some() {
        secrets?;
    }
    agent.redact_engine_files(host, claimed.run.engine).await;
    // The error is logged, and may quote git or a file's name.
    let saved = release::save_and_release(host, claimed, &agent).await;
    saved.map_err(|error| HostError::Run(agent.fit_text(&error.to_string())))
}

fn rule_context(host: &HostContext, id: &RunId) -> Context {
    let text = |path: &Path| path.display().to_string();
    Context {
        home: std::env::var("HOME").ok().filter(|home| home.starts_with('/')),
        branch: Some(id.branch()),
        runs_root: Some(text(&host.folder.runs_root())),
        host_token: host.guarded.as_deref().map(text),
        // What this host can do. The server lowers it to what the settings ask for.
        isolation: Isolation::Closed,
        ..Context::new(text(&host.folder.worktree(id)))
    }
}

/// Runs the check that the run waits for, or else its engine.
async fn work(
    host: &HostContext,
    claimed: &ClaimedRun,
    secrets: &RunSecrets,
    agent: &Arc<Agent>,
    history: &mut History,
    stop: &CancellationToken,
) -> Result<Next> {
    if let Some(check) = claimed.check.as_ref().filter(|_| claimed.run.awaits_check()) {
        Checker { host, claimed, secrets, agent, check, stop }
            .report(&mut history.known_base)
            .await?;
        return Ok(Next::StartOver);
    }
    let death = match launch::run_engine(host, claimed, secrets, agent, stop).await {
        Err(death @ HostError::EngineExited(_)) => death,
        next => return next,
    };
    let run = agent.client.run(&agent.id).await?;
    let billed = run.spent.saturating_sub(run.estimated);
    if std::mem::replace(&mut history.billed, billed) < billed {
        (history.deaths, history.backoff) = Default::default();
    }
    history.deaths += 1;
    if history.deaths >= DEATHS_MAX {
        return Err(death);
    }
    tracing::warn!(run = %agent.id, error = agent.fit_text(&death.to_string()), "an engine is started again");
    let (pause, delay) = history.backoff.after(now(), Fault::free(DelayCause::Engine));
    agent.client.report_delay(&agent.id, Some(delay)).await?;
    stop.run_until_cancelled(tokio::time::sleep(pause)).await;
    Ok(Next::StartOver)
}
