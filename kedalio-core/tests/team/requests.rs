//! Tests of how a request is passed up, and of who can end it.

use RequestState::{Allowed, Denied, Pending, Unanswered, Withdrawn};
use kedalio_core::limits::PENDING_REQUESTS_MAX;

use kedalio_testkit::team::*;

fn trail(world: &World, request: &RequestId) -> Vec<(Actor, Cause)> {
    world.request(request).trail.iter().map(|step| (step.holder.clone(), step.cause)).collect()
}

fn pass_up(by: Actor, request: &RequestId) -> Command {
    Command::PassUp { by, request: request.clone(), note: Some("Not sure".into()) }
}

fn confirmed(by: Actor, request: &RequestId, answer: Answer, tied_to: &RequestId) -> Command {
    let passkey = Some(Passkey { request: tied_to.clone(), credential: "phone".into() });
    Command::Answer { by, request: request.clone(), answer, note: None, passkey }
}

#[test]
fn a_request_goes_to_the_nearest_ancestor_that_may_make_the_call() {
    let (mut world, [lead, middle, leaf]) = three_levels();
    let cases = [
        ("make", by(&middle), vec![]),
        ("cargo test", by(&lead), vec![middle.clone()]),
        ("pnpm install", OWNER, vec![middle, lead]),
    ];
    for (command, holder, beyond) in cases {
        let request = world.ask(&leaf, command);
        let escalation =
            Escalation { at: world.now, holder, cause: Cause::Opened, beyond, note: None };
        assert_eq!(world.request(&request).trail, [escalation]);
    }
}

#[test]
fn a_request_shows_who_asks_where_for_what_and_why_it_came() {
    let (mut world, [_, _, leaf]) = three_levels();
    let call = Call::new("Bash", json!({"command": "cargo test", "description": "Test"}));
    let id = world.call_at(&leaf, call.clone(), json!({"cwd": "/worktree/src"})).request.unwrap();
    let request = world.request(&id);
    assert_eq!((&request.run, &request.call), (&leaf, &call));
    assert_eq!(request.context.cwd.as_deref(), Some("/worktree/src"));
    assert_eq!(request.reasons[0].part, "cargo test");
    let why = "it is the nearest run above that may allow it; it goes beyond the rules of t-2";
    assert_eq!(request.trail[0].to_string(), why);
}

#[test]
fn a_request_wakes_its_holder_and_its_answer_wakes_the_asker() {
    let (mut world, [_, middle, leaf]) = three_levels();
    world.end_turn(&middle);
    let id = world.ask(&leaf, "make");
    assert_eq!(world.states([&middle, &leaf]), [RunState::Working, RunState::Waiting]);
    assert!(
        matches!(&world.read(&middle)[..], [MessageBody::Request { request, .. }] if *request == id)
    );

    world.pass("1m");
    world.answer(by(&middle), &id, Answer::Allow).unwrap();
    let (by, answer) = (Some(by(&middle)), Some(Answer::Allow));
    let resolution =
        Resolution { at: world.now, state: Allowed, by, answer, note: None, passkey: None };
    assert_eq!(world.request(&id).resolution, Some(resolution));
    assert_eq!(world.state(&leaf), RunState::Working);
}

#[test]
fn a_denial_wakes_the_asker_at_once_with_the_note() {
    let (mut world, [_, _, leaf]) = three_levels();
    let id = world.ask(&leaf, "pnpm install");
    let (request, note) = (id.clone(), Some("use the fixture".to_owned()));
    let answer = Answer::Deny;
    let denial = Command::Answer { by: OWNER, request, answer, note: note.clone(), passkey: None };
    world.give(denial).unwrap();
    assert_eq!((world.request(&id).state, &world.request(&id).note), (Denied, &note));
    assert_eq!(world.state(&leaf), RunState::Working);
    let again = world.call(&leaf, Call::bash("pnpm install"));
    assert_eq!(again.reasons[0].text, "was just denied in request t-q1: use the fixture");
}

#[test]
fn a_request_climbs_every_five_minutes_and_waits_at_the_owner_until_the_deadline() {
    let (mut world, [lead, middle, leaf]) = three_levels();
    let request = world.ask(&leaf, "make");
    world.pass("4m59s");
    assert_eq!(world.request(&request).holder, by(&middle));
    world.pass("1s");
    assert_eq!(world.request(&request).holder, by(&lead));
    assert_eq!(world.read(&middle), [], "a message that was never read is taken back");

    world.pass("23h");
    let climbed =
        [(by(&middle), Cause::Opened), (by(&lead), Cause::TimedOut), (OWNER, Cause::TimedOut)];
    assert_eq!(trail(&world, &request), climbed);
    assert_eq!(world.request(&request).state, Pending);
    world.pass("55m");
    assert_eq!(world.request(&request).state, Withdrawn);
}

