//! Runs a team's check on its lead's final work, merged with the base, in a fresh sandbox.
//!
//! The agent's processes are gone by then, so what is checked is what is pushed.

use kedalio_api::checks::bears_on;
use kedalio_api::{ClaimedRun, RunSecrets};
use kedalio_core::limits::CHANGED_TESTS_MAX;
use kedalio_core::metering::{Backoff, Fault};
use kedalio_core::{Check, CheckResult, Context, DelayCause, Verification, truncate};
use tokio_util::sync::CancellationToken;

use super::agent::Agent;
use super::workspace::{Ended, Script, Workspace};
use crate::context::HostContext;
use crate::error::{HostError, Result};
use crate::fs_util::remove_folder;
use crate::git::{Merged, WorkTree};
use crate::meter::now;
use crate::reaper;

const OUTPUT_BYTES_MAX: usize = 12_000;
const PATH_CHARS_MAX: usize = 500;
/// A check whose set-up fails is tried this often, over some minutes, since the network may be down.
const TRIES_MAX: usize = 9;

/// The base that the check last ran on alone, and whether it failed there.
pub(super) type KnownBase = Option<(String, bool)>;

pub(super) struct Checker<'a> {
    pub(super) host: &'a HostContext,
    pub(super) claimed: &'a ClaimedRun,
    pub(super) secrets: &'a RunSecrets,
    pub(super) agent: &'a Agent,
    pub(super) check: &'a Check,
    pub(super) stop: &'a CancellationToken,
}

impl Checker<'_> {
    /// Runs the check, and tells the server what came of it.
    pub(super) async fn report(&self, known_base: &mut KnownBase) -> Result<()> {
        let (mut backoff, mut tries) = (Backoff::default(), 1);
        let result = loop {
            match self.result(known_base).await {
                _ if self.stop.is_cancelled() => return Ok(()),
                Ok(result) => break result,
                Err(_) if tries < TRIES_MAX && self.host.sandboxes.problem().is_none() => {
                    let (pause, _) = backoff.after(now(), Fault::free(DelayCause::Network));
                    self.stop.run_until_cancelled(tokio::time::sleep(pause)).await;
                    tries += 1;
                }
                Err(error) => {
                    break CheckResult {
                        output: self.agent.fit_text(&error.to_string()),
                        ..CheckResult::default()
                    };
                }
            }
        };
        self.agent.host_client.report_check(&self.agent.id, &result).await?;
        Ok(())
    }

    async fn result(&self, known_base: &mut KnownBase) -> Result<CheckResult> {
        let (tree, ClaimedRun { base_branch, pull_request, .. }) =
            (self.agent.tree(), self.claimed);
        if tree.path().exists() {
            tree.save(self.agent).await?;
        }
        let work =
            tree.saved_commit().await.ok_or(HostError::Run("this host lacks its work".into()))?;
        let remote = self.agent.publisher.remote().await?;
        let base = remote.base_of(&self.agent.id, base_branch, *pull_request).await?;
        let mut result = CheckResult {
            verification: Verification::CheckFailed,
            commit: Some(work.clone()),
            base: Some(base.clone()),
            ..CheckResult::default()
        };
        let merged = match tree.store.merge(&work, &base).await? {
            Merged::Commit(merged) => merged,
            Merged::Conflicts(files) => {
                let files = truncate(&files.join(", "), OUTPUT_BYTES_MAX).into_owned();
                result.output = format!(
                    "The work conflicts with {base_branch}, in {files}. Run `git fetch origin`, and merge origin/{base_branch}."
                );
                return Ok(result);
            }
        };
        let changed = tree.store.changed_files(&base, &merged).await?.into_iter();
        let tests = changed.filter(|(path, has_test)| *has_test || bears_on(self.check, path));
        result.changed_tests = tests
            .take(CHANGED_TESTS_MAX)
            .map(|(path, _)| truncate(&path, PATH_CHARS_MAX).into())
            .collect();

        let Ended { failure, output } = self.run_on(&merged).await?;
        let Some(failure) = failure else {
            return Ok(CheckResult { verification: Verification::Verified, output, ..result });
        };
        if merged == base {
            *known_base = Some((base.clone(), true));
        } else if known_base.as_ref().is_none_or(|(known, _)| *known != base) {
            *known_base =
                self.run_on(&base).await.ok().map(|ended| (base, ended.failure.is_some()));
        }
        result.base_fails = known_base.as_ref().map(|(_, fails)| *fails);
        result.output = format!("{output}\nThe check {failure}").trim_start().to_owned();
        Ok(result)
    }

    async fn run_on(&self, commit: &str) -> Result<Ended> {
        let folder = self.host.folder.check(&self.agent.id);
        reaper::wait_until_gone(&folder).await;
        remove_folder(&folder).await?;
        let tree = WorkTree::new(
            self.agent.tree().store.clone(),
            self.agent.id.clone(),
            folder.join("work"),
        );
        let ended = self.run_in(&tree, commit).await;
        reaper::wait_until_gone(&folder).await;
        remove_folder(&folder).await?;
        ended
    }

    async fn run_in(&self, tree: &WorkTree, commit: &str) -> Result<Ended> {
        // No rule judges the agent's code here, so the sandbox is closed whatever the settings say.
        let mut closed = ClaimedRun { is_sandboxed: true, ..self.claimed.clone() };
        (closed.sandbox.is_network_open, closed.sandbox.are_files_open) = (false, false);
        closed.sandbox.mcp_servers.clear();
        // Without this, some test runners wait for changes instead of ending.
        closed.sandbox.variables.entry("CI".to_owned()).or_insert("true".to_owned());

        let remote = self.agent.publisher.remote().await?;
        let start = remote.team_start(&self.agent.id, None).await?;
        let own = remote.complete(commit, Some(&start)).await?;
        let first = match closed.setup {
            Some(_) => remote.complete(&start, Some(&start)).await?,
            None => own.clone(),
        };
        tree.create(&closed.base_branch, &first, &own).await?;
        let context =
            Context { worktree: tree.path().display().to_string(), ..self.agent.context.clone() };
        let Self { host, secrets, agent, .. } = *self;
        let network = Workspace::network(host, &closed, secrets, agent, &context).await?;
        let workspace = Workspace::open(host, &closed, secrets, agent, context, network).await?;
        workspace.set_up(host, self.claimed, secrets, self.stop).await?;
        tree.advance(&first, &own).await?;
        let script = Script {
            command: &self.check.command,
            folder: self.check.folder.as_deref().unwrap_or("."),
            timeout: closed.check_timeout,
            output_bytes_max: OUTPUT_BYTES_MAX,
        };
        workspace.run(script, self.stop).await
    }
}
