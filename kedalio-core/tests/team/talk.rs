//! Tests of agents' questions, and of continuing a run that has ended.

use kedalio_core::*;
use kedalio_testkit::team::*;
use serde_json::{Value, json};

fn ask(world: &mut World, run: &RunId, id: &str, question: Value) -> Result<RequestId, Refusal> {
    match world.give(Command::Ask {
        run: run.clone(),
        id: id.into(),
        question: from_json(question),
    })? {
        Reply::Asked(request) => Ok(request),
        other => panic!("{other:?}"),
    }
}

fn reply(world: &mut World, by: Actor, request: &RequestId, text: &str) -> Result<Reply, Refusal> {
    let (request, note) = (request.clone(), Some(text.to_owned()));
    world.give(Command::Answer { by, request, answer: Answer::Allow, note, passkey: None })
}

fn go_on(world: &mut World, run: &RunId, more: Value) -> Result<Reply, Refusal> {
    world.give(Command::Continue {
        run: run.clone(),
        brief: "More".into(),
        extension: from_json(more),
    })
}

#[test]
fn a_question_climbs_from_the_parent_and_its_answer_wakes_the_asker() {
    let (mut world, [lead, middle, leaf]) = three_levels();
    let question = json!({ "text": "Which?", "choices": ["a", "b"] });
    let request = ask(&mut world, &leaf, "1", question.clone()).unwrap();
    assert_eq!(world.unchanged(|world| ask(world, &leaf, "1", question)).unwrap(), request);
    assert!(matches!(world.read(&middle)[..], [MessageBody::Question { .. }]));

    world.end_turn(&leaf);
    world.govern(json!({ "protected": ["main"] }));
    world.pass("5m");
    assert_eq!(
        (world.state(&leaf), &world.request(&request).holder),
        (RunState::Waiting, &by(&lead))
    );
    world.pass("5m");
    world.restart();
    assert_eq!(world.read(&lead), []);
    assert_eq!(code(reply(&mut world, OWNER, &request, " ")), "invalid");
    reply(&mut world, OWNER, &request, "b").unwrap();
    assert_eq!(code(reply(&mut world, OWNER, &request, "a")), "closed");

    assert_eq!(world.state(&leaf), RunState::Working);
    world.restart();
    let told = world.read(&leaf).pop().unwrap().to_string();
    assert_eq!(told, format!("Answer from owner to your question {request}: \"b\""));
    assert!(!world.request(&request).is_precedent());
}

#[test]
fn a_question_for_the_owner_may_be_declined_or_go_unanswered() {
    let (mut world, lead) = World::with(json!({ "owner_answer_within": "1h" }));
    let child = world.child(&lead);
    let question = json!({ "text": "Which?", "is_for_owner": true });
    let [first, _] = ["1", "2"].map(|id| ask(&mut world, &child, id, question.clone()).unwrap());
    assert_eq!(world.request(&first).holder, OWNER);
    world.answer(OWNER, &first, Answer::Deny).unwrap();
    world.pass("1h");
    let told = world.read(&child);
    assert!(
        told.len() == 2 && told.iter().all(|it| it.to_string().ends_with("say what you decided."))
    );
}

#[test]
fn a_question_is_bounded_and_a_number_picks_a_choice() {
    let (mut world, lead) = World::new();
    for bad in [
        json!({ "text": " " }),
        json!({ "text": "x".repeat(5_000) }),
        json!({ "text": "?", "choices": ["a\nb"] }),
        json!({ "text": "?", "choices": ["1", "2", "3", "4", "5", "6", "7"] }),
    ] {
        assert_eq!(code(ask(&mut world, &lead, "1", bad)), "invalid");
    }
    let question: Question =
        from_json(json!({ "text": "How many?", "choices": ["2", "4", "all"] }));
    assert_eq!(
        ["1", "2", " 3 ", "0", "9"].map(|line| question.answer_of(line)),
        ["2", "2", "all", "0", "9"]
    );
}

#[test]
fn a_run_goes_on_however_it_ended_and_gets_the_teams_first_length_each_time() {
    let (mut world, lead) = World::with(json!({ "budget": { "cost": "2", "deadline": "1h" } }));
    assert_eq!(code(go_on(&mut world, &lead, json!({}))), "not_resumable");
    let ends: [fn(&mut World, &RunId); 4] = [
        |world, lead| world.finish(lead),
        |world, lead| drop(world.stop(OWNER, lead)),
        |world, lead| drop(world.end(lead, Outcome::Failed)),
        |world, _| world.pass("1h"),
    ];
    for end in ends {
        end(&mut world, &lead);
        world.pass("3h");
        go_on(&mut world, &lead, json!({})).unwrap();
        world.restart();
        assert_eq!(world.run(&lead).budget.deadline, world.now + parse::<DurationSpec>("1h"));
        assert_eq!(
            world.read(&lead),
            [MessageBody::Continued { brief: "More".into(), available: usd("2") }]
        );
    }

    world.spend(&lead, "2");
    assert_eq!(code(go_on(&mut world, &lead, json!({}))), "cost");
    let more = json!({ "cost": "1", "key": "k" });
    go_on(&mut world, &lead, more.clone()).unwrap();
    world.unchanged(|world| go_on(world, &lead, more)).unwrap();
    assert_eq!((world.state(&lead), world.available(&lead)), (RunState::Working, usd("1")));
}
