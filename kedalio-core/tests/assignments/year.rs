//! Whole histories from a seed, held to a walker that reads the clock every minute.

use std::collections::BTreeMap;

use chrono::{NaiveDateTime, TimeDelta};
use kedalio_core::assignment::{Assignment, AssignmentState, FiringState, Hindrance, Origin, Plan};
use kedalio_core::time::Zone;
use kedalio_core::{Outcome, Timestamp, Usd};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::harness::{Bench, at, cron, occurrence, seeded, zone};
use crate::walker::{MINUTE, Walker, wall};

const ZONES: [&str; 5] =
    ["Europe/Rome", "America/New_York", "Australia/Lord_Howe", "America/Santiago", "Asia/Tokyo"];
const SCHEDULES: [&str; 5] =
    ["30 2 * * *", "0 0,2,8 * * 1-5", "15 */3 * * *", "*/30 1-2 * * *", "0 9 13 * 5"];

#[derive(Clone, Debug)]
enum Move {
    Wait(i32),
    Downtime(i32),
    Host(bool),
    EndTeams(u64),
    Rezone(&'static str),
    Pause(i32),
    RunNow,
    Event,
}

fn moves() -> impl Strategy<Value = Move> {
    prop_oneof![
        30 => (1..900).prop_map(Move::Wait),
        3 => prop_oneof![0..90, 0..4000].prop_map(Move::Downtime),
        6 => prop::bool::weighted(0.8).prop_map(Move::Host),
        25 => (0..10_u64).prop_map(Move::EndTeams),
        1 => prop::sample::select(&ZONES[..]).prop_map(Move::Rezone),
        1 => (0..2000).prop_map(Move::Pause),
        2 => Just(Move::RunNow),
        2 => Just(Move::Event),
    ]
}

struct Simulation {
    bench: Bench,
    zone: Zone,
    walker: Walker,
    /// The due times that the walker has seen.
    due: Vec<Timestamp>,
    last_wall: Option<NaiveDateTime>,
    unscheduled: usize,
}

impl Simulation {
    fn new(schedule: &str, zone_name: &str, start: &str) -> Self {
        let plan = Plan { daily_cap: Usd::dollars(25), ..cron(schedule) };
        let (bench, zone) = (Bench::new(plan, zone_name, start), zone(zone_name));
        let walker = Walker::new(schedule, &zone, bench.now);
        Self { bench, zone, walker, due: Vec::new(), last_wall: None, unscheduled: 0 }
    }

    /// Walks through the coming minutes, and gives the last.
    fn walk(&mut self, minutes: i32) -> Timestamp {
        let now = self.bench.now;
        for minute in (1..=minutes).map(|count| now + MINUTE * count) {
            if self.walker.step(&self.zone, minute) {
                self.due.push(minute);
                self.last_wall = Some(wall(&self.zone, minute));
            }
        }
        now + MINUTE * minutes
    }

    fn make(&mut self, next: Move) {
        match next {
            Move::Wait(minutes) => {
                let end = self.walk(minutes);
                self.bench.run_until(end);
            }
            Move::Downtime(minutes) => {
                let end = self.walk(minutes);
                self.bench.down_until(end);
            }
            Move::Host(is_online) => {
                self.bench.has_host = is_online;
                self.bench.start_all();
            }
            Move::EndTeams(dollars) => {
                let live = self.bench.assignment.live_teams();
                let live: Vec<u64> = live.map(|it| it.as_str()[1..].parse().unwrap()).collect();
                for number in live {
                    self.bench.spend(number, dollars);
                    self.bench.finish(number, Outcome::Done);
                }
            }
            Move::Rezone(name) => {
                self.zone = zone(name);
                self.bench.give(|it, now| Ok(it.rezone(now, &self.zone))).unwrap();
                self.walker.move_to(&self.zone, self.bench.now, self.last_wall);
            }
            Move::Pause(minutes) => {
                self.bench.give(Assignment::pause).unwrap();
                assert_eq!(self.bench.assignment.state(), AssignmentState::Paused);
                self.bench.run_until(self.bench.now + MINUTE * minutes);
                self.bench.give(Assignment::resume).unwrap();
                self.walker.move_to(&self.zone, self.bench.now, self.last_wall);
            }
            Move::RunNow => {
                self.bench.give(Assignment::run_now).unwrap();
                self.unscheduled += 1;
            }
            Move::Event => {
                let event = occurrence(&self.unscheduled.to_string());
                self.bench.give(|it, now| it.fire(now, &event)).unwrap();
                self.unscheduled += 1;
            }
        }
        assert!(self.bench.assignment.view(self.bench.now).charged_today <= Usd::dollars(25));
    }

