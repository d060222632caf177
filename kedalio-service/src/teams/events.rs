//! The stream of all teams' events, in the order of their commits.

use std::sync::Arc;

use futures_util::{Stream, TryStreamExt, stream};
use kedalio_api::TeamEvent;
use kedalio_core::TeamId;

use super::Teams;
use crate::{Caller, Error, InvalidInput, Result};

/// How many events are read from the store at a time.
const BATCH: u32 = 256;

impl Teams {
    /// Each event after the id `after`, or from now on, with its id. The stream ends only
    /// with an error, such as when the caller's token is revoked.
    pub async fn events(
        self: &Arc<Self>,
        caller: &Caller,
        team: Option<TeamId>,
        after: Option<i64>,
    ) -> Result<impl Stream<Item = Result<(i64, TeamEvent)>> + use<>> {
        caller.owner()?;
        let last = self.feed.catch_up().await?.events;
        if after.is_some_and(|after| !(0..=last).contains(&after)) {
            return Err(InvalidInput::EventIdOutOfRange { last }.into());
        }
        let start = (self.clone(), caller.clone(), team, after.unwrap_or(last));
        let batches = stream::try_unfold(start, |(teams, caller, team, after)| async move {
            let batch = teams.await_events(team.as_ref(), after).await?;
            teams.auth.revalidate(&caller).await?;
            let after = batch.last().map_or(after, |(id, _)| *id);
            let batch = stream::iter(batch.into_iter().map(Ok));
            Ok::<_, Error>(Some((batch, (teams, caller, team, after))))
        });
        Ok(batches.try_flatten())
    }

    async fn await_events(
        &self,
        team: Option<&TeamId>,
        after: i64,
    ) -> Result<Vec<(i64, TeamEvent)>> {
        let mut counters = self.feed.subscribe();
        loop {
            let seen = counters.borrow().events;
            let batch = self.store.events_after(team, after, BATCH).await?;
            if !batch.is_empty() {
                return Ok(batch);
            }
            counters.wait_for(|now| now.events != seen).await.map_err(|_| Error::Interrupted)?;
        }
    }
}
