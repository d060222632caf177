//! JSON bodies for assignments, their triggers, and the owner's preferences.

use std::collections::BTreeSet;

use chrono::{DateTime, Utc};
use kedalio_core::assignment::{
    AssignmentId, Audience, Backlog, CalendarFilter, MailFilter, Plan, Webhook, When,
};
use kedalio_core::time::{Language, TimeOfDay, Zone, looks_like_date, parse_date};
use kedalio_core::{BudgetSpec, Delegation, DurationSpec, Engine, Outcome, Timestamp, Usd};

use super::{NewTeam, bodies};
use crate::{ApiRefusal, Result, Secret, SigningSecret, schema};

bodies! {
    /// An assignment to add.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct NewAssignment {
        /// What each team is to do.
        pub brief: String as schema::FilledText,
        /// Where it works.
        pub project: String as schema::Name,
        /// When it falls due.
        pub when: NewWhen,
        /// An idempotency key.
        pub key: Option<String> as Option<schema::Name>,
        /// Its id, such as `nightly-tests`. By default one is made up.
        pub name: Option<AssignmentId>,
        /// What each team is to produce, in words.
        #[schema(max_length = 122_880)]
        pub produces: Option<String>,
        /// Where its firings are reported: by default the journal and the morning report.
        pub tell: Option<BTreeSet<Audience>> as Option<Vec<Audience>>,
        /// By default the project's.
        pub engine: Option<Engine>,
        /// An account on the project's list; by default the first.
        pub account: Option<String> as Option<schema::Name>,
        /// A model on the project's list, if it has one; by default the first.
        pub model: Option<String> as Option<schema::Name>,
        /// By default any host that is online.
        pub host: Option<String> as Option<schema::Name>,
        /// Each lead's level, below the project's.
        pub delegation: Option<Delegation>,
        /// Each team's limits.
        pub budget: Option<BudgetSpec>,
        /// How long a firing that cannot start waits: 60 minutes by default.
        pub grace: Option<DurationSpec>,
        /// The most that one day's teams can cost: by default five times a team's cost.
        pub daily_cap: Option<Usd>,
        /// How long a request waits for the owner before it is unanswered: 60 minutes by default.
        pub owner_answer_within: Option<DurationSpec>,
        /// The command that decides whether a team is done. By default the project's; if empty, none.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        #[schema(pattern = r"^[^\x00]*$", max_length = 32_768)]
        pub check: Option<String>,
        /// Whether to open a pull request when a team is done, and see that through.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        pub pull_request: bool,
    }

    /// A "when" as it was typed: exactly one of its fields, besides `outcomes`.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct NewWhen {
        /// A schedule on the owner's clock, such as `every weekday at 8` or `0 8 * * 1-5`.
        pub cron: Option<String> as Option<kedalio_core::time::Schedule>,
        /// A date: `2026-11-03T09:00`, `09:00` for the next one, or `+2h`.
        #[schema(examples("+2h"))]
        pub at: Option<String>,
        /// The label that an issue of the project's repository gets.
        pub label: Option<String>,
        /// A webhook of its own.
        pub webhook: Option<NewWebhook>,
        /// The assignment whose teams' ends it follows.
        #[schema(pattern = r"^\s*[a-z0-9][a-z0-9-]{0,63}\s*$")]
        pub after: Option<String>,
        /// With `after`: only these ends. By default any.
        pub outcomes: Option<Vec<Outcome>>,
        /// The messages of a saved mailbox.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub mail: Option<MailFilter>,
        /// The events of a saved calendar.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub calendar: Option<CalendarFilter>,
        /// The briefs that the owner queues. A project has one backlog at most.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub backlog: Option<Backlog>,
    }

    /// An assignment's own webhook.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct NewWebhook as NewHook {
        /// The key of the HMAC that deliveries must carry. With none, the address is enough.
        pub secret: Option<SigningSecret>,
    }

    /// An assignment that was added.
    pub struct AddedAssignment {
        /// Its id.
        pub id: AssignmentId,
        /// The address of its webhook, which no other call shows.
        #[serde(rename = "hook_url")]
        pub webhook_url: Option<String>,
        /// The secret of a label's webhook that the owner adds by hand. No other call shows it.
        #[serde(rename = "hook_secret")]
        pub webhook_secret: Option<Secret>,
        /// How to add that webhook on the forge.
        #[serde(rename = "hook_steps")]
        pub webhook_steps: Option<String>,
        /// What the owner should know, such as an `allow` rule that does not parse.
        pub warnings: Vec<String>,
    }

    /// A "when" read back, before anything is saved.
    pub struct ReadBack {
        /// The "when" in words.
        pub words: String,
        /// The zone whose clock it follows.
        pub zone: Zone,
        /// Its next times. Of the events, only a calendar's have any.
        pub next: Vec<Timestamp> as Vec<String>,
        /// What the clock changes of the coming year do to it.
        pub notes: Vec<String>,
    }

    /// A firing that the owner asks for now.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct RunNow {
        /// An idempotency key.
        pub key: Option<String> as Option<schema::Name>,
    }

    /// A firing to take out of the queue.
    #[serde(deny_unknown_fields)]
    pub struct CancelFiring {
        /// Its number.
        pub firing: u64,
    }

    /// The answer to a webhook delivery that was accepted.
    pub struct Receipt {
        /// The number of the firing that it made, or that an earlier copy of it made. None if it
        /// fires nothing, or only makes Kedalio poll the forge.
        pub firing: Option<u64>,
    }

    /// The state of the polling for an assignment's label, mailbox or calendar.
    pub struct WatchView {
        /// When the forge last delivered to its webhook, or its mailbox or calendar was last read.
        pub heard_at: Option<DateTime<Utc>>,
        /// Why it starts nothing now, or starts its teams late.
        pub problem: Option<String>,
        /// The latest messages or events that matched and could not fire, each with the cause.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub notices: Vec<String>,
    }

    /// The owner's preferences.
    pub struct Preferences {
        /// The time zone of schedules, dates, daily caps and the morning report.
        pub zone: Zone,
        /// The language of the app, the morning report and schedules in words.
        pub language: Language,
        /// Until the owner chooses one, `language` is the machine's and the app follows the
        /// browser.
        pub is_language_chosen: bool,
        /// When the morning report is made.
        pub report_at: TimeOfDay,
    }

    /// The preferences to change. The rest stay.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    #[allow(missing_docs, reason = "the fields are those of `Preferences`")]
    pub struct PreferencesChange {
        pub zone: Option<Zone>,
        pub language: Option<Language>,
        pub report_at: Option<TimeOfDay>,
    }
}

