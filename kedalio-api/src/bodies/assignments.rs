//! Bodies of the calls on assignments and on the owner's preferences.

use std::collections::BTreeSet;

use kedalio_core::assignment::{AssignmentId, Audience, Hook, Plan, When};
use kedalio_core::time::{Language, TimeOfDay, Zone, looks_like_date, parse_date};
use kedalio_core::{
    BudgetSpec, Delegation, DurationSpec, Engine, Outcome, Refusal, Timestamp, Usd,
};

use super::{NewTeam, Secret, SigningSecret, bodies};

bodies! {
    /// An assignment to add.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct NewAssignment {
        /// What each team is to do.
        pub brief: String,
        /// Where it works.
        pub project: String,
        /// When it falls due.
        pub when: NewWhen,
        /// Makes a repeat harmless.
        pub key: Option<String>,
        /// Its id, such as `nightly-tests`. By default one is made up.
        pub name: Option<AssignmentId>,
        /// What each team is to produce, in words.
        pub produces: Option<String>,
        /// Whom it tells of its firings: by default the journal and the morning report.
        pub tell: Option<BTreeSet<Audience>>,
        /// By default the project's.
        pub engine: Option<Engine>,
        /// An account on the project's list; by default the first.
        pub account: Option<String>,
        /// A model on the project's list, if it has one; by default the first.
        pub model: Option<String>,
        /// By default any host that is online.
        pub host: Option<String>,
        /// Each lead's level, below the project's.
        pub delegation: Option<Delegation>,
        /// Each team's limits.
        pub budget: Option<BudgetSpec>,
        /// How long a firing that cannot start waits: 60 minutes by default.
        pub grace: Option<DurationSpec>,
        /// The most that one day's teams can cost: by default five times a team's cost.
        pub daily_cap: Option<Usd>,
        /// How long the owner holds a request before it ends as unanswered: 60 minutes by default.
        pub owner_answer_within: Option<DurationSpec>,
    }

    /// A "when" as it was typed: exactly one of `cron`, `at`, `label`, `webhook` and `after`.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct NewWhen {
        /// A five-field schedule on the owner's clock, such as `0 8 * * 1-5`.
        pub cron: Option<String>,
        /// A date: `2026-11-03T09:00`, `09:00` for the next one, or `+2h`.
        pub at: Option<String>,
        /// The label that an issue of the project's repository gets.
        pub label: Option<String>,
        /// A webhook of its own.
        pub webhook: Option<NewHook>,
        /// The assignment whose teams' ends it follows.
        pub after: Option<String>,
        /// With `after`: only these ends. By default any.
        pub outcomes: Option<Vec<Outcome>>,
    }

    /// An assignment's own webhook.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct NewHook {
        /// The key of the HMAC that deliveries must carry. With none, the address is enough.
        pub secret: Option<SigningSecret>,
    }

    /// An assignment that was added.
    pub struct AddedAssignment {
        /// Its name.
        pub id: AssignmentId,
        /// The address of its webhook, which no other call shows.
        pub hook_url: Option<String>,
        /// The secret of a label's webhook that the owner adds by hand. No other call shows it.
        pub hook_secret: Option<Secret>,
        /// How to add that webhook on the forge.
        pub hook_steps: Option<String>,
        /// What the owner should know, such as an `allow` rule that does not parse.
        pub warnings: Vec<String>,
    }

    /// A firing by hand.
    #[derive(Default)]
    #[serde(deny_unknown_fields)]
    pub struct RunNow {
        /// Makes a repeat harmless.
        pub key: Option<String>,
    }

    /// The owner's preferences.
    pub struct Preferences {
        /// The clock of schedules, dates, daily caps and the morning report.
        pub zone: Zone,
        /// The language of the app, the morning report and schedules in words.
        pub language: Language,
        /// Until the owner chooses one, `language` is the machine's and the app follows the browser.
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
    pub fn plan(self, now: Timestamp, zone: &Zone) -> Result<Plan, Refusal> {
        let defaults = Plan::new(self.brief, self.project, self.when.read(now, zone)?);
        let budget = self.budget.unwrap_or_default();
        Ok(Plan {
            produces: self.produces.filter(|it| !it.trim().is_empty()),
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
            ..defaults
        })
    }
}

impl AddedAssignment {
    /// One with no webhook to show.
    pub fn new(id: AssignmentId, warnings: Vec<String>) -> Self {
        Self { id, hook_url: None, hook_secret: None, hook_steps: None, warnings }
    }
}

impl NewWhen {
    /// A schedule or a date, whichever `text` is meant as.
    pub fn typed(text: &str) -> Self {
        match looks_like_date(text) {
            true => Self { at: Some(text.to_owned()), ..Self::default() },
            false => Self { cron: Some(text.to_owned()), ..Self::default() },
        }
    }

    /// What it means at `now`, on the clock of `zone`.
    pub fn read(&self, now: Timestamp, zone: &Zone) -> Result<When, Refusal> {
        let Self { cron, at, label, webhook, after, outcomes } = self;
        if outcomes.is_some() && after.is_none() {
            return Err(Refusal::invalid(
                "`outcomes` are those of another assignment; name it in `after`",
            ));
        }
        Ok(match (cron, at, label, webhook, after) {
            (Some(cron), None, None, None, None) => When::Cron { cron: cron.parse()? },
            (None, Some(at), None, None, None) => When::At { at: parse_date(at, now, zone)? },
            (None, None, Some(label), None, None) => When::Label { label: label.trim().to_owned() },
            (None, None, None, Some(hook), None) => {
                When::Webhook { webhook: Hook { signed: hook.secret.is_some() } }
            }
            (None, None, None, None, Some(after)) => When::After {
                after: after.trim().parse()?,
                outcomes: outcomes.clone().unwrap_or_default(),
            },
            _ => {
                return Err(Refusal::invalid(
                    "`when` takes exactly one of `cron`, `at`, `label`, `webhook` and `after`",
                ));
            }
        })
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
            ..Self::default()
        }
    }
}
