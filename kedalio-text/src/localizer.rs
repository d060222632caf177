//! Sentences, amounts and times in the reader's language and time zone.

use std::borrow::Cow;
use std::collections::HashMap;

use chrono::{Datelike, NaiveDate, NaiveDateTime, TimeDelta};
use fluent_templates::fluent_bundle::FluentValue;
use fluent_templates::{Loader, langid};
use kedalio_core::time::{Language, Zone};
use kedalio_core::{Timestamp, Usd};

use crate::invisible::spell_out;

fluent_templates::static_loader! {
    pub(crate) static LOCALES = {
        locales: "./locales",
        fallback_language: "en",
        // Isolating marks show as boxes in terminals, and arguments have no overrides to isolate.
        customise: |bundle| bundle.set_use_isolating(false),
    };
}

/// The sentence with this key, as in `t!(localizer, "teams-agents", count = 3)`. The key is a
/// literal, so that a test can check every use against both languages.
#[macro_export]
macro_rules! t {
    ($localizer:expr, $key:literal $(, $name:ident = $value:expr)* $(,)?) => {
        $localizer.lookup($key, [$((stringify!($name), $value.into())),*])
    };
}

/// Formats text in one reader's language and time zone.
#[derive(Clone, Debug)]
pub struct Localizer {
    /// The reader's language.
    pub language: Language,
    /// The zone of the reader's clock.
    pub zone: Zone,
}

impl Default for Localizer {
    fn default() -> Self {
        Self { language: Language::default(), zone: Zone::utc() }
    }
}

impl Localizer {
    /// What [`t!`] calls. Invisible characters in the arguments are spelled out.
    pub fn lookup<'a>(
        &self,
        key: &str,
        arguments: impl IntoIterator<Item = (&'static str, FluentValue<'a>)>,
    ) -> String {
        let arguments = arguments.into_iter().map(|(name, value)| match value {
            FluentValue::String(text) => (Cow::Borrowed(name), spell_out(&text).into()),
            value => (Cow::Borrowed(name), value),
        });
        let locale = self.language.pick(langid!("en"), langid!("it"));
        LOCALES.lookup_with_args(&locale, key, &HashMap::from_iter(arguments))
    }

    /// To the cent, or to a hundredth of a cent where that would read as zero.
    pub fn money(&self, amount: Usd) -> String {
        let is_tiny = amount > Usd::ZERO && amount < Usd::dollars(1) / 100;
        let (whole, fraction) = rounded(amount, if is_tiny { 4 } else { 2 });
        t!(self, "money", whole = whole.to_string(), fraction = fraction)
    }

    /// With every decimal that it has, as a rate needs.
    pub fn exact_money(&self, amount: Usd) -> String {
        let (whole, fraction) = rounded(amount, 9);
        let fraction = format!("{:0<2}", fraction.trim_end_matches('0'));
        t!(self, "money", whole = whole.to_string(), fraction = fraction)
    }

    /// An amount as the reader types it. In Italian a dot also groups thousands, so `1.000` is as
    /// ambiguous as `1,000`.
    pub fn read_money(&self, typed: &str) -> Option<Usd> {
        Usd::from_typed(&typed.replace('.', self.language.pick(".", ","))).ok()
    }

    /// An amount for a field, which [`Self::read_money`] reads back exactly.
    pub fn typed_money(&self, amount: Usd) -> String {
        let text = amount.to_string();
        let text = text.strip_suffix(".00").unwrap_or(&text);
        // Three digits after the mark could be read as thousands.
        let pad = if text.rfind('.').is_some_and(|at| text.len() - at == 4) { "0" } else { "" };
        text.replace('.', self.language.pick(".", ",")) + pad
    }

    /// What the reader's clock shows at that instant.
    pub fn local(&self, at: Timestamp) -> NaiveDateTime {
        at.with_timezone(&self.zone).naive_local()
    }

    /// Such as "Mon 4 Jan", with the year if it is not that of `now`.
    pub fn date(&self, date: NaiveDate, now: Timestamp) -> String {
        let weekday = t!(self, "weekday", number = date.weekday().number_from_monday());
        let day = format!("{weekday} {} {}", date.day(), t!(self, "month", number = date.month()));
        if date.year() == self.local(now).year() { day } else { format!("{day} {}", date.year()) }
    }

    /// Such as "Mon 4 Jan, 08:00".
    pub fn date_time(&self, at: Timestamp, now: Timestamp) -> String {
        let local = self.local(at);
        format!("{}, {}", self.date(local.date(), now), local.format("%H:%M"))
    }

    /// As short as it can be: only the time, if it is today's.
    pub fn short_time(&self, at: Timestamp, now: Timestamp) -> String {
        let local = self.local(at);
        let time = local.format("%H:%M").to_string();
        match (local.date() - self.local(now).date()).num_days() {
            0 => time,
            -1 => t!(self, "time-yesterday", time = time),
            1 => t!(self, "time-tomorrow", time = time),
            _ => self.date_time(at, now),
        }
    }

    /// In its largest unit, and the next one unless that is zero.
    pub fn duration(&self, length: TimeDelta) -> String {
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
}

/// Dollars for the terminal, with two to four decimals: `$2.50`, `$3.3333`.
pub fn precise_money(amount: Usd) -> String {
    let (whole, fraction) = rounded(amount, 4);
    format!("${whole}.{:0<2}", fraction.trim_end_matches('0'))
}

/// The whole dollars, and so many `decimals`, rounded half up.
fn rounded(amount: Usd, decimals: u32) -> (u128, String) {
    let parts = 10u128.pow(decimals);
    let step = Usd::dollars(1).as_nanos() / parts;
    let steps = (amount.as_nanos() + step / 2) / step;
    (steps / parts, format!("{:0width$}", steps % parts, width = decimals as usize))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn money_is_rounded_and_written_as_each_language_does() {
        let cases =
            [("10.5", "$10.50"), ("0", "$0.00"), ("1.995", "$2.00"), ("0.00254", "$0.0025")];
        for (amount, shown) in cases {
            assert_eq!(Localizer::default().money(amount.parse().unwrap()), shown);
        }
        let italian = Localizer { language: Language::It, ..Localizer::default() };
        assert_eq!(italian.money("10.5".parse().unwrap()), "10,50\u{a0}$");
        let precise = ["10", "3.33333", "0.99999"].map(|text| precise_money(text.parse().unwrap()));
        assert_eq!(precise, ["$10.00", "$3.3333", "$1.00"]);
    }

    #[test]
    fn a_duration_shows_its_two_largest_units() {
        for (seconds, shown) in [(5, "5 s"), (150, "2 min"), (3_900, "1 h 5 min"), (86_700, "1 d")]
        {
            assert_eq!(Localizer::default().duration(TimeDelta::seconds(seconds)), shown);
        }
    }
}
