//! Tests of the git push gate, in front of a local repository.

use kedalio_core::{Request, RunState};
use kedalio_testkit::e2e::{EngineFixture, LEAD, Script, eventually};
use serde_json::{Value, json};

/// Waits for a request, and answers it. Returns what it would push, without the hash.
fn answer_next(env: &EngineFixture, answer: &str) -> (Request, String) {
    let request = env.owners_request();
    env.answer(&request, json!({ "answer": answer }));
    let [update] = &request.pushes[..] else { panic!("it shows one ref: {request:#?}") };
    let action = update.to_string().split(" to ").next().unwrap().to_owned();
    (request, action)
}

#[test]
fn an_approval_is_asked_for_once_and_covers_only_the_commit_that_it_showed() {
    let mut env = EngineFixture::new();
    let script = "git commit -q --allow-empty -m second; git push origin HEAD:side
        git commit -q --amend --allow-empty -m third; git push origin +HEAD:side
        git push origin :side; git push";
    env.commit(&[("push.sh", script)]);
    let lead = Script::new().bash("git commit --allow-empty -m first");
    env.model.set_script(LEAD, lead.bash("git push origin HEAD:side").bash("sh push.sh"));
    let rules = json!({
        "allow": ["Bash"],
        "ask": ["Bash(git push:*)"],
        "deny": ["Bash(git push --delete:*)"],
    });
    let team = env.serve().start(json!({ "delegation": rules }));

    let (typed, _) = answer_next(&env, "session");
    assert_eq!(typed.call.subject(), Some("git push origin HEAD:side"));
    let (second, action) = answer_next(&env, "allow");
    assert_eq!(action, "moves refs/heads/side");
    assert_ne!(second.pushes, typed.pushes);
    assert_eq!(answer_next(&env, "deny").1, "forces refs/heads/side");

    assert_eq!(team.end_of(1).state, RunState::Done);
    assert_eq!(Some(env.git("rev-parse side")), second.pushes[0].commit);
    assert_eq!(env.get::<Value>("/requests")["items"].as_array().unwrap().len(), 3);
    let prompt = env.model.latest(LEAD).prompt();
    assert!(prompt.contains("Bash(git push --delete:*)"), "{prompt}");
    assert!(prompt.contains(&format!("-> {}", team.id(1).branch())), "its own passes: {prompt}");
}

#[test]
fn a_push_that_settings_or_the_repositorys_own_address_lead_to_a_protected_branch_is_serious() {
    let mut env = EngineFixture::new();
    let address = env.repository.display();
    let script = format!(
        "git fetch -q; git show origin/main:news; git commit -q --allow-empty -m mine
         git branch -u origin/dev; git config push.default upstream; git push
         git push {address}/.git +HEAD:main
         head -c 3000000 /dev/urandom >big; git add big; git commit -qm big; git tag -am v1 v1
         git push origin HEAD:free v1"
    );
    env.commit(&[("push.sh", &script)]);
    env.git("switch --quiet --create main");
    env.commit(&[("news", "Fetched through the gate")]);
    env.git("switch --quiet --detach");
    let before = env.git("rev-parse dev main");
    let team = env.serve_lead(Script::new().bash("sh push.sh"), json!({}));

    for expected in ["moves refs/heads/dev", "forces refs/heads/main"] {
        let (request, action) = answer_next(&env, "deny");
        assert_eq!((request.serious, action.as_str()), (true, expected));
    }
    eventually("the script has run", || env.model.requests(LEAD).len() == 2);
    assert!(env.model.latest(LEAD).prompt().contains("Fetched through the gate"));
    team.end_of(1);
    assert_eq!(env.git("rev-parse dev main"), before);
    assert_eq!(env.git("describe free"), "v1");
}
