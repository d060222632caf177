//! Tests that the hold for a model call covers whatever it can cost, and little more.

use kedalio_core::Usd;
use kedalio_host::Api;
use kedalio_testkit::e2e::SECRET;
use secrecy::ExposeSecret;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::fixture::{APIS, MeterFixture};
use crate::provider::{Fault, PDF_TOKENS};
use crate::usd;

fn user(content: impl Into<Value>) -> Value {
    json!({ "role": "user", "content": content.into() })
}

/// The model's turn, as an engine sends it back.
fn turn_in(api: Api, stream: &str) -> Value {
    let seal = &stream[stream.find("sealed-").unwrap()..];
    let seal = seal.split('"').next().unwrap();
    match api {
        Api::Messages => json!({
            "role": "assistant", "content": [{ "type": "thinking", "thinking": "", "signature": seal }],
        }),
        Api::Responses => json!({ "type": "reasoning", "summary": [], "encrypted_content": seal }),
    }
}

/// What is held while `request` is answered, and what it then costs.
fn hold_and_cost(fixture: &MeterFixture, request: &Value) -> (Usd, Usd, String) {
    let gate = CancellationToken::new();
    fixture.provider.fail([Fault::Stalled(gate.clone())]);
    let response = fixture.begin(request);
    assert_eq!(response.status(), 200);
    let held = fixture.run().held;
    gate.cancel();
    let text = fixture.runtime.block_on(response.text()).unwrap();
    assert_eq!(fixture.settled().estimated, Usd::ZERO);
    let cost = fixture.provider.latest().cost;
    assert!(cost <= held, "${cost} was billed on a hold of ${held}");
    (held, cost, text)
}

#[test]
fn conversations_of_every_kind_end_within_their_caps_and_are_booked_exactly() {
    let caps = ["0.05", "0.21", "0.37", "0.93", "1.70", "2.50", "4.99", "10", "23.45"];
    for (index, cap) in caps.into_iter().enumerate() {
        for api in APIS {
            let mut fixture = MeterFixture::new(api, cap);
            fixture.provider.state().is_premium = index % 2 == 0;
            fixture.provider.state().count_status = (index % 4 == 3).then_some(404);
            let mark = json!({ "type": "ephemeral", "ttl": (["5m", "1h"][index % 3 / 2]) });
            let changes = match api {
                Api::Messages => json!({ "cache_control": mark, "speed": "fast" }),
                Api::Responses => json!({ "service_tier": (["auto", "priority"][index % 2]) }),
            };
            let mut conversation = vec![user("Begin")];
            let refusal = loop {
                let answer = fixture.ask(&fixture.request(json!(conversation), changes.clone()));
                if answer.status != 200 {
                    break answer;
                }
                assert!((4_096..=32_000).contains(&fixture.last_limit()));
                // Digits are a token each, which is the densest that text can be.
                let result = "7".repeat((index * 7_919 + conversation.len() * 104_729) % 30_000);
                conversation.extend([turn_in(api, &answer.text), user(result)]);
                if conversation.len() == 7 && index % 4 == 0 {
                    fixture.settled();
                    fixture.restart_meter();
                }
            };
            assert_eq!(refusal.status, fixture.unaffordable(), "{}", refusal.text);
            assert_eq!(fixture.settled().spent, fixture.provider.bill(), "{api:?} at ${cap}");
        }
    }
}

#[test]
fn the_output_limit_is_lowered_to_fit_and_never_below_4096() {
    for (api, cap) in [(Api::Messages, "0.44"), (Api::Responses, "1.60")] {
        let fixture = MeterFixture::new(api, cap);
        fixture.ask(&fixture.hello(json!({})));
        assert_eq!(fixture.last_limit(), 32_000);
        fixture.ask(&fixture.hello(json!({})));
        assert!((4_096..12_000).contains(&fixture.last_limit()), "{}", fixture.last_limit());
        assert_eq!(fixture.ask(&fixture.hello(json!({}))).status, fixture.unaffordable());
        assert_eq!(fixture.provider.calls().len(), 2);
        fixture.settled();
    }
}

