//! Tests of linting rules and trying calls before the rules are saved.

use kedalio_testkit::e2e::column;
use serde_json::json;

use crate::start_server;

#[test]
fn a_draft_is_linted_and_tried_and_changes_nothing() {
    let server = start_server();
    let project = json!({"name": "site", "repository": "/srv/site", "delegation": {}});
    let project = server.owner.post("/projects", project).created();
    let draft = json!({"delegation": {"allow": ["Bash(make:*)", "Bash(sudo:*)"]}});
    let findings = server.owner.post("/rules/lint", draft.clone()).ok();
    assert_eq!(
        [column(&findings, "line"), column(&findings, "kind")],
        [[json!(2)], [json!("too_broad")]]
    );

    let call = json!({"tool": "Bash", "input": {"command": "make"}});
    let verdict = |trial| server.owner.post("/projects/site/check", trial).ok()["verdict"].take();
    assert_eq!(verdict(json!({"call": call})), "ask");
    assert_eq!(verdict(json!({"call": call, "draft": draft})), "allow");
    assert_eq!(server.owner.get("/projects/site").ok(), project);
}
