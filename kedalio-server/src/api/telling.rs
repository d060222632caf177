//! The journal, morning reports, and the channels that notifications go to.

use axum::Json;
use chrono::NaiveDate;
use kedalio_api::notifications::Report;
use kedalio_api::{ChannelView, Items, JournalLine, NewNtfy};
use kedalio_service::Error;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;

use super::{Reply, Routes, items};
use crate::extract::{Api, Body, Id, Query};

pub(super) fn routes() -> Routes {
    vec![
        routes!(read_journal),
        routes!(show_report),
        routes!(show_report_so_far),
        routes!(set_ntfy),
        routes!(list_channels),
        routes!(remove_channel),
        routes!(test_channel),
    ]
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct JournalPage {
    /// The number of the last line of the previous page.
    before: Option<i64>,
    /// How many: 50 by default, and at most 500.
    limit: Option<u32>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
#[serde(deny_unknown_fields)]
struct Day {
    /// A day on the owner's clock, such as 2027-01-04. By default, the latest with a report.
    day: Option<NaiveDate>,
}

/// Read the journal, the newest line first
#[utoipa::path(
    get, path = "/journal",
    params(JournalPage),
    responses((status = 200, body = Items<JournalLine>))
)]
async fn read_journal(
    Api(service, caller): Api,
    Query(JournalPage { before, limit }): Query<JournalPage>,
) -> Reply<Items<JournalLine>> {
    Ok(items(service.journal(&caller, before, limit.unwrap_or(50), None).await?))
}

/// Show a morning report
#[utoipa::path(get, path = "/report", params(Day), responses((status = 200, body = Report)))]
async fn show_report(Api(service, caller): Api, Query(Day { day }): Query<Day>) -> Reply<Report> {
    let which = day.map_or_else(|| "yet".to_owned(), |day| format!("for {day}"));
    let missing = Error::NotFound(format!("there is no morning report {which}"));
    Ok(Json(service.report(&caller, day).await?.ok_or(missing)?))
}

/// Show what has happened since the last morning report
#[utoipa::path(get, path = "/report/so-far", responses((status = 200, body = Report)))]
async fn show_report_so_far(Api(service, caller): Api) -> Reply<Report> {
    Ok(Json(service.report_so_far(&caller).await?))
}

/// Send notifications to an ntfy topic
#[utoipa::path(
    put, path = "/ntfy",
    request_body = NewNtfy,
    responses((status = 200, body = ChannelView))
)]
async fn set_ntfy(Api(service, caller): Api, Body(body): Body<NewNtfy>) -> Reply<ChannelView> {
    Ok(Json(service.set_ntfy(&caller, body).await?))
}

/// List the channels that notifications go to
#[utoipa::path(get, path = "/channels", responses((status = 200, body = Items<ChannelView>)))]
async fn list_channels(Api(service, caller): Api) -> Reply<Items<ChannelView>> {
    Ok(items(service.channels(&caller).await?))
}

/// Remove a channel
#[utoipa::path(
    delete, path = "/channels/{id}",
    params(("id" = String, Path)),
    responses((status = 200, body = ChannelView))
)]
async fn remove_channel(Api(service, caller): Api, Id(id): Id<String>) -> Reply<ChannelView> {
    Ok(Json(service.remove_channel(&caller, &id).await?))
}

/// Send a test notification at once
#[utoipa::path(
    post, path = "/channels/{id}/test",
    params(("id" = String, Path)),
    responses((status = 200, body = ChannelView))
)]
async fn test_channel(Api(service, caller): Api, Id(id): Id<String>) -> Reply<ChannelView> {
    Ok(Json(service.test_channel(&caller, &id).await?))
}
