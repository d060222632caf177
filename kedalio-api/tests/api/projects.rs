//! Tests of a project's settings, what they mean for its teams, and the rules that it offers.

use kedalio_api::{Account, ApiRefusal, Project, ProjectChange};

use kedalio_testkit::team::*;

fn try_project(settings: Value) -> Result<Project, ApiRefusal> {
    let base = json!({"name": "personal/site", "repository": "https://forge.test/me/site.git"});
    Project::new(changed(from_json::<ProjectChange>(base), settings))
}

fn project(settings: Value) -> Project {
    try_project(settings).unwrap()
}

#[test]
fn a_project_protects_its_base_and_default_branch_unless_it_names_others() {
    let mut site = project(json!({}));
    assert_eq!(site.protected_branches(), ["dev"]);
    site.default_branch = Some("main".into());
    assert_eq!(site.protected_branches(), ["dev", "main"]);
    let site = site.changed(from_json(json!({"name": "", "protected": ["release/*"]}))).unwrap();
    assert_eq!(site.protected_branches(), ["release/*"]);
    assert_eq!(site.name, "personal/site");
}

#[test]
fn a_set_up_command_stays_until_an_empty_one_removes_it_and_older_projects_have_none() {
    let site = project(json!({"setup_command": " make\r\nmake docs\r\n"}));
    let site = site.changed(from_json(json!({"name": "", "setup_timeout": "1h"}))).unwrap();
    assert_eq!(json!(site.setup()), json!({"command": "make\nmake docs", "timeout": "1h"}));
    let site = site.changed(from_json(json!({"name": "", "setup_command": " "}))).unwrap();
    assert_eq!(site.setup(), None);

    let mut stored = json!(site);
    stored.as_object_mut().unwrap().retain(|key, _| !key.starts_with("setup"));
    assert_eq!(from_json::<Project>(stored), project(json!({})));
}

#[test]
fn a_bad_setting_says_what_is_wrong_and_never_shows_a_password() {
    let cases = [
        (json!({"name": "../site"}), "write it like a folder"),
        (json!({"name": "a//b"}), "write it like a folder"),
        (json!({"repository": null}), "needs a repository"),
        (json!({"repository": "site"}), "absolute local path"),
        (json!({"repository": "http://forge.test/site"}), "https address"),
        (json!({"repository": "https://me:hunter2@forge.test/site"}), "user and password out"),
        (json!({"base_branch": "--force"}), "no name for a git branch"),
        (json!({"setup_command": "x".repeat(40_000)}), "put a longer one in a script"),
        (json!({"protected": ["a b"]}), "no name for a git branch"),
    ];
    for (settings, why) in cases {
        let error = try_project(settings).unwrap_err().to_string();
        assert!(error.contains(why) && !error.contains("hunter2"), "{error}");
    }
}

#[test]
fn a_projects_engine_configs_pair_its_accounts_with_its_models() {
    let accounts: Vec<Account> = from_json(json!([
        {"name": "other", "engine": "codex", "metered": true},
        {"name": "key", "engine": "claude-code", "metered": true},
        {"name": "plan", "engine": "claude-code", "metered": false},
    ]));
    let configs = |settings| {
        let configs =
            project(settings).governance(Restrictions::default(), &accounts).engine_configs;
        configs.iter().map(|one| format!("{one}: {}", one.metered)).collect::<Vec<_>>()
    };
    assert_eq!(configs(json!({})), ["claude-code, key, sonnet: true"]);
    assert_eq!(configs(json!({"engine": "codex"})), ["codex, other: true"]);
    let named = json!({"accounts": ["plan", "key"], "models": ["opus"]});
    assert_eq!(configs(named), ["claude-code, plan, opus: true", "claude-code, key, opus: true"]);
}

#[test]
fn only_the_owners_allowing_of_an_ordinary_call_counts_towards_a_rule() {
    let (mut world, [_, middle, leaf]) = three_levels();
    let answers = [(OWNER, Answer::Allow), (OWNER, Answer::Deny), (by(&middle), Answer::Allow)];
    let mut number = 0;
    let counts = answers.map(|(by, answer)| {
        number += 1;
        let request = world.ask(&leaf, &format!("make part{number}"));
        world.answer(by, &request, answer).unwrap();
        world.request(&request).is_precedent()
    });
    assert_eq!(counts, [true, false, false]);
}

