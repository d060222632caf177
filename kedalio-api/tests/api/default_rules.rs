//! Tests of a new project's rules: what they allow, where they count, and who is offered them.

use kedalio_api::pending_changes::{Preview, Relaxation};
use kedalio_api::{Project, ProjectChange, TrialCall};
use kedalio_core::Verdict::{Allow, Ask, Deny, Serious};
use kedalio_core::{Isolation, PushedEdits, RefUpdate};
use kedalio_testkit::team::*;

fn project(settings: Value) -> Project {
    let base = json!({"name": "site", "repository": "/srv/site"});
    Project::new(changed(from_json::<ProjectChange>(base), settings)).unwrap()
}

fn set(project: Project, mut settings: Value) -> Project {
    settings["name"] = "site".into();
    project.changed(from_json(settings)).unwrap()
}

fn allowing(rule: &str) -> Value {
    json!({"delegation_edit": {"add": {"allow": [rule]}}})
}

fn write(path: &str) -> Call {
    Call::new("Write", json!({ "file_path": path }))
}

fn tried(project: &Project, isolation: Isolation, call: Call) -> Verdict {
    let trial = TrialCall { call, draft: None };
    project.clone().try_call((Restrictions::default(), &[]), isolation, &trial).unwrap().verdict
}

#[track_caller]
fn check(project: &Project, verdict: Verdict, commands: &[&str]) {
    for command in commands {
        assert_eq!(tried(project, Isolation::Closed, Call::bash(*command)), verdict, "{command}");
    }
}

fn claim(world: &mut World, run: &RunId, isolation: Isolation) {
    let context = Context::new(format!("/runs/{run}/work"));
    let context = Context { isolation, branch: Some(run.branch()), ..context };
    world.give(Command::Claim { run: run.clone(), host: HOST.into(), context }).unwrap();
}

fn hosted_team(project: &Project, isolation: Isolation) -> (World, RunId) {
    let mut governance = project.governance(Restrictions::default(), &[]);
    governance.engine_configs.push(EngineConfig::default());
    let config = json!({"seat": {"engine": "claude-code", "metered": false}});
    let (mut world, lead) = World::try_with(config, governance).unwrap();
    claim(&mut world, &lead, isolation);
    (world, lead)
}

#[test]
fn commands_and_temporary_files_are_allowed_by_default_only_in_a_closed_sandbox() {
    let cases = [
        (json!({}), Isolation::Closed, Allow),
        (json!({"engine": "codex"}), Isolation::Closed, Allow),
        (allowing("WebFetch(domain:example.test)"), Isolation::Closed, Allow),
        (json!({}), Isolation::Open, Ask),
        (json!({}), Isolation::None, Ask),
        (json!({"sandbox": {"is_network_open": true}}), Isolation::Closed, Ask),
        (json!({"sandbox": {"are_files_open": true}}), Isolation::Closed, Ask),
        (allowing("WebFetch"), Isolation::Closed, Ask),
        (allowing("WebFetch(domain:*)"), Isolation::Closed, Ask),
    ];
    for (settings, isolation, verdict) in cases {
        let project = project(settings.clone());
        let (mut world, lead) = hosted_team(&project, isolation);
        for call in [Call::bash("make"), write("/tmp/notes")] {
            assert_eq!(tried(&project, isolation, call.clone()), verdict, "{settings} {call:?}");
            assert_eq!(world.call(&lead, call).verdict, verdict, "{settings} {isolation:?}");
        }
    }
}

#[test]
fn an_external_run_gets_no_default_shell_whatever_it_claims_or_inherits() {
    let governance = project(json!({})).governance(Restrictions::default(), &[]);
    let spec = json!({"context": {"worktree": "/srv/work", "isolation": "closed"}});
    let (mut world, lead) = World::try_with(spec, governance).unwrap();
    assert_eq!(world.verdict(&lead, "make"), Ask);

    let (mut world, lead) = hosted_team(&project(json!({})), Isolation::Closed);
    let child = world.try_child(&lead, json!({"engine": "external"})).unwrap();
    let request = world.ask(&child, "make");
    assert_eq!(world.request(&request).holder, OWNER, "its parent's sandbox is not its own");
}

#[test]
fn a_shell_rule_that_the_owner_wrote_counts_in_any_sandbox() {
    let new = project(json!({}));
    let adopted = set(new.clone(), allowing("Bash"));
    let replaced = set(new.clone(), json!({"delegation": {"allow": ["Bash"]}}));
    let given = project(json!({"delegation": {"allow": ["Bash"]}}));
    for own in [&adopted, &replaced, &given, &set(new.clone(), allowing("Bash(*)"))] {
        assert_eq!(tried(own, Isolation::None, Call::bash("make")), Allow);
        assert_eq!(tried(own, Isolation::None, write("/tmp/notes")), Ask);
        check(own, Allow, &["git push origin other"]);
    }
    let preview = Preview::of_project(&adopted, std::slice::from_ref(&new)).unwrap();
    assert_eq!(preview.relaxations, [Relaxation::Allowed { rule: "Bash".into() }]);
}

#[test]
fn saving_a_delegation_again_or_removing_one_default_widens_nothing() {
    let new = project(json!({}));
    assert_eq!(set(new.clone(), json!({"delegation": new.delegation})), new);
    let without = set(new, json!({"delegation_edit": {"remove": {"allow": ["Bash"]}}}));
    check(&without, Ask, &["make"]);
    assert_eq!(tried(&without, Isolation::None, write("/tmp/notes")), Ask);
    assert_eq!(without.offer_of_defaults(), None);
}

