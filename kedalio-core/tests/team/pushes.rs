//! Tests of deciding git pushes by their refs, and of what a host reports of its own.

use Verdict::{Allow, Ask, Deny, Serious};

use kedalio_testkit::team::*;

/// A claimed lead with this delegation, in a project that protects `dev`.
fn hosted(delegation: Value) -> (World, RunId) {
    let engine_config = json!({"engine": "claude-code", "metered": true});
    let (mut world, lead) = World::with(json!({"seat": engine_config, "delegation": delegation}));
    world.govern(json!({"protected": ["dev"]}));
    claim(&mut world, &lead);
    (world, lead)
}

fn claim(world: &mut World, run: &RunId) {
    let context = Context::new(format!("/srv/runs/{run}/work"));
    world.give(Command::Claim { run: run.clone(), host: HOST.into(), context }).unwrap();
}

/// Moves a branch to the commit whose hash is all `digit`.
fn to(branch: &str, digit: &str) -> RefUpdate {
    RefUpdate {
        name: format!("refs/heads/{branch}"),
        commit: Some(digit.repeat(40)),
        forced: false,
    }
}

fn forced(update: RefUpdate) -> RefUpdate {
    RefUpdate { forced: true, ..update }
}

fn deletion(branch: &str) -> RefUpdate {
    RefUpdate { commit: None, ..to(branch, "0") }
}

fn push<const N: usize>(world: &mut World, run: &RunId, updates: [RefUpdate; N]) -> Ruling {
    match world.give(Command::Push { run: run.clone(), updates: updates.into() }).unwrap() {
        Reply::Ruled(ruling) => ruling,
        other => panic!("a push was answered with {other:?}"),
    }
}

#[test]
fn a_push_gets_the_verdict_of_the_plain_command_and_the_runs_own_branch_passes() {
    let rules = json!({
        "allow": ["Bash(git push:*)"],
        "ask": ["Bash(git push --delete:*)"],
        "deny": ["Bash(git push --force:*)"],
    });
    let cases = [
        (forced(to("kedalio/t-1", "a")), Allow),
        (deletion("kedalio/t-1"), Ask),
        (to("side", "a"), Allow),
        (forced(to("side", "a")), Deny),
        (to("dev", "a"), Serious),
        (deletion("dev"), Serious),
        // Names stay text, and are never read as another branch or a second command.
        (to("+side", "a"), Allow),
        (to("heads/dev", "a"), Allow),
        (to("a';reboot;'$(b)", "a"), Allow),
    ];
    for (update, verdict) in cases {
        let (mut world, lead) = hosted(rules.clone());
        assert_eq!(push(&mut world, &lead, [update.clone()]).verdict, verdict, "{update}");
    }
}

#[test]
fn one_request_shows_the_refs_that_need_an_answer_and_a_repeat_finds_it() {
    let (mut world, lead) = hosted(json!({}));
    let updates = [to("kedalio/t-1", "a"), to("side", "a"), to("dev", "b")];
    let ruling = push(&mut world, &lead, updates.clone());
    let request = world.request(ruling.request.as_ref().unwrap());
    assert_eq!((request.serious, &request.pushes[..]), (true, &updates[1..]));
    assert_eq!(request.call, Call::bash("git push origin side && git push origin dev"));
    assert_eq!(world.unchanged(|world| push(world, &lead, updates)), ruling);
}

#[test]
fn another_commit_or_another_run_gets_a_request_of_its_own() {
    let (mut world, lead) = hosted(json!({}));
    let child = world.child(&lead);
    claim(&mut world, &child);
    let requests = [(&lead, "a"), (&lead, "b"), (&child, "a")]
        .map(|(run, digit)| push(&mut world, run, [to("side", digit)]).request.unwrap());
    assert_eq!(requests, ["t-q1", "t-q2", "t-q3"].map(parse));
}

#[test]
fn whoever_answers_is_told_in_words_what_happens_to_each_ref() {
    let commit = "a".repeat(40);
    assert_eq!(to("dev", "a").to_string(), format!("moves refs/heads/dev to {commit}"));
    assert_eq!(forced(to("dev", "a")).to_string(), format!("forces refs/heads/dev to {commit}"));
    assert_eq!(deletion("dev").to_string(), "deletes refs/heads/dev");
}

#[test]
fn an_approval_covers_one_push_of_the_commit_that_was_shown() {
    for answer in [Answer::Allow, Answer::Session] {
        let (mut world, lead) = hosted(json!({}));
        let request = push(&mut world, &lead, [to("side", "a")]).request.unwrap();
        world.answer(OWNER, &request, answer).unwrap();
        world.restart();
        for other in [to("side", "b"), to("other", "a"), forced(to("side", "a"))] {
            assert_eq!(push(&mut world, &lead, [other]).verdict, Ask);
        }
        for _attempt in 0..2 {
            assert_eq!(
                world.unchanged(|world| push(world, &lead, [to("side", "a")])).verdict,
                Allow
            );
        }
        world.give(Command::Landed { run: lead.clone(), updates: vec![to("side", "a")] }).unwrap();
        world.restart();
        assert_eq!(push(&mut world, &lead, [to("side", "a")]).verdict, Ask);
    }
}

