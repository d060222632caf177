//! A sandbox and its network around one working tree, and the owner's commands that run there.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Arc;

use kedalio_api::{ClaimedRun, RunSecrets, Setup};
use kedalio_core::{Context, Digest, DurationSpec};
use serde_json::{Map, Value};
use tokio::net::unix::pipe;
use tokio_util::sync::CancellationToken;

use super::agent::Agent;
use super::packages;
use crate::bounds::Bounds;
use crate::context::HostContext;
use crate::error::{At, HostError, Result};
use crate::network::{Gateway, Network};
use crate::sandbox::{Additions, Sandbox, SandboxSpec};
use crate::text::{TAIL_BYTES, read_tail};
use crate::variables::ProjectVariables;

pub(super) struct Workspace {
    tree: PathBuf,
    pub(super) sandbox: Arc<Sandbox>,
    /// None if the owner has given it the host's.
    pub(super) network: Option<Arc<Network>>,
    pub(super) bounds: Bounds,
    pub(super) mcp_servers: Map<String, Value>,
}

/// A bash command that no rule judges.
pub(super) struct Script<'a> {
    pub(super) command: &'a str,
    /// Where it runs, from the top of the tree.
    pub(super) folder: &'a str,
    pub(super) timeout: DurationSpec,
    pub(super) output_bytes_max: usize,
}

/// How a script ended.
pub(super) struct Ended {
    /// What went wrong, in words that follow its name.
    pub(super) failure: Option<String>,
    pub(super) output: String,
}

impl Workspace {
    /// The network for the tree that `context` names, which need not exist yet.
    pub(super) async fn network(
        host: &HostContext,
        claimed: &ClaimedRun,
        secrets: &RunSecrets,
        agent: &Agent,
        context: &Context,
    ) -> Result<Option<Arc<Network>>> {
        if !claimed.is_sandboxed || claimed.sandbox.is_network_open {
            return Ok(None);
        }
        let folder = folder_of(context);
        std::fs::create_dir_all(&folder).at(&folder)?;
        let packages = packages::open(host, claimed, agent, secrets.registries.clone()).await?;
        let (client, services) = (agent.client.clone(), claimed.sandbox.local_services.clone());
        let gateway =
            Gateway::new(agent.id.clone(), client, agent.notices.clone(), packages, services);
        Ok(Some(Arc::new(Network::open(host.sandboxes.bubblewrap()?, &folder, gateway).await?)))
    }

    /// For the tree that `context` names, and its [`Self::network`].
    pub(super) async fn open(
        host: &HostContext,
        claimed: &ClaimedRun,
        secrets: &RunSecrets,
        agent: &Agent,
        context: Context,
        network: Option<Arc<Network>>,
    ) -> Result<Self> {
        let tree = PathBuf::from(&context.worktree);
        let (folder, mut additions) = (folder_of(&context), Additions::default());
        if let Some(network) = &network {
            network.add_to(&mut additions)?;
        }
        let variables = ProjectVariables { plain: &claimed.sandbox.variables, secrets };
        variables.add_to(&mut additions, &folder)?;
        let mcp_servers = variables.pass_to(&claimed.sandbox.mcp_servers, &mut additions);
        // The host uploads large files itself, whichever way a push takes.
        additions.variables.push(("GIT_LFS_SKIP_PUSH".to_owned(), Some("1".into())));
        let spec = SandboxSpec {
            is_enabled: claimed.is_sandboxed,
            folder: folder.join(crate::folder::SANDBOX),
            context,
            hidden_paths: claimed.hidden_paths.clone(),
            object_folders: agent.tree().store.object_folders(),
            settings: claimed.sandbox.clone(),
            additions,
        };
        let sandbox = Arc::new(host.sandboxes.open(spec).await?);
        let bounds = Bounds::new(sandbox.clone(), claimed.sandbox.limits, agent.notices.clone());
        Ok(Self { tree, sandbox, network, bounds, mcp_servers })
    }

    /// Gives a new tree what the project's set-up command leaves.
    pub(super) async fn set_up(
        &self,
        host: &HostContext,
        claimed: &ClaimedRun,
        secrets: &RunSecrets,
        stop: &CancellationToken,
    ) -> Result<()> {
        let ClaimedRun { run, sandbox, hidden_paths, check, .. } = claimed;
        let Some(setup) = &claimed.setup else { return Ok(()) };
        let command = self.run_setup(setup, stop);
        let may_have_children = run.budget.agents > 1 && run.budget.depth > 1;
        if run.parent.is_none() && !may_have_children && check.is_none() {
            return command.await;
        }
        // The denies count too: a sandbox shows no trace of a hidden file that has been deleted.
        let hidden = hidden_paths.read_denies();
        let given = Digest::of(&(&setup.command, sandbox, secrets, self.network.is_some(), hidden));
        let team = host.setups.of(run.id.team());
        team.prepare(given, &self.tree, &self.sandbox, command, stop).await
    }

    /// Runs the set-up command, with the internet.
    async fn run_setup(&self, setup: &Setup, stop: &CancellationToken) -> Result<()> {
        let Setup { command, timeout } = setup;
        let script =
            Script { command, folder: ".", timeout: *timeout, output_bytes_max: TAIL_BYTES };
        let ended = match &self.network {
            Some(network) => network.with_internet(self.run(script, stop)).await?,
            None => self.run(script, stop).await?,
        };
        let Ended { failure: Some(failure), output } = ended else { return Ok(()) };
        Err(HostError::Run(format!(
            "The project's set-up command {failure} Change it with `kedalio project set --setup` or \
             `--setup-timeout`. Its last output:\n{output}"
        )))
    }

    /// However this ends, all of the script's processes are gone when it returns.
    pub(super) async fn run(&self, script: Script<'_>, stop: &CancellationToken) -> Result<Ended> {
        let not_started = |error| HostError::Run(format!("a command could not start: {error}"));
        let (reader, writer) = io::pipe().map_err(not_started)?;
        let output = pipe::Receiver::from_owned_fd(reader.into()).map_err(not_started)?;
        let mut command = self.sandbox.command(Path::new("bash"), &[])?;
        // Nobody is there to answer a question.
        let line = format!("exec </dev/null; cd \"./$1\"; shift; {}", script.command);
        command.args(["--norc", "-e", "-c", &line, "bash", script.folder]);
        command
            .stdin(Stdio::piped())
            .stdout(writer.try_clone().map_err(not_started)?)
            .stderr(writer);
        let mut reaper = command.spawn().map_err(not_started)?;
        // The command still has the writing end, so the output would never end.
        drop(command);

        let stdin = reaper.stdin.take();
        let running = async {
            let exited = tokio::time::timeout(script.timeout.into(), reaper.wait());
            let failure = tokio::select! {
                ended = stop.run_until_cancelled(exited) => match ended {
                    Some(Ok(Ok(status))) => (!status.success()).then(|| format!("failed ({status}).")),
                    Some(Ok(Err(error))) => Some(format!("failed ({error}).")),
                    Some(Err(_)) => Some(format!("did not end within {}.", script.timeout)),
                    None => Some("was cut off.".to_owned()),
                },
                passed = self.bounds.watch_setup() => Some(format!("was ended. {passed}")),
            };
            drop(stdin);
            let _ = reaper.wait().await;
            failure
        };
        let (failure, output) = tokio::join!(running, read_tail(output, script.output_bytes_max));
        Ok(Ended { failure, output })
    }
}

/// A sandbox and its network keep their own files beside the tree.
fn folder_of(context: &Context) -> PathBuf {
    Path::new(&context.worktree).parent().map(Path::to_owned).unwrap_or_default()
}
