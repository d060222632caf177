//! News in the owner's language. The sentences are in `locales`.

use std::borrow::Cow;
use std::collections::HashMap;

use fluent_templates::fluent_bundle::FluentValue;
use fluent_templates::{Loader, langid, static_loader};
use kedalio_api::notifications::{Asked, NotificationKind};
use kedalio_core::time::{Language, WALL_FORMAT, Zone};
use kedalio_core::{Timestamp, Usd};
use serde::Serialize;

use crate::{Result, Service};

const NANOS_IN_A_CENT: u128 = 10_000_000;

static_loader! {
    static SENTENCES = {
        locales: "./locales",
        fallback_language: "en",
        // The marks that isolate a value show as boxes in terminals and on some phones.
        customise: |bundle| bundle.set_use_isolating(false),
    };
}

/// The sentence `key`, with its variables.
macro_rules! say {
    ($words:expr, $key:literal $(, $name:ident = $value:expr)* $(,)?) => {
        $words.sentence($key, [$((stringify!($name), FluentValue::from($value))),*])
    };
}

pub(super) struct Words {
    language: Language,
    zone: Zone,
}

impl Service {
    pub(super) async fn words(&self, language: Option<Language>) -> Result<Words> {
        let preferences = self.owner_preferences().await?;
        Ok(Words { language: language.unwrap_or(preferences.language), zone: preferences.zone })
    }
}

impl Words {
    pub(super) fn test(&self) -> String {
        say!(self, "test")
    }

    pub(super) fn news(&self, news: &NotificationKind) -> String {
        match news {
            NotificationKind::Asked(Asked { run, tool, serious, .. }) => {
                say!(self, "asked", run = name(run), tool = tool, serious = serious.to_string())
            }
            NotificationKind::Unanswered(Asked { run, tool, .. }) => {
                say!(self, "unanswered", run = name(run), tool = tool)
            }
            NotificationKind::OutOfBudget { run, cost } => {
                say!(self, "out-of-budget", run = name(run), cost = self.money(*cost))
            }
            NotificationKind::ChangeHeld { .. } => say!(self, "change-held"),
            NotificationKind::PasskeysReset => say!(self, "passkeys-reset"),
            NotificationKind::Expired { run } => say!(self, "expired", run = name(run)),
            NotificationKind::PushFailing { run } => say!(self, "push-failing", run = name(run)),
            NotificationKind::HostLost { team, host } => {
                say!(self, "host-lost", team = name(team), host = host)
            }
            NotificationKind::UsageLimited { account, until, .. } => {
                say!(self, "usage-limited", account = account, until = self.time(*until))
            }
            NotificationKind::PullOpened { run, pull } => {
                say!(self, "pull-opened", run = name(run), number = pull.number)
            }
            NotificationKind::TeamEnded { team, assignment, outcome, spent } => say!(
                self,
                "team-ended",
                team = assignment.as_ref().map_or(name(team), |it| format!("{team} ({it})")),
                outcome = name(outcome),
                spent = self.money(*spent),
            ),
            NotificationKind::Fired { assignment, team } => {
                say!(self, "fired", assignment = name(assignment), team = name(team))
            }
            NotificationKind::Unstarted { assignment, state, reason, count, last, .. } => say!(
                self,
                "unstarted",
                assignment = name(assignment),
                state = name(state),
                reason = name(reason),
                count = *count,
                last = self.time(*last),
            ),
            NotificationKind::FollowUpStarted { run } => {
                say!(self, "follow-up-started", run = name(run))
            }
            NotificationKind::FollowUpMissed { run } => {
                say!(self, "follow-up-missed", run = name(run))
            }
            NotificationKind::IssuesUnread { assignment } => {
                say!(self, "issues-unread", assignment = name(assignment))
            }
            NotificationKind::Proposed { by, title, .. } => {
                say!(self, "proposed", by = by, title = title)
            }
            NotificationKind::Report { needs_owner, teams, unstarted, cost, .. } => say!(
                self,
                "report",
                needs = *needs_owner,
                teams = *teams,
                unstarted = *unstarted,
                cost = self.money(*cost),
            ),
        }
    }

    fn sentence<const N: usize>(
        &self,
        key: &str,
        variables: [(&'static str, FluentValue<'_>); N],
    ) -> String {
        let variables = HashMap::from(variables.map(|(name, value)| (Cow::from(name), value)));
        SENTENCES.lookup_with_args(
            &self.language.pick(langid!("en"), langid!("it")),
            key,
            &variables,
        )
    }

    fn money(&self, amount: Usd) -> String {
        let cents = (amount.as_nanos() + NANOS_IN_A_CENT / 2) / NANOS_IN_A_CENT;
        let (dollars, cents) = (cents / 100, cents % 100);
        self.language.pick(format!("${dollars}.{cents:02}"), format!("{dollars},{cents:02} $"))
    }

    fn time(&self, at: Timestamp) -> String {
        at.with_timezone(&self.zone).format(WALL_FORMAT).to_string()
    }
}

/// An id or a variant, as JSON names it.
fn name(value: &impl Serialize) -> String {
    serde_json::json!(value).as_str().unwrap_or_default().to_owned()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn words(language: Language) -> Words {
        Words { language, zone: "Europe/Rome".parse().unwrap() }
    }

    /// One of the given type, from the fields of all types.
    fn news(kind: &str) -> NotificationKind {
        let at = "2027-01-04T05:00:00Z";
        serde_json::from_value(json!({
            "type": kind, "request": "a1-q1", "run": "a1-2", "team": "a1", "tool": "Bash",
            "serious": true, "cost": "2.505", "spent": "1", "host": "shed", "account": "max",
            "pull": {"number": 7, "url": "https://forge.example"}, "assignment": "nightly",
            "outcome": "done", "state": "missed", "reason": "no_host", "count": 1, "until": at,
            "first": at, "last": at, "day": "2027-01-04", "needs_owner": 1, "teams": 2,
            "unstarted": 0, "proposal": "p1", "by": "Aide", "title": "Tidy up",
        }))
        .unwrap()
    }

    #[test]
    fn every_kind_of_news_has_one_line_in_each_language() {
        let kinds = "asked unanswered out_of_budget expired push_failing host_lost usage_limited \
                     pull_opened team_ended fired unstarted follow_up_started follow_up_missed \
                     issues_unread proposed report";
        for news in kinds.split(' ').map(news) {
            let lines = [Language::En, Language::It].map(|it| words(it).news(&news));
            assert_ne!(lines[0], lines[1]);
            assert!(
                lines.iter().all(|it| it.ends_with('.') && !it.contains(['\n', '{'])),
                "{lines:?}"
            );
        }
    }

    #[test]
    fn times_and_amounts_are_the_owners() {
        assert_eq!(
            words(Language::En).news(&news("unstarted")),
            "nightly missed its firing of 2027-01-04 06:00: no host."
        );
        assert_eq!(
            words(Language::It).news(&news("report")),
            "Resoconto del mattino: 1 cosa ti aspetta. 2 squadre, costo 2,51 $."
        );
    }
}
