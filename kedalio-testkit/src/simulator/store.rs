//! A simulated database, with each machine's events and snapshot as JSON.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::prelude::*;

pub(crate) struct StoredTeam {
    pub(crate) team: Team,
    /// The assignment that started it, and the firing's number.
    pub(crate) origin: Option<(AssignmentId, u64)>,
    pub(crate) log: Vec<String>,
    /// With the number of events that it covers.
    snapshot: Option<(String, usize)>,
}

pub(crate) struct StoredAssignment {
    pub(crate) assignment: Assignment,
    pub(crate) log: Vec<String>,
    pub(crate) firings: BTreeMap<u64, Firing>,
    /// The ids of the events that have fired.
    pub(crate) fired: BTreeSet<String>,
}

impl StoredTeam {
    pub(crate) fn new(team: Team, origin: Option<(AssignmentId, u64)>) -> Self {
        Self { team, origin, log: Vec::new(), snapshot: None }
    }

    pub(crate) fn append(&mut self, events: &[Event]) {
        self.log.extend(events.iter().map(write));
        if self.log.len() > 20 + 2 * self.snapshot.as_ref().map_or(0, |(_, covered)| *covered) {
            self.snapshot = Some((write(&self.team), self.log.len()));
        }
    }

    pub(crate) fn reload(&mut self, has_snapshots: bool) {
        let events =
            |from| self.log[from..].iter().map(|line: &String| read(line)).collect::<Vec<_>>();
        let team = match self.snapshot.as_ref().filter(|_| has_snapshots) {
            Some((snapshot, covered)) => read::<Team>(snapshot).caught_up(&events(*covered)),
            None => Team::replay(&events(0)),
        };
        self.team = team.expect("a restart lost what was acknowledged");
    }
}

impl StoredAssignment {
    pub(crate) fn new(assignment: Assignment) -> Self {
        Self { assignment, log: Vec::new(), firings: BTreeMap::new(), fired: BTreeSet::new() }
    }

    pub(crate) fn append(&mut self, events: &[AssignmentEvent]) {
        self.log.extend(events.iter().map(write));
        let firings = events.iter().filter_map(AssignmentEvent::firing);
        self.firings.extend(firings.map(|firing| (firing.number, firing.clone())));
    }

    /// An assignment's snapshot is stored at every commit, so no events follow it.
    pub(crate) fn reload(&mut self, has_snapshots: bool) {
        let events = self.log.iter().map(|line| read(line));
        let reloaded = if has_snapshots {
            read(&write(&self.assignment))
        } else {
            Assignment::replay(&Vec::from_iter(events)).unwrap()
        };
        assert_eq!(reloaded, self.assignment, "a restart lost what was acknowledged");
        self.assignment = reloaded;
    }
}

fn write(value: &impl Serialize) -> String {
    serde_json::to_string(value).unwrap()
}

fn read<T: DeserializeOwned>(json: &str) -> T {
    serde_json::from_str(json).unwrap()
}
