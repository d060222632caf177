//! Challenges that wait for an authenticator's answer.

use kedalio_core::{Digest, Timestamp};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Store, from_json, to_json};
use crate::clock::now;
use crate::error::Result;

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
        let mut transaction = self.begin().await?;
        let sql =
            "DELETE FROM challenges WHERE expires_at <= $1 OR session = $2 AND expires_at <= (
                       SELECT expires_at FROM challenges WHERE session = $2
                       ORDER BY expires_at DESC LIMIT 1 OFFSET $3)";
        let query = sqlx::query(sql).bind(now().timestamp_micros()).bind(&binding.session);
        query.bind(PER_SESSION_MAX).execute(&mut *transaction).await?;
        let sql = "INSERT INTO challenges (id, session, purpose, expires_at, state)
                   VALUES ($1, $2, $3, $4, $5)";
        sqlx::query(sql)
            .bind(id)
            .bind(&binding.session)
            .bind(binding.purpose.as_str())
            .bind(expires_at.timestamp_micros())
            .bind(to_json(state))
            .execute(&mut *transaction)
            .await?;
        transaction.commit().await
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
        let query = sqlx::query_scalar::<_, String>(sql).bind(id).bind(&binding.session);
        let query = query.bind(binding.purpose.as_str()).bind(now.timestamp_micros());
        query.fetch_all(&self.writer).await?.first().map(|state| from_json(state)).transpose()
    }
}
