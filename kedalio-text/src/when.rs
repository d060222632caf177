//! An assignment's "when" in words, and what clock changes will do to its schedule.

use kedalio_core::assignment::When;
use kedalio_core::time::{ClockChange, LOCAL_TIME_FORMAT};
use kedalio_core::{Outcome, Timestamp};

use crate::{Localizer, t};

impl Localizer {
    /// When an assignment falls due, with any date on the reader's clock.
    pub fn when(&self, when: &When) -> String {
        match when {
            When::Cron { cron } => cron.describe(self.language),
            When::At { at } => {
                let [date, time] =
                    ["%Y-%m-%d", "%H:%M"].map(|form| self.local(*at).format(form).to_string());
                t!(self, "when-once", date = date, time = time)
            }
            When::Label { label } => t!(self, "when-label", label = label),
            When::Webhook { .. } => t!(self, "when-webhook"),
            When::After { after, outcomes } => self.when_after(after.as_str(), outcomes),
        }
    }

    /// When an assignment falls due that comes after another, which is called `after`.
    pub fn when_after(&self, after: &str, outcomes: &[Outcome]) -> String {
        if outcomes.is_empty() {
            return t!(self, "when-after", after = after);
        }
        let names = outcomes.iter().map(ToString::to_string);
        let names = names.map(|outcome| t!(self, "when-outcome", outcome = outcome));
        t!(self, "when-after-outcomes", after = after, outcomes = self.language.any_of(names))
    }

    /// A title within a sentence.
    pub fn quoted(&self, title: &str) -> String {
        t!(self, "journal-quoted", title = title)
    }

    /// One note for each clock change of the coming year that meets a schedule's fixed time.
    pub fn when_notes(&self, when: &When, now: Timestamp) -> Vec<String> {
        let When::Cron { cron } = when else { return Vec::new() };
        let note = |change| match change {
            ClockChange::Skips(time) => {
                t!(self, "when-skipped", time = time.format(LOCAL_TIME_FORMAT).to_string())
            }
            ClockChange::Repeats(time) => {
                t!(self, "when-repeated", time = time.format(LOCAL_TIME_FORMAT).to_string())
            }
        };
        cron.clock_changes(&self.zone, now).into_iter().map(note).collect()
    }
}