#[test]
fn a_typed_push_that_was_allowed_is_not_asked_about_again() {
    let (mut world, lead) = hosted(json!({}));
    let location = json!({"pushes": [to("dev", "a")]});
    let request = world.call_at(&lead, Call::bash("git push origin HEAD:dev"), location);
    let request = request.request.unwrap();
    let passkey = Some(Passkey { request: request.clone(), credential: "phone".into() });
    let answer = Command::Answer { by: OWNER, request, answer: Answer::Allow, note: None, passkey };
    world.give(answer).unwrap();
    assert_eq!(push(&mut world, &lead, [to("dev", "a")]).verdict, Allow);
    assert_eq!(push(&mut world, &lead, [to("dev", "b")]).verdict, Serious);
}

#[test]
fn an_approval_yields_to_rules_that_were_tightened_since() {
    let denial = json!({"restrictions": [{"deny": ["Bash(git push:*)"]}]});
    for (rules, verdict) in [(json!({"protected": ["side"]}), Serious), (denial, Deny)] {
        let (mut world, lead) = hosted(json!({}));
        let request = push(&mut world, &lead, [to("side", "a")]).request.unwrap();
        world.answer(OWNER, &request, Answer::Allow).unwrap();
        world.govern(rules);
        assert_eq!(push(&mut world, &lead, [to("side", "a")]).verdict, verdict);
    }
}

#[test]
fn a_parent_approves_no_push_that_it_could_not_make_itself() {
    let (mut world, lead) = hosted(json!({"allow": ["Bash(git push fork:*)"]}));
    let child = world.try_child(&lead, json!({"delegation": {}})).unwrap();
    claim(&mut world, &child);
    let location = json!({"pushes": [to("side", "a")]});
    let request =
        world.call_at(&child, Call::bash("git push fork side"), location).request.unwrap();
    world.answer(by(&lead), &request, Answer::Allow).unwrap();
    let request = push(&mut world, &child, [to("side", "a")]).request.unwrap();
    assert_eq!(world.request(&request).holder, OWNER);
}

#[test]
fn a_push_that_was_just_denied_is_denied_with_other_commits_too() {
    let (mut world, lead) = hosted(json!({}));
    let request = push(&mut world, &lead, [to("dev", "a")]).request.unwrap();
    world.answer(OWNER, &request, Answer::Deny).unwrap();
    assert_eq!(world.unchanged(|world| push(world, &lead, [to("dev", "b")])).verdict, Deny);
}

#[test]
fn a_push_of_odd_names_or_of_too_many_is_refused() {
    let (mut world, lead) = hosted(json!({"allow": ["Bash"]}));
    let short = RefUpdate { name: "dev".into(), ..to("", "a") };
    let many = vec![to("a", "a"); limits::PUSHED_REFS_MAX + 1];
    for updates in [vec![short], vec![to("*", "a")], vec![to("a", "z")], many] {
        assert_eq!(code(world.give(Command::Push { run: lead.clone(), updates })), "invalid");
    }
    let updates = vec![to("a", "a"); limits::PUSHED_REFS_MAX];
    world.give(Command::Push { run: lead, updates }).unwrap();
}

#[test]
fn a_failing_push_is_told_once_and_shown_until_one_succeeds_also_after_the_end() {
    let (mut world, lead) = hosted(json!({}));
    let report = |host: &str, commit: Option<&str>, problem: Option<&str>| Command::Published {
        run: lead.clone(),
        host: host.into(),
        commit: commit.map(Into::into),
        problem: problem.map(Into::into),
        held_back: None,
    };
    let shown = |run: RunView| json!([run.pushed, run.push_problem, run.problem]);
    assert_eq!(code(world.give(report("other", Some(COMMIT), None))), "forbidden");
    world.give(report(HOST, Some(COMMIT), None)).unwrap();
    world.give(report(HOST, None, Some("Down"))).unwrap();
    world.unchanged(|world| world.give(report(HOST, None, Some("Down")))).unwrap();
    assert_eq!(shown(world.run(&lead)), json!([COMMIT, "Down", null]));

    world.finish(&lead);
    let (run, host) = (lead.clone(), HOST.into());
    world.give(Command::Release { run, host, commit: None, problem: None }).unwrap();
    assert_eq!(shown(world.run(&lead)), json!([COMMIT, "Down", "Down"]));
    world.give(report(HOST, Some(&"a".repeat(40)), None)).unwrap();
    world.restart();
    assert_eq!(shown(world.run(&lead)), json!(["a".repeat(40), null, null]));
}
