//! The push gate, in front of a local repository.

use kedalio_core::{Request, RunState};
use serde_json::{Value, json};

use crate::scripted_model::{LEAD, Script};
use crate::world::{World, eventually, world};

/// Waits for a request, and answers it. Gives what it would push, without the hash.
fn answer_next(world: &World, answer: &str) -> (Request, String) {
    let request = world.owners_request();
    world.answer(&request, json!({ "answer": answer }));
    let [update] = &request.pushes[..] else { panic!("it shows one ref: {request:#?}") };
    let words = update.to_string().split(" to ").next().unwrap().to_owned();
    (request, words)
}

#[test]
fn an_approval_is_asked_for_once_and_covers_only_the_commit_that_it_showed() {
    let mut world = world!();
    let script = "git commit -q --allow-empty -m second; git push origin HEAD:side
        git commit -q --amend --allow-empty -m third; git push origin +HEAD:side
        git push origin :side; git push";
    world.commit(&[("push.sh", script)]);
    let lead = Script::new().bash("git commit --allow-empty -m first");
    world.model.cast(LEAD, lead.bash("git push origin HEAD:side").bash("sh push.sh"));
    let rules = json!({
        "allow": ["Bash"],
        "ask": ["Bash(git push:*)"],
        "deny": ["Bash(git push --delete:*)"],
    });
    let team = world.serve().start(json!({ "delegation": rules }));

    let (typed, _) = answer_next(&world, "session");
    assert_eq!(typed.call.subject(), Some("git push origin HEAD:side"));
    let (second, words) = answer_next(&world, "allow");
    assert_eq!(words, "moves refs/heads/side");
    assert_ne!(second.pushes, typed.pushes);
    assert_eq!(answer_next(&world, "deny").1, "forces refs/heads/side");

    assert_eq!(team.end_of(1).state, RunState::Done);
    assert_eq!(Some(world.git("rev-parse side")), second.pushes[0].commit);
    assert_eq!(world.get::<Value>("/requests")["items"].as_array().unwrap().len(), 3);
    let heard = world.model.latest(LEAD).heard();
    assert!(heard.contains("Bash(git push --delete:*)"), "{heard}");
    assert!(heard.contains(&format!("-> {}", team.id(1).branch())), "its own passes: {heard}");
}

#[test]
fn a_push_that_settings_or_the_repositorys_own_address_lead_to_a_protected_branch_is_serious() {
    let mut world = world!();
    let address = world.repository.display();
    let script = format!(
        "git fetch -q; git show origin/main:news; git commit -q --allow-empty -m mine
         git branch -u origin/dev; git config push.default upstream; git push
         git push {address}/.git +HEAD:main
         head -c 3000000 /dev/urandom >big; git add big; git commit -qm big; git tag -am v1 v1
         git push origin HEAD:free v1"
    );
    world.commit(&[("push.sh", &script)]);
    world.git("switch --quiet --create main");
    world.commit(&[("news", "Fetched through the gate")]);
    world.git("switch --quiet --detach");
    let before = world.git("rev-parse dev main");
    world.model.cast(LEAD, Script::new().bash("sh push.sh"));
    let team = world.serve().start(json!({}));

    for expected in ["moves refs/heads/dev", "forces refs/heads/main"] {
        let (request, words) = answer_next(&world, "deny");
        assert_eq!((request.serious, words.as_str()), (true, expected));
    }
    eventually("the script has run", || world.model.requests(LEAD).len() == 2);
    assert!(world.model.latest(LEAD).heard().contains("Fetched through the gate"));
    team.end_of(1);
    assert_eq!(world.git("rev-parse dev main"), before);
    assert_eq!(world.git("describe free"), "v1");
}
