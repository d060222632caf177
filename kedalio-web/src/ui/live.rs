//! The stream that tells an open page to read itself again.

use std::time::Duration;

use axum::response::IntoResponse;
use axum::response::sse::{Event, Sse};
use futures_util::{StreamExt, stream};
use kedalio_core::TeamId;
use serde::Deserialize;

use super::{Page, Query, Shown};

/// A page also shows what makes no event, such as verdicts and the time. The script takes a
/// longer silence than this for a lost connection.
const PULSE: Duration = Duration::from_secs(10);

/// How many events one message can stand for.
const BURST: usize = 256;

#[derive(Deserialize)]
pub(super) struct Selection {
    team: Option<TeamId>,
}

/// Its messages carry nothing. The first comes at once, so a page that was away catches up.
pub(super) async fn changes(page: Page, Query(query): Query<Selection>) -> Shown {
    let events = page.service.events(&page.caller, query.team, None).await?;
    let events =
        events.ready_chunks(BURST).map(|burst| burst.into_iter().try_for_each(|it| it.map(drop)));
    let pulses = stream::repeat(()).then(|()| tokio::time::sleep(PULSE)).map(Ok);
    let changes = stream::iter([Ok(())]).chain(stream::select(events, pulses));
    let messages = changes.map(|change| change.map(|()| Event::default().data("changed")));
    // Without the header, nginx would hold the messages back.
    Ok(([("x-accel-buffering", "no")], Sse::new(messages)).into_response())
}
