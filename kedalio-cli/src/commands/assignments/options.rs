//! The options that adding and editing an assignment share.

use anyhow::{Result, ensure};
use kedalio_api::{NewWebhook, NewWhen};
use kedalio_core::assignment::{Audience, CalendarFilter, MailFilter, When};
use kedalio_core::{BudgetSpec, DurationSpec, Outcome, Refusal, Usd};

use crate::arguments::{Finishing, one_of};
use crate::secret;

const OUTCOMES: [&str; 6] = ["done", "failed", "stopped", "out_of_budget", "expired", "lost"];

#[derive(Debug, clap::Args)]
#[group(id = "trigger", multiple = false)]
pub(super) struct Trigger {
    /// On a schedule in your time zone, such as 'every weekday at 8' or '0 8 * * 1-5'
    #[arg(long, visible_alias = "cron", value_name = "WHEN", allow_hyphen_values = true)]
    schedule: Option<String>,
    /// Once: 2026-11-03T09:00, 09:00 for the next one, or +2h
    #[arg(long, value_name = "DATE", allow_hyphen_values = true)]
    at: Option<String>,
    /// When an issue of the project's repository gets this label
    #[arg(long)]
    label: Option<String>,
    /// When its own webhook is called. The address is shown once
    #[arg(long)]
    webhook: bool,
    /// When a team of this other assignment ends
    #[arg(long, value_name = "ID")]
    after: Option<String>,
    /// When this saved mailbox gets a message from one of the senders in --from
    #[arg(long, value_name = "MAILBOX")]
    mail: Option<String>,
    /// At each event of this saved calendar
    #[arg(long, value_name = "NAME")]
    calendar: Option<String>,
}

/// What narrows a trigger.
#[derive(Debug, clap::Args)]
pub(super) struct Filters {
    /// With --webhook: ask for a secret, which must sign each delivery
    #[arg(long, requires = "webhook", conflicts_with_all = ["schedule", "at", "label", "after", "mail", "calendar"])]
    signed: bool,
    /// With --after: only when that team ends in one of these ways [default: any]
    #[arg(long, value_name = "END,…", value_delimiter = ',', value_parser = one_of::<Outcome>(&OUTCOMES))]
    outcomes: Option<Vec<Outcome>>,
    /// With --mail: a sender's address, or @ and a domain. Can be repeated
    #[arg(long, value_name = "SENDER", value_delimiter = ',')]
    from: Vec<String>,
    /// With --mail: the folder [default: the inbox]
    #[arg(long, value_name = "NAME")]
    folder: Option<String>,
    /// With --mail: only messages with this in their subject
    #[arg(long, value_name = "TEXT")]
    subject: Option<String>,
    /// With --calendar: only events with this in their title
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// With --calendar: this long before an event starts [default: 0]
    #[arg(long, value_name = "TIME", conflicts_with = "after_start", value_parser = offset)]
    before: Option<Offset>,
    /// With --calendar: this long after an event starts
    #[arg(long, value_name = "TIME", value_parser = offset)]
    after_start: Option<Offset>,
}

/// An alias, since clap reads `Option<Option<_>>` as a value that can be left out.
type Offset = Option<DurationSpec>;

fn offset(typed: &str) -> Result<Offset, Refusal> {
    Some(typed).filter(|typed| !["", "0"].contains(typed)).map(str::parse).transpose()
}

#[derive(Debug, clap::Args)]
pub(super) struct Settings {
    /// What each team is to produce, in words
    #[arg(long, value_name = "TEXT")]
    pub(super) produces: Option<String>,
    #[command(flatten)]
    pub(super) finishing: Finishing,
    /// Where its firings are reported [default: journal,report]
    #[arg(long, value_name = "WHOM,…", value_delimiter = ',', value_parser = one_of::<Audience>(&["notification", "journal", "report"]))]
    pub(super) tell: Option<Vec<Audience>>,
    /// The most that one team may spend, in dollars [default: 10]
    #[arg(long, value_name = "AMOUNT", value_parser = Usd::from_typed, allow_hyphen_values = true)]
    pub(super) budget: Option<Usd>,
    /// What models that cost nothing may read and write for one team [default: 25000000]
    #[arg(long, value_name = "N")]
    pub(super) tokens: Option<u64>,
    /// The most that one day's teams may spend [default: five times the budget]
    #[arg(long, value_name = "AMOUNT", value_parser = Usd::from_typed, allow_hyphen_values = true)]
    pub(super) daily_cap: Option<Usd>,
    /// How long one team may work [default: 24h]
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    pub(super) deadline: Option<DurationSpec>,
    /// How long a firing waits for a host, before it counts as missed [default: 60m]
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    pub(super) grace: Option<DurationSpec>,
    /// How long a request waits for you, before the agent goes on without an answer [default: 60m]
    #[arg(long, value_name = "TIME", allow_hyphen_values = true)]
    pub(super) owner_answer_within: Option<DurationSpec>,
    /// An account on the project's list [default: its first]
    #[arg(long, value_name = "NAME")]
    pub(super) account: Option<String>,
    /// The lead's model [default: the project's first]
    #[arg(long, value_name = "NAME")]
    pub(super) model: Option<String>,
    /// The host that runs its teams [default: any that is online]
    #[arg(long, value_name = "NAME")]
    pub(super) host: Option<String>,
}

