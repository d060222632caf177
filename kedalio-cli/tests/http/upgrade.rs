//! `format_1` is a data folder that the first release wrote, with dummy secrets, and what that
//! release answered about it. Every later version must open it whole, so it never changes.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Run, Server, text};

/// A later version may add fields to an answer, and nothing else.
fn check_keeps(now: &Value, then: &Value, place: &str) {
    match (now, then) {
        (Value::Object(_), Value::Object(fields)) => fields
            .iter()
            .for_each(|(name, then)| check_keeps(&now[name], then, &format!("{place}.{name}"))),
        (Value::Array(now), Value::Array(then)) if now.len() == then.len() => {
            now.iter().zip(then).for_each(|(now, then)| check_keeps(now, then, place));
        }
        _ => assert_eq!(now, then, "{place}"),
    }
}

#[test]
fn the_first_format_opens_whole_and_goes_on_working() {
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/http/format_1");
    let expected: Value = serde_json::from_str(include_str!("format_1/expected.json")).unwrap();
    let folder = crate::support::Scratch::on(None);
    std::process::Command::new("cp")
        .arg("-r")
        .arg(stored.join("data/."))
        .arg(folder.path())
        .status()
        .unwrap();
    let server = Server::start_in(folder, "127.0.0.1:0");
    let owner = server.owner.with_token(&text(&expected["owner_token"]));
    for (path, then) in expected["answers"].as_object().unwrap() {
        check_keeps(&owner.get(path).ok(), then, path);
    }

    let again = owner.post("/teams", expected["start"].clone()).created();
    assert_eq!(again["lead"]["token"], expected["lead_token"], "its key is remembered");
    let lead: Run = owner.run(&again["lead"]);
    lead.via(&owner).post("resume", json!({"cost": "1", "deadline": "30d"})).ok();
    assert_eq!(lead.bash("later", "make")["verdict"], "allow");

    let findings = owner.get("/findings").ok()["items"].take();
    check_keeps(&findings[0], &json!({"subject": "account work", "health": "ok"}), "its key");
    assert!(!findings.to_string().contains("vault"), "the forge's token opens too: {findings}");
}
