//! Property test of the rules suggested for generated calls, some of which carry a secret.

use kedalio_policy::{Call, Chain, Delegation, Verdict, suggest};
use proptest::prop_assert;
use serde_json::json;

use crate::context;
use crate::dice::{Dice, check};

const COMMANDS: &[&str] = &[
    "cargo test",
    "npm run lint",
    "gh pr view",
    "mytool",
    "mytool sync",
    "curl -s",
    "make",
    "uv run pytest",
    "python3 -m mytool",
    "node a.js",
];
/// Places that say that a value is secret, whatever it looks like.
const MARKED: &[&str] = &[
    "API_KEY=% @",
    "@ --password %",
    "@ --token=%",
    "@ -p%",
    "@ -p %",
    "@ -u dev:%",
    "@ login %",
    "@ set-secret db %",
    "@ -H 'Authorization: Bearer %'",
    "@ https://dev:%@a.test/",
    "@ TOKEN=%",
    "export TOKEN=%; @",
];
const UNMARKED: &[&str] = &["@ %", "@ a %", "@ -- %", "@ \"%\""];
const PASSWORDS: &[&str] = &["fakeword", "fake7", "fake-pass-phrase"];
const TOKENS: &[&str] = &["fake_9f8a7b6c", "FakeQwErTy", "fake-0123456789abcdef0123456789abcdef"];
const NAMES: &[&str] =
    &["a", "b c", "[id]", "(a)", "a)", "*", "a\\b", "!a", "{a,b}", "$a", "é", "a "];

fn call(dice: &mut Dice) -> Call {
    let (places, secrets) = match dice.roll(6) {
        0 => (&["@"][..], &[""][..]),
        1 => (MARKED, PASSWORDS),
        2 => (MARKED, TOKENS),
        3 => (UNMARKED, TOKENS),
        4 => {
            let url = dice.pick(&["https://%@a.test", "https://b.test/%", "https://a.test/?k=%"]);
            return Call::new("WebFetch", json!({"url": url.replace('%', dice.pick(TOKENS))}));
        }
        _ => {
            let start = dice.pick(&["", "~/", "/opt/"]);
            let path = start.to_owned() + &dice.some(1, 2, |dice| dice.pick(NAMES)).join("/");
            return Call::new("Write", json!({"file_path": path, "content": dice.pick(TOKENS)}));
        }
    };
    let line = dice.pick(places).replacen('@', dice.pick(COMMANDS), 1);
    Call::bash(line.replace('%', dice.pick(secrets)))
}

#[test]
fn suggestions_parse_back_cover_their_calls_and_contain_no_secret() {
    let tally = check(500, |dice, tally| {
        let (calls, context) = (dice.some(1, 6, call), context());
        let offered = suggest(&Chain::new([]), calls.iter().map(|call| (call, &context)));
        for suggestion in &offered {
            prop_assert!(!suggestion.rule.to_lowercase().contains("fake"), "{offered:?} {calls:?}");
        }
        let rules = offered.iter().map(|suggestion| suggestion.rule.clone());
        let level = Delegation::from_lists(rules, [], []).expect("allow rules always load");
        prop_assert!(level.warnings().is_empty(), "{:?}", level.warnings());

        let chain = Chain::new([level]);
        let is_allowed = |call: &&Call| chain.check(call, &context).verdict() == Verdict::Allow;
        let allowed = calls.iter().filter(is_allowed).count();
        prop_assert!(
            offered.iter().all(|offer| (1..=allowed).contains(&offer.calls)),
            "{offered:?}"
        );
        tally.add(if allowed == calls.len() { "all covered" } else { "some left" });
        Ok(())
    });
    assert!(tally.count("all covered") > tally.count("some left"), "{tally:?}");
}
