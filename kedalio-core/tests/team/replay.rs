//! Tests of rebuilding a team from a log or a snapshot, whole or damaged.

use kedalio_testkit::team::*;

/// A team that has done most of what a team can do.
fn eventful() -> World {
    let (mut world, [lead, middle, leaf]) = three_levels();
    world.hold(&leaf, "h", "0.10").unwrap();
    world.end_turn(&middle);
    for (command, answer) in [("make a", Answer::Session), ("make b", Answer::Deny)] {
        let request = world.ask(&leaf, command);
        world.answer(by(&middle), &request, answer).unwrap();
    }
    world.spend(&leaf, "5");
    world.resume(OWNER, &leaf, json!({"cost": "9", "key": "k"})).unwrap();
    world.ask(&leaf, "cargo test");
    world.read(&lead);
    world
}

fn position(log: &[Event], kind: &str) -> usize {
    log.iter().rposition(|event| serde_json::to_value(event).unwrap()["type"] == kind).unwrap()
}

#[test]
fn a_snapshot_and_the_events_after_it_give_the_same_team() {
    let mut world = eventful();
    let (snapshot, taken_at) = (through_json(&world.team), world.log.len());
    world.pass("1d");
    assert_eq!(snapshot.caught_up(&world.log[taken_at..]).as_ref(), Ok(&world.team));
    world.restart();
}

#[test]
fn replay_decides_nothing_again() {
    let (mut world, lead) = World::new();
    let child = world.child(&lead);
    let log = serde_json::to_string(&world.log).unwrap().replace("\"2.50\"", "\"7.00\"");
    let team = Team::replay(&serde_json::from_str::<Vec<Event>>(&log).unwrap()).unwrap();
    assert_eq!(team.run(&child).unwrap().available, usd("7"));
}

#[test]
fn a_log_must_begin_with_a_team_and_its_lead() {
    let log = eventful().log;
    for part in [&log[..0], &log[..1], &log[1..]] {
        assert_eq!(code(Team::replay(part)), "invalid");
    }
}

#[test]
fn a_log_that_lacks_what_later_events_build_on_is_refused() {
    let log = eventful().log;
    let kinds = [
        "run_started",
        "waiting",
        "run_ending",
        "run_ended",
        "resumed",
        "request_opened",
        "request_held",
        "request_closed",
    ];
    for kind in kinds {
        let mut damaged = log.clone();
        damaged.remove(position(&log, kind));
        assert!(Team::replay(&damaged).is_err(), "{kind}");
    }
}

#[test]
fn a_log_that_takes_a_step_twice_is_refused() {
    let log = eventful().log;
    let kinds =
        ["team_started", "run_started", "held", "run_ended", "request_opened", "request_closed"];
    for kind in kinds {
        let (mut damaged, at) = (log.clone(), position(&log, kind));
        damaged.insert(at, log[at].clone());
        assert!(Team::replay(&damaged).is_err(), "{kind}");
    }
}

#[test]
fn a_log_with_another_teams_run_is_refused() {
    let log = serde_json::to_string(&World::new().0.log).unwrap().replace("t-1", "other-1");
    assert!(Team::replay(&serde_json::from_str::<Vec<Event>>(&log).unwrap()).is_err());
}

#[test]
fn no_dropped_doubled_or_swapped_event_makes_the_machine_panic() {
    let log = eventful().log;
    let damages: [fn(&mut Vec<Event>, usize); 3] = [
        |log, at| drop(log.remove(at)),
        |log, at| log.insert(at, log[at].clone()),
        |log, at| log.swap(at - 1, at),
    ];
    for (damage, at) in damages.iter().flat_map(|damage| (1..log.len()).map(move |at| (damage, at)))
    {
        let mut damaged = log.clone();
        damage(&mut damaged, at);
        if let Ok(mut team) = Team::replay(&damaged) {
            team.handle_timeout(parse("2028-01-01T00:00:00Z"));
            assert!(!team.view().state.is_live() && team.pending_requests().next().is_none());
        }
    }
}

#[test]
fn a_snapshot_that_contradicts_itself_is_refused() {
    let snapshot = serde_json::to_value(eventful().team).unwrap();
    let damages = [
        ("/charter/id", json!("other"), "name of t-3"),
        ("/tree/1/budget/agents", json!(u32::MAX), "budget of t-2"),
        ("/tree/1/budget/depth", json!(3), "budget of t-2"),
        ("/tree/0/phase", json!({"ended": "done"}), "state of t-1"),
        ("/tree/0/context/worktree", json!("app"), "context of t-1"),
        ("/tree/2/ledger/money/spent", json!("0"), "ledger of t-3"),
        ("/tree/0/subtree/live", json!(0), "sums of t-1"),
        ("/tree/0/subtree/money/spent", json!("0"), "sums of t-1"),
        ("/tree/2/inbox/delivered", json!(0), "inbox of t-3"),
        ("/requests/1/state", json!("allowed"), "memory of t-3"),
        ("/requests/2/holder", json!("t-3"), "request t-q3"),
        ("/pending", json!([0]), "pending requests"),
    ];
    for (path, value, why) in damages {
        let mut damaged = snapshot.clone();
        *damaged.pointer_mut(path).unwrap() = value;
        let error = serde_json::from_value::<Team>(damaged).unwrap_err();
        assert!(error.to_string().contains(why), "{path}: {error}");
    }
}

#[test]
fn a_snapshot_that_lost_a_delegation_is_refused_and_not_widened() {
    let mut snapshot = serde_json::to_value(eventful().team).unwrap();
    snapshot["tree"][2].as_object_mut().unwrap().remove("delegation");
    assert!(serde_json::from_value::<Team>(snapshot).is_err());
}

#[test]
fn a_snapshot_whose_runs_form_no_tree_is_refused() {
    let snapshot = serde_json::to_value(eventful().team).unwrap();
    for (path, value) in [("/tree", json!([])), ("/tree/1/parent", json!("t-3"))] {
        let mut damaged = snapshot.clone();
        *damaged.pointer_mut(path).unwrap() = value;
        let error = serde_json::from_value::<Team>(damaged).unwrap_err();
        assert!(error.to_string().contains("do not form a tree"), "{error}");
    }
}
