//! Prepares a run's tree and sandbox, and runs one engine there.

use std::future::pending;
use std::sync::Arc;

use kedalio_api::{ClaimedRun, ForgeKind, RunSecrets};
use tokio_util::sync::CancellationToken;

use super::agent::Agent;
use super::transcripts::Transcripts;
use super::turns::{self, Next};
use super::workspace::Workspace;
use super::{checkout, instructions, owner_notes};
use crate::context::HostContext;
use crate::driver::Launch;
use crate::error::{HostError, Result};
use crate::gate::PushGate;
use crate::tree_reader::TreeReader;
use crate::variables::ProjectVariables;

/// However this ends, all of the agent's processes are gone when it returns.
pub(super) async fn run_engine(
    host: &HostContext,
    claimed: &ClaimedRun,
    secrets: &RunSecrets,
    agent: &Arc<Agent>,
    stop: &CancellationToken,
) -> Result<Next> {
    let run = &claimed.run;
    let unknown = || HostError::Run(format!("this host cannot run {}", run.engine));
    let driver = host.drivers.iter().find(|driver| driver.engine() == run.engine);
    let driver = driver.ok_or_else(unknown)?;
    let key = host.client.account_access(&run.id).await?;
    let new_tree = async {
        match agent.tree().path().exists() {
            true => Ok(None),
            false => checkout::check_out(host, claimed, agent, stop).await.map(Some),
        }
    };
    let (new_tree, network, forge) = tokio::join!(
        new_tree,
        Workspace::network(host, claimed, secrets, agent, &agent.context),
        host.client.forge_access(&run.id)
    );
    let (new_tree, network, forge) = (new_tree?, network?, forge.ok().flatten());
    let open_gate = || PushGate::open(agent.client.clone(), agent.publisher.clone());
    let mut gate = open_gate()?;
    agent.has_forge.get_or_init(|| forge.is_some_and(|it| it.forge.kind != ForgeKind::GitLab));
    let workspace =
        Workspace::open(host, claimed, secrets, agent, agent.context.clone(), network).await?;
    if let Some(network) = &workspace.network {
        agent.network.get_or_init(|| Arc::downgrade(network));
    }
    agent.sandbox.get_or_init(|| workspace.sandbox.clone());
    if let Some(new_tree) = new_tree {
        workspace.set_up(host, claimed, secrets, stop).await?;
        if claimed.setup.is_some() {
            // What the command left goes to other runs, and may have the gate's secret address.
            gate = open_gate()?;
        }
        checkout::make_ready(claimed, agent, &new_tree).await?;
    }
    host.folder.restore_engine_state(&run.id)?;
    let mut transcripts = Transcripts::open(host, claimed, agent).await?;

    let variables = ProjectVariables { plain: &claimed.sandbox.variables, secrets };
    let launch = Launch {
        sandbox: workspace.sandbox.clone(),
        network: workspace.network.clone(),
        ledger: agent.ledger.clone(),
        redactor: agent.redactor.clone(),
        worktree: agent.tree().path().to_owned(),
        folder: claimed.folder.as_ref().map(Into::into).unwrap_or_default(),
        reader: TreeReader::new(&claimed.hidden_paths, &agent.context),
        owner_notes: owner_notes::read(&**agent).await?,
        mcp_servers: workspace.mcp_servers.clone(),
        state: host.folder.engine_state(&run.id),
        account: run.account.clone(),
        key,
        model: run.model.clone().or(run.engine.info().default_model.map(str::to_owned)),
        effort: claimed.effort,
        instructions: instructions::for_run(claimed, driver.instructions())
            + &variables.instructions(),
    };
    launch.forward(gate.port)?;
    let network_failure = async {
        match &workspace.network {
            Some(network) => network.failure().await,
            None => pending().await,
        }
    };
    let mut session = driver.start(launch, agent.clone())?;
    let outcome = tokio::select! {
        biased;
        () = stop.cancelled() => Ok(Next::End),
        error = agent.halted.wait() => Err(HostError::Run(error.clone())),
        passed = workspace.bounds.watch() => Err(passed),
        error = network_failure => Err(error),
        never = agent.publisher.push_periodically(host.push_period, &agent.notices) => match never {},
        never = transcripts.save_periodically() => match never {},
        outcome = turns::converse(session.as_mut(), agent, run) => outcome,
    };
    session.close().await;
    transcripts.save_last().await;
    outcome
}
