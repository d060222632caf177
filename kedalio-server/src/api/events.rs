//! The API call that streams what happens in teams, as server-sent events.

use axum::BoxError;
use axum::http::HeaderMap;
use axum::response::IntoResponse;
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::routing::get;
use futures_util::{StreamExt, stream};
use kedalio_core::{TeamId, schema};
use serde::Deserialize;
use serde_json::json;
use utoipa::openapi::{RefOr, Schema};
use utoipa::{IntoParams, PartialSchema, ToSchema};
use utoipa_axum::routes;

use super::{Route, Routes};
use crate::extract::{Api, Query, invalid};
use crate::problem::Failure;

pub(super) fn routes() -> Routes {
    let describe = || routes!(stream_events);
    vec![Route { path: "/api/v1/events", handler: get(stream_events), describe }]
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct EventFilter {
    /// Only the events of this team.
    team: Option<TeamId>,
    /// The id to go on from; 0 gives all of history. By default only new events come.
    after: Option<u64>,
}

/// Before version 3.2, OpenAPI describes a stream by one of its events.
struct StreamedEvent;

impl ToSchema for StreamedEvent {}

impl PartialSchema for StreamedEvent {
    fn schema() -> RefOr<Schema> {
        let data = json!({"type": "object", "required": ["team", "at", "type"], "properties": {
            "team": {"$ref": "#/components/schemas/TeamId"},
            "at": {"type": "string", "format": "date-time"},
            "type": {"type": "string"},
        }});
        schema::from_json(json!({"type": "object", "required": ["id", "data"], "properties": {
            "id": {"type": "string", "pattern": "^[0-9]+$"},
            "data": {
                "type": "string", "contentMediaType": "application/json", "contentSchema": data,
            },
        }}))
    }
}

/// Follow what happens, as server-sent events
///
/// Each event's data is JSON with `team`, `at`, `type` and that type's own fields. The stream
/// lasts until the server shuts down, with a comment every 15 seconds while nothing happens.
#[utoipa::path(
    get, context_path = "/api/v1", path = "/events",
    params(
        EventFilter,
        ("Last-Event-ID" = Option<u64>, Header, nullable = false,
            description = "Takes the place of `after`")
    ),
    responses((status = 200, body = inline(StreamedEvent), content_type = "text/event-stream"))
)]
async fn stream_events(
    Api(service, caller): Api,
    Query(query): Query<EventFilter>,
    headers: HeaderMap,
) -> Result<impl IntoResponse, Failure> {
    let resumed = headers.get("last-event-id").map(|value| {
        let id = value.to_str().ok().and_then(|text| text.parse().ok());
        id.ok_or_else(|| invalid("Last-Event-ID must be the id of an event on this stream"))
    });
    let after = resumed.transpose()?.or(query.after).map(|id| id.try_into().unwrap_or(i64::MAX));
    let events = service.teams().events(&caller, query.team, after).await?;
    let events = events.map(|next| -> Result<Event, BoxError> {
        let (id, event) = next?;
        Ok(Event::default().id(id.to_string()).json_data(event)?)
    });
    // Some clients and proxies show nothing, not even the headers, before the first bytes.
    let greeting = stream::iter([Ok(Event::default().comment("open"))]);
    Ok(Sse::new(greeting.chain(events)).keep_alive(KeepAlive::default()))
}
