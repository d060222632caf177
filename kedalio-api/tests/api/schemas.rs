//! Tests of the OpenAPI schemas that the bodies give themselves.

use kedalio_api::NewAccount;
use serde_json::json;
use utoipa::PartialSchema;

#[test]
fn an_account_must_name_a_hosted_engine() {
    let schema = json!(NewAccount::schema());
    assert_eq!(schema["properties"]["engine"]["enum"], json!(["claude-code", "codex"]));
    assert_eq!(schema["required"], json!(["name", "engine"]));
}
