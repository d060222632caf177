//! The commands of an assignment: fire, pause, resume, close, and start a firing.

use super::{
    Assignment, AssignmentEvent, AssignmentEventKind, AssignmentState, AssignmentStep, DailyCharge,
    Firing, FiringState, Origin, SkipReason, TriggerEvent, When,
};
use crate::limits::WAITING_FIRINGS_MAX;
use crate::refusal::ensure;
use crate::time::Zone;
use crate::validate::{Field, check_name};
use crate::{InvalidInput, Refusal, Result, Team, TeamId, Timestamp};

type Events = Result<Vec<AssignmentEvent>>;

impl Assignment {
    /// Makes the firing of an event. The caller must give each id only once.
    pub fn fire(&mut self, now: Timestamp, event: &TriggerEvent) -> Events {
        self.fire_late(now, event, now)
    }

    /// [`Self::fire`] for an event that fell `due` earlier. Past its grace, the firing is missed.
    pub fn fire_late(&mut self, now: Timestamp, event: &TriggerEvent, due: Timestamp) -> Events {
        self.check_takes_events()?;
        self.check_room()?;
        self.fire_event(now, event, due.min(now))
    }

    /// For an event whose sender cannot try again: a full queue gives a skipped firing.
    pub fn fire_or_skip(&mut self, now: Timestamp, event: &TriggerEvent) -> Events {
        self.check_takes_events()?;
        self.fire_event(now, event, now)
    }

    fn fire_event(&mut self, now: Timestamp, event: &TriggerEvent, due: Timestamp) -> Events {
        check_name(Field::EventId, &event.id)?;
        let has_room = self.check_room().is_ok();
        Ok(self.step(now, |step| {
            let about = Some(one_line(&event.about));
            let firing = Firing { about, ..step.new_firing(Origin::Event, due) };
            if has_room {
                step.record_new(firing)
            } else {
                step.record_firing(firing.skipped(SkipReason::QueueFull))
            }
        }))
    }

    /// Makes a firing at once, even when paused or beside a live team. The daily cap applies.
    pub fn run_now(&mut self, now: Timestamp) -> Events {
        self.check_takes_events()?;
        self.check_room()?;
        Ok(self.step(now, |step| step.record_new(step.new_firing(Origin::Manual, now))))
    }

    /// Starts nothing more until it is resumed. Its live teams go on.
    pub fn pause(&mut self, now: Timestamp) -> Events {
        self.check_open()?;
        Ok(self.step(now, |step| step.set_state(AssignmentState::Paused)))
    }

    /// Goes on from `now`, and does not make up for the pause.
    pub fn resume(&mut self, now: Timestamp) -> Events {
        self.check_open()?;
        Ok(self.step(now, |step| step.set_state(AssignmentState::Active)))
    }

    /// Ends it for good. Its live teams go on.
    pub fn close(&mut self, now: Timestamp) -> Vec<AssignmentEvent> {
        self.step(now, |step| step.set_state(AssignmentState::Closed))
    }

    /// Moves its schedule and its day to `zone`, or to that zone's newer rules. A date stays.
    pub fn set_zone(&mut self, now: Timestamp, zone: &Zone) -> Vec<AssignmentEvent> {
        self.step(now, |step| {
            step.fire_due(usize::MAX);
            if step.assignment.zone != *zone {
                step.record(AssignmentEventKind::Rezoned { zone: zone.clone() });
            }
            step.replan();
        })
    }

    /// Gives the [startable](Assignment::startable) firing its team. The caller stores the team
    /// and these events together, or neither.
    pub fn start(&mut self, now: Timestamp, number: u64, team: TeamId) -> Events {
        let firing = Firing {
            state: FiringState::Started,
            reason: None,
            detail: None,
            team: Some(team),
            started_at: Some(now),
            cost: self.plan.team_cost(),
            ..self.startable_firing(now, number)?.clone()
        };
        let today = self.today(now);
        let day = DailyCharge { charged: today.charged + firing.charge(), ..today };
        Ok(self.step(now, |step| {
            step.record_firing(firing);
            step.record(AssignmentEventKind::Charged { day });
            step.set_waiting_reason(None, None);
        }))
    }

    /// Says why the startable firing's team could not start. It goes on waiting within its grace.
    pub fn report_blocked(
        &mut self,
        now: Timestamp,
        number: u64,
        reason: SkipReason,
        detail: Option<String>,
    ) -> Events {
        self.startable_firing(now, number)?;
        Ok(self.step(now, |step| step.set_waiting_reason(Some(reason), detail)))
    }