#[test]
fn a_request_for_a_short_answer_needs_only_the_money_for_that() {
    for (api, limit) in APIS.into_iter().zip(["max_tokens", "max_output_tokens"]) {
        let fixture = MeterFixture::new(api, "0.02");
        assert_eq!(fixture.ask(&fixture.hello(json!({ limit: 16 }))).status, 200);
        assert_eq!(fixture.last_limit(), 16);
    }
}

#[test]
fn a_thinking_budget_is_lowered_with_the_limit() {
    let fixture = MeterFixture::new(Api::Messages, "0.10");
    let thinking = json!({ "type": "enabled", "budget_tokens": 31_999 });
    assert_eq!(fixture.ask(&fixture.hello(json!({ "thinking": thinking }))).status, 200);
    let budget = fixture.provider.latest().request["thinking"]["budget_tokens"].as_u64().unwrap();
    assert!((3_072..fixture.last_limit()).contains(&budget), "{budget}");
}

#[test]
fn the_unchanged_part_of_a_conversation_is_held_at_its_true_size() {
    let fixture = MeterFixture::new(Api::Messages, "10");
    fixture.provider.state().count_status = Some(404);
    let (text, changes) =
        ("word ".repeat(60_000), json!({ "max_tokens": 200, "inference_geo": "global" }));
    let (held, cost, answer) =
        hold_and_cost(&fixture, &fixture.request(json!([user(&*text)]), changes.clone()));
    assert!(held > cost + cost, "at first only its bytes are known");

    // The engine writes the same text in another form.
    let first = user(json!([{ "type": "text", "text": text }]));
    let conversation = json!([first, turn_in(fixture.api, &answer), user("Go on")]);
    let (held, cost, _) = hold_and_cost(&fixture, &fixture.request(conversation, changes.clone()));
    assert!(held < cost + cost / 50, "${held} for ${cost}");

    let changed = json!([user("1234 ".repeat(60_000)), user("Go on")]);
    hold_and_cost(&fixture, &fixture.request(changed, changes));
}

#[test]
fn thinking_that_is_sent_back_many_times_is_held_each_time() {
    for api in APIS {
        let fixture = MeterFixture::new(api, "50");
        fixture.provider.state().count_status = Some(404);
        let turn = turn_in(api, &fixture.ask(&fixture.hello(json!({}))).text);
        let conversation = [vec![user("Hello")], vec![turn; 12]].concat();
        hold_and_cost(&fixture, &fixture.request(json!(conversation), json!({})));
    }
}

#[test]
fn after_a_restart_the_provider_counts_a_conversation_once() {
    for api in APIS {
        let mut fixture = MeterFixture::new(api, "10");
        let mut conversation = vec![user("Hello")];
        for step in 0..3 {
            let answer = fixture.ask(&fixture.request(json!(conversation), json!({})));
            conversation.extend([turn_in(api, &answer.text), user("Go on")]);
            if step == 0 {
                fixture.settled();
                fixture.restart_meter();
            }
        }
        assert_eq!((fixture.provider.calls().len(), fixture.provider.state().counts), (3, 1));
    }
}

#[test]
fn a_long_context_is_held_and_booked_at_its_own_rates() {
    for (api, model, edge) in
        [(Api::Messages, "claude-haiku-5-5", 100_000), (Api::Responses, "gpt-6.3-astra", 272_000)]
    {
        let [short, long] = [edge - 400, edge].map(|digits| {
            let fixture = MeterFixture::new(api, "50");
            let request =
                fixture.request(json!([user("7".repeat(digits))]), json!({ "model": model }));
            hold_and_cost(&fixture, &request).1
        });
        assert!(long > short + short / 2, "{model}");
    }
}

