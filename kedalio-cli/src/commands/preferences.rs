//! `kedalio preferences`.

use std::process::ExitCode;

use kedalio_api::{Preferences, PreferencesChange};
use kedalio_core::time::{Language, TimeOfDay, Zone};

use crate::data::DataOption;
use crate::link::Link;
use crate::terminal::Format;

#[derive(Debug, clap::Args)]
pub(crate) struct Arguments {
    /// Your time zone, such as Europe/Rome. Schedules and the morning report move with it
    #[arg(long, visible_alias = "zone", value_name = "ZONE")]
    tz: Option<Zone>,
    /// The language of the app, the morning report and schedules in words: en or it
    #[arg(long, visible_alias = "lang", value_name = "CODE")]
    language: Option<Language>,
    /// When the morning report is made, such as 07:00
    #[arg(long, value_name = "TIME")]
    report_at: Option<TimeOfDay>,
    #[command(flatten)]
    data: DataOption,
    #[command(flatten)]
    format: Format,
}

pub(crate) async fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let Arguments { tz: zone, language, report_at, data, format } = arguments;
    let change = PreferencesChange { zone, language, report_at };
    let preferences =
        Link::with(&data.folder()?, async |link| match change == PreferencesChange::default() {
            true => link.get("/preferences").await,
            false => Ok(link.client().await?.patch("/preferences", &change).await?),
        })
        .await?;
    format.print(&preferences, |text, Preferences { zone, language, report_at, .. }| {
        text.field("time zone", zone).field("language", language).field("report at", report_at);
    })?;
    Ok(ExitCode::SUCCESS)
}
