//! Which events are news, and who hears of each.

use std::collections::BTreeSet;

use chrono::NaiveDate;
use kedalio_core::assignment::{Assignment, Audience, Firing, FiringState, outcome_of};
use kedalio_core::{
    Actor, Event, EventKind, FollowUpState, Limit, Outcome, RequestState, RunId, Team,
};

use super::{DedupKey, Entry, NotificationKind, PullLink, Report};

/// What to write, in the same transaction as the events that cause it.
#[derive(Clone, Debug, PartialEq)]
pub enum Notification {
    /// News. The morning report draws on all of it. If its [`NotificationKind::matter`] was told and still
    /// stands, it is neither listed nor notified.
    News {
        /// What happened.
        entry: Entry,
        /// Whether the journal shows it.
        is_listed: bool,
        /// Whether it goes out as a notification.
        notifies: bool,
    },
    /// A matter has ended: a notification of it that still waits is dropped, and a relapse is news.
    Over(DedupKey),
}

impl Notification {
    /// The notices of the `events` that have just brought `team` to its present state. For a team
    /// that has ended, `origin` is the firing that started it, if one did.
    pub fn of_team(
        team: &Team,
        events: &[Event],
        origin: Option<(&Assignment, &Firing)>,
    ) -> Vec<Self> {
        let changes = || events.iter().map(|event| &event.change);
        let mut notices: Vec<_> = changes().filter_map(|it| Self::of_change(team, it)).collect();
        for change in changes() {
            if let EventKind::RequestClosed { request, .. } = change {
                notices.push(Self::Over(DedupKey::request(request)));
            }
        }
        if !team.is_live() && changes().any(|it| matches!(it, EventKind::RunEnded { .. })) {
            notices.extend(Self::of_end(team, origin));
        }
        notices
    }

