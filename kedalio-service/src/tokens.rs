//! Bearer tokens, which are stored only as hashes.

use hmac::{Hmac, KeyInit, Mac};
use kedalio_core::held::Asker;
use kedalio_core::{Actor, RunId, Span};
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::held::Confirmation;
use crate::{Error, Result, Service, now};

const PREFIX: &str = "kdl_";

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Role {
    Owner,
    Host(String),
    Run(RunId),
}

/// Someone whose token or session has been checked.
#[derive(Clone, Debug)]
pub struct Caller {
    role: Role,
    token: SecretString,
    /// Whether `token` is a browser's session.
    is_signed_in: bool,
    confirmation: Option<Confirmation>,
    asker: Asker,
}

impl Caller {
    pub(crate) fn signed_in(session: SecretString) -> Self {
        Self { is_signed_in: true, ..Self::new(Role::Owner, session) }
    }

    /// The owner, as a chat speaks for them.
    pub(crate) fn in_chat() -> Self {
        Self { asker: Asker::Connector, ..Self::new(Role::Owner, random_secret()) }
    }

    fn new(role: Role, token: SecretString) -> Self {
        Self { role, token, is_signed_in: false, confirmation: None, asker: Asker::Owner }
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
    pub(crate) fn asker(&self) -> Asker {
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
    pub async fn create_owner_token(&self, lifetime: Option<Span>) -> Result<SecretString> {
        let token = random_token();
        let expires_at = lifetime.map(|span| now() + span);
        self.store().add_token(&hash(&token), &Role::Owner, expires_at, None).await?;
        Ok(token)
    }

    /// Makes the token of the host `name`, in place of any that it had.
    pub(crate) async fn create_host_token(&self, name: &str) -> Result<SecretString> {
        let (token, role) = (random_token(), Role::Host(name.to_owned()));
        self.store().remove_tokens_of(&role).await?;
        self.store().add_token(&hash(&token), &role, None, None).await?;
        Ok(token)
    }

    /// Makes a token good for nothing.
    pub async fn revoke_token(&self, token: &SecretString) -> Result<()> {
        self.store().remove_token(&hash(token)).await
    }

    /// Finds whose token this is.
    pub async fn authenticate(&self, token: SecretString) -> Result<Caller> {
        let role = self.store().token_role(&hash(&token)).await?.ok_or(Error::Unauthenticated)?;
        Ok(Caller::new(role, token))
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
