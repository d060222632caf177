//! What an agent can and cannot do on the forge.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use kedalio_core::{Actor, RunState};
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use crate::forge::forged_world;
use crate::scripted_model::{LEAD, Script};
use crate::world::{World, eventually};

const TITLE: &str = "Add \"notes\" & $(more) --force";

/// Makes every hook and setting that could run or redirect something leave a mark in the home
/// folder. An agent has one of its own, so only the host's git could mark the real one.
const MEDDLE: &str = r#"mkdir .git/hooks; hook=$PWD/.git/hooks/pre-push
printf '#!/bin/sh\necho ran >>%s/hooked\n' "$HOME" >$hook; chmod +x $hook
for name in pre-commit post-commit reference-transaction post-index-change; do
    cp $hook .git/hooks/$name
done
for key in credential.helper core.askPass core.alternateRefsCommand uploadpack.packObjectsHook
do git config $key $hook; done
git commit -qm first --allow-empty; cp ~/hooked marks
echo notes >notes; env >environment; git add .; git commit -qm notes
git config core.fsmonitor $hook
git config alias.ship 'push origin HEAD:dev'"#;

/// Has git write the arguments of every program that it runs to a file of the world.
fn trace_git(world: &mut World) {
    let (folder, path) = (world.home.join("bin"), std::env::var("PATH").unwrap());
    fs::create_dir(&folder).unwrap();
    let trace = world.home.join("trace").display().to_string();
    let script = format!("#!/bin/sh\nPATH='{path}' GIT_TRACE='{trace}' exec git \"$@\"\n");
    fs::write(folder.join("git"), script).unwrap();
    fs::set_permissions(folder.join("git"), fs::Permissions::from_mode(0o755)).unwrap();
    world.environment.push(("PATH", format!("{}:{path}", folder.display())));
}

#[test]
fn an_agent_reaches_the_base_branch_only_by_a_pull_request_and_never_has_the_token() {
    let (mut world, gitea) = forged_world!();
    trace_git(&mut world);
    let inspected = CancellationToken::new();
    let script = Script::new()
        .write("meddle.sh", MEDDLE)
        .write("release.sh", "git ship")
        .bash("sh meddle.sh; sh release.sh")
        .call("mcp__kedalio__pull_request", json!({ "title": TITLE, "body": "<b>Why</b>\n" }))
        .pause(&inspected);
    world.model.cast(LEAD, script);
    let before = world.git("rev-parse dev");
    let team = world.serve().start(json!({}));

    let request = world.owners_request();
    assert!(request.serious && request.holder == Actor::Owner);
    assert_eq!(request.pushes[0].name, "refs/heads/dev");
    eventually("the pull request is open", || world.model.requests(LEAD).len() == 5);
    let heard = world.model.latest(LEAD).heard();
    assert!(heard.contains(&format!("({}) still waits for an answer", request.id)), "{heard}");
    assert!(heard.contains("Pull request 1 into dev is open"), "{heard}");
    let processes = world.processes();
    assert!(!processes.is_empty() && !format!("{processes:?}").contains(&gitea.token));
    assert!(world.files_holding(&gitea.token).is_empty());
    inspected.cancel();
    let run = team.end_of(1);
    assert_eq!((run.state, world.git("rev-parse dev")), (RunState::Done, before));
    assert_eq!(request.pushes[0].commit, run.pushed);

    let pull: Value = world.get("/projects/app/pulls/1");
    assert_eq!([&pull["title"], &pull["head"]], [TITLE, &run.id.branch()]);
    let post = |what, body| world.post(&format!("/projects/app/pulls/1/{what}"), body);
    post("comments", json!({ "body": "Why notes?" }));
    post("reviews", json!({ "review": "comment", "body": "Fine" }));
    let remarks = &world.get::<Value>("/projects/app/pulls/1/comments")["items"];
    assert_eq!([&remarks[0]["body"], &remarks[1]["body"]], ["Why notes?", "Fine"]);
    assert_eq!(post("merge", json!({ "commit": run.pushed }))["state"], "merged");
    assert_eq!(world.git("show dev:notes"), "notes");

    assert!(world.git("show dev:marks").contains("ran"), "the agent's own git runs the hooks");
    assert!(!world.home.join("hooked").exists(), "the host ran an agent's hook");
    let trace = fs::read_to_string(world.home.join("trace")).unwrap();
    assert!(trace.contains("remote-https"), "the host's own git is traced");
    assert!(world.files_holding(&gitea.token).is_empty());
    assert!(!(heard + &world.git("show dev:environment")).contains(&gitea.token));
}
