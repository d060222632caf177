//! A test harness: an assignment with its event log, its firings and their teams.

use std::collections::BTreeMap;

use kedalio_core::assignment::{
    Assignment, AssignmentEvent, Firing, FiringState, Plan, SkipReason, TriggerEvent, When,
};
use kedalio_core::{Command, Governance, Outcome, Refusal, Team, TeamSpec, Timestamp, Usd};
use kedalio_testkit::time::{at, zone};
use proptest::test_runner::{Config, RngSeed};

pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

pub(crate) fn cron(text: &str) -> Plan {
    plan(When::Cron { cron: text.parse().unwrap() })
}

pub(crate) fn plan(when: When) -> Plan {
    Plan::new("Check production", "work/shop", when)
}

pub(crate) fn event(id: &str) -> TriggerEvent {
    TriggerEvent { id: id.to_owned(), about: format!("{id} happened"), data: None }
}

pub(crate) struct Harness {
    pub(crate) assignment: Assignment,
    pub(crate) now: Timestamp,
    pub(crate) has_host: bool,
    pub(crate) log: Vec<AssignmentEvent>,
    pub(crate) firings: BTreeMap<u64, Firing>,
    pub(crate) teams: BTreeMap<u64, Team>,
}

impl Harness {
    pub(crate) fn new(plan: Plan, zone_name: &str, now: &str) -> Self {
        let (now, id) = (at(now), "nightly".parse().unwrap());
        let (assignment, log) = Assignment::create(now, id, plan, zone(zone_name)).unwrap();
        Self { assignment, now, has_host: true, log, firings: [].into(), teams: [].into() }
    }

    /// Gives a command, and starts what can start. A refusal must change nothing.
    pub(crate) fn give(
        &mut self,
        command: impl FnOnce(&mut Assignment, Timestamp) -> Result<Vec<AssignmentEvent>, Refusal>,
    ) -> Result<(), Refusal> {
        let before = self.assignment.clone();
        let events = command(&mut self.assignment, self.now);
        self.store(events.inspect_err(|_| assert_eq!(self.assignment, before))?);
        self.start_all();
        Ok(())
    }

    /// Lets time pass with the server up.
    pub(crate) fn run_until(&mut self, end: Timestamp) {
        while let Some(due) = self.assignment.poll_timeout().filter(|due| *due <= end) {
            self.now = self.now.max(due);
            self.give(|machine, now| Ok(machine.handle_timeout(now))).unwrap();
            assert_ne!(self.assignment.poll_timeout(), Some(due), "a server would spin on this");
        }
        self.now = end;
    }

    /// Lets time pass with the server down, and starts it again from the snapshot.
    pub(crate) fn down_until(&mut self, end: Timestamp) {
        let snapshot = serde_json::to_string(&self.assignment).unwrap();
        (self.assignment, self.now) = (serde_json::from_str(&snapshot).unwrap(), end);
        self.run_until(end);
    }

    pub(crate) fn tell_team(&mut self, number: u64, command: impl FnOnce(&Team) -> Command) {
        let team = self.teams.get_mut(&number).unwrap();
        team.handle(self.now, command(team)).unwrap();
        let (team, firing) = (team.clone(), self.firings[&number].clone());
        self.give(|machine, now| machine.sync_firing(now, &firing, &team)).unwrap();
    }

    pub(crate) fn spend(&mut self, number: u64, dollars: u64) {
        let (id, cost) = (self.log.len().to_string(), Usd::dollars(dollars));
        self.tell_team(number, |team| Command::Spend {
            run: team.lead(),
            id,
            cost,
            estimate: false,
        });
    }

    pub(crate) fn finish(&mut self, number: u64, outcome: Outcome) {
        let summary = Some("All is well.".to_owned());
        self.tell_team(number, |team| Command::Finish { run: team.lead(), outcome, summary });
    }

    /// Each firing as `due state reason`.
    pub(crate) fn history(&self) -> Vec<String> {
        let line = |firing: &Firing| {
            let reason = firing.reason.map(|reason| format!(" {reason:?}")).unwrap_or_default();
            format!("{} {}{reason}", firing.due.format("%m-%d %H:%M"), firing.state)
        };
        self.firings.values().map(line).collect()
    }

    pub(crate) fn start_all(&mut self) {
        while let Some(firing) = self.assignment.startable().cloned() {
            let (now, number) = (self.now, firing.number);
            if !self.has_host {
                let events =
                    self.assignment.report_blocked(now, number, SkipReason::NoHost, None).unwrap();
                return self.store(events);
            }
            let plan = self.assignment.plan();
            let mut spec =
                TeamSpec { budget: plan.budget, ..TeamSpec::new(plan.brief_for(&firing, None)) };
            spec.budget.deadline = Some("30d".parse().unwrap());
            let id = format!("t{number}").parse().unwrap();
            let (team, _) = Team::start(now, id, spec, Governance::default()).unwrap();
            let events = self.assignment.start(now, number, team.id().clone()).unwrap();
            assert!(self.teams.insert(number, team).is_none(), "{number} started twice");
            self.store(events);
        }
    }

    pub(crate) fn store(&mut self, events: Vec<AssignmentEvent>) {
        for firing in events.iter().filter_map(AssignmentEvent::firing) {
            if let Some(old) = self.firings.insert(firing.number, firing.clone()) {
                assert!(old.state == FiringState::Waiting || old.state == firing.state, "{old:?}");
            }
        }
        self.log.extend(events);
    }
}
