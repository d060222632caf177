//! A deterministic simulation of one installation on a virtual clock, for tests and the fuzzer.
//!
//! It has teams, assignments, backlogs, follow-ups and caps, an owner, agents and hosts, and faults among them.
#![allow(
    missing_debug_implementations,
    reason = "a failure is shown by `Simulation::failure_report`"
)]

mod auditor;
mod commands;
mod dice;
mod drain;
mod fault;
mod network;
mod prelude;
mod server;
mod setups;
mod spend;
mod store;
pub mod walker;

pub use self::auditor::Coverage;
use self::commands::CommandPicker;
pub use self::dice::Dice;
pub use self::fault::Fault;
use self::network::{AssignmentCommand, InFlight, Message, Network};
use self::prelude::*;
use self::server::Server;

const OPEN_ASSIGNMENTS: usize = 4;
/// Teams that are over are archived past this many, so a few remain to be resumed.
const TEAMS_KEPT: usize = 6;

pub struct Simulation {
    pub dice: Dice,
    server: Server,
    network: Network,
    start: Timestamp,
    /// The team whose agents act. Staying with one lets its tree grow deep.
    focus: TeamId,
    /// In a quiet phase, hours pass and agents do little but finish.
    is_quiet: bool,
}

impl Simulation {
    pub fn new(mut dice: Dice, fault: Option<Fault>) -> Self {
        let (zone, now) = dice.start();
        let mut server = Server::new(now, zone, fault);
        let focus = server.start_team((dice.team(), dice.governance()));
        let mut simulation =
            Self { dice, server, network: Network::default(), start: now, focus, is_quiet: false };
        (0..OPEN_ASSIGNMENTS).for_each(|_| simulation.renew_assignments());
        // So that a short history meets caps too.
        (0..=PROJECTS.len()).for_each(|_| simulation.set_caps());
        simulation
    }

    /// One message sent or delivered, one passing of time, or one fault.
    pub fn step(&mut self) {
        self.note("steps");
        if self.dice.one_in(if self.is_quiet { 40 } else { 250 }) {
            self.is_quiet = !self.is_quiet;
        }
        if self.dice.one_in(3)
            && let Some(flight) = self.network.arrival(&mut self.dice, self.server.now)
        {
            return self.land(flight);
        }
        let passing_below = if self.is_quiet { 118 } else { 40 };
        match self.dice.below(208) {
            0 => self.restart(),
            1 | 2 => self.silence_host(),
            3 if self.dice.one_in(2) => self.set_zone(),
            3..8 => self.renew_assignments(),
            8..20 => self.order(),
            20..23 => self.edit(),
            23..26 => self.set_caps(),
            roll if roll < passing_below => self.pass_time(),
            _ => self.act(),
        }
    }

    /// The stored events of the machine that was audited last, and what it was given then.
    pub fn failure_report(&self) -> String {
        let Server { teams, assignments, auditor, now, .. } = &self.server;
        let teams = teams.iter().map(|(id, stored)| (id.as_str(), &stored.log));
        let mut logs =
            teams.chain(assignments.iter().map(|(id, stored)| (id.as_str(), &stored.log)));
        let log = logs.find(|(id, _)| *id == auditor.subject).map(|(_, log)| log.join("\n"));
        format!("{}\nand then, at {now}: {:?}", log.unwrap_or_default(), auditor.command)
    }

    fn send(&mut self, message: Message) {
        if let Some(message) = self.network.send(&mut self.dice, self.server.now, message) {
            self.server.receive(message);
        }
    }

    fn land(&mut self, InFlight { message, sent_at, is_overtaken, .. }: InFlight) {
        let coverage = &mut self.server.auditor.coverage;
        coverage.note_if(sent_at < self.server.now, "message: late");
        coverage.note_if(is_overtaken, "message: overtaken");
        self.server.receive(message);
    }

