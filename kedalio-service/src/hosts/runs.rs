//! A host's own calls: reporting what it can run, and polling for, claiming and releasing runs.

use std::time::Duration;

use kedalio_api::{
    ApiRefusal, Claim, ClaimedRun, HostReport, HostRuns, HostView, PushReport, Release,
};
use kedalio_core::{CheckResult, Command, Context, Digest, Isolation, RunId, RunView};
use tokio::time::timeout_at;

use super::Hosts;
use crate::clock::wait_until;
use crate::store::ChangeCounters;
use crate::{Caller, Error, InUse, Result};

impl Hosts {
    /// Records what the calling host can run. A job's report is not kept, since it would decide
    /// for other teams too.
    pub async fn report(&self, caller: &Caller, report: HostReport) -> Result<HostView> {
        let name = caller.host()?;
        if caller.job().is_some() {
            self.note_contact(caller, report.instance.as_deref()).await?;
            return self.settings.host(name).await;
        }
        self.cache.change_setting(name, |_| Ok(report)).await?;
        self.store.note_host_contact(name, false).await?;
        self.feed.wake_subscribers();
        self.store.retry_waiting_firings().await?;
        self.settings.host(name).await
    }

    /// The calling host, as the server knows it.
    pub async fn own_view(&self, caller: &Caller) -> Result<HostView> {
        self.settings.host(caller.host()?).await
    }

    /// The calling host shuts down, so it is offline from now. Its runs wait for it, or for the
    /// next job.
    pub async fn leave(&self, caller: &Caller) -> Result<HostView> {
        let name = caller.host()?;
        match caller.job() {
            Some((job, _)) => drop(self.store.revoke_job(job).await?),
            None => self.store.note_host_contact(name, true).await?,
        }
        self.settings.host(name).await
    }

    /// The runs that need the calling host, after waiting up to `timeout` for a list other
    /// than the one tagged `seen`. Asking shows that the host is there.
    pub async fn poll_runs(
        &self,
        caller: &Caller,
        instance: Option<&str>,
        seen: Option<&str>,
        timeout: Duration,
    ) -> Result<HostRuns> {
        let name = caller.host()?;
        let mut counters = self.feed.subscribe_as_host();
        self.note_contact(caller, instance).await?;
        let until =
            wait_until(timeout.min(self.settings.host_settings(name).await?.longest_wait()));
        loop {
            let ChangeCounters { hosts, rules, .. } = self.feed.catch_up().await?;
            let host = self.settings.host(name).await.map_err(|error| match error {
                Error::Refused(ApiRefusal::UnknownHost { .. }) => Error::Unauthenticated,
                error => error,
            })?;
            let items = if let Some((_, team)) = caller.job() {
                self.auth.revalidate(caller).await?;
                self.store.runs_for_job(team).await?
            } else if host.report.instance.as_deref() == instance {
                let runs = self.store.hosted_runs(name).await?;
                host.assignable_runs(runs, &self.settings.vault_accounts().await?)
            } else {
                return Err(InUse::HostJoinedTwice { name: name.into() }.into());
            };
            // A change of settings answers the call too, since the next may have to be shorter.
            let tag = Digest::of(&(&items, &host.settings)).as_str().to_owned();
            let changed = counters.wait_for(|latest| {
                latest.rules != rules
                    || latest.hosts != hosts && self.feed.has_host_changed(name, hosts)
            });
            if seen != Some(&tag) || timeout_at(until, changed).await.is_err() {
                return Ok(HostRuns { tag, items });
            }
        }
    }

    /// The calling host takes a run, or takes it up again after a restart.
    pub async fn claim(&self, caller: &Caller, id: &RunId, body: Claim) -> Result<ClaimedRun> {
        let host = caller.host_for(id)?;
        self.cache.read_team(id.team(), |team| Ok(team.may_claim(host, id)?)).await?;
        let project = self.cache.project_of(id).await?;
        let is_sandboxed = self.settings.host_settings(host).await?.is_sandboxed;
        let given = if is_sandboxed { project.sandbox.isolation() } else { Isolation::None };
        let context = Context { isolation: given.min(body.context.isolation), ..body.context };
        let command = Command::Claim { run: id.clone(), host: host.into(), context };
        let run = self.command_of_host(id, command).await?;
        let token = self.auth.issue_run_token(caller, id).await?;
        let read = self.cache.read_team(id.team(), |team| {
            Ok((
                team.hidden_paths(id)?,
                team.folder().map(str::to_owned),
                team.wants_review(),
                team.final_check().cloned(),
                team.effort(),
            ))
        });
        let (hidden_paths, folder, wants_review, check, effort) = read.await?;
        Ok(ClaimedRun {
            pull_request: wants_review && run.parent.is_none(),
            check: check.filter(|_| run.parent.is_none()),
            check_timeout: project.check_time(),
            effort,
            token,
            run,
            hidden_paths,
            folder,
            setup: project.setup(),
            sandbox: project.sandbox,
            repository: project.repository,
            base_branch: project.base_branch,
            is_sandboxed,
        })
    }

    /// The calling host has ended a run's processes and saved its work.
    pub async fn release(&self, caller: &Caller, id: &RunId, body: Release) -> Result<RunView> {
        let (host, Release { commit, problem }) = (caller.host_for(id)?.to_owned(), body);
        let command = Command::Release { run: id.clone(), host, commit, problem };
        self.command_of_host(id, command).await
    }

    /// The calling host has run the check that a lead waits for.
    pub async fn checked(
        &self,
        caller: &Caller,
        id: &RunId,
        result: CheckResult,
    ) -> Result<RunView> {
        let (host, result) = (caller.host_for(id)?.to_owned(), Box::new(result));
        self.command_of_host(id, Command::Checked { run: id.clone(), host, result }).await
    }

    /// The calling host has pushed a run's work, or failed to.
    pub async fn published(
        &self,
        caller: &Caller,
        id: &RunId,
        body: PushReport,
    ) -> Result<RunView> {
        let (host, PushReport { commit, problem, held_back }) =
            (caller.host_for(id)?.to_owned(), body);
        let command = Command::Published { run: id.clone(), host, commit, problem, held_back };
        self.command_of_host(id, command).await
    }

    /// Notes that the caller is there. Only the first process that uses a job's token can.
    async fn note_contact(&self, caller: &Caller, instance: Option<&str>) -> Result<()> {
        if let Some((job, _)) = caller.job()
            && !self.store.note_job_contact(job, instance.unwrap_or_default()).await?
        {
            return Err(InUse::HostJoinedTwice { name: job.into() }.into());
        }
        self.store.note_host_contact(caller.host()?, false).await
    }

    async fn command_of_host(&self, run: &RunId, command: Command) -> Result<RunView> {
        let id = run.clone();
        self.cache.change_team(run.team(), move |team| team.handle_for(&id, command)).await
    }
}
