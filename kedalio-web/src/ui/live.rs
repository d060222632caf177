//! The stream of server-sent events that tells an open page to reload its content.

use std::time::Duration;

use axum::response::IntoResponse;
use axum::response::sse::{Event, Sse};
use futures_util::{StreamExt, stream};
use kedalio_core::TeamId;
use serde::Deserialize;

use super::error::PageResult;
use super::extract::{Page, Query};

/// Refreshes what changes with no event, such as verdicts and the time. The script treats a much
/// longer silence as a lost connection.
const HEARTBEAT: Duration = Duration::from_secs(10);

/// How many events one message can stand for.
const BURST: usize = 256;

#[derive(Deserialize)]
pub(super) struct LiveQuery {
    team: Option<TeamId>,
}

/// Its messages carry nothing. The first comes at once, so a page that was away catches up.
pub(super) async fn changes(page: Page, Query(query): Query<LiveQuery>) -> PageResult {
    let events = page.service.teams().events(&page.caller, query.team.clone(), None).await?;
    let events = events
        .ready_chunks(BURST)
        .map(|burst| burst.into_iter().try_for_each(|event| event.map(drop)));
    let steps = query.team.map(|team| page.service.conversations().recordings(&page.caller, team));
    let events = stream::select(events, stream::iter(steps.transpose()?).flatten().map(Ok));
    let heartbeats = stream::repeat(()).then(|()| tokio::time::sleep(HEARTBEAT)).map(Ok);
    let changes = stream::iter([Ok(())]).chain(stream::select(events, heartbeats));
    let messages = changes.map(|change| change.map(|()| Event::default().data("changed")));
    // Without the header, nginx would buffer the messages.
    Ok(([("x-accel-buffering", "no")], Sse::new(messages)).into_response())
}
