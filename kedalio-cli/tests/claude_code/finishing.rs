//! Tests of how both engines' runs finish: background work, questions, giving up, and loops.

use kedalio_api::notifications::Report;
use kedalio_core::{DelayCause, Failure, RunState};
use kedalio_testkit::e2e::{CommandOutcome, EngineFixture, LEAD, Script, assert_has, eventually};
use serde_json::json;

const WARNING: &str = "You are in a loop";

/// Each engine, with a script that leaves `command` running.
fn in_background(command: &str) -> [(EngineFixture, Script); 2] {
    let source =
        format!("text(await tools.exec_command({{cmd: {}, yield_time_ms: 300}}))", json!(command));
    let claude =
        Script::new().call("Bash", json!({ "command": command, "run_in_background": true }));
    [
        (EngineFixture::new(), claude),
        (EngineFixture::new().with_codex(), Script::new().javascript(&source)),
    ]
}

fn both() -> [EngineFixture; 2] {
    [EngineFixture::new(), EngineFixture::new().with_codex()]
}

fn repeat(times: usize, commands: &[&str]) -> Script {
    commands.iter().cycle().take(times).fold(Script::new(), |script, command| script.bash(command))
}

#[test]
fn a_command_in_the_background_is_waited_for_and_wakes_its_agent() {
    for (mut env, script) in
        in_background("until [ -e go ]; do sleep 0.2; done; echo passed >result; exit 3")
    {
        let script = script.say("The tests are running.").bash("cp result seen").say("They ended.");
        let team = env.serve_lead(script, json!({}));
        eventually("it waits", || {
            team.run(1).waiting_for.is_some_and(|it| it.cause == DelayCause::Background)
        });
        assert_eq!((team.run(1).state, env.model.requests(LEAD).len()), (RunState::Waiting, 2));
        std::fs::write(env.worktree(&team.id(1)).join("go"), "").unwrap();

        let lead = team.end_of(1);
        assert_eq!((lead.state, lead.summary.as_deref()), (RunState::Done, Some("They ended.")));
        assert_eq!(
            (team.file(1, "seen").as_deref(), env.model.requests(LEAD).len()),
            (Some("passed"), 4)
        );
        let prompt = env.model.latest(LEAD).prompt();
        assert!(prompt.contains("exit code 3") || prompt.contains("the status 3"), "{prompt}");
    }
}

#[test]
fn a_result_that_the_agent_has_seen_costs_no_further_turn() {
    let mut env = EngineFixture::new().with_codex();
    let polls = "const {session_id} = await tools.exec_command({cmd: 'sleep 1', yield_time_ms: 300}); \
                 text(await tools.write_stdin({session_id, chars: '', yield_time_ms: 9000}))";
    env.serve_lead(Script::new().bash("sleep 1; false").javascript(polls), json!({})).end_of(1);
    assert_eq!(env.model.requests(LEAD).len(), 3);
}

#[test]
fn a_server_in_the_background_does_not_hold_the_run() {
    let started =
        in_background("python3 -m http.server 8000 --bind 127.0.0.1").map(|(mut env, script)| {
            let team = env.serve_lead(script.say("It serves."), json!({}));
            (env, team)
        });
    for (env, team) in started {
        let lead = team.end_of(1);
        assert_eq!((lead.state, lead.summary.as_deref()), (RunState::Done, Some("It serves.")));
        assert!(env.processes().is_empty());
    }
}

#[test]
fn a_question_that_needs_an_answer_needs_the_owner() {
    let (mut env, question) = (EngineFixture::new(), "Which database should I use?");
    let team = env.serve_lead(Script::new().say(question).say(question), json!({}));
    let lead = team.end_of(1);
    assert_eq!((lead.state, lead.failure), (RunState::Failed, Some(Failure::Blocked)));
    assert!(env.get::<Report>("/report/so-far").teams[0].needs_owner);
    assert_has(&env.kedalio(&["report"]).succeeds(), &["Needs you", "it is blocked", question]);
    assert_has(&env.kedalio(&["journal"]).succeeds(), &["is blocked, and needs you"]);

    env.model.set_script(LEAD, Script::new().say("Want more tests?").say("I added none."));
    assert_eq!(env.start(json!({})).end_of(1).state, RunState::Done);
}

#[test]
fn an_agent_can_give_up_and_its_parent_is_told() {
    for mut env in both() {
        let reason = json!({ "reason": "I need the staging key", "blocked": true });
        env.model.set_script(
            "child",
            Script::new().bash("echo half >work").call("mcp__kedalio__give_up", reason),
        );
        let lead = Script::new().start("[child]", json!({})).until(1, " ended as ");
        let team = env.serve_lead(
            lead.call("mcp__kedalio__give_up", json!({ "reason": "No key" })),
            json!({}),
        );
        let failures = [1, 2].map(|run| team.end_of(run).failure);
        assert_eq!(failures, [Some(Failure::GaveUp), Some(Failure::Blocked)]);
        assert_eq!(team.file(2, "work").unwrap(), "half");
        assert_has(
            &env.model.latest(LEAD).prompt(),
            &["ended as failed (it is blocked)", "the staging key"],
        );
    }
}

#[test]
fn the_same_failing_command_is_warned_of_once_and_then_ends_the_run() {
    for mut env in both() {
        let team =
            env.serve_lead(repeat(150, &["echo \"1 failed in 0.${RANDOM}s\"; false"]), json!({}));
        let lead = team.end_of(1);
        assert_eq!((lead.state, lead.failure), (RunState::Failed, Some(Failure::Loop)));
        assert_eq!(env.model.requests(LEAD).len(), 20);
        assert_eq!(env.model.latest(LEAD).prompt().matches(WARNING).count(), 1);
        assert_has(&env.kedalio(&["journal"]).succeeds(), &["was ended in a loop"]);

        env.model.set_script(LEAD, Script::new());
        env.post(&format!("/runs/{}/resume", team.id(1)), json!({}));
        assert_eq!((team.end_of(1).state, team.run(1).failure), (RunState::Done, None));
    }
}

#[test]
fn a_cycle_with_a_denied_call_is_a_loop() {
    for mut env in both() {
        env.project["delegation"]["deny"] = json!(["Bash(rm:*)"]);
        let team = env.serve_lead(repeat(150, &["ls", "rm README.md", "touch same"]), json!({}));
        assert_eq!(team.end_of(1).failure, Some(Failure::Loop));
        assert!(env.model.requests(LEAD).len() <= 40);
    }
}

#[test]
fn changing_files_polling_and_waiting_are_no_loops() {
    let mut env = EngineFixture::new();
    env.serve();
    for commands in
        [&["echo x >>log"][..], &["echo x >>/tmp/n; wc -l </tmp/n"], &["sleep 0.01", "ls"]]
    {
        env.model.set_script(LEAD, repeat(24, commands));
        assert_eq!(env.start(json!({})).end_of(1).state, RunState::Done, "{commands:?}");
        assert!(!env.model.latest(LEAD).prompt().contains(WARNING), "{commands:?}");
    }
}
