//! Tests of runs that a host claims, ends and releases.

use RunState::{Done, Lost, Queued, Stopped, Working};

use kedalio_testkit::team::*;

fn queued_team(engine: &str) -> (World, RunId) {
    World::with(json!({
        "seat": {"engine": engine, "metered": true},
        "delegation": {"allow": ["Bash(make:*)"]},
        "budget": {"concurrent": 2},
    }))
}

fn claim(world: &mut World, run: &RunId, host: &str) -> Result<Reply, Refusal> {
    let context = Context::new(format!("/srv/runs/{run}/work"));
    world.give(Command::Claim { run: run.clone(), host: host.into(), context })
}

fn release(world: &mut World, run: &RunId, host: &str) -> Result<Reply, Refusal> {
    let commit = Some(COMMIT.into());
    world.give(Command::Release { run: run.clone(), host: host.into(), commit, problem: None })
}

/// A lead and its child, both claimed.
fn working_pair() -> (World, RunId, RunId) {
    let (mut world, lead) = queued_team("claude-code");
    claim(&mut world, &lead, HOST).unwrap();
    let child = world.child(&lead);
    claim(&mut world, &child, HOST).unwrap();
    (world, lead, child)
}

#[test]
fn a_hosted_run_is_queued_until_a_host_claims_it() {
    let (mut world, lead) = queued_team("claude-code");
    assert_eq!(world.team.view().state, Queued);
    assert_eq!(code(release(&mut world, &lead, HOST)), "not_ending");
    claim(&mut world, &lead, HOST).unwrap();
    world.unchanged(|world| claim(world, &lead, HOST)).unwrap();
    let view = world.run(&lead);
    assert_eq!((view.state, view.host.as_deref()), (Working, Some(HOST)));
    assert_eq!(view.branch.as_deref(), Some("kedalio/t-1"));
}

#[test]
fn a_restarted_hosts_claim_withdraws_that_runs_requests_and_no_others() {
    let (mut world, lead, child) = working_pair();
    let requests = [world.ask(&child, "cargo test"), world.ask(&lead, "cargo test")];
    claim(&mut world, &child, HOST).unwrap();
    let states = requests.map(|request| world.request(&request).state);
    assert_eq!(states, [RequestState::Withdrawn, RequestState::Pending]);
    assert_eq!(world.state(&child), Working);
}

#[test]
fn a_run_that_no_host_has_claimed_makes_no_calls() {
    let (mut world, lead) = queued_team("claude-code");
    assert_eq!(code(world.try_call(&lead, ToolCall::new("c", Call::bash("make")))), "forbidden");
    assert_eq!(code(world.hold(&lead, "h", "1")), "forbidden");
    assert_eq!(code(world.await_money(&lead, "11")), "forbidden");
}

#[test]
fn a_team_stays_on_one_host_and_no_host_takes_an_external_run() {
    let (mut world, _, child) = working_pair();
    assert_eq!(code(claim(&mut world, &child, "other")), "forbidden");
    world.finish(&child);
    assert_eq!(code(release(&mut world, &child, "other")), "forbidden");

    let (mut world, lead) = World::new();
    assert_eq!(code(claim(&mut world, &lead, HOST)), "forbidden");
    assert_eq!(world.team.host_run(&lead), Ok(None));
}

#[test]
fn only_its_host_places_a_hosted_run_or_speaks_for_it() {
    let (mut world, lead, child) = working_pair();
    let placed = json!({"context": {"worktree": "/srv/runs/new/work"}});
    assert_eq!(code(world.try_child(&lead, placed)), "invalid");
    assert_eq!(code(world.team.may_act_as(&by(&lead), &child)), "forbidden");
    assert_eq!(world.team.may_act_as(&by(&child), &child), Ok(()));

    let (mut world, lead) = World::new();
    let child = world.child(&lead);
    assert_eq!(world.team.may_act_as(&by(&lead), &child), Ok(()));
    assert_eq!(code(world.team.may_act_as(&by(&child), &lead)), "forbidden");
}

#[test]
fn a_hosted_run_offers_only_its_own_branch_and_only_while_it_works() {
    let (mut world, lead, child) = working_pair();
    assert_eq!(world.team.own_branch(&by(&child), &child).unwrap(), "kedalio/t-2");
    assert_eq!(code(world.team.own_branch(&by(&lead), &child)), "forbidden");
    world.finish(&child);
    assert_eq!(code(world.team.own_branch(&by(&child), &child)), "ended");

    let (world, external) = World::new();
    assert_eq!(code(world.team.own_branch(&by(&external), &external)), "forbidden");
}

