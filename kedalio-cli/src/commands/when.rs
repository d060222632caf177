//! `kedalio when`: describes a schedule or a date in words, with its next times.

use anyhow::Result;
use chrono::{DateTime, Utc};
use kedalio_api::{NewWhen, Preferences};
use kedalio_core::Timestamp;
use kedalio_core::time::{Language, Zone};
use kedalio_service::machine_preferences;
use kedalio_text::Localizer;

use crate::arguments::OwnerArgs;
use crate::data_folder::DataOption;
use crate::installation::Installation;
use crate::render;
use crate::session::OwnerSession;
use crate::terminal::Tone;

#[derive(Debug, clap::Args)]
pub(crate) struct WhenArgs {
    /// A schedule in quotes, such as 'every weekday at 8' or '0 8 * * 1-5', or a date, such as +2h
    #[arg(value_name = "EXPR", allow_hyphen_values = true)]
    expression: String,
    /// The time zone, such as Europe/Rome [default: yours]
    #[arg(long, value_name = "ZONE")]
    tz: Option<Zone>,
    /// Count from this instant, such as 2027-01-04T07:00:00Z [default: now]
    #[arg(long, value_name = "RFC3339", value_parser = instant)]
    after: Option<Timestamp>,
    /// How many times to show
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    count: u32,
    /// The language of the description: en or it [default: yours]
    #[arg(long, visible_alias = "lang", value_name = "CODE")]
    language: Option<Language>,
}

pub(crate) async fn run(OwnerArgs { args, data, format }: OwnerArgs<WhenArgs>) -> Result<()> {
    let WhenArgs { expression, tz, after, count, language } = args;
    let needs_preferences = tz.is_none() || language.is_none() && !format.json;
    let Preferences { zone, language: usual, .. } =
        if needs_preferences { preferences(&data).await? } else { machine_preferences() };
    let localizer = Localizer { zone: tz.unwrap_or(zone), language: language.unwrap_or(usual) };
    let zone = &localizer.zone;
    let after = after.unwrap_or_else(Utc::now);
    let when = NewWhen::typed(&expression).read(after, zone)?;
    let next = when.next_times(after, zone, count as usize)?;
    format.print(&next, |text, _| {
        text.styled(Tone::Strong, localizer.when(&when)).line(format_args!(" ({zone})"));
        render::assignment::times(text, &next, &localizer.when_notes(&when, after), &localizer);
    })
}

/// The owner's, or this machine's where there is no installation yet.
async fn preferences(data: &DataOption) -> Result<Preferences> {
    match data.remote_server()? {
        Some(server) => {
            let read = async |session: &mut OwnerSession| session.get("/preferences").await;
            OwnerSession::with(&Installation::Remote(server), read).await
        }
        None if data.is_in_use() => {
            Ok(data.folder()?.service().await?.settings().owner_preferences().await?)
        }
        None => Ok(machine_preferences()),
    }
}

fn instant(text: &str) -> Result<Timestamp, &'static str> {
    let instant = DateTime::parse_from_rfc3339(text.trim()).map(|instant| instant.to_utc());
    instant.or(Err("write a date, a time and an offset, like 2027-01-04T07:00:00Z"))
}
