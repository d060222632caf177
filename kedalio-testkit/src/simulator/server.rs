//! A simulated server, which drives the real machines and shows the auditor all their input and
//! output.

use std::collections::BTreeMap;

use super::auditor::Auditor;
use super::commands::host_commands;
use super::fault::Fault;
use super::network::{AssignmentCommand, Message};
use super::prelude::*;
use super::spend::SpendLog;
use super::store::{StoredAssignment, StoredTeam};

/// How many teams the hosts have room for.
const CAPACITY: usize = 4;
const HOST_LOST_AFTER: TimeDelta = TimeDelta::minutes(10);

pub(crate) struct Server {
    pub(crate) now: Timestamp,
    pub(crate) zone: Zone,
    pub(crate) teams: BTreeMap<TeamId, StoredTeam>,
    pub(crate) assignments: BTreeMap<AssignmentId, StoredAssignment>,
    /// The hosts that are silent, and since when.
    pub(crate) silent: BTreeMap<&'static str, Timestamp>,
    pub(crate) auditor: Auditor,
    spend: SpendLog,
    fault: Option<Fault>,
    names: u64,
}

impl Server {
    pub(crate) fn new(now: Timestamp, zone: Zone, fault: Option<Fault>) -> Self {
        let (teams, assignments, silent, spend) = Default::default();
        let auditor = Auditor::new(zone.clone());
        Self { now, zone, teams, assignments, silent, auditor, spend, fault, names: 0 }
    }

    pub(crate) fn set_caps(&mut self, project: Option<&str>, caps: Caps) {
        self.spend.set_caps(project, caps);
        self.auditor.caps.set(project, caps, &mut self.auditor.coverage);
    }

    pub(crate) fn set_zone(&mut self, zone: &Zone) {
        // A day of the daily cap is known by its first start, which no earlier day's may share.
        self.now += TimeDelta::microseconds(1);
        self.zone = zone.clone();
        self.auditor.caps.set_zone(self.now, zone, &mut self.auditor.coverage);
        for id in Vec::from_iter(self.assignments.keys().cloned()) {
            self.receive(Message::Assignment(id, AssignmentCommand::SetZone(zone.clone())));
        }
    }

    pub(crate) fn receive(&mut self, message: Message) {
        match message {
            Message::Team(id, command) => self.command(&id, *command),
            Message::Assignment(id, order) => self.order(&id, &order),
            Message::Start(id, number, draft) => self.start_firing(id, number, *draft),
        }
        self.auditor.check_no_firing_is_owed();
    }

    pub(crate) fn next_due(&self) -> Option<Timestamp> {
        let of_teams = self.teams.values().map(|stored| stored.team.poll_timeout());
        let of_assignments =
            self.assignments.values().map(|stored| stored.assignment.poll_timeout());
        of_teams.chain(of_assignments).flatten().min()
    }

    /// Gives every machine the time, and gives up on the hosts that have been silent too long.
    pub(crate) fn tick(&mut self) {
        let now = self.now;
        for id in Vec::from_iter(self.teams.keys().cloned()) {
            let team = &mut self.teams.get_mut(&id).unwrap().team;
            let since = team.host().and_then(|host| self.silent.get(host));
            let is_lost = since.is_some_and(|since| *since + HOST_LOST_AFTER <= now);
            let events = self.spend.handle_timeout(now, team);
            self.auditor.team_woke(now, team, &events);
            self.commit_team(&id, &events);
            if is_lost && self.teams[&id].team.is_live() {
                self.command(&id, Command::LoseHost);
            }
        }
        for id in Vec::from_iter(self.assignments.keys().cloned()) {
            let is_awake = self.fault != Some(Fault::SleepsThroughDueTimes);
            let assignment = self.assignment(&id);
            if is_awake && assignment.poll_timeout().is_some_and(|due| due <= now) {
                let events = assignment.handle_timeout(now);
                self.commit_assignment(&id, &events);
            }
            self.auditor.assignment_woke(now, &id);
        }
        self.auditor.check_no_firing_is_owed();
    }

    pub(crate) fn restart(&mut self, has_snapshots: bool) {
        for stored in self.teams.values_mut() {
            stored.reload(has_snapshots);
            self.auditor.teams[stored.team.id()].check_reloaded(&stored.team);
        }
        self.assignments.values_mut().for_each(|stored| stored.reload(has_snapshots));
    }

