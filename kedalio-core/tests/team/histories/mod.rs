//! Whole histories from a seed, audited after every step.
//!
//! `KEDALIO_HISTORIES` and `KEDALIO_SEED` run more of them, or other ones.

mod audit;
mod books;
mod dice;
mod journal;
mod moves;
mod rulings;
mod sights;

use std::cell::RefCell;

use proptest::collection::vec;
use proptest::prelude::{Strategy, any};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use self::books::Books;
use self::dice::Dice;
use self::moves::{Move, Player};
use self::sights::Sights;
use crate::harness::*;

const HISTORIES: u32 = 32;
const STEPS: usize = 80;

/// A team, and everything that is held up against it.
struct History {
    team: Team,
    now: Timestamp,
    /// Built from nothing but the events' JSON.
    replica: Team,
    books: Books,
    /// Commands with a key or an id that took effect, and their replies.
    keyed: Vec<(Command, Reply)>,
    sights: Sights,
}

impl History {
    fn start(spec: TeamSpec, governance: Governance) -> Self {
        let mut books = Books::new(&spec, &governance);
        let (team, events) = Team::start(dawn(), parse("t"), spec, governance).unwrap();
        events.iter().for_each(|event| books.enter(event, None));
        let replica = Team::replay(&through_json(&events)).unwrap();
        Self { team, now: dawn(), replica, books, keyed: Vec::new(), sights: Sights::default() }
    }

    fn play(&mut self, next: Move) {
        match next {
            Move::Give(command) => self.give(*command),
            Move::Repeat(which) => self.repeat(which),
            Move::Drift(until) => self.now = until,
            Move::Wake(at) => self.wake(at),
        }
    }

    fn give(&mut self, command: Command) {
        let before = self.team.clone();
        let handled = self.team.handle(self.now, command.clone());
        self.sights.of_command(&command, &handled);
        let Handled { reply, events } = match handled {
            Ok(handled) => handled,
            Err(refusal) => {
                assert_eq!(self.team, before, "a refusal changed the team");
                return rulings::check_refusal(&self.books, &command, &refusal);
            }
        };
        rulings::check_reply(&self.books, self.now, &command, &reply);
        if events.is_empty() {
            assert_eq!(self.team, before, "a change was not recorded");
        } else {
            self.audit(&events, Some(&command));
        }
        self.books.check_booked(&command);
        if !events.is_empty() && is_keyed(&command) {
            self.keyed.push((command, reply));
            self.repeat(self.keyed.len() - 1);
        }
    }

    fn repeat(&mut self, which: usize) {
        let Some((command, reply)) = self.keyed.get(which % self.keyed.len().max(1)) else {
            return;
        };
        let again = self.team.handle(self.now, command.clone()).unwrap();
        assert_eq!((again.events, &self.team), (Vec::new(), &self.replica), "a repeat took effect");
        match (&again.reply, reply) {
            // The verdict may have turned serious since.
            (Reply::Ruled(again), Reply::Ruled(first)) => assert_eq!(again.request, first.request),
            (again, first) => assert_eq!(again, first),
        }
    }

    fn wake(&mut self, at: Timestamp) {
        self.now = self.now.max(at);
        let is_due = self.team.poll_timeout().is_some_and(|due| due <= self.now);
        let events = self.team.handle_timeout(self.now);
        assert_eq!(!events.is_empty(), is_due, "poll_timeout was not honest");
        self.audit(&events, None);
    }

    fn audit(&mut self, events: &[Event], command: Option<&Command>) {
        let before = audit::Before::of(&self.books);
        for event in events {
            self.sights.of_event(&self.books, event);
            self.books.enter(event, command);
        }
        audit::check(&self.books, &self.team, self.now);
        before.check_no_money_was_made(&self.books, command);
        rulings::check_chains(&self.books, &self.team, events);

        self.replica = self.replica.clone().caught_up(&through_json(&events.to_vec())).unwrap();
        assert_eq!(self.replica, self.team, "the events give another team");
        assert_eq!(through_json(&self.team), self.team, "the snapshot gives another team");
    }

    /// Left alone with its timers and its host, every team ends, with nothing left open.
    fn drain(&mut self) {
        while let Some(due) = self.team.poll_timeout() {
            self.wake(due);
        }
        for run in self.team.view().runs.into_iter().filter(|it| it.ending.is_some()) {
            self.give(Command::Release {
                run: run.id,
                host: HOST.into(),
                commit: None,
                problem: None,
            });
        }
        assert!(!self.team.is_live());
        assert_eq!(self.team.run(&self.team.lead()).unwrap().held, Usd::ZERO);
        assert_eq!(self.team.pending_requests().count(), 0);
    }
}

fn is_keyed(command: &Command) -> bool {
    match command {
        Command::Call { .. } | Command::Hold { .. } | Command::Spend { .. } => true,
        Command::Answer { .. } | Command::PassUp { .. } => true,
        Command::StartChild { child, .. } => child.key.is_some(),
        Command::Fund { extension, .. } | Command::Resume { extension, .. } => {
            extension.key.is_some()
        }
        Command::Send { key, .. } => key.is_some(),
        _ => false,
    }
}

#[test]
fn every_promise_holds_after_every_step_of_every_history() {
    let setting = |name| std::env::var(name).ok();
    let cases = setting("KEDALIO_HISTORIES").map_or(HISTORIES, |it| parse(&it));
    let rng_seed = RngSeed::Fixed(setting("KEDALIO_SEED").map_or(1, |it| parse(&it)));
    let config = Config { cases, rng_seed, failure_persistence: None, ..Config::default() };
    let sights = RefCell::new(Sights::default());

    let rolls = || any::<[u16; 16]>().prop_map(Dice::new);
    let outcome = TestRunner::new(config).run(&(rolls(), vec(rolls(), 0..2 * STEPS)), |rolls| {
        let (mut opening, steps) = rolls;
        let mut history = History::start(opening.team(), opening.governance());
        for dice in steps {
            let next =
                Player { dice, books: &history.books, team: &history.team, now: history.now };
            history.play(next.choose());
        }
        sights.borrow_mut().add(std::mem::take(&mut history.sights));
        history.drain();
        Ok(())
    });
    outcome.unwrap();
    sights.borrow().check_all_were_reached();
}

#[test]
#[should_panic(expected = "a hold passed the cost of t-1")]
fn the_auditor_notices_a_hold_that_the_machine_should_have_refused() {
    let mut history = History::start(TeamSpec::new("Lead the work"), Governance::default());
    let change = Change::Held { run: parse("t-1"), id: "h".into(), max: usd("11") };
    history.audit(&[Event { at: dawn(), change }], None);
}
