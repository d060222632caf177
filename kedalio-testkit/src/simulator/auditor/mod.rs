//! The simulator's auditor, which checks the real machines against a model of its own.
//!
//! It takes the core's types and the zones' offsets. It works out every verdict, sum and due time
//! for itself, in the slow and obvious way, and asks a machine only so as to compare.

mod caps;
mod connections;
mod coverage;
mod events;
mod finishing;
mod firings;
mod follow_ups;
mod invariants;
mod model;
mod rulings;
mod team;

use std::collections::BTreeMap;

use self::caps::CapsModel;
pub use self::coverage::Coverage;
use self::firings::AssignmentModel;
pub(crate) use self::model::{Entry, RunModel, TeamModel};
use self::team::TeamAudit;
use super::network::AssignmentCommand;
use super::prelude::*;

pub(crate) struct Auditor {
    pub(crate) teams: BTreeMap<TeamId, TeamAudit>,
    pub(crate) assignments: BTreeMap<AssignmentId, AssignmentModel>,
    pub(crate) caps: CapsModel,
    pub(crate) coverage: Coverage,
    /// For the report of a failure: the machine under audit, and the command that it was given.
    pub(crate) subject: String,
    pub(crate) command: Option<Command>,
}

impl Auditor {
    pub(crate) fn new(zone: Zone) -> Self {
        let (teams, assignments, coverage, subject) = Default::default();
        Self { teams, assignments, caps: CapsModel::new(zone), coverage, subject, command: None }
    }

    pub(crate) fn team_started(
        &mut self,
        team: &Team,
        spec: TeamSpec,
        governance: Governance,
        events: &[Event],
    ) {
        self.coverage.note(if spec.engine_config.metered {
            "team: metered"
        } else {
            "team: unmetered"
        });
        self.teams.insert(team.id().clone(), TeamAudit::open(spec, governance, events));
    }

    pub(crate) fn team_answered(
        &mut self,
        now: Timestamp,
        team: &Team,
        command: &Command,
        handled: &Result<Handled, Refusal>,
    ) {
        self.set_subject(team.id().as_str(), Some(command));
        let expectation = self.caps.expect(now, team.id(), &self.teams, command);
        let audit = self.teams.get_mut(team.id()).unwrap();
        audit.answered(now, team, command, handled, &mut self.coverage);
        expectation.check(&audit.model, command, handled, &mut self.coverage);
        self.caps.book(now, &mut audit.model);
        if handled.as_ref().is_ok_and(|done| !done.events.is_empty()) {
            self.tell_assignments(now, team.id());
        }
    }

    pub(crate) fn team_woke(&mut self, now: Timestamp, team: &Team, events: &[Event]) {
        self.set_subject(team.id().as_str(), None);
        let audit = self.teams.get_mut(team.id()).unwrap();
        audit.woke(now, team, events, &mut self.coverage);
        self.caps.book(now, &mut audit.model);
        if !events.is_empty() {
            self.tell_assignments(now, team.id());
        }
    }

    pub(crate) fn assignment_added(
        &mut self,
        now: Timestamp,
        id: &AssignmentId,
        plan: &Plan,
        zone: &Zone,
    ) {
        self.coverage.note("assignments");
        self.assignments.insert(id.clone(), AssignmentModel::new(now, plan.clone(), zone.clone()));
    }

    pub(crate) fn assignment_answered(
        &mut self,
        now: Timestamp,
        assignment: &Assignment,
        order: &AssignmentCommand,
        handled: &Result<Vec<AssignmentEvent>, Refusal>,
    ) {
        let (calendar, coverage) = self.calendar(now, assignment.id());
        calendar.answered(order, handled, coverage);
        calendar.check_view(assignment);
    }

    /// The caps have judged a `team` that is about to start.
    pub(crate) fn start_judged(&mut self, now: Timestamp, team: &Team, is_let: bool) {
        let expected = self.caps.lets_start(now, team.id(), team.project().unwrap(), &self.teams);
        assert_eq!(is_let, expected, "a team starts exactly while no cap is used up");
    }

    pub(crate) fn start_answered(
        &mut self,
        now: Timestamp,
        id: &AssignmentId,
        number: u64,
        is_taken: bool,
    ) {
        let (calendar, coverage) = self.calendar(now, id);
        assert_eq!(is_taken, calendar.may_start(number), "the start of firing {number}");
        coverage.note_if(!is_taken, "refused: a stale start");
    }

    pub(crate) fn assignment_changed(
        &mut self,
        now: Timestamp,
        assignment: &Assignment,
        events: &[AssignmentEvent],
    ) {
        let (calendar, coverage) = self.calendar(now, assignment.id());
        calendar.enter(events, coverage);
        calendar.check_view(assignment);
    }

    pub(crate) fn assignment_woke(&mut self, now: Timestamp, id: &AssignmentId) {
        self.calendar(now, id).0.check_caught_up();
    }

    pub(crate) fn check_no_firing_is_owed(&self) {
        for (id, calendar) in &self.assignments {
            assert_eq!(calendar.owed, 0, "an event of {id} made no firing");
        }
    }

    /// Counts what the last phase has to bring to an end.
    pub(crate) fn note_what_is_open(&mut self) {
        let model = || self.teams.values().map(|audit| &audit.model);
        let entries =
            model().flat_map(|model| model.runs.values()).flat_map(|run| run.entries.values());
        let requests = model().flat_map(|model| model.requests.values());
        let follow_ups = model().flat_map(|model| model.follow_ups.values());
        for (what, count) in [
            ("holds", entries.filter(|entry| matches!(entry, Entry::Held(_))).count()),
            ("requests", requests.filter(|request| request.is_pending).count()),
            ("follow-ups", follow_ups.filter(|follow_up| follow_up.is_open()).count()),
            ("firings", self.assignments.values().map(|calendar| calendar.waiting.len()).sum()),
        ] {
            self.coverage.add(&format!("ended in the last phase: {what}"), count as u64);
        }
    }

    /// A team's state bears on the assignment that started it, and its end on the followers.
    fn tell_assignments(&mut self, now: Timestamp, team: &TeamId) {
        let mut calendars = self.assignments.iter_mut();
        let Some((starter, calendar)) = calendars.find(|(_, model)| model.teams.contains_key(team))
        else {
            return;
        };
        let Some(outcome) = calendar.follow(now, team, &self.teams[team].model) else {
            return;
        };
        let starter = starter.clone();
        for follower in self.assignments.values_mut() {
            self.coverage.note_if(follower.hears_end(&starter, team, outcome), "firing: chained");
        }
    }

    fn calendar(
        &mut self,
        now: Timestamp,
        id: &AssignmentId,
    ) -> (&mut AssignmentModel, &mut Coverage) {
        self.set_subject(id.as_str(), None);
        let calendar = self.assignments.get_mut(id).unwrap();
        calendar.walk_to(now, &mut self.coverage);
        (calendar, &mut self.coverage)
    }

    fn set_subject(&mut self, subject: &str, command: Option<&Command>) {
        subject.clone_into(&mut self.subject);
        self.command = command.cloned();
    }
}
