//! Words, amounts and times, in the reader's language and zone.

use std::borrow::Cow;
use std::collections::HashMap;

use axum::http::HeaderMap;
use axum::http::header::ACCEPT_LANGUAGE;
use chrono::{Datelike, NaiveDate, NaiveDateTime, TimeDelta, Utc};
use fluent_templates::fluent_bundle::FluentValue;
use fluent_templates::{Loader, langid};
use kedalio_api::Preferences;
use kedalio_core::time::{Language, Zone};
use kedalio_core::{Timestamp, Usd};
use maud::{Markup, html};

use super::plain;

fluent_templates::static_loader! {
    static LOCALES = {
        locales: "../kedalio-text/locales",
        fallback_language: "en",
        // Hidden characters in an argument are spelled out, so it needs no isolating marks.
        customise: |bundle| bundle.set_use_isolating(false),
    };
}

/// The string of a key, as in `t!(page, "teams-agents", count = 3)`. The key is a literal, so that
/// a test can hold every use to both languages.
macro_rules! t {
    ($words:expr, $key:literal $(, $name:ident = $value:expr)* $(,)?) => {
        $words.say($key, [$((stringify!($name), $value.into())),*])
    };
}
pub(crate) use t;

#[derive(Clone, Debug)]
pub(crate) struct Words {
    language: Language,
    zone: Zone,
}

impl Default for Words {
    fn default() -> Self {
        Self { language: Language::default(), zone: Zone::utc() }
    }
}

impl Words {
    /// Until the owner chooses a language, it is the first of the browser's that the app speaks.
    pub(super) fn new(preferences: Option<Preferences>, headers: &HeaderMap) -> Self {
        let chosen = preferences.as_ref().filter(|it| it.is_language_chosen).map(|it| it.language);
        let accepted = headers.get(ACCEPT_LANGUAGE).and_then(|it| it.to_str().ok());
        let mut accepted = accepted.unwrap_or_default().split([',', ';']);
        let language = chosen.or_else(|| accepted.find_map(|tag| tag.trim().parse().ok()));
        let zone = preferences.map_or_else(Zone::utc, |it| it.zone);
        Self { language: language.unwrap_or_default(), zone }
    }

    pub(crate) fn language(&self) -> Language {
        self.language
    }

    /// Use [`t`].
    pub(crate) fn say<const N: usize>(
        &self,
        key: &str,
        arguments: [(&'static str, FluentValue<'_>); N],
    ) -> String {
        let arguments = arguments.map(|(name, value)| match value {
            FluentValue::String(text) => (Cow::Borrowed(name), plain(&text).into()),
            value => (Cow::Borrowed(name), value),
        });
        let locale = match self.language {
            Language::En => langid!("en"),
            Language::It => langid!("it"),
        };
        LOCALES.lookup_with_args(&locale, key, &HashMap::from(arguments))
    }

    /// To the cent, or to a hundredth of one where that would read as nothing.
    pub(crate) fn money(&self, amount: Usd) -> String {
        let is_tiny = amount > Usd::ZERO && amount < Usd::dollars(1) / 100;
        let (decimals, parts) = if is_tiny { (4, 10_000) } else { (2, 100) };
        let step = (Usd::dollars(1) / parts).as_nanos();
        let (steps, parts) = ((amount.as_nanos() + step / 2) / step, u128::from(parts));
        let (whole, fraction) = (steps / parts, steps % parts);
        t!(self, "money", whole = whole.to_string(), fraction = format!("{fraction:0decimals$}"))
    }

    /// What the owner's clock says.
    pub(crate) fn local(&self, at: Timestamp) -> NaiveDateTime {
        at.with_timezone(&self.zone).naive_local()
    }

    /// Such as "Mon 4 Jan", with the year if it is another.
    pub(crate) fn date(&self, date: NaiveDate) -> String {
        let weekday = t!(self, "weekday", number = date.weekday().number_from_monday());
        let day = format!("{weekday} {} {}", date.day(), t!(self, "month", number = date.month()));
        match date.year() == self.local(Utc::now()).year() {
            true => day,
            false => format!("{day} {}", date.year()),
        }
    }

    /// Such as "Mon 4 Jan, 08:00".
    pub(crate) fn date_time(&self, at: Timestamp) -> String {
        let local = self.local(at);
        format!("{}, {}", self.date(local.date()), local.format("%H:%M"))
    }

    /// As short as it can be: only the time if it is today's.
    pub(crate) fn moment(&self, at: Timestamp) -> String {
        let local = self.local(at);
        let time = local.format("%H:%M").to_string();
        match (local.date() - self.local(Utc::now()).date()).num_days() {
            0 => time,
            -1 => t!(self, "time-yesterday", time = time),
            1 => t!(self, "time-tomorrow", time = time),
            _ => self.date_time(at),
        }
    }

    pub(crate) fn time(&self, at: Timestamp) -> Markup {
        self.stamped(at, self.moment(at))
    }

    /// How long ago it was, or when, if that is over half a day.
    pub(crate) fn ago(&self, at: Timestamp) -> Markup {
        let age = Utc::now() - at;
        match age.num_minutes() {
            0 => self.stamped(at, t!(self, "time-now")),
            1..720 => self.stamped(at, t!(self, "time-ago", span = self.duration(age))),
            _ => self.time(at),
        }
    }

    /// In its largest unit, and the next one if it counts.
    pub(crate) fn duration(&self, length: TimeDelta) -> String {
        let units = [
            (length.num_days(), t!(self, "time-days")),
            (length.num_hours() % 24, "h".to_owned()),
            (length.num_minutes() % 60, "min".to_owned()),
        ];
        let largest = units.into_iter().skip_while(|(count, _)| *count <= 0).take(2);
        let shown = largest.filter(|(count, _)| *count > 0).map(|(n, unit)| format!("{n} {unit}"));
        shown
            .reduce(|larger, smaller| format!("{larger} {smaller}"))
            .unwrap_or_else(|| format!("{} s", length.num_seconds().max(0)))
    }

    fn stamped(&self, at: Timestamp, shown: String) -> Markup {
        html! { time datetime=(at.format("%FT%TZ")) title=(self.date_time(at)) { (shown) } }
    }
}

#[cfg(test)]
mod tests;
