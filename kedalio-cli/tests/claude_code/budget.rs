//! Cost is booked after each response, and a run stops when its money is gone.

use kedalio_core::{RunState, Usd};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::scripted_model::{LEAD, Script};
use crate::world::{Account, eventually, world};

fn usd(amount: &str) -> Usd {
    amount.parse().unwrap()
}

/// Would take 40 steps, each at $0.25 on Sonnet.
fn spender() -> Script {
    let first = Script::new().tokens(0, 25_000).write("begun", "b");
    (1..40).fold(first, |script, _| script.bash("true"))
}

#[test]
fn a_child_that_reaches_its_cost_stops_and_its_sibling_finishes() {
    let mut world = world!();
    let gate = CancellationToken::new();
    let lead = Script::new()
        .start("[spender]", json!({ "budget": { "cost": "1" } }))
        .start("[sibling]", json!({}))
        .until(2, " ended as ");
    world.model.cast(LEAD, lead);
    world.model.cast("spender", spender());
    world.model.cast("sibling", Script::new().pause(&gate).write("finished", "f"));
    let team = world.serve().start(json!({}));

    let spender = team.end_of(2);
    assert_eq!((spender.state, spender.spent), (RunState::OutOfBudget, usd("1")));
    assert_eq!(world.model.requests("spender").len(), 4);
    assert_eq!(team.file(2, "begun").unwrap(), "b");
    gate.cancel();
    assert_eq!(team.end_of(3).state, RunState::Done);
    assert_eq!(team.file(3, "finished").unwrap(), "f");
    assert_eq!(team.end_of(1).estimated, Usd::ZERO);
    assert!(world.model.latest(LEAD).heard().contains("ended as out_of_budget"));
}

#[test]
fn a_run_is_warned_and_then_overshoots_by_less_than_one_response() {
    for (account, cap) in [(Account::Key, "1"), (Account::Subscription, "0.90")] {
        let mut world = world!().with(account);
        world.model.cast(LEAD, spender());
        let team = world.serve().start(json!({ "budget": { "cost": cap } }));

        let lead = team.end_of(1);
        assert_eq!((lead.state, lead.spent), (RunState::OutOfBudget, usd("1")), "{account:?}");
        assert_eq!(world.model.requests(LEAD).len(), 4, "{account:?}");
        assert_eq!(world.model.latest(LEAD).heard().matches("nearly spent: $").count(), 1);
    }
}

#[test]
fn a_subscription_run_is_booked_at_list_price_as_an_estimate_and_stops() {
    let mut world = world!().with(Account::Subscription);
    world.model.cast(LEAD, spender().tokens(0, 500_000));
    let team = world.serve().start(json!({ "budget": { "cost": "3" } }));

    let lead = team.end_of(1);
    assert_eq!(
        (lead.state, lead.spent, lead.estimated),
        (RunState::OutOfBudget, usd("5"), usd("5"))
    );
    assert_eq!(world.model.requests(LEAD).len(), 1);
}

#[test]
fn a_resumed_run_goes_on_with_its_conversation_and_is_not_charged_again() {
    for account in [Account::Key, Account::Subscription] {
        let mut world = world!().with(account);
        let lead = Script::new()
            .start("[child]", json!({ "budget": { "cost": "0.40" } }))
            .until(1, "ended as out_of_budget")
            .call_with(
                "mcp__kedalio__resume",
                |heard| json!({ "run": heard.children()[0], "cost": "1" }),
            )
            .until(1, "ended as done")
            .merge(0);
        world.model.cast(LEAD, lead);
        let child = Script::new().tokens(0, 10_000).bash("echo one >>log");
        let child = (0..4).fold(child, |script, _| script.bash("true")).bash("echo two >>log");
        world.model.cast("child", child);
        let team = world.serve().start(json!({}));

        assert_eq!(team.end_of(1).state, RunState::Done);
        let child = team.run(2);
        assert_eq!((child.resumes, child.spent), (1, usd("0.70")), "{account:?}");
        assert_eq!(team.file(1, "log").unwrap(), "one\ntwo");
    }
}

#[test]
fn a_parent_that_cannot_afford_a_step_waits_for_its_childs_money_to_come_back() {
    let mut world = world!();
    let gate = CancellationToken::new();
    let nearly_all = json!({ "budget": { "cost": "0.9969" } });
    world.model.cast(LEAD, Script::new().start("[child]", nearly_all).write("after", "a"));
    world.model.cast("child", Script::new().pause(&gate));
    let team = world.serve().start(json!({ "budget": { "cost": "1" } }));

    eventually("the lead waits", || team.run(1).state == RunState::Waiting);
    assert_eq!(world.model.requests(LEAD).len(), 1);
    gate.cancel();
    assert_eq!(team.end_of(1).state, RunState::Done);
    assert_eq!(team.file(1, "after").unwrap(), "a");
}

#[test]
fn a_budget_too_small_for_a_first_request_sends_none() {
    let mut world = world!();
    let team = world.serve().start(json!({ "budget": { "cost": "0.001" } }));

    let lead = team.end_of(1);
    assert_eq!((lead.state, lead.spent), (RunState::OutOfBudget, Usd::ZERO));
    assert!(world.model.requests(LEAD).is_empty());
}

#[test]
fn a_cut_stream_and_its_retry_are_both_booked() {
    let mut world = world!();
    world.model.cast(LEAD, Script::new().cut_stream().say("Recovered."));
    let lead = world.serve().start(json!({})).end_of(1);

    assert_eq!(lead.summary.unwrap(), "Recovered.");
    let requests = world.model.requests(LEAD);
    let cut = requests.iter().filter(|it| it.request["stream"] == true).count() as u64;
    assert_eq!(requests.len() as u64, cut + 1, "the last one is plain JSON");
    assert_eq!(lead.estimated, Usd::nanos(cut * 2_000_000), "the input of each cut response");
    assert_eq!(lead.spent, lead.estimated + usd("0.003"));
}

#[test]
fn the_engines_default_models_cost_what_the_engine_itself_says() {
    let costs = [world!(), world!().with(Account::Subscription)].map(|mut world| {
        let models = ["sonnet", "opus", "haiku", "default"];
        world.project["models"] = json!(models);
        world.model.cast(LEAD, Script::new().tokens(7_000, 300));
        world.serve();
        let teams = models.map(|model| world.start(json!({ "model": model })));
        teams.map(|team| team.end_of(1)).map(|lead| (lead.state, lead.spent))
    });
    assert!(costs.as_flattened().iter().all(|it| it.0 == RunState::Done && it.1 > Usd::ZERO));
    // Which model is the default depends on the account.
    assert_eq!(costs[0][..3], costs[1][..3], "the meter's prices, and the engine's own");
}

#[test]
fn a_model_with_no_known_price_is_refused() {
    for account in [Account::Key, Account::Subscription] {
        let mut world = world!().with(account);
        world.project["models"] = json!(["claude-sonnet-99"]);
        let lead = world.serve().start(json!({})).end_of(1);

        assert_eq!(lead.state, RunState::Failed);
        assert!(lead.summary.unwrap().contains("no price is known for the model claude-sonnet-99"));
        assert!(world.model.requests(LEAD).is_empty());
    }
}
