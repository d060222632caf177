//! The accounts in the vault. The owner saves their keys, and only a run's own host reads one.

use std::sync::Arc;

use kedalio_api::pending_changes::Preview;
use kedalio_api::{Account, AccountAccess, Fleet, HostReport, NewAccount, Project, Secret};
use kedalio_core::RunId;

use crate::cache::TeamCache;
use crate::clock::now;
use crate::gate::ChangeGate;
use crate::store::{Operation, SavedAccount, Store};
use crate::vault::Vault;
use crate::{Caller, InUse, NotFound, Result, SecretPurpose, Settings};

fn key_purpose(account: &Account) -> SecretPurpose {
    SecretPurpose::AccountKeySecret { engine: account.engine, name: account.name.clone() }
}

part! {
    /// The accounts that engines call models with.
    pub struct Accounts {
        store: Arc<Store>,
        vault: Arc<Vault>,
        settings: Arc<Settings>,
        cache: Arc<TeamCache>,
        gate: Arc<ChangeGate>,
    }
}

impl Accounts {
    /// Saves an account, replacing any of that name. A higher clearance or another provider may
    /// need confirmation.
    pub async fn save(&self, caller: &Caller, new: NewAccount) -> Result<Account> {
        caller.owner()?;
        let mut settings = self.store.lock_settings().await?;
        let old: Option<SavedAccount> = settings.get(&new.name).await?;
        let old_account = old.as_ref().map(|saved| &saved.account);
        let (account, key) = new.replacing(old_account)?;
        let has_key =
            |saved: &SavedAccount| self.key_of(saved).is_ok_and(|saved_key| saved_key == key);
        let preview = Preview::of_account(old_account, &account, old.as_ref().is_some_and(has_key));

        // Each sealing differs, and asking again must give the change that already waits.
        let waiting = settings.pending_changes(now()).await?;
        let same = waiting.into_iter().find_map(|stored| match stored.operation {
            Operation::SaveAccount(saved) if saved.account == account => {
                Some(saved).filter(has_key)
            }
            _ => None,
        });
        let saved = match same {
            Some(saved) => saved,
            None => {
                let key = self.vault.seal(&key_purpose(&account), key.expose())?;
                SavedAccount { key, account }
            }
        };
        let operation = Operation::SaveAccount(saved.clone());
        let mut settings = self.gate.admit(caller, settings, operation, preview).await?;
        settings.put(&saved.account.name, &saved).await?;
        settings.commit().await?;
        self.cache.update_waiting_teams().await?;
        Ok(saved.account)
    }

    pub(crate) async fn save_pending(
        &self,
        caller: &Caller,
        saved: SavedAccount,
    ) -> Result<Account> {
        let key = Some(self.key_of(&saved)?);
        let Account { name, engine, metered, cleared, url, key_header } = saved.account;
        let (subscription, cleared, url) =
            (!metered, Some(cleared), Some(url.map(String::from).unwrap_or_default()));
        let new = NewAccount { name, engine, key, subscription, cleared, url, key_header };
        self.save(caller, new).await
    }

    /// The accounts in the vault, and then those in hosts' own environments.
    pub async fn list(&self, caller: &Caller) -> Result<Vec<Account>> {
        caller.owner()?;
        let reports = self.store.all_settings::<HostReport>().await?;
        let of_hosts = reports.into_iter().flat_map(|report| report.accounts);
        Ok(Account::merged(self.settings.vault_accounts().await?, of_hosts))
    }

    /// The hosts, and the accounts in the vault.
    pub async fn fleet(&self, caller: &Caller) -> Result<Fleet> {
        caller.owner()?;
        self.settings.fleet().await
    }

    /// Removes an account and its key from the vault, unless a project names it.
    pub async fn remove(&self, caller: &Caller, name: &str) -> Result<Account> {
        caller.owner()?;
        let uses = |project: &Project| {
            project.accounts.iter().chain(&project.fallback_account).any(|account| account == name)
        };
        let projects = self.settings.projects().await?;
        if let Some(Project { name: project, .. }) = projects.into_iter().find(uses) {
            return Err(InUse::AccountInUse { project, name: name.into() }.into());
        }
        let saved: Option<SavedAccount> = self.store.setting(name).await?;
        let missing = || NotFound::NoVaultAccount { name: name.into() };
        let account = saved.ok_or_else(missing)?.account;
        self.store.remove_setting::<SavedAccount>(name).await?;
        Ok(account)
    }

    /// For a live run's host: the key of its account, or none if the host has that itself.
    pub async fn access(&self, caller: &Caller, run: &RunId) -> Result<Option<AccountAccess>> {
        let host = caller.host_for(run)?;
        let account = self.cache.read_team(run.team(), |team| {
            team.may_read_secrets(host, run)?;
            let run = team.run(run)?;
            Ok(run.account.filter(|_| run.state.is_live()))
        });
        match account.await? {
            Some(name) => self.open(&name).await,
            None => Ok(None),
        }
    }

    pub(crate) async fn open(&self, name: &str) -> Result<Option<AccountAccess>> {
        let Some(saved) = self.store.setting::<SavedAccount>(name).await? else {
            return Ok(None);
        };
        Ok(Some(AccountAccess { key: self.key_of(&saved)?, account: saved.account }))
    }

    fn key_of(&self, SavedAccount { account, key }: &SavedAccount) -> Result<Secret> {
        self.vault.open(&key_purpose(account), key)
    }
}
