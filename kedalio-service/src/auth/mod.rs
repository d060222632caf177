//! Authentication of bearer tokens, sessions and passkeys. Only the hashes of secrets are stored.

mod api_tokens;
mod challenges;
mod passkeys;
mod sessions;

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use kedalio_api::StartedRun;
use kedalio_core::{Delegation, DurationSpec, RunId, RunView};
use parking_lot::Mutex;
use secrecy::{ExposeSecret, SecretString};

pub use self::challenges::{Challenge, SignedChallenge};
pub use self::sessions::SESSION_LIFETIME;
use crate::cache::{ChangeFeed, Slots};
use crate::clock::now;
use crate::gate::ChangeGate;
use crate::random::{encode_token, hash, random_token};
use crate::store::{Role, Store, StoredToken};
use crate::{Caller, Error, Result, Settings};

const SWEEP_EVERY: Duration = Duration::from_secs(2);

part! {
    /// Tokens, sessions and passkeys.
    pub struct Auth {
        store: Arc<Store>,
        slots: Arc<Slots>,
        feed: Arc<ChangeFeed>,
        settings: Arc<Settings>,
        gate: Arc<ChangeGate>;
        /// The tokens in use by their hashes, each with the count of revocations when it was read.
        tokens: Mutex<HashMap<String, (StoredToken, i64)>>,
    }
}

impl Auth {
    /// Makes a token for the owner, which lasts for `lifetime` or for good.
    pub async fn create_owner_token(&self, lifetime: Option<DurationSpec>) -> Result<SecretString> {
        let token = random_token();
        let expires_at = lifetime.map(|span| now() + span);
        self.store.add_token(&hash(&token), &Role::Owner, expires_at, None).await?;
        Ok(token)
    }

    /// Revokes a token.
    pub async fn revoke_token(&self, token: &SecretString) -> Result<()> {
        self.store.remove_token(&hash(token)).await
    }

    /// Finds whose token this is.
    pub async fn authenticate(&self, token: SecretString) -> Result<Caller> {
        let (hash, revocations) = (hash(&token), self.feed.catch_up().await?.tokens);
        let known = self.tokens.lock().get(&hash).filter(|cached| cached.1 == revocations).cloned();
        let StoredToken { role, expires_at } = match known {
            Some((stored, _)) => stored,
            None => {
                let stored =
                    Box::pin(self.store.token(&hash)).await?.ok_or(Error::Unauthenticated)?;
                self.tokens.lock().insert(hash, (stored.clone(), revocations));
                stored
            }
        };
        let is_live = expires_at.is_none_or(|end| now() < end);
        is_live.then(|| Caller::new(role, token)).ok_or(Error::Unauthenticated)
    }

    /// Checks that the token or session of a long call is still good.
    pub(crate) async fn revalidate(&self, caller: &Caller) -> Result<()> {
        if caller.session().is_ok() {
            self.resume_session(caller.credential()).await.map(drop)
        } else {
            self.authenticate(caller.credential()).await.map(drop)
        }
    }

    /// Keeps only the tokens of runs whose team is cached. The others are few, and soon read again.
    pub(crate) async fn run_token_sweep(auth: Weak<Self>) {
        loop {
            tokio::time::sleep(SWEEP_EVERY).await;
            let Some(auth) = auth.upgrade() else { return };
            let is_used =
                |role: &Role| matches!(role, Role::Run(run) if auth.slots.has(run.team()));
            auth.tokens.lock().retain(|_, (stored, _)| is_used(&stored.role));
        }
    }

    /// Makes a run's token. It is derived from the caller's own, so that a repeated start or claim
    /// gets the same token again although only its hash is stored.
    pub(crate) async fn issue_run_token(&self, caller: &Caller, run: &RunId) -> Result<String> {
        let token = encode_token(&caller.derive(&run.to_string()));
        let role = Role::Run(run.clone());
        let holder = caller.job().map(|(name, _)| name).or(caller.host().ok());
        self.store.add_token(&hash(&token), &role, None, holder).await?;
        // A job that was given up meanwhile must not keep a token beside its replacement.
        if caller.job().is_some() {
            self.revalidate(caller).await?;
        }
        Ok(token.expose_secret().to_owned())
    }

    /// The answer to a start, with a token only for an external run. A host claims its own.
    pub(crate) async fn started_run(
        &self,
        caller: &Caller,
        run: RunView,
        delegation: Option<Delegation>,
    ) -> Result<StartedRun> {
        let token = if run.engine.is_hosted() {
            None
        } else {
            Some(self.issue_run_token(caller, &run.id).await?)
        };
        let warnings =
            delegation.iter().flat_map(Delegation::warnings).map(ToString::to_string).collect();
        Ok(StartedRun { id: run.id, token, budget: run.budget, warnings })
    }
}