#[test]
fn after_an_outage_the_next_holder_still_gets_its_whole_time() {
    let (mut world, [lead, _, leaf]) = three_levels();
    let request = world.ask(&leaf, "make");
    world.team.handle_timeout(parse("2027-01-04T10:00:00Z"));
    assert_eq!(world.request(&request).holder, by(&lead));
    assert_eq!(world.team.poll_timeout(), Some(parse("2027-01-04T10:05:00Z")));
}

#[test]
fn a_request_that_nobody_answers_in_time_is_unanswered_and_never_allowed() {
    let (mut world, lead) = World::with(json!({
        "delegation": {"allow": ["Bash(touch:*)"]},
        "answer_within": "2s",
        "owner_answer_within": "60m",
    }));
    let child = world.try_child(&lead, json!({"delegation": {"ask": ["Bash(touch:*)"]}})).unwrap();
    let request = world.ask(&child, "touch marker");
    world.pass("60m1s");
    assert_eq!((world.request(&request).state, &world.request(&request).holder), (Pending, &OWNER));
    world.pass("1s");
    assert_eq!(world.request(&request).state, Unanswered);
    assert!(world.request(&request).note.as_ref().unwrap().contains("unanswered"));
    assert_eq!(world.state(&child), RunState::Working);
    assert_eq!(code(world.answer(OWNER, &request, Answer::Allow)), "closed");
}

#[test]
fn a_holder_passes_a_request_up_once_with_a_note_for_the_next() {
    let (mut world, [lead, middle, leaf]) = three_levels();
    let request = world.ask(&leaf, "make");
    for other in [OWNER, by(&lead), by(&leaf)] {
        assert_eq!(code(world.give(pass_up(other, &request))), "forbidden");
    }
    world.give(pass_up(by(&middle), &request)).unwrap();
    world.unchanged(|world| world.give(pass_up(by(&middle), &request))).unwrap();
    assert_eq!(trail(&world, &request)[1..], [(by(&lead), Cause::PassedUp)]);
    assert!(world.read(&lead)[0].to_string().contains("with the note \"Not sure\""));
    assert_eq!(code(world.answer(by(&middle), &request, Answer::Allow)), "forbidden");
}

#[test]
fn each_holder_in_turn_can_pass_a_request_up() {
    let (mut world, [lead, middle, leaf]) = three_levels();
    let request = world.ask(&leaf, "make");
    for holder in [&middle, &lead] {
        world.give(pass_up(by(holder), &request)).unwrap();
    }
    assert_eq!(world.request(&request).holder, OWNER);
}

#[test]
fn requests_leave_and_pass_by_a_run_that_has_ended_or_waits_for_money() {
    let ways: [fn(&mut World, &RunId); 2] =
        [World::finish, |world, run| drop(world.await_money(run, "9").unwrap())];
    for drop_out in ways {
        let (mut world, [lead, middle, leaf]) = three_levels();
        let before = world.ask(&leaf, "make a");
        drop_out(&mut world, &middle);
        let after = world.ask(&leaf, "make b");
        assert_eq!(trail(&world, &before)[1..], [(by(&lead), Cause::HolderGone)]);
        assert_eq!(trail(&world, &after), [(by(&lead), Cause::Opened)]);
    }
}

#[test]
fn only_the_holder_or_the_owner_answers_and_the_first_answer_stands() {
    let (mut world, [lead, middle, leaf]) = three_levels();
    let sibling = world.child(&lead);
    let request = world.ask(&leaf, "make");
    for other in [by(&leaf), by(&lead), by(&sibling), parse("other-2")] {
        let refusal = world.answer(other, &request, Answer::Allow).unwrap_err();
        assert_eq!(refusal.kind(), RefusalKind::Forbidden);
    }
    assert_eq!(code(world.team.may_see_request(&by(&sibling), &request)), "forbidden");

    world.answer(OWNER, &request, Answer::Deny).unwrap();
    world.unchanged(|world| world.answer(OWNER, &request, Answer::Deny)).unwrap();
    assert_eq!(code(world.answer(by(&middle), &request, Answer::Allow)), "closed");
    let refusal = world.answer(OWNER, &request, Answer::Allow).unwrap_err();
    assert_eq!(refusal.to_string(), "t-q1 is already denied, and the first answer stands");
    assert_eq!(world.request(&request).state, Denied);
}

