//! The connector: who is connected, what a chat can do, and proposals.
//!
//! A connection's credentials are kept apart from tokens, and give a [`Chat`], never a
//! [`Caller`]. So an operation is closed to them unless `Chat` offers it.

mod chat;
mod oauth;
mod proposals;

use kedalio_api::connector::oauth::RESOURCE_PATH;
use kedalio_api::connector::{Connection, Scope};
use kedalio_core::validate::check_name;
use kedalio_core::{DurationSpec, Timestamp};
use secrecy::SecretString;
use serde::{Deserialize, Serialize};

pub use self::chat::{Chat, Waiting};
pub use self::oauth::{Asking, Exchange, Tokens};
use crate::tokens::{hash, random_bytes, random_token};
use crate::{Caller, Error, Result, Service, now};

/// A connection, with what its credentials are checked against.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Grant {
    pub(crate) connection: Connection,
    /// None for a token that the owner made.
    pub(crate) consent: Option<Consent>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Consent {
    pub(crate) client: String,
    redirect: Option<String>,
    challenge: String,
    resource: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum CredentialKind {
    Code,
    Access,
    Refresh,
}

pub(crate) struct Credential {
    secret: SecretString,
    pub(crate) kind: CredentialKind,
    pub(crate) expires_at: Option<Timestamp>,
}

impl Credential {
    fn new(kind: CredentialKind, lasts: Option<DurationSpec>) -> Self {
        Self { secret: random_token(), kind, expires_at: lasts.map(|span| now() + span) }
    }

    pub(crate) fn hash(&self) -> String {
        hash(&self.secret)
    }
}

impl Service {
    /// The chat that holds this token. With the owner's own token a model still speaks, so the
    /// same limits hold.
    pub async fn chat(&self, token: SecretString) -> Result<Chat> {
        let grant = self.store().grant_of(&hash(&token), CredentialKind::Access, now()).await?;
        let Some(Grant { connection, consent }) = grant else {
            self.authenticate(token).await?.owner()?;
            return Ok(self.local_chat(Scope::Work));
        };
        let resource = self.public_url().await?.join(RESOURCE_PATH);
        if consent.is_some_and(|consent| consent.resource != resource) {
            return Err(Error::Unauthenticated);
        }
        Ok(Chat::new(self, connection.name, connection.scope))
    }

    /// A chat for a process that can open the database, and so needs no token.
    pub fn local_chat(&self, scope: Scope) -> Chat {
        Chat::new(self, "MCP".to_owned(), scope)
    }

    /// Makes a lasting token that can only read and propose, at the server's own terminal.
    pub async fn create_agent_token(&self, name: &str) -> Result<SecretString> {
        check_name("agent's name", name)?;
        let grant = Grant { connection: connection(name, Scope::Propose, None), consent: None };
        let token = Credential::new(CredentialKind::Access, None);
        self.store().add_grant(&grant, &token).await?;
        Ok(token.secret)
    }

    /// Makes one in the app.
    pub async fn add_agent_token(&self, caller: &Caller, name: &str) -> Result<SecretString> {
        caller.session()?;
        self.create_agent_token(name).await
    }

    /// The connected clients and agents, the oldest first.
    pub async fn connections(&self, caller: &Caller) -> Result<Vec<Connection>> {
        caller.owner()?;
        Ok(self.store().grants().await?.into_iter().map(|grant| grant.connection).collect())
    }

    /// Makes every credential of a connection good for nothing.
    pub async fn revoke_connection(&self, caller: &Caller, id: &str) -> Result<Connection> {
        let connection = self.connections(caller).await?.into_iter().find(|it| it.id == id);
        let missing = || Error::NotFound("there is no connection with that id".to_owned());
        let connection = connection.ok_or_else(missing)?;
        self.store().remove_grant(id).await?;
        Ok(connection)
    }
}

fn connection(name: &str, scope: Scope, site: Option<String>) -> Connection {
    Connection { id: random_id(), name: name.to_owned(), scope, site, created_at: now() }
}

fn random_id() -> String {
    hex::encode(random_bytes::<12>())
}
