//! Tests of which API calls each kind of token may make.

use kedalio_testkit::e2e::text;
use serde_json::json;

use crate::start_server;

#[test]
fn every_described_call_needs_a_known_token() {
    let server = start_server();
    let stranger = server.owner.with_token("kdl_unknown");
    let description = stranger.get("/openapi.json").ok();
    let paths = description["paths"].as_object().unwrap();
    assert!(paths.contains_key("/api/v1/runs/{id}/children"));
    for (path, operations) in paths {
        for method in operations.as_object().unwrap().keys() {
            let path = path.trim_start_matches("/api/v1").replace("{id}", "a-1");
            let answer = stranger.try_send(&method.to_uppercase(), &path, b"").unwrap();
            answer.refused(401, "unauthenticated");
        }
    }
}

#[test]
fn the_description_defines_every_schema_that_it_names() {
    let server = start_server();
    let description = server.owner.get("/openapi.json").ok();
    let json = description.to_string();
    let named: Vec<_> = json.split("#/components/schemas/").skip(1).collect();
    assert!(named.len() > 50);
    for rest in named {
        let name = rest.split('"').next().unwrap();
        assert!(description["components"]["schemas"].get(name).is_some(), "{name}");
    }
}

#[test]
fn a_runs_token_is_good_for_its_own_subtree_only() {
    let server = start_server();
    let lead = server.team(json!({}));
    let (child, sibling) = (lead.child(json!({})), lead.child(json!({})));
    let stranger = server.team(json!({}));
    assert_eq!(child.via(&lead.client).view()["id"], child.id);

    let bodies = [
        ("children", json!({"brief": "Help"})),
        ("calls", json!({"id": "a", "tool": "Bash", "input": {"command": "ls"}})),
        ("checks", json!({"calls": []})),
        ("holds", json!({"id": "a", "max": "1"})),
        ("spend", json!({"id": "a", "cost": "1"})),
        ("shortfall", json!({"needs": "100"})),
        ("fund", json!({"cost": "1"})),
        ("resume", json!({"cost": "1"})),
        ("messages", json!({"text": "Hello"})),
        ("inbox/read", json!({"through": 1})),
        ("wait", json!({})),
        ("rest", json!({})),
        ("finish", json!({})),
        ("stop", json!({})),
        ("release", json!({})),
    ];
    for outside in [&lead, &sibling, &stranger] {
        let (before, reached) = (outside.view(), outside.via(&child.client));
        for (call, body) in &bodies {
            reached.post(call, body.clone()).refused(403, "forbidden");
        }
        for rest in ["", "/tree", "/inbox", "/verdicts"] {
            reached.get(rest).refused(403, "forbidden");
        }
        assert_eq!(outside.view(), before);
        child.client.get(&format!("/requests/{}", outside.ask("make"))).refused(403, "forbidden");
    }
    child.post("fund", json!({"cost": "1"})).refused(403, "forbidden");
    child.client.get(&format!("/teams/{}", text(&lead.view()["team"]))).refused(403, "forbidden");
}

#[test]
fn a_runs_token_cannot_do_the_owners_work() {
    let server = start_server();
    let agent = server.team(json!({})).client;
    for path in ["/teams", "/requests", "/projects", "/rules", "/offers", "/hosts", "/events"] {
        agent.get(path).refused(403, "forbidden");
    }
    let project = json!({"name": "site", "repository": "/srv/site"});
    let calls = [
        ("POST", "/teams", json!({"brief": "More money"})),
        ("POST", "/projects", project.clone()),
        ("PATCH", "/projects", project),
        ("PUT", "/rules", json!({})),
        ("POST", "/offers/accept", json!({"project": "site", "rule": "Bash"})),
        ("PUT", "/host", json!({"engines": [], "accounts": []})),
    ];
    for (method, path, body) in calls {
        agent.send(method, path, body).refused(403, "forbidden");
    }
}

#[test]
fn no_token_is_stored() {
    let server = start_server();
    let lead = server.team(json!({"key": "night"}));
    let tokens =
        [server.owner.token.clone(), lead.child(json!({})).client.token, lead.client.token];
    assert!(server.folder.contains("Lead the work"));
    for token in tokens {
        assert!(!server.folder.contains(token.trim_start_matches("kdl_")));
    }
}
