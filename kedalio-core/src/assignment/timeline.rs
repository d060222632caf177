//! An assignment's timers: due times become firings, and waiting firings are missed or skipped.

use super::{
    Assignment, AssignmentEvent, AssignmentEventKind, AssignmentState, AssignmentStep, DueTime,
    Firing, Origin, SkipReason, When,
};
use crate::Timestamp;

/// After a long downtime, one time-out records this many due times, and asks for another at once.
const BACKLOG_BATCH: usize = 1000;

impl Assignment {
    /// Does what is due by `now`. A repeat changes nothing.
    pub fn handle_timeout(&mut self, now: Timestamp) -> Vec<AssignmentEvent> {
        self.step(now, |step| step.fire_due(BACKLOG_BATCH))
    }

    /// When [`Assignment::handle_timeout`] next has something to do.
    pub fn poll_timeout(&self) -> Option<Timestamp> {
        self.waiting.values().filter_map(|firing| self.end_of_grace(firing)).chain(self.next).min()
    }

    /// None while a live team blocks the firing.
    fn end_of_grace(&self, firing: &Firing) -> Option<Timestamp> {
        let since = match firing.origin {
            Origin::Schedule | Origin::Manual => firing.due,
            Origin::Date | Origin::Event => firing.due.max(self.free_since),
            Origin::Backlog => return None,
        };
        self.is_unblocked(firing).then(|| since + self.plan.grace)
    }

    /// The schedule's next time. It is never one that has fired, even if the clock was set back.
    pub(super) fn next_scheduled(
        &self,
        after: Timestamp,
        last: Option<DueTime>,
    ) -> Option<Timestamp> {
        let When::Cron { cron } = &self.plan.when else { return None };
        let after = last.map_or(after, |last| last.due.max(after));
        cron.next_unfired(&self.zone, after, last.map(|slot| slot.wall))
    }

    /// The firing as missed or skipped, if it may not go on waiting.
    pub(super) fn missed_or_skipped(&self, now: Timestamp, firing: &Firing) -> Option<Firing> {
        let skipped = |reason| Some(firing.clone().skipped(reason));
        let is_superseded = firing.origin == Origin::Schedule
            && (self.next.is_some_and(|next| next <= now)
                || self.last.is_some_and(|last| last.due > firing.due));
        let is_late = match firing.origin {
            Origin::Schedule => firing.due + self.plan.grace <= now,
            _ => self.end_of_grace(firing).is_some_and(|end| end <= now),
        };
        match (self.state, firing.origin) {
            (AssignmentState::Closed, _) => skipped(SkipReason::Closed),
            (_, Origin::Backlog) => None,
            (AssignmentState::Paused, origin) if origin != Origin::Manual => {
                skipped(SkipReason::Paused)
            }
            _ if is_superseded || is_late => Some(firing.clone().missed()),
            (_, Origin::Schedule) if !self.live.is_empty() => skipped(SkipReason::Overlap),
            _ if self.is_unblocked(firing) && self.is_capped(now) => skipped(SkipReason::DailyCap),
            _ => None,
        }
    }
}

impl AssignmentStep<'_> {
    /// Gives each due time up to now its one firing, for at most `limit` of them.
    pub(super) fn fire_due(&mut self, limit: usize) {
        for _ in 0..limit {
            let assignment = &*self.assignment;
            let Some(due) = assignment.next.filter(|due| *due <= self.now) else { return };
            let last =
                Some(DueTime { due, wall: due.with_timezone(&assignment.zone).naive_local() });
            let origin = match assignment.plan.when {
                When::Cron { .. } => Origin::Schedule,
                _ => Origin::Date,
            };
            let next = assignment.next_scheduled(due, last);
            self.record(AssignmentEventKind::Planned { next, last });
            self.record_new(self.new_firing(origin, due));
        }
    }

    /// Records a new firing: as waiting, unless it is already clear that it will not start.
    pub(super) fn record_new(&mut self, firing: Firing) {
        self.record_firing(self.assignment.missed_or_skipped(self.now, &firing).unwrap_or(firing));
    }

    pub(super) fn end_overdue(&mut self) {
        let assignment = &*self.assignment;
        let ended = assignment
            .waiting
            .values()
            .filter_map(|firing| assignment.missed_or_skipped(self.now, firing));
        for firing in ended.collect::<Vec<_>>() {
            self.record_firing(firing);
        }
    }
}
