//! Runs the simulator from seeds, and checks that its auditor catches planted bugs.
//!
//! `KEDALIO_HISTORIES`, `KEDALIO_STEPS` and `KEDALIO_SEED` say how many histories, how long, and
//! from which seed on. `scripts/simulate` runs long ones.
#![cfg(test)]

use std::iter::repeat_with;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;

use kedalio_testkit::simulator::{Coverage, Dice, Fault, Simulation};
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};

const HISTORIES: u64 = 14;
const STEPS: u64 = 1500;

#[rustfmt::skip]
const WANTED: &[&str] = &[
    "restart: from events", "restart: from snapshots", "a host lost", "a lost run's work saved",
    "message: late", "message: overtaken", "message: a repeated command",
    "message: a repeated event",

    "refused: agents", "refused: closed", "refused: concurrent", "refused: conflict",
    "refused: cost", "refused: deadline", "refused: depth", "refused: ended",
    "refused: forbidden", "refused: not_resumable", "refused: passkey", "refused: follow_ups",
    "refused: queue_full", "refused: a stale start",

    "ending: done", "ending: expired", "ending: failed", "ending: lost", "ending: out_of_budget",
    "ending: stopped", "a third level", "an orphan", "a result passed on", "a release",
    "woken by a message", "resumed by a run", "resumed under an ended parent", "resumed with less",

    "request: serious", "moved: HolderGone", "moved: Opened", "moved: PassedUp",
    "moved: RulesChanged", "moved: Serious", "moved: TimedOut",
    "allowed by a run", "allowed by the owner", "allowed with a passkey", "denied by a rule",
    "denied by a run", "unanswered by a rule", "withdrawn by a rule",
    "a call settled as allow by an earlier answer", "a call settled as deny by an earlier answer",
    "a request turned serious", "a request beyond an ancestor", "a granted call turned serious",
    "a push held for an answer", "a push reported",
    "request: deferred", "a deferred call made again", "woken by an answer", "connection: Full",
    "connection: Download", "connection: Refused", "connection: allowed by an answer",

    "a warning", "woken by money", "woken at its usage limit", "starved", "an overrun",
    "a hold presumed spent, then settled", "a hold refused for an ancestor's cost",
    "a metered call settled",

    "delay: Overloaded", "delay: RateLimited", "delay: Gateway", "delay: Network", "delay: Engine",
    "delay: Background", "moved to the fallback account", "check: verified", "check: check failed",
    "check: unchecked", "failure: GaveUp", "failure: Blocked", "failure: Loop", "failure: Check",
    "failure: CheckNotRun", "rework: round 3",

    "follow-up: fired", "follow-up: started", "follow-up: waiting", "follow-up: missed",
    "follow-up: cancelled", "follow-up: left a part for another",
    "follow-up: under an ended parent", "follow-up: reopened its team",

    "firing from: Schedule", "firing from: Date", "firing from: Event", "firing from: Manual",
    "firing: chained", "firing: started", "firing: missed, NoHost", "firing: missed, ServerDown",
    "firing: skipped, Overlap", "firing: skipped, DailyCap", "firing: skipped, Paused",
    "firing: skipped, Closed", "a new zone", "due just after a clock change",

    "a late event: waiting", "a late event: missed",
    "edit: from cron", "edit: from at", "edit: from label", "edit: from webhook",
    "edit: from after", "edit: from mail", "edit: from calendar", "edit: to cron", "edit: to at",
    "edit: to label", "edit: to webhook", "edit: to after", "edit: to mail", "edit: to calendar",
    "edit: with a time due", "edit: in a pause", "edit: of the budget",
    "edit: of a waiting firing's grace",

    "firing from: Backlog", "firing: skipped, Cancelled", "edit: to backlog",
    "backlog: a start beside another", "backlog: paused with briefs",
    "backlog: at_once lowered below its teams",

    "cap: set", "cap: lowered", "cap: raised", "cap: removed", "cap: a hold beside another team's",
    "cap: refused a hold, overall, daily", "cap: refused a hold, overall, monthly",
    "cap: refused a hold, project, daily", "cap: refused a hold, project, monthly",
    "cap: refused a hold for another team's", "cap: room in a new day", "cap: room in a new month",
    "cap: its period moved with the zone", "cap: a run waits, as it is used up",
    "cap: a run waits for holds to end", "cap: a run woken by room",
    "cap: ended a run that held nothing", "firing: missed, SpendingCap",

    "ended in the last phase: holds", "ended in the last phase: requests",
    "ended in the last phase: follow-ups", "ended in the last phase: firings",
];