impl NewAssignment {
    /// Its plan, with the defaults filled in and any date read on the clock of `zone`.
    pub fn plan(self, now: Timestamp, zone: &Zone) -> Result<Plan> {
        let defaults = Plan::new(self.brief, self.project, self.when.read(now, zone)?);
        if defaults.when.is_backlog() && self.daily_cap.is_some() {
            return Err(ApiRefusal::BacklogHasNoDailyCap);
        }
        let budget = self.budget.unwrap_or_default();
        Ok(Plan {
            produces: self.produces.filter(|text| !text.trim().is_empty()),
            tell: self.tell.unwrap_or(defaults.tell),
            engine: self.engine,
            account: self.account,
            model: self.model,
            host: self.host,
            delegation: self.delegation,
            budget,
            grace: self.grace.unwrap_or(defaults.grace),
            daily_cap: self.daily_cap.unwrap_or_else(|| Plan::default_daily_cap(&budget)),
            owner_answer_within: self.owner_answer_within.unwrap_or(defaults.owner_answer_within),
            check: self.check,
            pull_request: self.pull_request,
            ..defaults
        })
    }
}

impl NewWhen {
    /// A schedule or a date, whichever `text` is meant as.
    pub fn typed(text: &str) -> Self {
        let (is_date, text) = (looks_like_date(text), Some(text.to_owned()));
        let (at, cron) = if is_date { (text, None) } else { (None, text) };
        Self { at, cron, ..Self::default() }
    }

    /// What it means at `now`, on the clock of `zone`.
    pub fn read(&self, now: Timestamp, zone: &Zone) -> Result<When> {
        let Self { cron, at, label, webhook, after, outcomes, mail, calendar, backlog } =
            self.clone();
        if outcomes.is_some() && after.is_none() {
            return Err(ApiRefusal::OutcomesWithoutAfter);
        }
        let outcomes = outcomes.unwrap_or_default();
        let signed = |webhook: NewWebhook| Webhook { signed: webhook.secret.is_some() };
        let mut given = [
            cron.map(|cron| cron.parse().map(|cron| When::Cron { cron })),
            at.map(|at| parse_date(&at, now, zone).map(|at| When::At { at })),
            label.map(|label| Ok(When::Label { label: label.trim().to_owned() })),
            webhook.map(|webhook| Ok(When::Webhook { webhook: signed(webhook) })),
            after.map(|after| after.trim().parse().map(|after| When::After { after, outcomes })),
            mail.map(|mail| Ok(When::Mail { mail })),
            calendar.map(|calendar| Ok(When::Calendar { calendar })),
            backlog.map(|backlog| Ok(When::Backlog { backlog })),
        ]
        .into_iter()
        .flatten();
        match (given.next(), given.next()) {
            (Some(when), None) => Ok(when?),
            _ => Err(ApiRefusal::WhenNotExactlyOne),
        }
    }
}

impl ReadBack {
    /// `when` with its next `count` times. One that will never come is refused.
    pub fn new(
        when: &When,
        now: Timestamp,
        zone: &Zone,
        count: usize,
        words: String,
        notes: Vec<String>,
    ) -> Result<Self> {
        Ok(Self { next: when.next_times(now, zone, count)?, zone: zone.clone(), words, notes })
    }
}

impl Preferences {
    /// Those of an owner who has set none: the machine's zone and language, and a report at 07:00.
    pub fn new(zone: Zone, language: Language) -> Self {
        let report_at = TimeOfDay::new(7, 0).expect("it is a time of day");
        Self { zone, language, is_language_chosen: false, report_at }
    }

    /// The preferences with `change` applied.
    pub fn changed(self, change: PreferencesChange) -> Self {
        Self {
            zone: change.zone.unwrap_or(self.zone),
            language: change.language.unwrap_or(self.language),
            is_language_chosen: self.is_language_chosen || change.language.is_some(),
            report_at: change.report_at.unwrap_or(self.report_at),
        }
    }
}

impl NewTeam {
    /// A team of an assignment with this `plan`.
    pub fn from_plan(plan: &Plan, brief: String) -> Self {
        Self {
            brief,
            project: Some(plan.project.clone()),
            engine: plan.engine,
            account: plan.account.clone(),
            model: plan.model.clone(),
            host: plan.host.clone(),
            delegation: plan.delegation.clone(),
            budget: Some(plan.budget),
            owner_answer_within: Some(plan.owner_answer_within),
            check: plan.check.clone(),
            pull_request: plan.pull_request,
            ..Self::default()
        }
    }
}
