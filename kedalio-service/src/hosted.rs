//! What a host does: it says what it can run, asks for runs, takes them and gives them back.

use std::time::Duration;

use kedalio_api::{Claim, Claimed, HostReport, HostRuns, HostView, Published, Release};
use kedalio_core::{Command, Digest, RunId, RunView};
use tokio::time::timeout_at;

use crate::machines::wait_until;
use crate::store::Marks;
use crate::{Caller, Error, Result, Service};

impl Service {
    /// Records what the calling host can run.
    pub async fn report_host(&self, caller: &Caller, report: HostReport) -> Result<HostView> {
        let name = caller.host()?;
        self.change_setting(name, |_| Ok(report)).await?;
        self.store().hear_host(name, false).await?;
        self.announce();
        self.retry_waiting_firings().await?;
        self.host_named(name).await
    }

    /// The calling host, as the server knows it.
    pub async fn own_view(&self, caller: &Caller) -> Result<HostView> {
        self.host_named(caller.host()?).await
    }

    /// The calling host shuts down, so it is offline from now. Its runs wait for it.
    pub async fn leave(&self, caller: &Caller) -> Result<HostView> {
        let name = caller.host()?;
        self.store().hear_host(name, true).await?;
        self.host_named(name).await
    }

    /// The runs that need the calling host, after waiting up to `patience` for a list other
    /// than the one tagged `seen`. Asking shows that the host is there.
    pub async fn host_runs(
        &self,
        caller: &Caller,
        instance: Option<&str>,
        seen: Option<&str>,
        patience: Duration,
    ) -> Result<HostRuns> {
        let name = caller.host()?;
        let mut marks = self.marks();
        self.store().hear_host(name, false).await?;
        let until = wait_until(patience.min(self.host_settings(name).await?.longest_wait()));
        loop {
            let Marks { hosts, rules, .. } = self.catch_up_with_store().await?;
            let host = self.host_named(name).await.map_err(|error| match error {
                Error::NotFound(_) => Error::Unauthenticated,
                error => error,
            })?;
            if host.report.instance.as_deref() != instance {
                return Err(Error::InUse(format!(
                    "another process has joined as the host {name}; give each machine a token of \
                     its own, from `kedalio hosts add`"
                )));
            }
            let runs = self.store().hosted_runs(name).await?;
            let items = host.offered(runs, &self.vault_accounts().await?);
            // A change of settings answers the call too, since the next may have to be shorter.
            let tag = Digest::of(&(&items, &host.settings)).as_str().to_owned();
            let changed = marks.wait_for(|it| (it.hosts, it.rules) != (hosts, rules));
            if seen != Some(&tag) || timeout_at(until, changed).await.is_err() {
                return Ok(HostRuns { tag, items });
            }
        }
    }

    /// The calling host takes a run, or takes it up again after a restart.
    pub async fn claim(&self, caller: &Caller, id: &RunId, body: Claim) -> Result<Claimed> {
        let host = caller.host()?;
        let command = Command::Claim { run: id.clone(), host: host.into(), context: body.context };
        let run = self.command_of_host(id, command).await?;
        let project = self.project_of(id).await?;
        Ok(Claimed {
            token: self.issue_run_token(caller, id).await?,
            run,
            concealment: self.read_team(id.team(), |it| Ok(it.concealment(id)?)).await?,
            setup: project.setup(),
            repository: project.repository,
            base_branch: project.base_branch,
            is_sandboxed: self.host_settings(host).await?.is_sandboxed,
        })
    }

    /// The calling host has ended a run's processes and saved its work.
    pub async fn release(&self, caller: &Caller, id: &RunId, body: Release) -> Result<RunView> {
        let (host, Release { commit, problem }) = (caller.host()?.to_owned(), body);
        let command = Command::Release { run: id.clone(), host, commit, problem };
        self.command_of_host(id, command).await
    }

    /// The calling host has pushed a run's work, or failed to.
    pub async fn published(&self, caller: &Caller, id: &RunId, body: Published) -> Result<RunView> {
        let (host, Published { commit, problem }) = (caller.host()?.to_owned(), body);
        let command = Command::Published { run: id.clone(), host, commit, problem };
        self.command_of_host(id, command).await
    }

    async fn command_of_host(&self, run: &RunId, command: Command) -> Result<RunView> {
        let id = run.clone();
        self.change_team(run.team(), move |team| team.handle_for(&id, command)).await
    }
}
