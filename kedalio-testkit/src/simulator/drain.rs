//! The simulator's last phase, in which everything must end, and its archiving of what is over.

use super::network::{AssignmentCommand, Message};
use super::prelude::*;
use super::server::Server;
use super::{Coverage, Simulation};

/// The last phase takes a few rounds for each firing that waits, and 400 can.
const DRAIN_ROUNDS_MAX: usize = 3000;

impl Simulation {
    /// The last phase: faults stop and agents fall silent. With only timers, starters and hosts at
    /// work, every hold, request, follow-up and firing must end.
    pub fn drain(&mut self) -> Coverage {
        self.server.silent.clear();
        while let Some(flight) = self.network.arrival(&mut self.dice, Timestamp::MAX_UTC) {
            self.land(flight);
        }
        // A backlog would wait for good in a pause, or at a cap.
        for project in PROJECTS.map(Some).into_iter().chain([None]) {
            self.server.set_caps(project, Caps::default());
        }
        for id in Vec::from_iter(self.server.assignments.keys().cloned()) {
            if self.server.assignments[&id].assignment.plan().when.is_backlog() {
                let resume = AssignmentCommand::Switch(AssignmentState::Active);
                self.server.receive(Message::Assignment(id.clone(), resume));
            }
            // So that some firings are sure to be waiting.
            self.server.receive(Message::Assignment(
                id,
                AssignmentCommand::Fire(Origin::Manual, "last".into()),
            ));
        }
        self.server.restart(false);
        self.server.auditor.note_what_is_open();
        let days = (self.server.now - self.start).num_days().unsigned_abs();
        self.server.auditor.coverage.add("days on the clock", days);
        for _ in 0..DRAIN_ROUNDS_MAX {
            self.server.tick();
            let teams = self.server.teams.values().map(|stored| &stored.team);
            let host_commands = teams.flat_map(|team| {
                self.server
                    .host_commands(team)
                    .into_iter()
                    .map(|command| Message::Team(team.id().clone(), Box::new(command)))
            });
            let mut messages: Vec<_> = host_commands.collect();
            if self.server.has_room() {
                messages.extend(self.starts());
            }
            if messages.is_empty() {
                // Closing would end a waiting firing by itself, so it comes only after them.
                let now = self.server.now;
                let idle =
                    self.open_assignments().filter(|assignment| assignment.view(now).waiting == 0);
                let close = AssignmentCommand::Switch(AssignmentState::Closed);
                messages.extend(
                    idle.map(|machine| Message::Assignment(machine.id().clone(), close.clone())),
                );
            }
            if messages.is_empty() {
                let Some(due) = self.server.next_due() else { break };
                self.server.now = due;
            }
            messages.into_iter().for_each(|message| self.server.receive(message));
            self.archive(0);
        }
        self.archive(0);
        let left = (self.server.teams.keys(), self.server.assignments.keys());
        assert!(left.0.len() + left.1.len() == 0, "left alone, these never end: {left:?}");
        std::mem::take(&mut self.server.auditor.coverage)
    }

    /// Archives what is over and awaits no message, until only `kept` teams are left.
    pub(super) fn archive(&mut self, kept: usize) {
        let is_awaited = |name: &str| {
            self.network.messages().any(|message| match message {
                Message::Team(id, _) => id.as_str() == name,
                Message::Assignment(id, _) | Message::Start(id, ..) => id.as_str() == name,
            })
        };
        let teams = self.server.teams.values().map(|stored| &stored.team);
        let over = teams.filter(|machine| {
            !(machine.is_live()
                || machine.has_follow_ups_ahead()
                || is_awaited(machine.id().as_str()))
                && self.server.host_commands(machine).is_empty()
        });
        let over = over.take(self.server.teams.len().saturating_sub(kept));
        for id in Vec::from_iter(over.map(|machine| machine.id().clone())) {
            self.server.archive_team(&id);
        }
        let Server { teams, assignments, .. } = &self.server;
        let has_team = |id| {
            teams.values().filter_map(|stored| stored.origin.as_ref()).any(|origin| origin.0 == id)
        };
        let over = assignments.iter().filter(|(id, stored)| {
            stored.assignment.state() == AssignmentState::Closed
                && !(is_awaited(id.as_str()) || has_team((*id).clone()))
        });
        for id in Vec::from_iter(over.map(|(id, _)| id.clone())) {
            self.server.archive_assignment(&id);
        }
    }
}
