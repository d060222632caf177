//! Tests that a team's check decides whether it is done.

use kedalio_api::notifications::Report;
use kedalio_core::{Failure, RunState, TeamView, Verification};
use kedalio_testkit::e2e::{
    CommandOutcome, EngineFixture, LEAD, Script, TeamHandle, assert_has, eventually,
};
use serde_json::json;
use tokio_util::sync::CancellationToken;

const TEST: &str = "grep -q fixed code || { echo 'code is broken'; exit 1; }";
const RETURNED: &str = "You are not done";

fn with_tests(env: EngineFixture) -> EngineFixture {
    env.commit(&[("tests/run.sh", TEST), ("code", "broken"), (".gitignore", "built")]);
    env
}

fn ended(env: &EngineFixture, team: &TeamHandle) -> TeamView {
    env.get(&format!("/teams/{}", team.end_of(1).team))
}

#[test]
fn red_tests_contradict_the_agent_three_times_and_then_fail_the_team() {
    let env = with_tests(EngineFixture::new().with_defaults());
    let script =
        (0..9).fold(Script::new().write("notes", "n"), |script, _| script.say("All tests pass"));
    env.model.set_script(LEAD, script);
    let output = env.kedalio(&["run", "Fix it", "--check", "sh tests/run.sh"]).output().unwrap();
    let shown = String::from_utf8(output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(7), "{shown}");
    assert_has(&shown, &["Check: check failed", "code is broken", "fails too", "teams resume"]);
    assert_has(shown.lines().last().unwrap(), &["failed. Total $", "Its check failed."]);

    let prompt = env.model.latest(LEAD).prompt();
    assert_eq!((prompt.matches(RETURNED).count(), env.model.requests(LEAD).len()), (3, 5));
    assert_has(&prompt, &["code is broken", "It fails on the base too"]);
    assert_has(&env.kedalio(&["report"]).succeeds(), &["Needs you", "failed, check failed"]);
}

#[test]
fn a_failure_goes_back_to_the_conversation_and_uncommitted_work_is_verified() {
    for env in [EngineFixture::new(), EngineFixture::new().with_codex()] {
        let mut env = with_tests(env);
        env.project["check_command"] = "sh tests/run.sh".into();
        let script =
            Script::new().say("Done").bash("echo fixed >code; echo >>tests/run.sh").say("Mended");
        let team = env.serve_lead(script, json!({}));
        let view = ended(&env, &team);
        assert_eq!((view.state, view.verification), (RunState::Done, Verification::Verified));
        let (lead, result) = (&view.runs[0], view.check_result.unwrap());
        assert_eq!((&result.commit, lead.summary.as_deref()), (&lead.pushed, Some("Mended")));
        assert_eq!(result.changed_tests, ["tests/run.sh"]);
        assert_eq!(
            env.get::<Report>("/report/so-far").teams[0].verification,
            Verification::Verified
        );
        assert!(!env.data.join(format!("host/runs/{}/check", lead.id)).exists());

        let unchecked = ended(&env, &env.start(json!({ "check": "" })));
        assert_eq!(
            (unchecked.state, unchecked.verification),
            (RunState::Done, Verification::Unchecked)
        );
    }
}

#[test]
fn the_check_sees_the_work_merged_with_the_base_as_it_is_now() {
    let (mut env, gate) = (with_tests(EngineFixture::new()), CancellationToken::new());
    let resolve =
        "git commit -qam mine; git fetch -q origin; git merge -q -X ours --no-edit origin/dev";
    let script =
        Script::new().bash("echo fixed >code").pause(&gate).say("Done").bash(resolve).say("Merged");
    env.model.set_script(LEAD, script);
    env.model.set_script("apart", Script::new().bash("echo mine >mine").pause(&gate));
    let conflicting = env.serve().start(json!({ "check": "sh tests/run.sh" }));
    let apart = env.start(json!({ "brief": "[apart]", "check": "test -e mine && test -e theirs" }));
    eventually("both have worked", || {
        [LEAD, "apart"].iter().all(|it| env.model.requests(it).len() == 2)
    });
    env.commit(&[("code", "changed meanwhile"), ("theirs", "t")]);
    gate.cancel();

    for team in [&conflicting, &apart] {
        let result = ended(&env, team).check_result.unwrap();
        assert_eq!(
            (result.verification, result.base),
            (Verification::Verified, Some(env.git("rev-parse dev")))
        );
    }
    assert_has(&env.model.latest(LEAD).prompt(), &["The work conflicts with dev, in code."]);
    assert_eq!(apart.file(1, "theirs"), None, "the merge is only for the check");
}

#[test]
fn the_check_has_a_fresh_closed_sandbox_that_is_set_up_at_the_first_commit() {
    let mut env = with_tests(EngineFixture::new());
    env.write_at_home("private", "p");
    env.project["setup_command"] = "cp code built".into();
    env.project["sandbox"] = json!({ "are_files_open": true, "is_network_open": true });
    let (private, port) = (env.home.join("private"), env.model.url.rsplit(':').next().unwrap());
    let check = format!(
        "grep broken built; grep fixed code; test $CI = true; test ! -e ~/left -a ! -e /tmp/left -a ! -e {}
         if (: </dev/tcp/127.0.0.1/{port}); then exit 1; fi",
        private.display()
    );
    let script = Script::new().bash("echo fixed | tee code built; touch /tmp/left ~/left");
    let team = env.serve_lead(script, json!({ "check": check }));
    let view = ended(&env, &team);
    assert_eq!(view.verification, Verification::Verified, "{:?}", view.check_result);
}

#[test]
fn a_check_that_hangs_fails_and_a_restart_during_one_costs_no_model_call() {
    let mut env = EngineFixture::new();
    env.project["check_timeout"] = "3s".into();
    let script = Script::new()
        .write("hangs", "")
        .say("Done")
        .call("mcp__kedalio__give_up", json!({ "reason": "It hangs" }));
    let team = env.serve_lead(script, json!({ "check": "if [ -e hangs ]; then sleep 500; fi" }));
    eventually("the check runs", || env.sleep_count() == 1);
    assert!(team.run(1).awaits_check());
    env.kill_server();
    env.serve();

    let view = ended(&env, &team);
    assert_eq!(
        (view.verification, view.runs[0].failure),
        (Verification::CheckFailed, Some(Failure::GaveUp))
    );
    assert_has(
        &env.model.requests(LEAD)[2].prompt(),
        &["did not end within 3s", "It passes on the base"],
    );
    assert!(env.processes().is_empty());
}

#[test]
fn run_proposes_a_check_and_one_that_is_given_runs_in_the_folder_where_it_was_typed() {
    let env = EngineFixture::new().with_defaults();
    env.commit(&[("Makefile", "test:\n\ttrue\n"), ("apps/web/own", "")]);
    env.model.set_script(LEAD, Script::new());
    let shown = env.kedalio(&["run", "Look"]).succeeds();
    assert_has(&shown, &["kedalio project set app --check 'make test'", "Its work is unchecked."]);

    let mut run = env.kedalio(&["run", "Look", "--check", "test -e own"]);
    let shown = run.current_dir(env.repository.join("apps/web")).succeeds();
    assert!(shown.ends_with("Its work is verified.") && !shown.contains("make test"), "{shown}");
    env.kedalio(&["run", "Look", "--pull-request"]).fails("on no forge that is saved");
}
