//! The gate that every change passes if it could get round a passkey, and the changes it holds.
//!
//! An operation locks the settings, previews its change, and writes only what
//! [`Service::admit`] lets through. Confirming a held change runs the same operation again.

use kedalio_api::notifications::{DedupKey, Notification, NotificationKind};
use kedalio_api::pending_changes::{ChangeSource, PendingChange, PendingState, Preview};
use kedalio_api::{AddedHost, HostChange, Merge, NewHost, ProjectChange};
use kedalio_core::Restrictions;
use serde::{Deserialize, Serialize};

use crate::passkeys::{Binding, SavedPasskey};
use crate::secrets::SavedAccount;
use crate::store::LockedSettings;
use crate::tokens::random_bytes;
use crate::{Caller, Challenge, Error, PasskeyTrouble, Result, Service, Signed, now};

/// The most changes that wait at once.
const PENDING_MAX: usize = 50;

/// How many of a change's loosenings its refusal names.
const REASONS_SHOWN: usize = 3;

/// An operation with its arguments, kept so that it can be run again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Operation {
    AddProject(ProjectChange),
    ChangeProject(ProjectChange),
    RemoveProject {
        name: String,
    },
    SetRules(Restrictions),
    Merge {
        project: String,
        number: u64,
        merge: Merge,
    },
    SaveAccount(SavedAccount),
    AddHost(NewHost),
    ChangeHost {
        name: String,
        change: HostChange,
    },
    AddPasskey(Box<SavedPasskey>),
    RemovePasskey {
        id: String,
    },
    /// What is left of a closed change, so that no sealed key outlasts its use.
    Closed,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Held {
    pub(crate) change: PendingChange,
    pub(crate) operation: Operation,
}

/// The owner's yes to one held change, which a caller carries through its operation.
#[derive(Clone, Debug)]
pub(crate) struct Confirmation {
    id: String,
    /// The name of the passkey that signed, unless there was none to sign with.
    passkey: Option<String>,
}

impl Service {
    /// The changes that wait for the owner, the oldest first.
    pub async fn held_changes(&self, caller: &Caller) -> Result<Vec<PendingChange>> {
        caller.owner()?;
        Ok(self.store().pending_held(now()).await?.into_iter().map(|it| it.change).collect())
    }

    /// One held change, in any state.
    pub async fn held_change(&self, caller: &Caller, id: &str) -> Result<PendingChange> {
        caller.owner()?;
        Ok(found(self.store().held(id).await?, id)?.change)
    }

    /// Drops a held change. Like denying a request, it takes no passkey.
    pub async fn decline_change(&self, caller: &Caller, id: &str) -> Result<PendingChange> {
        caller.owner()?;
        let mut settings = self.store().lock_settings().await?;
        let mut held = found(settings.held(id).await?, id)?;
        if held.change.state != PendingState::Declined {
            held = pending(held)?;
            held.change.state = PendingState::Declined;
            close(&mut settings, &held).await?;
            settings.commit().await?;
        }
        Ok(held.change)
    }

    /// The challenge whose answer confirms this one change.
    pub async fn begin_confirming(&self, caller: &Caller, id: &str) -> Result<Challenge> {
        self.challenge(&self.binding_of_held(caller, id).await?.1).await
    }

    /// Makes a held change, if it still does what the owner was shown. Once a passkey exists, it
    /// must be `signed`. A new host's token is given only here.
    pub async fn confirm_change(
        &self,
        caller: &Caller,
        id: &str,
        signed: Option<&Signed>,
    ) -> Result<Option<AddedHost>> {
        let (held, binding) = self.binding_of_held(caller, id).await?;
        let passkey = match signed {
            Some(signed) => Some(self.verify(&binding, signed).await?.name),
            None => None,
        };
        let caller = &caller.confirming(Confirmation { id: id.to_owned(), passkey });
        match held.operation {
            Operation::AddHost(new) => return self.add_host(caller, new).await.map(Some),
            Operation::AddProject(settings) => drop(self.add_project(caller, settings).await?),
            Operation::ChangeProject(change) => drop(self.change_project(caller, change).await?),
            Operation::RemoveProject { name } => drop(self.remove_project(caller, &name).await?),
            Operation::SetRules(rules) => drop(self.set_rules(caller, rules).await?),
            Operation::Merge { project, number, merge } => {
                drop(self.merge(caller, &project, number, merge).await?);
            }
            Operation::SaveAccount(saved) => drop(self.save_held_account(caller, saved).await?),
            Operation::ChangeHost { name, change } => {
                drop(self.change_host(caller, &name, change).await?);
            }
            Operation::AddPasskey(passkey) => drop(self.save_passkey(caller, *passkey).await?),
            Operation::RemovePasskey { id } => drop(self.remove_passkey(caller, &id).await?),
            Operation::Closed => return Err(Error::damaged("a pending change has no operation")),
        }
        Ok(None)
    }