/// Plays one history and its last phase. A failure says what broke, and how to replay it.
fn play(seed: u64, steps: u64, fault: Option<Fault>) -> Result<Coverage, String> {
    let mut random = TestRng::from_seed(RngAlgorithm::ChaCha, &seed.to_le_bytes().repeat(4));
    let dice = Dice::new(repeat_with(move || random.next_u32() as u16));
    let (mut simulation, mut step) = (Simulation::new(dice, fault), 0);
    let played = catch_unwind(AssertUnwindSafe(|| {
        while step < steps {
            step += 1;
            simulation.step();
        }
        simulation.drain()
    }));
    played.map_err(|panic| {
        eprintln!("{}", simulation.failure_report());
        let words = panic.downcast_ref::<String>().map(String::as_str);
        let words = words.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default();
        format!(
            "seed {seed} fails at step {step}: {words}\nReplay it with: scripts/simulate {step} 1 {seed}"
        )
    })
}

#[test]
fn every_promise_holds_after_every_step_and_everything_ends() {
    let setting = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let (first, steps) = (setting("KEDALIO_SEED", 1), setting("KEDALIO_STEPS", STEPS));
    let histories = setting("KEDALIO_HISTORIES", HISTORIES);
    let (next, counts) = (AtomicU64::new(first), Mutex::new(Coverage::default()));
    let work = || {
        let seeds = repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        for seed in seeds.take_while(|seed| seed - first < histories) {
            let coverage = play(seed, steps, None).unwrap_or_else(|failure| panic!("{failure}"));
            coverage
                .0
                .iter()
                .for_each(|(situation, count)| counts.lock().unwrap().add(situation, *count));
        }
    };
    thread::scope(|scope| {
        (0..thread::available_parallelism().unwrap().get()).for_each(|_| drop(scope.spawn(work)));
    });

    let Coverage(counts) = counts.into_inner().unwrap();
    counts.iter().for_each(|(situation, count)| println!("{count:>10} {situation}"));
    let missed: Vec<_> = WANTED.iter().filter(|wanted| !counts.contains_key(**wanted)).collect();
    // A replay is one history, which need not reach everything.
    assert!(missed.is_empty() || histories == 1, "no history reached {missed:?}");
}

#[test]
fn the_auditor_catches_a_planted_fault_against_each_promise() {
    // The search starts at a seed that has shown the fault, which only saves time.
    for (fault, first, finding) in [
        (Fault::DropsDelegations, 1, "is not held to its levels"),
        (Fault::GrantsRefusedHolds, 1, "a hold passed the cost of"),
        (Fault::ForgesPasskeys, 15, "was allowed without its passkey"),
        (Fault::ForgetsCommits, 1, "a restart lost what was acknowledged"),
        (Fault::ForgetsKeys, 1, "a retry took effect twice"),
        (Fault::ForgetsDeliveries, 1, "an event made a second firing"),
        (Fault::SleepsThroughDueTimes, 1, "a due time made no firing"),
        (Fault::ForgetsFollowers, 3, "made no firing"),
        (Fault::EndsRunsUnsaved, 2, "ended before its work was saved"),
        (Fault::IgnoresReleases, 1, "left alone, these never end"),
        (Fault::TrustsAnyHost, 1, "a connection got the wrong access"),
        (Fault::ForgetsHolds, 12, "a hold passed a shared cap"),
        (Fault::QueuesBackwards, 2, "a brief is doubled or out of order"),
    ] {
        // One fault can break several promises, and the seed decides which comes first.
        let mut failures = (first..100).filter_map(|seed| play(seed, 400, Some(fault)).err());
        assert!(failures.any(|failure| failure.contains(finding)), "{fault:?} went unnoticed");
    }
}

#[test]
fn a_failure_replays_from_its_seed_and_step() {
    let fault = Some(Fault::DropsDelegations);
    let failure = play(1, STEPS, fault).unwrap_err();
    let replay: Vec<u64> = failure.rsplit(' ').take(3).map(|text| text.parse().unwrap()).collect();
    let (seed, step) = (replay[0], replay[2]);
    assert_eq!(play(seed, step, fault).unwrap_err(), failure);
}
