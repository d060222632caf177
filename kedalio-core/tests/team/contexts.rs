//! Tests of a run's worktree, and of the guards that depend on it.

use kedalio_testkit::team::*;

fn under_runs_root() -> (World, RunId) {
    World::with(json!({
        "delegation": {"allow": ["Edit(/src/**)", "Bash(git:*)", "Read"]},
        "context": {
            "worktree": "/srv/runs/r1/work", "cwd": "/srv/runs/r1/work/src", "home": "/home/dev",
            "branch": "kedalio/r1", "protected": ["main"], "runs_root": "/srv/runs",
            "host_token": "/srv/host-token",
        },
    }))
}

fn child_in(world: &mut World, parent: &RunId, context: Value) -> Result<RunId, Refusal> {
    world.try_child(parent, json!({ "context": context }))
}

/// The context of a run, as a request shows it.
fn context_of(world: &mut World, run: &RunId) -> Context {
    let request = world.ask(run, "make");
    world.request(&request).context.clone()
}

#[test]
fn a_child_inherits_its_parents_context() {
    let (mut world, lead) = under_runs_root();
    let child = world.child(&lead);
    assert_eq!(context_of(&mut world, &child), context_of(&mut world, &lead));
}

#[test]
fn a_child_that_moves_keeps_the_guards_and_can_only_add_protected_branches() {
    let (mut world, lead) = under_runs_root();
    let moved = json!({"worktree": "/srv/runs/r2/work", "protected": ["release"]});
    let child = child_in(&mut world, &lead, moved).unwrap();
    let expected = Context {
        worktree: "/srv/runs/r2/work".into(),
        cwd: None,
        branch: None,
        protected: vec!["main".into(), "release".into()],
        ..context_of(&mut world, &lead)
    };
    assert_eq!(context_of(&mut world, &child), expected);
}

#[test]
fn a_child_cannot_move_a_guard() {
    let (mut world, lead) = under_runs_root();
    for guard in ["home", "runs_root", "host_token"] {
        let context = json!({"worktree": "/srv/runs/r2/work", guard: "/elsewhere"});
        assert_eq!(code(child_in(&mut world, &lead, context)), "invalid");
    }
}

#[test]
fn under_a_runs_root_a_worktree_is_in_a_new_folder_of_it() {
    let (mut world, lead) = under_runs_root();
    let sibling = child_in(&mut world, &lead, json!({"worktree": "/srv/runs/r2/work"})).unwrap();
    world.finish(&sibling);
    let taken = [
        "/",
        "/srv/runs",
        "/srv/other",
        "/srv/runs/r1/work/src",
        "/srv/runs/r1/more",
        "/srv/runs/r2/work",
        "/srv/runs/r3/../r2/more",
    ];
    for worktree in taken {
        let refusal = child_in(&mut world, &lead, json!({ "worktree": worktree })).unwrap_err();
        assert!(refusal.to_string().contains("a new one of its own"), "{worktree}: {refusal}");
    }
}

#[test]
fn without_a_runs_root_a_worktree_is_a_plain_folder_near_its_parents() {
    let context = json!({"worktree": "/home/dev/app", "home": "/home/dev"});
    let (mut world, lead) = World::with(json!({ "context": context }));
    for worktree in ["/", "/etc", "/home", "/home/dev", "/home/dev/.ssh", "/home/dev/app/sub"] {
        let refusal = child_in(&mut world, &lead, json!({ "worktree": worktree }));
        assert_eq!(code(refusal), "invalid", "{worktree}");
    }
    child_in(&mut world, &lead, json!({"worktree": "/home/dev/app-2"})).unwrap();
}

#[test]
fn a_relative_path_in_a_context_is_refused() {
    let (mut world, lead) = under_runs_root();
    let refusal = child_in(&mut world, &lead, json!({"worktree": "work"})).unwrap_err();
    assert_eq!(refusal.kind(), RefusalKind::Invalid);
    let context = from_json(json!({"cwd": "src"}));
    let call = ToolCall { context, ..ToolCall::new("c", Call::bash("git status")) };
    assert_eq!(world.try_call(&lead, call).unwrap_err().kind(), RefusalKind::Invalid);
}

