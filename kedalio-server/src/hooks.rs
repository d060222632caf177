//! `/hooks`: deliveries from outside. Their address or their signature is their authority.

use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, StatusCode};
use axum::routing::post;
use axum::{Json, Router};
use kedalio_api::Receipt;
use kedalio_service::{Delivery, Service};

use crate::extract::{Id, unread};
use crate::problem::Failure;

const BODY_BYTES_MAX: usize = 1024 * 1024;

type Taken = Result<(StatusCode, Json<Receipt>), Failure>;

pub(crate) fn router() -> Router<Service> {
    Router::new()
        .route("/hooks/{address}", post(deliver))
        .route("/hooks/issues/{name}", post(deliver_issue))
        .layer(DefaultBodyLimit::max(BODY_BYTES_MAX))
}

async fn deliver(
    State(service): State<Service>,
    Id(address): Id<String>,
    headers: HeaderMap,
    body: Result<Bytes, BytesRejection>,
) -> Taken {
    let body = body.map_err(|error| unread(&error, BODY_BYTES_MAX))?;
    let receipt = service.deliver(&address, Delivery { headers: &headers, body: &body }).await?;
    Ok((StatusCode::ACCEPTED, Json(receipt)))
}

async fn deliver_issue(
    State(service): State<Service>,
    Id(name): Id<String>,
    headers: HeaderMap,
    body: Result<Bytes, BytesRejection>,
) -> Taken {
    let body = body.map_err(|error| unread(&error, BODY_BYTES_MAX))?;
    let receipt = service.deliver_issue(&name, Delivery { headers: &headers, body: &body }).await?;
    Ok((StatusCode::ACCEPTED, Json(receipt)))
}