    /// Gives `settings` back if the change may be made, and otherwise holds it. The preview, the
    /// look for a passkey and the write all happen under that one lock.
    pub(crate) async fn admit(
        &self,
        caller: &Caller,
        mut settings: LockedSettings,
        operation: Operation,
        preview: Preview,
    ) -> Result<LockedSettings> {
        let has_passkey = !settings.all::<SavedPasskey>().await?.is_empty();
        match caller.confirmation() {
            Some(Confirmation { passkey: None, .. }) if has_passkey => {
                Err(PasskeyTrouble::Needed.into())
            }
            Some(confirmation) => redeem(settings, confirmation, &preview).await,
            None if preview.is_held(caller.asker(), has_passkey) => {
                let change = hold(settings, caller.asker(), operation, preview).await?;
                let (link, why) = (self.public_url().await?.join(&change.path()), why(&change));
                Err(Error::Held { id: change.id, link, why, has_passkey })
            }
            None => Ok(settings),
        }
    }

    /// Records that a change which was let through then failed outside the database.
    pub(crate) async fn record_failure(&self, caller: &Caller, error: &Error) -> Result<()> {
        let Some(Confirmation { id, .. }) = caller.confirmation() else { return Ok(()) };
        let mut settings = self.store().lock_settings().await?;
        let mut held = found(settings.held(id).await?, id)?;
        (held.change.state, held.change.problem) = (PendingState::Failed, Some(error.to_string()));
        close(&mut settings, &held).await?;
        settings.commit().await
    }

    async fn binding_of_held(&self, caller: &Caller, id: &str) -> Result<(Held, Binding)> {
        let session = caller.session()?;
        let held = pending(found(self.store().held(id).await?, id)?)?;
        let binding = Binding::new(session, &("confirm", &held));
        Ok((held, binding))
    }
}

/// Asking again for a change that waits holds nothing new, and tells nobody twice.
async fn hold(
    mut settings: LockedSettings,
    asker: ChangeSource,
    operation: Operation,
    preview: Preview,
) -> Result<PendingChange> {
    let waiting = settings.pending_held(now()).await?;
    let is_same = |it: &&Held| it.operation == operation && it.change.preview == preview;
    if let Some(same) = waiting.iter().find(is_same) {
        return Ok(same.change.clone());
    }
    if waiting.len() >= PENDING_MAX {
        return Err(Error::InUse(format!(
            "{PENDING_MAX} changes already wait for the owner; confirm or decline some first"
        )));
    }
    let change = PendingChange::new(now(), hex::encode(random_bytes::<6>()), asker, preview);
    let held = Held { change, operation };
    settings.add_held(&held).await?;
    let news = NotificationKind::ChangeHeld { change: held.change.id.clone() };
    settings.tell(Notification::alert(held.change.preview.subject.project(), news)).await?;
    settings.commit().await?;
    Ok(held.change)
}

/// Closes the held change in the transaction that makes it, so that it is made once.
async fn redeem(
    mut settings: LockedSettings,
    Confirmation { id, passkey }: &Confirmation,
    preview: &Preview,
) -> Result<LockedSettings> {
    let mut held = pending(found(settings.held(id).await?, id)?)?;
    if held.change.preview != *preview {
        held.change.state = PendingState::Outdated;
        close(&mut settings, &held).await?;
        settings.commit().await?;
        return Err(Error::Settled { id: id.clone(), state: PendingState::Outdated });
    }
    (held.change.state, held.change.passkey) = (PendingState::Confirmed, passkey.clone());
    close(&mut settings, &held).await?;
    Ok(settings)
}

pub(crate) async fn decline_all(settings: &mut LockedSettings) -> Result<()> {
    for mut held in settings.pending_held(now()).await? {
        held.change.state = PendingState::Declined;
        close(settings, &held).await?;
    }
    Ok(())
}

/// A notification of it that is still unsent is dropped.
async fn close(settings: &mut LockedSettings, held: &Held) -> Result<()> {
    settings
        .close_held(&Held { change: held.change.clone(), operation: Operation::Closed })
        .await?;
    settings.tell(Notification::Over(DedupKey::change(&held.change.id))).await
}

fn found(held: Option<Held>, id: &str) -> Result<Held> {
    let held = held.ok_or_else(|| Error::NotFound(format!("there is no held change {id:?}")))?;
    Ok(Held { change: held.change.as_of(now()), ..held })
}

fn pending(held: Held) -> Result<Held> {
    match held.change.state {
        PendingState::Pending => Ok(held),
        state => Err(Error::Settled { id: held.change.id, state }),
    }
}

fn why(change: &PendingChange) -> String {
    let all = &change.preview.loosenings;
    let mut shown: Vec<_> = all.iter().take(REASONS_SHOWN).map(ToString::to_string).collect();
    shown.extend((all.len() > REASONS_SHOWN).then(|| "more".to_owned()));
    shown.join(", and ")
}
