//! The MCP connector: connected clients, the operations open to a chat, and proposals.
//!
//! A connection's credentials are stored apart from tokens, and give a [`Chat`], never a
//! [`Caller`]. So an operation is closed to them unless `Chat` offers it.

mod chat;
mod oauth;
mod proposals;

use std::sync::Arc;

use kedalio_api::connector::oauth::RESOURCE_PATH;
use kedalio_api::connector::{Connection, Scope};
use kedalio_core::DurationSpec;
use kedalio_core::validate::{Field, check_name};
use secrecy::SecretString;

pub use self::chat::{AwaitingOwner, Chat};
pub use self::oauth::{AuthorizationReview, Exchange, OAuthTokens};
use crate::cache::ChangeFeed;
use crate::clock::now;
use crate::random::{hash, random_hex, random_token};
use crate::store::{Credential, CredentialKind, Grant, Store};
use crate::{
    Assignments, Auth, Caller, Error, NotFound, Notifications, PendingChanges, Projects, Requests,
    Result, Runs, Settings, Teams,
};

part! {
    /// Chats' connections, their OAuth, and their proposals.
    pub struct Connector {
        store: Arc<Store>,
        feed: Arc<ChangeFeed>,
        settings: Arc<Settings>,
        auth: Arc<Auth>,
        projects: Arc<Projects>,
        runs: Arc<Runs>,
        requests: Arc<Requests>,
        teams: Arc<Teams>,
        assignments: Arc<Assignments>,
        notifications: Arc<Notifications>,
        pending_changes: Arc<PendingChanges>,
    }
}

impl Connector {
    /// The chat that holds this token. With the owner's own token a model still speaks, so the
    /// same limits hold.
    pub async fn chat(self: &Arc<Self>, token: SecretString) -> Result<Chat> {
        let grant = self.store.grant_of(&hash(&token), CredentialKind::Access, now()).await?;
        let Some(mut grant) = grant else {
            self.auth.authenticate(token).await?.owner()?;
            return Ok(self.local_chat(Scope::Work));
        };
        let resource = self.settings.public_url().await?.join(RESOURCE_PATH);
        if grant.consent.as_ref().is_some_and(|consent| consent.resource != resource) {
            return Err(Error::Unauthenticated);
        }
        // A full disk must not keep a chat from reading.
        if grant.connection.note_use(now())
            && let Err(error) = self.store.update_grant(&grant).await
        {
            tracing::warn!(%error, "a connection's last use was not recorded");
        }
        Ok(Chat::new(self, grant.connection.name, grant.connection.scope))
    }

    /// A chat for a process that can open the database, and so needs no token.
    pub fn local_chat(self: &Arc<Self>, scope: Scope) -> Chat {
        Chat::new(self, "MCP".to_owned(), scope)
    }

    /// Makes a permanent token that can only read and propose, at the server's own terminal.
    pub async fn create_agent_token(&self, name: &str) -> Result<SecretString> {
        check_name(Field::AgentName, name)?;
        let grant = Grant { connection: connection(name, Scope::Propose, None), consent: None };
        let token = credential(CredentialKind::Access, None);
        self.store.add_grant(&grant, &token).await?;
        Ok(token.secret)
    }

    /// Makes an agent's token in the app.
    pub async fn add_agent_token(&self, caller: &Caller, name: &str) -> Result<SecretString> {
        caller.session()?;
        self.create_agent_token(name).await
    }

    /// The connected clients and agents, the oldest first. A consent counts once its code is used.
    pub async fn connections(&self, caller: &Caller) -> Result<Vec<Connection>> {
        caller.owner()?;
        Ok(self.store.completed_grants().await?.into_iter().map(|grant| grant.connection).collect())
    }

    /// Revokes every credential of a connection.
    pub async fn revoke_connection(&self, caller: &Caller, id: &str) -> Result<Connection> {
        let connection =
            self.connections(caller).await?.into_iter().find(|connection| connection.id == id);
        let connection = connection.ok_or(NotFound::NoConnection)?;
        self.store.remove_grant(id).await?;
        Ok(connection)
    }
}

fn connection(name: &str, scope: Scope, site: Option<String>) -> Connection {
    Connection {
        id: random_id(),
        name: name.to_owned(),
        scope,
        site,
        created_at: now(),
        used_at: None,
    }
}

fn credential(kind: CredentialKind, lifetime: Option<DurationSpec>) -> Credential {
    Credential { secret: random_token(), kind, expires_at: lifetime.map(|span| now() + span) }
}

fn random_id() -> String {
    random_hex::<12>()
}
