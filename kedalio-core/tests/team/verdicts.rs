//! Tests of a run's chain of rules, and of what earlier answers mean for its next call.

use Verdict::{Allow, Ask, Deny, Serious};
use kedalio_core::limits::INPUT_NESTING_MAX;

use kedalio_testkit::team::*;

fn answered(world: &mut World, run: &RunId, call: Call, answer: Answer) {
    let request = world.call(run, call).request.unwrap();
    world.answer(world.request(&request).holder.clone(), &request, answer).unwrap();
}

#[test]
fn a_grandchild_with_no_delegation_is_held_to_the_roots_deny() {
    let rules = json!({"allow": ["Bash(npm:*)"], "deny": ["Bash(npm publish:*)"]});
    let (mut world, lead) = World::with(json!({ "delegation": rules }));
    let (_, leaf) = world.branch(&lead);
    let ruling = world.unchanged(|world| world.call(&leaf, Call::bash("npm publish --dry-run")));
    assert_eq!((ruling.verdict, ruling.request), (Deny, None));
    let reason = &ruling.reasons[0];
    assert_eq!((reason.level, reason.rule.as_deref()), (Some(0), Some("Bash(npm publish:*)")));
    assert_eq!(world.unchanged(|world| world.verdict(&leaf, "npm test")), Allow);
}

#[test]
fn a_childs_delegation_widens_nothing_even_under_a_lead_that_has_none() {
    for spec in [json!({}), json!({"delegation": {}})] {
        let (mut world, lead) = World::with(spec);
        let child = world.try_child(&lead, json!({"delegation": {"allow": ["Bash"]}})).unwrap();
        assert_eq!(world.verdict(&child, "make"), Ask);
    }
}

#[test]
fn the_project_is_the_first_level_and_the_owners_rules_are_no_level() {
    let (mut world, lead) = World::with(json!({"rules": {"ask": ["Bash(make clean:*)"]}}));
    world.govern(json!({
        "delegation": {"allow": ["Bash(make:*)"]},
        "restrictions": [{"deny": ["Bash(make wipe:*)"]}, {"serious": ["Bash(make deploy:*)"]}],
    }));
    let commands = ["make", "cargo test", "make clean", "make deploy", "make wipe"];
    assert_eq!(
        commands.map(|command| world.verdict(&lead, command)),
        [Allow, Ask, Ask, Serious, Deny]
    );
}

#[test]
fn what_an_ancestor_or_the_owner_denies_reading_is_hidden_from_a_runs_programs() {
    let (mut world, lead) = World::with(json!({"delegation": {"deny": ["Read(//srv/keys/**)"]}}));
    world.govern(json!({"restrictions": [{"deny": ["Read(//srv/mail/**)"]}]}));
    let child = world.try_child(&lead, json!({"delegation": {}})).unwrap();
    let (hidden, context) = (world.team.hidden_paths(&child).unwrap(), Context::new("/work"));
    let sights =
        ["/srv/keys/a", "/srv/mail/a", "/srv/www"].map(|path| hidden.hidden(path, &context));
    assert_eq!(sights, [Reach::Whole, Reach::Whole, Reach::Nothing]);
}

#[test]
fn an_id_is_remembered_only_when_its_call_opens_a_request() {
    let (mut world, [_, middle, leaf]) = three_levels();
    let call = |command| ToolCall::new("c", Call::bash(command));
    assert_eq!(world.try_call(&middle, call("make")).unwrap().verdict, Allow);
    let opened = world.try_call(&middle, call("cargo test")).unwrap();
    world.answer(OWNER, opened.request.as_ref().unwrap(), Answer::Deny).unwrap();
    assert_eq!(world.unchanged(|world| world.try_call(&middle, call("cargo test"))), Ok(opened));
    assert_eq!(code(world.try_call(&middle, call("make"))), "conflict");
    assert_eq!(world.try_call(&leaf, call("make")).unwrap().request, Some(parse("t-q2")));
}

#[test]
fn allow_covers_one_call() {
    let (mut world, [_, _, leaf]) = three_levels();
    answered(&mut world, &leaf, Call::bash("make"), Answer::Allow);
    assert_eq!(world.verdict(&leaf, "make"), Ask);
}

#[test]
fn a_session_answer_is_not_inherited_and_gives_no_authority() {
    let (mut world, [lead, middle, leaf]) = three_levels();
    answered(&mut world, &middle, Call::bash("cargo test"), Answer::Session);
    assert_eq!(world.verdict(&middle, "cargo test"), Allow);
    let request = world.ask(&leaf, "cargo test");
    assert_eq!(world.request(&request).holder, by(&lead));
}

#[test]
fn a_session_answer_ends_with_its_run() {
    let (mut world, lead) = World::new();
    answered(&mut world, &lead, Call::bash("make"), Answer::Session);
    world.spend(&lead, "10");
    world.resume(OWNER, &lead, json!({"cost": "1"})).unwrap();
    assert_eq!(world.verdict(&lead, "make"), Ask);
}

#[test]
fn a_session_answer_from_an_agent_yields_to_any_tighter_rule() {
    for (list, verdict) in [("ask", Ask), ("serious", Serious), ("deny", Deny)] {
        let (mut world, [_, _, leaf]) = three_levels();
        answered(&mut world, &leaf, Call::bash("make"), Answer::Session);
        world.govern(json!({"restrictions": [{list: ["Bash(make:*)"]}]}));
        assert_eq!(world.verdict(&leaf, "make"), verdict);
    }
}

