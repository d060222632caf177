//! Tests of requests whose calls have stopped waiting.

use Verdict::{Allow, Ask, Deny, Serious};

use kedalio_testkit::team::*;

fn defer(world: &mut World, request: &RequestId) {
    world.give(Command::Defer { request: request.clone() }).unwrap();
}

fn deferred(world: &mut World, run: &RunId, call: Call) -> RequestId {
    let request = world.call(run, call).request.unwrap();
    defer(world, &request);
    request
}

/// A lead whose `make` the owner has allowed after it was deferred.
fn allowed_late() -> (World, RunId) {
    let (mut world, lead) = World::new();
    let request = deferred(&mut world, &lead, Call::bash("make"));
    world.answer(OWNER, &request, Answer::Allow).unwrap();
    (world, lead)
}

#[test]
fn a_call_has_waited_long_enough_five_minutes_after_it_reached_the_owner() {
    let (mut world, [_, _, leaf]) = three_levels();
    let request = world.ask(&leaf, "cargo test");
    assert_eq!(world.team.defer_at(&request), Ok(None));
    world.pass("7m");
    assert_eq!(world.team.defer_at(&request), Ok(Some(parse("2027-01-04T08:10:00Z"))));
    defer(&mut world, &request);
    assert_eq!(world.team.defer_at(&request), Ok(None));
    assert_eq!(world.state(&leaf), RunState::Working);
}

#[test]
fn a_caller_that_goes_on_waiting_gets_its_answer_and_no_second_call() {
    let (mut world, lead) = World::new();
    let request = world.ask(&lead, "make");
    world.pass("3h");
    world.answer(OWNER, &request, Answer::Allow).unwrap();
    world.unchanged(|world| defer(world, &request));
    assert_eq!((world.read(&lead), world.verdict(&lead, "make")), (vec![], Ask));
}

#[test]
fn asking_again_opens_no_second_request() {
    let (mut world, lead) = World::new();
    let request = deferred(&mut world, &lead, Call::bash("make"));
    let reworded = Call::new("Bash", json!({"command": "make", "description": "Try again"}));
    assert_eq!(world.unchanged(|world| world.call(&lead, reworded)).request, Some(request));
}

#[test]
fn a_run_with_nothing_else_to_do_waits_and_is_woken_by_each_kind_of_end() {
    for answer in [Some(Answer::Allow), Some(Answer::Session), Some(Answer::Deny), None] {
        let (mut world, lead) = World::with(json!({"owner_answer_within": "8h"}));
        let request = deferred(&mut world, &lead, Call::bash("make"));
        world.end_turn(&lead);
        world.pass("7h");
        assert_eq!(world.state(&lead), RunState::Waiting);
        match answer {
            Some(answer) => drop(world.answer(OWNER, &request, answer).unwrap()),
            None => world.pass("1h"),
        }
        assert_eq!(world.state(&lead), RunState::Working);
        let ended = world.request(&request).state;
        let told = world.read(&lead);
        assert!(
            matches!(told[..], [MessageBody::Answered { state, .. }] if state == ended),
            "{told:?}"
        );
        world.end_turn(&lead);
        assert_eq!(world.state(&lead), RunState::Done);
    }
}

#[test]
fn a_run_that_waits_for_an_answer_expires_at_its_deadline() {
    let (mut world, lead) = World::new();
    let request = deferred(&mut world, &lead, Call::bash("make"));
    world.end_turn(&lead);
    world.pass("24h");
    assert_eq!(world.state(&lead), RunState::Expired);
    assert_eq!(world.request(&request).state, RequestState::Withdrawn);
}

#[test]
fn an_allow_lets_the_call_run_once_and_a_retry_of_that_call_gets_the_same_answer() {
    let (mut world, lead) = allowed_late();
    world.restart();
    let call = ToolCall::new("again", Call::bash("make"));
    assert_eq!(world.team.ruling(world.now, &lead, &call), Ok(None), "it must be recorded");
    let ruling = world.try_call(&lead, call.clone()).unwrap();
    assert_eq!((ruling.verdict, &ruling.request), (Allow, &None));
    world.restart();
    assert_eq!(world.unchanged(|world| world.try_call(&lead, call)), Ok(ruling));
    assert_eq!((world.read(&lead), world.verdict(&lead, "make")), (vec![], Ask));
}

