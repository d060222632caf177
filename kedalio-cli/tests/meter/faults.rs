//! Tests that the meter accounts for all money when a model call goes wrong.

use std::fs;

use kedalio_core::{DelayCause, RunState, Usd};
use kedalio_host::Api;
use secrecy::ExposeSecret;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::fixture::{APIS, MeterFixture};
use crate::provider::Fault;

#[test]
fn a_stream_is_passed_on_before_it_has_ended() {
    for api in APIS {
        let (fixture, gate) = (MeterFixture::new(api, "10"), CancellationToken::new());
        fixture.provider.fail([Fault::Stalled(gate.clone())]);
        fixture.runtime.block_on(async {
            let mut response =
                fixture.model_call().json(&fixture.hello(json!({}))).send().await.unwrap();
            assert!(response.chunk().await.unwrap().unwrap().starts_with(b"event: "));
            gate.cancel();
            assert!(response.text().await.unwrap().ends_with("}\n\n"));
        });
        assert_eq!(fixture.settled().spent, fixture.provider.bill());
    }
}

#[test]
fn a_plain_response_is_booked_from_its_usage() {
    for api in APIS {
        let fixture = MeterFixture::new(api, "10");
        assert!(fixture.ask(&fixture.hello(json!({ "stream": false }))).text.contains("Done."));
        let run = fixture.settled();
        assert_eq!((run.spent, run.estimated), (fixture.provider.bill(), Usd::ZERO));
    }
}

#[test]
fn what_the_provider_or_its_edge_refuses_is_tried_again_at_no_cost() {
    let overloaded = r#"{"type": "error", "error": {"type": "overloaded_error", "message": "no"}}"#;
    for (api, busy) in APIS.into_iter().zip([529, 503]) {
        let fixture = MeterFixture::new(api, "10");
        for fault in [
            Fault::Status(500),
            Fault::Status(busy),
            Fault::RateLimit(1),
            Fault::Edge(503, "no healthy upstream"),
            Fault::Edge(502, "upstream connect error or disconnect/reset before headers"),
            Fault::Edge(503, overloaded),
        ] {
            fixture.provider.fail([fault]);
            assert!(
                fixture.ask(&fixture.hello(json!({ "max_tokens": null }))).text.contains("Done.")
            );
        }
        fixture.provider.fail([Fault::Status(400), Fault::Overloaded]);
        assert_eq!(fixture.ask(&fixture.hello(json!({}))).status, 400);
        assert!(fixture.ask(&fixture.hello(json!({}))).text.contains("overloaded"));
        let run = fixture.settled();
        assert_eq!(
            (run.spent, run.estimated, run.waiting_for),
            (fixture.provider.bill(), Usd::ZERO, None)
        );
    }
}

