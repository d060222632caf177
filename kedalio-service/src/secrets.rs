//! Forges and accounts. The owner writes their secrets, and only a run's own host reads one.

use kedalio_api::pending_changes::Preview;
use kedalio_api::{
    Account, AccountAccess, Forge, ForgeAccess, NewAccount, NewForge, Project, Secret,
};
use kedalio_core::RunId;
use serde::{Deserialize, Serialize};

use crate::forges::Link;
use crate::held::Operation;
use crate::store::Setting;
use crate::vault::Sealed;
use crate::{Caller, Error, Result, Service, now};

#[derive(Serialize, Deserialize)]
struct SavedForge {
    forge: Forge,
    token: Sealed,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct SavedAccount {
    account: Account,
    key: Sealed,
}

impl Setting for SavedForge {
    const KIND: &str = "forge";
}

impl Setting for SavedAccount {
    const KIND: &str = "account";
}

// Stored secrets are sealed with these two texts, so their words must never change.
fn token_purpose(forge: &Forge) -> String {
    format!("the token of the forge {} at {}", forge.name, forge.url)
}

fn key_purpose(account: &Account) -> String {
    format!("the key of the {} account {}", account.engine, account.name)
}

impl Service {
    /// Saves a forge, reachable or not, in place of any of the same name.
    pub async fn save_forge(&self, caller: &Caller, new: NewForge) -> Result<Forge> {
        caller.owner()?;
        let mut forge = Forge::new(new.name.clone(), new.kind, &new.url, new.ca)?;
        // Making a link reads the certificates, and sends nothing.
        Link::new(ForgeAccess { forge: forge.clone(), token: new.token.clone() })?;
        let token = self.0.vault.seal(&token_purpose(&forge), &new.token)?;
        let saved = self.change_setting(&new.name, |old: Option<SavedForge>| {
            let same_place = old.map(|it| it.forge).filter(|old| old.url == forge.url);
            forge.ca = forge.ca.or(same_place.and_then(|old| old.ca));
            Ok(SavedForge { forge, token })
        });
        Ok(saved.await?.forge)
    }

    /// All forges, by name.
    pub async fn forges(&self, caller: &Caller) -> Result<Vec<Forge>> {
        caller.owner()?;
        self.all_forges().await
    }

    /// Removes a forge and its token, unless a project pushes with it.
    pub async fn remove_forge(&self, caller: &Caller, name: &str) -> Result<Forge> {
        let forges = self.forges(caller).await?;
        let forge = forges.iter().find(|it| it.name == name).ok_or_else(|| no_forge(name))?;
        let uses = |project: &Project| {
            project.forge.as_deref() == Some(name)
                || project.forge_among(&forges) == Ok(Some(forge))
        };
        self.check_unused(caller, "forge", name, uses).await?;
        self.store().remove_setting::<SavedForge>(name).await?;
        Ok(forge.clone())
    }

    /// Saves an account, in place of any of the same name. A higher clearance may be held.
    pub async fn save_account(&self, caller: &Caller, new: NewAccount) -> Result<Account> {
        caller.owner()?;
        let NewAccount { name, engine, key, subscription, cleared } = new;
        let mut settings = self.store().lock_settings().await?;
        let old: Option<SavedAccount> = settings.get(&name).await?;
        let old_account = old.as_ref().map(|it| &it.account);
        let cleared = cleared.or(old_account.map(|it| it.cleared)).unwrap_or_default();
        let account = Account { name, engine, metered: !subscription, cleared };
        account.validate()?;
        let has_key = |saved: &SavedAccount| self.key_of(saved).is_ok_and(|it| it == key);
        let preview = Preview::of_account(old_account, &account, old.as_ref().is_some_and(has_key));

        // Each sealing differs, and asking again must give the change that already waits.
        let waiting = settings.pending_held(now()).await?;
        let same = waiting.into_iter().find_map(|held| match held.operation {
            Operation::SaveAccount(it) if it.account == account && has_key(&it) => Some(it),
            _ => None,
        });
        let saved = match same {
            Some(saved) => saved,
            None => SavedAccount { key: self.0.vault.seal(&key_purpose(&account), &key)?, account },
        };
        let operation = Operation::SaveAccount(saved.clone());
        let mut settings = self.admit(caller, settings, operation, preview).await?;
        settings.put(&saved.account.name, &saved).await?;
        settings.commit().await?;
        self.govern_waiting_teams().await?;
        Ok(saved.account)
    }

