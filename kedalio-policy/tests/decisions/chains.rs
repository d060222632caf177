//! Tests of a chain's levels, the owner's rules, and explanations.

use kedalio_policy::{Call, Chain, Reason, Restrictions, Verdict};
use serde_json::{Value, json};

use crate::{call, chain, check, guarded, local};

/// The reasons behind a verdict, each as `part | level | rule | text`.
#[track_caller]
fn explains(chain: &Chain, command: &str, expected: &[&str]) {
    let show = |Reason { part, level, rule, text, .. }| {
        let level = level.map_or("-".to_owned(), |level: usize| level.to_string());
        format!("{part} | {level} | {} | {text}", rule.unwrap_or("-".to_owned()))
    };
    let reasons = chain.check(&call(command), &guarded()).reasons();
    assert_eq!(reasons.into_iter().map(show).collect::<Vec<_>>(), expected);
}

#[test]
fn every_level_must_allow_every_part() {
    check(
        json!([{"allow": ["Bash(just:*)", "Edit(/out/**)"]}, {"allow": ["Bash(just test:*)", "Bash(make)", "Edit(*.log)"]}]),
        "
        allow just test > out/run.log 2>&1
        ask   just test > run.log
        ask   just build
        ask   make
        ",
    );
    check(json!([]), "allow ls\nask make");
    check(json!([{"defaultMode": "acceptEdits"}, {}]), "ask @Write a");
}

#[test]
fn the_strictest_rule_wins_at_whichever_level_it_stands() {
    for (strict, lenient) in [("deny", "serious"), ("deny", "ask"), ("serious", "ask")] {
        let level = |list: &str| json!({list: ["Bash(make:*)", "Read(a)", "WebSearch"]});
        let table = format!("{strict} make\n{strict} @Read a\n{strict} @WebSearch");
        check(json!([level(strict), level(lenient)]), &table);
        check(json!([level(lenient), level(strict)]), &table);
    }
}

#[test]
fn of_equally_strict_rules_a_sure_one_is_cited_and_then_the_highest() {
    let chain = chain(json!([{"ask": ["Bash(make ship)"]}, {"ask": ["Bash(make:*)"]}]));
    explains(&chain, "make ship", &["make ship | 0 | Bash(make ship) | matches this ask rule"]);
    explains(&chain, "make $A", &["make $A | 1 | Bash(make:*) | matches this ask rule"]);
}

#[test]
fn of_equally_strict_rules_one_on_a_path_is_cited_before_one_on_a_redirection() {
    let chain = chain(json!({"deny": ["Bash(> /tmp/a)", "Edit(//tmp/a)"]}));
    explains(&chain, "ls > /tmp/a", &["write /tmp/a | 0 | Edit(//tmp/a) | matches this deny rule"]);
}

#[test]
fn a_malformed_call_is_denied_with_its_tool_and_otherwise_told_its_fault() {
    let (call, context) = (Call::new("Bash", json!({})), local());
    let ruling = |list: &str| {
        let chain = chain(json!({list: ["Bash"]}));
        let decision = chain.check(&call, &context);
        (decision.verdict(), decision.reasons().remove(0).text)
    };
    assert_eq!(ruling("deny").0, Verdict::Deny);
    assert_eq!(ruling("serious").0, Verdict::Serious);
    let told = (Verdict::Ask, call.validate().unwrap_err().to_string());
    assert_eq!([ruling("ask"), ruling("allow")], [told.clone(), told]);
}

#[test]
fn a_denial_cites_the_level_that_wrote_it() {
    let chain = chain(json!([{"deny": ["Bash(npm publish:*)"]}, {"allow": ["Bash"]}]));
    let reason = "npm publish --dry-run | 0 | Bash(npm publish:*) | matches this deny rule";
    explains(&chain, "ls && npm publish --dry-run", &[reason]);
}

#[test]
fn a_question_names_only_the_part_that_lacks_a_rule() {
    let chain = chain(json!({"allow": ["Bash(cargo test:*)"]}));
    explains(
        &chain,
        "cargo test > out/run.log",
        &["write /srv/runs/a/work/out/run.log | 0 | - | no rule covers this"],
    );
    explains(
        &chain,
        "PATH=./bin cargo test",
        &["PATH=./bin cargo test | 0 | - | no rule covers this: it sets PATH"],
    );
    explains(
        &chain,
        "cargo test",
        &["cargo test | 0 | Bash(cargo test:*) | matches this allow rule"],
    );
    explains(
        &chain,
        "git push up @:main",
        &["git push up @:main | - | - | pushes to the protected branch main"],
    );
}

#[test]
fn the_owners_rules_restrict_and_need_not_allow() {
    let owner = |rules: Value| Restrictions::from_value(&rules).expect("the rules load");
    let chain = chain(json!({"allow": ["Bash"]}))
        .restricted_by(owner(json!({"serious": ["Bash(make ship)"]})))
        .restricted_by(owner(json!({"ask": ["Bash(just ship)"]})));
    explains(
        &chain,
        "make ship",
        &["make ship | - | Bash(make ship) | matches the owner's serious rule"],
    );
    explains(
        &chain,
        "just $A",
        &["just $A | - | Bash(just ship) | could match the owner's ask rule when it runs"],
    );
    assert_eq!(chain.check(&call("make"), &local()).verdict(), Verdict::Allow);
}

#[test]
fn a_restricted_call_is_told_from_one_that_lacks_a_rule() {
    let chain = chain(json!({"ask": ["Bash(make ship)"]}));
    let is_restricted = |text| chain.check(&call(text), &local()).is_restricted();
    assert_eq!(
        ["make", "make ship", "make $A", "make '"].map(is_restricted),
        [false, true, true, true]
    );
}

#[test]
fn a_chain_can_be_shared_between_threads() {
    let chain = chain(json!({}));
    let decide = || chain.check(&call("ls"), &local()).verdict();
    assert_eq!(std::thread::scope(|scope| scope.spawn(decide).join()).ok(), Some(Verdict::Allow));
}
