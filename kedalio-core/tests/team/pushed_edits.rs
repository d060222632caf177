//! Tests of judging the paths of a push as edits, and of the requests that hold work back.

use Verdict::{Allow, Ask, Deny, Serious};

use kedalio_testkit::team::*;

const CI: &str = "ci/test.sh";

fn hosted() -> (World, RunId) {
    let (mut world, lead) = World::with(json!({
        "seat": {"engine": "claude-code", "metered": true},
        "delegation": {"allow": ["Edit(/**)"], "ask": ["Edit(/ci/**)"], "deny": ["Edit(/db/**)"]},
        "rules": {"serious": ["Edit(/deploy/**)"]},
        "owner_answer_within": "10m",
    }));
    claim(&mut world, &lead);
    (world, lead)
}

fn claim(world: &mut World, run: &RunId) {
    let context = Context::new(format!("/srv/runs/{run}/work"));
    world.give(Command::Claim { run: run.clone(), host: HOST.into(), context }).unwrap();
}

fn edits(paths: &[&str]) -> PushedEdits {
    PushedEdits { paths: paths.iter().map(|&path| path.into()).collect(), ..Default::default() }
}

fn decide(world: &mut World, run: &RunId, edits: &PushedEdits) -> Ruling {
    let (ruling, events) = world.team.push_edits(world.now, run, edits).unwrap();
    world.log.extend(events);
    ruling
}

fn push(world: &mut World, run: &RunId, paths: &[&str]) -> Ruling {
    decide(world, run, &edits(paths))
}

fn report(world: &mut World, run: &RunId, obstacle: Option<PushObstacle>) {
    let (tree, fetch) = ("/work".to_owned(), "git fetch".to_owned());
    let held_back = obstacle.map(|obstacle| HeldBack { obstacles: vec![obstacle], tree, fetch });
    let (run, host) = (run.clone(), HOST.into());
    world.give(Command::Published { run, host, commit: None, problem: None, held_back }).unwrap();
}

/// What a host does with a push of `CI`. Returns the obstacle that it reports.
fn hold_back(world: &mut World, run: &RunId) -> PushObstacle {
    let obstacle = PushObstacle::of_edits(&[CI.into()], push(world, run, &[CI]));
    report(world, run, Some(obstacle.clone()));
    obstacle
}

fn release(world: &mut World, run: &RunId, problem: Option<&str>) {
    let (run, host, problem) = (run.clone(), HOST.into(), problem.map(Into::into));
    world.give(Command::Release { run, host, commit: None, problem }).unwrap();
}

#[test]
fn only_restricted_paths_open_a_request_and_a_repeat_finds_it() {
    let (mut world, lead) = hosted();
    assert_eq!(world.unchanged(|world| push(world, &lead, &["src/a.rs"])).verdict, Allow);
    assert_eq!(world.unchanged(|world| push(world, &lead, &[CI, "db/a"])).verdict, Deny);
    let first = push(&mut world, &lead, &[CI]);
    assert_eq!((first.verdict, world.state(&lead)), (Ask, RunState::Working));
    assert_eq!(world.unchanged(|world| push(world, &lead, &[CI])), first);
    let first = first.request.unwrap();
    assert_eq!(world.team.project_rules_for(world.request(&first)), None);

    let more = push(&mut world, &lead, &[CI, "deploy/a"]);
    assert_eq!((more.verdict, world.request(&first).state), (Serious, RequestState::Withdrawn));
    assert_eq!(code(world.answer(OWNER, &more.request.unwrap(), Answer::Allow)), "passkey");
}

#[test]
fn an_edit_that_was_allowed_is_not_asked_about_again_until_a_rule_is_stricter() {
    let (mut world, lead) = hosted();
    let write = world.call(&lead, Call::new("Write", json!({"file_path": CI}))).request.unwrap();
    let restricted = |world: &World| world.team.restricted_edits(&lead, &edits(&[CI, "ci/b"]));
    assert_eq!(restricted(&world).unwrap().len(), 2);
    world.answer(OWNER, &write, Answer::Allow).unwrap();
    assert_eq!(restricted(&world).unwrap(), [RestrictedEdit { path: "ci/b".into(), verdict: Ask }]);
    assert_eq!(world.unchanged(|world| push(world, &lead, &[CI])).verdict, Allow);

    world.govern(json!({"restrictions": [{"serious": ["Edit(/ci/**)"]}]}));
    assert_eq!(push(&mut world, &lead, &[CI]).verdict, Serious);
}

#[test]
fn held_back_work_waits_for_its_answer_past_the_end_and_every_time_limit() {
    for (answer, verdict) in
        [(Answer::Allow, Allow), (Answer::Session, Allow), (Answer::Deny, Deny)]
    {
        let (mut world, lead) = hosted();
        world.finish(&lead);
        let request = hold_back(&mut world, &lead).request().unwrap().clone();
        release(&mut world, &lead, Some("A file is left"));
        world.pass("29d");
        world.restart();
        let run = world.run(&lead);
        assert_eq!((run.state, run.other_problem()), (RunState::Done, Some("A file is left")));
        assert!(
            run.push_problem
                .unwrap()
                .contains(&format!("{CI}, and is pushed once request {request}"))
        );

        world.answer(OWNER, &request, answer).unwrap();
        world.pass("1d");
        world.restart();
        let ruling = world.unchanged(|world| push(world, &lead, &[CI]));
        assert_eq!(ruling.verdict, verdict);
        if verdict == Deny {
            assert!(PushObstacle::of_edits(&[CI.into()], ruling).is_final());
        }
    }
}