impl Trigger {
    /// The "when" that the options give. A filter of `old` that they do not name stays.
    pub(super) fn when(self, filters: Filters, old: Option<&When>) -> Result<Option<NewWhen>> {
        let Self { schedule: cron, at, label, webhook, after, mail, calendar } = self;
        let Filters { signed, mut outcomes, from, folder, subject, title, before, after_start } =
            filters;
        let secret = signed.then(|| secret::read_signing("webhook's secret")).transpose()?;
        let mut when = NewWhen {
            cron,
            at,
            label,
            webhook: webhook.then_some(NewWebhook { secret }),
            after,
            mail: mail.map(|mailbox| MailFilter {
                mailbox,
                folder: None,
                from: Vec::new(),
                subject: None,
            }),
            calendar: calendar.map(|name| CalendarFilter {
                name,
                title: None,
                before: None,
                after: None,
            }),
            ..NewWhen::default()
        };
        let is_for_mail = !from.is_empty() || folder.is_some() || subject.is_some();
        let is_for_calendar = title.is_some() || before.is_some() || after_start.is_some();
        let has_none = when == NewWhen::default();
        match old.cloned() {
            Some(When::Mail { mail }) if when.mail.is_some() || has_none && is_for_mail => {
                let mailbox = when.mail.map_or(mail.mailbox.clone(), |named| named.mailbox);
                when.mail = Some(MailFilter { mailbox, ..mail });
            }
            Some(When::Calendar { calendar })
                if when.calendar.is_some() || has_none && is_for_calendar =>
            {
                let name = when.calendar.map_or(calendar.name.clone(), |named| named.name);
                when.calendar = Some(CalendarFilter { name, ..calendar });
            }
            Some(When::After { after, outcomes: kept })
                if when.after.is_some() || has_none && outcomes.is_some() =>
            {
                when.after.get_or_insert(after.to_string());
                outcomes.get_or_insert(kept);
            }
            _ => {}
        }
        ensure!(
            when.mail.is_some() || !is_for_mail,
            "--from, --folder and --subject go with --mail"
        );
        ensure!(
            when.calendar.is_some() || !is_for_calendar,
            "--title, --before and --after-start go with --calendar"
        );

        let text = |new: Option<String>, old: &mut Option<String>| {
            *old = new.or(old.take()).filter(|text| !text.trim().is_empty());
        };
        if let Some(mail) = &mut when.mail {
            text(folder, &mut mail.folder);
            text(subject, &mut mail.subject);
            if !from.is_empty() {
                mail.from = from;
            }
        }
        if let Some(calendar) = &mut when.calendar {
            text(title, &mut calendar.title);
            if before.or(after_start).is_some() {
                (calendar.before, calendar.after) = (before.flatten(), after_start.flatten());
            }
        }
        Ok(Some(NewWhen { outcomes, ..when }).filter(|when| *when != NewWhen::default()))
    }
}

impl Settings {
    pub(super) fn budget(&self) -> BudgetSpec {
        BudgetSpec {
            cost: self.budget,
            deadline: self.deadline,
            tokens: self.tokens,
            ..BudgetSpec::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use clap::Parser;
    use serde_json::json;

    use super::*;

    #[derive(Parser)]
    struct Typed {
        #[command(flatten)]
        trigger: Trigger,
        #[command(flatten)]
        filters: Filters,
    }

    #[test]
    fn an_edit_keeps_the_filters_that_it_does_not_name() {
        let calendar = json!({"calendar": {"name": "work", "title": "weekly", "before": "5m"}});
        let mail =
            json!({"mail": {"mailbox": "work", "from": ["@example.com"], "subject": "Down"}});
        for (old, options, new) in [
            (
                &calendar,
                "--calendar work --before 30m",
                json!({"calendar": {"name": "work", "title": "weekly", "before": "30m"}}),
            ),
            (&calendar, "--before 0", json!({"calendar": {"name": "work", "title": "weekly"}})),
            (
                &mail,
                "--mail home",
                json!({"mail": {"mailbox": "home", "from": ["@example.com"], "subject": "Down"}}),
            ),
            (
                &json!({"after": "a", "outcomes": ["failed"]}),
                "--after b",
                json!({"after": "b", "outcomes": ["failed"]}),
            ),
            (&mail, "--calendar work", json!({"calendar": {"name": "work"}})),
        ] {
            let Typed { trigger, filters } =
                Typed::parse_from(["edit"].into_iter().chain(options.split(' ')));
            let old = serde_json::from_value(old.clone()).unwrap();
            assert_eq!(
                trigger.when(filters, Some(&old)).unwrap(),
                serde_json::from_value(new).unwrap()
            );
        }
    }
}
