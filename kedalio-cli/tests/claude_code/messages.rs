//! Tests that an agent of either engine gets its messages after a call that fails.

use kedalio_testkit::e2e::{EngineFixture, LEAD, Script, eventually};
use serde_json::json;
use tokio_util::sync::CancellationToken;

#[test]
fn a_message_comes_with_the_result_of_a_failed_call() {
    for mut env in [EngineFixture::new(), EngineFixture::new().with_codex()] {
        let gate = CancellationToken::new();
        let team = env.serve_lead(Script::new().pause(&gate).bash("sh -c 'exit 7'"), json!({}));

        eventually("the lead is thinking", || env.model.requests(LEAD).len() == 1);
        env.post(&format!("/runs/{}/messages", team.id(1)), json!({ "text": "Mind the docs." }));
        gate.cancel();
        team.end_of(1);
        assert!(env.model.requests(LEAD)[1].prompt().contains("Mind the docs."));
    }
}
