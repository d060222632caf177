//! A protected branch moves after the owner's passkey, and not before.

use kedalio_core::RunState;
use serde_json::{Value, json};

use crate::forge::forged_world;
use crate::person::{Person, sign_in_link};
use crate::scripted_model::{LEAD, Script};
use crate::world::eventually;

#[test]
fn a_push_and_a_merge_reach_a_protected_branch_only_after_the_passkey() {
    let (mut world, _gitea) = forged_world!();
    let script = Script::new()
        .bash("echo 1 >first; git add .; git commit -qm first")
        .bash("git push origin HEAD:dev")
        .bash("echo 2 >second; git add .; git commit -qm second")
        .bash("git push origin HEAD:dev")
        .call("mcp__kedalio__pull_request", json!({ "title": "Add the second" }));
    world.model.cast(LEAD, script);
    let before = world.git("rev-parse dev");
    world.serve();
    let link = sign_in_link(world.kedalio().args(["login", "--data"]).arg(&world.data));
    let mut phone = Person::signed_in(&world.url(), &link);
    phone.add_passkey("phone").leads_to();
    let team = world.start(json!({}));

    let first = world.owners_request();
    let by_token =
        world.try_post(&format!("/requests/{}/answer", first.id), json!({"answer": "allow"}));
    assert_eq!(by_token.unwrap_err().code(), Some("passkey"));
    let allow = format!("/requests/{}/allow", first.id);
    phone.press(&allow).says(403, "was not allowed");
    let signed = phone.sign(&allow);
    assert_eq!((world.git("rev-parse dev"), world.model.requests(LEAD).len()), (before, 2));

    phone.post(&allow, &signed).leads_to();
    eventually("the push is done", || world.model.requests(LEAD).len() > 2);
    let pushed = world.git("rev-parse dev");
    assert_eq!(Some(&pushed), first.pushes[0].commit.as_ref());

    let second = world.owners_request();
    assert!(second.serious && second.id != first.id);
    phone.post(&format!("/requests/{}/allow", second.id), &signed).says(403, "already used");
    world.answer(&second, json!({ "answer": "deny" }));
    let run = team.end_of(1);
    assert_eq!((run.state, &world.git("rev-parse dev")), (RunState::Done, &pushed));

    let merge = world.try_post("/projects/app/pulls/1/merge", json!({ "commit": run.pushed }));
    assert_eq!(merge.unwrap_err().code(), Some("held"));
    assert_eq!(world.git("rev-parse dev"), pushed);
    let held = world.get::<Value>("/changes")["items"][0]["id"].take();
    phone.send_signed(&format!("/changes/{}/confirm", held.as_str().unwrap())).leads_to();
    assert_eq!(world.git("show dev:second"), "2");
}
