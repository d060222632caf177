//! SQL for the connector: OAuth clients, connections, credentials' hashes and idempotency keys.

use std::time::Duration;

use kedalio_api::connector::Connection;
use kedalio_api::connector::oauth::{
    CLIENT_LIFETIME, REGISTRATION_LIFETIME, REGISTRATIONS_MAX, Registration,
};
use kedalio_core::{DurationSpec, Timestamp};
use secrecy::SecretString;
use serde::{Deserialize, Serialize};

use super::{Store, Transaction, to_json};
use crate::Result;
use crate::clock::now;
use crate::random::hash;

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
    pub(crate) redirect: Option<String>,
    pub(crate) challenge: String,
    pub(crate) resource: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum CredentialKind {
    Code,
    Access,
    Refresh,
}

pub(crate) struct Credential {
    pub(crate) secret: SecretString,
    pub(crate) kind: CredentialKind,
    pub(crate) expires_at: Option<Timestamp>,
}

impl Store {
    /// False if too many clients already wait for consent.
    pub(crate) async fn add_client(&self, id: &str, client: &Registration) -> Result<bool> {
        let mut transaction = self.begin_pruned().await?;
        let sql = "SELECT COUNT(*) FROM oauth_clients WHERE is_known = 0";
        if query!(sql).number(transaction.connection()).await? >= REGISTRATIONS_MAX {
            return Ok(false);
        }
        let sql =
            "INSERT INTO oauth_clients (id, is_known, expires_at, body) VALUES ($1, 0, $2, $3)";
        let expires_at = now() + REGISTRATION_LIFETIME;
        query!(sql, id, expires_at, to_json(client)).run(transaction.connection()).await?;
        transaction.commit().await.map(|()| true)
    }

    pub(crate) async fn client(&self, id: &str) -> Result<Option<Registration>> {
        let sql = "SELECT body FROM oauth_clients WHERE id = $1 AND expires_at > $2";
        query!(sql, id, now()).body(&self.readers).await
    }

    pub(crate) async fn add_grant(&self, grant: &Grant, first: &Credential) -> Result<()> {
        let (mut transaction, connection) = (self.begin_pruned().await?, &grant.connection);
        let sql = "INSERT INTO connections (id, created_at, body) VALUES ($1, $2, $3)";
        let statement = query!(sql, &connection.id, connection.created_at, to_json(grant));
        statement.run(transaction.connection()).await?;
        issue(transaction.connection(), grant, &[first]).await?;
        transaction.commit().await
    }

    /// The grant of a credential that has not expired, even if it is used.
    pub(crate) async fn grant_of(
        &self,
        hash: &str,
        kind: CredentialKind,
        now: Timestamp,
    ) -> Result<Option<Grant>> {
        let sql = "SELECT body FROM credentials JOIN connections ON connections.id = connection
                   WHERE hash = $1 AND kind = $2 AND expires_at > $3";
        query!(sql, hash, to_json(&kind), now).body(&self.readers).await
    }

    pub(crate) async fn grants(&self) -> Result<Vec<Grant>> {
        let sql = "SELECT body FROM connections
                   WHERE id IN (SELECT connection FROM credentials WHERE expires_at > $1)
                   ORDER BY created_at";
        query!(sql, now()).bodies(&self.readers).await
    }

    /// The grants whose client has got a token.
    pub(crate) async fn completed_grants(&self) -> Result<Vec<Grant>> {
        let sql = "SELECT body FROM connections
                   WHERE id IN (SELECT connection FROM credentials WHERE expires_at > $1 AND kind <> $2)
                   ORDER BY created_at";
        query!(sql, now(), to_json(&CredentialKind::Code)).bodies(&self.readers).await
    }

    pub(crate) async fn update_grant(&self, grant: &Grant) -> Result<()> {
        let sql = "UPDATE connections SET body = $1 WHERE id = $2";
        query!(sql, to_json(grant), &grant.connection.id).run(&self.writer).await
    }

    /// Uses a code or a refresh token up, in exchange for `new`. False if it was used already,
    /// unless its first use is within `repeat_window`.
    pub(crate) async fn rotate(
        &self,
        grant: &Grant,
        used: &str,
        repeat_window: Option<DurationSpec>,
        new: &[&Credential],
    ) -> Result<bool> {
        let mut transaction = self.begin_pruned().await?;
        // `is_used` is 0, or the time of the first use. The 1 of older data reads as long ago.
        let sql = "UPDATE credentials SET is_used = CASE WHEN is_used = 0 THEN $2 ELSE is_used END
                   WHERE hash = $1 AND (is_used = 0 OR is_used > $3)";
        let since = repeat_window
            .map_or(i64::MAX, |span| (now() - Duration::from(span)).timestamp_micros());
        if !query!(sql, used, now(), since).changes_rows(transaction.connection()).await? {
            return Ok(false);
        }
        issue(transaction.connection(), grant, new).await?;
        transaction.commit().await.map(|()| true)
    }

    pub(crate) async fn remove_credential(&self, hash: &str) -> Result<()> {
        query!("DELETE FROM credentials WHERE hash = $1", hash).run(&self.writer).await
    }

    pub(crate) async fn remove_grant(&self, id: &str) -> Result<()> {
        let mut transaction = self.begin_pruned().await?;
        let connection = transaction.connection();
        query!("DELETE FROM credentials WHERE connection = $1", id).run(&mut *connection).await?;
        query!("DELETE FROM connections WHERE id = $1", id).run(connection).await?;
        transaction.commit().await
    }

