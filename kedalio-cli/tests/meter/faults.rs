//! Whatever goes wrong with a call, no money is unaccounted for.

use std::fs;

use kedalio_core::Usd;
use kedalio_host::Api;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use crate::provider::Fault;
use crate::rig::{APIS, Rig};

#[test]
fn a_stream_is_passed_on_before_it_has_ended() {
    for api in APIS {
        let (rig, gate) = (Rig::new(api, "10"), CancellationToken::new());
        rig.provider.fail([Fault::Stalled(gate.clone())]);
        rig.runtime.block_on(async {
            let mut response = rig.calling().json(&rig.hello(json!({}))).send().await.unwrap();
            assert!(response.chunk().await.unwrap().unwrap().starts_with(b"event: "));
            gate.cancel();
            assert!(response.text().await.unwrap().ends_with("}\n\n"));
        });
        assert_eq!(rig.settled().spent, rig.provider.bill());
    }
}

#[test]
fn a_plain_response_is_booked_from_its_usage() {
    for api in APIS {
        let rig = Rig::new(api, "10");
        assert!(rig.ask(&rig.hello(json!({ "stream": false }))).text.contains("Done."));
        let run = rig.settled();
        assert_eq!((run.spent, run.estimated), (rig.provider.bill(), Usd::ZERO));
    }
}

#[test]
fn a_providers_error_costs_nothing_and_its_retry_is_booked_once() {
    for (api, overloaded) in APIS.into_iter().zip([529, 503]) {
        let rig = Rig::new(api, "10");
        for status in [400, 429, 500, overloaded] {
            rig.provider.fail([Fault::Status(status), Fault::Overloaded]);
            assert_eq!(rig.ask(&rig.hello(json!({}))).status, status);
            assert!(rig.ask(&rig.hello(json!({}))).text.contains("overloaded_error"));
        }
        assert_eq!(rig.settled().spent, Usd::ZERO);
        assert_eq!(rig.ask(&rig.hello(json!({}))).status, 200);
        assert_eq!(rig.settled().spent, rig.provider.bill());
    }
}

#[test]
fn a_gateways_error_is_passed_on_and_booked_as_an_estimate_that_covers_the_bill() {
    let (page, other) = ("<html>Bad gateway</html>", r#"{"message": "no upstream"}"#);
    let alike = r#"{"type": "error", "error": {"type": "api_error", "message": "no upstream"}}"#;
    for api in APIS {
        let rig = Rig::new(api, "100");
        for (status, body) in [(502, page), (520, ""), (500, page), (503, other), (502, alike)] {
            let before = rig.settled().estimated;
            rig.provider.fail([Fault::Gateway(status, body)]);
            let answer = rig.ask(&rig.hello(json!({})));
            assert_eq!((answer.status, answer.text.as_str()), (status, body));
            let run = rig.settled();
            assert!(run.estimated > before && run.spent >= rig.provider.bill(), "{status}");
            assert_eq!(rig.ask(&rig.hello(json!({}))).status, 200);
        }
    }
}

#[test]
fn a_count_that_fails_for_now_is_tried_again_and_does_not_end_the_run() {
    let rig = Rig::new(Api::Messages, "0.50");
    let long = json!([{ "role": "user", "content": "word ".repeat(60_000) }]);
    let long = rig.request(long, json!({}));
    for (count_status, status) in [(Some(529), 502), (Some(404), 402), (None, 200)] {
        rig.provider.books().count_status = count_status;
        assert_eq!(rig.ask(&long).status, status);
    }
}

#[test]
fn a_refused_key_gives_the_remedy_and_not_the_providers_words() {
    for (api, variable) in APIS.into_iter().zip(["ANTHROPIC_API_KEY", "OPENAI_API_KEY"]) {
        let rig = Rig::new(api, "10");
        rig.provider.fail([Fault::Status(401)]);
        let text = rig.ask(&rig.hello(json!({}))).text;
        assert!(text.contains(variable) && !text.contains("sk-dummy"), "{text}");
        assert_eq!(rig.settled().spent, Usd::ZERO);
    }
}

#[test]
fn responses_with_no_count_are_booked_at_their_worst_and_then_no_more_are_asked_for() {
    for (api, limit) in APIS.into_iter().zip(["max_tokens", "max_output_tokens"]) {
        let rig = Rig::new(api, "10");
        let hello = rig.hello(json!({ limit: 100 }));
        let mut booked = Usd::ZERO;
        for fault in [Fault::Cut, Fault::Malformed, Fault::Endless, Fault::Status(504)] {
            rig.provider.fail([fault]);
            rig.ask(&hello);
            let run = rig.settled();
            assert!(run.spent > booked && run.estimated == run.spent);
            booked = run.spent;
        }
        assert!(rig.ask(&hello).text.contains("cut off, malformed or endless"));
        assert_eq!(rig.provider.calls().len(), 4);
    }
}

#[test]
fn a_call_that_is_given_up_or_cut_by_the_runs_end_is_booked_at_its_worst() {
    for api in APIS {
        let mut rig = Rig::new(api, "10");
        rig.provider.fail(vec![Fault::Stalled(CancellationToken::new()); 2]);
        let begin =
            |rig: &Rig| rig.runtime.block_on(rig.calling().json(&rig.hello(json!({}))).send());
        drop(begin(&rig).unwrap());
        let first = rig.settled().estimated;
        assert!(first > Usd::ZERO);

        let _response = begin(&rig).unwrap();
        rig.runtime.block_on(rig.meter.take().unwrap().close());
        assert_eq!(rig.run().held, Usd::ZERO);
        assert!(rig.settled().estimated > first);
    }
}

#[test]
fn costs_are_booked_exactly_when_no_file_can_be_written() {
    let rig = Rig::new(Api::Messages, "1");
    // Nothing can be created below a file, so every write fails, as on a full disk.
    fs::write(rig.folder(), "").unwrap();
    while rig.ask(&rig.hello(json!({}))).status == 200 {}
    assert!(rig.provider.calls().len() > 2);
    assert_eq!(rig.settled().spent, rig.provider.bill());
}

#[test]
fn with_the_server_gone_nothing_is_sent_and_the_cost_in_flight_is_kept() {
    let (mut rig, gate) = (Rig::new(Api::Messages, "10"), CancellationToken::new());
    rig.provider.fail([Fault::Stalled(gate.clone())]);
    let response = rig.runtime.block_on(rig.calling().json(&rig.hello(json!({}))).send()).unwrap();
    rig.server.kill();
    gate.cancel();
    rig.runtime.block_on(response.text()).unwrap();
    assert!(rig.ask(&rig.hello(json!({}))).text.contains("cannot reach the server"));
    assert_eq!(rig.provider.calls().len(), 1);

    rig.restart_server();
    assert_eq!(rig.ask(&rig.hello(json!({}))).status, 200);
    let run = rig.settled();
    assert_eq!((run.spent, run.estimated), (rig.provider.bill(), Usd::ZERO));
}
