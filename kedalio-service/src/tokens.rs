//! Bearer tokens, which are stored only as hashes.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use hmac::{Hmac, KeyInit, Mac};
use kedalio_api::pending_changes::ChangeSource;
use kedalio_core::{Actor, DurationSpec, RunId};
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::held::Confirmation;
use crate::store::StoredToken;
use crate::{Error, Result, Service, now};

const PREFIX: &str = "kdl_";

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Role {
    Owner,
    Host(String),
    Run(RunId),
}

/// The tokens in use, by their hashes, each with the count of revocations at which it was read.
#[derive(Debug, Default)]
pub(crate) struct KnownTokens(Mutex<HashMap<String, (StoredToken, i64)>>);

impl KnownTokens {
    fn all(&self) -> MutexGuard<'_, HashMap<String, (StoredToken, i64)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Someone whose token or session has been checked.
#[derive(Clone, Debug)]
pub struct Caller {
    role: Role,
    token: SecretString,
    /// Whether `token` is a browser's session.
    is_signed_in: bool,
    confirmation: Option<Confirmation>,
    asker: ChangeSource,
}

impl Caller {
    pub(crate) fn signed_in(session: SecretString) -> Self {
        Self { is_signed_in: true, ..Self::new(Role::Owner, session) }
    }

    /// The owner, as a chat speaks for them.
    pub(crate) fn in_chat() -> Self {
        Self { asker: ChangeSource::Connector, ..Self::new(Role::Owner, random_secret()) }
    }

    fn new(role: Role, token: SecretString) -> Self {
        Self { role, token, is_signed_in: false, confirmation: None, asker: ChangeSource::Owner }
    }

    /// The hash of the caller's session, for what only the owner in person may do.
    pub(crate) fn session(&self) -> Result<String> {
        match self.is_signed_in {
            true => Ok(hash(&self.token)),
            false => Err(Error::forbidden("no token can do this; sign in to the app")),
        }
    }

    /// The same caller, on the way to make a held change.
    pub(crate) fn confirming(&self, confirmation: Confirmation) -> Self {
        Self { confirmation: Some(confirmation), ..self.clone() }
    }

    pub(crate) fn confirmation(&self) -> Option<&Confirmation> {
        self.confirmation.as_ref()
    }

    /// Where the caller's changes count as coming from.
    pub(crate) fn asker(&self) -> ChangeSource {
        self.asker
    }

    pub(crate) fn owner(&self) -> Result<()> {
        match self.role {
            Role::Owner => Ok(()),
            _ => Err(Error::forbidden("only the owner's token can do this")),
        }
    }

    /// Bytes that only the holder of the caller's token can make again.
    pub(crate) fn derive(&self, purpose: &str) -> Vec<u8> {
        let key = self.token.expose_secret().as_bytes();
        let mac = Hmac::<Sha256>::new_from_slice(key).expect("HMAC takes a key of any length");
        mac.chain_update(purpose).finalize().into_bytes().to_vec()
    }

    pub(crate) fn host(&self) -> Result<&str> {
        match &self.role {
            Role::Host(name) => Ok(name),
            _ => Err(Error::forbidden("only a host's token can do this")),
        }
    }

    pub(crate) fn actor(&self) -> Result<Actor> {
        match &self.role {
            Role::Owner => Ok(Actor::Owner),
            Role::Run(run) => Ok(Actor::Run(run.clone())),
            Role::Host(_) => Err(Error::forbidden("a host acts for a run with that run's token")),
        }
    }
}

impl Service {
    /// Makes a token for the owner, which lasts for `lifetime` or for good.
    pub async fn create_owner_token(&self, lifetime: Option<DurationSpec>) -> Result<SecretString> {
        let token = random_token();
        let expires_at = lifetime.map(|span| now() + span);
        self.store().add_token(&hash(&token), &Role::Owner, expires_at, None).await?;
        Ok(token)
    }

    /// Makes a token good for nothing.
    pub async fn revoke_token(&self, token: &SecretString) -> Result<()> {
        self.store().remove_token(&hash(token)).await
    }

    /// Finds whose token this is.
    pub async fn authenticate(&self, token: SecretString) -> Result<Caller> {
        let (hash, revocations) = (hash(&token), self.catch_up_with_store().await?.tokens);
        let known = self.0.tokens.all().get(&hash).filter(|it| it.1 == revocations).cloned();
        let StoredToken { role, expires_at } = match known {
            Some((stored, _)) => stored,
            None => {
                let stored =
                    Box::pin(self.store().token(&hash)).await?.ok_or(Error::Unauthenticated)?;
                self.0.tokens.all().insert(hash, (stored.clone(), revocations));
                stored
            }
        };
        match expires_at.is_none_or(|end| now() < end) {
            true => Ok(Caller::new(role, token)),
            false => Err(Error::Unauthenticated),
        }
    }

    /// For a call that lasts: whether its token or session is still good.
    pub(crate) async fn check_again(&self, caller: &Caller) -> Result<()> {
        match caller.is_signed_in {
            true => self.resume_session(caller.token.clone()).await.map(drop),
            false => self.authenticate(caller.token.clone()).await.map(drop),
        }
    }

    /// Keeps only the tokens of runs whose team is in memory. The others are few, and soon read again.
    pub(crate) fn forget_unused_tokens(&self) {
        let is_used =
            |role: &Role| matches!(role, Role::Run(run) if self.0.machines.has(run.team()));
        self.0.tokens.all().retain(|_, (stored, _)| is_used(&stored.role));
    }

    /// Derived from the caller's own token, so that a repeated start or claim gets the same
    /// token again although only its hash is kept.
    pub(crate) async fn issue_run_token(&self, caller: &Caller, run: &RunId) -> Result<String> {
        let token = spelled(&caller.derive(&run.to_string()));
        self.store()
            .add_token(&hash(&token), &Role::Run(run.clone()), None, caller.host().ok())
            .await?;
        Ok(token.expose_secret().to_owned())
    }
}

pub(crate) fn random_bytes<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the system has a random source");
    bytes
}

/// For a session or a link, which must not look like a token.
pub(crate) fn random_secret() -> SecretString {
    hex::encode(random_bytes::<32>()).into()
}

pub(crate) fn random_token() -> SecretString {
    spelled(&random_bytes::<32>())
}

fn spelled(bytes: &[u8]) -> SecretString {
    format!("{PREFIX}{}", hex::encode(bytes)).into()
}

// A token has 256 random bits, so a fast hash without salt is enough.
pub(crate) fn hash(token: &SecretString) -> String {
    hex::encode(Sha256::digest(token.expose_secret()))
}
