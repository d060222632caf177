//! The sentence for each kind of notification, from `notifications.ftl` in kedalio-text.

use chrono::TimeDelta;
use kedalio_api::notifications::{NotificationKind, RequestSummary};
use kedalio_core::assignment::AssignmentId;
use kedalio_core::time::LOCAL_TIME_FORMAT;
use kedalio_core::{Timestamp, Usd};
use kedalio_text::{Localizer, t};
use serde::Serialize;

/// `title` stands for the name of the assignment that it is about.
pub(super) fn sentence(
    localizer: &Localizer,
    kind: &NotificationKind,
    title: Option<&str>,
) -> String {
    let called =
        |id: &AssignmentId| title.map_or_else(|| name(id), |title| localizer.quoted(title));
    let time = |at: &Timestamp| localizer.local(*at).format(LOCAL_TIME_FORMAT).to_string();
    let money = |amount: &Usd| localizer.money(*amount);
    match kind {
        NotificationKind::RequestWaiting(RequestSummary { run, is_question: true, .. }) => {
            t!(localizer, "notification-question", run = name(run))
        }
        NotificationKind::RequestUnanswered(RequestSummary { run, is_question: true, .. }) => {
            t!(localizer, "notification-question-unanswered", run = name(run))
        }
        // An agent chose the host's name, and a phone would make a link of it.
        NotificationKind::RequestWaiting(RequestSummary { run, host: Some(_), .. }) => {
            t!(localizer, "connections-notification", run = name(run))
        }
        NotificationKind::RequestWaiting(RequestSummary { run, holds_back_work: true, .. }) => {
            t!(localizer, "notification-asked-push", run = name(run))
        }
        NotificationKind::RequestWaiting(RequestSummary { run, tool, serious, .. }) => {
            let serious = serious.to_string();
            t!(localizer, "notification-asked", run = name(run), tool = tool, serious = serious)
        }
        NotificationKind::RequestUnanswered(RequestSummary { run, tool, .. }) => {
            t!(localizer, "notification-unanswered", run = name(run), tool = tool)
        }
        NotificationKind::OutOfBudget { run, cost } => {
            t!(localizer, "notification-out-of-budget", run = name(run), cost = money(cost))
        }
        NotificationKind::ChangePending { .. } => t!(localizer, "notification-change-pending"),
        NotificationKind::PasskeysReset => t!(localizer, "notification-passkeys-reset"),
        NotificationKind::Expired { run } => t!(localizer, "notification-expired", run = name(run)),
        NotificationKind::PushFailing { run } => {
            t!(localizer, "notification-push-failing", run = name(run))
        }
        NotificationKind::WorkHeldBack { run } => {
            t!(localizer, "notification-held-back", run = name(run))
        }
        NotificationKind::HostLost { team, host } => {
            t!(localizer, "notification-host-lost", team = name(team), host = host)
        }
        NotificationKind::UsageLimited { account, until, .. } => {
            t!(localizer, "notification-usage-limited", account = account, until = time(until))
        }
        NotificationKind::PullOpened { run, pull } => {
            t!(localizer, "notification-pull-opened", run = name(run), number = pull.number)
        }
        NotificationKind::TeamEnded { team, assignment, outcome, spent, verification } => t!(
            localizer,
            "notification-team-ended",
            team = assignment.as_ref().map_or(name(team), |id| format!("{team} ({})", called(id))),
            outcome = name(outcome),
            verification = name(verification),
            spent = money(spent),
        ),
        NotificationKind::PullStalled { run, cause } => {
            t!(localizer, "notification-pull-stalled", run = name(run), cause = name(cause))
        }
        NotificationKind::Outage { run, cause } => {
            t!(localizer, "notification-outage", run = name(run), cause = name(cause))
        }
        NotificationKind::AccountChanged { run, account } => {
            t!(localizer, "notification-account-changed", run = name(run), account = account)
        }
        NotificationKind::RunFailed { run, failure } => {
            t!(localizer, "notification-run-failed", run = name(run), failure = name(failure))
        }
        NotificationKind::Fired { assignment, team } => {
            t!(localizer, "notification-fired", assignment = called(assignment), team = name(team))
        }
        NotificationKind::FiringsUnstarted { assignment, state, reason, count, last, .. } => t!(
            localizer,
            "notification-unstarted",
            assignment = called(assignment),
            state = name(state),
            reason = name(reason),
            count = *count,
            last = time(last),
        ),
        NotificationKind::FollowUpStarted { run } => {
            t!(localizer, "notification-follow-up-started", run = name(run))
        }
        NotificationKind::FollowUpMissed { run } => {
            t!(localizer, "notification-follow-up-missed", run = name(run))
        }
        NotificationKind::IssuesUnread { assignment } => {
            t!(localizer, "notification-issues-unread", assignment = called(assignment))
        }
        NotificationKind::SourceUnread { assignment } => {
            t!(localizer, "notification-source-unread", assignment = called(assignment))
        }
        NotificationKind::SourceIgnored { assignment } => {
            t!(localizer, "notification-source-ignored", assignment = called(assignment))
        }
        NotificationKind::BacklogStalled { assignment, reason } => {
            t!(
                localizer,
                "notification-backlog-stalled",
                assignment = called(assignment),
                reason = name(reason)
            )
        }
        NotificationKind::CapUsedUp { run } => {
            t!(localizer, "notification-cap-used-up", run = name(run))
        }
        NotificationKind::ClockJumped { seconds } => t!(
            localizer,
            "notification-clock-jumped",
            direction = if *seconds < 0 { "back" } else { "ahead" },
            length = localizer.duration(TimeDelta::seconds(seconds.abs())),
        ),
        NotificationKind::Proposed { by, title, .. } => {
            t!(localizer, "notification-proposed", by = by, title = title)
        }
        NotificationKind::Report { needs_owner, teams, unstarted, cost, .. } => t!(
            localizer,
            "notification-report",
            needs = *needs_owner,
            teams = *teams,
            unstarted = *unstarted,
            cost = money(cost),
        ),
    }
}