#[test]
fn a_serious_request_takes_the_owners_passkey_for_that_very_request() {
    let (mut world, [_, middle, leaf]) = three_levels();
    let (request, other) = (world.ask(&leaf, "make deploy"), world.ask(&leaf, "make deploy b"));
    assert_eq!(trail(&world, &request), [(OWNER, Cause::Serious)]);
    assert_eq!(code(world.answer(OWNER, &request, Answer::Allow)), "passkey");
    let attempts = [
        (confirmed(by(&middle), &request, Answer::Allow, &request), "forbidden"),
        (confirmed(OWNER, &request, Answer::Allow, &other), "passkey"),
        (confirmed(OWNER, &request, Answer::Session, &request), "passkey"),
    ];
    for (attempt, refused) in attempts {
        assert_eq!(code(world.give(attempt)), refused);
    }

    world.give(confirmed(OWNER, &request, Answer::Allow, &request)).unwrap();
    let resolution = world.request(&request).resolution.clone().unwrap();
    assert_eq!((resolution.state, resolution.passkey), (Allowed, Some("phone".into())));
    assert_eq!(world.verdict(&leaf, "make deploy"), Verdict::Serious);
    world.answer(OWNER, &other, Answer::Deny).unwrap();
}

#[test]
fn a_request_is_withdrawn_when_its_run_ends() {
    let (mut world, [_, middle, leaf]) = three_levels();
    let request = world.ask(&leaf, "make");
    world.stop(OWNER, &leaf).unwrap();
    assert_eq!(world.request(&request).state, Withdrawn);
    assert_eq!(code(world.answer(by(&middle), &request, Answer::Allow)), "closed");
    assert!(matches!(world.read(&middle)[..], [MessageBody::Result { .. }]));
}

#[test]
fn a_deny_rule_added_meanwhile_wins() {
    let (mut world, [_, _, leaf]) = three_levels();
    let request = world.ask(&leaf, "make");
    world.govern(json!({"restrictions": [{"deny": ["Bash(make:*)"]}]}));
    assert_eq!(code(world.answer(OWNER, &request, Answer::Allow)), "closed");
    assert_eq!(world.request(&request).state, Denied);
    assert!(world.request(&request).note.as_ref().unwrap().contains("Bash(make:*)"));
}

#[test]
fn a_serious_rule_added_meanwhile_takes_a_passkey_even_once_it_is_gone() {
    let (mut world, [_, _, leaf]) = three_levels();
    let request = world.ask(&leaf, "make");
    world.govern(json!({"restrictions": [{"serious": ["Bash(make:*)"]}]}));
    assert_eq!(trail(&world, &request)[1..], [(OWNER, Cause::Serious)]);
    world.govern(json!({}));
    assert_eq!(code(world.answer(OWNER, &request, Answer::Allow)), "passkey");
}

#[test]
fn a_holder_that_loses_the_rule_meanwhile_loses_the_request() {
    let (mut world, [_, middle, leaf]) = three_levels();
    let request = world.ask(&leaf, "make");
    world.govern(json!({"delegation": {"allow": ["Bash(cargo:*)"]}}));
    assert_eq!(trail(&world, &request)[1..], [(OWNER, Cause::RulesChanged)]);
    assert_eq!(code(world.answer(by(&middle), &request, Answer::Allow)), "forbidden");
}

#[test]
fn looser_rules_answer_nothing() {
    let (mut world, lead) = World::new();
    let request = world.ask(&lead, "make");
    world.govern(json!({"delegation": {"allow": ["Bash(make:*)"]}}));
    assert_eq!(world.request(&request).state, Pending);
    assert_eq!(world.verdict(&lead, "make"), Verdict::Allow);
}

#[test]
fn a_run_has_only_so_many_requests_pending() {
    let (mut world, lead) = World::new();
    let mut ask = |number: usize| {
        let call = ToolCall::new(number.to_string(), Call::bash("make"));
        world.team.handle(world.now, Command::Call { run: lead.clone(), call }).map(drop)
    };
    (0..PENDING_REQUESTS_MAX).try_for_each(&mut ask).unwrap();
    assert_eq!(code(ask(PENDING_REQUESTS_MAX)), "too_many");
}
