//! Adding, removing and resetting the owner's passkeys, and signing in with one.

use kedalio_api::PasskeyView;
use kedalio_api::notifications::{Notification, NotificationKind};
use kedalio_api::pending_changes::{PendingState, Preview};
use kedalio_core::Digest;
use kedalio_core::validate::{Field, check_name};
use secrecy::SecretString;
use webauthn_rs::prelude as webauthn;

use super::{Auth, Challenge, SignedChallenge};
use crate::clock::now;
use crate::gate::close_change;
use crate::store::{ChallengeBinding, Operation, SavedPasskey};
use crate::{Caller, NotFound, PasskeyError, Result};

impl Auth {
    /// The owner's passkeys, the oldest first.
    pub async fn passkeys(&self, caller: &Caller) -> Result<Vec<PasskeyView>> {
        caller.owner()?;
        let saved = self.store.all_settings::<SavedPasskey>().await?;
        let mut passkeys: Vec<_> = saved.into_iter().map(|saved| saved.view).collect();
        passkeys.sort_by_key(|passkey| passkey.created_at);
        Ok(passkeys)
    }

    /// Whether any passkey exists. Anybody may know, since the sign-in page shows it.
    pub async fn has_passkey(&self) -> Result<bool> {
        Ok(!self.store.all_settings::<SavedPasskey>().await?.is_empty())
    }

    /// The challenge with which an authenticator makes a new passkey.
    pub async fn begin_adding_passkey(&self, caller: &Caller, name: &str) -> Result<Challenge> {
        let binding = ChallengeBinding::new(caller.session()?, &("add", name));
        // A name that is refused only afterwards would leave a dead passkey on the device.
        check_name(Field::PasskeyName, name)?;
        if self.passkeys(caller).await?.iter().any(|passkey| passkey.name == name) {
            return Err(PasskeyError::PasskeyTaken { name: name.to_owned() }.into());
        }
        self.registration(&binding).await
    }

    /// Adds a passkey. Any but the first is a pending change, until another passkey confirms it.
    pub async fn add_passkey(
        &self,
        caller: &Caller,
        name: &str,
        signed: &SignedChallenge,
    ) -> Result<PasskeyView> {
        let binding = ChallengeBinding::new(caller.session()?, &("add", name));
        let credential = self.register(&binding, signed).await?;
        let view = PasskeyView {
            id: id_of(credential.cred_id()),
            name: name.to_owned(),
            site: self.settings.public_url().await?.host().to_owned(),
            created_at: now(),
            used_at: None,
        };
        self.save_passkey(caller, SavedPasskey { view, credential }).await
    }

    /// Removes a passkey once one confirms it, and signs out the other browsers that it signed in.
    pub async fn remove_passkey(&self, caller: &Caller, id: &str) -> Result<PasskeyView> {
        caller.owner()?;
        let mut settings = self.store.lock_settings().await?;
        let missing = || NotFound::NoPasskey { id: id.into() };
        let view = settings.get::<SavedPasskey>(id).await?.ok_or_else(missing)?.view;
        let operation = Operation::RemovePasskey { id: id.to_owned() };
        let preview = Preview::of_removed_passkey(&view.name);
        let mut settings = self.gate.admit(caller, settings, operation, preview).await?;
        settings.remove::<SavedPasskey>(id).await?;
        settings.remove_sessions_of(id, &caller.session()?).await?;
        settings.commit().await?;
        Ok(view)
    }

    /// Removes every passkey, session, pending change, Web Push subscription and connection, and
    /// gives the passkeys. It takes no caller, so it needs a process that can open the database.
    pub async fn reset_passkeys(&self) -> Result<Vec<PasskeyView>> {
        // First, so that no stolen session adds a subscription or a connection meanwhile.
        let mut settings = self.store.lock_settings().await?;
        settings.remove_sessions().await?;
        settings.commit().await?;
        for channel in self.store.web_push_channels().await? {
            self.store.remove_channel(&channel).await?;
        }
        for grant in self.store.grants().await? {
            self.store.remove_grant(&grant.connection.id).await?;
        }
        let mut settings = self.store.lock_settings().await?;
        let passkeys = settings.all::<SavedPasskey>().await?;
        for passkey in &passkeys {
            settings.remove::<SavedPasskey>(&passkey.view.id).await?;
        }
        for pending in settings.pending_changes(now()).await? {
            close_change(&mut settings, pending.change, PendingState::Declined).await?;
        }
        settings.remove_sessions().await?;
        settings.notify(Notification::alert(None, NotificationKind::PasskeysReset)).await?;
        settings.commit().await?;
        Ok(passkeys.into_iter().map(|passkey| passkey.view).collect())
    }

    /// The challenge whose answer signs a browser in.
    pub async fn begin_sign_in(&self) -> Result<Challenge> {
        self.challenge(&binding_of_sign_in()).await
    }

    /// Gives the secret of a new session.
    pub async fn sign_in_with_passkey(&self, signed: &SignedChallenge) -> Result<SecretString> {
        let passkey = self.verify(&binding_of_sign_in(), signed).await?;
        self.open_session(Some(&passkey.id)).await
    }

    pub(crate) async fn save_passkey(
        &self,
        caller: &Caller,
        passkey: SavedPasskey,
    ) -> Result<PasskeyView> {
        let mut settings = self.store.lock_settings().await?;
        let PasskeyView { id, name, .. } = &passkey.view;
        // The owner tells passkeys apart by name, also when confirming that one is removed.
        let mut others =
            settings.all::<SavedPasskey>().await?.into_iter().map(|passkey| passkey.view);
        if let Some(same) = others.find(|other| other.id == *id || other.name == *name) {
            return Err(PasskeyError::PasskeyTaken { name: same.name }.into());
        }
        let operation = Operation::AddPasskey(Box::new(passkey.clone()));
        let preview = Preview::of_new_passkey(name);
        let mut settings = self.gate.admit(caller, settings, operation, preview).await?;
        settings.put(id, &passkey).await?;
        settings.commit().await?;
        Ok(passkey.view)
    }
}

fn binding_of_sign_in() -> ChallengeBinding {
    ChallengeBinding::new(String::new(), &"sign in")
}

/// An authenticator's own id can be a kilobyte long.
pub(super) fn id_of(credential: &webauthn::CredentialID) -> String {
    Digest::of(&hex::encode(credential)).as_str()[..16].to_owned()
}
