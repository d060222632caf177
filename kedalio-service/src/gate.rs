//! The change gate: a change that gives up a safeguard must wait for the owner.
//!
//! An operation locks the settings, previews its change, and writes only if [`ChangeGate::admit`]
//! allows it. Otherwise it becomes a pending change, and confirming that runs the operation again.

use std::sync::Arc;

use kedalio_api::ApiRefusal;
use kedalio_api::notifications::{DedupKey, Notification, NotificationKind};
use kedalio_api::pending_changes::{ChangeSource, PendingChange, PendingState, Preview};

use crate::caller::Confirmation;
use crate::clock::now;
use crate::random::random_hex;
use crate::store::{LockedSettings, Operation, SavedPasskey, Store, StoredChange};
use crate::{Caller, Error, InUse, NotFound, PasskeyError, Relaxations, Result, Settings};

/// The most changes that can be pending at once.
const PENDING_MAX: usize = 50;

part! {
    /// Lets a change through, or makes it a pending change.
    pub(crate) struct ChangeGate {
        store: Arc<Store>,
        settings: Arc<Settings>,
    }
}

impl ChangeGate {
    /// Gives `settings` back if the change may be made, and otherwise stores it as a pending
    /// change. The preview, the check for a passkey and the write all happen under that one lock.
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
                Err(PasskeyError::PasskeyNeeded.into())
            }
            Some(confirmation) => redeem(settings, confirmation, &preview).await,
            None if preview.needs_confirmation(caller.source(), has_passkey) => {
                let change = add_pending(settings, caller.source(), operation, preview).await?;
                let link = self.settings.public_url().await?.join(&change.path());
                let why = Relaxations(change.preview.relaxations);
                Err(Error::ChangePending { id: change.id, link, why, has_passkey })
            }
            None => Ok(settings),
        }
    }

    /// Records that a change which was let through then failed outside the database.
    pub(crate) async fn record_failure(&self, caller: &Caller, error: &Error) -> Result<()> {
        let Some(Confirmation { id, .. }) = caller.confirmation() else { return Ok(()) };
        let mut settings = self.store.lock_settings().await?;
        let mut stored = require_found(settings.pending_change(id).await?, id)?;
        stored.change.problem = Some(error.to_string());
        close_change(&mut settings, stored.change, PendingState::Failed).await?;
        settings.commit().await
    }
}

/// Asking again for a change that is pending stores nothing new, and notifies nobody twice.
async fn add_pending(
    mut settings: LockedSettings,
    source: ChangeSource,
    operation: Operation,
    preview: Preview,
) -> Result<PendingChange> {
    let waiting = settings.pending_changes(now()).await?;
    let is_same =
        |stored: &&StoredChange| stored.operation == operation && stored.change.preview == preview;
    if let Some(same) = waiting.iter().find(is_same) {
        return Ok(same.change.clone());
    }
    if waiting.len() >= PENDING_MAX {
        return Err(InUse::TooManyPendingChanges { max: PENDING_MAX }.into());
    }
    let change = PendingChange::new(now(), random_hex::<6>(), source, preview);
    let stored = StoredChange { change, operation };
    settings.add_pending_change(&stored).await?;
    let kind = NotificationKind::ChangePending { change: stored.change.id.clone() };
    settings.notify(Notification::alert(stored.change.preview.target.project(), kind)).await?;
    settings.commit().await?;
    Ok(stored.change)
}

/// Closes the pending change in the transaction that makes it, so that it is made once.
async fn redeem(
    mut settings: LockedSettings,
    Confirmation { id, passkey }: &Confirmation,
    preview: &Preview,
) -> Result<LockedSettings> {
    let mut change =
        require_pending(require_found(settings.pending_change(id).await?, id)?)?.change;
    if change.preview != *preview {
        let state = close_change(&mut settings, change, PendingState::Outdated).await?.state;
        settings.commit().await?;
        return Err(ApiRefusal::ChangeClosed { id: id.clone(), state }.into());
    }
    change.passkey = passkey.clone();
    close_change(&mut settings, change, PendingState::Confirmed).await?;
    Ok(settings)
}

/// Closes a change, and drops any notification of it that is still unsent.
pub(crate) async fn close_change(
    settings: &mut LockedSettings,
    change: PendingChange,
    state: PendingState,
) -> Result<PendingChange> {
    let change = PendingChange { state, ..change };
    let closed = StoredChange { change, operation: Operation::Closed };
    settings.close_pending_change(&closed).await?;
    settings.notify(Notification::Resolved(DedupKey::change(&closed.change.id))).await?;
    Ok(closed.change)
}

pub(crate) fn require_found(stored: Option<StoredChange>, id: &str) -> Result<StoredChange> {
    let stored = stored.ok_or_else(|| NotFound::NoPendingChange { id: id.into() })?;
    Ok(StoredChange { change: stored.change.as_of(now()), ..stored })
}

pub(crate) fn require_pending(stored: StoredChange) -> Result<StoredChange> {
    match stored.change.state {
        PendingState::Pending => Ok(stored),
        state => Err(ApiRefusal::ChangeClosed { id: stored.change.id, state }.into()),
    }
}