    pub(crate) async fn save_held_account(
        &self,
        caller: &Caller,
        saved: SavedAccount,
    ) -> Result<Account> {
        let key = self.key_of(&saved)?;
        let Account { name, engine, metered, cleared } = saved.account;
        let new = NewAccount { name, engine, key, subscription: !metered, cleared: Some(cleared) };
        self.save_account(caller, new).await
    }

    /// The accounts in the vault, and then those in hosts' own environments.
    pub async fn accounts(&self, caller: &Caller) -> Result<Vec<Account>> {
        caller.owner()?;
        self.all_accounts().await
    }

    /// Removes an account and its key from the vault, unless a project names it.
    pub async fn remove_account(&self, caller: &Caller, name: &str) -> Result<Account> {
        let uses = |project: &Project| project.accounts.iter().any(|it| it == name);
        self.check_unused(caller, "account", name, uses).await?;
        let saved: Option<SavedAccount> = self.store().setting(name).await?;
        let missing = || Error::NotFound(format!("the vault has no account {name:?}"));
        let account = saved.ok_or_else(missing)?.account;
        self.store().remove_setting::<SavedAccount>(name).await?;
        Ok(account)
    }

    /// For a run's host: the token for its repository, or none for a local one.
    pub async fn forge_access(&self, caller: &Caller, run: &RunId) -> Result<Option<ForgeAccess>> {
        let host = caller.host()?;
        self.read_team(run.team(), |team| Ok(team.may_hold_secrets(host, run)?)).await?;
        self.open_forge_of(&self.project_of(run).await?).await
    }

    /// For a live run's host: the key of its account, or none if the host has that itself.
    pub async fn account_access(
        &self,
        caller: &Caller,
        run: &RunId,
    ) -> Result<Option<AccountAccess>> {
        let host = caller.host()?;
        let account = self.read_team(run.team(), |team| {
            team.may_hold_secrets(host, run)?;
            let run = team.run(run)?;
            Ok(run.account.filter(|_| run.state.is_live()))
        });
        match account.await? {
            Some(name) => self.open_account(&name).await,
            None => Ok(None),
        }
    }

    pub(crate) async fn all_forges(&self) -> Result<Vec<Forge>> {
        let saved = self.store().settings::<SavedForge>().await?;
        Ok(saved.into_iter().map(|(_, saved)| saved.forge).collect())
    }

    /// The accounts in the vault, without their keys.
    pub async fn vault_accounts(&self) -> Result<Vec<Account>> {
        let saved = self.store().settings::<SavedAccount>().await?;
        Ok(saved.into_iter().map(|(_, saved)| saved.account).collect())
    }

    pub(crate) async fn open_forge(&self, name: &str) -> Result<ForgeAccess> {
        let saved: SavedForge = self.store().setting(name).await?.ok_or_else(|| no_forge(name))?;
        self.unseal(&saved)
    }

    /// The forge and its token come from one read, so the address that is checked is the token's.
    pub(crate) async fn open_forge_of(&self, project: &Project) -> Result<Option<ForgeAccess>> {
        let saved = self.store().settings::<SavedForge>().await?;
        let forges: Vec<_> = saved.iter().map(|(_, saved)| saved.forge.clone()).collect();
        let forge = project.forge_among(&forges)?;
        let saved = saved.iter().find(|(_, saved)| Some(&saved.forge) == forge);
        saved.map(|(_, saved)| self.unseal(saved)).transpose()
    }

    pub(crate) async fn open_account(&self, name: &str) -> Result<Option<AccountAccess>> {
        let Some(saved) = self.store().setting::<SavedAccount>(name).await? else {
            return Ok(None);
        };
        Ok(Some(AccountAccess { key: self.key_of(&saved)?, account: saved.account }))
    }

    fn key_of(&self, SavedAccount { account, key }: &SavedAccount) -> Result<Secret> {
        self.0.vault.open(&key_purpose(account), key)
    }

    fn unseal(&self, SavedForge { forge, token }: &SavedForge) -> Result<ForgeAccess> {
        let token = self.0.vault.open(&token_purpose(forge), token)?;
        Ok(ForgeAccess { forge: forge.clone(), token })
    }

    async fn check_unused(
        &self,
        caller: &Caller,
        what: &str,
        name: &str,
        uses: impl Fn(&Project) -> bool,
    ) -> Result<()> {
        match self.projects(caller).await?.into_iter().find(uses) {
            Some(Project { name: project, .. }) => Err(Error::InUse(format!(
                "the project {project} uses the {what} {name}; give it another first"
            ))),
            None => Ok(()),
        }
    }
}

fn no_forge(name: &str) -> Error {
    Error::NotFound(format!("there is no forge {name:?}; `kedalio forge add` saves one"))
}