#[test]
fn an_allow_covers_only_what_the_request_showed() {
    let (mut world, lead) = World::new();
    let write = |content| Call::new("Write", json!({"file_path": "ci.yml", "content": content}));
    let push =
        |commit: &str| json!({"pushes": [{"name": "refs/heads/a", "commit": commit.repeat(40)}]});
    let unsandboxed =
        Call::new("Bash", json!({"command": "make", "dangerouslyDisableSandbox": true}));
    let cases = [
        ((write("shown"), Value::Null), (write("other"), Value::Null)),
        ((Call::bash("make"), Value::Null), (unsandboxed, Value::Null)),
        ((Call::bash("npm i"), Value::Null), (Call::bash("npm i"), json!({"cwd": "/worktree/a"}))),
        (
            (Call::bash("git push origin a"), push("a")),
            (Call::bash("git push origin a"), push("b")),
        ),
    ];
    for ((call, location), (other, elsewhere)) in cases {
        let request = world.call_at(&lead, call.clone(), location.clone()).request.unwrap();
        defer(&mut world, &request);
        world.answer(OWNER, &request, Answer::Allow).unwrap();
        assert_ne!(world.call_at(&lead, other, elsewhere).verdict, Allow, "{call:?}");
        assert_eq!(world.call_at(&lead, call, location).verdict, Allow);
    }
    let (mut world, lead) = allowed_late();
    let child = world.child(&lead);
    assert_eq!(world.verdict(&child, "make"), Ask);
}

#[test]
fn a_rule_tightened_after_the_allow_wins() {
    for (list, verdict) in [("deny", Deny), ("serious", Serious), ("ask", Allow)] {
        let (mut world, lead) = allowed_late();
        world.govern(json!({"restrictions": [{list: ["Bash(make)"]}]}));
        assert_eq!(world.verdict(&lead, "make"), verdict);
    }
}

#[test]
fn a_rule_that_now_allows_the_call_ends_the_wait() {
    let (mut world, lead) = World::new();
    deferred(&mut world, &lead, Call::bash("make"));
    world.end_turn(&lead);
    world.govern(json!({"delegation": {"allow": ["Bash(make)"]}}));
    assert_eq!(world.state(&lead), RunState::Working);
    world.govern(json!({}));
    assert_eq!(world.verdict(&lead, "make"), Ask, "nobody has allowed it but the rule");
}

#[test]
fn a_serious_request_outlives_its_hosts_restart_and_runs_once_after_the_passkey() {
    let (mut world, lead) = World::with(json!({
        "seat": {"engine": "claude-code", "metered": true},
        "rules": {"serious": ["Bash(make deploy)"]},
    }));
    let context = Context::new("/srv/runs/a/work");
    let claim = Command::Claim { run: lead.clone(), host: HOST.into(), context };
    world.give(claim.clone()).unwrap();
    let request = deferred(&mut world, &lead, Call::bash("make deploy"));
    world.give(claim.clone()).unwrap();
    let passkey = Some(Passkey { request: request.clone(), credential: "phone".into() });
    let answer = Command::Answer { by: OWNER, request, answer: Answer::Allow, note: None, passkey };
    world.give(answer).unwrap();
    world.give(claim).unwrap();
    assert_eq!([(); 2].map(|()| world.verdict(&lead, "make deploy")), [Allow, Serious]);
}

#[test]
fn a_deferred_push_passes_once_it_is_allowed() {
    let (mut world, lead) = World::new();
    let updates =
        vec![RefUpdate { name: "refs/tags/v1".into(), commit: Some(COMMIT.into()), forced: false }];
    let push = |world: &mut World| world.team.push(world.now, &lead, updates.clone()).unwrap().0;
    let request = push(&mut world).request.unwrap();
    defer(&mut world, &request);
    assert_eq!(push(&mut world).request.as_ref(), Some(&request));
    world.end_turn(&lead);
    assert_eq!(world.state(&lead), RunState::Waiting);
    world.answer(OWNER, &request, Answer::Allow).unwrap();
    assert_eq!((world.read(&lead).len(), push(&mut world).verdict), (1, Allow));
}
