//! Regression tests for input that `scripts/check-api` found to be handled against its schema.

use serde_json::json;

use crate::start_server;

#[test]
fn a_list_is_never_accepted_in_place_of_an_object() {
    let server = start_server();
    let lead = server.team(json!({}));
    let call = |context| {
        lead.post("calls", json!({"id": "a", "tool": "Other", "input": [[]], "context": context}))
    };
    for context in [json!([null, null]), json!({"pushes": [["refs/heads/a", null]]})] {
        assert!(call(context).refused(422, "invalid").contains("invalid type: sequence"));
    }
    call(json!({"links": {"/a": "/b"}, "pushes": [{"name": "refs/heads/a"}]})).ok();
}

#[test]
fn a_whole_number_is_an_integer_however_it_is_written() {
    let server = start_server();
    let start =
        |depth| server.owner.post("/teams", json!({"brief": "Work", "budget": {"depth": depth}}));
    assert_eq!(start(json!(2.0)).created()["lead"]["budget"]["depth"], 2);
    for depth in [json!(2.5), json!(-2.0), json!(-2), json!(1e30)] {
        start(depth).refused(422, "invalid");
    }
}

#[test]
fn a_negative_events_id_is_refused_even_where_a_header_takes_its_place() {
    let server = start_server();
    let resumed = ureq::http::Request::builder().header("Last-Event-ID", "0");
    assert_eq!(server.owner.open(resumed, "/events?after=-1", b"").unwrap().status(), 422);
}