#[test]
fn a_gateways_error_is_booked_as_an_estimate_that_covers_the_bill_and_the_next_try_risks_little() {
    let (page, other) = ("<html>Bad gateway</html>", r#"{"message": "no upstream"}"#);
    let alike = r#"{"type": "error", "error": {"type": "api_error", "message": "no upstream"}}"#;
    for api in APIS {
        let fixture = MeterFixture::new(api, "100");
        for (status, body) in [(502, page), (520, ""), (500, page), (503, other), (502, alike)] {
            let before = fixture.settled().estimated;
            fixture.provider.fail([Fault::Gateway(status, body)]);
            assert_eq!(fixture.ask(&fixture.hello(json!({}))).status, 200);
            assert_eq!(fixture.last_limit(), 4_096);
            let run = fixture.settled();
            assert!(run.estimated > before && run.spent >= fixture.provider.bill(), "{status}");
        }
        fixture.ask(&fixture.hello(json!({})));
        assert_eq!(fixture.last_limit(), 32_000);
    }
}

#[test]
fn a_gateway_that_stays_down_costs_one_estimate() {
    let fixture = MeterFixture::new(Api::Messages, "10");
    fixture.provider.fail_for(6, Fault::Gateway(502, "<html>Bad gateway</html>"));
    assert_eq!(fixture.ask(&fixture.hello(json!({}))).status, 200);
    assert_eq!(fixture.provider.calls().len(), 2);
}

#[test]
fn a_long_pause_is_shown_and_passed_on_and_no_call_is_sent_during_it() {
    for api in APIS {
        let fixture = MeterFixture::new(api, "10");
        fixture.provider.fail([Fault::RateLimit(3_600)]);
        for _ in 0..2 {
            assert_eq!(fixture.ask(&fixture.hello(json!({}))).status, 429);
        }
        let (run, calls) = (fixture.settled(), fixture.provider.calls().len());
        let delay = run.waiting_for.unwrap();
        assert_eq!(
            (run.state, delay.cause, calls),
            (RunState::Waiting, DelayCause::RateLimited, 1)
        );
        assert!(delay.is_lasting());
    }
}

#[test]
fn a_count_that_fails_for_now_is_tried_again_and_does_not_end_the_run() {
    let fixture = MeterFixture::new(Api::Messages, "0.50");
    let long = json!([{ "role": "user", "content": "word ".repeat(60_000) }]);
    let long = fixture.request(long, json!({}));
    fixture.provider.state().count_status = Some(404);
    assert_eq!(fixture.ask(&long).status, 402);
    fixture.provider.state().count_status = None;
    fixture.provider.fail_for(2, Fault::Status(529));
    assert_eq!(fixture.ask(&long).status, 200);
}

#[test]
fn the_token_is_taken_in_either_header() {
    for api in APIS {
        let fixture = MeterFixture::new(api, "10");
        let meter = fixture.meter.as_ref().unwrap();
        let path = if api == Api::Messages { "v1/messages" } else { "responses" };
        let request =
            || fixture.http.post(format!("{}/{path}", meter.url())).json(&fixture.hello(json!({})));
        let token = meter.token().expose_secret();
        assert_eq!(fixture.send(request().bearer_auth(token)).status, 200);
        assert_eq!(fixture.send(request().header("x-api-key", token)).status, 200);
        assert_eq!(fixture.send(request().bearer_auth(&token[1..])).status, 401);
        assert!(!format!("{:?}", fixture.provider.calls()[0].headers).contains(token));
    }
}

#[test]
fn an_unknown_field_is_refused_in_the_providers_own_words() {
    let words = ["resumption: Extra inputs are not permitted", "Unknown parameter: 'resumption'."];
    for (api, words) in APIS.into_iter().zip(words) {
        let fixture = MeterFixture::new(api, "10");
        let answer = fixture.ask(&fixture.hello(json!({ "resumption": {} })));
        let error = &answer.text.parse::<serde_json::Value>().unwrap()["error"];
        assert_eq!((answer.status, &error["message"]), (400, &json!(words)));
        assert_eq!(
            (&error["type"], fixture.provider.calls().len()),
            (&json!("invalid_request_error"), 0)
        );
        assert_eq!(fixture.ask(&fixture.hello(json!({}))).status, 200);
    }
}

#[test]
fn a_refused_key_gives_the_remedy_and_not_the_providers_error() {
    for (api, variable) in APIS.into_iter().zip(["ANTHROPIC_API_KEY", "OPENAI_API_KEY"]) {
        let fixture = MeterFixture::new(api, "10");
        fixture.provider.fail([Fault::Status(401)]);
        let text = fixture.ask(&fixture.hello(json!({}))).text;
        assert!(text.contains(variable) && !text.contains("sk-dummy"), "{text}");
        assert_eq!(fixture.settled().spent, Usd::ZERO);
    }
}

#[test]
fn an_answer_that_breaks_off_is_booked_at_its_worst_and_tried_again_after_a_pause() {
    for (api, limit) in APIS.into_iter().zip(["max_tokens", "max_output_tokens"]) {
        let fixture = MeterFixture::new(api, "10");
        let hello = fixture.hello(json!({ limit: 100 }));
        for fault in [Fault::Cut, Fault::Malformed, Fault::Endless, Fault::Status(504)] {
            let before = fixture.settled().estimated;
            fixture.provider.fail([fault]);
            fixture.ask(&hello);
            assert!(fixture.settled().estimated > before);
            assert!(fixture.ask(&hello).text.contains("Done."));
        }
    }
}

#[test]
fn after_four_refusals_with_no_count_no_more_calls_are_sent() {
    let fixture = MeterFixture::new(Api::Messages, "10");
    fixture.provider.fail(vec![Fault::Gateway(403, "<html>Forbidden</html>"); 4]);
    for _ in 0..4 {
        assert_eq!(fixture.ask(&fixture.hello(json!({}))).status, 403);
    }
    assert!(fixture.ask(&fixture.hello(json!({}))).text.contains("did not say what they used"));
    assert_eq!(fixture.provider.calls().len(), 4);
}

#[test]
fn a_call_that_is_given_up_or_cut_by_the_runs_end_is_booked_at_its_worst() {
    for api in APIS {
        let mut fixture = MeterFixture::new(api, "10");
        fixture.provider.fail(vec![Fault::Stalled(CancellationToken::new()); 2]);

        drop(fixture.begin(&fixture.hello(json!({}))));
        let first = fixture.settled().estimated;
        assert!(first > Usd::ZERO);

        let _response = fixture.begin(&fixture.hello(json!({})));
        fixture.runtime.block_on(fixture.meter.take().unwrap().close());
        assert_eq!(fixture.run().held, Usd::ZERO);
        assert!(fixture.settled().estimated > first);
    }
}

#[test]
fn costs_are_booked_exactly_when_no_file_can_be_written() {
    let fixture = MeterFixture::new(Api::Messages, "1");
    // Nothing can be created below a file, so every write fails, as on a full disk.
    fs::write(fixture.folder(), "").unwrap();
    while fixture.ask(&fixture.hello(json!({}))).status == 200 {}
    assert!(fixture.provider.calls().len() > 2);
    assert_eq!(fixture.settled().spent, fixture.provider.bill());
}

#[test]
fn with_the_server_gone_nothing_is_sent_and_the_cost_in_flight_is_kept() {
    let (mut fixture, gate) = (MeterFixture::new(Api::Messages, "10"), CancellationToken::new());
    fixture.provider.fail([Fault::Stalled(gate.clone())]);
    let response = fixture.begin(&fixture.hello(json!({})));
    fixture.server.kill();
    gate.cancel();
    fixture.runtime.block_on(response.text()).unwrap();
    assert!(fixture.ask(&fixture.hello(json!({}))).text.contains("cannot reach the server"));
    assert_eq!(fixture.provider.calls().len(), 1);

    fixture.restart_server();
    assert_eq!(fixture.ask(&fixture.hello(json!({}))).status, 200);
    let run = fixture.settled();
    assert_eq!((run.spent, run.estimated), (fixture.provider.bill(), Usd::ZERO));
}
