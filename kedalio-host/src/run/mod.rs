//! Executes one run on this host, from claiming it to releasing it.

mod agent;
mod checkout;
mod handle;
mod inbox;
mod instructions;
mod obstacles;
mod owner_notes;
mod packages;
mod pending_push;
mod release;
mod setup;
mod tools;
mod turns;

use std::future::pending;
use std::path::Path;
use std::sync::Arc;

use kedalio_api::{Claim, ClaimedRun, ClientError, Ending, RunSecrets};
use kedalio_core::{Context, Isolation, Outcome, RunId};
use tokio_util::sync::CancellationToken;

use self::agent::Agent;
use self::pending_push::PendingPush;
pub(crate) use self::pending_push::{push_once, retry_push};
use crate::bounds::Bounds;
use crate::context::HostContext;
use crate::driver::Launch;
use crate::error::{HostError, Result};
use crate::gate::PushGate;
use crate::network::{Gateway, Network};
use crate::reaper;
use crate::sandbox::{Additions, SandboxSpec};
use crate::tree_reader::TreeReader;
use crate::variables::ProjectVariables;

/// Claims a run and works on it until it ends or `stop` is cancelled. Its work is then saved,
/// and if the server says that it is ending, it is released.
pub(crate) async fn execute(
    host: &HostContext,
    id: &RunId,
    stop: &CancellationToken,
) -> Result<()> {
    let context = rule_context(host, id);
    let claimed = host.client.claim(id, &Claim { context: context.clone() }).await?;
    let secrets = host.client.run_secrets(id).await;
    let agent = Agent::new(host, &claimed, context, &secrets.clone().unwrap_or_default());
    PendingPush::remove(host, id)?;
    reaper::wait_until_gone(&host.folder.run(id)).await;
    agent.tree().discard_if_unready().await?;

    if claimed.run.is_active()
        && !stop.is_cancelled()
        && let Err(error) = run_engine(host, &claimed, &secrets, &agent, stop).await
        && !stop.is_cancelled()
        // If the run was lost and resumed meanwhile, this old engine's failure must not end it.
        && agent.client.run(id).await?.resumes == claimed.run.resumes
    {
        // The server refuses this for a run that is already ending, whose outcome then stands.
        let summary = Some(agent.fit_text(&error.to_string()));
        let _ = agent.client.finish(id, &Ending { outcome: Some(Outcome::Failed), summary }).await;
    }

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

/// Runs the engine. However this ends, all of the agent's processes are gone when it returns.
async fn run_engine(
    host: &HostContext,
    claimed: &ClaimedRun,
    secrets: &Result<RunSecrets, ClientError>,
    agent: &Arc<Agent>,
    stop: &CancellationToken,
) -> Result<()> {
    let (run, secrets) = (&claimed.run, secrets.as_ref().map_err(ClientError::clone)?);
    let unknown = || HostError::Run(format!("this host cannot run {}", run.engine));
    let driver = host.drivers.iter().find(|driver| driver.engine() == run.engine);
    let driver = driver.ok_or_else(unknown)?;
    let key = host.client.account_access(&run.id).await?;
    let new_tree = if agent.tree().path().exists() {
        None
    } else {
        Some(checkout::check_out(host, claimed, agent, stop).await?)
    };
    let gate = PushGate::open(agent.client.clone(), agent.publisher.clone())?;
    let mut additions = Additions::default();
    let network = open_network(host, claimed, secrets, agent).await?;
    if let Some(network) = &network {
        network.add_to(&mut additions)?;
        agent.network.get_or_init(|| Arc::downgrade(network));
    }
    let variables = ProjectVariables { plain: &claimed.sandbox.variables, secrets };
    variables.add_to(&mut additions, &host.folder.run(&run.id))?;
    let mcp_servers = variables.pass_to(&claimed.sandbox.mcp_servers, &mut additions);
    // The host uploads large files itself, whichever way a push takes.
    additions.variables.push(("GIT_LFS_SKIP_PUSH".to_owned(), Some("1".into())));
    let spec = SandboxSpec {
        is_enabled: claimed.is_sandboxed,
        folder: host.folder.sandbox(&run.id),
        context: agent.context.clone(),
        hidden_paths: claimed.hidden_paths.clone(),
        object_folders: agent.tree().store.object_folders(),
        settings: claimed.sandbox.clone(),
        additions,
    };
    let sandbox = Arc::new(host.sandboxes.open(spec).await?);
    agent.sandbox.get_or_init(|| sandbox.clone());
    let bounds = Bounds::new(sandbox.clone(), claimed.sandbox.limits, agent.notices.clone());
    if let Some(new_tree) = new_tree {
        if let Some(setup) = &claimed.setup {
            let command = setup::run(setup, &sandbox, &bounds, stop);
            match &network {
                Some(network) => network.with_internet(command).await?,
                None => command.await?,
            }
        }
        checkout::make_ready(run, agent, &new_tree).await?;
    }
    host.folder.restore_engine_state(&run.id)?;
    let launch = Launch {
        sandbox,
        network: network.clone(),
        ledger: agent.ledger.clone(),
        redactor: agent.redactor.clone(),
        worktree: agent.tree().path().to_owned(),
        folder: claimed.folder.as_ref().map(Into::into).unwrap_or_default(),
        reader: TreeReader::new(&claimed.hidden_paths, &agent.context),
        owner_notes: owner_notes::read(&**agent).await?,
        mcp_servers,
        state: host.folder.engine_state(&run.id),
        account: run.account.clone(),
        key,
        model: run.model.clone().or(run.engine.info().default_model.map(str::to_owned)),
        instructions: instructions::for_run(
            run,
            &claimed.base_branch,
            claimed.folder.as_deref(),
            if claimed.is_sandboxed { claimed.sandbox.isolation() } else { Isolation::None },
            driver.instructions(),
        ) + &variables.instructions(),
    };
    launch.forward(gate.port)?;
    let network_failure = async {
        match &network {
            Some(network) => network.failure().await,
            None => pending().await,
        }
    };
    let mut session = driver.start(launch, agent.clone())?;
    let outcome = tokio::select! {
        biased;
        () = stop.cancelled() => Ok(()),
        error = agent.halted.wait() => Err(HostError::Run(error.clone())),
        passed = bounds.watch() => Err(passed),
        error = network_failure => Err(error),
        never = agent.publisher.push_periodically(host.push_period, &agent.notices) => match never {},
        outcome = turns::converse(session.as_mut(), agent, &run.brief) => outcome,
    };
    session.close().await;
    outcome
}

/// The run's own network, unless the owner has given it the host's.
async fn open_network(
    host: &HostContext,
    claimed: &ClaimedRun,
    secrets: &RunSecrets,
    agent: &Agent,
) -> Result<Option<Arc<Network>>> {
    if !claimed.is_sandboxed || claimed.sandbox.is_network_open {
        return Ok(None);
    }
    let packages = packages::open(host, claimed, agent, secrets.registries.clone()).await?;
    let (client, services) = (agent.client.clone(), claimed.sandbox.local_services.clone());
    let gateway = Gateway::new(agent.id.clone(), client, agent.notices.clone(), packages, services);
    let (bubblewrap, folder) = (host.sandboxes.bubblewrap()?, host.folder.run(&agent.id));
    Ok(Some(Arc::new(Network::open(bubblewrap, &folder, gateway).await?)))
}
