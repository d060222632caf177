//! The stream of events.

use axum::BoxError;
use axum::http::HeaderMap;
use axum::response::IntoResponse;
use axum::response::sse::{Event, KeepAlive, Sse};
use futures_util::{StreamExt, stream};
use kedalio_core::TeamId;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::Routes;
use crate::extract::{Api, Query, invalid};
use crate::problem::Failure;

pub(super) fn routes() -> Routes {
    vec![routes!(stream_events)]
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct Selection {
    /// Only the events of this team.
    team: Option<TeamId>,
    /// The id to go on from; 0 gives all of history. By default only new events come.
    after: Option<u64>,
}

/// Follow what happens, as server-sent events
///
/// Each event's data is JSON with `team`, `at`, `type` and that type's own fields. The stream
/// lasts until the server shuts down, with a comment every 15 seconds while nothing happens.
#[utoipa::path(
    get, path = "/events",
    params(
        Selection,
        ("Last-Event-ID" = Option<u64>, Header, description = "Takes the place of `after`")
    ),
    responses((status = 200, body = String, content_type = "text/event-stream"))
)]
async fn stream_events(
    Api(service, caller): Api,
    Query(query): Query<Selection>,
    headers: HeaderMap,
) -> Result<impl IntoResponse, Failure> {
    let resumed = headers.get("last-event-id").map(|value| {
        let id = value.to_str().ok().and_then(|text| text.parse().ok());
        id.ok_or_else(|| invalid("Last-Event-ID must be the id of an event on this stream"))
    });
    let after = resumed.transpose()?.or(query.after).map(|id| id.try_into().unwrap_or(i64::MAX));
    let events = service.events(&caller, query.team, after).await?;
    let events = events.map(|next| -> Result<Event, BoxError> {
        let (id, event) = next?;
        Ok(Event::default().id(id.to_string()).json_data(event)?)
    });
    // Some clients and proxies show nothing, not even the headers, before the first bytes.
    let greeting = stream::iter([Ok(Event::default().comment("open"))]);
    Ok(Sse::new(greeting.chain(events)).keep_alive(KeepAlive::default()))
}
