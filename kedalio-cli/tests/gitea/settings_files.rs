//! Tests that the settings file which is committed on a forge restricts a team.

use kedalio_testkit::e2e::{EngineFixture, Gitea, LEAD, Script};
use reqwest::Method;
use serde_json::json;

#[test]
fn the_committed_deny_rules_restrict_a_team_on_a_forge() {
    let mut env = EngineFixture::new();
    let gitea = Gitea::start_for(&mut env);
    // `{"permissions":{"deny":["Bash(touch:*)"]}}`
    let content = "eyJwZXJtaXNzaW9ucyI6eyJkZW55IjpbIkJhc2godG91Y2g6KikiXX19";
    let file = json!({ "branch": "dev", "content": content, "message": "Add settings" });
    gitea.call(Method::POST, "/repos/owner/app/contents/.claude/settings.json", file);
    let team = env.serve_lead(Script::new().bash("touch trace").bash("echo >allowed"), json!({}));

    team.end_of(1);
    assert_eq!((team.file(1, "trace"), team.file(1, "allowed")), (None, Some(String::new())));
    assert!(env.model.latest(LEAD).prompt().contains("Bash(touch:*)"));
}
