//! The auditor's model of an assignment: its due times, and what may become of each firing.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use chrono::{DurationRound, NaiveDate, NaiveDateTime};

use super::coverage::Coverage;
use super::model::{RunModel, TeamModel};
use crate::simulator::network::AssignmentCommand;
use crate::simulator::prelude::*;
use crate::simulator::walker::{MINUTE, Walker, wall};

const WAITING_MAX: usize = 100;
const BRIEFS_MAX: usize = 500;

pub(crate) struct AssignmentModel {
    plan: Plan,
    zone: Zone,
    state: AssignmentState,
    now: Timestamp,
    /// Present while a schedule is active.
    walker: Option<Walker>,
    /// The due times that have come and have no firing yet.
    due: VecDeque<Timestamp>,
    /// The latest due time, and what the owner's clock showed then.
    last_due: Option<(Timestamp, NaiveDateTime)>,
    /// The ids of the events that were taken.
    events: BTreeSet<String>,
    /// How many of those have no firing yet.
    pub(crate) owed: usize,
    /// The briefs that were taken and have no firing yet, in their order.
    briefs: VecDeque<String>,
    /// The firing that the owner is cancelling.
    cancelled: Option<u64>,
    made: u64,
    pub(crate) waiting: BTreeMap<u64, Firing>,
    pub(crate) teams: BTreeMap<TeamId, Started>,
    /// When one of its teams last ended.
    free_since: Timestamp,
    /// The latest day of the owner's calendar on which a team started.
    day: NaiveDate,
}

/// A team that a firing started, as the auditor's model has it.
pub(crate) struct Started {
    number: u64,
    day: NaiveDate,
    is_live: bool,
    cost: Usd,
    /// When it last ended.
    spent: Usd,
}

impl AssignmentModel {
    pub(crate) fn new(now: Timestamp, plan: Plan, zone: Zone) -> Self {
        let mut calendar = Self {
            plan,
            zone,
            state: AssignmentState::Active,
            now,
            walker: None,
            due: VecDeque::new(),
            last_due: None,
            events: BTreeSet::new(),
            owed: 0,
            briefs: VecDeque::new(),
            cancelled: None,
            made: 0,
            waiting: BTreeMap::new(),
            teams: BTreeMap::new(),
            free_since: now,
            day: NaiveDate::MIN,
        };
        calendar.restart_walker();
        calendar
    }

    /// Reads the clock at each minute up to `now`, and notes the due times.
    pub(crate) fn walk_to(&mut self, now: Timestamp, coverage: &mut Coverage) {
        let mut minute = self.now.duration_trunc(MINUTE).unwrap() + MINUTE;
        while let Some(walker) = self.walker.as_mut().filter(|_| minute <= now) {
            if walker.step(&self.zone, minute) {
                let (shown, hour) = (wall(&self.zone, minute), TimeDelta::hours(1));
                let has_changed = shown - wall(&self.zone, minute - hour) != hour;
                coverage.note_if(has_changed, "due just after a clock change");
                self.due.push_back(minute);
                self.last_due = Some((minute, shown));
            }
            minute += MINUTE;
        }
        if let When::At { at } = self.plan.when
            && (self.now < at && at <= now && self.state != AssignmentState::Closed)
        {
            self.due.push_back(at);
            self.last_due = Some((at, wall(&self.zone, at)));
        }
        self.now = now;
    }