fn team_in(project: &Project) -> (World, RunId) {
    World::try_with(json!({}), project.governance(Restrictions::default(), &[])).unwrap()
}

/// The rules that are offered once the owner has allowed these commands.
fn offered(project: &Project, commands: &[&str]) -> Vec<String> {
    let allowed = commands.iter().map(|text| (Call::bash(*text), Context::new("/worktree")));
    let offers = project.offers(Restrictions::default(), &allowed.collect::<Vec<_>>());
    offers.into_iter().map(|offer| offer.rule).collect()
}

#[test]
fn a_new_project_lets_agents_edit_commit_and_merge_and_asks_about_workflows() {
    let (mut world, lead) = team_in(&project(json!({})));
    let write = |path| Call::new("Write", json!({ "file_path": path }));
    let cases = [
        (write("/worktree/src/main.rs"), Verdict::Allow),
        (Call::bash("git add -A && git commit -m 'Fix it'"), Verdict::Allow),
        (Call::bash("git merge kedalio/t-2"), Verdict::Allow),
        (write("/worktree/.github/workflows/ci.yml"), Verdict::Ask),
        (Call::bash("echo x > .forgejo/workflows/ci.yml"), Verdict::Ask),
        (write("/etc/hosts"), Verdict::Ask),
        (Call::bash("make"), Verdict::Ask),
        (Call::bash("git push origin HEAD:dev"), Verdict::Serious),
    ];
    for (call, verdict) in cases {
        assert_eq!(world.call(&lead, call.clone()).verdict, verdict, "{call:?}");
    }
}

#[test]
fn the_third_approval_offers_a_rule_that_ends_the_asking() {
    let mut site = project(json!({}));
    let commands = ["make upload"; 3];
    assert_eq!(offered(&site, &commands[..2]), [""; 0]);
    site.delegation =
        site.delegation.with_rules(Verdict::Allow, offered(&site, &commands)).unwrap();
    assert_eq!(site.delegation.warnings(), []);
    assert_eq!(offered(&site, &commands), [""; 0]);
    let (mut world, lead) = team_in(&site);
    assert_eq!(world.verdict(&lead, "make upload"), Verdict::Allow);
    assert_eq!(world.verdict(&lead, "make wipe"), Verdict::Ask);
}

#[test]
fn an_offered_rule_holds_no_value_of_a_variable() {
    let rules = offered(&project(json!({})), &["DEMO_TOKEN=fake123 make upload"; 3]);
    assert!(
        matches!(&rules[..], [rule] if rule.contains("make upload") && !rule.contains("fake123")),
        "{rules:?}"
    );
    assert_eq!(Delegation::from_lists(rules, [], []).unwrap().warnings(), []);
}

#[test]
fn no_rule_is_offered_for_a_call_that_the_owner_wants_to_be_asked_about() {
    let site = project(json!({"rules": {"ask": ["Bash(make:*)"]}}));
    assert_eq!(offered(&site, &["make upload"; 3]), [""; 0]);
}

#[test]
fn an_mcp_server_needs_a_plain_name_one_way_to_reach_it_and_no_secret_of_its_own() {
    let add = |name: &str, server: serde_json::Value| {
        let settings =
            json!({"name": "a", "repository": "/a", "sandbox": {"mcp_servers": {name: server}}});
        Project::new(serde_json::from_value(settings).unwrap()).map_err(|error| error.to_string())
    };
    let url = "https://tools.example/mcp";
    let added = add("docs", json!({"url": url, "headers": {"Authorization": "Bearer ${KEY}"}}));
    let rules = added.unwrap().sandbox.mcp_servers["docs"].rules("docs");
    assert_eq!(rules, ["mcp__docs", "WebFetch(domain:tools.example)"]);
    for (name, server, why) in [
        ("kedalio", json!({"url": url}), "name an MCP server"),
        ("a__b", json!({"url": url}), "name an MCP server"),
        ("docs", json!({"url": url, "command": "docs"}), "either a command"),
        ("docs", json!({"type": "sdk", "command": "docs"}), "either a command"),
        ("docs", json!({"url": url, "headers": {"X-Api-Key": "hunter2"}}), "hold a secret"),
        ("docs", json!({"command": "db", "args": ["postgres://me:hunter2@db/a"]}), "hold a secret"),
    ] {
        let error = add(name, server).unwrap_err();
        assert!(error.contains(why) && !error.contains("hunter2"), "{error}");
    }
}
