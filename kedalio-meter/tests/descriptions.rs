//! Tests of model calls that a framework describes.
#![cfg(test)]

use kedalio_core::Usd;
use kedalio_core::metering::{Caching, CostBound, Price, Prompt, Rates, Tokens};
use kedalio_meter::{Description, Exchange, History, Settlement};
use serde_json::{Value, from_value, json};

fn bound(settings: Value, turns: &[&Value]) -> (Prompt, CostBound) {
    let description = json!({ "model": "m", "settings": settings, "turns": turns });
    from_value::<Description>(description).unwrap().into_bound()
}

/// Settles a call with a limit of 1,000 tokens, at a dollar for a million of either kind.
fn settle(history: &mut History, turns: &[&Value], end: impl FnOnce(&mut Exchange)) -> Settlement {
    let (prompt, mut cost_bound) = bound(json!({}), turns);
    cost_bound.input_tokens = history.bound(&prompt).tokens;
    let price = Price::new("m", Rates::new(Usd::dollars(1), Usd::dollars(1)));
    let mut exchange = Exchange::new(prompt, cost_bound, price, 1_000);
    end(&mut exchange);
    exchange.settle(history)
}

fn used(usage: Value) -> impl FnOnce(&mut Exchange) {
    |exchange| exchange.report(from_value(usage).unwrap())
}

#[test]
fn what_was_counted_before_is_not_estimated_again() {
    let (mut history, long) =
        (History::default(), json!({ "kind": "text", "content": "a".repeat(40_000) }));
    let booked = settle(
        &mut history,
        &[&long],
        used(json!({ "input": 900, "output": 100, "seals": ["s"] })),
    );
    assert_eq!((booked.cost, booked.estimate), (Usd::nanos(1_000_000), false));
    assert_eq!(booked.tokens, Some(Tokens { input: 900, output: 100 }));

    let tokens = |next: Value| history.bound(&bound(json!({}), &[&long, &next]).0).tokens;
    let thought = |seal| json!({ "kind": "thinking", "content": "", "seal": seal });
    assert!(tokens(thought("s")).is_some_and(|tokens| (1_000..2_100).contains(&tokens)));
    assert_eq!(tokens(thought("from before a restart")), None);
    assert_eq!(tokens(json!({ "kind": "other", "content": "a PDF" })), None);
}

#[test]
fn only_a_refusal_is_free_and_any_other_end_with_no_count_is_booked_at_its_worst() {
    let hello = json!({ "kind": "text", "content": "Hello" });
    let after =
        |status| settle(&mut History::default(), &[&hello], |it| it.fail_with_status(status));
    let worst = settle(&mut History::default(), &[&hello], |_| {});
    assert!(worst.estimate && worst.cost > Usd::nanos(2_000_000));
    assert_eq!([400, 429, 529].map(|status| after(status).cost), [Usd::ZERO; 3]);
    assert_eq!([408, 500, 504].map(|status| after(status).cost), [worst.cost; 3]);
    for usage in
        [json!({ "input": 0, "output": 0 }), json!({ "input": 5, "output": 1, "cache_read": 9 })]
    {
        assert_eq!(settle(&mut History::default(), &[&hello], used(usage)).cost, worst.cost);
    }
}

#[test]
fn a_cache_of_an_hour_is_held_at_its_own_rate() {
    assert_eq!(bound(json!({ "cache": { "ttl": "1h" } }), &[]).1.caching, Caching::WriteHour);
    assert_eq!(bound(json!({ "cache": true }), &[]).1.caching, Caching::Write);
}