    pub(crate) fn answered(
        &mut self,
        order: &AssignmentCommand,
        handled: &Result<Vec<AssignmentEvent>, Refusal>,
        coverage: &mut Coverage,
    ) {
        let is_closed = self.state == AssignmentState::Closed;
        let must_refuse = match order {
            AssignmentCommand::Fire(_, event) | AssignmentCommand::FireLate(event, _) => {
                !self.events.contains(event)
                    && (is_closed || self.at_once().is_some() || self.waiting.len() >= WAITING_MAX)
            }
            AssignmentCommand::Queue(key, briefs) => {
                let is_full = self.waiting.len() + briefs.len() > BRIEFS_MAX;
                !self.events.contains(key) && (is_closed || self.at_once().is_none() || is_full)
            }
            AssignmentCommand::Cancel(number) => !self.waiting.contains_key(number),
            AssignmentCommand::Edit(plan) => is_closed || !self.may_become(plan),
            AssignmentCommand::Switch(state) => is_closed && *state != AssignmentState::Closed,
            AssignmentCommand::SetZone(_) => false,
        };
        assert_eq!(handled.is_err(), must_refuse, "{order:?} got {handled:?}");
        let events = match handled {
            Ok(events) => events,
            Err(refusal) => return coverage.note(&format!("refused: {}", refusal.code())),
        };
        match order {
            AssignmentCommand::Fire(_, event) | AssignmentCommand::FireLate(event, _) => {
                let is_new = self.events.insert(event.clone());
                self.owed += usize::from(is_new);
                coverage.note_if(!is_new, "message: a repeated event");
            }
            AssignmentCommand::Queue(key, briefs) if self.events.insert(key.clone()) => {
                self.briefs.extend(briefs.iter().cloned());
            }
            AssignmentCommand::Cancel(number) => self.cancelled = Some(*number),
            AssignmentCommand::Edit(plan) => self.note_edit(plan, coverage),
            AssignmentCommand::Switch(AssignmentState::Paused) => {
                let keeps = self.at_once().is_some() && !self.waiting.is_empty();
                coverage.note_if(keeps, "backlog: paused with briefs");
            }
            _ => {}
        }
        let made = self.made;
        self.enter(events, coverage);
        match order {
            AssignmentCommand::Switch(state) => assert_eq!(self.state, *state),
            AssignmentCommand::SetZone(zone) => assert_eq!(self.zone, *zone),
            AssignmentCommand::Edit(plan) => assert_eq!(self.plan, **plan),
            AssignmentCommand::Queue(..) => assert!(self.briefs.is_empty(), "a brief was lost"),
            AssignmentCommand::Cancel(number) => assert!(!self.waiting.contains_key(number)),
            AssignmentCommand::FireLate(_, due) => {
                let firings = events.iter().filter_map(AssignmentEvent::firing);
                for firing in firings.filter(|firing| firing.number > made) {
                    assert_eq!(firing.due, *due);
                    coverage.note(&format!("a late event: {}", firing.state));
                }
            }
            AssignmentCommand::Fire(..) => {}
        }
    }

    pub(crate) fn enter(&mut self, events: &[AssignmentEvent], coverage: &mut Coverage) {
        for event in events {
            match &event.kind {
                AssignmentEventKind::Fired { firing } => self.enter_firing(firing, coverage),
                AssignmentEventKind::Switched { state } => {
                    self.state = *state;
                    self.restart_walker();
                }
                AssignmentEventKind::Edited { plan } => {
                    // Nothing that the old plan owed is lost, and nothing that it had missed revives.
                    self.check_caught_up();
                    if std::mem::replace(&mut self.plan, (**plan).clone()).when != plan.when {
                        self.restart_walker();
                    }
                }
                AssignmentEventKind::Rezoned { zone } => {
                    self.zone = zone.clone();
                    self.restart_walker();
                }
                _ => {}
            }
        }
    }

    /// Takes note of a team that it started, and gives the outcome if that has just ended.
    pub(crate) fn follow(
        &mut self,
        now: Timestamp,
        team: &TeamId,
        model: &TeamModel,
    ) -> Option<Outcome> {
        let (started, lead) = (self.teams.get_mut(team).unwrap(), model.lead());
        let was_live = std::mem::replace(&mut started.is_live, model.live(&lead.id) > 0);
        started.cost = lead.budget.cost;
        if !started.is_live {
            started.spent = model.sum(&lead.id, RunModel::spent);
        }
        let outcome = lead.outcome().filter(|_| was_live && !started.is_live)?;
        self.free_since = now;
        Some(outcome)
    }

    /// Whether the end of a `team` that `starter` started is a new event for it.
    pub(crate) fn hears_end(
        &mut self,
        starter: &AssignmentId,
        team: &TeamId,
        outcome: Outcome,
    ) -> bool {
        let When::After { after, outcomes } = &self.plan.when else { return false };
        let is_new = after == starter
            && (outcomes.is_empty() || outcomes.contains(&outcome))
            && self.state != AssignmentState::Closed
            && self.events.insert(team.to_string());
        self.owed += usize::from(is_new);
        is_new
    }