    fn act(&mut self) {
        let is_live =
            self.server.teams.get(&self.focus).is_some_and(|stored| stored.team.is_live());
        let odds = if is_live && !self.is_quiet { 100 } else { 3 };
        if !self.server.teams.contains_key(&self.focus) || self.dice.one_in(odds) {
            self.refocus();
        }
        let Server { teams, auditor, silent, now, .. } = &self.server;
        let team = &teams[&self.focus].team;
        let host = team.host().unwrap_or(self.dice.pick(&HOSTS));
        let picker = CommandPicker {
            dice: &mut self.dice,
            model: &auditor.teams[&self.focus].model,
            team,
            host: Some(host).filter(|host| !silent.contains_key(host)),
            now: *now,
        };
        let command = picker.choose(self.is_quiet);
        self.send(Message::Team(self.focus.clone(), Box::new(command)));
    }

    /// Turns to a team that has work left, or to any, or starts one by hand.
    fn refocus(&mut self) {
        self.archive(TEAMS_KEPT);
        let takes_any = self.dice.one_in(6);
        let teams = self.server.teams.values().map(|stored| &stored.team);
        let busy = teams.filter(|machine| {
            takes_any || machine.is_live() || !self.server.host_commands(machine).is_empty()
        });
        self.focus = match self.dice.any(busy) {
            Some(team) => team.id().clone(),
            None => self.server.start_team((self.dice.team(), self.dice.governance())),
        };
    }

    fn order(&mut self) {
        let Some(assignment) = self.dice.any(self.server.assignments.values()) else { return };
        let (id, when) = (assignment.assignment.id().clone(), &assignment.assignment.plan().when);
        let takes_events =
            when.group() == Group::OnEvent && when.leader().is_none() && !when.is_backlog();
        let (is_backlog, event) = (when.is_backlog(), self.network.sent);
        let order = match self.dice.below(12) {
            0 => AssignmentCommand::Switch(AssignmentState::Paused),
            1 if is_backlog => AssignmentCommand::Switch(AssignmentState::Paused),
            4..10 if is_backlog || self.dice.one_in(40) => {
                let count = self.dice.seldom(12, &[limits::BACKLOG_BRIEFS_MAX + 1]);
                let briefs = 0..count.unwrap_or_else(|| self.dice.pick(&[1, 2, 4]));
                let briefs = briefs.map(|count| format!("Brief {event}.{count}"));
                AssignmentCommand::Queue(event.to_string(), briefs.collect())
            }
            10 if !takes_events => {
                let newest = assignment.assignment.latest().map_or(0, |firing| firing.number);
                AssignmentCommand::Cancel(newest.saturating_sub(self.dice.pick(&[0, 0, 1])))
            }
            1..6 => AssignmentCommand::Switch(AssignmentState::Active),
            6 if takes_events && self.dice.one_in(4) => {
                let flood = (0..=limits::WAITING_FIRINGS_MAX).map(|count| {
                    AssignmentCommand::Fire(Origin::Event, format!("{event}.{count}"))
                });
                return flood
                    .for_each(|order| self.server.receive(Message::Assignment(id.clone(), order)));
            }
            9 | 10 if takes_events => {
                let late = TimeDelta::minutes(self.dice.pick(&[1, 30, 600]));
                AssignmentCommand::FireLate(event.to_string(), self.server.now - late)
            }
            6..11 if takes_events => AssignmentCommand::Fire(Origin::Event, event.to_string()),
            6..9 => AssignmentCommand::Fire(Origin::Manual, event.to_string()),
            _ => return self.send_starts(),
        };
        self.send(Message::Assignment(id, order));
    }

    fn edit(&mut self) {
        let all = || self.server.assignments.values().map(|stored| &stored.assignment);
        let open = all().filter(|assignment| assignment.state() != AssignmentState::Closed);
        // Often one with several teams, which a lower `at_once` bears on.
        let busy = all().find(|assignment| assignment.live_teams().count() > 1);
        let busy = busy.filter(|_| self.dice.one_in(2));
        let Some(edited) = busy.or_else(|| self.dice.any(open)) else { return };
        // It follows only an older one, so that no cycle closes.
        let older = all().filter(|other| other.created_at() < edited.created_at());
        let leader = self.dice.any(older).map(|leader| leader.id().clone());
        // Often at the very time that it falls due, before the timer has seen that.
        let now = self.server.now;
        let soon = edited.view(now).next.filter(|next| *next < now + TimeDelta::hours(3));
        if let Some(next) = soon.filter(|_| self.dice.one_in(2)) {
            self.server.now = next.max(now);
        }
        let plan = self.dice.edited(edited.plan().clone(), self.server.now, leader);
        self.send(Message::Assignment(
            edited.id().clone(),
            AssignmentCommand::Edit(Box::new(plan)),
        ));
    }

