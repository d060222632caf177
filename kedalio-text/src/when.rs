//! An assignment's "when" in words, and what clock changes will do to its schedule.

use chrono::TimeDelta;
use kedalio_core::assignment::{AssignmentView, CalendarFilter, MailFilter, When};
use kedalio_core::time::{ClockChange, LOCAL_TIME_FORMAT};
use kedalio_core::{DurationSpec, Outcome, Timestamp};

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
            When::Mail { mail: MailFilter { mailbox, folder, from, subject } } => {
                let mailbox =
                    folder.as_ref().map_or(mailbox.clone(), |it| format!("{mailbox}/{it}"));
                let from = self.language.any_of(from.iter().cloned());
                match subject {
                    Some(text) => t!(
                        self,
                        "when-mail-subject",
                        mailbox = mailbox,
                        from = from,
                        subject = text
                    ),
                    None => t!(self, "when-mail", mailbox = mailbox, from = from),
                }
            }
            When::Calendar { calendar } => self.when_in_calendar(calendar),
            When::Backlog { backlog } => t!(self, "when-backlog", count = backlog.at_once),
        }
    }

    /// When an assignment falls due, with any that it comes after called by its title.
    pub fn when_of(&self, assignment: &AssignmentView) -> String {
        match (&assignment.plan.when, assignment.leader.as_ref().and_then(|it| it.title.as_ref())) {
            (When::After { outcomes, .. }, Some(title)) => {
                self.when_after(&self.quoted(title), outcomes)
            }
            (when, _) => self.when(when),
        }
    }

    fn when_in_calendar(&self, filter: &CalendarFilter) -> String {
        let event = match &filter.title {
            Some(title) => t!(self, "when-calendar-titled", calendar = &filter.name, title = title),
            None => t!(self, "when-calendar-event", calendar = &filter.name),
        };
        let length = |span: DurationSpec| {
            self.duration(TimeDelta::from_std(span.into()).unwrap_or_default())
        };
        match (filter.before, filter.after) {
            (Some(span), _) => {
                t!(self, "when-calendar-before", length = length(span), event = event)
            }
            (_, Some(span)) => {
                t!(self, "when-calendar-after", length = length(span), event = event)
            }
            (None, None) => t!(self, "when-calendar", event = event),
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