#[test]
fn a_stopped_run_can_do_nothing_but_reads_stopped_only_once_its_processes_are_gone() {
    let (mut world, lead, child) = working_pair();
    assert_eq!(code(release(&mut world, &child, HOST)), "not_ending");
    let request = world.ask(&child, "cargo test");
    world.stop(OWNER, &child).unwrap();
    assert_eq!((world.state(&child), world.run(&child).ending), (Working, Some(Outcome::Stopped)));
    assert_eq!(world.request(&request).state, RequestState::Withdrawn);
    assert_eq!(code(world.hold(&child, "h", "1")), "ended");
    assert_eq!(code(world.try_child(&lead, json!({}))), "concurrent");
    assert_eq!(world.available(&lead), usd("5"));

    release(&mut world, &child, HOST).unwrap();
    assert_eq!((world.state(&child), world.run(&child).ending), (Stopped, None));
    assert_eq!(world.available(&lead), usd("10"));
}

#[test]
fn a_result_is_delivered_only_after_the_work_is_saved() {
    let (mut world, lead, child) = working_pair();
    world.finish(&child);
    world.end_turn(&lead);
    assert_eq!(world.state(&lead), RunState::Waiting);

    release(&mut world, &child, HOST).unwrap();
    world.unchanged(|world| release(world, &child, HOST)).unwrap();
    assert_eq!(world.states([&lead, &child]), [Working, Done]);
    let bodies = world.read(&lead);
    assert!(
        matches!(&bodies[..], [MessageBody::Result { commit: Some(saved), .. }] if saved == COMMIT)
    );
    assert!(bodies[0].to_string().contains("local branch kedalio/t-2"));
}

#[test]
fn a_queued_run_ends_without_a_host() {
    let (mut world, lead) = queued_team("claude-code");
    world.stop(OWNER, &lead).unwrap();
    assert_eq!(world.state(&lead), Stopped);
    assert_eq!(code(claim(&mut world, &lead, HOST)), "ended");
}

#[test]
fn a_lost_host_loses_its_runs_and_completes_the_ends_under_way() {
    let (mut world, lead, child) = working_pair();
    world.hold(&lead, "h", "1").unwrap();
    world.finish(&child);
    world.give(Command::LoseHost).unwrap();
    assert_eq!(world.states([&lead, &child]), [Lost, Done]);
    assert_eq!(world.run(&lead).estimated, usd("1"));
    assert!(world.run(&child).problem.unwrap().contains("may not be saved"));
}

#[test]
fn a_queued_run_is_lost_with_the_only_host_that_may_take_it() {
    let (mut world, lead) = queued_team("claude-code");
    world.unchanged(|world| world.give(Command::LoseHost)).unwrap();
    claim(&mut world, &lead, HOST).unwrap();
    let child = world.child(&lead);
    world.give(Command::LoseHost).unwrap();
    assert_eq!((world.state(&child), world.team.view().state), (Lost, Lost));
}

#[test]
fn a_team_that_has_ended_hears_nothing_of_its_hosts_loss() {
    let (mut world, lead) = queued_team("claude-code");
    claim(&mut world, &lead, HOST).unwrap();
    world.finish(&lead);
    release(&mut world, &lead, HOST).unwrap();
    world.unchanged(|world| world.give(Command::LoseHost)).unwrap();
}

#[test]
fn a_lost_run_is_resumed_into_the_queue_and_a_late_release_does_not_end_it() {
    let (mut world, lead, child) = working_pair();
    world.give(Command::LoseHost).unwrap();
    world.resume(OWNER, &lead, json!({})).unwrap();
    world.unchanged(|world| release(world, &lead, HOST)).unwrap();
    assert_eq!(world.states([&lead, &child]), [Queued, Lost]);
    claim(&mut world, &lead, HOST).unwrap();
    assert_eq!(world.state(&lead), Working);
    assert_eq!(world.results(&lead), [(child, Outcome::Lost)]);
}

#[test]
fn a_host_that_returns_owes_each_lost_run_one_save() {
    let (mut world, lead, child) = working_pair();
    world.give(Command::LoseHost).unwrap();
    world.restart();
    let host_work =
        |world: &World, run| world.team.host_run(run).unwrap().map(|hosted| hosted.ending);
    assert_eq!(
        [host_work(&world, &lead), host_work(&world, &child)],
        [Some(Some(Outcome::Lost)); 2]
    );

    world.unchanged(|world| claim(world, &lead, HOST)).unwrap();
    release(&mut world, &lead, HOST).unwrap();
    let saved = world.run(&lead);
    assert_eq!((saved.state, saved.commit.as_deref(), saved.problem), (Lost, Some(COMMIT), None));
    assert_eq!(host_work(&world, &lead), None);
    assert_eq!(code(claim(&mut world, &lead, HOST)), "ended");
    world.restart();
}

