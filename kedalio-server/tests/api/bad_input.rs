//! Tests that the API refuses bad input, names the cause, and starts nothing.

use kedalio_testkit::e2e::assert_has;
use serde_json::json;

use crate::start_server;

#[test]
fn a_bad_team_is_refused_with_its_cause() {
    let server = start_server();
    let cases = [
        (json!({"budget": {"cost": "-1"}}), "budget.cost: \"-1\" is not an amount"),
        (json!({"budget": {"cost": "1e400"}}), "plain digits"),
        (json!({"budget": {"cost": 10.5}}), "decimal string"),
        (json!({"budget": {"cost": "0"}}), "above zero"),
        (json!({"budget": {"deadline": "31d"}}), "30 days"),
        (json!({"budget": {"depth": 0}}), "depth must be from 1"),
        (json!({"budget": {"agents": -1}}), "budget.agents"),
        (json!({"budget": {"cots": "1"}}), "unknown field `cots`"),
        (json!({"bugdet": {}}), "unknown field `bugdet`"),
        (json!({"answer_within": "soon"}), "like 90s"),
        (json!({"delegation": {"deny": ["Bash(git push:*"]}}), "Bash(git push:*"),
        (json!({"delegation": {"denny": ["Bash"]}}), "denny"),
        (json!({"context": {"worktree": "/a/b", "protectd": []}}), "protectd"),
        (json!({"engine": "claude-code"}), "name its `project`"),
        (json!({"engine": "gpt"}), "claude-code"),
        (json!({"start": "--upload-pack=x"}), "not a commit"),
        (json!({"key": ""}), "the key must be"),
        (json!({"brief": " "}), "the brief is empty"),
    ];
    for (mut body, cause) in cases {
        body.as_object_mut().unwrap().entry("brief").or_insert(json!("Work"));
        assert_has(&server.owner.post("/teams", body).refused(422, "invalid"), &[cause]);
    }
    let team = json!({"brief": "Work", "project": "nowhere"});
    server.owner.post("/teams", team).refused(404, "not_found");
    assert_eq!(server.owner.get("/teams").ok(), json!({"items": []}));
}

#[test]
fn a_broken_allow_rule_grants_nothing_and_is_named_in_the_answer() {
    let server = start_server();
    let team = json!({"brief": "Work", "delegation": {"allow": ["Bash(make"]}});
    let lead = server.owner.post("/teams", team).created()["lead"].take();
    assert!(lead["warnings"][0].as_str().unwrap().contains("Bash(make"), "{lead}");
    assert_eq!(server.owner.run(&lead).bash("a", "make")["verdict"], "ask");
}

#[test]
fn a_body_must_be_one_json_object_within_the_limit() {
    let server = start_server();
    let send = |body: &[u8]| server.owner.try_send("POST", "/teams", body).unwrap();
    for body in [&b"{"[..], b"[\"Work\"]", b"{\"brief\": \"Work\"} {}", b"{\"brief\": \"\xff\"}"] {
        send(body).refused(400, "malformed");
    }
    assert!(send(&vec![b' '; (4 << 20) + 1]).refused(413, "too_large").contains("4 MiB"));
    assert_eq!(server.owner.get("/teams").ok(), json!({"items": []}));
    send("\u{feff}{\r\n\"brief\": \"Work\"\r\n}\r\n".as_bytes()).created();
}

#[test]
fn an_empty_body_does_not_wipe_the_owners_rules() {
    let server = start_server();
    let rules = server.owner.send("PUT", "/rules", json!({"deny": ["Bash(rm:*)"]})).ok();
    server.owner.try_send("PUT", "/rules", b"").unwrap().refused(400, "malformed");
    assert_eq!(server.owner.get("/rules").ok(), rules);
}

#[test]
fn what_does_not_exist_is_a_problem_too() {
    let server = start_server();
    let lead = server.team(json!({}));
    let paths = ["/runs/none-1", "/runs/%FF", "/requests/none-q1", "/teams/none", "/nothing"];
    for path in paths.into_iter().chain([&*format!("/runs/{}0", lead.id)]) {
        server.owner.get(path).refused(404, "not_found");
    }
    server.owner.send("DELETE", "/teams", json!({})).refused(405, "method");
    server.owner.get("/requests?state=open").refused(422, "invalid");
}

#[test]
fn a_call_cannot_move_its_worktree_or_drop_a_guard() {
    let server = start_server();
    let lead = server.team(json!({}));
    for context in [json!({"worktree": "/"}), json!({"protected": []})] {
        let call =
            json!({"id": "a", "tool": "Bash", "input": {"command": "ls"}, "context": context});
        assert!(lead.post("calls", call).refused(422, "invalid").contains("unknown field"));
    }
}