    /// Closes the assignment, checks its whole history, and counts its firings by their end.
    fn audit(mut self) -> BTreeMap<String, usize> {
        self.bench.give(|it, now| Ok(it.close(now))).unwrap();
        let Bench { assignment, firings, teams, log, .. } = &self.bench;
        let scheduled = firings.values().filter(|it| it.origin == Origin::Schedule);
        assert_eq!(scheduled.map(|it| it.due).collect::<Vec<_>>(), self.due);
        assert!(firings.keys().copied().eq(1..=(self.due.len() + self.unscheduled) as u64));

        let log = serde_json::to_string(log).unwrap();
        let log: Vec<_> = serde_json::from_str(&log).unwrap();
        assert_eq!(Assignment::replay(&log).as_ref(), Ok(assignment));

        let mut started: Vec<_> = firings.values().filter(|it| it.team.is_some()).collect();
        started.sort_by_key(|it| {
            (it.started_at, it.origin == Origin::Manual, it.outcome.is_none(), it.changed_at)
        });
        let mut busy_until = Timestamp::MIN_UTC;
        for firing in started {
            let start = firing.started_at.unwrap();
            assert!(firing.origin != Origin::Schedule || start - firing.due < TimeDelta::hours(1));
            assert!(start >= busy_until || firing.origin == Origin::Manual, "{firing:?} overlaps");
            busy_until =
                busy_until.max(firing.outcome.map_or(self.bench.now, |_| firing.changed_at));
        }

        let mut ends = BTreeMap::new();
        for firing in firings.values() {
            let has_team = teams.contains_key(&firing.number);
            match (firing.state, firing.reason) {
                (FiringState::Started, None) => assert!(has_team),
                (FiringState::Missed, Some(Hindrance::NoHost | Hindrance::ServerDown))
                | (FiringState::Skipped, Some(_)) => assert!(!has_team),
                _ => panic!("{firing:?} has no end"),
            }
            let name = firing.reason.map_or("Started".to_owned(), |reason| format!("{reason:?}"));
            *ends.entry(name).or_default() += 1;
        }
        ends
    }
}

#[test]
fn a_year_gives_exactly_one_firing_for_each_due_time() {
    let mut runner = TestRunner::new(seeded(1));
    let (mut ends, moves) = (BTreeMap::<_, usize>::new(), moves());
    for (schedule, zone_name) in SCHEDULES.into_iter().zip(ZONES) {
        let mut simulation = Simulation::new(schedule, zone_name, "2027-01-01T00:00");
        while simulation.bench.now < at("2028-01-01T00:00") {
            simulation.make(moves.new_tree(&mut runner).unwrap().current());
        }
        for (end, count) in simulation.audit() {
            *ends.entry(end).or_default() += count;
        }
    }
    println!("{ends:?}");
    for end in ["Started", "NoHost", "ServerDown", "Overlap", "DailyCap"] {
        assert!(ends.get(end) >= Some(&10), "the year has too few of {end}: {ends:?}");
    }
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn any_history_around_a_clock_change_has_one_firing_for_each_due_time(
        schedule in prop::sample::select(&SCHEDULES[..4]),
        start in prop::sample::select(&["2027-03-27T00:00", "2027-10-30T00:00"][..]),
        moves in prop::collection::vec(moves(), 20..50),
    ) {
        let mut simulation = Simulation::new(schedule, "Europe/Rome", start);
        moves.into_iter().for_each(|next| simulation.make(next));
        simulation.audit();
    }
}
