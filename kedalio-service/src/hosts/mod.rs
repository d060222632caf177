//! Adding, configuring and removing hosts, and noticing when one goes silent.

mod own_host;
mod pushes;
mod runs;
mod transcripts;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use kedalio_api::cluster::CLUSTER_HOST;
use kedalio_api::pending_changes::Preview;
use kedalio_api::{
    AddedHost, HostChange, HostReport, HostSettings, HostView, NewHost, OWN_HOST, Secret,
    check_host_name,
};
use kedalio_core::{Command, HostRun, RunState, Timestamp};
use secrecy::{ExposeSecret, SecretString};

use crate::background::BackgroundJob;
use crate::cache::{ChangeFeed, TeamCache};
use crate::clock::now;
use crate::folder::DataFolder;
use crate::gate::ChangeGate;
use crate::random::{hash, random_token};
use crate::store::{FirstFolder, Operation, Role, Store};
use crate::{Auth, Caller, InvalidInput, Result, Settings};

const SILENCE_CHECK_EVERY: Duration = Duration::from_secs(1);
/// A gap this long between two checks means that the machine slept, or the store was down.
pub(crate) const ABSENCE: Duration = Duration::from_secs(30);

part! {
    /// The machines that run agents.
    pub struct Hosts {
        store: Arc<Store>,
        folder: Arc<DataFolder>,
        feed: Arc<ChangeFeed>,
        settings: Arc<Settings>,
        cache: Arc<TeamCache>,
        gate: Arc<ChangeGate>,
        auth: Arc<Auth>,
    }
}

impl Hosts {
    /// Adds a host. An existing one of that name loses its token, and keeps its teams and settings.
    pub async fn add(&self, caller: &Caller, NewHost { name }: NewHost) -> Result<AddedHost> {
        caller.owner()?;
        check_host_name(&name)?;
        let operation = Operation::AddHost(NewHost { name: name.clone() });
        let (settings, preview) = (self.store.lock_settings().await?, Preview::of_new_host(&name));
        self.gate.admit(caller, settings, operation, preview).await?.commit().await?;
        let token = self.enrol_host(&name).await?;
        Ok(AddedHost { name, token: Secret::try_from(token.expose_secret().to_owned())? })
    }

    /// All hosts, by name.
    pub async fn list(&self, caller: &Caller) -> Result<Vec<HostView>> {
        caller.owner()?;
        Ok(self.settings.fleet().await?.hosts)
    }

    /// Changes a host's settings. Runs that have started keep their sandbox, or their lack of one.
    pub async fn change(
        &self,
        caller: &Caller,
        name: &str,
        change: HostChange,
    ) -> Result<HostView> {
        caller.owner()?;
        // The server's own host can be set up before it first starts.
        if name == OWN_HOST && self.settings.host(name).await.is_err() {
            self.store.add_host(name).await?;
        }
        self.settings.host(name).await?;
        let mut settings = self.store.lock_settings().await?;
        let old: HostSettings = settings.get(name).await?.unwrap_or_default();
        let preview = Preview::of_host(name, &old, &old.clone().changed(&change));
        let operation = Operation::ChangeHost { name: name.to_owned(), change: change.clone() };
        let mut settings = self.gate.admit(caller, settings, operation, preview).await?;
        settings.put(name, &old.changed(&change)).await?;
        settings.commit().await?;
        self.feed.wake_subscribers();
        self.settings.host(name).await
    }

    /// Removes a host at once. Its runs are lost.
    pub async fn remove(&self, caller: &Caller, name: &str) -> Result<HostView> {
        caller.owner()?;
        // Another server's own host can go, since its machine may be gone for good.
        if self.own_host_name().await? == name {
            return Err(InvalidInput::OwnHostNotRemovable { name: name.into() }.into());
        }
        let host = self.settings.host(name).await?;
        // The host stays listed until the end, so that after a crash its silence is still noticed.
        self.store.remove_host_tokens(name).await?;
        if name == CLUSTER_HOST {
            for job in self.store.jobs().await? {
                self.store.revoke_job(&job.name).await?;
            }
        }
        self.lose_teams_of(name).await?;
        self.store.remove_setting::<HostReport>(name).await?;
        self.store.remove_setting::<HostSettings>(name).await?;
        if name == OWN_HOST {
            self.store.remove_setting::<FirstFolder>(name).await?;
        }
        self.store.remove_host(name).await?;
        self.feed.wake_subscribers();
        Ok(host)
    }

    /// Marks the runs of silent hosts as lost.
    pub(crate) async fn run_silence_check(&self) {
        let (mut listening, mut checked) = (now(), now());
        let mut job = BackgroundJob::new(&self.store, "silent hosts");
        loop {
            tokio::time::sleep(SILENCE_CHECK_EVERY).await;
            if now() > checked + ABSENCE {
                listening = now();
            }
            if job.attempt(self.lose_silent_hosts(listening)).await.is_some() {
                checked = now();
            }
        }
    }

    async fn lose_silent_hosts(&self, listening: Timestamp) -> Result<()> {
        let mut settings = BTreeMap::from_iter(self.store.settings::<HostSettings>().await?);
        for (name, presence) in self.store.hosts().await? {
            if presence.is_lost(&settings.remove(&name).unwrap_or_default(), listening, now()) {
                self.lose_teams_of(&name).await?;
            }
        }
        self.free_teams_of_removed_hosts().await
    }

    /// A team that is not resumed keeps its host, which may be added again to save its work.
    async fn free_teams_of_removed_hosts(&self) -> Result<()> {
        for (host, run) in self.store.runs_of_missing_hosts().await? {
            let id = run.id.team();
            if run.state == RunState::Queued
                && self.cache.read_team(id, |team| Ok(team.may_forget_host(&host))).await?
            {
                self.cache
                    .change_team(id, |team| team.handle(Command::ForgetHost { host }))
                    .await?;
            }
        }
        Ok(())
    }

    /// A team that is only queued has lost nothing, and goes on waiting.
    async fn lose_teams_of(&self, host: &str) -> Result<()> {
        for team in HostRun::active_teams(&self.store.runs_of_host(host).await?) {
            self.cache.change_team(&team, |team| team.handle(Command::LoseHost)).await?;
        }
        Ok(())
    }

    async fn enrol_host(&self, name: &str) -> Result<SecretString> {
        self.store.add_host(name).await?;
        self.store.remove_host_tokens(name).await?;
        let token = random_token();
        self.store.add_token(&hash(&token), &Role::Host(name.to_owned()), None, None).await?;
        Ok(token)
    }
}
