//! Tests of `kedalio project` and `kedalio account`, with no server running.

use kedalio_testkit::e2e::assert_has;
use serde_json::json;

use crate::fixture::CliFixture;

#[test]
fn a_project_takes_its_name_and_branches_from_the_checkout() {
    let mut cli = CliFixture::new();
    cli.git("checkout -qb feature");
    assert_has(&cli.kedalio(&["project", "add"]).ok(), &["Project my-app"]);
    let project = cli.json(&["project", "show"]);
    assert_eq!(json!([project["base_branch"], project["default_branch"]]), json!(["main", "main"]));
    cli.kedalio(&["project", "add"]).fails("has the project my-app");

    cli.git("clone -q . other/my-app");
    cli.repository.push("other/my-app");
    assert_eq!(cli.json(&["project", "add"])["name"], "my-app-2");
}

#[test]
fn a_named_repository_gives_dev_as_the_base_branch_or_else_its_default_one() {
    let cli = CliFixture::new();
    let base_of = |name| cli.json(&["project", "add", name, "."])["base_branch"].take();
    assert_eq!(base_of("first"), "main");
    cli.git("branch dev");
    assert_eq!([base_of("second"), base_of("first")], ["dev", "main"]);
}

#[test]
fn settings_and_rules_are_changed_one_at_a_time() {
    let cli = CliFixture::new();
    cli.kedalio(&["project", "add", "personal/site", "."]).ok();
    let set = |options: &[&str]| {
        cli.kedalio(&[&["project", "set", "personal/site", "--json"], options].concat())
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
    assert_eq!(cli.json(&["project", "list"])["items"], json!([project]));

    cli.write("rules.json", json!({ "permissions": { "allow": ["Bash(ls)"] } }));
    assert_eq!(
        set(&["--delegation", "rules.json"]).json()["delegation"],
        json!({ "allow": ["Bash(ls)"] })
    );
}

#[test]
fn a_project_is_removed_once_nothing_works_in_it() {
    let cli = CliFixture::new();
    cli.kedalio(&["project", "add", "personal/site", ".", "--engine", "external"]).ok();
    cli.kedalio(&["assignments", "add", "Work", "--cron", "@yearly", "--name", "work"]).ok();
    let remove = || cli.kedalio(&["project", "remove", "personal/site"]);
    remove().fails("close it first");
    cli.kedalio(&["assignments", "close", "work"]).ok();
    assert_has(&remove().ok(), &["Removed personal/site"]);
    assert_eq!(cli.json(&["project", "list"])["items"], json!([]));
}

#[test]
fn the_owners_rules_for_everything_are_kept() {
    let cli = CliFixture::new();
    cli.kedalio(&["project", "rules", "--serious", "Bash(terraform:*)", "--ask", "WebFetch"]).ok();
    cli.kedalio(&["project", "rules", "--remove", "WebFetch"]).ok();
    assert_eq!(cli.json(&["project", "rules"]), json!({ "serious": ["Bash(terraform:*)"] }));
}

#[test]
fn accounts_are_listed_saved_and_removed_and_no_key_is_shown() {
    let mut cli = CliFixture::new();
    cli.variables.push(("ANTHROPIC_API_KEY", "dummy-hunter2".into()));
    let saved =
        cli.piped(&["account", "add", "work", "--cleared", "confidential"], "dummy-hunter3\n").ok();
    let listed = cli.kedalio(&["account"]);
    assert_eq!(listed.status, 1);
    assert_has(
        &listed.out,
        &["work: an API key", "confidential", "anthropic-api-key", "npm install"],
    );
    assert!(!format!("{saved}{listed:?}{}", cli.json(&["account"])).contains("hunter"));

    cli.kedalio(&["account", "add", "other"]).fails("pipe it in");
    cli.kedalio(&["account", "remove", "work"]).ok();
    assert_eq!(cli.json(&["account"])["vault"], json!([]));
}

#[test]
fn a_secret_is_hidden_at_its_prompt() {
    let cli = CliFixture::new();
    let mut add = cli.spawn_in_terminal(&["account", "add", "work"]);
    add.wait_for("it is not shown");
    add.send("dummy-hunter2\n");
    assert!(!add.ends_with(0).contains("hunter2"));
}

#[test]
fn a_secret_typed_as_an_argument_is_not_repeated() {
    let cli = CliFixture::new();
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
        let error = cli.kedalio(&line.split(' ').collect::<Vec<_>>()).fails("error");
        assert!(!error.contains("hunter2"), "{error}");
    }
}
