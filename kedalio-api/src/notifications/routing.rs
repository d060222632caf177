//! Which events of teams and assignments become notifications, and where each one goes.

use std::collections::BTreeSet;

use chrono::NaiveDate;
use kedalio_core::assignment::{Assignment, Audience, Firing, FiringState, Origin, SkipReason};
use kedalio_core::{
    Actor, Awaited, Event, EventKind, FollowUpState, Limit, Outcome, PushObstacle, RequestState,
    RunId, RunState, Team,
};

use super::NotificationKind::FiringsUnstarted;
use super::{DedupKey, NotificationKind, NotificationRecord, PullLink, Report};

/// What to write, in the same transaction as the events that cause it.
#[derive(Clone, Debug, PartialEq)]
pub enum Notification {
    /// Something has happened. The morning report draws on all of these. While an earlier one with
    /// the same [`NotificationKind::dedup_key`] is unresolved, it is neither listed nor sent.
    Raised {
        /// What happened.
        record: NotificationRecord,
        /// Whether the journal shows it.
        is_listed: bool,
        /// Whether it is sent to the owner's channels.
        notifies: bool,
    },
    /// A condition has ended. An unsent notification of it is dropped, and it can be raised again.
    Resolved(DedupKey),
}

impl Notification {
    /// The notifications of the `events` that have just brought `team` to its present state. For a
    /// team that has ended, `origin` is the firing that started it, if one did.
    pub fn of_team(
        team: &Team,
        events: &[Event],
        origin: Option<(&Assignment, &Firing)>,
    ) -> Vec<Self> {
        let kinds = || events.iter().map(|event| &event.kind);
        let mut notifications: Vec<_> =
            kinds().filter_map(|kind| Self::of_event(team, kind)).collect();
        for kind in kinds() {
            if let EventKind::RequestClosed { request, .. } = kind {
                notifications.push(Self::Resolved(DedupKey::request(request)));
            }
        }
        if !team.is_live() && kinds().any(|kind| matches!(kind, EventKind::RunEnded { .. })) {
            notifications.extend(Self::of_end(team, origin));
        }
        notifications
    }

