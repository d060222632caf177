//! Tests of turning an engine's running totals into amounts to book.

use kedalio_core::metering::{Reading, RunningTotal, Usage};
use kedalio_testkit::team::usd;

fn reading(output: u64, cost: &str) -> Reading {
    Reading { usage: Usage { output, ..Usage::default() }, cost: usd(cost) }
}

#[test]
fn a_counter_that_was_reset_counts_from_zero_again() {
    let booked = |costs: [&str; 3]| {
        let mut total = RunningTotal::default();
        costs.map(|cost| total.advance("session", reading(0, cost)).cost.to_string())
    };
    assert_eq!(booked(["0.10", "0", "0.30"]), ["0.10", "0.00", "0.30"]);
    assert_eq!(booked(["0.30", "0.10", "0.15"]), ["0.30", "0.10", "0.05"]);
}

#[test]
fn only_the_growth_past_the_baseline_of_the_same_key_is_new() {
    let mut total = RunningTotal::from_iter([("a".to_owned(), reading(100, "1"))]);
    assert_eq!(total.growth("a", reading(130, "1.25")), reading(30, "0.25"));
    assert_eq!(total.advance("a", reading(150, "1.50")), reading(50, "0.50"));
    assert_eq!(total.advance("a", reading(150, "1.50")), Reading::default());
    assert_eq!(total.advance("b", reading(200, "2")), reading(200, "2"));
    assert_eq!(total.advance("a", reading(10, "2")), reading(10, "2"));
}