    /// Updates a `firing`, given as it was last stored, from its `team` that has changed.
    pub fn sync_firing(&mut self, now: Timestamp, firing: &Firing, team: &Team) -> Events {
        if firing.assignment != self.id || firing.team.as_ref() != Some(team.id()) {
            let (assignment, team) = (self.id.clone(), team.id().clone());
            return Err(InvalidInput::OtherAssignmentsTeam { assignment, team }.into());
        }
        let changed = firing.synced_with(team);
        if changed == *firing {
            return Ok(Vec::new());
        }
        // A start by a clock that was ahead would pass for one of every day until then.
        let is_of = |day: &DailyCharge| {
            firing.started_at.is_some_and(|start| (day.first_start..=now).contains(&start))
        };
        let day = self.day.filter(is_of).map(|day| DailyCharge {
            charged: day.charged.saturating_sub(firing.charge()) + changed.charge(),
            ..day
        });
        Ok(self.step(now, |step| {
            step.record_firing(changed);
            day.into_iter().for_each(|day| step.record(AssignmentEventKind::Charged { day }));
        }))
    }

    fn startable_firing(&self, now: Timestamp, number: u64) -> Result<&Firing> {
        let is_next = !self.plan.when.is_backlog() || self.waiting.keys().next() == Some(&number);
        let firing = self.waiting.get(&number).filter(|_| is_next);
        let firing = firing.filter(|found| {
            self.is_unblocked(found) && self.missed_or_skipped(now, found).is_none()
        });
        firing.ok_or(Refusal::NotStartable { firing: number })
    }

    pub(super) fn check_open(&self) -> Result<()> {
        let is_open = self.state != AssignmentState::Closed;
        ensure!(is_open, Refusal::AssignmentClosed { assignment: self.id.clone() });
        Ok(())
    }

    fn check_takes_events(&self) -> Result<()> {
        self.check_open()?;
        ensure!(!self.plan.when.is_backlog(), InvalidInput::BacklogTakesBriefs);
        Ok(())
    }

    fn check_room(&self) -> Result<()> {
        let max = WAITING_FIRINGS_MAX;
        ensure!(self.waiting.len() < max, Refusal::QueueFull { assignment: self.id.clone(), max });
        Ok(())
    }
}

impl AssignmentStep<'_> {
    /// The reason applies to every firing that could start, and to none behind a live team. In a
    /// backlog it applies to the first.
    fn set_waiting_reason(&mut self, reason: Option<SkipReason>, detail: Option<String>) {
        let count = if self.assignment.plan.when.is_backlog() { 1 } else { usize::MAX };
        for firing in Vec::from_iter(self.assignment.waiting.values().take(count).cloned()) {
            let is_affected = self.assignment.is_unblocked(&firing);
            let (reason, detail) =
                if is_affected { (reason, detail.clone()) } else { (None, None) };
            if (firing.reason, &firing.detail) != (reason, &detail) {
                self.record_firing(Firing { reason, detail, ..firing });
            }
        }
    }

    /// What fell due before the switch has its firing under the old state.
    fn set_state(&mut self, state: AssignmentState) {
        if self.assignment.state != state {
            self.fire_due(usize::MAX);
            self.end_overdue();
            self.record(AssignmentEventKind::Switched { state });
            self.replan();
        }
    }

    /// A date stays planned through a pause, so that it gets a skipped firing if it passes.
    pub(super) fn replan(&mut self) {
        let assignment = &*self.assignment;
        let next = match (assignment.state, &assignment.plan.when) {
            (AssignmentState::Closed, _) | (AssignmentState::Paused, When::Cron { .. }) => None,
            (_, When::Cron { .. }) => assignment.next_scheduled(self.now, assignment.last),
            _ => assignment.next,
        };
        if next != assignment.next {
            self.record(AssignmentEventKind::Planned { next, last: assignment.last });
        }
    }
}

/// An event's description goes into the brief outside the marks around outside data, so it is
/// kept too short for instructions.
pub(super) fn one_line(about: &str) -> String {
    const CHARACTERS_MAX: usize = 200;
    let words = about.split(|letter: char| letter.is_whitespace() || letter.is_control());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    words.join(" ").chars().take(CHARACTERS_MAX).collect()
}
