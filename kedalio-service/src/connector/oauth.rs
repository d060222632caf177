//! The connector's OAuth server: client registration, consent, and single-use codes and tokens.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use kedalio_api::connector::oauth::{
    ACCESS_TOKEN_LIFETIME, Authorization, CODE_LIFETIME, OAuthError, REFRESH_REPEAT_WINDOW,
    REFRESH_TOKEN_LIFETIME, RESOURCE_PATH, Registration, check_resource,
};
use kedalio_api::connector::{Connection, Scope};
use kedalio_core::validate::{Field, check_name};
use secrecy::{ExposeSecret, SecretString};
use sha2::{Digest, Sha256};
use url::Url;

use super::{Connector, connection, credential, random_id};
use crate::clock::now;
use crate::random::hash;
use crate::store::{Consent, CredentialKind, Grant};
use crate::{Caller, RateLimit, Result};

/// What comes of a client's request for consent.
#[derive(Debug)]
pub enum AuthorizationReview {
    /// The owner is to decide.
    Open {
        /// What the client calls itself.
        name: String,
        /// Where the answer goes.
        redirect: Url,
        /// The most that it can be granted.
        scope: Scope,
    },
    /// It is malformed, and this address tells the client so.
    Refused(String),
}

/// What a client gives for new tokens.
#[derive(Debug)]
#[allow(missing_docs, reason = "the fields are those of RFC 6749 and 7636")]
pub enum Exchange {
    /// The code of a consent.
    Code { code: SecretString, verifier: SecretString, redirect: Option<String> },
    /// Its latest refresh token.
    Refresh(SecretString),
}

/// A connection's new tokens.
#[derive(Debug)]
pub struct OAuthTokens {
    /// What opens the connector.
    pub access: SecretString,
    /// What gives the next pair.
    pub refresh: SecretString,
    /// What the owner granted.
    pub scope: Scope,
}

impl Connector {
    /// Registers a client, and gives its id with what was accepted. That lets it do nothing but
    /// ask for consent.
    pub async fn register_client(&self, client: Registration) -> Result<(String, Registration)> {
        let (id, client) = (random_id(), client.accepted()?);
        let is_added = self.store.add_client(&id, &client).await?;
        Ok(is_added.then_some((id, client)).ok_or(RateLimit::TooManyClients)?)
    }

    /// Reads a request for consent. It fails if there is no address that an answer may go to.
    pub async fn review_authorization(
        &self,
        caller: &Caller,
        asked: &Authorization,
    ) -> Result<AuthorizationReview> {
        caller.session()?;
        let client = self.registered(&asked.client_id).await?;
        let redirect = client.redirect(asked.redirect_uri.as_deref())?;
        let server = self.settings.public_url().await?;
        Ok(match asked.check(&server) {
            Ok(scope) => {
                AuthorizationReview::Open { name: client.name().to_owned(), redirect, scope }
            }
            Err(error) => AuthorizationReview::Refused(asked.answer(redirect, &server, Err(error))),
        })
    }

    /// Grants a scope, or none, and gives the address that tells the client. The connection is
    /// called `label`, or else as the client is, with a number if that name is taken.
    pub async fn answer_authorization(
        &self,
        caller: &Caller,
        asked: &Authorization,
        granted: Option<Scope>,
        label: Option<String>,
    ) -> Result<SecretString> {
        let (name, redirect, most) = match self.review_authorization(caller, asked).await? {
            AuthorizationReview::Open { name, redirect, scope } => (name, redirect, scope),
            AuthorizationReview::Refused(address) => return Ok(address.into()),
        };
        let server = self.settings.public_url().await?;
        let Some(scope) = granted else {
            return Ok(asked.answer(redirect, &server, Err(OAuthError::ConsentDenied)).into());
        };
        label.iter().try_for_each(|label| check_name(Field::Name, label))?;
        let name = Connection::free_name(&label.unwrap_or(name), &self.connections(caller).await?);
        let consent = Consent {
            client: asked.client_id.clone(),
            redirect: asked.redirect_uri.clone(),
            challenge: asked.code_challenge.clone(),
            resource: server.join(RESOURCE_PATH),
        };
        let connection = connection(&name, scope.min(most), redirect.host_str().map(str::to_owned));
        let code = credential(CredentialKind::Code, Some(CODE_LIFETIME));
        self.store.add_grant(&Grant { connection, consent: Some(consent) }, &code).await?;
        Ok(asked.answer(redirect, &server, Ok(code.secret.expose_secret())).into())
    }

    /// Gives new tokens for a code or a refresh token. One that comes a second time has been
    /// copied, so its whole connection ends. A refresh token may be repeated for a short while.
    pub async fn exchange(
        &self,
        client: &str,
        resource: Option<&str>,
        exchange: Exchange,
    ) -> Result<OAuthTokens> {
        let server = self.settings.public_url().await?;
        self.registered(client).await?;
        check_resource(resource, &server)?;
        let (used, kind, repeat_window) = match &exchange {
            Exchange::Code { code, .. } => (hash(code), CredentialKind::Code, None),
            Exchange::Refresh(token) => {
                (hash(token), CredentialKind::Refresh, Some(REFRESH_REPEAT_WINDOW))
            }
        };
        let is_own = |consent: &Consent| {
            consent.client == client
                && consent.resource == server.join(RESOURCE_PATH)
                && exchange.fits(consent)
        };
        let grant = self.store.grant_of(&used, kind, now()).await?;
        let grant = grant.filter(|grant| grant.consent.as_ref().is_some_and(is_own));
        let grant = grant.ok_or(OAuthError::GrantInvalid)?;

        let access = credential(CredentialKind::Access, Some(ACCESS_TOKEN_LIFETIME));
        let refresh = credential(CredentialKind::Refresh, Some(REFRESH_TOKEN_LIFETIME));
        if !self.store.rotate(&grant, &used, repeat_window, &[&access, &refresh]).await? {
            self.store.remove_grant(&grant.connection.id).await?;
            return Err(OAuthError::GrantInvalid.into());
        }
        let scope = grant.connection.scope;
        Ok(OAuthTokens { access: access.secret, refresh: refresh.secret, scope })
    }

    /// Revokes a token. Revoking a refresh token ends its whole connection.
    pub async fn revoke_credential(&self, token: &SecretString) -> Result<()> {
        let hash = hash(token);
        match self.store.grant_of(&hash, CredentialKind::Refresh, now()).await? {
            Some(grant) => self.store.remove_grant(&grant.connection.id).await,
            None => self.store.remove_credential(&hash).await,
        }
    }

    async fn registered(&self, client: &str) -> Result<Registration> {
        Ok(self.store.client(client).await?.ok_or(OAuthError::ClientNotRegistered)?)
    }
}

impl Exchange {
    /// Whether it comes from whoever asked for the consent.
    fn fits(&self, consent: &Consent) -> bool {
        let Self::Code { verifier, redirect, .. } = self else { return true };
        URL_SAFE_NO_PAD.encode(Sha256::digest(verifier.expose_secret())) == consent.challenge
            && (redirect.is_none() || consent.redirect.is_none() || *redirect == consent.redirect)
    }
}