    pub(crate) fn host_commands(&self, team: &Team) -> Vec<Command> {
        host_commands(team, &self.auditor.teams[team.id()].model, HOSTS[0])
    }

    /// Whether a host can take another team.
    pub(crate) fn has_room(&self) -> bool {
        let live = self.teams.values().filter(|stored| stored.team.is_live());
        self.silent.len() < HOSTS.len() && live.count() < CAPACITY
    }

    pub(crate) fn start_team(&mut self, draft: (TeamSpec, Governance)) -> TeamId {
        let id: TeamId = self.new_name("t");
        self.add_team(id.clone(), draft, None);
        id
    }

    pub(crate) fn add_assignment(&mut self, plan: Plan) {
        let (id, zone): (AssignmentId, _) = (self.new_name("a"), self.zone.clone());
        self.auditor.assignment_added(self.now, &id, &plan, &zone);
        let (assignment, events) = Assignment::create(self.now, id.clone(), plan, zone).unwrap();
        self.assignments.insert(id.clone(), StoredAssignment::new(assignment));
        self.commit_assignment(&id, &events);
    }

    /// Forgets a team that is over, so that a step costs no more for all that went before.
    pub(crate) fn archive_team(&mut self, id: &TeamId) {
        let stored = self.teams.remove(id).unwrap();
        self.auditor.teams.remove(id).unwrap().close(&stored.team);
    }

    pub(crate) fn archive_assignment(&mut self, id: &AssignmentId) {
        self.assignments.remove(id);
        self.auditor.assignments.remove(id).unwrap().close();
    }

    fn command(&mut self, id: &TeamId, command: Command) {
        let remembers = self.fault != Some(Fault::ForgetsHolds);
        if !remembers {
            self.spend.drop_count();
        }
        let holders = self.teams.values().map(|stored| &stored.team).filter(|_| remembers);
        let spending = self.spend.spending(self.now, &self.zone, holders);
        let (team, before) =
            (&mut self.teams.get_mut(id).unwrap().team, spending.usage(None).today);
        let handled = match self.fault {
            Some(fault) => fault.handle(spending, team, self.now, command.clone()),
            None => spending.handle(team, self.now, command.clone()),
        };
        let cost = spending.usage(None).today.saturating_sub(before);
        self.spend.book(self.now, team, cost);
        self.auditor.team_answered(self.now, team, &command, &handled);
        let is_forgotten =
            self.fault == Some(Fault::ForgetsCommits) && matches!(command, Command::Send { .. });
        if let Some(handled) = handled.ok().filter(|_| !is_forgotten) {
            self.commit_team(id, &handled.events);
        }
    }

    fn add_team(
        &mut self,
        id: TeamId,
        (spec, governance): (TeamSpec, Governance),
        origin: Option<(AssignmentId, u64)>,
    ) {
        let (team, events) =
            Team::start(self.now, id.clone(), spec.clone(), governance.clone()).unwrap();
        self.auditor.team_started(&team, spec, governance, &events);
        self.teams.insert(id.clone(), StoredTeam::new(team, origin));
        self.commit_team(&id, &events);
    }

    /// A team's events are stored together with what they do to its firing and its followers.
    fn commit_team(&mut self, id: &TeamId, events: &[Event]) {
        let (now, stored) = (self.now, self.teams.get_mut(id).unwrap());
        stored.append(events);
        let Some((starter, number)) = stored.origin.clone().filter(|_| !events.is_empty()) else {
            return;
        };
        let StoredAssignment { assignment, firings, .. } =
            self.assignments.get_mut(&starter).unwrap();
        let firing = &firings[&number];
        if !firing.is_outdated(&stored.team) {
            return;
        }
        let has_ended = firing.live_team().is_some() && !stored.team.is_live();
        let events = assignment.sync_firing(now, firing, &stored.team).unwrap();
        self.commit_assignment(&starter, &events);
        if has_ended && self.fault != Some(Fault::ForgetsFollowers) {
            self.fire_followers(&starter, id);
        }
    }

    fn fire_followers(&mut self, starter: &AssignmentId, team: &TeamId) {
        for id in Vec::from_iter(self.assignments.keys().cloned()) {
            let StoredAssignment { assignment, fired, .. } = self.assignments.get_mut(&id).unwrap();
            if let Some(end) = assignment.end_of(starter, &self.teams[team].team)
                && fired.insert(end.id.clone())
                && let Ok(events) = assignment.fire_or_skip(self.now, &end)
            {
                self.commit_assignment(&id, &events);
            }
        }
    }

