//! One installation on a virtual clock: its teams, assignments and follow-ups, its owner, agents
//! and hosts, and what goes wrong around them. The fuzzer drives it too.
#![allow(
    missing_debug_implementations,
    reason = "a failure is shown by `Simulation::failure_report`"
)]

mod auditor;
mod dice;
mod ending;
mod fault;
mod network;
mod player;
mod prelude;
mod server;
mod setups;
mod store;
pub mod walker;

pub use self::auditor::Coverage;
pub use self::dice::Dice;
pub use self::fault::Fault;
use self::network::{Flight, Message, Network, Order};
use self::player::Player;
use self::prelude::*;
use self::server::Server;

const OPEN_ASSIGNMENTS: usize = 4;
/// Teams that are over are archived past this many, so a few remain to be resumed.
const TEAMS_KEPT: usize = 6;

pub struct Simulation {
    pub dice: Dice,
    server: Server,
    network: Network,
    dawn: Timestamp,
    /// The team whose agents act. Staying with one lets its tree grow deep.
    focus: TeamId,
    /// In a lull, hours pass and agents do little but finish.
    is_lull: bool,
}

impl Simulation {
    pub fn new(mut dice: Dice, fault: Option<Fault>) -> Self {
        let (zone, now) = dice.dawn();
        let mut server = Server::new(now, zone, fault);
        let focus = server.start_team((dice.team(), dice.governance()));
        let mut simulation =
            Self { dice, server, network: Network::default(), dawn: now, focus, is_lull: false };
        (0..OPEN_ASSIGNMENTS).for_each(|_| simulation.renew_assignments());
        simulation
    }

    /// One message sent or delivered, one passing of time, or one fault.
    pub fn step(&mut self) {
        self.note("steps");
        if self.dice.one_in(if self.is_lull { 40 } else { 250 }) {
            self.is_lull = !self.is_lull;
        }
        if self.dice.one_in(3)
            && let Some(flight) = self.network.arrival(&mut self.dice, self.server.now)
        {
            return self.land(flight);
        }
        let passing_below = if self.is_lull { 110 } else { 32 };
        match self.dice.below(200) {
            0 => self.restart(),
            1 | 2 => self.silence_host(),
            3 if self.dice.one_in(2) => self.set_zone(),
            3..8 => self.renew_assignments(),
            8..18 => self.order(),
            roll if roll < passing_below => self.pass_time(),
            _ => self.act(),
        }
    }

    /// The stored events of the machine that was audited last, and what it was given then.
    pub fn failure_report(&self) -> String {
        let Server { teams, assignments, auditor, now, .. } = &self.server;
        let teams = teams.iter().map(|(id, it)| (id.as_str(), &it.log));
        let mut logs = teams.chain(assignments.iter().map(|(id, it)| (id.as_str(), &it.log)));
        let log = logs.find(|(id, _)| *id == auditor.subject).map(|it| it.1.join("\n"));
        format!("{}\nand then, at {now}: {:?}", log.unwrap_or_default(), auditor.command)
    }

    fn send(&mut self, message: Message) {
        if let Some(message) = self.network.send(&mut self.dice, self.server.now, message) {
            self.server.receive(message);
        }
    }

    fn land(&mut self, Flight { message, sent_at, is_overtaken, .. }: Flight) {
        let coverage = &mut self.server.auditor.coverage;
        coverage.note_if(sent_at < self.server.now, "message: late");
        coverage.note_if(is_overtaken, "message: overtaken");
        self.server.receive(message);
    }

    fn act(&mut self) {
        let is_live = self.server.teams.get(&self.focus).is_some_and(|it| it.team.is_live());
        let timeout = if is_live && !self.is_lull { 100 } else { 3 };
        if !self.server.teams.contains_key(&self.focus) || self.dice.one_in(timeout) {
            self.refocus();
        }
        let Server { teams, auditor, silent, now, .. } = &self.server;
        let team = &teams[&self.focus].team;
        let host = team.host().unwrap_or(self.dice.pick(&HOSTS));
        let player = Player {
            dice: &mut self.dice,
            books: &auditor.teams[&self.focus].books,
            team,
            host: Some(host).filter(|it| !silent.contains_key(it)),
            now: *now,
        };
        let command = player.choose(self.is_lull);
        self.send(Message::Team(self.focus.clone(), Box::new(command)));
    }

