//! Planning an assignment anew: after an edit, and after a clock that was ahead has come back.

use super::{
    Assignment, AssignmentEvent, AssignmentEventKind, Firing, FiringState, Origin, Plan, When,
};
use crate::refusal::ensure;
use crate::{InvalidInput, Result, Timestamp};

impl Assignment {
    /// Replaces its plan. What fell due by `now` has its firing under the old one, and the new one
    /// has only later times. Firings that wait start under the new one, and live teams go on.
    pub fn edit(&mut self, now: Timestamp, plan: Plan) -> Result<Vec<AssignmentEvent>> {
        self.check_open()?;
        let (old, new) = (&self.plan, &plan);
        let keeps_backlog = old.when.is_backlog() == new.when.is_backlog()
            && (!old.when.is_backlog() || old.project == new.project);
        ensure!(keeps_backlog, InvalidInput::BacklogStaysOne);
        plan.validate()?;
        if *old == *new {
            return Ok(Vec::new());
        }
        let is_moved = old.when != new.when;
        let first = if is_moved { new.when.next_times(now, &self.zone, 1)?.pop() } else { None };
        Ok(self.step(now, |step| {
            step.fire_due(usize::MAX);
            step.end_overdue();
            step.record(AssignmentEventKind::Edited { plan: Box::new(plan) });
            if is_moved {
                step.record(AssignmentEventKind::Planned {
                    next: first,
                    last: step.assignment.last,
                });
                step.replan();
            }
        }))
    }

    /// Whether `firing` stands for a time that has not come by `now`, and started nothing.
    pub fn is_premature(&self, now: Timestamp, firing: &Firing) -> bool {
        let is_timed = match firing.origin {
            Origin::Schedule | Origin::Date => true,
            Origin::Event => {
                matches!(self.plan.when, When::Calendar { .. })
                    && firing.state != FiringState::Waiting
            }
            Origin::Manual | Origin::Backlog => false,
        };
        is_timed && firing.due > now && firing.team.is_none()
    }

    /// Takes back the times after `now`, which a clock that was ahead has made it pass. The caller
    /// removes each [premature](Self::is_premature) firing, and gives the newest that is left.
    pub fn rewind(&mut self, now: Timestamp, latest: Option<Firing>) -> Vec<AssignmentEvent> {
        let has_started = |at| latest.as_ref().is_some_and(|firing| firing.due == at);
        let next = match self.plan.when {
            When::At { at } if at > now && !has_started(at) => Some(at),
            _ => self.next,
        };
        let last = self.last.filter(|last| last.due <= now);
        self.step(now, |step| {
            step.record(AssignmentEventKind::Rewound { latest: latest.map(Box::new) });
            step.record(AssignmentEventKind::Planned { next, last });
            step.fire_due(usize::MAX);
            step.replan();
        })
    }

    pub(super) fn apply_rewind(&mut self, now: Timestamp, latest: Option<Firing>) {
        let mut waiting = std::mem::take(&mut self.waiting);
        waiting.retain(|_, firing| !self.is_premature(now, firing));
        (self.waiting, self.latest) = (waiting, latest);
        self.free_since = self.free_since.min(now);
        // The teams that started while the clock was ahead have spent today's money.
        if let Some(day) = self.day.as_mut().filter(|day| day.first_start > now) {
            (day.date, day.first_start) = (now.with_timezone(&self.zone).date_naive(), now);
        }
    }
}
