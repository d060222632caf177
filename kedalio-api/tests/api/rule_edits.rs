//! Tests that an edit of rules applies to the current lists, and loses no edit made in between.

use kedalio_api::{Project, ProjectChange, RuleDraft, RuleEdit};
use kedalio_core::{Restrictions, Verdict};
use serde_json::{Value, from_value, json};

fn project(mut settings: Value) -> Project {
    (settings["name"], settings["repository"]) = (json!("site"), json!("/srv/site"));
    Project::new(from_value(settings).unwrap()).unwrap()
}

fn denying(rules: &[&str]) -> Project {
    project(json!({"delegation": {"deny": rules, "baseline": false}}))
}

#[test]
fn two_edits_made_from_the_same_reading_both_arrive() {
    let adding = |rule| json!({"name": "site", "delegation_edit": {"add": {"deny": [rule]}}});
    let changes = ["Edit", "WebFetch", "Edit"].map(|rule| from_value(adding(rule)).unwrap());
    let saved = changes.into_iter().try_fold(denying(&["Bash"]), Project::changed).unwrap();
    assert_eq!(saved, denying(&["Bash", "Edit", "WebFetch"]));
}

#[test]
fn an_editor_of_whole_lists_keeps_its_order_and_what_changed_since_it_read_them() {
    let shown = RuleDraft::of(&denying(&["Bash", "Edit", "Read"]));
    let change = RuleDraft::of(&denying(&["Write", "Read", "Bash"])).change_from(&shown).unwrap();
    let meanwhile = denying(&["Edit", "Read", "WebFetch"]);
    assert_eq!(meanwhile.changed(change).unwrap(), denying(&["Write", "Read", "WebFetch"]));
}

#[test]
fn the_owners_rules_lose_a_rule_from_any_list_and_take_no_allow_rule() {
    let rules: Restrictions = from_value(json!({"ask": ["Bash", "Edit"]})).unwrap();
    let moving_to = |list| RuleEdit {
        add: [(list, vec!["Bash".into()])].into(),
        ..RuleEdit::removing(&["Bash".into(), "Read".into()])
    };
    let moved = moving_to(Verdict::Deny).apply_to_rules(&rules).unwrap();
    assert_eq!(json!(moved), json!({"ask": ["Edit"], "deny": ["Bash"]}));
    let refusal = moving_to(Verdict::Allow).apply_to_rules(&rules).unwrap_err();
    assert_eq!(refusal.code(), "allow_in_restrictions");
}

#[test]
fn a_change_with_no_edit_is_stored_without_the_fields() {
    assert!(!json!(ProjectChange::default()).to_string().contains("edit"));
}