#[test]
fn images_and_documents_are_held_at_what_they_can_be_and_not_at_their_bytes() {
    let source = |kind| json!({ "type": "base64", "media_type": kind, "data": "AAAA" });
    let cases = [
        (Api::Messages, json!({ "type": "image", "source": source("image/png") }), false),
        (Api::Messages, json!({ "type": "document", "source": source("application/pdf") }), true),
        (
            Api::Responses,
            json!({ "type": "input_image", "image_url": "data:image/png;base64,AA" }),
            false,
        ),
        (Api::Responses, json!({ "type": "input_file", "file_data": "AAAA" }), true),
    ];
    for (api, block, is_document) in cases {
        let fixture = MeterFixture::new(api, "3");
        let request = fixture.request(json!([user(json!([block]))]), json!({}));
        fixture.provider.state().count_status = Some(404);
        if is_document && api == Api::Responses {
            assert_eq!(
                fixture.ask(&request).status,
                429,
                "uncounted, it may be a whole context window"
            );
        } else {
            let (held, ..) = hold_and_cost(&fixture, &request);
            assert_eq!(held > usd("2.2"), is_document);
        }

        let fixture = MeterFixture::new(api, "3");
        let (held, cost, _) = hold_and_cost(&fixture, &request);
        assert!(held < cost + cost / 4, "${held} for ${cost}");
        assert!(!is_document || cost > Usd::nanos(PDF_TOKENS * 2_000));
    }
}

#[test]
fn a_web_search_is_made_once_and_held_at_a_whole_context_window() {
    let tools = json!({ "tools": [{ "type": "web_search_20250305", "name": "web_search" }] });
    let fixture = MeterFixture::new(Api::Messages, "10");
    hold_and_cost(&fixture, &fixture.hello(tools.clone()));
    assert_eq!(fixture.provider.latest().request["tools"][0]["max_uses"], 1);
    assert_eq!(fixture.settled().spent, fixture.provider.bill());

    let fixture = MeterFixture::new(Api::Messages, "2");
    assert_eq!(fixture.ask(&fixture.hello(tools)).status, 402);
}

#[test]
fn a_request_whose_cost_cannot_be_bounded_is_refused_and_says_why() {
    let content = |key: &str, block: Value| json!({ key: [user(json!([block]))] });
    let fetched =
        json!({ "type": "document", "source": { "type": "url", "url": "https://example.test" } });
    let search = json!({ "type": "web_search_20250305", "name": "web_search" });
    let messages = vec![
        (json!({ "mcp_servers": [] }), "mcp_servers"),
        (json!({ "fallbacks": [{ "model": "claude-opus-5-6" }] }), "fallbacks"),
        (json!({ "tools": [{ "type": "code_execution_20250825" }] }), "code_execution"),
        (json!({ "tools": [{ "type": "web_fetch_20250910" }] }), "web_fetch"),
        (json!({ "context_management": { "edits": [{ "type": "compact_20260112" }] } }), "compact"),
        (content("messages", json!({ "type": "tool_result", "content": [fetched] })), "url"),
        (content("messages", json!({ "type": "tool_addition", "tool": search })), "tool_addition"),
        (content("messages", json!({ "type": "mcp_tool_result", "content": [fetched] })), "url"),
        (
            content(
                "messages",
                json!({ "type": "tool_addition", "tool": { "type": "mcp_toolset" } }),
            ),
            "mcp_toolset",
        ),
        (json!({ "messages": [{ "role": "system", "tools": [search] }] }), "web_search"),
        (json!({ "max_tokens": -1 }), "output limit"),
        (json!({ "model": ["claude-sonnet-5-6"] }), "the model"),
        (json!({ "model": "claude-sonnet-99" }), "kedalio price add"),
    ];
    let hidden_tool = json!([{ "type": "namespace", "tools": [{ "type": "image_generation" }] }]);
    let fetched_file =
        json!({ "type": "input_file", "file_data": "", "file_url": "https://example.test" });
    let responses = vec![
        (json!({ "previous_response_id": "resp_1" }), "previous_response_id"),
        (json!({ "background": true }), "background"),
        (json!({ "prompt_cache_options": { "ttl": "12h" } }), "prompt_cache_options"),
        (json!({ "reasoning": { "mode": "pro" } }), "mode"),
        (json!({ "tools": [{ "type": "web_search" }] }), "web_search"),
        (
            json!({ "input": [{ "type": "additional_tools", "tools": hidden_tool }] }),
            "image_generation",
        ),
        (json!({ "input": [{ "type": "item_reference", "id": "msg_1" }] }), "item_reference"),
        (json!({ "input": [{ "type": "compaction_trigger" }] }), "compaction_trigger"),
        (content("input", json!({ "type": "input_audio" })), "input_audio"),
        (content("input", json!({ "type": "input_image", "file_id": "file_1" })), "input_image"),
        (json!({ "tools": [{ "type": "mcp", "server_url": "https://example.test" }] }), "mcp"),
        (content("input", fetched_file), "input_file"),
        (json!({ "max_output_tokens": "many" }), "output limit"),
        (json!({ "model": "gpt-99" }), "kedalio price add"),
    ];
    for (api, status, cases) in [(Api::Messages, 402, messages), (Api::Responses, 400, responses)] {
        let fixture = MeterFixture::new(api, "1000");
        for (changes, why) in cases {
            let answer = fixture.ask(&fixture.hello(changes));
            // An unknown field is refused as the provider would, so that an engine leaves it out.
            let status = if ["mcp_servers", "fallbacks"].contains(&why) { 400 } else { status };
            assert!(answer.status == status && answer.text.contains(why), "{why}: {}", answer.text);
        }
        for body in ["", "[]", "{\"model\":", &"[".repeat(10_000)] {
            assert_eq!(fixture.send(fixture.model_call().body(body.to_owned())).status, status);
        }
        assert!(fixture.provider.calls().is_empty());
        assert_eq!(fixture.settled().spent, Usd::ZERO);
    }
}

