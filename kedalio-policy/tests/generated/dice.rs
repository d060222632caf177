//! The seeded random choices of the property tests. A failure shrinks towards the first choices.

use std::cell::RefCell;
use std::collections::BTreeMap;

use proptest::bool::weighted;
use proptest::collection::vec;
use proptest::prelude::{Strategy as _, any};
use proptest::test_runner::{Config, RngAlgorithm, RngSeed, TestCaseResult, TestError, TestRunner};

const ROLLS: usize = 600;

pub(crate) struct Dice(std::vec::IntoIter<u16>);

impl Dice {
    /// A number below `sides`. It is 0 once the rolls are used up, so every generator ends.
    pub(crate) fn roll(&mut self, sides: usize) -> usize {
        (usize::from(self.0.next().unwrap_or(0)) * sides) >> u16::BITS
    }

    pub(crate) fn one_in(&mut self, times: usize) -> bool {
        self.roll(times) == times - 1
    }

    pub(crate) fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.roll(items.len())].clone()
    }

    /// From `least` to `most` things.
    pub(crate) fn some<T>(
        &mut self,
        least: usize,
        most: usize,
        mut make: impl FnMut(&mut Self) -> T,
    ) -> Vec<T> {
        (0..least + self.roll(most - least + 1)).map(|_| make(self)).collect()
    }
}

/// How often each outcome was seen, so that a test can show that it did not pass vacuously.
#[derive(Debug, Default)]
pub(crate) struct Tally(BTreeMap<&'static str, usize>);

impl Tally {
    pub(crate) fn add(&mut self, outcome: &'static str) {
        *self.0.entry(outcome).or_default() += 1;
    }

    pub(crate) fn count(&self, outcome: &str) -> usize {
        self.0.get(outcome).copied().unwrap_or(0)
    }

    /// Asserts that each outcome makes up at least one in twenty of all.
    #[track_caller]
    pub(crate) fn has_plenty_of(&self, outcomes: &[&str]) {
        let all: usize = self.0.values().sum();
        assert!(outcomes.iter().all(|outcome| 20 * self.count(outcome) >= all), "{self:?}");
    }
}

/// Checks a claim on this many generated cases.
#[track_caller]
pub(crate) fn check(cases: u32, claim: impl Fn(&mut Dice, &mut Tally) -> TestCaseResult) -> Tally {
    let setting = |name| Some(std::env::var(name).ok()?.parse::<u32>().expect("it is a number"));
    let seed = setting("KEDALIO_SEED").unwrap_or(1);
    let config = Config {
        cases: setting("KEDALIO_CASES").unwrap_or(cases),
        rng_algorithm: RngAlgorithm::XorShift,
        rng_seed: RngSeed::Fixed(seed.into()),
        failure_persistence: None,
        max_shrink_iters: 4 * ROLLS as u32,
        ..Config::default()
    };
    let tally = RefCell::default();
    // Each roll shrinks in one step, to the first choice.
    let roll = (weighted(1.0), any::<u16>().no_shrink())
        .prop_map(|(is_kept, roll)| u16::from(is_kept) * roll);
    let outcome = TestRunner::new(config).run(&vec(roll, ROLLS), |rolls| {
        claim(&mut Dice(rolls.into_iter()), &mut tally.borrow_mut())
    });
    if let Err(TestError::Fail(reason, _) | TestError::Abort(reason)) = outcome {
        panic!("with seed {seed}: {reason}");
    }
    println!("{:?}", tally.borrow());
    tally.into_inner()
}
