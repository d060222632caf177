//! API calls on the journal, morning reports and notification channels.

use chrono::NaiveDate;
use kedalio_api::notifications::Report;
use kedalio_api::{ChannelView, Items, JournalLine, NewNtfy, ReportDays, WebPushKey};
use kedalio_service::{Error, NotFound};

use super::endpoints;

endpoints! {
    struct JournalPage {
        /// The number of the last line of the previous page.
        before: Option<i64>,
        /// How many: 50 by default, and at most 500.
        limit: Option<u32>,
    }

    struct Day {
        /// A day on the owner's clock, such as 2027-01-04. By default, the latest with a report.
        day: Option<NaiveDate>,
    }

    Api(service, caller);

    /// Read the journal, the newest line first
    #[route(get, "/journal", 200)]
    async fn read_journal(Query(page): Query<JournalPage>) -> Items<JournalLine> {
        let limit = page.limit.unwrap_or(50);
        Items { items: service.notifications().journal(&caller, page.before, limit, None).await? }
    }

    /// Show a morning report
    #[route(get, "/report", 200)]
    async fn show_report(Query(query): Query<Day>) -> Report {
        let missing =
            query.day.map_or(NotFound::NoMorningReportYet, |day| NotFound::NoMorningReport { day });
        service.notifications().report(&caller, query.day).await?.ok_or(Error::from(missing))?
    }

    /// Show what has happened since the last morning report
    #[route(get, "/report/so-far", 200)]
    async fn show_report_so_far() -> Report {
        service.notifications().report_so_far(&caller).await?
    }

    /// Send notifications to an ntfy topic
    #[route(put, "/ntfy", 200)]
    async fn set_ntfy(Body(body): Body<NewNtfy>) -> ChannelView {
        service.notifications().set_ntfy(&caller, body).await?
    }

    /// Show the key that a browser subscribes to Web Push with
    #[route(get, "/web-push/key", 200)]
    async fn show_web_push_key() -> WebPushKey {
        WebPushKey { public_key: service.notifications().web_push_key(&caller).await? }
    }

    /// List the channels that notifications go to
    #[route(get, "/channels", 200)]
    async fn list_channels() -> Items<ChannelView> {
        Items { items: service.notifications().channels(&caller).await? }
    }

    /// Remove a channel
    #[route(delete, "/channels/{id}", 200)]
    async fn remove_channel(Id(id): Id<String>) -> ChannelView {
        service.notifications().remove_channel(&caller, &id).await?
    }

    /// Send a test notification at once
    #[route(post, "/channels/{id}/test", 200)]
    async fn test_channel(Id(id): Id<String>) -> ChannelView {
        service.notifications().test_channel(&caller, &id).await?
    }

    /// Show the nearest days before and after a day, or today, that have a morning report
    #[route(get, "/report/days", 200)]
    async fn show_report_days(Query(query): Query<Day>) -> ReportDays {
        let day = query.day.unwrap_or_else(|| chrono::Utc::now().date_naive());
        let [earlier, later] = service.notifications().report_days_around(&caller, day).await?;
        ReportDays { earlier, later }
    }
}