#[test]
fn the_token_buys_model_calls_and_counts_and_nothing_else() {
    for (api, counting) in APIS.into_iter().zip(["messages/count_tokens", "responses/input_tokens"])
    {
        let mut fixture = MeterFixture::new(api, "10");
        let hello = fixture.hello(json!({}));
        let others =
            ["models", "files", "messages/batches", "responses/compact", "chat/completions"];
        for path in others.into_iter().chain(["messages/", "responses%2F..%2Ffiles"]) {
            assert_eq!(fixture.send(fixture.to(path).json(&hello)).status, 404, "{path}");
        }
        let counted = fixture.send(fixture.to(counting).json(&hello));
        assert!(counted.text.starts_with(r#"{"input_tokens":"#), "{}", counted.text);
        assert_eq!(fixture.settled().spent, Usd::ZERO);

        let request = fixture.model_call().header("openai-project", "another");
        let request = request.header("cookie", "key=another").json(&hello);
        let token = fixture.meter.as_ref().unwrap().token().expose_secret().to_owned();
        assert_eq!(fixture.send(request).status, 200);
        let sent = format!("{:?}", fixture.provider.latest().headers);
        assert!(sent.contains(SECRET) && !sent.contains(&token) && !sent.contains("another"));
        let path = format!("/runs/{}/spend", fixture.run().id);
        let client = fixture.server.owner.with_token(&token);
        assert_eq!(client.post(&path, json!({ "id": "a", "cost": "0" })).status, 401);

        let stale = fixture.model_call().json(&hello).build().unwrap();
        fixture.restart_meter();
        let url = fixture.model_call().build().unwrap().url().clone();
        assert_eq!(
            fixture.send(fixture.http.post(url).headers(stale.headers().clone())).status,
            401
        );
    }
}

#[test]
fn calls_at_once_take_turns_at_the_runs_money() {
    let fixture = MeterFixture::new(Api::Messages, "1");
    let call = async || {
        let response = fixture.model_call().json(&fixture.hello(json!({}))).send().await.unwrap();
        (response.status().as_u16(), response.text().await.unwrap()).0
    };
    let statuses =
        fixture.runtime.block_on(futures_util::future::join_all((0..12).map(|_| call())));
    assert!(statuses.iter().all(|status| [200, 402].contains(status)), "{statuses:?}");
    assert!(fixture.settled().available < usd("0.05"), "what is left pays for no call");
}