    /// The notifications of an assignment's `firings`, which have just changed. Those that failed
    /// to start for one reason are grouped.
    pub fn of_firings<'a>(
        assignment: &Assignment,
        firings: impl IntoIterator<Item = &'a Firing>,
    ) -> Vec<Self> {
        let mut groups: Vec<(NotificationKind, &Firing)> = Vec::new();
        for firing in firings {
            let Some(kind) = kind_of_firing(firing) else { continue };
            let same = groups.iter_mut().find(|(_, earlier)| {
                (earlier.state, earlier.reason) == (firing.state, firing.reason)
            });
            match same {
                Some((FiringsUnstarted { count, first, last, .. }, _)) => {
                    (*count, *first, *last) =
                        (*count + 1, firing.due.min(*first), firing.due.max(*last));
                }
                _ => groups.push((kind, firing)),
            }
        }
        let plan = assignment.plan();
        let notification = |(kind, firing): (NotificationKind, &Firing)| {
            let mut audiences = plan.audiences(firing);
            // The end of its team is what notifies.
            if matches!(kind, NotificationKind::Fired { .. }) {
                audiences.remove(&Audience::Notification);
            }
            Self::to(&audiences, Some(&plan.project), kind)
        };
        groups.into_iter().map(notification).collect()
    }

    /// That a run has opened a pull request.
    pub fn of_pull(project: &str, run: RunId, pull: PullLink) -> Self {
        Self::listed(Some(project), NotificationKind::PullOpened { run, pull })
    }

    /// That the morning report of `day` is ready.
    pub fn of_report(day: NaiveDate, report: &Report) -> Self {
        let kind = NotificationKind::Report {
            day,
            needs_owner: report.needing_owner(),
            teams: report.teams.len() as u64,
            unstarted: report.not_started(),
            cost: report.cost,
        };
        Self::alert(None, kind)
    }

    /// One that is both listed in the journal and sent.
    pub fn alert(project: Option<&str>, kind: NotificationKind) -> Self {
        Self::to(&[Audience::Journal, Audience::Notification].into(), project, kind)
    }

    fn listed(project: Option<&str>, kind: NotificationKind) -> Self {
        Self::to(&[Audience::Journal].into(), project, kind)
    }

    fn to(audiences: &BTreeSet<Audience>, project: Option<&str>, kind: NotificationKind) -> Self {
        Self::Raised {
            record: NotificationRecord { project: project.map(str::to_owned), kind },
            is_listed: audiences.contains(&Audience::Journal),
            notifies: audiences.contains(&Audience::Notification),
        }
    }

    fn of_event(team: &Team, event: &EventKind) -> Option<Self> {
        let kind = match event {
            EventKind::RequestEscalated { request, escalation, .. }
                if escalation.holder == Actor::Owner =>
            {
                NotificationKind::RequestWaiting(team.request(request).ok()?.into())
            }
            EventKind::RequestClosed { request, resolution }
                if resolution.state == RequestState::Unanswered =>
            {
                let kind = NotificationKind::RequestUnanswered(team.request(request).ok()?.into());
                return Some(Self::listed(team.project(), kind));
            }
            EventKind::Exhausted { run, limit: Limit::Deadline } => {
                NotificationKind::Expired { run: run.clone() }
            }
            EventKind::Exhausted { run, .. } => NotificationKind::OutOfBudget {
                run: run.clone(),
                cost: team.run(run).ok()?.budget.cost,
            },
            EventKind::Capped { run }
            | EventKind::Waiting { run, awaits: Awaited::Cap { is_used_up: true, .. } } => {
                NotificationKind::CapUsedUp { run: run.clone() }
            }
            EventKind::Published { run, problem: Some(_), .. } => {
                NotificationKind::PushFailing { run: run.clone() }
            }
            EventKind::Published { run, held_back: Some(held), .. } => {
                held.obstacles.iter().find(|obstacle| is_news(team, obstacle))?;
                NotificationKind::WorkHeldBack { run: run.clone() }
            }
            EventKind::Published { .. } => {
                let all_arrive = team.view().runs.iter().all(|run| run.push_problem.is_none());
                return all_arrive.then(|| Self::Resolved(DedupKey::pushes(team.id())));
            }
            EventKind::HostLost { host } => {
                NotificationKind::HostLost { team: team.id().clone(), host: host.clone() }
            }
            EventKind::UsageLimited { run, until } => {
                let account = team.run(run).ok()?.account.unwrap_or_default();
                NotificationKind::UsageLimited { run: run.clone(), account, until: *until }
            }
            EventKind::Delayed { run, delay: Some(delay) } if delay.is_lasting() => {
                NotificationKind::Outage { run: run.clone(), cause: delay.cause }
            }
            EventKind::AccountChanged { run, account } => {
                NotificationKind::AccountChanged { run: run.clone(), account: account.clone() }
            }
            EventKind::RunEnded { run: id, .. } => {
                let run = team.run(id).ok().filter(|run| run.state == RunState::Failed)?;
                let is_active = |above: &RunId| team.run(above).is_ok_and(|it| it.is_active());
                // An external run's failure is its own program's to report.
                if !run.engine.is_hosted() || team.lineage(id).ok()?.iter().any(is_active) {
                    return None;
                }
                NotificationKind::RunFailed { run: run.id, failure: run.failure }
            }
            EventKind::Submitted { submission } => {
                let pull = PullLink { number: submission.number, url: submission.url.clone() };
                return Some(Self::of_pull(team.project()?, team.lead(), pull));
            }
            EventKind::FollowUpMoved { follow_up, state, .. } => {
                let run = team.follow_up(follow_up).ok()?.run.clone();
                match state {
                    FollowUpState::Started => {
                        let kind = NotificationKind::FollowUpStarted { run };
                        return Some(Self::listed(team.project(), kind));
                    }
                    FollowUpState::Missed => NotificationKind::FollowUpMissed { run },
                    _ => return None,
                }
            }
            _ => return None,
        };
        Some(Self::alert(team.project(), kind))
    }

    fn of_end(team: &Team, origin: Option<(&Assignment, &Firing)>) -> Option<Self> {
        let lead = team.run(&team.lead()).ok()?;
        let outcome = team.outcome()?;
        let mut audiences = match origin {
            Some((assignment, firing)) => assignment.plan().audiences(firing),
            None => [Audience::Journal].into(),
        };
        // The cause of each of these has notified already.
        if matches!(outcome, Outcome::OutOfBudget | Outcome::Expired | Outcome::Lost)
            || outcome == Outcome::Failed && lead.engine.is_hosted()
        {
            audiences.remove(&Audience::Notification);
        }
        let assignment = origin.map(|(assignment, _)| assignment.id().clone());
        let kind = NotificationKind::TeamEnded {
            team: lead.team,
            assignment,
            outcome,
            spent: lead.spent,
            verification: lead.engine.is_hosted().then(|| team.verification()),
        };
        Some(Self::to(&audiences, team.project(), kind))
    }
}

/// A request notifies by itself, an agent may still mend its commits, and the owner knows what they
/// have denied.
fn is_news(team: &Team, obstacle: &PushObstacle) -> bool {
    match obstacle {
        PushObstacle::EditsAwaitAnswer { .. }
        | PushObstacle::FindingsToMend { .. }
        | PushObstacle::FindingsAwaitAnswer { .. }
        | PushObstacle::FindingsDenied { .. } => false,
        PushObstacle::EditsDeniedByAnswer { request, .. } => {
            let end = team.request(request).ok().and_then(|request| request.resolution.as_ref());
            end.is_none_or(|end| end.by != Some(Actor::Owner))
        }
        _ => true,
    }
}

fn kind_of_firing(firing: &Firing) -> Option<NotificationKind> {
    let Firing { state, due, .. } = *firing;
    let assignment = firing.assignment.clone();
    match state {
        // No grace ends a brief's wait, so nothing else would tell of it.
        FiringState::Waiting if firing.origin == Origin::Backlog => {
            let reason = firing.reason.filter(|reason| *reason != SkipReason::NoHost)?;
            Some(NotificationKind::BacklogStalled { assignment, reason })
        }
        FiringState::Waiting => None,
        FiringState::Skipped if firing.reason == Some(SkipReason::Cancelled) => None,
        // A started firing changes again with its team, which has its own notifications.
        FiringState::Started if firing.started_at != Some(firing.changed_at) => None,
        FiringState::Started => {
            Some(NotificationKind::Fired { assignment, team: firing.live_team()?.clone() })
        }
        FiringState::Missed | FiringState::Skipped => {
            let (reason, count, first, last) = (firing.reason?, 1, due, due);
            Some(FiringsUnstarted { assignment, state, reason, count, first, last })
        }
    }
}
