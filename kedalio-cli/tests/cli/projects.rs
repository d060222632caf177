//! `kedalio project` and `kedalio account`, with no server running.

use serde_json::json;

use crate::desk::{Desk, assert_has};

#[test]
fn a_project_takes_its_name_and_branches_from_the_checkout() {
    let mut desk = Desk::new();
    desk.git("checkout -qb feature");
    assert_has(&desk.kedalio(&["project", "add"]).ok(), &["Project my-app"]);
    let project = desk.json(&["project", "show"]);
    assert_eq!(
        json!([project["base_branch"], project["default_branch"]]),
        json!(["feature", "main"])
    );
    desk.kedalio(&["project", "add"]).fails("has the project my-app");

    desk.git("clone -q . other/my-app");
    desk.repository.push("other/my-app");
    assert_eq!(desk.json(&["project", "add"])["name"], "my-app-2");
}

#[test]
fn a_named_repository_gives_dev_as_the_base_branch_or_else_its_default_one() {
    let desk = Desk::new();
    let base_of = |name| desk.json(&["project", "add", name, "."])["base_branch"].take();
    assert_eq!(base_of("first"), "main");
    desk.git("branch dev");
    assert_eq!([base_of("second"), base_of("first")], ["dev", "main"]);
}

#[test]
fn settings_and_rules_are_changed_one_at_a_time() {
    let desk = Desk::new();
    desk.kedalio(&["project", "add", "personal/site", "."]).ok();
    let set = |options: &[&str]| {
        desk.kedalio(&[&["project", "set", "personal/site", "--json"], options].concat())
    };
    set(&["--allow", "Bash(make:*)", "--deny", "Read(.env)", "--protected", "main, release/*"])
        .ok();
    let project = set(&["--remove", "Edit(/**)", "--data-class", "confidential"]).json();
    let allow = project["delegation"]["allow"].as_array().unwrap();
    assert!(allow.contains(&json!("Bash(make:*)")) && !allow.contains(&json!("Edit(/**)")));
    assert_eq!(project["rules"], json!({ "deny": ["Read(.env)"] }));
    assert_eq!(project["protected"], json!(["main", "release/*"]));

    set(&["--allow", "Bash(make"]).fails("never closed");
    set(&["--deny", "Bash(make"]).fails("never closed");
    set(&["--remove", "Bash(rm:*)"]).fails("there is no rule");
    assert_eq!(desk.json(&["project", "list"])["items"], json!([project]));

    desk.write("rules.json", json!({ "permissions": { "allow": ["Bash(ls)"] } }));
    assert_eq!(
        set(&["--delegation", "rules.json"]).json()["delegation"],
        json!({ "allow": ["Bash(ls)"] })
    );
}

#[test]
fn a_project_is_removed_once_nothing_works_in_it() {
    let desk = Desk::new();
    desk.kedalio(&["project", "add", "personal/site", ".", "--engine", "external"]).ok();
    desk.kedalio(&["assignments", "add", "Work", "--cron", "@yearly", "--name", "work"]).ok();
    let remove = || desk.kedalio(&["project", "remove", "personal/site"]);
    remove().fails("close it first");
    desk.kedalio(&["assignments", "close", "work"]).ok();
    assert_has(&remove().ok(), &["Removed personal/site"]);
    assert_eq!(desk.json(&["project", "list"])["items"], json!([]));
}

#[test]
fn the_owners_rules_for_everything_are_kept() {
    let desk = Desk::new();
    desk.kedalio(&["project", "rules", "--serious", "Bash(terraform:*)", "--ask", "WebFetch"]).ok();
    desk.kedalio(&["project", "rules", "--remove", "WebFetch"]).ok();
    assert_eq!(desk.json(&["project", "rules"]), json!({ "serious": ["Bash(terraform:*)"] }));
}

#[test]
fn accounts_are_listed_saved_and_removed_and_no_key_is_shown() {
    let mut desk = Desk::new();
    desk.variables.push(("ANTHROPIC_API_KEY", "dummy-hunter2".into()));
    let saved = desk
        .piped(&["account", "add", "work", "--cleared", "confidential"], "dummy-hunter3\n")
        .ok();
    let listed = desk.kedalio(&["account"]);
    assert_eq!(listed.status, 1);
    assert_has(
        &listed.out,
        &["work: an API key", "confidential", "anthropic-api-key", "npm install"],
    );
    assert!(!format!("{saved}{listed:?}{}", desk.json(&["account"])).contains("hunter"));

    desk.kedalio(&["account", "add", "other"]).fails("pipe it in");
    desk.kedalio(&["account", "remove", "work"]).ok();
    assert_eq!(desk.json(&["account"])["vault"], json!([]));
}

#[test]
fn a_secret_is_hidden_at_its_prompt() {
    let desk = Desk::new();
    let mut add = desk.spawn_in_terminal(&["account", "add", "work"]);
    add.wait_for("it is not shown");
    add.send("dummy-hunter2\n");
    assert!(!add.ends_with(0).contains("hunter2"));
}

#[test]
fn a_secret_typed_as_an_argument_is_not_repeated() {
    let desk = Desk::new();
    for line in [
        "account add work hunter2",
        "account add sk-ant-hunter2",
        "account hunter2",
        "account add work --key=hunter2",
        "account add work --subscription=hunter2",
        "forge add home --token hunter2",
        "forge add home --kind hunter2",
        "forge add home --kind gitea --url https://me:hunter2@forge.example",
        "project add site https://me:hunter2@forge.example/me/site",
        "project add https://me:hunter2@forge.example/me/site",
    ] {
        let error = desk.kedalio(&line.split(' ').collect::<Vec<_>>()).fails("error");
        assert!(!error.contains("hunter2"), "{error}");
    }
}
