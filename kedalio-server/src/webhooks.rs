//! The routes under `/hooks`, which take webhook deliveries on their secret address or signature.

use axum::body::Bytes;
use axum::extract::rejection::BytesRejection;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, StatusCode};
use axum::routing::post;
use axum::{Json, Router};
use kedalio_api::Receipt;
use kedalio_service::{Delivery, Service};

use crate::extract::{Path, unreadable_body};
use crate::problem::Failure;

const BODY_BYTES_MAX: usize = 1024 * 1024;

type Accepted = Result<(StatusCode, Json<Receipt>), Failure>;

pub(crate) fn router() -> Router<Service> {
    Router::new()
        .route("/hooks/{address}", post(deliver))
        .route("/hooks/issues/{name}", post(deliver_issue))
        .layer(DefaultBodyLimit::max(BODY_BYTES_MAX))
}

async fn deliver(
    State(service): State<Service>,
    Path(address): Path<String>,
    headers: HeaderMap,
    body: Result<Bytes, BytesRejection>,
) -> Accepted {
    let body = body.map_err(|error| unreadable_body(&error, BODY_BYTES_MAX))?;
    let delivery = Delivery { headers: &headers, body: &body };
    Ok((StatusCode::ACCEPTED, Json(service.triggers().deliver(&address, delivery).await?)))
}

async fn deliver_issue(
    State(service): State<Service>,
    Path(name): Path<String>,
    headers: HeaderMap,
    body: Result<Bytes, BytesRejection>,
) -> Accepted {
    let body = body.map_err(|error| unreadable_body(&error, BODY_BYTES_MAX))?;
    let delivery = Delivery { headers: &headers, body: &body };
    Ok((StatusCode::ACCEPTED, Json(service.triggers().deliver_issue(&name, delivery).await?)))
}
