//! A request's language and time zone, and the markup for times and typed messages.

use std::fmt::Display;
use std::ops::Deref;

use axum::http::HeaderMap;
use axum::http::header::ACCEPT_LANGUAGE;
use chrono::Utc;
use kedalio_api::Preferences;
use kedalio_core::Timestamp;
use kedalio_core::time::Zone;
use kedalio_text::{Localizer, t};
use maud::{Markup, html};
use serde::Serialize;

/// The reader's [`Localizer`], and the time of the request.
#[derive(Debug)]
pub(crate) struct Locale {
    localizer: Localizer,
    pub(crate) now: Timestamp,
}

impl Deref for Locale {
    type Target = Localizer;

    fn deref(&self) -> &Localizer {
        &self.localizer
    }
}

impl Locale {
    /// Until the owner chooses a language, it is the first of the browser's that the app has.
    pub(super) fn new(preferences: Option<Preferences>, headers: &HeaderMap) -> Self {
        let chosen = preferences.as_ref().filter(|saved| saved.is_language_chosen);
        let accepted = headers.get(ACCEPT_LANGUAGE).and_then(|value| value.to_str().ok());
        let mut accepted = accepted.unwrap_or_default().split([',', ';']);
        let accepted = accepted.find_map(|tag| tag.trim().parse().ok());
        let language = chosen.map(|saved| saved.language).or(accepted).unwrap_or_default();
        let zone = preferences.map_or_else(Zone::utc, |saved| saved.zone);
        Self { localizer: Localizer { language, zone }, now: Utc::now() }
    }

    /// A typed message in the reader's language, with agents by name and times on their clock.
    pub(crate) fn message(&self, message: &(impl Display + Serialize)) -> String {
        let fields = serde_json::to_value(message).unwrap_or_default();
        crate::labels::in_screen_words(self, self.localizer.message(message), &fields)
    }

    /// A notice that the script shows if the device's clock is not the one that pages go by.
    pub(super) fn zone_notice(&self) -> Markup {
        let offset = (self.local(self.now) - self.now.naive_utc()).num_minutes();
        html! {
            p.zone #zone-notice hidden data-offset=(offset) {
                (t!(self, "time-other-zone", zone = self.zone.to_string())) " "
                a href="/system/preferences" { (t!(self, "time-change-zone")) }
            }
        }
    }

    /// A typed message, such as an error, as a translated paragraph.
    pub(crate) fn paragraph(&self, message: &(impl Display + Serialize)) -> Markup {
        self.with_remedies(&self.message(message))
    }

    pub(crate) fn time(&self, at: Timestamp) -> Markup {
        self.time_element(at, self.short_time(at, self.now))
    }

    /// How long ago it was, or when, if that is over half a day.
    pub(crate) fn ago(&self, at: Timestamp) -> Markup {
        let age = self.now - at;
        match age.num_minutes() {
            0 => self.time_element(at, t!(self, "time-now")),
            1..720 => self.time_element(at, t!(self, "time-ago", span = self.duration(age))),
            _ => self.time(at),
        }
    }

    fn time_element(&self, at: Timestamp, label: String) -> Markup {
        let title = format!("{} ({})", self.date_time(at, self.now), self.zone);
        html! { time datetime=(at.format("%FT%TZ")) title=(title) { (label) } }
    }
}

#[cfg(test)]
mod tests {
    use axum::http::HeaderValue;
    use kedalio_core::time::Language;

    use super::*;

    fn accepting(languages: &'static str) -> HeaderMap {
        HeaderMap::from_iter([(ACCEPT_LANGUAGE, HeaderValue::from_static(languages))])
    }

    #[test]
    fn the_browsers_first_known_language_is_used() {
        let cases = [("it-IT,it;q=0.9,en;q=0.8", "it"), ("de, it;q=0.5", "it"), ("*", "en")];
        for (accepted, expected) in cases {
            assert_eq!(Locale::new(None, &accepting(accepted)).language.to_string(), expected);
        }
    }

    #[test]
    fn the_owners_preferences_win_over_the_browser_and_set_the_zone() {
        let preferences = Preferences {
            zone: "Europe/Rome".parse().unwrap(),
            language: Language::It,
            is_language_chosen: true,
            report_at: "07:00".parse().unwrap(),
        };
        let locale = Locale::new(Some(preferences), &accepting("en"));
        let summer_night = "2001-07-01T22:30:00Z".parse().unwrap();
        assert_eq!(locale.date_time(summer_night, locale.now), "lun 2 lug 2001, 00:30");
    }
}
