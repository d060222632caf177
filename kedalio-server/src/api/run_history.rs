//! API calls on what a run has done lately: its events and its verdicts.

use kedalio_api::{AuditEntry, Items};
use kedalio_core::{Event, RunId, Timestamp, schema};
use serde::Serialize;
use serde_json::json;
use utoipa::openapi::{RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};

use super::endpoints;

const PAGE_LENGTH: u32 = 50;

#[derive(Serialize)]
struct RunEvent(Event);

impl ToSchema for RunEvent {}

impl PartialSchema for RunEvent {
    fn schema() -> RefOr<Schema> {
        schema::from_json(json!({
            "description": "An event, which also has the fields of its type.",
            "type": "object",
            "required": ["at", "type"],
            "properties": {
                "at": {"type": "string", "format": "date-time"},
                "type": {"type": "string"},
            },
            "additionalProperties": true,
        }))
    }
}

endpoints! {
    struct LatestEvents {
        /// How many: 50 by default, and at most 200.
        limit: Option<u32>,
    }

    struct LatestVerdicts {
        /// The time of the last verdict of the previous page.
        #[param(value_type = Option<String>, format = DateTime)]
        before: Option<Timestamp>,
        /// How many: 50 by default, and at most 200.
        limit: Option<u32>,
    }

    Api(service, caller);

    /// List the latest events that name a run, the newest first
    ///
    /// The entries of its ledger are left out.
    #[route(get, "/runs/{id}/events", 200)]
    async fn list_run_events(
        Id(id): Id<RunId>,
        Query(query): Query<LatestEvents>,
    ) -> Items<RunEvent> {
        let limit = query.limit.unwrap_or(PAGE_LENGTH);
        let events = service.runs().activity(&caller, &id, limit).await?;
        Items { items: events.into_iter().map(RunEvent).collect() }
    }

    /// List a run's verdicts, the newest first
    #[route(get, "/runs/{id}/verdicts/latest", 200)]
    async fn list_latest_verdicts(
        Id(id): Id<RunId>,
        Query(query): Query<LatestVerdicts>,
    ) -> Items<AuditEntry> {
        let limit = query.limit.unwrap_or(PAGE_LENGTH);
        Items { items: service.runs().latest_verdicts(&caller, &id, query.before, limit).await? }
    }
}