    pub(crate) fn may_start(&self, number: u64) -> bool {
        self.waiting.get(&number).is_some_and(|firing| {
            let is_wanted = match self.state {
                AssignmentState::Paused => firing.origin == Origin::Manual,
                state => state == AssignmentState::Active,
            };
            let is_in_turn =
                self.at_once().is_none() || self.waiting.keys().next() == Some(&number);
            is_wanted
                && is_in_turn
                && self.is_unblocked(firing)
                && !self.is_late(firing)
                && !self.is_capped()
        })
    }

    pub(crate) fn check_view(&self, assignment: &Assignment) {
        let view = assignment.view(self.now);
        assert_eq!((view.waiting, view.charged_today), (self.waiting.len(), self.charged()));
        let live = self.teams.iter().filter_map(|(id, team)| team.is_live.then_some(id));
        assert_eq!(BTreeSet::from_iter(assignment.live_teams()), live.collect());
        let first = self.waiting.values().find(|firing| self.is_unblocked(firing));
        assert_eq!(assignment.startable(), first, "firings start in order");
    }

    /// What holds once its timer has fired.
    pub(crate) fn check_caught_up(&self) {
        self.check_all_fired();
        let late = self.waiting.values().find(|firing| self.is_late(firing));
        assert_eq!(late, None, "a firing waits past its grace");
    }

    pub(crate) fn close(self) {
        self.check_all_fired();
        assert!(self.waiting.is_empty() && !self.is_busy(), "a firing has no end");
    }

    fn may_become(&self, plan: &Plan) -> bool {
        let is_past = matches!(plan.when, When::At { at } if at <= self.now);
        match (self.at_once(), &plan.when) {
            (Some(_), When::Backlog { backlog }) => {
                backlog.at_once > 0 && plan.project == self.plan.project
            }
            (Some(_), _) | (None, When::Backlog { .. }) => false,
            (None, when) => {
                plan.budget.cost.unwrap() <= plan.daily_cap && (!is_past || *when == self.plan.when)
            }
        }
    }

    fn note_edit(&self, new: &Plan, coverage: &mut Coverage) {
        let old = &self.plan;
        if old.when != new.when {
            coverage.note(&format!("edit: from {}", old.when.kind()));
            coverage.note(&format!("edit: to {}", new.when.kind()));
            coverage.note_if(!self.due.is_empty(), "edit: with a time due");
            coverage.note_if(self.state == AssignmentState::Paused, "edit: in a pause");
        }
        coverage.note_if(old.budget.cost != new.budget.cost, "edit: of the budget");
        coverage.note_if(
            old.grace != new.grace && !self.waiting.is_empty(),
            "edit: of a waiting firing's grace",
        );
        if let When::Backlog { backlog } = new.when {
            coverage.note_if(
                (backlog.at_once as usize) < self.live(),
                "backlog: at_once lowered below its teams",
            );
        }
    }

    fn check_all_fired(&self) {
        assert!(self.due.is_empty(), "a due time made no firing: {:?}", self.due);
    }

    /// Walks on from now. Nothing that a pause or a new zone passed over is made up for.
    fn restart_walker(&mut self) {
        self.check_all_fired();
        let (minute, fired) = (self.now.duration_trunc(MINUTE).unwrap(), self.last_due);
        self.walker = match &self.plan.when {
            When::Cron { cron } if self.state == AssignmentState::Active => Some(Walker::new(
                &cron.to_string(),
                &self.zone,
                minute,
                fired.map(|(_, shown)| shown),
            )),
            _ => None,
        };
    }

