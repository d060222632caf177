//! Tests that a protected branch moves only after the owner's passkey.

use kedalio_core::RunState;
use kedalio_testkit::e2e::{
    CommandOutcome, EngineFixture, Gitea, LEAD, OwnerDevice, Script, eventually,
};
use serde_json::{Value, json};

#[test]
fn a_push_and_a_merge_reach_a_protected_branch_only_after_the_passkey() {
    let mut env = EngineFixture::new();
    let _gitea = Gitea::start_for(&mut env);
    let script = Script::new()
        .bash("echo 1 >first; git add .; git commit -qm first")
        .bash("git push origin HEAD:dev")
        .bash("echo 2 >second; git add .; git commit -qm second")
        .bash("git push origin HEAD:dev")
        .call("mcp__kedalio__pull_request", json!({ "title": "Add the second" }));
    env.model.set_script(LEAD, script);
    let before = env.git("rev-parse dev");
    env.serve();
    let link = env.kedalio(&["login"]).succeeds();
    let mut phone = OwnerDevice::signed_in(&env.url(), &link);
    phone.add_passkey("phone").redirect();
    let team = env.start(json!({}));

    let first = env.owners_request();
    let by_token =
        env.try_post(&format!("/requests/{}/answer", first.id), json!({"answer": "allow"}));
    assert_eq!(by_token.unwrap_err().code(), Some("passkey"));
    let allow = format!("/requests/{}/allow", first.id);
    phone.press(&allow).shows(403, "was not allowed");
    let signed = phone.sign(&allow);
    assert_eq!((env.git("rev-parse dev"), env.model.requests(LEAD).len()), (before, 2));

    phone.post(&allow, &signed).redirect();
    eventually("the push is done", || env.model.requests(LEAD).len() > 2);
    let pushed = env.git("rev-parse dev");
    assert_eq!(Some(&pushed), first.pushes[0].commit.as_ref());

    let second = env.owners_request();
    assert!(second.serious && second.id != first.id);
    phone.post(&format!("/requests/{}/allow", second.id), &signed).shows(403, "already used");
    env.answer(&second, json!({ "answer": "deny" }));
    let run = team.end_of(1);
    assert_eq!((run.state, &env.git("rev-parse dev")), (RunState::Done, &pushed));

    let merge = env.try_post("/projects/app/pulls/1/merge", json!({ "commit": run.pushed }));
    assert_eq!(merge.unwrap_err().code(), Some("held"));
    assert_eq!(env.git("rev-parse dev"), pushed);
    let change = env.get::<Value>("/changes")["items"][0]["id"].take();
    phone.send_signed(&format!("/changes/{}/confirm", change.as_str().unwrap())).redirect();
    assert_eq!(env.git("show dev:second"), "2");
}
