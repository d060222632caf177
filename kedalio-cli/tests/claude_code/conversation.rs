//! Tests of reading an agent's conversation, and of talking to it.

use kedalio_testkit::e2e::{EngineFixture, Script, assert_has};
use serde_json::json;

#[test]
fn an_agent_is_read_written_to_answered_and_continued_across_restarts() {
    EngineFixture::new().check_talk();
}

#[test]
fn output_that_is_huge_secret_or_no_text_is_cut_blanked_and_spelled_out() {
    EngineFixture::new().check_wild_output();
}

#[test]
fn a_call_that_the_engine_itself_rejects_is_named() {
    let mut env = EngineFixture::new();
    let edit = json!({ "file_path": "README.md", "old_string": "absent", "new_string": "x" });
    let team = env.serve_lead(Script::new().call("Edit", edit), json!({}));
    team.end_of(1);
    assert_has(
        &json!(env.steps(&team.id(1))).to_string(),
        &["Claude Code did not run Edit README.md: "],
    );
}
