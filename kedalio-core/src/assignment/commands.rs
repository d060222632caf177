//! What the owner, a trigger and the caller's starter ask of an assignment.

use super::{
    Assignment, AssignmentEvent, AssignmentEventKind, AssignmentState, Day, Firing, FiringState,
    Origin, SkipReason, Step, TriggerEvent, When,
};
use crate::limits::WAITING_FIRINGS_MAX;
use crate::refusal::ensure;
use crate::time::Zone;
use crate::validate::{Field, check_name};
use crate::{InvalidInput, Refusal, Team, TeamId, Timestamp};

type Handled = Result<Vec<AssignmentEvent>, Refusal>;

impl Assignment {
    /// Makes the firing of an event. The caller sees to it that each id comes once.
    pub fn fire(&mut self, now: Timestamp, event: &TriggerEvent) -> Handled {
        self.check_room()?;
        self.fire_or_skip(now, event)
    }

    /// For an event whose sender cannot try again: a full queue gives a skipped firing.
    pub fn fire_or_skip(&mut self, now: Timestamp, event: &TriggerEvent) -> Handled {
        self.check_open()?;
        check_name(Field::EventId, &event.id)?;
        let has_room = self.check_room().is_ok();
        Ok(self.step(now, |step| {
            let about = Some(one_line(&event.about));
            let firing = Firing { about, ..step.draft(Origin::Event, now) };
            match has_room {
                true => step.admit(firing),
                false => step.keep(firing.skipped(SkipReason::QueueFull)),
            }
        }))
    }

    /// Makes a firing at once, even when paused or beside a live team. The daily cap holds.
    pub fn run_now(&mut self, now: Timestamp) -> Handled {
        self.check_open()?;
        self.check_room()?;
        Ok(self.step(now, |step| step.admit(step.draft(Origin::Manual, now))))
    }

    /// Starts nothing more until it is resumed. Its live teams go on.
    pub fn pause(&mut self, now: Timestamp) -> Handled {
        self.check_open()?;
        Ok(self.step(now, |step| step.switch(AssignmentState::Paused)))
    }

    /// Goes on from `now`, and does not make up for the pause.
    pub fn resume(&mut self, now: Timestamp) -> Handled {
        self.check_open()?;
        Ok(self.step(now, |step| step.switch(AssignmentState::Active)))
    }

    /// Ends it for good. Its live teams go on.
    pub fn close(&mut self, now: Timestamp) -> Vec<AssignmentEvent> {
        self.step(now, |step| step.switch(AssignmentState::Closed))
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
    pub fn start(&mut self, now: Timestamp, number: u64, team: TeamId) -> Handled {
        let firing = Firing {
            state: FiringState::Started,
            reason: None,
            detail: None,
            team: Some(team),
            started_at: Some(now),
            cost: self.plan.team_cost(),
            ..self.ready(now, number)?.clone()
        };
        let today = self.today(now);
        let day = Day { charged: today.charged + firing.charge(), ..today };
        Ok(self.step(now, |step| {
            step.keep(firing);
            step.record(AssignmentEventKind::Charged { day });
            step.explain_waiting(None, None);
        }))
    }

    /// Says why the startable firing's team could not start. It goes on waiting within its grace.
    pub fn report_blocked(
        &mut self,
        now: Timestamp,
        number: u64,
        reason: SkipReason,
        detail: Option<String>,
    ) -> Handled {
        self.ready(now, number)?;
        Ok(self.step(now, |step| step.explain_waiting(Some(reason), detail)))
    }

    /// Takes note of a `team` that has changed, given its `firing` as it was last stored.
    pub fn sync_firing(&mut self, now: Timestamp, firing: &Firing, team: &Team) -> Handled {
        let is_own = firing.assignment == self.id && firing.team.as_ref() == Some(team.id());
        let (assignment, id) = (self.id.clone(), team.id().clone());
        ensure!(is_own, InvalidInput::OtherAssignmentsTeam { assignment, team: id });
        let changed = firing.following(team);
        if changed == *firing {
            return Ok(Vec::new());
        }
        let day = self.day.filter(|day| firing.started_at >= Some(day.first_start)).map(|day| {
            Day { charged: day.charged.saturating_sub(firing.charge()) + changed.charge(), ..day }
        });
        Ok(self.step(now, |step| {
            step.keep(changed);
            day.into_iter().for_each(|day| step.record(AssignmentEventKind::Charged { day }));
        }))
    }

    fn ready(&self, now: Timestamp, number: u64) -> Result<&Firing, Refusal> {
        let firing = self.waiting.get(&number);
        let firing = firing.filter(|it| self.has_turn(it) && self.fate(now, it).is_none());
        firing.ok_or(Refusal::NotStartable { firing: number })
    }

    fn check_open(&self) -> Result<(), Refusal> {
        match self.state {
            AssignmentState::Closed => {
                Err(Refusal::AssignmentClosed { assignment: self.id.clone() })
            }
            _ => Ok(()),
        }
    }

    fn check_room(&self) -> Result<(), Refusal> {
        let max = WAITING_FIRINGS_MAX;
        ensure!(self.waiting.len() < max, Refusal::QueueFull { assignment: self.id.clone(), max });
        Ok(())
    }
}

impl Step<'_> {
    /// What holds up one firing holds up all whose turn it is, and none that waits its turn.
    fn explain_waiting(&mut self, reason: Option<SkipReason>, detail: Option<String>) {
        for firing in self.assignment.waiting.clone().into_values() {
            let (reason, detail) = match self.assignment.has_turn(&firing) {
                true => (reason, detail.clone()),
                false => (None, None),
            };
            if (firing.reason, &firing.detail) != (reason, &detail) {
                self.keep(Firing { reason, detail, ..firing });
            }
        }
    }

    /// What fell due before the switch has its firing under the old state.
    fn switch(&mut self, state: AssignmentState) {
        if self.assignment.state != state {
            self.fire_due(usize::MAX);
            self.settle_waiting();
            self.record(AssignmentEventKind::Switched { state });
            self.replan();
        }
    }

    /// A date stays in view through a pause, so that it leaves a trace if it passes meanwhile.
    fn replan(&mut self) {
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

/// It stands outside the marks around outside data, so it gets no room for instructions.
fn one_line(about: &str) -> String {
    const CHARACTERS_MAX: usize = 200;
    let words = about.split(|it: char| it.is_whitespace() || it.is_control());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    words.join(" ").chars().take(CHARACTERS_MAX).collect()
}
