//! Tests of typed reasons: their kinds, their JSON, and loading those that other versions stored.

use kedalio_policy::{Call, Message as _, Part, Reason, ReasonKind, Uncertainty, Verdict};
use serde_json::{Value, json};

use crate::{call, chain, guarded};

fn reloaded(stored: &Value) -> Reason {
    let reason: Reason = serde_json::from_str(&stored.to_string()).expect("it loads");
    assert_eq!(&json!(reason), stored);
    reason
}

#[test]
fn a_reason_has_its_kind_and_fields_beside_its_text() {
    let owners = serde_json::from_value(json!({"deny": ["Bash(dd:*)"]})).unwrap();
    let chain = chain(json!({"allow": ["Bash(make:*)"], "ask": ["Bash(npm publish:*)"]}));
    let (chain, context) = (chain.restricted_by(owners), guarded());
    for (text, expected) in [
        ("make", json!({"kind": "matches_rule", "list": "allow", "owner": false})),
        ("dd", json!({"kind": "matches_rule", "list": "deny", "owner": true})),
        ("npm $(make)", json!({"kind": "may_match_rule", "list": "ask", "owner": false})),
        ("curl example.test", json!({"kind": "no_rule"})),
        ("LD_PRELOAD=x make", json!({"kind": "no_rule_for_variable", "variable": "LD_PRELOAD"})),
        ("@Edit /opt/a", json!({"kind": "no_rule_for_file", "writes": true, "path": "/opt/a"})),
        ("git push origin main", json!({"kind": "protected_branch", "branch": "main"})),
        ("cat /etc/kedalio/token", json!({"kind": "touches_host_token"})),
        ("make (", json!({"kind": "shell_syntax"})),
        ("@Read {}", json!({"kind": "missing_input", "tool": "Read", "field": "file_path"})),
    ] {
        let reason = chain.check(&call(text), &context).reasons().remove(0);
        let mut fields = json!(reason);
        assert_eq!(reloaded(&fields), reason);
        let common = ["part", "level", "rule", "text"];
        fields.as_object_mut().unwrap().retain(|name, _| !common.contains(&name.as_str()));
        assert_eq!(fields, expected, "{text}");
    }
}

#[test]
fn a_reason_from_another_version_loses_nothing() {
    for (more, kind) in [
        (json!({}), None),
        (json!({"kind": "moon_phase", "phase": {"days": [3]}}), None),
        (json!({"kind": "protected_branch", "branch": 7}), None),
        (json!({"kind": "shell_syntax", "line": 7}), Some(Uncertainty::ShellSyntax.into())),
    ] {
        let mut stored = json!({"part": "make", "level": 1, "rule": null, "text": "as it was"});
        stored.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        let reason = reloaded(&stored);
        assert_eq!((reason.to_string(), reason.kind), ("as it was".to_owned(), kind));
    }
}

#[test]
fn a_part_keeps_its_verdict_apart_from_its_reason() {
    let kind = ReasonKind::RecentlyDenied { request: "t-q1".into(), note: Some("later".into()) };
    let part = Part { verdict: Verdict::Deny, reason: Reason::new("make", kind) };
    assert_eq!(part.reason.text, "was just denied in request t-q1: later");
    assert_eq!(serde_json::from_value::<Part>(json!(part)).unwrap(), part);
}

#[test]
fn the_tool_decides_which_input_is_the_subject() {
    let input = json!({"command": "ls", "file_path": "/data/payroll.csv"});
    let read = Call::new("Read", input.clone());
    assert_eq!([read.subject(), read.logged_subject()], [Some("/data/payroll.csv"); 2]);
    assert_eq!(read.defining_input(), "/data/payroll.csv");
    assert_eq!(Call::new("Grep", input.clone()).logged_subject(), None);

    let other = Call::new("mcp__files__list", input.clone());
    assert_eq!((other.subject(), other.logged_subject()), (None, Some("ls")));
    assert_eq!(other.defining_input(), &input);
    assert_eq!(Call::new("Monitor", input.clone()).defining_input(), &input);
}

#[test]
fn the_manual_lists_every_kind() {
    let manual = include_str!("../../../docs/rules.md").replace('_', "");
    let kinds = ReasonKind::variants().into_iter().map(|(variant, _)| variant.to_lowercase());
    let missing: Vec<_> = kinds.filter(|kind| !manual.contains(&format!("`{kind}`"))).collect();
    assert_eq!(missing, [""; 0]);
}

#[cfg(feature = "openapi")]
#[test]
fn the_schema_has_the_fields_of_every_kind_and_requires_none() {
    let schema = json!(<Reason as utoipa::PartialSchema>::schema());
    assert_eq!(schema["required"], json!(["part", "text"]));
    for field in ReasonKind::variants().into_iter().flat_map(|(_, fields)| fields) {
        assert!(schema["properties"][field].is_object(), "{field}");
    }
}

#[test]
fn many_reasons_are_counted_and_none_of_another_cause_is_lost() {
    let (chain, context) =
        (chain(json!({"ask": ["Bash(halt:*)"], "deny": ["Bash(dd:*)"]})), guarded());
    let many: String = (0..1000).map(|number| format!("tool{number}; echo {number}; ")).collect();

    let (verdict, reasons) = chain.explain(&Call::bash(format!("{many} halt; $A")), &context);
    assert_eq!((verdict, reasons[0].part.as_str()), (Verdict::Ask, "tool0"));
    assert!(reasons.iter().any(|reason| reason.rule.as_deref() == Some("Bash(halt:*)")));
    assert!(reasons.iter().any(|reason| reason.kind == Some(Uncertainty::DynamicProgram.into())));
    let last = reloaded(&json!(reasons.last()));
    assert_eq!((reasons.len(), last.kind), (35, Some(ReasonKind::MoreParts { count: 969 })));

    let call = Call::bash(format!("{many} dd"));
    let (verdict, reasons) = chain.explain(&call, &context);
    assert_eq!((verdict, reasons.len(), reasons[0].part.as_str()), (Verdict::Deny, 1, "dd"));
    let parts = chain.check(&call, &context).parts();
    let count = |verdict| parts.iter().filter(|part| part.verdict == verdict).count();
    assert_eq!(Verdict::ALL.map(count), [33, 33, 0, 1]);
}

#[test]
fn no_field_of_a_reason_grows_with_the_call_or_the_rule() {
    let long = "a".repeat(100_000);
    let chain = chain(json!({"deny": [format!("Bash(dd {long})")]}));
    let starts = ["dd @", "@=1 make", "git push origin release/@", "cat /@"];
    for line in starts.map(|start| start.replace('@', &long)) {
        let reasons = chain.explain(&Call::bash(&line), &guarded()).1;
        assert!((2000..10_000).contains(&json!(reasons).to_string().len()), "{line:.30}");
    }
}
