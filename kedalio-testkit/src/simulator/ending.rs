//! How teams and assignments leave the simulation, and how it ends.

use super::network::{Message, Order};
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
        // So that some firings are sure to be waiting.
        for id in Vec::from_iter(self.server.assignments.keys().cloned()) {
            self.server
                .receive(Message::Assignment(id, Order::Fire(Origin::Manual, "last".into())));
        }
        self.server.restart(false);
        self.server.auditor.note_what_is_open();
        let days = (self.server.now - self.dawn).num_days().unsigned_abs();
        self.server.auditor.coverage.add("days on the clock", days);
        for _ in 0..DRAIN_ROUNDS_MAX {
            self.server.tick();
            let teams = self.server.teams.values().map(|it| &it.team);
            let chores = teams.flat_map(|team| {
                self.server
                    .duties(team)
                    .into_iter()
                    .map(|it| Message::Team(team.id().clone(), Box::new(it)))
            });
            let mut messages: Vec<_> = chores.collect();
            if self.server.has_room() {
                messages.extend(self.starts());
            }
            if messages.is_empty() {
                // Closing would end a waiting firing by itself, so it comes only after them.
                let now = self.server.now;
                let idle = self.open_assignments().filter(|it| it.view(now).waiting == 0);
                let close = Order::Switch(AssignmentState::Closed);
                messages.extend(idle.map(|it| Message::Assignment(it.id().clone(), close.clone())));
            }
            if messages.is_empty() {
                let Some(due) = self.server.next_due() else { break };
                self.server.now = due;
            }
            messages.into_iter().for_each(|it| self.server.receive(it));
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
        let teams = self.server.teams.values().map(|it| &it.team);
        let over = teams.filter(|it| {
            !(it.is_live() || it.has_follow_ups_ahead() || is_awaited(it.id().as_str()))
                && self.server.duties(it).is_empty()
        });
        let over = over.take(self.server.teams.len().saturating_sub(kept));
        for id in Vec::from_iter(over.map(|it| it.id().clone())) {
            self.server.archive_team(&id);
        }
        let Server { teams, assignments, .. } = &self.server;
        let has_team = |id| teams.values().filter_map(|it| it.origin.as_ref()).any(|it| it.0 == id);
        let over = assignments.iter().filter(|(id, it)| {
            it.assignment.state() == AssignmentState::Closed
                && !(is_awaited(id.as_str()) || has_team((*id).clone()))
        });
        for id in Vec::from_iter(over.map(|(id, _)| id.clone())) {
            self.server.archive_assignment(&id);
        }
    }
}
