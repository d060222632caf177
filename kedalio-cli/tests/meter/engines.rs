//! Tests of how the real engines react to the meter's limits and refusals.

use kedalio_core::{RunState, Usd};
use kedalio_testkit::e2e::{Account, EngineFixture, LEAD, Script, eventually};
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::fixture::{add_provider, check_ledger};
use crate::provider::Fault;
use crate::usd;

/// Would take 40 steps, each at $0.25 on Sonnet.
pub(crate) fn spender() -> Script {
    let first = Script::new().tokens(0, 25_000).write("begun", "b");
    (1..40).fold(first, |script, _| script.bash("true"))
}

#[test]
fn a_child_is_warned_and_stops_at_its_cost_and_its_sibling_finishes() {
    let mut env = EngineFixture::new();
    let gate = CancellationToken::new();
    let lead = Script::new()
        .start("[spender]", json!({ "budget": { "cost": "1" } }))
        .start("[sibling]", json!({}))
        .until(2, " ended as ");
    env.model.set_script(LEAD, lead);
    env.model.set_script("spender", spender());
    env.model.set_script("sibling", Script::new().pause(&gate).write("finished", "f"));
    let team = env.serve().start(json!({}));

    let spender = team.end_of(2);
    assert_eq!((spender.state, spender.spent), (RunState::OutOfBudget, usd("1")));
    assert_eq!(env.model.requests("spender").len(), 4);
    assert_eq!(env.model.latest("spender").prompt().matches("nearly spent: $").count(), 1);
    assert_eq!(team.file(2, "begun").unwrap(), "b");
    gate.cancel();
    assert_eq!(team.end_of(3).state, RunState::Done);
    assert_eq!(team.file(3, "finished").unwrap(), "f");
    assert_eq!(team.end_of(1).estimated, Usd::ZERO);
    assert!(env.model.latest(LEAD).prompt().contains("ended as out_of_budget"));
}

#[test]
fn a_resumed_run_goes_on_with_its_conversation_and_is_not_charged_again() {
    for account in [Account::Key, Account::Subscription] {
        let mut env = EngineFixture::new().with(account);
        let lead = Script::new()
            .start("[child]", json!({ "budget": { "cost": "0.40" } }))
            .until(1, "ended as out_of_budget")
            .call_with(
                "mcp__kedalio__resume",
                |conversation| json!({ "run": conversation.children()[0], "cost": "1" }),
            )
            .until(1, "ended as done")
            .merge(0);
        env.model.set_script(LEAD, lead);
        let child = Script::new().tokens(0, 10_000).bash("echo one >>log");
        let child = (0..4).fold(child, |script, _| script.bash("true")).bash("echo two >>log");
        env.model.set_script("child", child);
        let team = env.serve().start(json!({}));

        assert_eq!(team.end_of(1).state, RunState::Done);
        let child = team.run(2);
        assert_eq!((child.resumes, child.spent), (1, usd("0.70")), "{account:?}");
        assert_eq!(team.file(1, "log").unwrap(), "one\ntwo");
    }
}

#[test]
fn a_parent_that_cannot_afford_a_step_waits_for_its_childs_money_to_come_back() {
    for (mut env, share) in
        [(EngineFixture::new(), "0.99"), (EngineFixture::new().with_codex(), "0.98")]
    {
        let gate = CancellationToken::new();
        let nearly_all = json!({ "budget": { "cost": share } });
        env.model.set_script(LEAD, Script::new().start("[child]", nearly_all).write("after", "a"));
        env.model.set_script("child", Script::new().pause(&gate));
        let team = env.serve().start(json!({ "budget": { "cost": "1" } }));

        eventually("the lead waits", || team.run(1).state == RunState::Waiting);
        assert_eq!(env.model.requests(LEAD).len(), 1);
        gate.cancel();
        assert_eq!(team.end_of(1).state, RunState::Done);
        assert_eq!(team.file(1, "after").unwrap(), "a");
    }
}

#[test]
fn a_share_too_small_for_a_first_call_is_refused_at_the_start() {
    for mut env in [EngineFixture::new(), EngineFixture::new().with_codex()] {
        env.model.set_script(
            LEAD,
            Script::new().start("[child]", json!({ "budget": { "cost": "0.05" } })),
        );
        let team = json!({ "brief": "Work", "project": "app", "budget": { "cost": "0.01" } });
        let refusal = env.serve().try_post("/teams", team).unwrap_err();
        assert_eq!(refusal.code(), Some("cost"));
        assert!(refusal.to_string().contains("$0.01 is too little for a first call"), "{refusal}");

        assert_eq!(env.start(json!({})).end_of(1).state, RunState::Done);
        let lead = env.model.latest(LEAD);
        assert!(
            lead.children().is_empty() && lead.prompt().contains("too little for a first call")
        );
    }
}

