//! Tests of loading settings files, and of the errors for broken rules.

use kedalio_policy::{Delegation, Restrictions, Verdict};
use serde_json::json;

const CLEAN: &str = r#"{"permissions": {"allow": ["Bash(make:*)"], "deny": ["Read(.env)"]}}"#;

#[track_caller]
fn fails(text: &str, code: &str, message: &str) {
    let error = Delegation::from_settings(text).expect_err("the settings are broken");
    assert_eq!((error.code(), error.to_string().as_str()), (code, message));
}

#[test]
fn a_file_as_people_save_it_reads_as_the_clean_one() {
    let saved = [
        "\u{feff}{\r\n// ours\r\n\"permissions\": {\r\n\"allow\": [\"Bash(make:*)\",], /* and */\r\n\"deny\": [\"Read(.env)\"],},}\r\n",
        r#"{"model": "a", "permissions": {"allow": ["Bash(make:*)"], "ask": null}, "deny": ["Read(.env)"]}"#,
        r#"{"permissions": {"deny": ["Read(.env)"], "allow": ["Bash(make:*)"], "deny": []}}"#,
        r#"{"allow": ["Bash(make:*)"], "deny": ["Read(.env)"]}"#,
    ];
    for text in saved {
        assert_eq!(Delegation::from_settings(text), Delegation::from_settings(CLEAN), "{text}");
    }
    assert_eq!(Delegation::from_settings(""), Ok(Delegation::default()));
}

#[test]
fn a_broken_restrictive_rule_is_underlined() {
    fails(
        "{\"permissions\": {\"deny\": [\n  \"Bash(git push:*\"\n]}}",
        "invalid_rule",
        "the deny rule `Bash(git push:*` is never closed (line 2, column 3)\n \
         2 |   \"Bash(git push:*\"\n   |   ^^^^^^^^^^^^^^^^^ help: write `Bash(git push:*)`",
    );
}

#[test]
fn a_misspelled_list_fails_the_load() {
    fails(
        r#"{"permissions": {"denny": []}}"#,
        "unknown_list",
        "`denny` is not a list of rules that exists (line 1, column 18)\n \
         1 | {\"permissions\": {\"denny\": []}}\n   |                  ^^^^^^^ \
         help: name it `allow`, `ask`, `serious` or `deny`",
    );
}

#[test]
fn rules_under_a_wrong_key_fail_the_load() {
    let whole_file = Delegation::from_value(&json!({"permissions": {"deny": ["Bash"]}}));
    let texts = [r#"{"Permissions": {"deny": ["Bash"]}}"#, r#"{"allow": [], "denny": ["Bash"]}"#];
    for loaded in texts.map(Delegation::from_settings).into_iter().chain([whole_file]) {
        assert_eq!(loaded.map_err(|error| error.code()), Err("unknown_list"));
    }
}

#[test]
fn a_merge_conflict_is_named() {
    fails(
        "{\n<<<<<<< HEAD\n=======\n>>>>>>> a\n}",
        "merge_conflict",
        "the settings hold a merge-conflict marker (line 2, column 1)\n 2 | <<<<<<< HEAD\n   | \
         ^^^^^^^^^^^^ help: finish the merge: keep the lines that you want and delete the markers",
    );
}

#[test]
fn a_rule_with_no_meaning_fails_if_it_restricts_and_warns_if_it_allows() {
    let broken = [
        "",
        "Bash()",
        "Bash(:*)",
        "Bash(a) # b",
        "Bash(a:*, b:*)",
        "Bash(a), Bash(b)",
        "Ba*(a)",
        "Ba*(a:*)",
        "Web Search",
        "git push",
        "Nope(a)",
        "Read(!)",
        "WebFetch(domain:a b)",
    ];
    for rule in broken {
        let error = Delegation::from_lists([], [rule], []).expect_err(rule);
        assert!(error.to_string().starts_with(&format!("the ask rule `{rule}` ")), "{error}");
        let allowing = Delegation::from_lists([rule], [], []).expect(rule);
        assert_eq!(allowing.warnings()[0].rule(), Some(rule));
    }
}

#[test]
fn an_error_cannot_drive_a_terminal() {
    let error = Delegation::from_settings("{\"deny\": [\"\\u001b[2J(\"]} // \u{1b}[2J")
        .expect_err("broken");
    assert!(!error.to_string().contains('\u{1b}'));
}

#[test]
fn other_modes_and_keys_only_warn() {
    let value = json!({"defaultMode": "plan", "disableAutoMode": "disable"});
    let delegation = Delegation::from_value(&value).expect("it loads");
    assert_eq!((delegation.warnings().len(), delegation), (2, Delegation::default()));
}

#[test]
fn a_delegation_is_saved_as_it_was_written() {
    let value = json!({
        "allow": ["Bash(a"], "serious": ["Edit"], "baseline": false,
        "defaultMode": "acceptEdits", "additionalDirectories": ["../a"],
    });
    let delegation: Delegation = serde_json::from_value(value.clone()).expect("it loads");
    assert_eq!(json!(delegation), value);
    assert_eq!(json!(delegation.restrictions()), json!({"serious": ["Edit"]}));
    let added = delegation.with_rules(Verdict::Serious, ["Read", "Edit", "Read"].map(String::from));
    assert_eq!(added.expect("it loads").rules(Verdict::Serious), ["Edit", "Read"]);
}

#[test]
fn the_owners_rules_cannot_allow() {
    let error = Restrictions::from_value(&json!({"allow": []})).expect_err("it allows");
    assert_eq!(error.code(), "allow_in_restrictions");
    assert_eq!(Restrictions::default().with_rules(Verdict::Allow, []), Err(error));
}

#[test]
fn permissions_with_no_list_print_and_load_back() {
    for permissions in
        [json!({"defaultMode": "acceptEdits"}), json!({"additionalDirectories": ["../a"]})]
    {
        assert_eq!(
            Delegation::from_settings(&permissions.to_string()),
            Delegation::from_value(&permissions)
        );
    }
}