#[test]
fn a_session_answer_from_the_owner_never_covers_a_call_that_has_turned_serious() {
    let (mut world, lead) = World::new();
    answered(&mut world, &lead, Call::bash("make"), Answer::Session);
    world.govern(json!({"restrictions": [{"serious": ["Bash(make:*)"]}]}));
    assert_eq!(world.verdict(&lead, "make"), Serious);
}

#[test]
fn a_denied_call_is_denied_again_to_that_run_for_ten_minutes() {
    let (mut world, [_, middle, leaf]) = three_levels();
    answered(&mut world, &leaf, Call::bash("cargo test"), Answer::Deny);
    world.pass("9m59s");
    assert_eq!(world.unchanged(|world| world.verdict(&leaf, "cargo test")), Deny);
    assert_eq!(world.verdict(&middle, "cargo test"), Ask);
    world.pass("1s");
    assert_eq!(world.verdict(&leaf, "cargo test"), Ask);
}

#[test]
fn a_second_denial_does_not_lift_the_first() {
    let (mut world, lead) = World::new();
    let commands = ["make a", "make b"];
    commands
        .iter()
        .for_each(|command| answered(&mut world, &lead, Call::bash(*command), Answer::Deny));
    assert_eq!(commands.map(|command| world.verdict(&lead, command)), [Deny; 2]);
}

#[test]
fn commands_are_the_same_by_text_directory_branch_and_links() {
    let (mut world, lead) = World::new();
    answered(&mut world, &lead, Call::bash("make"), Answer::Session);
    let cases = [
        (json!({"command": "make", "description": "Build", "timeout": 9}), json!({}), Allow),
        (json!({"command": "make"}), json!({"cwd": "/worktree/./"}), Allow),
        (json!({"command": "make all"}), json!({}), Ask),
        (json!({"command": "make"}), json!({"cwd": "/worktree/src"}), Ask),
        (json!({"command": "make"}), json!({"branch": "other"}), Ask),
        (json!({"command": "make"}), json!({"links": {"/worktree/a": "/etc"}}), Ask),
    ];
    for (input, location, verdict) in cases {
        let ruling = world.call_at(&lead, Call::new("Bash", input.clone()), location.clone());
        assert_eq!(ruling.verdict, verdict, "{input} at {location}");
    }
}

#[test]
fn file_calls_are_the_same_by_tool_and_path_and_others_by_their_whole_input() {
    let (mut world, lead) = World::new();
    let file = |tool, path, text| Call::new(tool, json!({"file_path": path, "content": text}));
    let issue = |title| Call::new("mcp__forge__open", json!({"repo": "a", "description": title}));
    answered(&mut world, &lead, file("Write", "/worktree/a", "one"), Answer::Session);
    answered(&mut world, &lead, issue("one"), Answer::Session);
    let calls = [
        file("Write", "/worktree/a", "two"),
        file("Write", "/worktree/b", "one"),
        file("Edit", "/worktree/a", "one"),
        issue("one"),
        issue("two"),
    ];
    assert_eq!(calls.map(|call| world.call(&lead, call).verdict), [Allow, Ask, Ask, Allow, Ask]);
}

#[test]
fn a_call_is_ruled_without_a_command_unless_it_would_open_a_request() {
    let (mut world, [_, middle, _]) = three_levels();
    let call = |command| ToolCall::new(command, Call::bash(command));
    let ruling =
        |world: &World, command| world.team.ruling(world.now, &middle, &call(command)).unwrap();
    assert_eq!(ruling(&world, "make").unwrap().verdict, Allow);
    assert_eq!(ruling(&world, "cargo test"), None);
    let opened = world.try_call(&middle, call("cargo test")).unwrap();
    assert_eq!(ruling(&world, "cargo test"), Some(opened));
}

#[test]
fn checking_a_call_opens_no_request_and_works_after_the_end() {
    let (mut world, lead) = World::new();
    world.finish(&lead);
    let ruling = world.team.check(&lead, &Call::bash("make"), CallLocation::default()).unwrap();
    assert_eq!((ruling.verdict, ruling.request), (Ask, None));
}

#[test]
fn a_call_that_rules_cannot_read_is_refused_whatever_they_say() {
    let too_deep = format!("{}ls{}", "echo $(".repeat(100), ")".repeat(100));
    for delegation in [json!({}), json!({"allow": ["Bash"]}), json!({"deny": ["Bash"]})] {
        let (mut world, lead) = World::with(json!({ "delegation": delegation }));
        for call in [Call::new("Bash", json!({})), Call::bash(&too_deep)] {
            let refusal = world.try_call(&lead, ToolCall::new("c", call)).unwrap_err();
            assert_eq!(refusal.kind(), RefusalKind::Invalid);
        }
    }
}

#[test]
fn no_input_is_nested_so_deeply_that_the_team_cannot_be_read_back() {
    let (mut world, lead) = World::with(json!({"delegation": {"allow": ["mcp__a__b"]}}));
    let child = world.try_child(&lead, json!({"delegation": {}})).unwrap();
    let wrappers: [fn(Value) -> Value; 2] = [|inner| json!([inner]), |inner| json!({ "a": inner })];
    for (id, wrap) in ["lists", "objects"].into_iter().zip(wrappers) {
        let nested = |levels| {
            let inner = (1..levels).fold(json!(0), |inner, _| wrap(inner));
            ToolCall::new(id, Call::new("mcp__a__b", json!({ "a": inner })))
        };
        assert_eq!(code(world.try_call(&child, nested(INPUT_NESTING_MAX + 1))), "invalid");
        assert_eq!(world.try_call(&child, nested(INPUT_NESTING_MAX)).unwrap().verdict, Ask);
    }
    world.restart();
}
