//! What the real engines make of the meter's limits and refusals.

use kedalio_core::{RunState, Usd};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::provider::Fault;
use crate::rig::check_books;
use crate::scripted_model::{LEAD, Script};
use crate::usd;
use crate::world::{Account, eventually, world};

/// Would take 40 steps, each at $0.25 on Sonnet.
pub(crate) fn spender() -> Script {
    let first = Script::new().tokens(0, 25_000).write("begun", "b");
    (1..40).fold(first, |script, _| script.bash("true"))
}

#[test]
fn a_child_is_warned_and_stops_at_its_cost_and_its_sibling_finishes() {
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
    assert_eq!(world.model.latest("spender").heard().matches("nearly spent: $").count(), 1);
    assert_eq!(team.file(2, "begun").unwrap(), "b");
    gate.cancel();
    assert_eq!(team.end_of(3).state, RunState::Done);
    assert_eq!(team.file(3, "finished").unwrap(), "f");
    assert_eq!(team.end_of(1).estimated, Usd::ZERO);
    assert!(world.model.latest(LEAD).heard().contains("ended as out_of_budget"));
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
    for (mut world, share) in [(world!(), "0.99"), (world!().with_codex(), "0.98")] {
        let gate = CancellationToken::new();
        let nearly_all = json!({ "budget": { "cost": share } });
        world.model.cast(LEAD, Script::new().start("[child]", nearly_all).write("after", "a"));
        world.model.cast("child", Script::new().pause(&gate));
        let team = world.serve().start(json!({ "budget": { "cost": "1" } }));

        eventually("the lead waits", || team.run(1).state == RunState::Waiting);
        assert_eq!(world.model.requests(LEAD).len(), 1);
        gate.cancel();
        assert_eq!(team.end_of(1).state, RunState::Done);
        assert_eq!(team.file(1, "after").unwrap(), "a");
    }
}

#[test]
fn a_share_too_small_for_a_first_call_is_refused_at_the_start() {
    for mut world in [world!(), world!().with_codex()] {
        world
            .model
            .cast(LEAD, Script::new().start("[child]", json!({ "budget": { "cost": "0.05" } })));
        let team = json!({ "brief": "Work", "project": "app", "budget": { "cost": "0.01" } });
        let refusal = world.serve().try_post("/teams", team).unwrap_err();
        assert_eq!(refusal.code(), Some("cost"));
        assert!(refusal.to_string().contains("$0.01 is too little for a first call"), "{refusal}");

        assert_eq!(world.start(json!({})).end_of(1).state, RunState::Done);
        let lead = world.model.latest(LEAD);
        assert!(lead.children().is_empty() && lead.heard().contains("too little for a first call"));
    }
}

#[test]
fn a_child_started_in_mid_response_gets_its_share_of_what_the_response_leaves() {
    let mut world = world!();
    let (provider, gate) = (world.billed(), CancellationToken::new());
    provider.fail([Fault::Stalled(gate.clone())]);
    world.model.cast(LEAD, Script::new().start("[child]", json!({})));
    world.model.cast("child", Script::new());
    let team = world.serve().start(json!({ "budget": { "cost": "4" } }));

    let audit = format!("/runs/{}/verdicts", team.id(1));
    eventually("the start is allowed", || {
        world.get::<serde_json::Value>(&audit)["items"][0].is_object()
    });
    gate.cancel();
    let left = usd("4").saturating_sub(provider.calls()[0].cost);
    assert_eq!(team.end_of(2).budget.cost, left / 4);
}

#[test]
fn a_model_with_no_known_price_is_refused() {
    for mut world in [world!(), world!().with(Account::Subscription), world!().with_codex()] {
        let lead = world.serve().start(json!({ "model": "model-99" })).end_of(1);

        assert_eq!(lead.state, RunState::Failed);
        assert!(lead.summary.unwrap().contains("no price is known for the model model-99"));
        assert!(world.model.requests(LEAD).is_empty());
    }
}

#[test]
fn an_engine_gets_over_a_cut_stream_and_an_answer_that_reaches_its_limit() {
    for mut world in [world!(), world!().with_codex()] {
        let provider = world.billed();
        provider.fail([Fault::Cut, Fault::Unfinished]);
        world.model.cast(LEAD, Script::new());
        let lead = world.serve().start(json!({})).end_of(1);

        assert_eq!((lead.state, lead.summary.as_deref()), (RunState::Done, Some("Done.")));
        check_books(&lead, &provider);
        let later: Usd = provider.calls()[1..].iter().map(|call| call.cost).sum();
        assert_eq!(lead.spent.saturating_sub(lead.estimated), later);
    }
}

#[test]
fn a_provider_that_keeps_sending_nonsense_fails_the_run_and_says_so() {
    for mut world in [world!(), world!().with_codex()] {
        let provider = world.billed();
        provider.fail(vec![Fault::Malformed; 50]);
        let lead = world.serve().start(json!({})).end_of(1);

        assert_eq!(lead.state, RunState::Failed);
        check_books(&lead, &provider);
        assert!(lead.summary.unwrap().contains("cut off, malformed or endless"));
    }
}

#[test]
fn an_engines_compaction_is_held_and_booked_like_any_call() {
    let worlds =
        [(world!(), "claude-haiku-4-5", "3"), (world!().with_codex(), "gpt-6-luna", "0.36")];
    for (mut world, model, cap) in worlds {
        let provider = world.billed();
        world.model.cast(LEAD, spender());
        let lead =
            world.serve().start(json!({ "model": model, "budget": { "cost": cap } })).end_of(1);

        assert_eq!(lead.state, RunState::OutOfBudget, "{:?}", lead.summary);
        assert!(provider.books().compactions > 0, "{model}");
        check_books(&lead, &provider);
        assert_eq!(lead.spent, provider.bill());
    }
}

#[test]
fn claude_code_reads_a_pdf_and_searches_the_web_while_it_can_afford_to() {
    for (cap, searches) in [("10", 1), ("2", 0)] {
        let mut world = world!();
        let provider = world.billed();
        world.commit(&[("paper.pdf", "%PDF-1.4\ntrailer<<>>\n%%EOF")]);
        world.project["delegation"]["allow"] = json!(["WebSearch"]);
        let lead = Script::new()
            .call("Read", json!({ "file_path": "paper.pdf" }))
            .call("WebSearch", json!({ "query": "budgets [search]" }));
        world.model.cast(LEAD, lead);
        world.model.cast("search", Script::new());
        let lead = world.serve().start(json!({ "budget": { "cost": cap } })).end_of(1);

        assert_eq!(lead.state, RunState::Done, "{:?}", lead.summary);
        assert!(provider.latest().request.to_string().contains("application/pdf"));
        assert_eq!(world.model.requests("search").len(), searches);
        assert_eq!(lead.spent, provider.bill());
    }
}

#[test]
fn every_model_that_claude_code_names_gets_through_the_meter() {
    let mut world = world!();
    world.model.cast(LEAD, Script::new().bash("true"));
    world.serve();
    for model in ["opus", "haiku", "default", "sonnet[1m]", "fable"] {
        let lead = world.start(json!({ "model": model })).end_of(1);
        assert_eq!(lead.state, RunState::Done, "{model}: {:?}", lead.summary);
        assert!(lead.spent > Usd::ZERO);
    }
}