    fn enter_firing(&mut self, firing: &Firing, coverage: &mut Coverage) {
        let number = firing.number;
        if number > self.made {
            self.enter_new(firing);
            coverage.note(&format!("firing from: {:?}", firing.origin));
        } else if let Some(earlier) = self.waiting.get(&number) {
            assert_eq!((earlier.due, earlier.origin), (firing.due, firing.origin));
        } else {
            let started = firing.team.as_ref().and_then(|team| self.teams.get(team));
            let is_update = firing.state == FiringState::Started
                && started.is_some_and(|started| started.number == number);
            return assert!(is_update, "a firing changed after its end: {firing:?}");
        }
        let is_justified = match (firing.state, firing.reason) {
            (FiringState::Waiting, _) => return drop(self.waiting.insert(number, firing.clone())),
            (FiringState::Started, None) => self.may_start(number),
            (FiringState::Missed, Some(_)) => self.is_late(firing),
            (FiringState::Skipped, Some(reason)) => self.has_reason_to_skip(firing, reason),
            _ => false,
        };
        assert!(is_justified, "a firing ended with no cause: {firing:?}");
        let reason = firing.reason.map(|reason| format!(", {reason:?}")).unwrap_or_default();
        coverage.note(&format!("firing: {}{reason}", firing.state));
        self.waiting.remove(&number);
        if let Some(team) = firing.team.clone() {
            let is_beside = firing.origin == Origin::Backlog && self.is_busy();
            coverage.note_if(is_beside, "backlog: a start beside another");
            let (day, cost) = (self.today(), self.plan.budget.cost.unwrap());
            self.day = day;
            self.teams.insert(team, Started { number, day, is_live: true, cost, spent: Usd::ZERO });
        }
    }

    fn enter_new(&mut self, firing: &Firing) {
        self.made += 1;
        assert_eq!(firing.number, self.made);
        if matches!(firing.origin, Origin::Schedule | Origin::Date) {
            assert_eq!(Some(firing.due), self.due.pop_front(), "a firing has no due time");
        } else if firing.origin == Origin::Backlog {
            assert_eq!(firing.about, self.briefs.pop_front(), "a brief is doubled or out of order");
        } else {
            self.owed = self.owed.checked_sub(1).expect("an event made a second firing");
        }
    }

    fn has_reason_to_skip(&self, firing: &Firing, reason: SkipReason) -> bool {
        match reason {
            SkipReason::Overlap => firing.origin == Origin::Schedule && self.is_busy(),
            SkipReason::DailyCap => self.is_unblocked(firing) && self.is_capped(),
            SkipReason::Paused => {
                self.state == AssignmentState::Paused
                    && !matches!(firing.origin, Origin::Manual | Origin::Backlog)
            }
            SkipReason::Cancelled => self.cancelled == Some(firing.number),
            SkipReason::Closed => self.state == AssignmentState::Closed,
            SkipReason::QueueFull => self.at_once().is_none() && self.waiting.len() >= WAITING_MAX,
            _ => false,
        }
    }

    fn is_late(&self, firing: &Firing) -> bool {
        let is_over = |since: Timestamp| since + self.plan.grace <= self.now;
        match firing.origin {
            Origin::Schedule => {
                is_over(firing.due) || self.last_due.is_some_and(|(last, _)| last > firing.due)
            }
            Origin::Manual => is_over(firing.due),
            Origin::Backlog => false,
            _ => is_over(firing.due) && is_over(self.free_since) && !self.is_busy(),
        }
    }

    fn is_unblocked(&self, firing: &Firing) -> bool {
        match self.at_once() {
            Some(at_once) => self.state == AssignmentState::Active && self.live() < at_once,
            None => firing.origin == Origin::Manual || !self.is_busy(),
        }
    }

    /// None unless it is a backlog.
    fn at_once(&self) -> Option<usize> {
        let When::Backlog { backlog } = self.plan.when else { return None };
        Some(backlog.at_once as usize)
    }

    fn live(&self) -> usize {
        self.teams.values().filter(|started| started.is_live).count()
    }

    fn is_busy(&self) -> bool {
        self.teams.values().any(|started| started.is_live)
    }

    /// A move west never turns the day back.
    fn today(&self) -> NaiveDate {
        wall(&self.zone, self.now).date().max(self.day)
    }

    fn charged(&self) -> Usd {
        let today = self.today();
        let teams = self.teams.values().filter(|started| started.day == today);
        teams
            .map(
                |started| {
                    if started.is_live { started.cost.max(started.spent) } else { started.spent }
                },
            )
            .sum()
    }

    fn is_capped(&self) -> bool {
        self.at_once().is_none()
            && self.charged() + self.plan.budget.cost.unwrap() > self.plan.daily_cap
    }
}