    /// The idempotency key of the call with this digest. One without gets `new`, `until` then.
    pub(crate) async fn key_of_call(
        &self,
        digest: &str,
        new: &str,
        until: Timestamp,
    ) -> Result<String> {
        let mut transaction = self.begin_pruned().await?;
        let sql = "INSERT INTO chat_calls (digest, call_key, expires_at) VALUES ($1, $2, $3)
                   ON CONFLICT (digest) DO UPDATE SET digest = excluded.digest RETURNING call_key";
        let key =
            query!(sql, digest, new, until).parsed(transaction.connection()).await?.swap_remove(0);
        transaction.commit().await.map(|()| key)
    }

    /// A transaction that has pruned what has expired.
    pub(crate) async fn begin_pruned(&self) -> Result<Transaction> {
        let mut transaction = self.begin().await?;
        for sql in [
            "DELETE FROM oauth_clients WHERE expires_at <= $1",
            "DELETE FROM credentials WHERE expires_at <= $1",
            "DELETE FROM chat_calls WHERE expires_at <= $1",
        ] {
            query!(sql, now()).run(transaction.connection()).await?;
        }
        let sql = "DELETE FROM connections WHERE id NOT IN (SELECT connection FROM credentials)";
        query!(sql).run(transaction.connection()).await?;
        Ok(transaction)
    }
}

async fn issue(
    connection: &mut super::Connection,
    grant: &Grant,
    new: &[&Credential],
) -> Result<()> {
    let sql = "INSERT INTO credentials (hash, connection, kind, is_used, expires_at)
               VALUES ($1, $2, $3, 0, $4)";
    for Credential { secret, kind, expires_at } in new {
        let expires_at = expires_at.map_or(i64::MAX, |end| end.timestamp_micros());
        let insert = query!(sql, hash(secret), &grant.connection.id, to_json(kind), expires_at);
        insert.run(&mut *connection).await?;
    }
    let Some(consent) = &grant.consent else { return Ok(()) };
    let sql = "UPDATE oauth_clients SET is_known = 1, expires_at = $1 WHERE id = $2";
    query!(sql, now() + CLIENT_LIFETIME, &consent.client).run(connection).await
}

#[cfg(test)]
mod tests {
    use kedalio_api::connector::oauth::{OAuthError, RESOURCE_PATH};
    use serde_json::{from_value, json};

    use super::*;
    use crate::testing::Installation;
    use crate::{Error, Exchange};

    #[tokio::test]
    async fn a_refresh_token_can_be_repeated_for_two_minutes_from_its_first_use() {
        let Installation { folder: _folder, service, .. } = Installation::new().await;
        let (store, redirect_uris) = (service.store(), vec!["http://localhost/back".to_owned()]);
        let client = Registration { client_name: None, redirect_uris };
        let (client, _) = service.connector().register_client(client).await.unwrap();
        let resource = service.settings().public_url().await.unwrap().join(RESOURCE_PATH);
        let grant = json!({
            "connection": {"id": "a", "name": "Chat", "scope": "work", "created_at": now()},
            "consent": {"client": client, "challenge": "", "resource": resource},
        });
        let (secret, kind) = (SecretString::from("dummy"), CredentialKind::Refresh);
        let token = Credential { secret: secret.clone(), kind, expires_at: None };
        store.add_grant(&from_value(grant).unwrap(), &token).await.unwrap();

        let refresh_after = async |seconds: i64| {
            let age = "UPDATE credentials SET is_used = is_used - $1 WHERE is_used > 0";
            query!(age, seconds * 1_000_000).run(&store.writer).await.unwrap();
            service.connector().exchange(&client, None, Exchange::Refresh(secret.clone())).await
        };
        refresh_after(0).await.unwrap();
        let repeated = refresh_after(80).await.unwrap();
        service.connector().chat(repeated.access.clone()).await.unwrap();
        assert_eq!(refresh_after(41).await.unwrap_err(), OAuthError::GrantInvalid.into());
        let ended = service.connector().chat(repeated.access).await;
        assert!(matches!(ended, Err(Error::Unauthenticated)));
    }

    #[tokio::test]
    async fn what_has_expired_stops_working_and_is_pruned() {
        let Installation { folder: _folder, service, .. } = Installation::new().await;
        let (store, redirect_uris) = (service.store(), vec!["http://localhost/back".to_owned()]);
        let client = Registration { client_name: None, redirect_uris };
        let id = service.connector().register_client(client.clone()).await.unwrap().0;
        let token = service.connector().create_agent_token("Aide").await.unwrap();
        service.connector().chat(token.clone()).await.unwrap();

        let age = "UPDATE oauth_clients SET expires_at = 1; UPDATE credentials SET expires_at = 1";
        store.writer.acquire().await.unwrap().run_script(age).await.unwrap();
        assert_eq!(store.client(&id).await.unwrap(), None);
        assert!(matches!(service.connector().chat(token).await, Err(Error::Unauthenticated)));

        service.connector().register_client(client).await.unwrap();
        let sql = "SELECT (SELECT COUNT(*) FROM oauth_clients), (SELECT COUNT(*) FROM connections)";
        let counts: (i64, i64) = query!(sql).only_row(&store.readers).await.unwrap();
        assert_eq!(counts, (1, 0));
    }
}