#[test]
fn a_child_started_in_mid_response_gets_its_share_of_what_the_response_leaves() {
    let mut env = EngineFixture::new();
    let (provider, gate) = (add_provider(&mut env), CancellationToken::new());
    provider.fail([Fault::Stalled(gate.clone())]);
    env.model.set_script(LEAD, Script::new().start("[child]", json!({})));
    env.model.set_script("child", Script::new());
    let team = env.serve().start(json!({ "budget": { "cost": "4" } }));

    let audit = format!("/runs/{}/verdicts", team.id(1));
    eventually("the start is allowed", || {
        env.get::<serde_json::Value>(&audit)["items"][0].is_object()
    });
    gate.cancel();
    let left = usd("4").saturating_sub(provider.calls()[0].cost);
    assert_eq!(team.end_of(2).budget.cost, left / 4);
}

#[test]
fn a_model_with_no_known_price_is_refused() {
    for mut env in [
        EngineFixture::new(),
        EngineFixture::new().with(Account::Subscription),
        EngineFixture::new().with_codex(),
    ] {
        let lead = env.serve().start(json!({ "model": "model-99" })).end_of(1);

        assert_eq!(lead.state, RunState::Failed);
        assert!(lead.summary.unwrap().contains("no price is known for the model model-99"));
        assert!(env.model.requests(LEAD).is_empty());
    }
}

#[test]
fn an_engine_gets_over_a_cut_stream_and_an_answer_that_reaches_its_limit() {
    for mut env in [EngineFixture::new(), EngineFixture::new().with_codex()] {
        let provider = add_provider(&mut env);
        provider.fail([Fault::Cut, Fault::Unfinished]);
        let lead = env.serve_lead(Script::new(), json!({})).end_of(1);

        assert_eq!((lead.state, lead.summary.as_deref()), (RunState::Done, Some("Done.")));
        check_ledger(&lead, &provider);
        let later: Usd = provider.calls()[1..].iter().map(|call| call.cost).sum();
        assert_eq!(lead.spent.saturating_sub(lead.estimated), later);
    }
}

#[test]
fn a_provider_that_sends_nonsense_for_a_while_is_waited_out() {
    for mut env in [EngineFixture::new(), EngineFixture::new().with_codex()] {
        let provider = add_provider(&mut env);
        provider.fail(vec![Fault::Malformed; 2]);
        // The first is booked at its whole output limit.
        let lead = env.serve().start(json!({ "budget": { "cost": "50" } })).end_of(1);

        assert_eq!(lead.state, RunState::Done, "{lead:?}");
        check_ledger(&lead, &provider);
        assert!(lead.estimated > kedalio_core::Usd::ZERO);
    }
}

#[test]
fn an_engines_compaction_is_held_and_booked_like_any_call() {
    let worlds = [
        (EngineFixture::new(), "claude-haiku-4-5", "3"),
        (EngineFixture::new().with_codex(), "gpt-6-luna", "0.36"),
    ];
    for (mut env, model, cap) in worlds {
        let provider = add_provider(&mut env);
        env.model.set_script(LEAD, spender());
        let lead =
            env.serve().start(json!({ "model": model, "budget": { "cost": cap } })).end_of(1);

        assert_eq!(lead.state, RunState::OutOfBudget, "{:?}", lead.summary);
        assert!(provider.state().compactions > 0, "{model}");
        check_ledger(&lead, &provider);
        assert_eq!(lead.spent, provider.bill());
    }
}

#[test]
fn claude_code_reads_a_pdf_and_searches_the_web_while_it_can_afford_to() {
    for (cap, searches) in [("10", 1), ("2", 0)] {
        let mut env = EngineFixture::new();
        let provider = add_provider(&mut env);
        env.commit(&[("paper.pdf", "%PDF-1.4\ntrailer<<>>\n%%EOF")]);
        env.project["delegation"]["allow"] = json!(["WebSearch"]);
        let lead = Script::new()
            .call("Read", json!({ "file_path": "paper.pdf" }))
            .call("WebSearch", json!({ "query": "budgets [search]" }));
        env.model.set_script(LEAD, lead);
        env.model.set_script("search", Script::new());
        let lead = env.serve().start(json!({ "budget": { "cost": cap } })).end_of(1);

        assert_eq!(lead.state, RunState::Done, "{:?}", lead.summary);
        assert!(provider.latest().request.to_string().contains("application/pdf"));
        assert_eq!(env.model.requests("search").len(), searches);
        assert_eq!(lead.spent, provider.bill());
    }
}

#[test]
fn every_model_that_claude_code_names_gets_through_the_meter() {
    let mut env = EngineFixture::new();
    env.model.set_script(LEAD, Script::new().bash("true"));
    env.serve();
    for model in ["opus", "haiku", "default", "sonnet[1m]", "fable"] {
        let lead = env.start(json!({ "model": model })).end_of(1);
        assert_eq!(lead.state, RunState::Done, "{model}: {:?}", lead.summary);
        assert!(lead.spent > Usd::ZERO);
    }
}
