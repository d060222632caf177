//! `kedalio preferences`: shows and sets the owner's time zone, language and report time.

use anyhow::Result;
use kedalio_api::{Preferences, PreferencesChange};
use kedalio_core::time::{Language, TimeOfDay, Zone};

use crate::session::OwnerSession;
use crate::terminal::Format;

#[derive(Debug, clap::Args)]
pub(crate) struct PreferencesArgs {
    /// Your time zone, such as Europe/Rome. Schedules and the morning report move with it
    #[arg(long, visible_alias = "zone", value_name = "ZONE")]
    tz: Option<Zone>,
    /// The language of the app, the morning report and schedules in words: en or it
    #[arg(long, visible_alias = "lang", value_name = "CODE")]
    language: Option<Language>,
    /// When the morning report is made, such as 07:00
    #[arg(long, value_name = "TIME")]
    report_at: Option<TimeOfDay>,
}

pub(crate) async fn run(
    session: &mut OwnerSession,
    PreferencesArgs { tz: zone, language, report_at }: PreferencesArgs,
    format: Format,
) -> Result<()> {
    let change = PreferencesChange { zone, language, report_at };
    let preferences = if change == PreferencesChange::default() {
        session.get("/preferences").await?
    } else {
        session.client().await?.patch("/preferences", &change).await?
    };
    format.print(&preferences, |text, Preferences { zone, language, report_at, .. }| {
        text.field("time zone", zone).field("language", language).field("report at", report_at);
    })
}