#[test]
fn a_team_is_settled_by_its_last_end_unless_work_is_unsaved_or_unpushed() {
    let (mut world, lead, child) = working_pair();
    world.finish(&child);
    release(&mut world, &child, HOST).unwrap();
    world.pass("1h");
    world.finish(&lead);
    assert_eq!(world.team.settled_at(), None, "its host is still saving the lead's work");

    let (run, host, problem) = (|| lead.clone(), || HOST.to_owned(), || Some("Down".to_owned()));
    let mut unsaved = world.team.clone();
    let failure = Command::Release { run: run(), host: host(), commit: None, problem: problem() };
    unsaved.handle(world.now, failure).unwrap();
    assert_eq!(unsaved.settled_at(), None);

    release(&mut world, &lead, HOST).unwrap();
    assert_eq!(world.team.settled_at(), Some(world.now));
    let failure = Command::Published {
        run: run(),
        host: host(),
        commit: None,
        problem: problem(),
        held_back: None,
    };
    world.give(failure).unwrap();
    assert_eq!(world.team.settled_at(), None);
}

#[test]
fn a_team_is_not_settled_while_its_lost_host_owes_a_save_or_a_follow_up_lies_ahead() {
    let (mut world, lead) = queued_team("claude-code");
    claim(&mut world, &lead, HOST).unwrap();
    world.give(Command::LoseHost).unwrap();
    world.resume(OWNER, &lead, json!({})).unwrap();
    world.stop(OWNER, &lead).unwrap();
    assert_eq!(world.team.settled_at(), None);

    let (mut world, lead) = World::new();
    let (run, at) = (lead.clone(), world.now + parse::<DurationSpec>("1h"));
    world.give(Command::FollowUp { run, brief: "Look again".into(), at, key: None }).unwrap();
    world.finish(&lead);
    assert_eq!(world.team.settled_at(), None);
}

#[test]
fn a_team_that_names_its_host_waits_for_it_and_gives_it_no_secret_before_its_claim() {
    let engine_config = json!({"engine": "claude-code", "metered": true});
    let (mut world, lead) = World::with(json!({"seat": engine_config, "host": HOST}));
    assert_eq!(code(claim(&mut world, &lead, "other")), "forbidden");
    assert_eq!(code(world.team.may_read_secrets(HOST, &lead)), "forbidden");
    world.unchanged(|world| world.give(Command::LoseHost)).unwrap();
    claim(&mut world, &lead, HOST).unwrap();
    assert_eq!(code(world.team.may_read_secrets("other", &lead)), "forbidden");
    assert_eq!(
        code(World::try_with(json!({"host": HOST}), Governance::default()).map(drop)),
        "invalid"
    );
}

#[test]
fn codex_is_refused_with_the_reason_where_others_would_ask() {
    let (mut world, lead) = queued_team("codex");
    claim(&mut world, &lead, HOST).unwrap();
    assert_eq!(world.verdict(&lead, "make"), Verdict::Allow);
    let ruling = world.unchanged(|world| world.call(&lead, Call::bash("cargo test")));
    assert_eq!((ruling.verdict, ruling.request), (Verdict::Deny, None));
    assert!(ruling.reasons[0].text.contains("Codex never asks"));
    assert_eq!(ruling.reasons[1].level, Some(0));
}

#[test]
fn a_teams_folder_stays_inside_its_repository() {
    let start = |folder| World::try_with(json!({"folder": folder}), Governance::default());
    assert_eq!(start("apps/my web").unwrap().0.team.folder(), Some("apps/my web"));
    for folder in ["", "/etc", "a/../..", "a//b", ".git/hooks", "a\nb"] {
        assert_eq!(code(start(folder).map(drop)), "invalid", "{folder}");
    }
}

#[test]
fn a_team_goes_to_another_host_only_once_nothing_runs_on_the_forgotten_one() {
    let (mut world, lead, child) = working_pair();
    let forget = |host: &str| Command::ForgetHost { host: host.into() };
    world.unchanged(|world| world.give(forget(HOST))).unwrap();
    world.give(Command::LoseHost).unwrap();
    world.unchanged(|world| world.give(forget("other"))).unwrap();
    assert_eq!(code(claim(&mut world, &lead, "other")), "forbidden");

    world.give(forget(HOST)).unwrap();
    assert_eq!((world.team.host(), world.team.host_run(&child).unwrap()), (None, None));
    assert!(world.run(&child).problem.unwrap().contains("only what it had pushed"));
}