    fn order(&mut self, id: &AssignmentId, order: &AssignmentCommand) {
        let (now, remembers) = (self.now, self.fault != Some(Fault::ForgetsDeliveries));
        let StoredAssignment { assignment, fired, .. } = self.assignments.get_mut(id).unwrap();
        let key = match order {
            AssignmentCommand::Fire(_, key)
            | AssignmentCommand::FireLate(key, _)
            | AssignmentCommand::Queue(key, _) => Some(key),
            _ => None,
        };
        let event =
            |id: &str| TriggerEvent { id: id.into(), about: "it happened".into(), data: None };
        let handled = match order {
            _ if remembers && key.is_some_and(|key| fired.contains(key)) => Ok(Vec::new()),
            AssignmentCommand::Fire(Origin::Manual, _) => assignment.run_now(now),
            AssignmentCommand::Fire(_, id) => assignment.fire(now, &event(id)),
            AssignmentCommand::FireLate(id, due) => assignment.fire_late(now, &event(id), *due),
            AssignmentCommand::Queue(_, briefs) if self.fault == Some(Fault::QueuesBackwards) => {
                assignment.queue(now, &Vec::from_iter(briefs.iter().rev().cloned()))
            }
            AssignmentCommand::Queue(_, briefs) => assignment.queue(now, briefs),
            AssignmentCommand::Cancel(number) => assignment.cancel(now, *number),
            AssignmentCommand::Edit(plan) => assignment.edit(now, (**plan).clone()),
            AssignmentCommand::Switch(AssignmentState::Paused) => assignment.pause(now),
            AssignmentCommand::Switch(AssignmentState::Closed) => Ok(assignment.close(now)),
            AssignmentCommand::Switch(_) => assignment.resume(now),
            AssignmentCommand::SetZone(zone) => Ok(assignment.set_zone(now, zone)),
        };
        fired.extend(key.filter(|_| handled.is_ok()).cloned());
        self.auditor.assignment_answered(now, assignment, order, &handled);
        self.assignments.get_mut(id).unwrap().append(&handled.unwrap_or_default());
    }

    fn start_firing(&mut self, id: AssignmentId, number: u64, mut draft: (TeamSpec, Governance)) {
        let (now, team): (_, TeamId) = (self.now, self.new_name("t"));
        let plan = self.assignment(&id).plan();
        (draft.0.budget, draft.0.project) = (plan.budget, Some(plan.project.clone()));
        let obstacle = match self.has_room() {
            true => (!self.fits_caps(&team, draft.clone())).then_some(SkipReason::SpendingCap),
            false => Some(SkipReason::NoHost),
        };
        let handled = match obstacle {
            None => self.assignment(&id).start(now, number, team.clone()),
            Some(reason) => self.assignment(&id).report_blocked(now, number, reason, None),
        };
        self.auditor.start_answered(now, &id, number, handled.is_ok());
        let Ok(events) = handled else { return };
        self.commit_assignment(&id, &events);
        if obstacle.is_none() {
            self.add_team(team, draft, Some((id, number)));
        }
    }

    fn fits_caps(&mut self, id: &TeamId, (spec, governance): (TeamSpec, Governance)) -> bool {
        let (team, _) = Team::start(self.now, id.clone(), spec, governance).unwrap();
        let holders = self.teams.values().map(|stored| &stored.team);
        let fits = self.spend.spending(self.now, &self.zone, holders).check_start(&team).is_ok();
        self.auditor.start_judged(self.now, &team, fits);
        fits
    }

    fn commit_assignment(&mut self, id: &AssignmentId, events: &[AssignmentEvent]) {
        let stored = self.assignments.get_mut(id).unwrap();
        self.auditor.assignment_changed(self.now, &stored.assignment, events);
        stored.append(events);
    }

    fn assignment(&mut self, id: &AssignmentId) -> &mut Assignment {
        &mut self.assignments.get_mut(id).unwrap().assignment
    }

    fn new_name<T: std::str::FromStr<Err = Refusal>>(&mut self, prefix: &str) -> T {
        self.names += 1;
        parse(&format!("{prefix}{}", self.names))
    }
}
