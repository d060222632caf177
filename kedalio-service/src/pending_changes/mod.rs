//! Listing, confirming and declining pending changes. Confirming runs the stored operation again.

use std::sync::Arc;

use kedalio_api::AddedHost;
use kedalio_api::pending_changes::{PendingChange, PendingState};

use crate::caller::Confirmation;
use crate::clock::now;
use crate::gate::{close_change, require_found, require_pending};
use crate::store::{ChallengeBinding, Operation, Store, StoredChange};
use crate::{
    Accounts, Auth, Caller, Challenge, DamagedData, Forges, Hosts, Projects, Result,
    SignedChallenge, Spend,
};

part! {
    /// Changes that wait for the owner's confirmation.
    pub struct PendingChanges {
        store: Arc<Store>,
        auth: Arc<Auth>,
        accounts: Arc<Accounts>,
        forges: Arc<Forges>,
        projects: Arc<Projects>,
        hosts: Arc<Hosts>,
        spend: Arc<Spend>,
    }
}

impl PendingChanges {
    /// The changes that wait for the owner, the oldest first.
    pub async fn list(&self, caller: &Caller) -> Result<Vec<PendingChange>> {
        caller.owner()?;
        let pending = self.store.pending_changes(now()).await?;
        Ok(pending.into_iter().map(|stored| stored.change).collect())
    }

    /// One change, pending or closed.
    pub async fn get(&self, caller: &Caller, id: &str) -> Result<PendingChange> {
        caller.owner()?;
        Ok(require_found(self.store.pending_change(id).await?, id)?.change)
    }

    /// Declines a pending change. Like denying a request, this needs no passkey.
    pub async fn decline(&self, caller: &Caller, id: &str) -> Result<PendingChange> {
        caller.owner()?;
        let mut settings = self.store.lock_settings().await?;
        let stored = require_found(settings.pending_change(id).await?, id)?;
        if stored.change.state == PendingState::Declined {
            return Ok(stored.change);
        }
        let change = require_pending(stored)?.change;
        let declined = close_change(&mut settings, change, PendingState::Declined).await?;
        settings.commit().await.map(|()| declined)
    }

    /// The challenge whose answer confirms this one change.
    pub async fn begin_confirming(&self, caller: &Caller, id: &str) -> Result<Challenge> {
        self.auth.challenge(&self.binding_of_change(caller, id).await?.1).await
    }

    /// Makes a pending change, if it still does what the owner was shown. Once a passkey exists, it
    /// must be `signed`. A new host's token is given only here.
    pub async fn confirm(
        &self,
        caller: &Caller,
        id: &str,
        signed: Option<&SignedChallenge>,
    ) -> Result<Option<AddedHost>> {
        let (stored, binding) = self.binding_of_change(caller, id).await?;
        let passkey = match signed {
            Some(signed) => Some(self.auth.verify(&binding, signed).await?.name),
            None => None,
        };
        let caller = &caller.confirming(Confirmation { id: id.to_owned(), passkey });
        match stored.operation {
            Operation::AddHost(new) => return self.hosts.add(caller, new).await.map(Some),
            Operation::AddProject(settings) => drop(self.projects.add(caller, settings).await?),
            Operation::ChangeProject(change) => drop(self.projects.change(caller, change).await?),
            Operation::RemoveProject { name } => drop(self.projects.remove(caller, &name).await?),
            Operation::SetRules(rules) => drop(self.projects.set_rules(caller, rules).await?),
            Operation::EditRules(edit) => drop(self.projects.edit_rules(caller, edit).await?),
            Operation::Merge { project, number, merge } => {
                drop(self.forges.merge(caller, &project, number, merge).await?);
            }
            Operation::SaveAccount(saved) => drop(self.accounts.save_pending(caller, saved).await?),
            Operation::SaveSecret { project, name, value } => {
                drop(self.projects.save_sealed_secret(caller, &project, name, value).await?);
            }
            Operation::SaveRegistry { project, saved } => {
                drop(self.projects.save_sealed_registry(caller, &project, saved).await?);
            }
            Operation::ChangeHost { name, change } => {
                drop(self.hosts.change(caller, &name, change).await?);
            }
            Operation::ChangeCaps(change) => drop(self.spend.change_caps(caller, change).await?),
            Operation::AddPasskey(passkey) => drop(self.auth.save_passkey(caller, *passkey).await?),
            Operation::RemovePasskey { id } => drop(self.auth.remove_passkey(caller, &id).await?),
            Operation::Closed => return Err(DamagedData::ChangeWithoutOperation.into()),
        }
        Ok(None)
    }

    async fn binding_of_change(
        &self,
        caller: &Caller,
        id: &str,
    ) -> Result<(StoredChange, ChallengeBinding)> {
        let session = caller.session()?;
        let stored = require_pending(require_found(self.store.pending_change(id).await?, id)?)?;
        let binding = ChallengeBinding::new(session, &("confirm", &stored));
        Ok((stored, binding))
    }
}