    /// The notices of an assignment's `firings`, which have just changed. Those that failed to
    /// start for one reason are told together.
    pub fn of_firings<'a>(
        assignment: &Assignment,
        firings: impl IntoIterator<Item = &'a Firing>,
    ) -> Vec<Self> {
        let mut told: Vec<(NotificationKind, &Firing)> = Vec::new();
        for firing in firings {
            let Some(news) = news_of_firing(firing) else { continue };
            let same = told.iter_mut().find(|(_, earlier)| {
                (earlier.state, earlier.reason) == (firing.state, firing.reason)
            });
            match same {
                Some((NotificationKind::Unstarted { count, first, last, .. }, _)) => {
                    (*count, *first, *last) =
                        (*count + 1, firing.due.min(*first), firing.due.max(*last));
                }
                _ => told.push((news, firing)),
            }
        }
        let plan = assignment.plan();
        let notice = |(news, firing): (NotificationKind, &Firing)| {
            let mut audiences = plan.audiences(firing);
            // The end of its team is what notifies.
            if matches!(news, NotificationKind::Fired { .. }) {
                audiences.remove(&Audience::Notification);
            }
            Self::to(&audiences, Some(&plan.project), news)
        };
        told.into_iter().map(notice).collect()
    }

    /// That a run has opened a pull request.
    pub fn of_pull(project: &str, run: RunId, pull: PullLink) -> Self {
        Self::listed(Some(project), NotificationKind::PullOpened { run, pull })
    }

    /// That the morning report of `day` is ready.
    pub fn of_report(day: NaiveDate, report: &Report) -> Self {
        let news = NotificationKind::Report {
            day,
            needs_owner: report.needing_owner(),
            teams: report.teams.len() as u64,
            unstarted: report.not_started(),
            cost: report.cost,
        };
        Self::alert(None, news)
    }

    /// News that is both listed and notified.
    pub fn alert(project: Option<&str>, news: NotificationKind) -> Self {
        Self::to(&[Audience::Journal, Audience::Notification].into(), project, news)
    }

    fn listed(project: Option<&str>, news: NotificationKind) -> Self {
        Self::to(&[Audience::Journal].into(), project, news)
    }

    fn to(audiences: &BTreeSet<Audience>, project: Option<&str>, news: NotificationKind) -> Self {
        Self::News {
            entry: Entry { project: project.map(str::to_owned), news },
            is_listed: audiences.contains(&Audience::Journal),
            notifies: audiences.contains(&Audience::Notification),
        }
    }

    fn of_change(team: &Team, change: &EventKind) -> Option<Self> {
        let news = match change {
            EventKind::RequestHeld { request, handover, .. } if handover.holder == Actor::Owner => {
                NotificationKind::Asked(team.request(request).ok()?.into())
            }
            EventKind::RequestClosed { request, closing }
                if closing.state == RequestState::Unanswered =>
            {
                let news = NotificationKind::Unanswered(team.request(request).ok()?.into());
                return Some(Self::listed(team.project(), news));
            }
            EventKind::Exhausted { run, limit: Limit::Deadline } => {
                NotificationKind::Expired { run: run.clone() }
            }
            EventKind::Exhausted { run, .. } => NotificationKind::OutOfBudget {
                run: run.clone(),
                cost: team.run(run).ok()?.budget.cost,
            },
            EventKind::Published { run, problem: Some(_), .. } => {
                NotificationKind::PushFailing { run: run.clone() }
            }
            EventKind::Published { .. } => {
                let all_arrive = team.view().runs.iter().all(|run| run.push_problem.is_none());
                return all_arrive.then(|| Self::Over(DedupKey::pushes(team.id())));
            }
            EventKind::HostLost { host } => {
                NotificationKind::HostLost { team: team.id().clone(), host: host.clone() }
            }
            EventKind::UsageLimited { run, until } => {
                let account = team.run(run).ok()?.account.unwrap_or_default();
                NotificationKind::UsageLimited { run: run.clone(), account, until: *until }
            }
            EventKind::FollowUpMoved { follow_up, state, .. } => {
                let run = team.follow_ups().iter().find(|it| it.id == *follow_up)?.run.clone();
                match state {
                    FollowUpState::Started => {
                        return Some(Self::listed(
                            team.project(),
                            NotificationKind::FollowUpStarted { run },
                        ));
                    }
                    FollowUpState::Missed => NotificationKind::FollowUpMissed { run },
                    _ => return None,
                }
            }
            _ => return None,
        };
        Some(Self::alert(team.project(), news))
    }

    fn of_end(team: &Team, origin: Option<(&Assignment, &Firing)>) -> Option<Self> {
        let lead = team.run(&team.lead()).ok()?;
        let outcome = outcome_of(team, &lead)?;
        let mut audiences = match origin {
            Some((assignment, firing)) => assignment.plan().audiences(firing),
            None => [Audience::Journal].into(),
        };
        // The cause of each of these has notified already.
        if matches!(outcome, Outcome::OutOfBudget | Outcome::Expired | Outcome::Lost) {
            audiences.remove(&Audience::Notification);
        }
        let assignment = origin.map(|(assignment, _)| assignment.id().clone());
        let news =
            NotificationKind::TeamEnded { team: lead.team, assignment, outcome, spent: lead.spent };
        Some(Self::to(&audiences, team.project(), news))
    }
}

fn news_of_firing(firing: &Firing) -> Option<NotificationKind> {
    let Firing { state, due, .. } = *firing;
    let assignment = firing.assignment.clone();
    match state {
        FiringState::Waiting => None,
        // A started firing changes again with its team, which tells its own news.
        FiringState::Started if firing.started_at != Some(firing.changed_at) => None,
        FiringState::Started => {
            Some(NotificationKind::Fired { assignment, team: firing.live_team()?.clone() })
        }
        FiringState::Missed | FiringState::Skipped => {
            let reason = firing.reason?;
            Some(NotificationKind::Unstarted {
                assignment,
                state,
                reason,
                count: 1,
                first: due,
                last: due,
            })
        }
    }
}