#[test]
fn the_default_shell_pushes_only_the_runs_own_branch_and_lifts_no_guard() {
    let new = project(json!({}));
    let own = ["git push", "make && git push -u origin HEAD", "git push -f origin kedalio/lead"];
    check(&new, Allow, &own);
    let others = [
        "git push origin other",
        "git push origin HEAD:other",
        "git push origin HEAD v1",
        "git push origin tag v1",
        "git push origin HEAD:refs/tags/kedalio/lead",
        "git push origin :kedalio/lead",
        "git push --delete origin kedalio/lead",
        "git switch -c other && git push origin HEAD",
        "env A=1 sh -c 'git push origin other'",
        "git subtree push --prefix site origin pages",
    ];
    check(&new, Ask, &others);
    check(&new, Ask, &["rm -rf .", "echo x > .git/config", "$CMD"]);
    check(&new, Serious, &["git push origin dev", "git push --tags", "cat /runs/other/work/a"]);

    let pushing = set(new, allowing("Bash(git push origin pages)"));
    check(&pushing, Allow, &["make && git push origin pages"]);
    check(&pushing, Ask, &["git push origin pages && git push origin other"]);
}

#[test]
fn the_push_gate_asks_about_any_other_ref_under_the_default_shell() {
    let (mut world, lead) = hosted_team(&project(json!({})), Isolation::Closed);
    let (own, commit) = (format!("refs/heads/{}", lead.branch()), Some("a".repeat(40)));
    let cases = [
        (own.as_str(), commit.clone(), 0),
        (own.as_str(), None, 1),
        ("refs/heads/other", commit.clone(), 2),
        ("refs/tags/v1", commit, 3),
    ];
    for (name, commit, pending) in cases {
        let updates = vec![RefUpdate { name: name.into(), commit, forced: false }];
        world.give(Command::Push { run: lead.clone(), updates }).unwrap();
        assert_eq!(world.team.pending_requests().count(), pending, "{name}");
    }
}

#[test]
fn the_files_of_common_ci_systems_are_asked_about_when_edited_or_pushed() {
    let files = [
        ".github/workflows/ci.yml",
        ".github/actions/setup/run.sh",
        ".forgejo/actions/setup/run.sh",
        "tools/lint/action.yaml",
        ".gitlab/ci/test.yml",
        ".circleci/config.yml",
        ".travis.yml",
        ".woodpecker/test.yaml",
        "Jenkinsfile",
        "azure-pipelines.yml",
        "bitbucket-pipelines.yml",
    ];
    let new = project(json!({}));
    for file in files {
        assert_eq!(tried(&new, Isolation::Closed, write(file)), Ask, "{file}");
    }
    check(&new, Ask, &["echo x > .travis.yml", "rm -r .github"]);
    check(&new, Allow, &["cat .travis.yml", "echo x > .github/CODEOWNERS", "rm -r build"]);

    let (world, lead) = hosted_team(&new, Isolation::Closed);
    let paths: Vec<_> = files.into_iter().chain([".github/", "a/../b"]).map(String::from).collect();
    let edits = PushedEdits { paths: paths.clone(), ..PushedEdits::default() };
    assert_eq!(world.team.restricted_edits(&lead, &edits).unwrap().len(), paths.len());
}

#[test]
fn what_a_call_only_could_do_is_left_to_the_sandbox_that_prevents_it() {
    let guesses = [
        "git ls-files | xargs wc -l",
        "cat \"$(mktemp)\"",
        "make > \"$LOG\"",
        "find / -name libz.so",
        "yamllint .github/workflows/ci.yml",
    ];
    check(&project(json!({})), Allow, &guesses);
    let outside = json!({"rules": {"deny": ["Read(~/.ssh/**)", "Edit(//etc/**)"]}});
    check(&project(outside.clone()), Allow, &guesses);
    check(&project(outside), Deny, &["cat ~/.ssh/key"]);

    let own = set(project(json!({})), allowing("Bash"));
    for guess in guesses {
        assert_ne!(tried(&own, Isolation::None, Call::bash(guess)), Allow, "{guess}");
    }
    // Nothing hides a file of the worktree, or stops a write that is never pushed.
    for rule in ["Read(.env)", "Read(//**/.env)", "Edit(.env)"] {
        check(&project(json!({"rules": {"deny": [rule]}})), Ask, &["make > \"$LOG\""]);
    }
}

#[test]
fn a_stored_project_keeps_its_delegation_until_it_takes_the_offer() {
    let mut stored = json!(project(json!({"delegation": {"deny": ["Bash(curl:*)"]}})));
    assert_eq!(from_json::<Project>(stored.clone()).offer_of_defaults(), None);
    let fields = stored.as_object_mut().unwrap();
    fields.retain(|key, _| !["is_tmp_default", "defaults_version"].contains(&key.as_str()));
    let stored = set(from_json(stored), json!({"base_branch": "main"}));
    check(&stored, Ask, &["make"]);
    assert!(stored.offer_of_defaults().is_some());

    let taken = set(stored.clone(), json!({"add_default_rules": true}));
    check(&taken, Allow, &["make"]);
    check(&taken, Deny, &["curl example.test"]);
    assert_eq!(tried(&taken, Isolation::None, Call::bash("make")), Ask);
    assert_eq!(taken.offer_of_defaults(), None);
    let preview = Preview::of_project(&taken, &[stored]).unwrap();
    assert!(preview.relaxations.contains(&Relaxation::Allowed { rule: "Bash".into() }));
}
