//! A project's settings, what they mean for its teams, and the rules that it offers.

use crate::harness::*;

fn try_project(settings: Value) -> Result<Project, Refusal> {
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
fn a_bad_setting_says_what_is_wrong_and_never_shows_a_password() {
    let cases = [
        (json!({"name": "../site"}), "write it like a folder"),
        (json!({"name": "a//b"}), "write it like a folder"),
        (json!({"repository": null}), "needs a repository"),
        (json!({"repository": "site"}), "absolute local path"),
        (json!({"repository": "http://me:hunter2@forge.test/site"}), "https address"),
        (json!({"repository": "https://me:hunter2@forge.test/site"}), "user and password out"),
        (json!({"base_branch": "--force"}), "no name for a git branch"),
        (json!({"protected": ["a b"]}), "no name for a git branch"),
    ];
    for (settings, why) in cases {
        let error = try_project(settings).unwrap_err().to_string();
        assert!(error.contains(why) && !error.contains("hunter2"), "{error}");
    }
}

#[test]
fn a_projects_seats_pair_its_accounts_with_its_models() {
    let accounts: Vec<Account> = from_json(json!([
        {"name": "other", "engine": "codex", "metered": true},
        {"name": "key", "engine": "claude-code", "metered": true},
        {"name": "plan", "engine": "claude-code", "metered": false},
    ]));
    let seats = |settings| {
        let seats = project(settings).governance(Restrictions::default(), &accounts).seats;
        seats.iter().map(|it| format!("{it}: {}", it.metered)).collect::<Vec<_>>()
    };
    assert_eq!(seats(json!({})), ["claude-code, key, sonnet: true"]);
    assert_eq!(seats(json!({"engine": "codex"})), ["codex, other: true"]);
    let named = json!({"accounts": ["plan", "key"], "models": ["opus"]});
    assert_eq!(seats(named), ["claude-code, plan, opus: false", "claude-code, key, opus: true"]);
}

#[test]
fn only_the_owners_allowing_of_an_ordinary_call_counts_towards_a_rule() {
    let (mut world, [_, middle, leaf]) = crate::requests::three_levels();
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