    /// Turns to a team that has work left, or to any, or starts one by hand.
    fn refocus(&mut self) {
        self.archive(TEAMS_KEPT);
        let takes_any = self.dice.one_in(6);
        let teams = self.server.teams.values().map(|it| &it.team);
        let busy =
            teams.filter(|it| takes_any || it.is_live() || !self.server.duties(it).is_empty());
        self.focus = match self.dice.any(busy) {
            Some(team) => team.id().clone(),
            None => self.server.start_team((self.dice.team(), self.dice.governance())),
        };
    }

    fn order(&mut self) {
        let Some(assignment) = self.dice.any(self.server.assignments.values()) else { return };
        let (id, when) = (assignment.assignment.id().clone(), &assignment.assignment.plan().when);
        let (has_hook, event) = (matches!(when, When::Webhook { .. }), self.network.sent);
        let order = match self.dice.below(12) {
            0 => Order::Switch(AssignmentState::Paused),
            1..6 => Order::Switch(AssignmentState::Active),
            6 | 7 if has_hook && self.dice.one_in(4) => {
                let flood = (0..=limits::WAITING_FIRINGS_MAX)
                    .map(|it| Order::Fire(Origin::Event, format!("{event}.{it}")));
                return flood
                    .for_each(|it| self.server.receive(Message::Assignment(id.clone(), it)));
            }
            6..11 if has_hook => Order::Fire(Origin::Event, event.to_string()),
            6..9 => Order::Fire(Origin::Manual, event.to_string()),
            _ => return self.send_starts(),
        };
        self.send(Message::Assignment(id, order));
    }

    fn open_assignments(&self) -> impl Iterator<Item = &Assignment> {
        let all = self.server.assignments.values().map(|it| &it.assignment);
        all.filter(|it| it.state() != AssignmentState::Closed)
    }

    /// Adds an assignment, or now and then closes one to make room.
    fn renew_assignments(&mut self) {
        let open = Vec::from_iter(self.open_assignments().map(|it| it.id().clone()));
        match self.dice.any(open.iter().cloned()) {
            other if open.len() < OPEN_ASSIGNMENTS => {
                self.server.add_assignment(self.dice.plan(self.server.now, other));
            }
            Some(id) if self.dice.one_in(3) => {
                let started = self
                    .server
                    .teams
                    .iter()
                    .filter(|(_, it)| it.origin.as_ref().is_some_and(|it| it.0 == id));
                for team in Vec::from_iter(started.map(|(team, _)| team.clone())) {
                    self.send(Message::Team(team, Box::new(Command::CloseFollowUps)));
                }
                self.send(Message::Assignment(id, Order::Switch(AssignmentState::Closed)));
            }
            _ => {}
        }
    }

    fn set_zone(&mut self) {
        // A day of the daily cap is known by its first start, which no earlier day's may share.
        self.server.now += TimeDelta::microseconds(1);
        self.server.zone = self.dice.dawn().0;
        for id in Vec::from_iter(self.server.assignments.keys().cloned()) {
            self.server.receive(Message::Assignment(id, Order::Rezone(self.server.zone.clone())));
        }
        self.note("a new zone");
    }

    fn starts(&mut self) -> Vec<Message> {
        let all = self.server.assignments.values();
        let startable = all.filter_map(|it| it.assignment.startable());
        let start = |it: &Firing| {
            let draft = (self.dice.team(), self.dice.governance());
            Message::Start(it.assignment.clone(), it.number, Box::new(draft))
        };
        startable.map(start).collect()
    }

    fn send_starts(&mut self) {
        self.starts().into_iter().for_each(|it| self.send(it));
    }

    fn pass_time(&mut self) {
        let now = self.server.now;
        let spans = match self.is_lull {
            true => ["20m", "1h", "3h", "3h", "7h"],
            false => ["1s", "1m", "4m", "4m", "11m"],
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