    fn set_caps(&mut self) {
        let project = self.dice.pick(&[None, Some(PROJECTS[0]), Some(PROJECTS[1])]);
        let caps = self.dice.caps(self.server.auditor.caps.booked(self.server.now, project));
        self.server.set_caps(project, if self.dice.one_in(3) { Caps::default() } else { caps });
    }

    fn open_assignments(&self) -> impl Iterator<Item = &Assignment> {
        let all = self.server.assignments.values().map(|stored| &stored.assignment);
        all.filter(|assignment| assignment.state() != AssignmentState::Closed)
    }

    /// Adds an assignment, or now and then closes one to make room.
    fn renew_assignments(&mut self) {
        let open = Vec::from_iter(self.open_assignments().map(|machine| machine.id().clone()));
        match self.dice.any(open.iter().cloned()) {
            other if open.len() < OPEN_ASSIGNMENTS => {
                self.server.add_assignment(self.dice.plan(self.server.now, other));
            }
            Some(id) if self.dice.one_in(3) => {
                let started = self.server.teams.iter().filter(|(_, stored)| {
                    stored.origin.as_ref().is_some_and(|(starter, _)| *starter == id)
                });
                for team in Vec::from_iter(started.map(|(team, _)| team.clone())) {
                    self.send(Message::Team(team, Box::new(Command::CloseFollowUps)));
                }
                self.send(Message::Assignment(
                    id,
                    AssignmentCommand::Switch(AssignmentState::Closed),
                ));
            }
            _ => {}
        }
    }

    fn set_zone(&mut self) {
        self.server.set_zone(&self.dice.start().0);
        self.note("a new zone");
    }

    fn starts(&mut self) -> Vec<Message> {
        let all = self.server.assignments.values();
        let startable = all.filter_map(|stored| stored.assignment.startable());
        let start = |firing: &Firing| {
            let draft = (self.dice.team(), self.dice.governance());
            Message::Start(firing.assignment.clone(), firing.number, Box::new(draft))
        };
        startable.map(start).collect()
    }

    fn send_starts(&mut self) {
        self.starts().into_iter().for_each(|message| self.send(message));
    }

    fn pass_time(&mut self) {
        let now = self.server.now;
        let spans = if self.is_quiet {
            ["20m", "1h", "3h", "3h", "7h"]
        } else {
            ["1s", "1m", "4m", "4m", "11m"]
        };
        let later = now + self.dice.span(&spans);
        let due = self.server.next_due().map_or(later, |due| due.clamp(now, later));
        match self.dice.below(8) {
            // The timer is late, and messages come first.
            0 => return self.server.now = self.dice.pick(&[due, later]),
            1 => self.server.now = now.max(due - TimeDelta::nanoseconds(1)),
            2 => self.server.now = later,
            _ => self.server.now = due,
        }
        self.server.tick();
        self.server.silent.retain(|_, _| !self.dice.one_in(5));
        self.send_starts();
    }

    fn silence_host(&mut self) {
        self.server.silent.entry(self.dice.pick(&HOSTS)).or_insert(self.server.now);
    }

    fn restart(&mut self) {
        let has_snapshots = !self.dice.one_in(3);
        self.note(if has_snapshots { "restart: from snapshots" } else { "restart: from events" });
        self.server.now =
            self.server.now + self.dice.span(&["1s", "1s", "1s", "20m", "90m", "30h"]);
        self.server.restart(has_snapshots);
    }

    fn note(&mut self, situation: &str) {
        self.server.auditor.coverage.note(situation);
    }
}
