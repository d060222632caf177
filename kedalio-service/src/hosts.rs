//! Hosts: what they can run, and the runs that they take and give back.

use std::time::Duration;

use kedalio_core::api::{Claim, Claimed, HostReport, HostRuns, HostView, Published, Release};
use kedalio_core::hosting::{Account, Digest};
use kedalio_core::{Command, RunId, RunView, Seat};
use tokio::time::timeout_at;

use crate::machines::wait_until;
use crate::store::Setting;
use crate::{Caller, Result, Service};

impl Setting for HostReport {
    const KIND: &str = "host";
}

impl Service {
    /// Records what the calling host can run.
    pub async fn report_host(&self, caller: &Caller, report: HostReport) -> Result<HostView> {
        let name = caller.host()?;
        let report = self.change_setting(name, |_| Ok(report)).await?;
        Ok(HostView { name: name.to_owned(), report })
    }

    /// Forgets what a host could run, so that new teams wait for one that reports.
    pub async fn retire_host(&self, name: &str) -> Result<()> {
        self.store().remove_setting::<HostReport>(name).await
    }

    /// The hosts that have reported.
    pub async fn hosts(&self, caller: &Caller) -> Result<Vec<HostView>> {
        caller.owner()?;
        let reports = self.store().settings().await?.into_iter();
        Ok(reports.map(|(name, report)| HostView { name, report }).collect())
    }

    /// The runs that need the calling host, after waiting up to `patience` for a list other
    /// than the one tagged `seen`.
    pub async fn host_runs(
        &self,
        caller: &Caller,
        seen: Option<&str>,
        patience: Duration,
    ) -> Result<HostRuns> {
        let host = caller.host()?;
        let mut changed = self.0.hosted_runs_changed.subscribe();
        let until = wait_until(patience);
        loop {
            let items = self.store().hosted_runs(host).await?;
            let tag = Digest::of(&items).as_str().to_owned();
            if seen != Some(&tag) || timeout_at(until, changed.changed()).await.is_err() {
                return Ok(HostRuns { tag, items });
            }
        }
    }

    /// The calling host takes a run, or takes it up again after a restart.
    pub async fn claim(&self, caller: &Caller, id: &RunId, body: Claim) -> Result<Claimed> {
        let host = caller.host()?.to_owned();
        let command = Command::Claim { run: id.clone(), host, context: body.context };
        let run = self.with_team(id.team(), |team| team.handle_for(id, command)).await?;
        let project = self.project_of(id).await?;
        let token = self.issue_run_token(caller, id).await?;
        Ok(Claimed { token, run, repository: project.repository, base_branch: project.base_branch })
    }

    /// The calling host has ended a run's processes and saved its work.
    pub async fn release(&self, caller: &Caller, id: &RunId, body: Release) -> Result<RunView> {
        let (host, Release { commit, problem }) = (caller.host()?.to_owned(), body);
        let command = Command::Release { run: id.clone(), host, commit, problem };
        self.with_team(id.team(), |team| team.handle_for(id, command)).await
    }

    /// The calling host has pushed a run's work, or failed to.
    pub async fn published(&self, caller: &Caller, id: &RunId, body: Published) -> Result<RunView> {
        let (host, Published { commit, problem }) = (caller.host()?.to_owned(), body);
        let command = Command::Published { run: id.clone(), host, commit, problem };
        self.with_team(id.team(), |team| team.handle_for(id, command)).await
    }

    /// With no host at all, a team waits for one. Hosts that all cannot run it are an error.
    pub(crate) async fn check_hosts_fill(&self, seat: &Seat) -> Result<()> {
        let reports = self.store().settings::<HostReport>().await?;
        let vault = self.vault_accounts().await?;
        if let Some(name) = &seat.account {
            self.open_account(name).await?;
        }
        let fills = reports.iter().map(|(_, report)| report.check_fills(seat, &vault));
        Ok(fills.reduce(std::result::Result::or).unwrap_or(Ok(()))?)
    }

    /// Those in the vault, and then those in hosts' own environments.
    pub(crate) async fn all_accounts(&self) -> Result<Vec<Account>> {
        let reports = self.store().settings::<HostReport>().await?;
        let of_hosts = reports.into_iter().flat_map(|(_, report)| report.accounts);
        Ok(Account::merged(self.vault_accounts().await?, of_hosts))
    }
}
