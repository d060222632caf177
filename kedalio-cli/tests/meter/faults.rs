//! Tests that the meter accounts for all money when a model call goes wrong.

use std::fs;

use kedalio_core::Usd;
use kedalio_host::Api;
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
fn a_providers_error_costs_nothing_and_its_retry_is_booked_once() {
    for (api, overloaded) in APIS.into_iter().zip([529, 503]) {
        let fixture = MeterFixture::new(api, "10");
        for status in [400, 429, 500, overloaded] {
            fixture.provider.fail([Fault::Status(status), Fault::Overloaded]);
            assert_eq!(fixture.ask(&fixture.hello(json!({}))).status, status);
            assert!(fixture.ask(&fixture.hello(json!({}))).text.contains("overloaded_error"));
        }
        assert_eq!(fixture.settled().spent, Usd::ZERO);
        assert_eq!(fixture.ask(&fixture.hello(json!({}))).status, 200);
        assert_eq!(fixture.settled().spent, fixture.provider.bill());
    }
}

#[test]
fn a_gateways_error_is_passed_on_and_booked_as_an_estimate_that_covers_the_bill() {
    let (page, other) = ("<html>Bad gateway</html>", r#"{"message": "no upstream"}"#);
    let alike = r#"{"type": "error", "error": {"type": "api_error", "message": "no upstream"}}"#;
    for api in APIS {
        let fixture = MeterFixture::new(api, "100");
        for (status, body) in [(502, page), (520, ""), (500, page), (503, other), (502, alike)] {
            let before = fixture.settled().estimated;
            fixture.provider.fail([Fault::Gateway(status, body)]);
            let answer = fixture.ask(&fixture.hello(json!({})));
            assert_eq!((answer.status, answer.text.as_str()), (status, body));
            let run = fixture.settled();
            assert!(run.estimated > before && run.spent >= fixture.provider.bill(), "{status}");
            assert_eq!(fixture.ask(&fixture.hello(json!({}))).status, 200);
        }
    }
}

#[test]
fn a_count_that_fails_for_now_is_tried_again_and_does_not_end_the_run() {
    let fixture = MeterFixture::new(Api::Messages, "0.50");
    let long = json!([{ "role": "user", "content": "word ".repeat(60_000) }]);
    let long = fixture.request(long, json!({}));
    for (count_status, status) in [(Some(529), 502), (Some(404), 402), (None, 200)] {
        fixture.provider.state().count_status = count_status;
        assert_eq!(fixture.ask(&long).status, status);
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
fn responses_with_no_count_are_booked_at_their_worst_and_then_no_more_are_asked_for() {
    for (api, limit) in APIS.into_iter().zip(["max_tokens", "max_output_tokens"]) {
        let fixture = MeterFixture::new(api, "10");
        let hello = fixture.hello(json!({ limit: 100 }));
        let mut booked = Usd::ZERO;
        for fault in [Fault::Cut, Fault::Malformed, Fault::Endless, Fault::Status(504)] {
            fixture.provider.fail([fault]);
            fixture.ask(&hello);
            let run = fixture.settled();
            assert!(run.spent > booked && run.estimated == run.spent);
            booked = run.spent;
        }
        assert!(fixture.ask(&hello).text.contains("cut off, malformed or endless"));
        assert_eq!(fixture.provider.calls().len(), 4);
    }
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
