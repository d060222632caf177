//! Tests of merging several settings files into one level.

use kedalio_policy::{Delegation, Pool, Verdict};
use serde_json::{Value, json};

use crate::{call, local};

fn pool(user: Value, project: Value) -> Pool {
    let files = [(user, Some("/home/dev/.claude [old]")), (project, None)];
    let load = |(rules, anchor)| (Delegation::from_value(&rules).expect("the rules load"), anchor);
    Pool::new(files.map(load)).expect("the rules pool")
}

fn verdict(pool: &Pool, text: &str) -> Verdict {
    pool.chain().check(&call(text), &local()).verdict()
}

#[test]
fn any_file_allows_and_any_file_restricts() {
    let pool = pool(
        json!({ "allow": ["Bash(make:*)"], "deny": ["Bash(npm publish:*)"] }),
        json!({ "allow": ["Bash(npm:*)"], "defaultMode": "acceptEdits" }),
    );
    assert_eq!(verdict(&pool, "make && npm test > log"), Verdict::Allow);
    assert_eq!(verdict(&pool, "make && npm publish"), Verdict::Deny);
}

#[test]
fn a_project_cannot_cancel_the_users_deny() {
    let pool = pool(json!({ "deny": ["Read(*.env)"] }), json!({ "deny": ["Read(!prod.env)"] }));
    assert_eq!(verdict(&pool, "@Read prod.env"), Verdict::Deny);
}

#[test]
fn a_leading_slash_in_the_users_file_starts_at_its_folder() {
    let pool = pool(json!({ "allow": ["Edit(/notes/**)"], "deny": ["Read(/keys/**)"] }), json!({}));
    assert_eq!(verdict(&pool, "@Edit /home/dev/.claude [old]/notes/a"), Verdict::Allow);
    assert_eq!(verdict(&pool, "@Edit notes/a"), Verdict::Ask);
    assert_eq!(verdict(&pool, "@Read keys/a"), Verdict::Allow);

    let (key, context) = (call("@Read /home/dev/.claude [old]/keys/a"), local());
    let rule = pool.chain().check(&key, &context).reasons().remove(0).rule.unwrap();
    assert_eq!(pool.origin(Verdict::Deny, &rule), Some((0, "Read(/keys/**)")));
}
