//! The owner's hosts: letting one in, its settings, shutting it out, and noticing its silence.

use std::collections::BTreeMap;
use std::time::Duration;

use kedalio_api::pending_changes::Preview;
use kedalio_api::{
    Account, AddedHost, Fleet, HostChange, HostReport, HostSettings, HostView, NewHost, OWN_HOST,
    Presence, Secret, check_host_name, unknown_host,
};
use kedalio_core::{Command, EngineConfig, HostObstacle, HostRun, Timestamp};
use secrecy::{ExposeSecret, SecretString};

use crate::held::Operation;
use crate::own_host::FirstFolder;
use crate::store::Setting;
use crate::tokens::{Role, hash, random_token};
use crate::{Caller, Error, Result, Service, now};

const LOOK_FOR_SILENCE: Duration = Duration::from_secs(1);
/// A gap this long between two looks means that the machine slept, or the store was down.
const ABSENCE: Duration = Duration::from_secs(30);

impl Setting for HostReport {
    const KIND: &str = "host";
}

impl Setting for HostSettings {
    const KIND: &str = "host_settings";
}

impl Service {
    /// Lets a host in. One of the same name loses its token, and keeps its teams and settings.
    pub async fn add_host(&self, caller: &Caller, NewHost { name }: NewHost) -> Result<AddedHost> {
        caller.owner()?;
        check_host_name(&name)?;
        let operation = Operation::AddHost(NewHost { name: name.clone() });
        let (settings, preview) =
            (self.store().lock_settings().await?, Preview::of_new_host(&name));
        self.admit(caller, settings, operation, preview).await?.commit().await?;
        let token = self.enrol_host(&name).await?;
        Ok(AddedHost { name, token: Secret::try_from(token.expose_secret().to_owned())? })
    }

    /// All hosts, by name.
    pub async fn hosts(&self, caller: &Caller) -> Result<Vec<HostView>> {
        caller.owner()?;
        Ok(self.fleet().await?.hosts)
    }

    /// Changes a host's settings. Runs that have started keep their sandbox, or their lack of one.
    pub async fn change_host(
        &self,
        caller: &Caller,
        name: &str,
        change: HostChange,
    ) -> Result<HostView> {
        caller.owner()?;
        // The server's own host can be set up before it first starts.
        if name == OWN_HOST && self.host_named(name).await.is_err() {
            self.store().add_host(name).await?;
        }
        self.host_named(name).await?;
        let mut settings = self.store().lock_settings().await?;
        let old: HostSettings = settings.get(name).await?.unwrap_or_default();
        let preview = Preview::of_host(name, &old, &old.clone().changed(&change));
        let operation = Operation::ChangeHost { name: name.to_owned(), change: change.clone() };
        let mut settings = self.admit(caller, settings, operation, preview).await?;
        settings.put(name, &old.changed(&change)).await?;
        settings.commit().await?;
        self.announce();
        self.host_named(name).await
    }

    /// Shuts a host out at once. Its runs are lost.
    pub async fn remove_host(&self, caller: &Caller, name: &str) -> Result<HostView> {
        caller.owner()?;
        // Another server's own host can go, since its machine may be gone for good.
        if self.own_host_name().await? == name {
            return Err(Error::invalid(format!(
                "{name} is the host inside this server; start that with --no-host to do without it"
            )));
        }
        let host = self.host_named(name).await?;
        // It stays listed until the last step, so that what a crash leaves is still noticed.
        self.store().remove_host_tokens(name).await?;
        self.lose_teams_of(name).await?;
        self.store().remove_setting::<HostReport>(name).await?;
        self.store().remove_setting::<HostSettings>(name).await?;
        if name == OWN_HOST {
            self.store().remove_setting::<FirstFolder>(name).await?;
        }
        self.store().remove_host(name).await?;
        self.announce();
        Ok(host)
    }

    /// All hosts, and the vault's accounts.
    pub async fn fleet(&self) -> Result<Fleet> {
        let mut hosts = Vec::new();
        for (name, presence) in self.store().hosts().await? {
            hosts.push(self.host_view(name, presence).await?);
        }
        Ok(Fleet { hosts, vault: self.vault_accounts().await? })
    }

    /// Why no host would take a new team on `seat` now, if none would.
    pub(crate) async fn host_obstacle(
        &self,
        seat: &EngineConfig,
        named: Option<&str>,
    ) -> Result<Option<HostObstacle>> {
        Ok(self.fleet().await?.obstacle(seat, named))
    }

    /// Those in the vault, and then those in hosts' own environments.
    pub(crate) async fn all_accounts(&self) -> Result<Vec<Account>> {
        let reports = self.store().settings::<HostReport>().await?;
        let of_hosts = reports.into_iter().flat_map(|(_, report)| report.accounts);
        Ok(Account::merged(self.vault_accounts().await?, of_hosts))
    }

    pub(crate) async fn host_named(&self, name: &str) -> Result<HostView> {
        let found = self.store().hosts().await?.into_iter().find(|(known, _)| known == name);
        let (name, presence) = found.ok_or_else(|| Error::NotFound(unknown_host(name)))?;
        self.host_view(name, presence).await
    }

    pub(crate) async fn host_settings(&self, name: &str) -> Result<HostSettings> {
        Ok(self.store().setting(name).await?.unwrap_or_default())
    }

    /// Marks the runs of silent hosts as lost.
    pub(crate) async fn watch_hosts(&self) {
        let (mut listening, mut looked) = (now(), now());
        let mut chore = self.chore("silent hosts");
        loop {
            tokio::time::sleep(LOOK_FOR_SILENCE).await;
            if now() > looked + ABSENCE {
                listening = now();
            }
            if chore.attempt(self.lose_silent_hosts(listening)).await.is_some() {
                looked = now();
            }
        }
    }

    async fn lose_silent_hosts(&self, listening: Timestamp) -> Result<()> {
        let mut settings = BTreeMap::from_iter(self.store().settings::<HostSettings>().await?);
        for (name, presence) in self.store().hosts().await? {
            if presence.is_lost(&settings.remove(&name).unwrap_or_default(), listening, now()) {
                self.lose_teams_of(&name).await?;
            }
        }
        Ok(())
    }

    /// A team that is only queued has lost nothing, and goes on waiting.
    async fn lose_teams_of(&self, host: &str) -> Result<()> {
        for team in HostRun::teams_at_work(&self.store().runs_of_host(host).await?) {
            self.change_team(&team, |team| team.handle(Command::LoseHost)).await?;
        }
        Ok(())
    }

    pub(crate) async fn enrol_host(&self, name: &str) -> Result<SecretString> {
        self.store().add_host(name).await?;
        self.store().remove_host_tokens(name).await?;
        let token = random_token();
        self.store().add_token(&hash(&token), &Role::Host(name.to_owned()), None, None).await?;
        Ok(token)
    }

    async fn host_view(&self, name: String, presence: Presence) -> Result<HostView> {
        let settings = self.host_settings(&name).await?;
        Ok(HostView {
            report: self.store().setting(&name).await?.unwrap_or_default(),
            is_online: presence.is_online(&settings, now()),
            heard_at: presence.heard_at,
            teams: HostRun::teams_at_work(&self.store().runs_of_host(&name).await?).len() as u32,
            settings,
            name,
        })
    }
}
