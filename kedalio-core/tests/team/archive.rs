//! Tests of taking what has ended out of a team.

use kedalio_testkit::team::*;

#[test]
fn the_sums_stay_and_only_what_can_decide_nothing_more_is_taken_out() {
    let (mut world, lead) = World::new();
    world.hold(&lead, "open", "1").unwrap();
    world.settle(&lead, "settled", "2").unwrap();
    let [once, session, pending] = ["make a", "make b", "make c"].map(|it| world.ask(&lead, it));
    world.answer(Actor::Owner, &once, Answer::Allow).unwrap();
    world.answer(Actor::Owner, &session, Answer::Session).unwrap();
    world.pass("1s");

    let mut team = world.team.clone();
    let [entry] = team.archive(world.now).try_into().unwrap();
    let mut team = through_json(&team);
    assert_eq!(team.view(), world.team.view());
    let is_archived = |id| team.request(&id).unwrap().is_archived();
    assert_eq!([once, session, pending].map(is_archived), [true, false, false]);

    let again = |cost| Command::Spend {
        run: lead.clone(),
        id: "settled".into(),
        cost: usd(cost),
        estimate: false,
    };
    team.recall(entry.clone());
    team.recall(entry);
    assert!(team.handle(world.now, again("2")).unwrap().events.is_empty());
    assert_eq!(code(team.handle(world.now, again("3"))), "conflict");
    assert_eq!(through_json(&team).view(), world.team.view());
}
