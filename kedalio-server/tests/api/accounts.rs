//! Tests of saving accounts.

use serde_json::json;

use crate::start_server;

#[test]
fn a_key_that_says_what_it_is_overrides_the_subscription_box() {
    let server = start_server();
    for (key, subscription, metered) in [
        ("sk-ant-oat01-dummy", false, false),
        ("sk-ant-api03-dummy", true, true),
        ("dummy", true, false),
        ("dummy", false, true),
    ] {
        let new = json!({"name": "work", "engine": "claude-code", "key": key, "subscription": subscription});
        server.owner.post("/accounts", new);
        assert_eq!(server.owner.get("/fleet").ok()["vault"][0]["metered"], metered, "{key}");
    }
}