#[test]
fn a_call_cannot_name_another_worktree() {
    let error = serde_json::from_value::<CallLocation>(json!({"worktree": "/"})).unwrap_err();
    assert!(error.to_string().contains("unknown field `worktree`"), "{error}");
}

fn edit(path: &str) -> Call {
    Call::new("Edit", json!({ "file_path": path }))
}

#[test]
fn path_rules_anchor_at_the_worktree_of_the_run_that_calls() {
    let (mut world, lead) = under_runs_root();
    let child = child_in(&mut world, &lead, json!({"worktree": "/srv/runs/r2/work"})).unwrap();
    let paths = ["/srv/runs/r2/work/src/a", "/srv/runs/r2/work/a", "/srv/runs/r1/work/src/a"];
    let verdicts = paths.map(|path| world.call(&child, edit(path)).verdict);
    assert_eq!(verdicts, [Verdict::Allow, Verdict::Ask, Verdict::Serious]);
}

#[test]
fn an_ancestors_rules_are_judged_in_the_askers_worktree() {
    let (mut world, lead) = under_runs_root();
    let spec = json!({"delegation": {}, "context": {"worktree": "/srv/runs/r2/work"}});
    let child = world.try_child(&lead, spec).unwrap();
    for (path, holder) in [("/srv/runs/r2/work/src/a", by(&lead)), ("/srv/runs/r2/work/a", OWNER)] {
        let request = world.call(&child, edit(path)).request.unwrap();
        assert_eq!(world.request(&request).holder, holder);
    }
}

#[test]
fn a_calls_own_directory_and_links_decide_where_its_paths_lead() {
    let (mut world, lead) = under_runs_root();
    let cases = [
        (json!({}), Verdict::Allow),
        (json!({"cwd": "/srv/runs/r1/work/docs"}), Verdict::Ask),
        (json!({"links": {"/srv/runs/r1/work/src/a": "/srv/host-token"}}), Verdict::Serious),
    ];
    for (location, verdict) in cases {
        assert_eq!(
            world.call_at(&lead, edit("a"), location.clone()).verdict,
            verdict,
            "{location}"
        );
    }
}

#[test]
fn a_push_to_a_protected_branch_goes_straight_to_the_owner() {
    let (mut world, lead) = under_runs_root();
    let child = child_in(&mut world, &lead, json!({"worktree": "/srv/runs/r2/work"})).unwrap();
    assert_eq!(world.verdict(&child, "git push origin HEAD:topic"), Verdict::Allow);
    let on_main = world.call_at(&child, Call::bash("git push"), json!({"branch": "main"}));
    for request in [world.ask(&child, "git push origin HEAD:main"), on_main.request.unwrap()] {
        assert_eq!(world.request(&request).holder, OWNER);
        assert_eq!(code(world.answer(OWNER, &request, Answer::Allow)), "passkey");
    }
}

#[test]
fn a_branch_protected_meanwhile_makes_a_pending_push_serious() {
    let (mut world, lead) = under_runs_root();
    let child = world.try_child(&lead, json!({"delegation": {}})).unwrap();
    let request = world.ask(&child, "git push origin HEAD:release/1");
    assert_eq!(world.request(&request).holder, by(&lead));
    world.govern(json!({"protected": ["release/*"]}));
    assert_eq!(code(world.answer(by(&lead), &request, Answer::Allow)), "forbidden");
    assert_eq!(code(world.answer(OWNER, &request, Answer::Allow)), "passkey");
}

#[test]
fn a_session_answer_never_turns_a_sandbox_off() {
    let (mut world, lead) = under_runs_root();
    let request = world.ask(&lead, "make");
    world.answer(OWNER, &request, Answer::Session).unwrap();
    let call = Call::new("Bash", json!({"command": "make", "dangerouslyDisableSandbox": true}));
    assert_eq!(world.call(&lead, call).verdict, Verdict::Serious);
}
