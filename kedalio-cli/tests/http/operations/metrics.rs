//! Tests of the `/metrics` endpoint.

use kedalio_testkit::e2e::text;
use serde_json::json;

use super::LoggedServer;

#[test]
fn only_the_owner_reads_the_metrics() {
    let server = LoggedServer::start(&[]);
    let host = text(&server.owner.post("/hosts", json!({"name": "attic"})).created()["token"]);
    let run = server.team().client.token;
    for (token, status) in
        [(None, 401), (Some("kdl_0"), 401), (Some(&run), 403), (Some(&host), 403)]
    {
        let page = server.fetch("GET", "/metrics", token);
        assert!(page.status == status && !page.text.contains("kedalio_"), "{}", page.text);
    }
    let page = server.fetch("GET", "/metrics", Some(&server.owner.token));
    let content_type = page.headers["content-type"].to_str().unwrap();
    assert!(content_type.starts_with("application/openmetrics-text;"), "{content_type}");
    assert!(page.text.ends_with("\n# EOF\n") && page.text.matches("# EOF").count() == 1);
}

#[test]
fn calls_are_counted_and_timed_by_their_routes_template() {
    let server = LoggedServer::start(&[]);
    let (one, other) = (server.team(), server.team());
    one.bash("a", "make");
    other.bash("a", "make");
    one.via(&other.client).post("calls", json!({"id": "b", "tool": "Read", "input": {}}));

    let call = r#"method="POST",route="/api/v1/runs/{id}/calls""#;
    for (series, count) in [
        (format!(r#"requests_total{{{call},status="200"}}"#), 2.0),
        (format!(r#"requests_total{{{call},status="403"}}"#), 1.0),
        (format!("request_duration_seconds_count{{{call}}}"), 3.0),
        ("requests_in_flight".to_owned(), 1.0),
    ] {
        assert_eq!(server.metric(&format!("kedalio_http_{series}")), Some(count), "{series}");
    }
}

#[test]
fn what_a_caller_makes_up_becomes_no_label() {
    let server = LoggedServer::start(&[]);
    for path in ["/invented", "/api/v1/invented", "/hooks/invented", "/healthz?invented"] {
        server.fetch("GET", path, None);
        server.fetch("INVENTED", path, None);
    }
    let page = server.fetch("GET", "/metrics", Some(&server.owner.token)).text;
    assert!(!page.to_lowercase().contains("invented"), "{page}");
    let unknown = r#"kedalio_http_requests_total{method="other",route="/healthz",status="405"}"#;
    assert_eq!(server.metric(unknown), Some(1.0));
    let nowhere = r#"kedalio_http_requests_total{method="GET",route="other",status="404"}"#;
    assert_eq!(server.metric(nowhere), Some(1.0));
}