#[test]
fn a_team_with_held_back_work_is_not_forgotten_and_a_request_that_nothing_waits_for_ends() {
    let (mut world, lead) = hosted();
    world.finish(&lead);
    let request = hold_back(&mut world, &lead).request().unwrap().clone();
    release(&mut world, &lead, None);
    assert_eq!((world.team.settled_at(), world.run(&lead).other_problem()), (None, None));
    report(&mut world, &lead, None);
    assert_eq!(world.request(&request).state, RequestState::Withdrawn);
    assert!(world.team.settled_at().is_some());

    // The push that asked was refused at the gate, and its commits were dropped.
    let (mut world, lead) = hosted();
    let request = push(&mut world, &lead, &[CI]).request.unwrap();
    world.finish(&lead);
    release(&mut world, &lead, None);
    assert_eq!(world.request(&request).state, RequestState::Withdrawn);
}

#[test]
fn a_parent_hears_of_a_childs_held_back_work_and_shares_its_request_once_it_merges_that() {
    let (mut world, lead) = hosted();
    let child = world.child(&lead);
    claim(&mut world, &child);
    world.finish(&child);
    let request = hold_back(&mut world, &child).request().cloned();
    release(&mut world, &child, None);
    let [MessageBody::Result { problem: Some(problem), .. }] = &world.read(&lead)[..] else {
        panic!("the result has no problem");
    };
    assert!(problem.starts_with(&format!("Its work is held back: it changes {CI}")), "{problem}");

    let merged = PushedEdits { merged: [child].into(), ..edits(&[CI]) };
    assert_eq!(world.unchanged(|world| decide(world, &lead, &merged)).request, request);
    world.answer(OWNER, &request.unwrap(), Answer::Allow).unwrap();
    assert_eq!(decide(&mut world, &lead, &merged).verdict, Allow);
    assert_eq!(push(&mut world, &lead, &[CI]).verdict, Ask);
}

#[test]
fn a_parent_can_allow_what_only_its_childs_rules_restrict() {
    let (mut world, lead) = hosted();
    let child = world.try_child(&lead, json!({"delegation": {"ask": ["Edit(/docs/**)"]}})).unwrap();
    claim(&mut world, &child);
    let [docs, ci] = ["docs/a", CI].map(|path| push(&mut world, &child, &[path]).request.unwrap());
    assert_eq!([&docs, &ci].map(|id| world.request(id).holder.clone()), [by(&lead), OWNER]);
    world.answer(by(&lead), &docs, Answer::Allow).unwrap();
    assert_eq!(push(&mut world, &child, &["docs/a"]).verdict, Allow);
}

#[test]
fn many_paths_are_asked_about_by_their_folder_and_one_answer_covers_them() {
    let (mut world, lead) = hosted();
    let paths = (0..500).map(|number| format!("ci/jobs/{number}")).collect();
    let all = PushedEdits { paths, ..Default::default() };
    let summary = RestrictedEdit::summary(&world.team.restricted_edits(&lead, &all).unwrap());
    assert_eq!(summary, ["ci/jobs/", "ci/jobs/0"]);
    let request = push(&mut world, &lead, &["ci/jobs/", "ci/jobs/0"]).request.unwrap();
    world.answer(OWNER, &request, Answer::Allow).unwrap();
    assert_eq!(world.team.restricted_edits(&lead, &all).unwrap(), []);
    assert_eq!(push(&mut world, &lead, &[CI]).verdict, Ask);
}

fn screen(
    world: &mut World,
    run: &RunId,
    secrets: &[(&str, &str)],
    asks_owner: bool,
) -> Option<PushObstacle> {
    let finding = |(path, fingerprint): &(&str, &str)| {
        let kind = "likely_secret_in_file";
        from_json(
            json!({"kind": kind, "rule": "r", "path": path, "line": 1, "fingerprint": fingerprint}),
        )
    };
    let found = PushFindings { findings: secrets.iter().map(finding).collect(), asks_owner };
    let (obstacle, events) = world.team.push_findings(world.now, run, &found).unwrap();
    world.log.extend(events);
    obstacle
}

#[test]
fn only_the_owner_passes_a_finding_and_that_passes_no_other_secret_and_no_edit() {
    let (mut world, lead) = hosted();
    let child = world.child(&lead);
    claim(&mut world, &child);
    let told = world.unchanged(|world| screen(world, &child, &[(CI, "a")], false));
    assert!(matches!(told, Some(PushObstacle::FindingsToMend { .. })));
    let asked = screen(&mut world, &child, &[("src/a", "a"), (CI, "a")], true).unwrap();
    let request = asked.request().unwrap().clone();
    world.govern(json!({"protected": ["main"]}));
    world.restart();
    let Request { holder, state, .. } = world.request(&request);
    assert_eq!((holder, state), (&Actor::Owner, &RequestState::Pending));
    let merged = world.unchanged(|world| screen(world, &lead, &[(CI, "a")], true));
    assert_eq!(merged.unwrap().request(), Some(&request));

    world.answer(Actor::Owner, &request, Answer::Allow).unwrap();
    assert_eq!(screen(&mut world, &lead, &[("moved", "a")], true), None);
    assert_eq!(push(&mut world, &child, &[CI]).verdict, Ask);
    let other = screen(&mut world, &child, &[(CI, "a"), (CI, "b")], true).unwrap();
    world.answer(Actor::Owner, other.request().unwrap(), Answer::Deny).unwrap();
    assert!(world.unchanged(|world| screen(world, &lead, &[("x", "b")], true)).unwrap().is_final());
}
