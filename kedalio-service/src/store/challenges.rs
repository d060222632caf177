//! SQL for what is good only once: passkey challenges, and the keys of some forms.

use kedalio_core::{Digest, Timestamp};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Store, to_json};
use crate::Result;
use crate::clock::now;

/// What a challenge is good for.
pub(crate) struct ChallengeBinding {
    /// The hash of the session that asked for it.
    pub(crate) session: String,
    pub(crate) purpose: Digest,
}

impl ChallengeBinding {
    pub(crate) fn new(session: String, purpose: &impl Serialize) -> Self {
        Self { session, purpose: Digest::of(purpose) }
    }
}

/// Anybody can ask for a sign-in's challenge, so beyond this many the oldest are dropped.
const PER_SESSION_MAX: i64 = 1_000;

impl Store {
    pub(crate) async fn add_challenge(
        &self,
        id: &str,
        binding: &ChallengeBinding,
        expires_at: Timestamp,
        state: &impl Serialize,
    ) -> Result<()> {
        let ChallengeBinding { session, purpose } = binding;
        let mut transaction = self.begin().await?;
        let sql =
            "DELETE FROM challenges WHERE expires_at <= $1 OR session = $2 AND expires_at <= (
                       SELECT expires_at FROM challenges WHERE session = $2
                       ORDER BY expires_at DESC LIMIT 1 OFFSET $3)";
        query!(sql, now(), session, PER_SESSION_MAX).run(transaction.connection()).await?;
        let sql = "INSERT INTO challenges (id, session, purpose, expires_at, state)
                   VALUES ($1, $2, $3, $4, $5)";
        let insert = query!(sql, id, session, purpose.as_str(), expires_at, to_json(state));
        insert.run(transaction.connection()).await?;
        transaction.commit().await
    }

    /// Whether this is the first use of a form's key. Its row has no session, so it can never be
    /// taken as a challenge.
    pub(crate) async fn use_form_key(&self, key: &Digest, expires_at: Timestamp) -> Result<bool> {
        query!("DELETE FROM challenges WHERE expires_at <= $1", now()).run(&self.writer).await?;
        let sql = "INSERT INTO challenges (id, session, purpose, expires_at, state)
                   VALUES ($1, 'none', 'form', $2, 'null') ON CONFLICT (id) DO NOTHING RETURNING id";
        let added: Option<(String,)> =
            query!(sql, key.as_str(), expires_at).row(&self.writer).await?;
        Ok(added.is_some())
    }

    /// Gives a live challenge's state to only one of those who try, and only for its own purpose.
    pub(crate) async fn take_challenge<T: DeserializeOwned>(
        &self,
        id: &str,
        binding: &ChallengeBinding,
        now: Timestamp,
    ) -> Result<Option<T>> {
        let sql = "DELETE FROM challenges
                   WHERE id = $1 AND session = $2 AND purpose = $3 AND expires_at > $4
                   RETURNING state";
        query!(sql, id, &binding.session, binding.purpose.as_str(), now).body(&self.writer).await
    }
}