/// An id or a variant, as JSON names it.
fn name(value: &impl Serialize) -> String {
    serde_json::json!(value).as_str().unwrap_or_default().to_owned()
}

#[cfg(test)]
mod tests {
    use kedalio_core::time::Language;
    use serde_json::json;

    use super::*;

    fn worded(language: Language, kind: &NotificationKind) -> String {
        sentence(&Localizer { language, zone: "Europe/Rome".parse().unwrap() }, kind, None)
    }

    /// A notification of the given type, made from the fields of all types.
    fn kind(kind: &str) -> NotificationKind {
        let at = "2027-01-04T05:00:00Z";
        serde_json::from_value(json!({
            "type": kind, "request": "a1-q1", "run": "a1-2", "team": "a1", "tool": "Bash",
            "serious": true, "cost": "2.505", "spent": "1", "host": "shed", "account": "max",
            "pull": {"number": 7, "url": "https://forge.example"}, "assignment": "nightly",
            "outcome": "done", "state": "missed", "reason": "no_host", "count": 1, "until": at,
            "first": at, "last": at, "day": "2027-01-04", "needs_owner": 1, "teams": 2,
            "unstarted": 0, "proposal": "p1", "by": "Aide", "title": "Tidy up", "change": "c1", "seconds": 600,
            "cause": if kind == "outage" { "network" } else { "not_opened" },
        }))
        .unwrap()
    }

    #[test]
    fn every_kind_of_notification_has_one_line_in_each_language() {
        // Serde lists every variant when it meets an unknown one.
        let unknown = serde_json::from_value::<NotificationKind>(json!({"type": ""}));
        let unknown = unknown.unwrap_err().to_string();
        let kinds: Vec<_> = unknown.split('`').skip(3).step_by(2).map(kind).collect();
        assert!(kinds.contains(&NotificationKind::PasskeysReset), "{unknown}");
        for kind in kinds {
            let lines = [Language::En, Language::It].map(|language| worded(language, &kind));
            assert_ne!(lines[0], lines[1]);
            assert!(
                lines.iter().all(|line| line.ends_with('.') && !line.contains(['\n', '{'])),
                "{lines:?}"
            );
        }
    }

    #[test]
    fn an_amount_below_a_cent_does_not_read_as_zero() {
        let (run, cost) = ("a1-2".parse().unwrap(), "0.0032".parse().unwrap());
        let kind = NotificationKind::OutOfBudget { run, cost };
        assert_eq!(worded(Language::En, &kind), "a1-2 has used up its budget of $0.0032.");
    }

    #[test]
    fn times_and_amounts_are_the_owners() {
        assert_eq!(
            worded(Language::En, &kind("unstarted")),
            "nightly missed its firing of 2027-01-04 06:00: no host."
        );
        assert_eq!(
            worded(Language::It, &kind("report")),
            "Resoconto del mattino: 1 cosa ti aspetta. 2 squadre, costo 2,51\u{a0}$."
        );
    }
}
