//! Tests of how a webhook's signing secret is read, written and logged.

use kedalio_api::SigningSecret;
use serde_json::json;

#[test]
fn a_signing_secret_keeps_every_byte_and_stays_out_of_logs() {
    let secret: SigningSecret = serde_json::from_value(json!(" hunter2 è\n")).unwrap();
    assert_eq!((secret.expose(), json!(secret)), (" hunter2 è\n", json!(" hunter2 è\n")));
    assert!(!format!("{secret:?}").contains("hunter2"));
}
